"""Counts every table of one shard."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from multicue.indexing._counting import ContinuationCounter, PairCounter, SegmentCounter, WindowCounter
from multicue.indexing._inverting import BigramScan, ConjunctScan, Marker
from multicue.indexing._rows import RowSource
from multicue.indexing.budget import Budget, release_freed_memory
from multicue.indexing.inverting import Inverter, Postings
from multicue.indexing.spill import write_run
from multicue.indexing.stream import Shard
from multicue.indexing.tables import TableChunks, TablePacker, get_row_ranges, write_table
from multicue.storage.resources import LEFT, MAX_ORDER, RIGHT, SEGMENT_TABLES, get_key_width, get_ngram_table
from multicue.utils.parallel import WorkerPool, open_thread_pool

# The window and n-gram tables reuse one sort. The segment tables are last, because they deduplicate the tokens.
COUNTING_ORDER = (RIGHT, LEFT, "conjunct", "window", *map(get_ngram_table, range(3, MAX_ORDER + 1)), *SEGMENT_TABLES)


def sort_in_counting_order(tables: Iterable[str]) -> list[str]:
    return sorted(tables, key=COUNTING_ORDER.index)


@dataclass(frozen=True)
class ShardCounter:
    """Counts the `tables` of a shard. It is picklable, so that it can be sent to cluster workers."""

    tables: Sequence[str]  # The table names, sorted by COUNTING_ORDER.
    vocabulary_size: int
    window: int
    conjunction_ids: list[int]
    budget: Budget

    def count_tables(self, shard: Shard, workers: WorkerPool, min_count: int = 1) -> TableChunks:
        tokens = shard.load_tokens(self.vocabulary_size, workers)
        inverter = Inverter(tokens, shard.split_spans(workers.size), self.vocabulary_size, workers)
        for table, (source, postings) in zip(self.tables, self._make_row_sources(tokens, inverter), strict=True):
            row_ranges = get_row_ranges(postings.offsets[: self.vocabulary_size + 1], self.budget.task_postings)
            packer = TablePacker(table, self.vocabulary_size, min_count)
            yield table, workers.map(partial(packer.pack_rows, source), row_ranges)

    def spill_counts(self, task: tuple[Path, Shard]) -> Path:
        """Write a shard's unpruned counts to a run file, and return its path."""
        run, shard = task
        run.parent.stat()  # Raises FileNotFoundError on a cluster worker that cannot access the spill directory.
        # A run is written atomically, so a rerun task reuses it. Replacing it could fail while it is memory-mapped.
        if not run.exists():
            with write_run(run) as writer, open_thread_pool(self.budget.threads) as workers:
                for table, chunks in self.count_tables(shard, workers):
                    write_table(writer, table, chunks)
            release_freed_memory()
        return run

    def _make_row_sources(self, tokens: NDArray[np.uint32], inverter: Inverter) -> Iterator[tuple[RowSource, Postings]]:
        vocabulary_size, max_width = self.vocabulary_size, max(map(get_key_width, self.tables), default=1)
        positions = None
        for table in self.tables:
            if table in (RIGHT, LEFT):
                postings = inverter.build_postings(BigramScan(tokens, vocabulary_size, table == RIGHT))
                yield PairCounter(tokens, vocabulary_size, postings), postings
            elif table == "conjunct":
                postings = inverter.build_postings(ConjunctScan(tokens, vocabulary_size, self.conjunction_ids))
                yield PairCounter(tokens, vocabulary_size, postings), postings
            elif table in SEGMENT_TABLES:
                postings = inverter.find_segments(Marker.SENTENCE_END if table == "sentence" else Marker.PARAGRAPH_END)
                yield SegmentCounter(tokens, vocabulary_size, postings), postings
            else:
                postings = positions = positions or inverter.sort_positions(max_width + 1 if max_width > 1 else 1)
                if table == "window":
                    yield WindowCounter(tokens, vocabulary_size, postings, self.window), postings
                else:
                    yield ContinuationCounter(tokens, vocabulary_size, postings, get_key_width(table)), postings
