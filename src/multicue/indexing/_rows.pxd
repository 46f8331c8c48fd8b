cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libcpp.vector cimport vector


cdef struct Accumulator:
    # A sparse accumulator for one row of pairs. Copy it to a local variable before a hot loop.
    uint64_t* counts
    uint32_t* nonzero_ids  # One element longer than `counts`: add_count stores an id before it tests the count.
    size_t size
    bint is_dense          # If set, `nonzero_ids` is not maintained, because a scan of `counts` is faster.


cdef inline void add_count(Accumulator* accumulator, uint32_t word_id, uint64_t count) noexcept nogil:
    """Add `count`, which must be positive, to the entry of `word_id`."""
    cdef uint64_t previous_count = accumulator.counts[word_id]
    accumulator.counts[word_id] = previous_count + count
    if not accumulator.is_dense:
        accumulator.nonzero_ids[accumulator.size] = word_id
        accumulator.size += previous_count == 0


@cython.final
cdef class RowPacker:
    cdef readonly uint32_t vocabulary_size
    cdef Accumulator accumulator
    cdef vector[uint32_t] ngram_keys  # N-grams bypass the accumulator, and are appended in key order.
    cdef vector[uint64_t] ngram_counts
    cdef uint64_t min_count
    cdef size_t max_ngram_count
    cdef vector[uint64_t] _dense_counts, _output_counts
    cdef vector[uint8_t] _bitmap, _packed
    cdef vector[uint32_t] _nonzero_ids

    cdef int append_ngram(self, const uint32_t* key, int width, uint64_t count) except -1 nogil
    cdef size_t _drain_sparse(self, uint64_t* total) noexcept nogil
    cdef size_t _drain_dense(self, uint64_t* total) noexcept nogil

    cdef inline Accumulator make_accumulator(self, size_t update_count) noexcept nogil:
        """Return the accumulator for a row with about `update_count` updates. Assign it back after the updates."""
        return Accumulator(
            self.accumulator.counts, self.accumulator.nonzero_ids, 0, update_count > self.vocabulary_size // 2
        )


cdef class RowSource:
    cdef readonly int width

    cdef int fill_row(self, uint32_t word_id, RowPacker packer) except -1 nogil
