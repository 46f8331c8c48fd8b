"""Pronunciation, rhyme, syllable and similarity queries over one vocabulary."""

from array import array
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache

from multicue.errors import ArgumentError, FormatError
from multicue.phonetics._g2p import G2PModel
from multicue.phonetics._pronunciations import RANK_SHIFT, PronunciationTable
from multicue.phonetics._similarity import FEATURES, PhoneticComparator, SketchIndex
from multicue.phonetics.phonemes import (
    count_syllables,
    decode_arpabet,
    expand_lot_cloth_variants,
    make_rhyme_key,
    make_sort_key,
)
from multicue.phonetics.pronouncer import PronunciationLookup, normalize_words
from multicue.phonetics.weights import BASELINE_SIMILARITY, FEATURE_WEIGHTS, MAX_SELF_SIMILARITY
from multicue.storage.container import Container
from multicue.storage.vocabulary import Vocabulary

# `find_nearest` scores SHORTLIST_BASE + SHORTLIST_PER_RESULT * count pronunciations exactly. The values keep a query
# under a millisecond; docs/reference/sounds.md gives the recall.
SHORTLIST_BASE, SHORTLIST_PER_RESULT = 600, 3
HYPOTHESIS_COUNT = 3  # G2P hypotheses compared for an unknown spelling: the first often misplaces the stress.
KEY_CACHE_SIZE, MASK_CACHE_SIZE = 4096, 32
_WEIGHTS = list(zip(*(FEATURE_WEIGHTS[name] for name in FEATURES), strict=True))


