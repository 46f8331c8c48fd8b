"""Noisy-channel spelling correction: ranks the known words near an unknown one by edit cost and frequency."""

import math
import re
from collections.abc import Callable, Container, Sequence
from typing import NamedTuple

lazy from rapidfuzz import process
lazy from rapidfuzz.distance import OSA

from multicue.lexicon._prefilter import EditDistancePrefilter
from multicue.storage.vocabulary import NAME, Vocabulary

# Costs are in units of log10 word frequency. They were tuned manually on the misspellings in the tests.
EDIT_COST = 3.0  # This is the cost of one insertion, deletion, substitution or transposition.
HOMOPHONE_EDIT_COST = 1.0  # This replaces EDIT_COST if the phonetic keys are equal, as for "nife" and "knife".
TRANSPOSITION_BONUS = 1.0
OMISSION_BONUS = 0.5  # Omissions are more frequent than insertions and substitutions.
FIRST_LETTER_COST = 1.0
NAME_COST = 0.5
CONTEXT_WEIGHT = 0.4  # This weights a candidate's association with the query's other words.
MAX_CONTEXT_BONUS = 2.0
MIN_CORRECTION_MARGIN = 0.7  # Every candidate of another lemma must cost this much more than the best one.
MAX_CORRECTION_COST = 1.0
MAX_DERIVED_STEM_ID = 50_000
MIN_CORRECTED_CHARS = 4
MAX_CORRECTED_CHARS = 64

# These substitutions compute a Metaphone-style phonetic key for English.
_PHONETIC_RULES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"^[kgp](?=n)|^w(?=r)|^p(?=s)|(?<=[rw])h|(?<=[aeiou])gh|(?<=m)[bn]$", ""),
        ("ph", "f"),
        (r"s?c(?=[eiy])|z", "s"),
        (r"c(?!h)k?|q", "k"),
        ("x", "ks"),
        (r"d?g(?=[eiy])", "j"),
        (r"(?<=.)e(?=s?$)", ""),
        ("[aeiouy]+", "a"),
        (r"(.)\1", r"\1"),
    )
]
_SUFFIXES = ("y", "ly", "ish", "ness", "less", "ful", "s", "ed", "ing")
_HOMOPHONIC_PREFIXES = {"n": ("kn", "gn", "pn"), "f": ("f", "ph"), "s": ("s", "ps"), "r": ("wr",), "k": ("c",)}

type ContextScorer = Callable[[Sequence[int]], Sequence[float]]  # It maps word ids to associations with the query.


class Candidate(NamedTuple):
    cost: float
    word_id: int
    word: str
    is_within_edit_limit: bool  # The limit is 1 edit, or more for a long word or an equal phonetic key.


