"""Scans of an index's count tables that skip the rows and blocks that cannot contain a match."""

cimport cython
from cython.operator cimport dereference
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libcpp.algorithm cimport lower_bound, nth_element, sort
from libcpp.vector cimport vector

from multicue.kernels.words cimport Text, Words
from multicue.kernels.checksums cimport ChecksumState, check_row, get_checksum_state
from multicue.kernels.intrinsics cimport load32
from multicue.kernels.packed_tables cimport (
    MAX_WIDTH, Block, Entry, PackedRow, Table, get_directory_end, find_block, open_block, open_row, open_table,
    is_key_less, read_field, read_id,
)

import numpy as np


# Wildcard bytes of a glob. Neither occurs in valid UTF-8.
cpdef enum:
    ANY_SEQUENCE = 0xFF
    ANY_CHARACTER = 0xFE


cdef inline const uint8_t* skip_character(const uint8_t* text, const uint8_t* end) noexcept nogil:
    text += 1
    while text < end and text[0] & 0xC0 == 0x80:
        text += 1
    return text


cdef inline bint is_glob_match(Text word, const uint8_t* glob) noexcept nogil:
    """Return True if `word` matches the NUL-terminated `glob`."""
    cdef const uint8_t* text = word.start
    cdef const uint8_t* end = text + word.size
    cdef const uint8_t* backtrack_glob = NULL
    cdef const uint8_t* backtrack_text = NULL
    while text < end:
        if glob[0] == ANY_SEQUENCE:
            glob = backtrack_glob = glob + 1
            backtrack_text = text
        elif glob[0] == ANY_CHARACTER:
            text, glob = skip_character(text, end), glob + 1
        elif glob[0] and glob[0] == text[0]:
            text, glob = text + 1, glob + 1
        elif backtrack_glob:
            text = backtrack_text = skip_character(backtrack_text, end)
            glob = backtrack_glob
        else:
            return False
    while glob[0] == ANY_SEQUENCE:
        glob += 1
    return not glob[0]


def find_matching_ids(Words words not None, bytes glob not None):
    """Return the ascending ids of the words that match `glob`: UTF-8 with ANY_SEQUENCE and ANY_CHARACTER."""
    word_ids = np.empty(words.size, np.uint32)
    cdef uint32_t[::1] output = word_ids
    cdef const uint8_t* pattern = glob
    cdef uint8_t last_byte = glob[len(glob) - 1]
    cdef uint32_t word_id, match_count = 0
    cdef Text text
    with nogil:
        for word_id in range(words.size):
            text = words.get_spelling(word_id)
            if (
                text.size
                and (last_byte >= ANY_CHARACTER or text.start[text.size - 1] == last_byte)
                and is_glob_match(text, pattern)
            ):
                output[match_count] = word_id
                match_count += 1
    return word_ids[:match_count]


cdef struct Ngram:
    uint32_t first_id
    Entry suffix


cdef inline bint is_more_frequent(const Ngram& left, const Ngram& right) noexcept nogil:
    if left.suffix.count != right.suffix.count:
        return left.suffix.count > right.suffix.count
    return left.first_id < right.first_id if left.first_id != right.first_id else is_key_less(left.suffix, right.suffix)


cdef inline uint32_t get_block_start(const PackedRow* row, size_t block_index) noexcept nogil:
    """Return the lower bound of the second word's id in block `block_index`."""
    return load32(row.start + get_directory_end(block_index, row.width)) if block_index else 0


