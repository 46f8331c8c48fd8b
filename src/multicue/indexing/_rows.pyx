"""Packs the rows of any source of counts (see kernels/packed_tables.pxd), computes margins and prunes."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy
from libcpp.vector cimport vector

from multicue.kernels.intrinsics cimport find_highest_bit
from multicue.kernels.packed_tables cimport BLOCK_ENTRIES, MAX_FIELD_BITS, PADDING_BYTES, get_directory_end
from multicue.kernels.id_bitmap cimport get_bitmap_length, sort_ids

import numpy as np

TABLE_PADDING = bytes(<int>PADDING_BYTES)

cdef enum:
    MAX_RETAINED_NGRAMS = 1 << 16  # Larger n-gram buffers are freed after each call of `pack_rows`.


class RowLimitError(Exception):
    """A row has more than `max_ngram_count` n-grams after pruning."""


cdef class RowSource:
    """Produces one word's row: pairs through the packer's accumulator, or n-grams by `append_ngram` in key order."""

    cdef int fill_row(self, uint32_t word_id, RowPacker packer) except -1 nogil:
        with gil:
            raise NotImplementedError


@cython.final
cdef class RowPacker:
    """One thread's scratch buffers for packing rows."""

    def __cinit__(self, uint32_t vocabulary_size):
        self.vocabulary_size = vocabulary_size
        self._dense_counts.resize(vocabulary_size)
        self._output_counts.resize(vocabulary_size)
        self._nonzero_ids.resize(vocabulary_size + 1)
        self._bitmap.resize(get_bitmap_length(vocabulary_size))
        self.accumulator = Accumulator(self._dense_counts.data(), self._nonzero_ids.data(), 0, False)

    def pack_rows(
        self,
        RowSource source not None,
        uint32_t start,
        uint32_t stop,
        uint64_t min_count,
        bint is_segment_table,
        size_t max_ngram_count,
    ):
        """Return the bytes of rows `start` to `stop`, each row's size and margin, and the entry count after pruning.

        Margins are computed before pruning. If `is_segment_table`, a margin is the diagonal entry: the number of
        sentences or paragraphs that contain the word. Otherwise it is the row's sum without the diagonal entry.
        """
        sizes, margins = np.zeros((2, stop - start), np.uint64)
        cdef uint64_t[::1] row_sizes = sizes, row_margins = margins
        cdef size_t row_length, entry_count = 0
        cdef uint64_t diagonal_count, total = 0
        cdef const uint32_t* keys
        cdef const uint64_t* counts
        cdef uint32_t word_id
        self.min_count, self.max_ngram_count = min_count, max_ngram_count
        self._packed.clear()
        with nogil:
            for word_id in range(start, stop):
                self.ngram_keys.clear()
                self.ngram_counts.clear()
                source.fill_row(word_id, self)
                keys, counts, row_length = self.ngram_keys.data(), self.ngram_counts.data(), self.ngram_counts.size()
                if self.accumulator.size or self.accumulator.is_dense:
                    diagonal_count = self.accumulator.counts[word_id]
                    keys, counts = self.accumulator.nonzero_ids, self._output_counts.data()
                    row_length = self._drain_dense(&total) if self.accumulator.is_dense else self._drain_sparse(&total)
                    row_margins[word_id - start] = diagonal_count if is_segment_table else total - diagonal_count
                    self.accumulator.size = self.accumulator.is_dense = False
                if row_length:
                    row_sizes[word_id - start] = pack_row(keys, counts, row_length, source.width, self._packed)
                    entry_count += row_length
        cdef bint is_oversized = self.ngram_counts.capacity() > MAX_RETAINED_NGRAMS
        if is_oversized:
            vector[uint32_t]().swap(self.ngram_keys)
            vector[uint64_t]().swap(self.ngram_counts)
        data = PyBytes_FromStringAndSize(<char*>self._packed.data(), self._packed.size())
        if is_oversized:
            vector[uint8_t]().swap(self._packed)
        return data, sizes, margins, entry_count

    cdef int append_ngram(self, const uint32_t* key, int width, uint64_t count) except -1 nogil:
        cdef int field
        if count >= self.min_count:
            if self.ngram_counts.size() == self.max_ngram_count:
                raise_row_limit_error()
            for field in range(width):
                self.ngram_keys.push_back(key[field])
            self.ngram_counts.push_back(count)
        return 0

    cdef size_t _drain_sparse(self, uint64_t* total) noexcept nogil:
        """Reset the accumulator. Sort the ids that reach `min_count` into `nonzero_ids`, and return their number."""
        cdef uint64_t* dense_counts = self.accumulator.counts
        cdef uint64_t* counts = self._output_counts.data()
        cdef uint32_t* word_ids = self.accumulator.nonzero_ids
        cdef uint64_t count, row_sum = 0, min_count = self.min_count
        cdef size_t i, row_length = self.accumulator.size
        cdef uint32_t word_id
        if min_count > 1:
            row_length = 0
            for i in range(self.accumulator.size):
                word_id = word_ids[i]
                count = dense_counts[word_id]
                row_sum += count * (count < min_count)
                word_ids[row_length] = word_id
                row_length += count >= min_count
                dense_counts[word_id] = count * (count >= min_count)
        sort_ids(word_ids, row_length, self._bitmap.data(), self.vocabulary_size)
        for i in range(row_length):
            counts[i] = count = dense_counts[word_ids[i]]
            row_sum += count
            dense_counts[word_ids[i]] = 0
        total[0] = row_sum
        return row_length

    cdef size_t _drain_dense(self, uint64_t* total) noexcept nogil:
        """Equivalent to `_drain_sparse`, for an accumulator with `is_dense` set."""
        cdef uint64_t* dense_counts = self.accumulator.counts
        cdef uint64_t* counts = self._output_counts.data()
        cdef uint32_t* word_ids = self.accumulator.nonzero_ids
        cdef uint64_t count, row_sum = 0, min_count = self.min_count
        cdef size_t word_id, row_length = 0, vocabulary_size = self.vocabulary_size
        for word_id in range(vocabulary_size):
            counts[row_length] = count = dense_counts[word_id]
            word_ids[row_length] = word_id
            dense_counts[word_id] = 0
            row_sum += count
            row_length += count >= min_count
        total[0] = row_sum
        return row_length


