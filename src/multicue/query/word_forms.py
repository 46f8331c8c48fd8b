"""Converts part-of-speech and inflection phrases into clauses."""

from collections.abc import Sequence

from multicue.query._matcher import Token
from multicue.query.clauses import Clause
from multicue.query.english import (
    BOUNDARY_WORDS,
    FILLER_WORDS,
    GRAMMAR,
    INFLECTIONS,
    PARTS_OF_SPEECH,
    REGISTERS,
    SECONDARY_CLAUSE_STARTERS,
    WORD_NOUNS,
)
from multicue.query.keywords import make_word_set
from multicue.query.phrase import Phrase

MAX_REQUEST_TOKENS = 8  # This many tokens may precede a part of speech, as in "can you give me a good verb for".

_PREDICATE_WORDS = make_word_set("is its thats as be but not isnt")
_DESCRIPTION_STARTERS = make_word_set("to describing similar about related")
_AUXILIARIES = SECONDARY_CLAUSE_STARTERS - {"has", "is"}
_CLAUSE_STARTERS = BOUNDARY_WORDS | {"mean", "are", "have"}
_ABBREVIATED_PARTS = PARTS_OF_SPEECH | {"n": "noun", "v": "verb"}


def build_part_of_speech_clause(phrase: Phrase) -> Clause | None:
    """Return a part-of-speech clause, or None if `phrase` is description text: "a word that describes a noun"."""
    tokens, preamble_words, next_word = phrase.tokens, phrase.preamble_words, phrase.next_word
    if next_word in PARTS_OF_SPEECH or phrase.previous_word in PARTS_OF_SPEECH or "of" in preamble_words:
        return None  # The text is a keyword list, or a description such as "a kind of noun".
    is_question = _starts_question(phrase)
    is_predicate = not _PREDICATE_WORDS.isdisjoint(preamble_words)
    if not (phrase.starts_segment or is_predicate or is_question or _follows_subject(phrase)):
        return None
    precedes_description = next_word in _DESCRIPTION_STARTERS or (is_question and next_word in ("of", "in"))
    if not (phrase.is_complete or precedes_description or phrase.follows_constraint):
        return None
    if next_word in ("that", "which") and not _continues_with_grammar(tokens, phrase.end + 1):
        return None
    names = dict.fromkeys(PARTS_OF_SPEECH[part[0].word] for part in phrase.get_captures("part"))
    return _make_part_of_speech_clause(tuple(names), phrase.is_negated)


def build_abbreviated_part_clause(phrase: Phrase) -> Clause | None:
    """Return a part-of-speech clause for an abbreviation such as "(v.)", or "n." at token index 0."""
    if phrase.first_word != "(" and phrase.start > 0:
        return None
    [[token]] = phrase.get_captures("part")
    return _make_part_of_speech_clause((_ABBREVIATED_PARTS[token.word],), negated=False)


def build_inflection_clause(phrase: Phrase) -> Clause | None:
    [name_tokens] = phrase.get_captures("name")
    is_in_question = phrase.previous_word in ("for", "of", "means", "meaning") or phrase.next_word in ("of", "for", ":")
    if is_in_question or not (name := get_inflection_name(name_tokens, phrase, is_standalone=True)):
        return None
    phrase.is_inline = phrase.next_word in WORD_NOUNS or phrase.next_word in PARTS_OF_SPEECH
    is_predicate = phrase.is_separate_clause or not {"in", "as", "is"}.isdisjoint(phrase.preamble_words)
    if not (phrase.is_inline or (phrase.is_complete and is_predicate)):
        return None
    return make_inflection_clause(name, None, phrase.is_negated)


def get_inflection_name(tokens: Sequence[Token], phrase: Phrase, *, is_standalone: bool) -> str | None:
    """Return the `inflection` option value for `tokens`, or None for a standalone "past" or "ing"."""
    words = [token.word or token.text for token in tokens]
    if "form" not in phrase.words and (words == ["ing"] or (is_standalone and words == ["past"])):
        return None
    if "past" in words:
        return "past_participle" if "participle" in words else "past"
    return INFLECTIONS[words[0]]


def make_inflection_clause(name: str, word: str | None, negated: bool = False) -> Clause:
    label = "past tense" if name == "past" else name.replace("_", " ")
    return Clause("inflection", (name, word), "not " * negated + label + (f" of {word}" if word else ""), negated)


def _make_part_of_speech_clause(names: tuple[str, ...], negated: bool) -> Clause:
    label = " or ".join(f"{'an' if name[0] == 'a' else 'a'} {name}" for name in names)
    return Clause("part_of_speech", names, f"not {label}" if negated else label, negated)


def _starts_question(phrase: Phrase) -> bool:
    """Return True if `phrase` starts a question, as "a verb" does in "what is a verb for leaving"."""
    if phrase.next_word in ("for", "meaning", "that") and phrase.follows_request:
        return True
    if phrase.start > MAX_REQUEST_TOKENS or phrase.tokens[phrase.end].kind == "punctuation":
        return False
    prefix_tokens = phrase.tokens[phrase.min_index : phrase.start]
    return all(token.word in FILLER_WORDS or token.word in REGISTERS for token in prefix_tokens)


def _follows_subject(phrase: Phrase) -> bool:
    """Return True if `phrase` directly follows a question's subject, as "a verb" does in "synonym for hit a verb"."""
    if phrase.preamble_words or not phrase.refers_to_answer or phrase.start <= 2:
        return False
    return phrase.tokens[phrase.start - 2].word in ("for", "of") and phrase.previous_word not in FILLER_WORDS


def _continues_with_grammar(tokens: Sequence[Token], index: int) -> bool:
    """Return True if a grammar phrase starts at `index`, as in "a noun that means" but not "a verb that takes"."""
    while tokens[index].word in _AUXILIARIES:
        index += 1
    return tokens[index].word in _CLAUSE_STARTERS or bool(GRAMMAR.find_ends("meaning", tokens, index))
