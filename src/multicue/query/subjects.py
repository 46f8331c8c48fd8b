"""Finds the subjects of a question, such as "kind" and "gentle" in "the opposite of kind and gentle"."""

from collections.abc import Sequence

from multicue.query._matcher import Token
from multicue.query.config import Lexicon
from multicue.query.english import FILLER_WORDS, GRAMMAR_NOUNS, POLITENESS_MARKERS, TRAILING_WORDS, join_tokens
from multicue.query.keywords import make_word_set
from multicue.query.phrase import Phrase
from multicue.query.segments import TokenRange, find_segment_end, skip_punctuation

MAX_SUBJECTS = 4

_SUBJECT_PREFIXES = make_word_set("a an the to be being word either")


def get_subject_range(phrase: Phrase) -> TokenRange:
    """Return the `subject` capture of `phrase`, or else the next segment's range without a trailing "please"."""
    for name, start, end in phrase.captures:
        if name == "subject":
            return start, end
    start = skip_punctuation(phrase.tokens, phrase.end)
    end = find_segment_end(phrase.tokens, start)
    while end - start > 1 and phrase.tokens[end - 1].word in (
        POLITENESS_MARKERS if end - start > 3 else TRAILING_WORDS
    ):
        end -= 1
    return start, end


def split_subjects(tokens: Sequence[Token], start: int, end: int, lexicon: Lexicon) -> list[TokenRange]:
    """Return the range of each coordinated term in `tokens[start:end]`, or an empty list for description text."""
    if end - start > 3 * MAX_SUBJECTS:
        return []
    while end - start > 1 and tokens[start].word in _SUBJECT_PREFIXES:
        if tokens[start].word not in ("to", "the", "a") and lexicon.is_word(join_tokens(tokens[start:end])):
            break
        start += 1
    if end - start == 1 or lexicon.is_word(join_tokens(tokens[start:end])):
        return [(start, end)] if " " not in tokens[start].text or lexicon.is_word(tokens[start].text) else []
    if (end - start) % 2 and all(token.word in ("and", "or") for token in tokens[start + 1 : end : 2]):
        return [(index, index + 1) for index in range(start, end, 2)]
    return []


def extend_subject_list(phrase: Phrase, subjects: list[TokenRange], end: int) -> tuple[list[TokenRange], int]:
    """Return `subjects` extended by the comma-separated terms that start at `end`, and the new end index."""
    tokens, index = phrase.tokens, end
    extra_subjects: list[TokenRange] = []
    while subjects and tokens[index].text == "," and len(extra_subjects) < MAX_SUBJECTS:
        has_conjunction = tokens[index + 1].word in ("and", "or")
        start = index + 1 + has_conjunction
        index = find_segment_end(tokens, start)
        if not (terms := split_subjects(tokens, start, index, phrase.lexicon)) or tokens[start].word in FILLER_WORDS:
            break
        extra_subjects += terms
        if len(terms) > 1 or has_conjunction or (len(extra_subjects) > 1 and tokens[index].text != ","):
            return subjects + extra_subjects, index
    return subjects, end


def are_interchangeable(phrase: Phrase, subjects: list[TokenRange]) -> bool:
    """Return True if `subjects` are alternatives or modifiers, as in "big or large" but not "parents and children"."""
    if len(subjects) == 1 or phrase.tokens[subjects[0][1]].word == "or":
        return True
    return all(phrase.lexicon.is_modifier(join_tokens(phrase.tokens[start:end])) for start, end in subjects)


def has_required_modifier(phrase: Phrase, start: int, end: int) -> bool:
    """Return False if `phrase` requires a modifier as its subject and `tokens[start:end]` is not one: "like a cow"."""
    tokens = phrase.tokens
    if not phrase.has_capture("requires_modifier") or tokens[start].kind == "quoted" or tokens[end - 2].word == "word":
        return True
    is_modifier_optional = tokens[phrase.start].word in ("alternatives", "reverse")
    return end - start == 1 and (is_modifier_optional or phrase.lexicon.is_modifier(tokens[start].text))


def is_metalinguistic(tokens: Sequence[Token], start: int) -> bool:
    """Return True if the subject at `start` denotes a word class, as in "a word that describes a noun"."""
    words = [token.word for token in tokens[start : start + 5]]
    if words[:3] in (["the", "same", "as"], ["the", "opposite", "of"]):
        words = words[3:]
    if words[:2] == ["another", "."] or words[:1] in (["nouns"], ["verbs"]):
        return True
    return len(words) > 1 and words[0] in ("a", "an", "another", "other") and words[1] in GRAMMAR_NOUNS