cdef int raise_row_limit_error() except -1 with gil:
    raise RowLimitError


cdef struct BitWriter:
    uint8_t* out
    uint64_t buffer
    uint32_t bit_count


cdef inline void write_bits(BitWriter* writer, uint64_t value, uint32_t bits) noexcept nogil:
    cdef uint64_t buffer = writer.buffer | value << writer.bit_count
    cdef uint32_t bit_count = writer.bit_count + bits
    memcpy(writer.out, &buffer, 8)
    writer.out += bit_count >> 3
    writer.buffer = buffer >> (bit_count & 56)
    writer.bit_count = bit_count & 7


cdef inline uint32_t get_bit_length(uint64_t value) noexcept nogil:
    return find_highest_bit(value) + 1 if value else 0


cdef Py_ssize_t pack_row(
    const uint32_t* keys, const uint64_t* counts, uint32_t entry_count, int width, vector[uint8_t]& packed
) except -1 nogil:
    """Append a non-empty row to `packed`, and return its size in bytes."""
    cdef size_t block_count = (entry_count + BLOCK_ENTRIES - 1) // BLOCK_ENTRIES, start = packed.size(), block_index
    cdef uint32_t offset = get_directory_end(block_count, width)
    cdef uint8_t block[BLOCK_ENTRIES * 32]
    cdef size_t size
    packed.resize(start + offset)
    memcpy(&packed[start], &entry_count, 4)
    for block_index in range(block_count):
        if block_index:
            memcpy(&packed[start + get_directory_end(block_index, width)], keys, 4 * width)
            memcpy(&packed[start + get_directory_end(block_index, width) + 4 * width], &offset, 4)
        size = min(<size_t>BLOCK_ENTRIES, entry_count - block_index * BLOCK_ENTRIES)
        if width == 1:  # A constant `width` lets the compiler unroll the most frequent case.
            size = pack_block(keys, counts, size, 1, keys[0] if block_index else 0, block)
        else:
            size = pack_block(keys, counts, size, width, keys[0] if block_index else 0, block)
        if not size:
            with gil:
                raise OverflowError(f"count must be less than 2^{MAX_FIELD_BITS}")
        packed.insert(packed.end(), &block[0], &block[size])
        offset += size
        keys += BLOCK_ENTRIES * width
        counts += BLOCK_ENTRIES
    return offset


cdef inline size_t pack_block(
    const uint32_t* keys, const uint64_t* counts, size_t entry_count, int width, uint32_t base, uint8_t* out
) noexcept nogil:
    """Return the number of bytes written to `out`, or 0 if a count needs more than MAX_FIELD_BITS."""
    cdef uint32_t bits[8]
    cdef uint64_t bit_union
    cdef size_t i
    cdef int field
    out[0] = bits[0] = get_bit_length(keys[(entry_count - 1) * width] - base)
    for field in range(1, width + 1):
        bit_union = 0
        for i in range(entry_count):
            bit_union |= counts[i] if field == width else keys[i * width + field]
        out[field] = bits[field] = get_bit_length(bit_union)
    if bits[width] > MAX_FIELD_BITS:
        return 0
    cdef BitWriter writer = BitWriter(out + width + 1, 0, 0)
    for i in range(entry_count):
        write_bits(&writer, keys[i * width] - base, bits[0])
        for field in range(1, width):
            write_bits(&writer, keys[i * width + field], bits[field])
        write_bits(&writer, counts[i], bits[width])
    return writer.out - out + (writer.bit_count > 0)