class SpellingCorrector:
    """A word in `withheld_ids` is never suggested. If it is the best candidate, no correction is made."""

    def __init__(self, vocabulary: Vocabulary, withheld_ids: Container[int], misspelling_ids: Container[int]) -> None:
        self.vocabulary, self._prefilter = vocabulary, EditDistancePrefilter(vocabulary)
        self._withheld_ids, self._misspelling_ids = withheld_ids, misspelling_ids

    def find_candidates(self, input_word: str, max_count: int) -> list[str]:
        """Return up to `max_count` words within a small edit distance of `input_word`, by ascending cost."""
        candidates = self._rank_candidates(input_word)
        return [candidate.word for candidate in candidates if candidate.word_id not in self._withheld_ids][:max_count]

    def correct_word(self, input_word: str, score_context: ContextScorer) -> str | None:
        """Return the correction of `input_word`, or None if no candidate meets the cost and margin thresholds."""
        if len(input_word) < MIN_CORRECTED_CHARS or not input_word.replace("'", "").isalpha():
            return None
        prefixes = (input_word[0], *_HOMOPHONIC_PREFIXES.get(_get_phonetic_key(input_word)[:1], ()))
        candidates = self._rank_candidates(input_word, prefixes)
        if self._is_derived_form(input_word):
            normalized_word = _normalize_suffix_joins(input_word)
            candidates = [
                candidate for candidate in candidates if _normalize_suffix_joins(candidate.word) == normalized_word
            ]
        if len(candidates) > 1:
            associations = score_context([candidate.word_id for candidate in candidates])
            candidates = sorted(
                candidate._replace(cost=candidate.cost - min(CONTEXT_WEIGHT * association, MAX_CONTEXT_BONUS))
                for candidate, association in zip(candidates, associations, strict=True)
            )
        if not candidates or not candidates[0].is_within_edit_limit or candidates[0].cost > MAX_CORRECTION_COST:
            return None
        best_candidate, get_lemma_id = candidates[0], self.vocabulary.get_lemma_id
        if best_candidate.word_id in self._withheld_ids:
            return None
        other_costs = (
            candidate.cost
            for candidate in candidates
            if get_lemma_id(candidate.word_id) != get_lemma_id(best_candidate.word_id)
        )
        return (
            best_candidate.word if next(other_costs, math.inf) >= best_candidate.cost + MIN_CORRECTION_MARGIN else None
        )

    def _is_derived_form(self, input_word: str) -> bool:
        """Return True if `input_word` is a frequent stem plus one of `_SUFFIXES`, such as "jokey" or "dangly"."""
        stems = (input_word.removesuffix(suffix) for suffix in _SUFFIXES if input_word.endswith(suffix))
        forms = (
            form for stem in stems if len(stem) > 3 for form in (stem, stem + "e", stem[:-1] * (stem[-1] == stem[-2]))
        )
        return any(0 <= self.vocabulary.get_id(form) < MAX_DERIVED_STEM_ID for form in forms)

    def _rank_candidates(self, input_word: str, prefixes: tuple[str, ...] = ("",)) -> list[Candidate]:
        if len(input_word) > MAX_CORRECTED_CHARS:
            return []
        max_edits = (len(input_word) > 2) + (len(input_word) > 4) + (len(input_word) > 9)
        phonetic_key, vocabulary, candidates = _get_phonetic_key(input_word), self.vocabulary, set()
        word_ids = self._prefilter.find_near(input_word, max_edits)
        words = {word_id: word for word_id in word_ids if (word := vocabulary.get_word(word_id)).startswith(prefixes)}
        for word, edit_count, word_id in process.extract(
            input_word, words, scorer=OSA.distance, score_cutoff=max_edits, limit=None
        ):
            if not edit_count or word_id in self._misspelling_ids:
                continue
            has_same_phonetic_key = _get_phonetic_key(word) == phonetic_key
            is_transposition = edit_count == 1 and sorted(word) == sorted(input_word)
            cost = (
                (
                    edit_count * HOMOPHONE_EDIT_COST + (edit_count - 1)
                    if has_same_phonetic_key
                    else edit_count * EDIT_COST - TRANSPOSITION_BONUS * is_transposition
                )
                - OMISSION_BONUS * (len(word) == len(input_word) + edit_count)
                + FIRST_LETTER_COST * (word[0] != input_word[0] and not has_same_phonetic_key)
                + NAME_COST * bool(vocabulary.flags[word_id] & NAME)
                - math.log10(vocabulary.frequencies[word_id] + 1)
            )
            is_within_edit_limit = edit_count <= 1 + (len(input_word) > 8) + (
                has_same_phonetic_key and len(input_word) > 5
            )
            candidates.add(Candidate(cost, word_id, word, is_within_edit_limit))
        return sorted(candidates)


def _normalize_suffix_joins(word: str) -> str:
    """Return `word` with y replaced by i, e removed and double letters collapsed, so "realy" equals "really"."""
    return re.sub(r"(.)\1", r"\1", word.replace("y", "i").replace("e", ""))


def _get_phonetic_key(word: str) -> str:
    for pattern, replacement in _PHONETIC_RULES:
        word = pattern.sub(replacement, word)
    return word
