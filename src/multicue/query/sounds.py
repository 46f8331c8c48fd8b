"""Converts rhyme and pronunciation phrases into clauses."""

from collections.abc import Sequence

from multicue.query._matcher import Token
from multicue.query.clauses import NOT_UNDERSTOOD, Clause
from multicue.query.english import BOUNDARY_WORDS, CONNECTIVES, FILLER_WORDS, NUMBERS, is_boundary, join_tokens
from multicue.query.keywords import make_word_set
from multicue.query.phrase import Phrase

MAX_SOUND_CHARS = 64

_PLACEHOLDERS = make_word_set("another others other itself what a an the each something anything")
_PRONOUNS_AND_PARTICLES = make_word_set("me you it him her us them up down out off on in over")
_TERM_SEPARATORS = make_word_set("and or but that with").union(NUMBERS)


def build_rhyme_clause(phrase: Phrase) -> Clause | None:
    if not (terms := _get_sound_terms(phrase)):
        return None
    if phrase.has_capture("elliptical"):
        # A vocabulary term such as "nursery rhyme" is not a constraint.
        is_term = phrase.lexicon.is_word(join_tokens(phrase.tokens[phrase.start : phrase.end]))
        is_statement = phrase.is_complete and phrase.is_separate_clause and phrase.next_word != "for"
        if is_term or not (is_statement and CONNECTIVES.isdisjoint(terms)):
            return None
    if phrase.has_capture("all") and not (phrase.is_complete and BOUNDARY_WORDS.isdisjoint(terms[1:])):
        return None
    verb = "does not rhyme" if phrase.is_negated else "rhymes"
    return Clause("rhyme", tuple(terms), f"{verb} with {' or '.join(terms)}", phrase.is_negated)


def build_sound_clause(phrase: Phrase) -> Clause | None:
    """Return a sound clause, or None if `phrase` is description text, as in "a bird that sounds like laughter"."""
    if not (terms := _get_sound_terms(phrase)) or phrase.has_capture("all"):
        return None
    is_relative = phrase.first_word in ("sound", "sounding") or any(
        token.word in ("that", "which", "whose") for token in phrase.get_preceding_tokens(3)
    )
    is_spelling = phrase.get_captures("term")[0][0].kind == "quoted" or not phrase.lexicon.is_word(terms[0])
    if not (is_spelling or (phrase.is_complete and (phrase.is_separate_clause or not is_relative))):
        return None
    if phrase.is_negated or len(terms) > 1:
        return NOT_UNDERSTOOD
    return Clause("sound", terms[0], f"sounds like {terms[0]}")


def _get_sound_terms(phrase: Phrase) -> list[str]:
    """Return the texts of the `term` captures of `phrase`, or an empty list if any overlaps the description."""
    terms: list[str] = []
    for tokens in phrase.get_captures("term"):
        text = join_tokens(tokens)
        if tokens[0].word in _PLACEHOLDERS or len(text) > MAX_SOUND_CHARS or not any(map(str.isalnum, text)):
            return []
        if terms and tokens[0].word in CONNECTIVES and phrase.next_word != ".":
            return []
        if len(tokens) > 1 and not _is_multiword_term(phrase, tokens):
            return []
        terms.append(text)
    return terms


def _is_multiword_term(phrase: Phrase, tokens: Sequence[Token]) -> bool:
    """Return True if `tokens` form one multi-word term, such as "hold me" but not "cat and"."""
    if not phrase.is_complete or tokens[1].word in _TERM_SEPARATORS:
        return False
    if tokens[-1].word in _PRONOUNS_AND_PARTICLES or phrase.lexicon.is_word(join_tokens(tokens)):
        return True
    spans_segment = phrase.preamble_start == 0 and phrase.tokens[phrase.end].kind == "punctuation"
    ends_with_content = tokens[-1].word not in FILLER_WORDS and not is_boundary(phrase.tokens, phrase.end - 1)
    return len(tokens) == 2 and spans_segment and ends_with_content
