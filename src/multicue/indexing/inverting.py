"""Builds a shard's postings lists with a parallel counting sort."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from multicue.indexing._inverting import (
    MARKER_COUNT,
    POSTINGS_PADDING,
    Marker,
    PositionScan,
    PredecessorScan,
    SegmentStartScan,
    count_predecessors,
    deduplicate_segments,
)
from multicue.indexing.tables import get_row_ranges
from multicue.utils.parallel import WorkerPool

type Span = tuple[int, int]


class Postings(NamedTuple):
    offsets: NDArray[np.uint32]  # The start of each word's values, then of each marker's, then the total.
    values: NDArray[np.uint32]


class Inverter:
    """Builds postings in one buffer, so each call invalidates the previous result. `spans` contain whole paragraphs."""

    def __init__(
        self, tokens: NDArray[np.uint32], spans: Sequence[Span], vocabulary_size: int, workers: WorkerPool
    ) -> None:
        self._tokens, self._spans, self._vocabulary_size, self._workers = tokens, spans, vocabulary_size, workers
        self._values = np.zeros(len(tokens) + POSTINGS_PADDING, np.uint32)

    def build_postings(self, scan: PositionScan) -> Postings:
        counts = self._allocate_counts(len(self._spans))
        self._workers.run(lambda i: scan.run_pass(*self._spans[i], counts[i]), range(len(counts)))
        return self._scatter_values(scan, self._spans, counts)

    def sort_positions(self, depth: int) -> Postings:
        """Return each word's positions, sorted by the `depth` - 1 tokens that follow them."""
        postings = self.build_postings(PositionScan(self._tokens, self._vocabulary_size))
        if depth == 1:
            return postings
        # Positions are partitioned by word id, so one histogram serves every pass.
        row_ranges = get_row_ranges(postings.offsets, len(self._tokens) // len(self._spans) + 1)
        spans = [(int(postings.offsets[start]), int(postings.offsets[stop])) for start, stop in row_ranges]
        partitions = np.repeat(np.arange(len(spans), dtype=np.uint32), [stop - start for start, stop in row_ranges])
        counts = self._allocate_counts(len(spans))
        count_predecessors(self._tokens, partitions, counts)
        scratch = np.zeros(len(self._tokens) + POSTINGS_PADDING, np.uint32)
        for _ in range(depth - 1):
            self._values, scratch = scratch, self._values
            scan = PredecessorScan(self._tokens, self._vocabulary_size, scratch)
            postings = self._scatter_values(scan, spans, counts)
        return postings

    def find_segments(self, end_marker: Marker) -> Postings:
        """Return the starts of each word's sentences or paragraphs. Removes repeated words from the tokens."""
        self._spans = self._workers.run(
            lambda span: (span[0], deduplicate_segments(self._tokens, self._vocabulary_size, end_marker, *span)),
            self._spans,
        )
        return self.build_postings(SegmentStartScan(self._tokens, self._vocabulary_size))

    def _allocate_counts(self, span_count: int) -> NDArray[np.uint32]:
        return np.zeros((span_count, self._vocabulary_size + MARKER_COUNT), np.uint32)

    def _scatter_values(self, scan: PositionScan, spans: Sequence[Span], counts: NDArray[np.uint32]) -> Postings:
        offsets = np.zeros(counts.shape[1] + 1, np.uint32)
        np.cumsum(counts.sum(axis=0, dtype=np.uint32), out=offsets[1:])
        if offsets[-1] > len(self._values) - POSTINGS_PADDING:  # This occurs only if most tokens are conjunctions.
            self._values = np.zeros(int(offsets[-1]) + POSTINGS_PADDING, np.uint32)
        cursors = counts.cumsum(axis=0, dtype=np.uint32)
        cursors += offsets[:-1]
        cursors -= counts
        self._workers.run(lambda i: scan.run_pass(*spans[i], cursors[i], self._values), range(len(spans)))
        return Postings(offsets, self._values)
