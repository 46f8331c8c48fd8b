"""Converts letter-constraint phrases into spelling patterns."""

import re

from multicue.query.clauses import Clause
from multicue.query.english import CONNECTIVES, NEGATIONS, NUMBERS, ORDINALS, is_boundary
from multicue.query.keywords import make_word_set
from multicue.query.letter_lists import PREFIX, SUBSTRING, SUFFIX, format_items, format_patterns, read_items
from multicue.query.phrase import Phrase

MAX_ANAGRAM_CHARS = 40

_END_WORDS = make_word_set("end ending last final")
_ANAGRAM_WORDS = make_word_set("anag anagram anagrams unscramble unjumble")
_POSITION_STARTERS = make_word_set("the its position letter last").union(ORDINALS)


def build_prefix_clause(phrase: Phrase) -> Clause | None:
    return _build_clause(phrase, PREFIX, "starts with {}", "does not start with {}")


def build_suffix_clause(phrase: Phrase) -> Clause | None:
    return _build_clause(phrase, SUFFIX, "ends with {}", "does not end with {}")


def build_postfix_clause(phrase: Phrase) -> Clause | None:
    """Return a prefix or suffix clause for a `phrase` such as "y at the end", or None if it is description text."""
    unmarked_texts = [tokens[0].text for tokens in phrase.get_captures("unmarked")]
    has_unmarked_word = any(len(text) > 2 and phrase.lexicon.is_word(text) for text in unmarked_texts)
    if has_unmarked_word and (len(unmarked_texts[0]) > 4 or not phrase.refers_to_answer):
        return None
    if unmarked_texts and not phrase.is_complete:
        return None
    return build_prefix_clause(phrase) if _END_WORDS.isdisjoint(phrase.words) else build_suffix_clause(phrase)


def build_both_ends_clause(phrase: Phrase) -> Clause | None:
    [[conjunction]] = phrase.get_captures("join")
    if not (items := read_items(phrase, PREFIX)):
        return None
    is_negated, items_label = _is_negated(phrase), format_items(items, "or")
    if conjunction.word == "and":
        patterns = [f"{item}*,*{item}" for item in items]
        label = (
            f"does not both start and end with {items_label}" if is_negated else f"starts and ends with {items_label}"
        )
    else:
        patterns = [template.format(item) for template in (PREFIX, SUFFIX) for item in items]
        label = f"does not start or end with {items_label}" if is_negated else f"starts or ends with {items_label}"
    return Clause("letters", tuple(patterns), label, is_negated)


def build_position_clause(phrase: Phrase) -> Clause | None:
    word = next((tokens[0].word for tokens in phrase.get_captures("ordinal")), "second")
    position = ORDINALS.get(word) or NUMBERS[word]
    if phrase.has_capture("from_end"):
        template, position_label = SUFFIX + "?" * (position - 1), f"letter {position} from the end"
    else:
        template, position_label = "?" * (position - 1) + PREFIX, f"letter {position}"
    has_noun = "letter" in phrase.words or "position" in phrase.words
    if phrase.has_capture("unmarked") or not (has_noun or phrase.is_separate_clause):
        return None
    return _build_clause(phrase, template, position_label + " is {}", position_label + " is not {}")


def build_substring_clause(phrase: Phrase) -> Clause | None:
    words = phrase.words
    if _precedes_position(phrase) or "prefix" in words or "suffix" in words:
        return None
    location_words = [token.word for tokens in phrase.get_captures("inside") for token in tokens]
    template, label_suffix = ("?*{}*?", " in the middle") if "middle" in location_words else (SUBSTRING, "")
    if not (items := read_items(phrase, template)):
        return None
    is_negated = _is_negated(phrase) != (words[0] in NEGATIONS)
    if count_captures := phrase.get_captures("count"):
        count = NUMBERS[count_captures[0][0].word]
        if phrase.has_capture("adjacent"):
            items, count = [items[0] * count], 1
        label = f"{'has fewer than' if is_negated else 'has at least'} {count} of the letter {items[0]}"
        if count > 1:
            return Clause("letters", ("*" + f"{items[0]}*" * count,), label, is_negated)
    if is_negated or "or" in words or "nor" in words or _has_double_letter_class(phrase):
        label = f"{'does not contain' if is_negated else 'contains'} {format_items(items, 'or')}{label_suffix}"
        return Clause("letters", format_patterns(template, items), label, is_negated)
    pattern = ",".join(map(template.format, items))
    return Clause("letters", (pattern,), f"contains {format_items(items, 'and')}{label_suffix}")


def build_initial_clause(phrase: Phrase) -> Clause | None:
    """Return a prefix clause for a `phrase` such as "a p-word" or "m-something", or None."""
    [[letter]] = phrase.get_captures("letters")
    if letter.word in ("a", "i") or not (phrase.is_complete and phrase.is_separate_clause):
        return None
    return build_prefix_clause(phrase)


