"""Scans the tokens once, from left to right, for the phrases that constrain the answer's form."""

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from multicue.errors import ArgumentError
from multicue.query import exclusions, letters, quantities, sounds, word_forms
from multicue.query._matcher import Token, TokenBuffer
from multicue.query.clauses import NOT_UNDERSTOOD, Clause
from multicue.query.config import Lexicon
from multicue.query.english import (
    FILLER_WORDS,
    GRAMMAR,
    NEGATIONS,
    NUMBERS,
    ORDINALS,
    PARTS_OF_SPEECH,
    is_letter,
)
from multicue.query.grammar import Capture
from multicue.query.keywords import make_word_set
from multicue.query.phrase import Phrase

MAX_CONSTRAINTS = 16


class Rule(NamedTuple):
    """A rule of the grammar. It is tried only if the text has a word from each of its `triggers`."""

    name: str
    build_clause: Callable[[Phrase], Clause | None]
    triggers: tuple[frozenset[str], ...]


class Constraint(NamedTuple):
    """`tokens[start:end]` are removed from the description. `clause_start` skips the preamble up to its negation."""

    clause: Clause
    start: int
    clause_start: int
    end: int
    rule: str
    is_inline: bool
    is_negated: bool  # This is True even if `clause` stores the complement, as a range clause does.
    argument_indexes: frozenset[int]  # The tokens at these indexes are used verbatim, without correction.


def _make_rule(name: str, build_clause: Callable[[Phrase], Clause | None], *triggers: str) -> Rule:
    return Rule(name, build_clause, tuple(map(make_word_set, triggers)))


# The upper-case triggers are the token classes that `_get_trigger_words` adds.
_PREFIX_TRIGGERS = """start starts starting started begin begins beginning began opens opening prefixed first 1st
    initial prefix"""
_SUFFIX_TRIGGERS = "end ends ending ended finish finishes finishing terminates suffixed last final suffix"
_POSITION_TRIGGERS = " ".join([*ORDINALS, "penultimate last position letter spot slot"])
_LETTER_TRIGGERS = "LETTER MARKED letter letters vowel vowels consonant consonants double doubled"
_NUMBER_TRIGGERS = " ".join([*NUMBERS, "single"])
_UNIT_TRIGGERS = (
    "letter letters lettered ltr ltrs char chars character characters syllable syllables syll sylls syl syls"
)
_ANAGRAM_TRIGGERS = """anag anagram anagrams anagrammed letters rearrange rearranged rearrangement rearranging scramble
    scrambled unjumble unscramble unscrambled"""
_INFLECTION_TRIGGERS = "plural plurals pl past participle MARKED ing gerund comparative superlative"
_EXCLUSION_TRIGGERS = """not neither isnt except excluding exclude besides than apart aside anything dont doesnt wont
    already"""
