"""Counts a shard one row at a time, from the postings lists that `_inverting` builds."""

from libc.stdint cimport uint32_t

from multicue.indexing._inverting cimport PREFETCH_DISTANCE, SENTENCE_END
from multicue.indexing._rows cimport Accumulator, RowPacker, RowSource, add_count
from multicue.kernels.intrinsics cimport prefetch

cdef enum:
    CACHE_LINE_TOKENS = 16
    MAX_PREFETCH_LINES = 10


cdef class PostingsCounter(RowSource):
    cdef const uint32_t[::1] tokens, offsets, values
    cdef uint32_t vocabulary_size

    def __init__(self, tokens, uint32_t vocabulary_size, postings):
        self.tokens, self.vocabulary_size, self.width = tokens, vocabulary_size, 1
        self.offsets, self.values = postings


cdef class PairCounter(PostingsCounter):
    """Counts postings that are the ids of the co-occurring words."""

    cdef int fill_row(self, uint32_t word_id, RowPacker packer) except -1 nogil:
        cdef size_t i, start = self.offsets[word_id], stop = self.offsets[word_id + 1]
        cdef Accumulator accumulator = packer.make_accumulator(stop - start)
        for i in range(start, stop):
            add_count(&accumulator, self.values[i], 1)
        packer.accumulator = accumulator
        return 0


cdef class WindowCounter(PostingsCounter):
    """Counts the words within `window` positions of each posting, in the same sentence."""

    cdef int window

    def __init__(self, tokens, vocabulary_size, postings, int window):
        super().__init__(tokens, vocabulary_size, postings)
        self.window = window

    cdef int fill_row(self, uint32_t word_id, RowPacker packer) except -1 nogil:
        cdef size_t i, start = self.offsets[word_id], stop = self.offsets[word_id + 1]
        cdef Accumulator accumulator = packer.make_accumulator((stop - start) * self.window)
        cdef const uint32_t* center
        for i in range(start, stop):
            center = &self.tokens[0] + self.values[i + PREFETCH_DISTANCE // 2]
            prefetch(center - self.window)
            prefetch(center + self.window)
            center = &self.tokens[self.values[i]]
            count_half_window(&accumulator, center, -1, self.window, self.vocabulary_size)
            count_half_window(&accumulator, center, 1, self.window, self.vocabulary_size)
        packer.accumulator = accumulator
        return 0


cdef inline void count_half_window(
    Accumulator* accumulator, const uint32_t* token, int step, int window, uint32_t vocabulary_size
) noexcept nogil:
    for _ in range(window):
        token += step
        if token[0] < vocabulary_size:
            add_count(accumulator, token[0], 1)
        elif token[0] >= vocabulary_size + SENTENCE_END:
            break


cdef class SegmentCounter(PostingsCounter):
    """Counts the words of the sentence or paragraph that starts at each posting."""

    cdef size_t expected_length  # The size-biased mean segment length, estimated as twice the mean.

    def __init__(self, tokens, vocabulary_size, postings):
        super().__init__(tokens, vocabulary_size, postings)
        cdef size_t word_count = self.offsets[self.vocabulary_size]
        cdef size_t segment_count = self.offsets[self.offsets.shape[0] - 1] - word_count
        self.expected_length = 2 * word_count // segment_count

    cdef int fill_row(self, uint32_t word_id, RowPacker packer) except -1 nogil:
        cdef size_t i, line_index, start = self.offsets[word_id], stop = self.offsets[word_id + 1]
        cdef size_t line_count = min(self.expected_length // CACHE_LINE_TOKENS + 3, <size_t>MAX_PREFETCH_LINES)
        cdef Accumulator accumulator = packer.make_accumulator((stop - start) * self.expected_length // 2)
        cdef uint32_t vocabulary_size = self.vocabulary_size
        cdef const uint32_t* token
        for i in range(start, stop):
            token = &self.tokens[0] + self.values[i + PREFETCH_DISTANCE // 4]
            for line_index in range(line_count):
                prefetch(token + line_index * CACHE_LINE_TOKENS)
            token = &self.tokens[self.values[i]]
            while token[0] < vocabulary_size:
                add_count(&accumulator, token[0], 1)
                token += 1
        packer.accumulator = accumulator
        return 0


cdef class ContinuationCounter(PostingsCounter):
    """Counts the `width` words after each posting. The postings must be sorted by at least those words."""

    def __init__(self, tokens, vocabulary_size, postings, int width):
        super().__init__(tokens, vocabulary_size, postings)
        self.width = width

    cdef int fill_row(self, uint32_t word_id, RowPacker packer) except -1 nogil:
        cdef const uint32_t* run_key = NULL
        cdef const uint32_t* key
        cdef uint32_t i, run_length = 0
        cdef int field
        cdef bint is_equal
        for i in range(self.offsets[word_id], self.offsets[word_id + 1]):
            prefetch(&self.tokens[0] + self.values[i + PREFETCH_DISTANCE] + 1)
            key = &self.tokens[self.values[i]] + 1
            is_equal = run_length > 0
            for field in range(self.width):
                if key[field] >= self.vocabulary_size:
                    break
                is_equal = is_equal and key[field] == run_key[field]
            else:
                if is_equal:
                    run_length += 1
                else:
                    packer.append_ngram(run_key, self.width, run_length)
                    run_key, run_length = key, 1
        return packer.append_ngram(run_key, self.width, run_length)