def build_affix_clause(phrase: Phrase) -> Clause | None:
    """Return a clause for an affix such as -ology or mis-, or None if the hyphen is a minus sign ("bank -money")."""
    [[affix]] = phrase.get_captures("letters")
    if phrase.next_word == "form" or (len(affix.text) == 1 and not phrase.is_separate_clause):
        return None  # "the -ing form" and "like -v" are not affix constraints.
    is_prefix = affix.kind == "prefix"
    pattern = f"{affix.text}*" if is_prefix else f"*{affix.text}"
    lexicon = phrase.lexicon
    if len(affix.text) > 3 and lexicon.is_word(affix.text) and not lexicon.is_affix(pattern):
        return None
    if not (phrase.is_complete or lexicon.is_affix(pattern) or phrase.tokens[phrase.end - 1] is not affix):
        return None
    return build_prefix_clause(phrase) if is_prefix else build_suffix_clause(phrase)


def build_pattern_clause(phrase: Phrase) -> Clause | None:
    [tokens] = phrase.get_captures("pattern")
    pattern = "".join(token.text for token in tokens)
    if len(tokens) > 1 and (pattern.isalpha() or not pattern.strip("_?")):
        return None
    if pattern.startswith("//"):
        return _make_anagram_clause(phrase, pattern[2:])
    verb = "does not match" if phrase.is_negated else "matches"
    return Clause("letters", (pattern,), f"{verb} {pattern}", phrase.is_negated)


def build_anagram_clause(phrase: Phrase) -> Clause | None:
    tokens = [token for capture in phrase.get_captures("letters") for token in capture]
    has_connective = len(tokens) <= 2 and any(token.word in CONNECTIVES for token in tokens)
    if has_connective or "letters" in (token.word for token in tokens):
        return None
    is_explicit = tokens[0].kind == "quoted" or not _ANAGRAM_WORDS.isdisjoint(phrase.words)
    if not (phrase.is_separate_clause or (is_explicit and not phrase.has_capture("postfix"))):
        return None
    return _make_anagram_clause(phrase, re.sub(r"[\s,'-]", "", "".join(token.text for token in tokens)))


def build_ellipsis_clause(phrase: Phrase, previous_rule: str) -> Clause | None:
    """Return a negated clause of the kind that `previous_rule` builds, for a `phrase` such as "but not br"."""
    clause_builders = {
        "prefix": build_prefix_clause,
        "suffix": build_suffix_clause,
        "substring": build_substring_clause,
    }
    if previous_rule not in clause_builders or any(
        phrase.lexicon.is_word(tokens[0].text) and len(tokens[0].text) > 3 for tokens in phrase.get_captures("unmarked")
    ):
        return None
    phrase.captures += (("except", phrase.start, phrase.start),)
    if phrase.tokens[phrase.start].word == "not":
        phrase.start += 1
        phrase.min_index = phrase.start
    return clause_builders[previous_rule](phrase)


def _make_anagram_clause(phrase: Phrase, letters: str) -> Clause | None:
    if not 1 < len(letters) <= MAX_ANAGRAM_CHARS or not letters.replace("?", "").isalpha():
        return None
    label = f"{'not an anagram' if phrase.is_negated else 'anagram'} of {letters}"
    return Clause("letters", (f"//{letters}",), label, phrase.is_negated)


def _build_clause(phrase: Phrase, template: str, label: str, negated_label: str) -> Clause | None:
    if not (items := read_items(phrase, template)) or (len(items) > 1 and _precedes_position(phrase)):
        return None
    is_negated = _is_negated(phrase)
    label = (negated_label if is_negated else label).format(format_items(items, "or"))
    return Clause("letters", format_patterns(template, items), label, is_negated)


def _is_negated(phrase: Phrase) -> bool:
    exceptions = phrase.get_captures("except")
    is_redundant = phrase.is_negated and any(tokens and tokens[0].word == "neither" for tokens in exceptions)
    return phrase.is_negated != (len(exceptions) % 2 == 1 and not is_redundant)


def _has_double_letter_class(phrase: Phrase) -> bool:
    return any(tokens[0].word.startswith("double") for tokens in phrase.get_captures("class"))


def _precedes_position(phrase: Phrase) -> bool:
    """Return True if a position expression follows `phrase`, as in "an o at the start"."""
    tokens, end = phrase.tokens, phrase.end
    if phrase.next_word in ORDINALS or phrase.next_word == "last":
        return is_boundary(tokens, end + 1)
    if phrase.next_word not in ("at", "as", "on", "for", "in") or tokens[end + 1].word not in _POSITION_STARTERS:
        return False
    return tokens[end + 2].word not in ("word", "middle")
