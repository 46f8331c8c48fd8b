"""The second stage of an n-gram import: selects the vocabulary, and maps each lexicon's spellings to its ids."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain, groupby
from math import ceil
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from multicue.errors import InputError
from multicue.indexing._inverting import Marker
from multicue.indexing.budget import Budget
from multicue.indexing.lexicons import (
    ABSENT_ID,
    LEXICON_OVERHEAD_FACTOR,
    LexiconArrays,
    make_id_map,
    select_vocabulary,
)
from multicue.indexing.ngram_records import RecordStore, get_record_counts
from multicue.indexing.ngram_tables import ID_MAP
from multicue.indexing.ngram_tokens import FIRST_NON_WORD, NonWord
from multicue.text._word_table import WordTable
from multicue.utils.parallel import WorkerPool

CAPITALIZED, SENTENCE_INITIAL = 1, 2  # Column indexes of a lexicon's case counts.
DERIVED_WORD_BYTES = 256  # Memory per word without a unigram, for its table entry and its sums by position and case.


class VocabularySelector:
    """Selects the vocabulary. Call `select_words`, then `write_id_maps`. `counts` has the totals for the manifest."""

    def __init__(self, store: RecordStore, budget: Budget, workers: WorkerPool) -> None:
        self._store, self._budget, self._workers = store, budget, workers
        self.counts: Counter[str] = Counter()

    def select_words(self, min_count: int) -> WordTable:
        self._sum_unigrams()
        loaders: list[Callable[[], LexiconArrays]] = [
            partial(self._load_lexicon, index) for index in self._store.lexicon_indexes
        ]
        if len(missing_words := self._find_missing_words()):
            text, offsets, _ = missing_words.to_arrays()
            case_counts = self._derive_unigrams(missing_words)
            self.counts["words"] += int(case_counts.sum())
            self.counts["derived_unigrams"] = int(np.count_nonzero(case_counts.sum(axis=1)))
            loaders.append(lambda: (text, offsets, case_counts))
        del missing_words
        if not self.counts["words"]:
            raise InputError(
                "the n-grams contain no words, only punctuation and markers: expected at least 1 word in paths"
            )
        vocabulary = select_vocabulary(loaders, self._store.lexicon_bytes, min_count, self._budget, self._workers)
        return self._split_sentence_initial(vocabulary)

    def write_id_maps(self, vocabulary: WordTable, conjunctions: WordTable) -> None:
        """Save ID_MAP for each lexicon: each spelling's word id, or the vocabulary size plus a `Marker`."""
        vocabulary_size = len(vocabulary)

        def write_id_map(lexicon_index: int) -> None:
            ids = np.minimum(self._map_spellings(lexicon_index, vocabulary), vocabulary_size + Marker.PRUNED)
            is_conjunction = self._map_spellings(lexicon_index, conjunctions) != ABSENT_ID
            ids[(ids >= vocabulary_size) & is_conjunction] = vocabulary_size + Marker.PRUNED_CONJUNCTION
            word_ids = self._store.load_array(lexicon_index, "word_ids")
            ids[word_ids >= NonWord.SENTENCE_START] = vocabulary_size + Marker.SENTENCE_END
            self._store.save_array(lexicon_index, ID_MAP, ids)

        self._workers.run(write_id_map, self._store.lexicon_indexes)

    def _load_lexicon(self, lexicon_index: int) -> LexiconArrays:
        load_array = partial(self._store.load_array, lexicon_index)
        return load_array("text"), load_array("offsets"), load_array("counts")

    def _map_spellings(self, lexicon_index: int, words: WordTable) -> NDArray[np.uint32]:
        """Return the id in `words` of each spelling of a lexicon, or ABSENT_ID."""
        id_map = np.append(make_id_map(words, self._load_lexicon(lexicon_index)), np.uint32(ABSENT_ID))
        word_ids: NDArray[np.uint32] = np.minimum(self._store.load_array(lexicon_index, "word_ids"), len(id_map) - 1)
        return id_map[word_ids]

    def _iter_batches(self, order: int) -> Iterator[tuple[int, Iterator[NDArray[np.uint32]]]]:
        """Yield the index of each lexicon that has records of `order`, and batches of those records."""
        for lexicon_index, ranges in groupby(self._store.get_ranges(order), attrgetter("lexicon_index")):
            yield lexicon_index, chain.from_iterable([record_range.read_batches() for record_range in ranges])

    def _sum_unigrams(self) -> None:
        """Save each lexicon's counts by case."""
        batches_by_lexicon = dict(self._iter_batches(1))
        for lexicon_index in self._store.lexicon_indexes:
            load_array = partial(self._store.load_array, lexicon_index)
            word_ids, is_capitalized = load_array("word_ids"), load_array("is_capitalized")
            totals = np.zeros(len(word_ids), np.uint64)
            for records in batches_by_lexicon.get(lexicon_index, ()):
                np.add.at(totals, records[:, 0], get_record_counts(records))
            is_word = word_ids < FIRST_NON_WORD
            case_counts = np.zeros((len(load_array("offsets")) - 1, 3), np.uint64)
            np.add.at(case_counts.ravel(), (3 * word_ids.astype(np.intp) + is_capitalized)[is_word], totals[is_word])
            self._store.save_array(lexicon_index, "counts", case_counts)
            unknown_count = int(totals[word_ids == NonWord.UNKNOWN].sum())
            self.counts.update(
                words=int(case_counts.sum()) + unknown_count,
                unknown_words=unknown_count,
                sentences=int(totals[word_ids == NonWord.SENTENCE_START].sum()),
            )

    def _find_missing_words(self) -> WordTable:
        """Return the words that have no unigram. The lexicons are summed one hash partition at a time."""
        partition_count = ceil(self._store.lexicon_bytes * LEXICON_OVERHEAD_FACTOR / (self._budget.usable_bytes / 2))
        missing_words, word_count = WordTable(), 0
        for partition_index in range(partition_count):
            totals, partition = WordTable(), WordTable()
            for lexicon_index in self._store.lexicon_indexes:
                totals.merge_arrays(*self._load_lexicon(lexicon_index), partition_index, partition_count)
            text, offsets, case_counts = totals.to_arrays()
            del totals
            if not (is_missing := ~case_counts.any(axis=1)).any():
                continue
            word_count += int(is_missing.sum())
            if word_count * DERIVED_WORD_BYTES <= self._budget.usable_bytes:  # Excess words are only counted.
                partition.merge_arrays(text, offsets, np.repeat(is_missing.astype(np.uint64), 3).reshape(-1, 3))
                missing_words.merge_arrays(*partition.filter_by_count(1).to_arrays())
        self._budget.require_bytes(word_count * DERIVED_WORD_BYTES, f"{word_count:,} words that have no unigram")
        return missing_words

    def _derive_unigrams(self, words: WordTable) -> NDArray[np.uint64]:
        """Return each word's counts by case: the largest sum of the n-grams of one order with it at one position.

        Each such sum counts distinct occurrences, so the result is a lower bound of the true count.
        """
        case_counts = np.zeros((len(words), 3), np.uint64)
        for order in self._store.orders:
            sums = np.zeros((order, len(words) + 1, 2), np.uint64)  # The extra row receives the other tokens.
            for lexicon_index, batches in self._iter_batches(order):
                slots = 2 * np.minimum(self._map_spellings(lexicon_index, words), len(words)).astype(np.intp)
                slots += self._store.load_array(lexicon_index, "is_capitalized")
                for records in batches:
                    counts = get_record_counts(records)
                    for position in range(order):
                        np.add.at(sums[position].ravel(), slots[records[:, position]], counts)
            for position_sums in sums[:, :-1]:
                is_larger = position_sums.sum(axis=1) > case_counts.sum(axis=1)
                case_counts[is_larger, :SENTENCE_INITIAL] = position_sums[is_larger]
        return case_counts

    def _split_sentence_initial(self, vocabulary: WordTable) -> WordTable:
        """Reclassify the capitalised occurrences that follow a sentence marker, so that they do not count as names."""
        if not self.counts["sentences"]:
            return vocabulary
        initial_counts = np.zeros(len(vocabulary) + 1, np.uint64)
        for lexicon_index, batches in self._iter_batches(2):
            is_start = self._store.load_array(lexicon_index, "word_ids") == NonWord.SENTENCE_START
            ids = np.minimum(self._map_spellings(lexicon_index, vocabulary), len(vocabulary))
            ids[~self._store.load_array(lexicon_index, "is_capitalized")] = len(vocabulary)
            for records in batches:
                initial_records = records[is_start[records[:, 0]]]
                np.add.at(initial_counts, ids[initial_records[:, 1]], get_record_counts(initial_records))
        text, offsets, case_counts = vocabulary.to_arrays()
        case_counts = case_counts.copy()
        case_counts[:, SENTENCE_INITIAL] = np.minimum(initial_counts[:-1], case_counts[:, CAPITALIZED])
        case_counts[:, CAPITALIZED] -= case_counts[:, SENTENCE_INITIAL]
        reclassified_vocabulary = WordTable()
        reclassified_vocabulary.merge_arrays(text, offsets, case_counts)
        return reclassified_vocabulary