RULES = (
    _make_rule("both_ends", letters.build_both_ends_clause, _PREFIX_TRIGGERS, _SUFFIX_TRIGGERS),
    _make_rule("prefix", letters.build_prefix_clause, _PREFIX_TRIGGERS),
    _make_rule("suffix", letters.build_suffix_clause, _SUFFIX_TRIGGERS),
    _make_rule("prefix_postfix", letters.build_postfix_clause, "start beginning front outset first 1st"),
    _make_rule("suffix_postfix", letters.build_postfix_clause, "end last final ending"),
    _make_rule("position", letters.build_position_clause, _POSITION_TRIGGERS, _LETTER_TRIGGERS),
    _make_rule("quantity", quantities.build_quantity_clause, f"{_UNIT_TRIGGERS} length long", _NUMBER_TRIGGERS),
    _make_rule("syllabic", quantities.build_quantity_clause, "monosyllabic disyllabic trisyllabic"),
    _make_rule("enumeration", quantities.build_enumeration_clause, "(", _NUMBER_TRIGGERS),
    _make_rule("unitless_length", quantities.build_unitless_length_clause, ",", " ".join(map(str, range(3, 21)))),
    _make_rule("word_count", quantities.build_word_count_clause, "word words", "one single two three 1 2 3"),
    _make_rule("anagram", letters.build_anagram_clause, _ANAGRAM_TRIGGERS),
    _make_rule("rhyme", sounds.build_rhyme_clause, "rhyme rhymes rhyming rhymed rimes"),
    _make_rule("sound", sounds.build_sound_clause, "sound sounds sounded sounding pronounced homophone homophones"),
    _make_rule(
        "substring", letters.build_substring_clause, f"{_LETTER_TRIGGERS} FRAGMENT contain contains containing includes"
    ),
    _make_rule("part_of_speech", word_forms.build_part_of_speech_clause, " ".join(PARTS_OF_SPEECH)),
    _make_rule("abbreviated_part", word_forms.build_abbreviated_part_clause, "n v adj adv"),
    _make_rule("inflection", word_forms.build_inflection_clause, _INFLECTION_TRIGGERS),
    _make_rule("pattern", letters.build_pattern_clause, "PATTERN"),
    _make_rule("initial", letters.build_initial_clause, "LETTER", "word words something"),
    _make_rule("affix", letters.build_affix_clause, "MARKED"),
    _make_rule("exclusion", exclusions.build_exclusion_clause, _EXCLUSION_TRIGGERS),
)
_ALL_TRIGGERS = frozenset[str]().union(*(triggers for rule in RULES for triggers in rule.triggers))
_SHORT_WORDS = {word for word in FILLER_WORDS if len(word) == 2} | {".", ","}
_ARGUMENT_CAPTURES = ("letters", "unmarked", "term", "pattern")
_MERGEABLE_KINDS = ("letters", "rhyme", "part_of_speech")


def scan_constraints(tokens: list[Token], lexicon: Lexicon) -> list[Constraint]:
    """Return the constraints in `tokens`, in order. At each index, the longest accepted match is selected."""
    words = _get_trigger_words(tokens)
    rules = _select_rules(frozenset(words & _ALL_TRIGGERS))
    if not rules:
        return []
    token_buffer, expressions = GRAMMAR.make_token_buffer(tokens), [GRAMMAR.get_expression(rule.name) for rule in rules]
    constraints: list[Constraint] = []
    index = 0
    while index < len(tokens) - 1:
        previous_constraint = constraints[-1] if constraints else None
        if (result := _match_ellipsis(token_buffer, tokens, index, previous_constraint, lexicon)) is None:
            index, matches = token_buffer.find_next(expressions, index, len(tokens) - 1)
            candidates = ((rules[rule_index], end, captures) for end, rule_index, captures in matches)
            result = _select_longest_match(candidates, tokens, index, previous_constraint, lexicon)
        if result is None:
            index += 1
            continue
        constraint, phrase = result
        if previous_constraint and phrase.is_alternative and not previous_constraint.is_negated:
            constraints[-1] = _join_alternatives(previous_constraint, constraint)
        else:
            constraints.append(constraint)
        if len(constraints) > MAX_CONSTRAINTS:
            raise ArgumentError(
                f"a query may have at most {MAX_CONSTRAINTS} constraints, not {len(constraints)} or more"
            )
        index = constraint.end
    return constraints


def _get_trigger_words(tokens: Sequence[Token]) -> set[str]:
    words = {token.word for token in tokens}
    if "somewhere" in words or ("in" in words and ("it" in words or "middle" in words)):
        words.add("FRAGMENT")
    for index in [
        index for index, token in enumerate(tokens) if len(token.word) < 3 and token.word not in _SHORT_WORDS
    ]:
        token = tokens[index]
        if token.kind == "pattern" or token.word == "_":
            words.add("PATTERN")
        if token.kind not in ("word", "punctuation"):
            words.add("MARKED")
        if is_letter(tokens, index):
            words.add("LETTER")
        elif len(token.text) == 2 and token.kind != "punctuation":
            words.add("FRAGMENT")
    return words


@lru_cache(1024)
def _select_rules(words: frozenset[str]) -> list[Rule]:
    return [rule for rule in RULES if not any(map(words.isdisjoint, rule.triggers))]


