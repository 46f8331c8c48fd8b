"""Sums one table over several run files, within a memory budget."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from multicue.indexing._merging import TableSum
from multicue.indexing._rows import TABLE_PADDING, RowLimitError
from multicue.indexing.budget import READER_BYTES, Budget, get_ngram_bytes
from multicue.indexing.tables import Chunk, TablePacker, get_row_ranges, map_unchecked_table, read_row_length
from multicue.storage.container import Container
from multicue.storage.resources import get_key_width
from multicue.utils.parallel import WorkerPool, open_thread_pool


class _RowSize(NamedTuple):
    """The largest row of an n-gram table, totalled over the runs."""

    memory_bytes: int  # The peak memory of summing the row if no n-gram is repeated or pruned.
    input_bytes: int
    ngram_count: int


def sum_tables(
    runs: Sequence[Path], packer: TablePacker, budget: Budget, workers: WorkerPool, cluster: WorkerPool | None = None
) -> Iterator[Chunk]:
    """Yield the pruned sum. Raise ArgumentError if one word's n-grams exceed `budget` even on one thread."""
    offsets = _sum_offsets(runs, packer.table)
    row_ranges = get_row_ranges(offsets, budget.task_bytes)
    thread_count = budget.threads
    fixed_bytes = budget.get_counting_bytes(packer.vocabulary_size) - READER_BYTES
    if ngram_bytes := get_ngram_bytes(get_key_width(packer.table)):
        largest_row = _measure_largest_row(runs, packer.table, offsets)
        thread_count = budget.limit_threads(largest_row.memory_bytes + max(fixed_bytes, 0) // thread_count).threads
        available_bytes = max(budget.usable_bytes - fixed_bytes - largest_row.input_bytes, 0)
        packer = packer._replace(max_ngram_count=available_bytes // ngram_bytes)
    sum_rows = partial(_sum_rows, runs, packer)
    try:
        if cluster or thread_count == budget.threads:
            yield from (cluster or workers).map(sum_rows, row_ranges)
        else:
            with open_thread_pool(thread_count) as limited_workers:
                yield from limited_workers.map(sum_rows, row_ranges)
    except RowLimitError:
        tables = [table for table in Container(runs[0]).manifest["tables"] if get_key_width(table) > 1]
        largest_row = max(_measure_largest_row(runs, table, _sum_offsets(runs, table)) for table in tables)
        raise budget.make_error(
            fixed_bytes + largest_row.memory_bytes,
            f"up to {largest_row.ngram_count:,} n-grams that start with one word",
            "raise min_pair_count",
        ) from None


def _sum_offsets(runs: Sequence[Path], table: str) -> NDArray[np.uint64]:
    offsets = map_unchecked_table(Container(runs[0]), table)[1].copy()
    for run in runs[1:]:
        offsets += map_unchecked_table(Container(run), table)[1]
    return offsets


def _measure_largest_row(runs: Sequence[Path], table: str, offsets: NDArray[np.uint64]) -> _RowSize:
    sizes = np.diff(offsets)
    row_index = int(sizes.argmax())
    ngram_count = sum(read_row_length(Container(run), table, row_index) for run in runs)
    input_bytes = int(sizes[row_index])
    return _RowSize(input_bytes + ngram_count * get_ngram_bytes(get_key_width(table)), input_bytes, ngram_count)


def _sum_rows(runs: Sequence[Path], packer: TablePacker, row_range: tuple[int, int]) -> Chunk:
    slices = [_copy_rows(Container(run), packer.table, *row_range) for run in runs]
    return packer.pack_rows(TableSum(slices, get_key_width(packer.table), row_range[0]), row_range)


def _copy_rows(run: Container, table: str, start: int, stop: int) -> tuple[bytes, NDArray[np.uint64]]:
    """Return a copy of rows `start` to `stop` and their offsets, so that `run` can be unmapped and closed."""
    data, all_offsets = map_unchecked_table(run, table)
    offsets = all_offsets[start : stop + 1]
    return bytes(data[offsets[0] : int(offsets[-1]) + len(TABLE_PADDING)]), offsets - offsets[0]
