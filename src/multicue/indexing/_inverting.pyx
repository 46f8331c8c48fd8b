"""Counting-sort passes that build postings lists from a shard's tokens.

A token is a word id below `vocabulary_size`, or `vocabulary_size` plus a `Marker`. A shard starts and ends with
PARAGRAPH_END. Every pass takes a range of the tokens, so that threads can divide the work.
"""

from libc.stdint cimport int64_t, uint8_t, uint32_t
from libcpp.vector cimport vector

from multicue.kernels.intrinsics cimport prefetch
from multicue.text._word_table cimport NO_WORD

import numpy as np

MARKER_COUNT = <int>MARKERS
POSTINGS_PADDING = <int>PREFETCH_DISTANCE


def remap_tokens(
    uint32_t[::1] tokens, const int64_t[:, ::1] spans, const uint32_t[::1] id_map, uint32_t vocabulary_size
):
    """In each span of `tokens`, map a tokeniser's local ids through `id_map`, and its sentinels to `Marker` tokens."""
    cdef Py_ssize_t span_index, i
    cdef uint32_t token
    with nogil:
        for span_index in range(spans.shape[0]):
            for i in range(spans[span_index, 0], spans[span_index, 1]):
                token = tokens[i]
                if token < NO_WORD:
                    tokens[i] = id_map[token]
                else:
                    tokens[i] = vocabulary_size + (PRUNED if token == NO_WORD else SENTENCE_END + token - NO_WORD - 1)


def deduplicate_segments(uint32_t[::1] tokens, uint32_t vocabulary_size, Marker end_marker, size_t start, size_t stop):
    """Remove repeated words from each sentence or paragraph of a range, in place. Return the range's new `stop`."""
    cdef vector[uint32_t] last_segment_ids = vector[uint32_t](vocabulary_size)
    cdef size_t i, size = start
    cdef uint32_t token, segment_id = 1
    with nogil:
        for i in range(start, stop):
            tokens[size] = token = tokens[i]
            if token < vocabulary_size:
                size += last_segment_ids[token] != segment_id
                last_segment_ids[token] = segment_id
            elif token >= vocabulary_size + end_marker:
                size += 1
                segment_id += 1
    return size


def count_predecessors(const uint32_t[::1] tokens, const uint32_t[::1] token_partitions, uint32_t[:, ::1] counts):
    """For each partition of the vocabulary, count the tokens that precede its words. The token array is cyclic."""
    cdef uint32_t previous_token = tokens[tokens.shape[0] - 1]
    cdef Py_ssize_t i
    with nogil:
        for i in range(tokens.shape[0]):
            counts[token_partitions[tokens[i]], previous_token] += 1
            previous_token = tokens[i]


cdef struct Sink:
    uint32_t* cursors  # For each key, the index of its next value.
    uint32_t* values   # NULL during the counting pass.


cdef inline void emit_posting(Sink sink, uint32_t key, uint32_t value) noexcept nogil:
    cdef uint32_t index = sink.cursors[key]
    sink.cursors[key] = index + 1
    if sink.values:
        sink.values[index] = value


cdef class PositionScan:
    """Emits each position, keyed by its token."""

    cdef const uint32_t[::1] tokens
    cdef uint32_t vocabulary_size

    def __init__(self, const uint32_t[::1] tokens, uint32_t vocabulary_size):
        self.tokens, self.vocabulary_size = tokens, vocabulary_size

    def run_pass(self, size_t start, size_t stop, uint32_t[::1] cursors, uint32_t[::1] values=None):
        """Increment a key's cursor for each of its postings. If `values` is given, store the posting at the cursor."""
        cdef Sink sink = Sink(&cursors[0], NULL)
        if values is not None:
            sink.values = &values[0]
        with nogil:
            self.scan_range(&self.tokens[0], start, stop, sink)

    cdef void scan_range(self, const uint32_t* tokens, size_t start, size_t stop, Sink sink) noexcept nogil:
        cdef size_t i
        for i in range(start, stop):
            emit_posting(sink, tokens[i], i)


cdef class PredecessorScan(PositionScan):
    """One LSD radix sort pass: emits the position before each of `positions`. It is stable, so suffixes stay sorted."""

    cdef const uint32_t[::1] positions

    def __init__(self, tokens, vocabulary_size, const uint32_t[::1] positions):
        super().__init__(tokens, vocabulary_size)
        self.positions = positions

    cdef void scan_range(self, const uint32_t* tokens, size_t start, size_t stop, Sink sink) noexcept nogil:
        cdef const uint32_t* positions = &self.positions[0]
        cdef uint32_t position, size = self.tokens.shape[0]
        cdef size_t i
        for i in range(start, stop):
            prefetch(tokens + positions[i + PREFETCH_DISTANCE])
            position = (positions[i] if positions[i] else size) - 1
            emit_posting(sink, tokens[position], position)


cdef class BigramScan(PositionScan):
    """Emits, keyed by each word, the next word if `is_right`, and otherwise the previous word."""

    cdef bint is_right

    def __init__(self, tokens, vocabulary_size, bint is_right):
        super().__init__(tokens, vocabulary_size)
        self.is_right = is_right

    cdef void scan_range(self, const uint32_t* tokens, size_t start, size_t stop, Sink sink) noexcept nogil:
        cdef const uint32_t* keys = tokens + (not self.is_right)
        cdef const uint32_t* adjacent_ids = tokens + self.is_right
        cdef uint32_t vocabulary_size = self.vocabulary_size, discard_mask
        cdef size_t i
        for i in range(start, min(stop, <size_t>self.tokens.shape[0] - 1)):
            # Branchless: an adjacent marker is emitted under the PRUNED key, which is never read.
            discard_mask = -<uint32_t>(adjacent_ids[i] >= vocabulary_size)
            emit_posting(sink, keys[i] ^ ((keys[i] ^ vocabulary_size) & discard_mask), adjacent_ids[i])


cdef class ConjunctScan(PositionScan):
    """Emits, keyed by each word next to a conjunction, the word on the conjunction's other side."""

    cdef uint8_t[::1] is_conjunction

    def __init__(self, tokens, vocabulary_size, list conjunction_ids):
        super().__init__(tokens, vocabulary_size)
        self.is_conjunction = flags = np.zeros(vocabulary_size + MARKERS, np.uint8)
        flags[[*conjunction_ids, vocabulary_size + PRUNED_CONJUNCTION]] = True

    cdef void scan_range(self, const uint32_t* tokens, size_t start, size_t stop, Sink sink) noexcept nogil:
        cdef uint32_t vocabulary_size = self.vocabulary_size
        cdef size_t i
        for i in range(start, stop):
            if self.is_conjunction[tokens[i]] and tokens[i - 1] < vocabulary_size and tokens[i + 1] < vocabulary_size:
                emit_posting(sink, tokens[i - 1], tokens[i + 1])
                emit_posting(sink, tokens[i + 1], tokens[i - 1])


cdef class SegmentStartScan(PositionScan):
    """Emits, keyed by each word, the start of its sentence or paragraph. Run `deduplicate_segments` first."""

    cdef void scan_range(self, const uint32_t* tokens, size_t start, size_t stop, Sink sink) noexcept nogil:
        cdef size_t i, segment_start = start
        cdef uint32_t vocabulary_size = self.vocabulary_size
        for i in range(start, stop):
            emit_posting(sink, tokens[i], segment_start)
            segment_start = segment_start if tokens[i] < vocabulary_size else i + 1
