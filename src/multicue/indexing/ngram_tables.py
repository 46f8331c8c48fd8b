"""The last stage of an n-gram import: sums the records into tables.

Each task groups some records by row with a counting sort, which gives a CSR segment. Segments accumulate in memory,
and are summed row by row. If they exceed the budget, each group of them is packed into a run, and the runs are summed.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import batched, groupby
from math import ceil
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from multicue.indexing._inverting import MARKER_COUNT, Marker
from multicue.indexing._ngram_kernels import Projection, SegmentSum, project_records
from multicue.indexing.budget import READER_BYTES, Budget, get_ngram_bytes, release_freed_memory
from multicue.indexing.ngram_records import RecordRange, RecordStore, get_record_bytes
from multicue.indexing.spill import write_run
from multicue.indexing.summing import sum_tables
from multicue.indexing.tables import Chunk, TablePacker, get_row_ranges, write_table
from multicue.storage.resources import LEFT, get_key_width
from multicue.utils.parallel import WorkerPool

ID_MAP = "ids"  # The name of the lexicon array that maps spelling ids to final ids.
SORT_BYTES_PER_NGRAM = 48  # Memory per n-gram for the two buffers of the radix sort.
SEGMENT_BYTES_PER_WORD = 20  # Memory per word for a segment's row lengths, cursors, totals and id map.
MAX_SEGMENT_RECORDS = 1 << 28  # A segment's offsets are 32-bit.
MIN_SEGMENT_RECORDS = 1 << 12
MAX_SEGMENT_SOURCES = 256  # Each source is a memory mapping, and the OS limits the mappings per process.


class _Source(NamedTuple):
    records: RecordRange
    length: int  # The number of leading tokens of each record that are used.


class _MappedSource(NamedTuple):
    records: NDArray[np.uint32]
    lexicon_index: int
    length: int


class _Segment(NamedTuple):
    offsets: NDArray[np.uint32]
    entries: NDArray[np.uint32]
    concurrent_entries: int  # The total length of the N longest rows, where N is the thread count.


class _SummingBudget(Budget):
    """Cancels the READER_BYTES that `sum_tables` adds to its budget, which would make an import exceed `memory`."""

    def get_counting_bytes(self, vocabulary_size: int) -> int:
        return super().get_counting_bytes(vocabulary_size) + READER_BYTES


class TableAggregator:
    """Sums the records of `store` into tables. `prefix_totals` has each word's maximum row sum in the n-gram tables."""

    def __init__(
        self,
        store: RecordStore,
        vocabulary_size: int,
        conjunction_ids: Sequence[int],
        budget: Budget,
        workers: WorkerPool,
    ) -> None:
        self._store, self._vocabulary_size, self._budget, self._workers = store, vocabulary_size, budget, workers
        self._is_conjunction = np.zeros(vocabulary_size + MARKER_COUNT, np.uint8)
        self._is_conjunction[[*conjunction_ids, vocabulary_size + Marker.PRUNED_CONJUNCTION]] = True
        self.prefix_totals = np.zeros(vocabulary_size, np.uint64)

    def sum_table(
        self, table: str, min_count: int, concurrent_task: Callable[[], object] | None = None, task_bytes: int = 0
    ) -> Iterator[Chunk]:
        """Return the packed rows. `concurrent_task` needs `task_bytes`, and runs during the first round."""
        width = get_key_width(table)
        projection, lengths = self._select_projection(table)
        entry_bytes = 4 * width + 8
        row_entry_bytes = SORT_BYTES_PER_NGRAM + get_ngram_bytes(width) if width > 1 else 0
        # A round is one segment per thread. In the worst case, all of its entries are in one row.
        max_record_bytes = (entry_bytes + row_entry_bytes) * (1 if projection == Projection.PREFIX else 2)
        sources = [_Source(records, length) for length in lengths for records in self._get_ranges(length)]
        max_record_bytes += get_record_bytes(sources[-1].records.order)
        available_bytes = self._get_available_bytes() - task_bytes
        segment_records = min(
            available_bytes // (2 * self._workers.size * max_record_bytes),
            ceil(sum(source.records.size for source in sources) / self._workers.size),
            MAX_SEGMENT_RECORDS,
        )
        segment_records = max(segment_records, MIN_SEGMENT_RECORDS)

        segments: list[_Segment] = []
        runs: list[Path] = []
        totals, used_bytes = np.zeros(self._vocabulary_size, np.uint64), 0
        for tasks in batched(_split_sources(sources, segment_records), self._workers.size, strict=False):
            round_bytes = len(tasks) * (segment_records * max_record_bytes + 4 * self._vocabulary_size)
            if segments and used_bytes + round_bytes > available_bytes:
                runs.append(self._spill_segments(table, segments, len(runs)))
                used_bytes = 0
            for segment, row_totals in self._build_segments(projection, width, tasks, concurrent_task):
                segments.append(segment)
                totals += row_totals
                used_bytes += segment.entries.nbytes + segment.offsets.nbytes
                used_bytes += segment.concurrent_entries * row_entry_bytes
                del segment
            concurrent_task = None
        np.maximum(self.prefix_totals, totals, out=self.prefix_totals)
        packer = TablePacker(table, self._vocabulary_size, min_count)
        if not runs:
            return self._pack_segments(packer, segments)
        runs.append(self._spill_segments(table, segments, len(runs)))
        return self._sum_runs(packer, runs)

    def _get_available_bytes(self) -> int:
        """Return the memory for segments, and for the rows that are being packed."""
        scratch_bytes = self._workers.size * (SEGMENT_BYTES_PER_WORD * self._vocabulary_size)
        return self._budget.usable_bytes - self._budget.get_counting_bytes(self._vocabulary_size) - scratch_bytes

    def _select_projection(self, table: str) -> tuple[Projection, Sequence[int]]:
        """Return the projection of `table`, and the lengths of the n-grams that contribute to it."""
        if table == "window":  # A pair at distance d is counted only as the two ends of an n-gram of d + 1 tokens.
            return Projection.WINDOW, range(2, self._store.orders[-1] + 1)
        if table == "conjunct":
            return Projection.CONJUNCTS, [3]
        return Projection.REVERSED if table == LEFT else Projection.PREFIX, [get_key_width(table) + 1]

    def _get_ranges(self, length: int) -> list[RecordRange]:
        """Return the records of order `length`. If there are none, the next order's prefixes replace them."""
        return self._store.get_ranges(min(order for order in self._store.orders if order >= length))

    def _build_segments(
        self,
        projection: Projection,
        width: int,
        tasks: Sequence[Sequence[_Source]],
        concurrent_task: Callable[[], object] | None,
    ) -> list[tuple[_Segment, NDArray[np.uint64]]]:
        # The files are mapped first: while `concurrent_task` holds the GIL, each system call would wait to regain it.
        mapped_tasks = [
            [_MappedSource(records.map_records(), records.lexicon_index, length) for records, length in sources]
            for sources in tasks
        ]
        future = self._workers.submit(lambda task: task(), concurrent_task) if concurrent_task else None
        results = self._workers.run(partial(self._build_segment, projection, width), mapped_tasks)
        if future:
            future.result()
        return results

    def _build_segment(
        self, projection: Projection, width: int, sources: Sequence[_MappedSource]
    ) -> tuple[_Segment, NDArray[np.uint64]]:
        def run_pass(
            cursors: NDArray[np.uint32], entries: NDArray[np.uint32] | None, row_totals: NDArray[np.uint64] | None
        ) -> None:
            for lexicon_index, group in groupby(sources, attrgetter("lexicon_index")):
                id_map = self._store.load_array(lexicon_index, ID_MAP)
                for records, _, length in group:
                    project_records(
                        records, id_map, self._is_conjunction, projection, length, cursors, entries, row_totals
                    )

        row_lengths, totals = np.zeros(self._vocabulary_size, np.uint32), np.zeros(self._vocabulary_size, np.uint64)
        run_pass(row_lengths, None, totals)
        offsets = np.cumulative_sum(row_lengths, dtype=np.uint32, include_initial=True)
        entries = np.empty(int(offsets[-1]) * (width + 2), np.uint32)
        if len(entries):
            run_pass(offsets[:-1].copy(), entries, None)
        row_lengths.sort()
        return _Segment(offsets, entries, int(row_lengths[-self._workers.size :].sum())), totals

    def _pack_segments(self, packer: TablePacker, segments: Sequence[_Segment]) -> Iterator[Chunk]:
        arrays = [(segment.offsets, segment.entries) for segment in segments]
        offsets = np.zeros(self._vocabulary_size + 1, np.uint64)
        for segment in segments:
            offsets += segment.offsets

        def pack_rows(row_range: tuple[int, int]) -> Chunk:
            return packer.pack_rows(SegmentSum(arrays, get_key_width(packer.table)), row_range)

        yield from self._workers.map(pack_rows, get_row_ranges(offsets, self._budget.task_postings))

    def _spill_segments(self, table: str, segments: list[_Segment], run_index: int) -> Path:
        """Write the unpruned sum of `segments` to a run, and clear the list."""
        run = self._store.directory / f"run-{table}-{run_index}"
        with write_run(run) as writer:
            write_table(writer, table, self._pack_segments(TablePacker(table, self._vocabulary_size), segments))
        segments.clear()
        release_freed_memory()
        return run

    def _sum_runs(self, packer: TablePacker, runs: Sequence[Path]) -> Iterator[Chunk]:
        yield from sum_tables(runs, packer, _SummingBudget(*self._budget), self._workers)
        for run in runs:
            run.unlink()


def _split_sources(sources: Iterable[_Source], max_records: int) -> Iterator[list[_Source]]:
    """Regroup `sources` into lists of at most `max_records` records."""
    group: list[_Source] = []
    remaining_count = max_records
    for records, length in sources:
        while records.size:
            size = min(records.size, remaining_count)
            group.append(_Source(records._replace(size=size), length))
            records = records._replace(start=records.start + size, size=records.size - size)
            remaining_count -= size
            if not remaining_count or len(group) == MAX_SEGMENT_SOURCES:
                yield group
                group, remaining_count = [], max_records
    if group:
        yield group
