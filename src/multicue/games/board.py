"""The words of a game: their validation, their vocabulary terms, and their associations with other words."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from multicue.api.file import FileFinder
from multicue.api.loading import load
from multicue.errors import ArgumentError, ArgumentTypeError
from multicue.utils.arguments import check_string, check_strings, format_value

type Matrix = NDArray[np.float64]

MAX_BOARD_WORDS = 64
MAX_WORD_CHARS = 64
MAX_TERMS_PER_WORD = 4  # An out-of-vocabulary phrase is represented by at most this many terms.
MAX_CANDIDATE_RANK = 20_000  # A clue or a group name is among this many most frequent words.
PRIOR_CACHE_SIZE = 1 << 15


class Board:
    """Distinct words, each mapped to the vocabulary terms that represent it.

    An unambiguous misspelling is corrected, and an out-of-vocabulary phrase is represented by its known terms.
    """

    def __init__(self, words: Sequence[str], model: FileFinder) -> None:
        if len(words) > MAX_BOARD_WORDS:
            raise ArgumentError(f"a board must have at most {MAX_BOARD_WORDS} words, not {len(words)}")
        self.words, self.model = list(words), model
        self.corrected = {
            word: correction
            for word in words
            if word not in model
            for correction in model.read([word], correct=True).corrected.values()
        }
        self.texts = [" ".join(model.tokenize(self.corrected.get(word, word))) for word in words]
        for index, text in enumerate(self.texts):
            if not text:
                raise ArgumentError(f"each word must contain a letter or a digit, but {words[index]!r} has none")
            if (first_index := self.texts.index(text)) < index:
                raise ArgumentError(f"each word must occur once, but {words[index]!r} repeats {words[first_index]!r}")
        self.terms = list(map(self._get_terms, self.texts))
        self.unknown = tuple(word for word, terms in zip(words, self.terms, strict=True) if not terms)

    def add_term(self, term: str) -> None:
        """Append the vocabulary term `term` to `words`, `texts` and `terms`."""
        self.words.append(term)
        self.texts.append(term)
        self.terms.append([term])

    def find_candidates(self, indexes: Iterable[int], k: int, exclude: Sequence[str] = ()) -> list[str]:
        """Return the union of the `k` best associates of each word in `indexes`, without forms of the board's words."""
        terms = list(dict.fromkeys(term for index in indexes for term in self.terms[index]))
        results = self.model.find_many([[term] for term in terms], k, commonest=MAX_CANDIDATE_RANK)
        candidates = sorted({suggestion.word for suggestions in results for suggestion in suggestions})
        # The content policy depends on the combination of cues, so the terms are also queried together.
        suggestions = self.model.find(
            terms,
            len(candidates),
            within=candidates,
            exclude=[*self.texts, *exclude],
            one_per_lemma=False,
            on_unknown="empty",
        )
        return [suggestion.word for suggestion in suggestions]

    def compute_associations(self, target_words: Sequence[str]) -> Matrix:
        """Return a board x `target_words` matrix of row values averaged over both directions, 0 for unknown words."""
        terms = [term for word_terms in self.terms for term in word_terms]
        values = (self._compute_row_values(terms, target_words) + self._compute_row_values(target_words, terms).T) / 2
        blocks = np.split(values, np.cumsum(list(map(len, self.terms)))[:-1])
        return np.array([block.max(axis=0, initial=0) for block in blocks])

    def _get_terms(self, text: str) -> list[str]:
        if text in self.model:
            return [text]
        return [term for term in self.model.tokenize(text) if term in self.model][:MAX_TERMS_PER_WORD]

    def _compute_row_values(self, cues: Sequence[str], words: Sequence[str]) -> Matrix:
        """Return `scores` without the priors of `words`, and with 0 for an unknown cue or word."""
        priors = [_get_prior(self.model, word) for word in words]
        return np.nan_to_num(self.model.scores(cues, words) - priors).clip(0)


def check_words(name: str, words: Iterable[str], min_count: int = 0) -> list[str]:
    """Return `words` as a list, with leading and trailing whitespace stripped from each word."""
    stripped_words = [
        check_string(f"each word of {name}", word, MAX_WORD_CHARS).strip()
        for word in check_strings(name, words, MAX_BOARD_WORDS)
    ]
    if len(stripped_words) < min_count:
        raise ArgumentError(
            f"{name} must have at least {min_count} word{'s' * (min_count > 1)}, not {len(stripped_words)}"
        )
    return stripped_words


def check_model(model: FileFinder | None) -> FileFinder:
    """Return `model`, or the bundled English model if it is None."""
    if model is None:
        return _load_default_model()
    if not isinstance(model, FileFinder):
        raise ArgumentTypeError(f"model must be a Model or an Index, not {format_value(model)}")
    return model


@lru_cache(PRIOR_CACHE_SIZE)
def _get_prior(model: FileFinder, word: str) -> float:
    return model.explain([word], word).prior if word in model else 0.0


@cache
def _load_default_model() -> FileFinder:
    return load()