class PhoneticIndex:
    """A `spelling` need not be in the vocabulary. A mask has one byte per word id."""

    _last_comparator: tuple[str, PhoneticComparator | None] = "", None

    def __init__(self, container: Container, vocabulary: Vocabulary) -> None:
        get_array = container.get_array
        try:
            table = PronunciationTable(
                vocabulary, get_array("phonemes"), get_array("lengths"), get_array("owners", "I")
            )
            layers = [
                (get_array(f"weights{depth}", "b"), get_array(f"scales{depth}", "f"), get_array(f"biases{depth}", "f"))
                for depth in range(3)
            ]
            g2p_model = G2PModel(get_array("chunks"), layers)
        except (KeyError, TypeError, ValueError) as error:
            raise FormatError(f"{container.name} is damaged: {error}") from error

        def look_up_term(key: str) -> list[bytes]:
            return table.get_pronunciations(word_id) if (word_id := vocabulary.get_id(key)) >= 0 else []

        self._set_components(vocabulary, table, PronunciationLookup(look_up_term, g2p_model))

    def build_for_vocabulary(self, vocabulary: Vocabulary) -> PhoneticIndex:
        """Build an in-memory index of another English `vocabulary`, using this index's pronunciations."""
        arrays = build_table_arrays(map(self._lookup, vocabulary.all_words))
        index = PhoneticIndex.__new__(PhoneticIndex)
        index._set_components(vocabulary, PronunciationTable(vocabulary, *arrays), self._lookup)
        return index

    def get_pronunciation_entry(self, word_id: int) -> tuple[str, int] | tuple[None, None]:
        """Return the primary pronunciation of `word_id` and its syllable count."""
        variants = self._table.get_pronunciations(word_id)
        return (decode_arpabet(variants[0]), count_syllables(variants[0])) if variants else (None, None)

    def pronounce(self, spelling: str) -> str:
        return decode_arpabet(self._get_pronunciations(spelling)[0])

    def is_out_of_vocabulary(self, spelling: str) -> bool:
        return not self._lookup.is_in_dictionary(spelling)

    def get_syllable_mask(self, minimum: int, maximum: int | None = None) -> bytes:
        """Return a mask of the words that have a pronunciation of `minimum` to `maximum` syllables, inclusive.

        `maximum` defaults to `minimum`.
        """
        return self._build_syllable_mask(minimum, minimum if maximum is None else maximum)

    def get_rhyme_mask(self, spelling: str) -> bytes:
        """Return a mask of the perfect rhymes, excluding homophones and terms such as "blood orange" for "orange"."""
        variants = set().union(*map(expand_lot_cloth_variants, self._get_pronunciations(spelling)))
        ranges = [self._find_entries(prefix, prefix + b"\xff") for prefix in set(map(make_rhyme_key, variants))]
        return self._table.build_rhyme_mask(
            ranges, self._find_exact_matches(variants), normalize_words(spelling)[-1].encode()
        )

    def find_homophones(self, spelling: str) -> list[int]:
        """Return the ids of the homophones of `spelling`, most frequent first."""
        homophone_ids = self._find_exact_matches(self._get_pronunciations(spelling))
        query_words = normalize_words(spelling)
        return sorted(
            word_id for word_id in homophone_ids if normalize_words(self._vocabulary.get_word(word_id)) != query_words
        )

    def compute_similarities(self, spelling: str, word_ids: Iterable[int]) -> list[float]:
        """Return the similarity of each of `word_ids` to `spelling`, from 0 to 1."""
        return self.get_comparator(spelling).compute_similarities(word_ids)

    def compute_evidence(self, spelling: str, word_ids: Sequence[int]) -> list[float]:
        """Return the similarity of each of `word_ids` to `spelling` in excess of BASELINE_SIMILARITY.

        `spelling` itself is rarely the target, so it and its inflections are capped at MAX_SELF_SIMILARITY.
        """
        query_id, get_lemma_id = (
            self._vocabulary.get_id(" ".join(normalize_words(spelling))),
            self._vocabulary.get_lemma_id,
        )
        similarities = self.compute_similarities(spelling, word_ids)
        if query_id >= 0:
            for position in [i for i, similarity in enumerate(similarities) if similarity > MAX_SELF_SIMILARITY]:
                if get_lemma_id(word_ids[position]) == get_lemma_id(query_id):
                    similarities[position] = MAX_SELF_SIMILARITY
        return [
            similarity - BASELINE_SIMILARITY if similarity > BASELINE_SIMILARITY else 0.0 for similarity in similarities
        ]

    def find_nearest(self, spelling: str, count: int) -> list[tuple[int, float]]:
        """Return the `count` words most similar to `spelling`, as (word id, similarity)."""
        return self.get_comparator(spelling).find_nearest(
            self._sketches, count, SHORTLIST_BASE + SHORTLIST_PER_RESULT * count
        )

    def get_comparator(self, spelling: str) -> PhoneticComparator:
        last_spelling, comparator = self._last_comparator  # Cached because a query calls this twice, and G2P is slow.
        if comparator is None or spelling != last_spelling:
            letters = " ".join(normalize_words(spelling)).encode()
            weights = _WEIGHTS[self.is_out_of_vocabulary(spelling)]
            comparator = PhoneticComparator(
                self._table, letters, self._get_pronunciations(spelling, HYPOTHESIS_COUNT), weights
            )
            self._last_comparator = spelling, comparator
        return comparator

    def _set_components(self, vocabulary: Vocabulary, table: PronunciationTable, lookup: PronunciationLookup) -> None:
        self._vocabulary, self._table, self._lookup = vocabulary, table, lookup
        self._build_syllable_mask = lru_cache(MASK_CACHE_SIZE)(table.build_syllable_mask)
        # Every binary search probes the same first entries.
        self._get_sort_key = lru_cache(KEY_CACHE_SIZE)(lambda entry: make_sort_key(table[entry]))

    @cached_property
    def _sketches(self) -> SketchIndex:
        return SketchIndex(self._table)

    def _get_pronunciations(self, spelling: str, hypothesis_count: int = 1) -> Sequence[bytes]:
        if variants := self._lookup(spelling, hypothesis_count):
            return variants
        raise ArgumentError(f"cannot tell how {spelling!r} sounds: the spelling must contain a Latin letter or a digit")

    def _find_exact_matches(self, variants: Iterable[bytes]) -> set[int]:
        return {
            word_id
            for key in map(make_sort_key, variants)
            for word_id in self._table.get_word_ids(self._find_entries(key, key + b"\0"))
        }

    def _find_entries(self, start_key: bytes, stop_key: bytes) -> range:
        entries = range(len(self._table))
        return range(*(bisect_left(entries, key, key=self._get_sort_key) for key in (start_key, stop_key)))


def build_table_arrays(pronunciations: Iterable[Sequence[bytes]]) -> tuple[bytes, bytes, array[int]]:
    entries = sorted(
        (make_sort_key(phonemes), phonemes, word_id | rank << RANK_SHIFT)
        for word_id, variants in enumerate(pronunciations)
        for rank, phonemes in enumerate(variants)
    )
    variants = [phonemes for _, phonemes, _ in entries]
    return b"".join(variants), bytes(map(len, variants)), array("I", (word_key for *_, word_key in entries))
