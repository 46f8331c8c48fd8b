# Pair and n-gram lookups in an index's packed tables.

cdef enum:
    PREFETCH_DISTANCE = 8


@cython.final
cdef class Counts:
    """One table of an index. Pair tables have margins and a total."""

    cdef Table table
    cdef ChecksumState checksums
    cdef object rows  # a checksummed array, as defined in checksums.pxd
    cdef const uint64_t[::1] offsets, margins
    cdef double total

    def __init__(self, rows, offsets, int width, margins=None, double total=0):
        self.rows, self.offsets, self.margins, self.total = rows, offsets, margins, total
        self.table, self.checksums = open_table(rows.unchecked, self.offsets, width), get_checksum_state(rows)

    def count_many(self, const int64_t[:, ::1] ids):
        """Return the count of each row of `ids`, or 0 for a row with an out-of-range id."""
        import numpy as np

        self.check_order(ids.shape[1])
        counts = np.zeros(ids.shape[0], np.uint64)
        cdef uint64_t[::1] out = counts
        cdef Py_ssize_t i
        with nogil:
            for i in range(ids.shape[0]):
                if i + PREFETCH_DISTANCE < ids.shape[0] and 0 <= ids[i + PREFETCH_DISTANCE, 0] < self.table.rows:
                    prefetch(self.table.data + self.table.offsets[ids[i + PREFETCH_DISTANCE, 0]])
                out[i] = self.count(&ids[i, 0])
        return counts

    def read_all_pairs(self, uint32_t start, uint32_t stop):
        """Return the pairs of distinct words in rows `start` to `stop`, as arrays of both ids and counts."""
        import numpy as np

        cdef size_t pair_count = 0, block_index, i
        cdef uint32_t word_id
        for word_id in range(start, stop):
            check_row(&self.table, &self.checksums, word_id)
            pair_count += open_row(&self.table, word_id).entries
        arrays = np.empty(pair_count, np.uint32), np.empty(pair_count, np.uint32), np.empty(pair_count, np.uint64)
        cdef uint32_t[::1] left_ids = arrays[0], right_ids = arrays[1]
        cdef uint64_t[::1] joint_counts = arrays[2]
        cdef uint32_t other_ids[BLOCK_ENTRIES]
        cdef uint64_t counts[BLOCK_ENTRIES]
        cdef PackedRow row
        pair_count = 0
        with nogil:
            for word_id in range(start, stop):
                row = open_row(&self.table, word_id)
                for block_index in range(row.blocks):
                    for i in range(read_pairs(&row, block_index, self.table.rows, 1, other_ids, counts)):
                        left_ids[pair_count], right_ids[pair_count] = word_id, other_ids[i]
                        joint_counts[pair_count] = counts[i]
                        pair_count += other_ids[i] != word_id
        return tuple([array[:pair_count] for array in arrays])

    cdef int check_order(self, size_t order) except -1:
        if order != <size_t>self.table.width + 1:
            raise ValueError(f"ids: expected {self.table.width + 1} columns for this n-gram table, got {order}")
        return 0

    cdef inline int64_t count(self, const int64_t* ids) except -1 nogil:
        cdef uint32_t[MAX_WIDTH + 1] word_ids = [0, 0, 0, 0, 0]
        cdef int field
        for field in range(self.table.width + 1):
            if not 0 <= ids[field] < self.table.rows:
                return 0
            word_ids[field] = ids[field]
        check_row(&self.table, &self.checksums, word_ids[0])
        if self.table.width == 1:  # a constant width lets the compiler unroll the most frequent cases
            return find_count(&self.table, word_ids[0], &word_ids[1], 1)
        if self.table.width == 2:
            return find_count(&self.table, word_ids[0], &word_ids[1], 2)
        return find_count(&self.table, word_ids[0], &word_ids[1], self.table.width)


@cython.final
cdef class NgramCounter:
    """Looks up n-gram counts. `tables` holds the tables of order 2 and above."""

    cdef Words words
    cdef list tables
    cdef bint has_phrases

    def __init__(self, Words words not None, list tables, bint has_phrases):
        self.words, self.tables, self.has_phrases = words, tables, has_phrases

    def count(self, ngram):
        """Return the count of `ngram`, or None if it may need tokenising or exceeds the maximum order."""
        cdef int64_t ids[MAX_WIDTH + 1]
        cdef Py_ssize_t order = 0
        if type(ngram) is str and not self.has_phrases:
            ngram = (<str>ngram).split(" ")
        if not (type(ngram) is list or type(ngram) is tuple) or not 0 < len(ngram) <= len(self.tables) + 1:
            return None
        for word in ngram:
            ids[order] = self.words.find_id(word) if type(word) is str else -1
            if ids[order] < 0 and not (type(word) is str and is_simple_token(word)):
                return None
            order += 1
        if order == 1:
            return self.words.frequencies[ids[0]] if ids[0] >= 0 else 0
        return (<Counts>self.tables[order - 2]).count(ids)


cdef bint is_simple_token(str word):
    """Return True if `word` has only ASCII lowercase letters and digits, which no tokeniser changes."""
    cdef Py_UCS4 character
    for character in word:
        if not ("a" <= character <= "z" or "0" <= character <= "9"):
            return False
    return len(word) > 0