@cython.final
cdef class TableScanner:
    """Selects the entries of one table whose words after the first match `id_filters`.

    Each filter is an ascending array of ids, or None for any word. `first_ids` must be ascending too. Results are
    returned as a matrix of ids and an array of counts.
    """

    cdef Table table
    cdef ChecksumState checksum_state
    cdef object rows
    cdef const uint64_t[::1] offsets
    cdef vector[uint32_t] second_ids  # Empty if the second word is unconstrained.
    cdef vector[uint8_t] id_masks[MAX_WIDTH]  # One flag per field and word id. An unconstrained field has none.
    cdef vector[Ngram] results

    def __init__(self, rows, offsets, list id_filters):
        self.rows, self.offsets, self.checksum_state = rows, offsets, get_checksum_state(rows)
        self.table = open_table(rows.unchecked, self.offsets, len(id_filters))
        cdef const uint32_t[::1] ids
        cdef Py_ssize_t i, field
        for field in range(len(id_filters)):
            if id_filters[field] is not None:
                ids = id_filters[field]
                self.id_masks[field].resize(self.table.rows + 1)
                for i in range(ids.shape[0]):
                    self.id_masks[field][min(ids[i], self.table.rows)] = True
                if field == 0 and ids.shape[0]:
                    self.second_ids.assign(&ids[0], &ids[0] + ids.shape[0])

    def get_most_frequent(self, const uint32_t[::1] first_ids, const uint64_t[::1] upper_bounds, size_t k):
        """Return the `k` most frequent entries. `upper_bounds[i]` bounds the counts in row `first_ids[i]`."""
        cdef uint64_t min_count = 1
        cdef Py_ssize_t i
        with nogil:
            for i in range(min(first_ids.shape[0], upper_bounds.shape[0]) if k else 0):
                if upper_bounds[i] >= min_count:
                    self.scan_row(first_ids[i], self.table.rows, &min_count, k)
            sort(self.results.begin(), self.results.end(), is_more_frequent)
        return self.pop_results(min(k, self.results.size()))

    def get_entries(self, const uint32_t[::1] first_ids, uint64_t min_count, uint32_t stop_id, bint is_symmetric):
        """Return the entries with a count of at least `min_count` whose second id is less than `stop_id`.

        If `is_symmetric`, the second id must also be less than the first.
        """
        cdef Py_ssize_t i
        with nogil:
            for i in range(first_ids.shape[0]):
                self.scan_row(first_ids[i], min(stop_id, first_ids[i]) if is_symmetric else stop_id, &min_count, 0)
        return self.pop_results(self.results.size())

    cdef int scan_row(self, uint32_t first_id, uint32_t stop_id, uint64_t* min_count, size_t k) except -1 nogil:
        """Append a row's matches. If `k` is nonzero, periodically prune to the top `k` and raise `min_count`."""
        check_row(&self.table, &self.checksum_state, first_id)
        cdef PackedRow row = open_row(&self.table, first_id)
        cdef size_t block_index = 0
        cdef Block block
        while block_index < row.blocks:
            if not self.second_ids.empty():
                block_index = self.seek_block(&row, block_index)
            if block_index == row.blocks or get_block_start(&row, block_index) >= stop_id:
                break
            open_block(&row, block_index, &block)
            if block.entries and block.masks[row.width] >= min_count[0]:
                self.scan_block(&block, first_id, min(stop_id, self.table.rows), min_count[0])
            if k and self.results.size() >= 2 * k:
                nth_element(self.results.begin(), self.results.begin() + k - 1, self.results.end(), is_more_frequent)
                self.results.resize(k)
                min_count[0] = self.results.back().suffix.count + 1  # A later entry with an equal count ranks lower.
            block_index += 1
        return 0

    cdef inline size_t seek_block(self, const PackedRow* row, size_t block_index) noexcept nogil:
        """Return the index of the first block at or after `block_index` that may contain one of `second_ids`."""
        cdef uint32_t[MAX_WIDTH] key = [get_block_start(row, block_index), 0, 0, 0]
        if key[0] > self.second_ids.back():
            return row.blocks
        if block_index + 1 == row.blocks or key[0] < self.table.rows and self.id_masks[0][key[0]]:
            return block_index
        key[0] = dereference(lower_bound(self.second_ids.begin(), self.second_ids.end(), key[0]))
        return max(block_index, find_block(row, key))

    cdef inline int scan_block(
        self, const Block* block, uint32_t first_id, uint32_t stop_id, uint64_t min_count
    ) except -1 nogil:
        cdef Ngram ngram
        cdef uint32_t entry_index, word_id
        cdef int field, width = self.table.width
        for entry_index in range(block.entries):
            ngram.suffix.count = read_field(block, entry_index, width)
            if ngram.suffix.count < min_count:
                continue
            for field in range(width - 1, -1, -1):
                ngram.suffix.key[field] = word_id = read_id(block, entry_index, field)
                if word_id >= (self.table.rows if field else stop_id):
                    break
                if not (self.id_masks[field].empty() or self.id_masks[field][word_id]):
                    break
            else:
                ngram.first_id = first_id
                for field in range(width, MAX_WIDTH):
                    ngram.suffix.key[field] = 0
                self.results.push_back(ngram)
        return 0

    cdef tuple pop_results(self, size_t result_count):
        arrays = np.empty((result_count, self.table.width + 1), np.uint32), np.empty(result_count, np.uint64)
        cdef uint32_t[:, ::1] ids = arrays[0]
        cdef uint64_t[::1] counts = arrays[1]
        cdef size_t i
        cdef int field
        for i in range(result_count):
            ids[i, 0], counts[i] = self.results[i].first_id, self.results[i].suffix.count
            for field in range(self.table.width):
                ids[i, field + 1] = self.results[i].suffix.key[field]
        self.results.clear()
        return arrays
