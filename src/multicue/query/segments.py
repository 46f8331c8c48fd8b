"""Classifies the runs of tokens between punctuation that are neither a constraint nor a question."""

from collections.abc import Sequence, Set

from multicue.query._matcher import Token
from multicue.query.english import (
    ARTICLES,
    FILLER_WORDS,
    NUMBERS,
    ORDINALS,
    POLITENESS_MARKERS,
    PRIMARY_CLAUSE_STARTERS,
    SECONDARY_CLAUSE_STARTERS,
    WORD_NOUNS,
    is_letter,
)
from multicue.query.keywords import FUNCTION_WORDS, make_word_set

type TokenRange = tuple[int, int]  # A range is (start index, exclusive end index).

CONSTRAINT_PLACEHOLDER = ""  # This is the `text` of the punctuation token that replaces a constraint.

REQUEST_WORDS = WORD_NOUNS | make_word_set(
    "i im id ive me my you we us what whats which how any anyone anybody please pls plz for this it its there need"
)
INTERJECTIONS = make_word_set(
    "hi hey hello ok okay um umm uh hmm oh lol ugh argh wordle crossword scrabble clue pattern"
)
FORM_NOUNS = make_word_set("letter letters syllable syllables vowel vowels consonant consonants rhyme rhymes anagram")
_FORM_WORDS = make_word_set(
    """start starts starting begin begins beginning end ends ending contains containing last middle silent same
    double repeated twice long short longer shorter many lots lot few fewer less than most odd even number order
    alphabetical spelled spelt sound sounds followed after before next each every row together by under over"""
).union(NUMBERS, ORDINALS, FORM_NOUNS, FILLER_WORDS)
_FORM_STARTERS = PRIMARY_CLAUSE_STARTERS | (SECONDARY_CLAUSE_STARTERS - {"of", "in", "as"})
FORM_VERBS = make_word_set("start starts starting begin begins beginning end ends ending sound sounds")
_PREPOSITIONS = make_word_set("with in like")
_FORM_STATEMENT_WORDS = make_word_set("silent no has starts ends")
_TRAILING_FILLERS = (FUNCTION_WORDS | PRIMARY_CLAUSE_STARTERS | POLITENESS_MARKERS | INTERJECTIONS) | make_word_set(
    """cheers ty sorry yes yeah maybe probably though only also too one ones anything possible question ideas
    suggestions options hint list total altogether overall long far sure fits fit matches match matching exactly stuck
    else"""
)
_NON_CUES = INTERJECTIONS | REQUEST_WORDS | ARTICLES | {"anything"}
_FIRST_PERSON_PRONOUNS = make_word_set("i im ive my me")


def skip_punctuation(tokens: Sequence[Token], index: int) -> int:
    """Return the index of the first word at or after `index`, or the index of the end token."""
    while index < len(tokens) - 1 and tokens[index].kind == "punctuation":
        index += 1
    return index


def find_segment_end(tokens: Sequence[Token], index: int) -> int:
    while tokens[index].kind != "punctuation":
        index += 1
    return index


def follows_removed_constraint(tokens: Sequence[Token], index: int) -> bool:
    """Return True if a constraint was removed just before `tokens[index]`."""
    return index > 0 and tokens[index - 1].text == CONSTRAINT_PLACEHOLDER


def is_filler(segment_words: Sequence[str], text_words: Set[str]) -> bool:
    """Return True if `segment_words` contain no cue, as in "any ideas" or "I need a word", but not "a long poem"."""
    words = [word for word in segment_words if not word or word[0].isalnum()]
    if not FILLER_WORDS.issuperset(words):
        return False
    if len(words) > 1 and words[0] in ("something", "someone", "to", "being") and WORD_NOUNS.isdisjoint(words):
        return words[1] in ("that", "with", "which")
    if words[-1:] == ["help"]:
        return len(words) > 1 or not REQUEST_WORDS.isdisjoint(text_words)
    return not words or words[-1] in _TRAILING_FILLERS or not REQUEST_WORDS.isdisjoint(words)


def starts_with_single_cue(tokens: Sequence[Token]) -> bool:
    """Return True if the first segment of `tokens` is one word that can be a cue, as in "sure, 7 letters"."""
    word = tokens[0].word
    return word.isalpha() and word not in _NON_CUES and tokens[1].kind == "punctuation"


def has_first_person_pronoun(segment: Sequence[Token]) -> bool:
    """Return True if `segment` contains a first-person pronoun, as in "I keep repeating myself"."""
    return any(token.word in _FIRST_PERSON_PRONOUNS for token in segment)


def find_unparsed_constraint(
    tokens: Sequence[Token], start: int, end: int, has_clauses: bool, has_word_noun: bool
) -> int:
    """Return the index from which `tokens[start:end]` contains only spelling or sound terms, or `end`.

    `has_clauses` is True if the text has a constraint or a question, and `has_word_noun` if it has a noun such as
    "word". If both are False, such terms are description text.
    """
    run_start = end
    while run_start > start and (tokens[run_start - 1].word in _FORM_WORDS or is_letter(tokens, run_start - 1)):
        run_start -= 1
    if (
        0 < start == run_start < end - 1
        and tokens[end - 2].word in FORM_VERBS
        and tokens[end - 1].word in _PREPOSITIONS
    ):
        return start  # The input is incomplete, as in "big, starts with".
    if run_start > start:
        if not (has_clauses or has_word_noun):
            return end
        run_start = next((index for index in range(run_start, end) if tokens[index].word in _FORM_STARTERS), end)
    elif start == 0 and not has_clauses:
        return end
    allows_letter = has_clauses or tokens[run_start].word in _FORM_STATEMENT_WORDS
    for index in range(run_start, end):
        word = tokens[index].word
        is_letter_name = allows_letter and is_letter(tokens, index) and word not in ("a", "i")
        if end - run_start > 1 and (word in FORM_NOUNS or is_letter_name):
            return run_start
        if word.isdigit() and follows_removed_constraint(tokens, run_start):
            return run_start
    return end