def _match_ellipsis(
    token_buffer: TokenBuffer,
    tokens: Sequence[Token],
    index: int,
    previous_constraint: Constraint | None,
    lexicon: Lexicon,
) -> tuple[Constraint, Phrase] | None:
    if (
        previous_constraint is None
        or previous_constraint.end != index
        or previous_constraint.clause.kind != "letters"
        or previous_constraint.is_negated
    ):
        return None
    _, matches = token_buffer.find_next([GRAMMAR.get_expression("ellipsis")], index, index + 1)
    rule = Rule("ellipsis", partial(letters.build_ellipsis_clause, previous_rule=previous_constraint.rule), ())
    return _select_longest_match(
        ((rule, end, captures) for end, _, captures in matches), tokens, index, previous_constraint, lexicon
    )


def _select_longest_match(
    candidates: Iterable[tuple[Rule, int, tuple[Capture, ...]]],
    tokens: Sequence[Token],
    index: int,
    previous_constraint: Constraint | None,
    lexicon: Lexicon,
) -> tuple[Constraint, Phrase] | None:
    """Return the first of `candidates`, the matches at `index`, for which `build_clause` returns a clause."""
    for rule, match_end, captures in candidates:
        phrase = Phrase(
            tokens, index, match_end, captures, previous_constraint.end if previous_constraint else 0, lexicon
        )
        phrase.follows_negation = previous_constraint is not None and previous_constraint.is_negated
        if (clause := rule.build_clause(phrase)) is None:
            continue
        end = _skip_trailing_negation(phrase)
        if phrase.is_optional or end > phrase.end:
            clause = NOT_UNDERSTOOD
        clause_start = min([index, *phrase.negation_indexes])
        if clause_start > phrase.preamble_start and tokens[clause_start].word == "not":
            clause_start -= tokens[clause_start - 1].word in ("does", "do", "is", "must", "should")
        is_inline = phrase.is_inline and not phrase.is_negated
        argument_indexes = frozenset(
            argument_index
            for name, start, stop in captures
            if name in _ARGUMENT_CAPTURES
            for argument_index in range(start, stop)
        )
        start = index if is_inline else min(index, phrase.preamble_start)
        return Constraint(
            clause,
            start,
            clause_start,
            end,
            rule.name,
            is_inline,
            clause.negated or phrase.is_negated,
            argument_indexes,
        ), phrase
    return None


def _skip_trailing_negation(phrase: Phrase) -> int:
    """Return the index after a negation that follows `phrase` ("ending in y is not allowed"), or `phrase.end`."""
    tokens, end = phrase.tokens, phrase.end
    while tokens[end].word in FILLER_WORDS and tokens[end].word not in ("i", "im", "and", "but"):
        end += 1
    is_negated = any(token.word in NEGATIONS for token in tokens[phrase.end : end])
    is_predicate = tokens[phrase.end].word in ("is", "are", "isnt", "arent", "wont", "doesnt", "dont", "not")
    return end if is_negated and is_predicate and tokens[end].kind == "punctuation" else phrase.end


def _join_alternatives(left_constraint: Constraint, right_constraint: Constraint) -> Constraint:
    """Return the union of two constraints joined by "or", or NOT_UNDERSTOOD if they are negated or differ in kind."""
    left_clause, right_clause = left_constraint.clause, right_constraint.clause
    if left_clause.kind != right_clause.kind or right_clause.negated or left_clause.status != "applied":
        clause = NOT_UNDERSTOOD
    elif left_clause.kind in quantities.UNITS:
        clause = quantities.make_range_clause(
            left_clause.kind, quantities.expand_ranges(left_clause.value + right_clause.value)
        )
    elif left_clause.kind in _MERGEABLE_KINDS:
        clause = left_clause._replace(
            value=left_clause.value + right_clause.value, label=f"{left_clause.label} or {right_clause.label}"
        )
    else:
        clause = NOT_UNDERSTOOD
    return left_constraint._replace(
        clause=clause,
        end=right_constraint.end,
        argument_indexes=left_constraint.argument_indexes | right_constraint.argument_indexes,
    )
