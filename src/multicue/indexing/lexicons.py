"""Selects one vocabulary from lexicons whose union may not fit in memory."""

from collections.abc import Callable, Collection, Iterable
from math import ceil

import numpy as np
from numpy.typing import NDArray

from multicue.errors import InputError
from multicue.indexing.budget import Budget
from multicue.text._word_table import WordTable
from multicue.utils.parallel import WorkerPool

# The words' bytes, their offsets, and three counts each: lower case, capitalised mid-sentence, and sentence-initial.
type LexiconArrays = tuple[NDArray[np.uint8], NDArray[np.uint64], NDArray[np.uint64]]

LEXICON_OVERHEAD_FACTOR = 4  # The peak memory of a growing lexicon, divided by the size of its arrays.
ABSENT_ID = np.iinfo(np.uint32).max


def select_vocabulary(
    lexicon_loaders: Collection[Callable[[], LexiconArrays]],
    total_bytes: int,
    min_count: int,
    budget: Budget,
    workers: WorkerPool,
) -> WordTable:
    """Sum lexicons whose arrays have `total_bytes`, prune the sum, and sort it. Each task sums one hash partition."""
    partition_count = workers.size * max(ceil(total_bytes * LEXICON_OVERHEAD_FACTOR / (budget.usable_bytes / 4)), 1)

    def sum_partition(partition_index: int) -> WordTable:
        totals = WordTable()
        for load_lexicon in lexicon_loaders:
            totals.merge_arrays(*load_lexicon(), partition_index, partition_count)
        return totals.filter_by_count(min_count)

    vocabulary = WordTable()
    word_count = required_bytes = 0
    for start in range(0, partition_count, workers.size):
        for partition in workers.run(sum_partition, range(start, start + workers.size)):
            word_count += len(partition)
            required_bytes += budget.get_vocabulary_bytes(len(partition), partition.text_bytes)
            if required_bytes <= budget.usable_bytes:  # Words beyond the budget are counted, but not stored.
                vocabulary.merge_arrays(*partition.to_arrays())
    budget.require_bytes(required_bytes, f"a vocabulary of {word_count:,} words", "raise min_count")
    if not word_count:
        raise InputError(f"no word occurs {min_count} times or more: min_count must be less than {min_count}")
    return vocabulary.sort_by_frequency()


def get_most_frequent(vocabulary: WordTable, max_count: int = 300) -> dict[str, int]:
    frequencies = vocabulary.to_arrays()[2][:max_count].sum(axis=1).tolist()
    return {vocabulary.get_word(word_id): frequency for word_id, frequency in enumerate(frequencies)}


def make_lexicon(words: Iterable[str]) -> WordTable:
    lexicon = WordTable()
    lexicon.add(words)
    return lexicon


def make_id_map(vocabulary: WordTable, lexicon: LexiconArrays) -> NDArray[np.uint32]:
    """Return the id in `vocabulary` of each word of `lexicon`, or ABSENT_ID."""
    text, offsets, _ = lexicon
    id_map = np.full(len(offsets) - 1, ABSENT_ID, np.uint32)
    vocabulary.lookup(text, offsets, id_map)
    return id_map
