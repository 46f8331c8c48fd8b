"""Converts exclusion phrases, such as "not huge or vast", into clauses."""

from collections.abc import Sequence

from multicue.query._matcher import Token
from multicue.query.clauses import Clause, make_register_clause
from multicue.query.english import (
    CONNECTIVES,
    INFLECTIONS,
    PARTS_OF_SPEECH,
    REGISTERS,
    RELATION_NOUNS,
    WORD_NOUNS,
    join_tokens,
)
from multicue.query.keywords import make_word_set
from multicue.query.phrase import Phrase

_QUESTION_NOUNS = make_word_set("rhyme rhymes anagram plural tense").union(WORD_NOUNS, RELATION_NOUNS, PARTS_OF_SPEECH)
_GRAMMAR_WORDS = CONNECTIVES.union(INFLECTIONS)
# If one of _CONTINUATIONS follows the last term, that term starts a longer phrase: "not good for you".
_CONTINUATIONS = make_word_set("for with as at that which like")


def build_exclusion_clause(phrase: Phrase) -> Clause | None:
    """Return an exclusion clause, or None if `phrase` is description text, as in "all animals except humans"."""
    captures = phrase.get_captures("term")
    terms = list(map(join_tokens, captures))
    if (phrase.preamble_start == 0 and not phrase.has_capture("explicit")) or phrase.is_negated:
        return None
    if len(terms) == 1 and terms[0] in REGISTERS and phrase.is_separate_clause:
        return make_register_clause(terms[0], negated=True)
    if any(term in PARTS_OF_SPEECH or term in INFLECTIONS for term in terms):
        return None
    if not all(_is_term(phrase, capture, len(terms)) for capture in captures) or _includes_next_segment(phrase):
        return None
    follows_question = any(token.word in _QUESTION_NOUNS for token in phrase.get_preceding_tokens(12))
    if phrase.next_word in _CONTINUATIONS and not follows_question:
        return None
    if not _refers_to_answer(phrase, terms, is_explicit=follows_question or captures[0][0].kind == "quoted"):
        return None
    return Clause("exclusion", tuple(terms), f"not {' or '.join(terms)}")


def _is_term(phrase: Phrase, tokens: Sequence[Token], term_count: int) -> bool:
    if tokens[0].kind == "quoted":
        return True
    allows_grammar_words = phrase.next_word == "." and (term_count > 1 or not phrase.has_capture("ambiguous"))
    if not allows_grammar_words and any(token.word in _GRAMMAR_WORDS for token in tokens):
        return False
    text = join_tokens(tokens)
    return len(text) > 1 and (len(tokens) == 1 or phrase.lexicon.is_word(text))


def _includes_next_segment(phrase: Phrase) -> bool:
    """Return True if `phrase` matched the next segment as a term, as in "not huge or vast, formal"."""
    words = phrase.words
    if "," not in words:
        return False
    has_conjunction = not {"or", "nor", "and"}.isdisjoint(words) or words.count("not") > 1
    return "or" in words[: words.index(",")] or not (has_conjunction or phrase.next_word == ".")


def _refers_to_answer(phrase: Phrase, terms: list[str], is_explicit: bool) -> bool:
    """Return True if `terms` are excluded answers, and False if they are negated attributes of the referent."""
    words, is_ambiguous = phrase.words, phrase.has_capture("ambiguous")
    follows_punctuation = phrase.tokens[phrase.preamble_start - 1].kind == "punctuation" or phrase.follows_constraint
    is_in_cue_list = follows_punctuation and (phrase.preamble_start <= 3 or phrase.follows_constraint)
    is_modifier = phrase.lexicon.is_modifier(terms[0]) or terms[0].endswith(("ing", "ed", "en"))
    is_attribute = len(terms) == 1 and is_modifier and not is_in_cue_list
    has_negated_verb = words[0] == "dont" or (words[0] == "isnt" and not is_attribute and {"a", "an"}.isdisjoint(words))
    has_pronoun = not {"it", "its"}.isdisjoint(phrase.preamble_words)
    if is_explicit or has_negated_verb or has_pronoun or phrase.has_capture("explicit"):
        return phrase.is_separate_clause or not is_ambiguous
    return (follows_punctuation or "but" in phrase.preamble_words) and not (is_attribute and is_ambiguous)
