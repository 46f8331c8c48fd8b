"""Defines the query types, and maps spellings to word ids."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache, partial

from multicue._core import MAX_CUES, WEIGHT_RANGE, make_weight_error
from multicue.errors import ArgumentError, ArgumentTypeError
from multicue.storage.vocabulary import Vocabulary
from multicue.text.settings import TextSettings
from multicue.utils.arguments import check_strings, format_value
lazy from multicue.lexicon.spelling_variants import generate_spelling_variants, strip_accents

type Query = str | Iterable[str] | Mapping[str, float]  # A query is free text, a list of cues, or weighted cues.

MAX_QUERY_CHARS = 10_000
SUCCESSOR_CACHE_SIZE = 1 << 16

_EMPTY_SUCCESSORS: frozenset[str] = frozenset()


class CueWeights(dict[str, float]):
    """Maps cues to weights. Unlike the keys of a plain dict, its keys are never parsed as free text."""


class TermLookup:
    """Looks up terms in `vocabulary`, after normalising them with the corpus's `TextSettings`."""

    def __init__(self, vocabulary: Vocabulary, text: TextSettings) -> None:
        self.vocabulary, self.text = vocabulary, text
        self.get_successors = lru_cache(SUCCESSOR_CACHE_SIZE)(partial(_find_successors, vocabulary))

    def get_id(self, term: str) -> int:
        """Return the id of `term`, or else of a variant spelling of it, or -1."""
        word_id = self.get_exact_id(term)
        return word_id if word_id >= 0 else next(self.get_variant_ids(self.text.make_key(term)), -1)

    def get_exact_id(self, term: str) -> int:
        """Return the id of `term`, ignoring case and punctuation, or -1."""
        word_id = self.vocabulary.get_id(term)
        return word_id if word_id >= 0 else self.vocabulary.get_id(self.text.make_key(term))

    def get_term_id(self, term: str) -> int:
        """Return the id of `term` if it is the canonical spelling, or -1. A rare inflection is not canonical."""
        word_id = self.get_exact_id(term)
        return word_id if word_id >= 0 and self.vocabulary.get_word(word_id) == term else -1

    def get_variant_ids(self, key: str) -> Iterator[int]:
        """Yield the ids of an English `key` without its accents, in British or American spelling, and with accents."""
        if self.text.language != "en" or key.count(" ") >= self.vocabulary.max_term_words:
            return
        unaccented_key = strip_accents(key)
        words = unaccented_key.split(" ")
        variants = (
            " ".join([*words[:index], variant, *words[index + 1 :]])
            for index, word in enumerate(words)
            for variant in generate_spelling_variants(word)
        )
        yield from (word_id for word_id in map(self.vocabulary.get_id, (unaccented_key, *variants)) if word_id >= 0)
        if (len(words) == 1 or -1 in map(self.vocabulary.get_id, words)) and unaccented_key in self._accented_ids:
            yield self._accented_ids[unaccented_key]

    @cached_property
    def _accented_ids(self) -> dict[str, int]:
        word_ids = range(self.vocabulary.size)[
            ::-1
        ]  # In descending id order, the most frequent word overwrites others.
        words = zip(map(self.vocabulary.get_word, word_ids), word_ids, strict=True)
        return {strip_accents(self.text.make_key(word)): word_id for word, word_id in words if not word.isascii()}

    def segment_terms(
        self, words: Sequence[str], is_boundary_word: Callable[[str], bool] = bool
    ) -> Iterator[tuple[str, int]]:
        """Yield the longest known term at each position of normalised `words`, with its exact id or -1.

        The first and last words of a multi-word term must satisfy `is_boundary_word`.
        """
        start = 0
        while start < len(words):
            word = words[start]
            may_start_term = (
                start + 1 < len(words) and is_boundary_word(word) and words[start + 1] in self.get_successors(word)
            )
            max_stop = min(start + self.vocabulary.max_term_words, len(words)) if may_start_term else 0
            for stop in range(max_stop, start + 1, -1):
                key = " ".join(words[start:stop])
                if (word_id := self.vocabulary.get_id(key)) >= 0 and is_boundary_word(words[stop - 1]):
                    break
            else:
                key, stop, word_id = word, start + 1, self.vocabulary.get_id(word)
            yield key, word_id
            start = stop


def _find_successors(vocabulary: Vocabulary, word: str) -> frozenset[str]:
    """Return the second word of each term that starts with `word`."""
    terms = vocabulary.trie.keys(word + " ") if vocabulary.max_term_words > 1 else ()
    return frozenset(term.split(" ")[1] for term in terms) or _EMPTY_SUCCESSORS


def check_weighted_cues(query: Query) -> list[tuple[str, float]]:
    """Validate `query`, and return its (cue, weight) pairs."""
    cues = [str(query)] if isinstance(query, str) else check_strings("a query", query, MAX_CUES)
    check_query_length(sum(map(len, cues)))
    if not isinstance(query, Mapping):
        return [(cue, 1.0) for cue in cues]
    return [(cue, check_weight(cue, weight)) for cue, weight in zip(cues, query.values(), strict=True)]


def check_query_length(character_count: int) -> None:
    if character_count > MAX_QUERY_CHARS:
        raise ArgumentError(f"a query may have at most {MAX_QUERY_CHARS:,} characters, not {character_count:,}")


def check_weight(name: str, weight: float) -> float:
    min_weight, max_weight = WEIGHT_RANGE
    parameter_name = f"the weight of {format_value(name)}"
    try:
        if weight == 0 or min_weight <= abs(weight) <= max_weight:
            return float(weight)
    except TypeError, ValueError:
        raise ArgumentTypeError(f"{parameter_name} must be a number, not {format_value(weight)}") from None
    raise make_weight_error(parameter_name, weight)
