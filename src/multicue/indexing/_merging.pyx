"""Row sources over existing counts: a sum of packed tables, a table with new word ids, and a CSR matrix."""

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from multicue.indexing._rows cimport Accumulator, RowPacker, RowSource, add_count
from multicue.kernels.packed_tables cimport (
    BLOCK_ENTRIES,
    Cursor,
    Entry,
    PackedRow,
    Table,
    advance_cursor,
    open_row,
    open_table,
    is_key_less,
    read_pairs,
    start_cursor,
)


cdef inline void sift_down(Cursor** heap, size_t size, size_t parent) noexcept nogil:
    cdef size_t child = 2 * parent + 1
    while child < size:
        child += child + 1 < size and is_key_less(heap[child + 1].current, heap[child].current)
        if not is_key_less(heap[child].current, heap[parent].current):
            break
        heap[parent], heap[child] = heap[child], heap[parent]
        parent, child = child, 2 * child + 1


cdef class TableSum(RowSource):
    """The sum of packed tables over one vocabulary. Each slice is (data, offsets) for the rows from `first_row`."""

    cdef list slices
    cdef vector[Table] tables
    cdef vector[Cursor] cursors
    cdef vector[Cursor*] heap
    cdef uint32_t first_row

    def __init__(self, list slices, int width, uint32_t first_row):
        self.slices, self.width, self.first_row = slices, width, first_row
        for data, offsets in slices:
            self.tables.push_back(open_table(data, offsets, width))
        self.cursors.resize(len(slices))
        self.heap.resize(len(slices))

    cdef int fill_row(self, uint32_t word_id, RowPacker packer) except -1 nogil:
        cdef size_t i
        if self.width > 1:
            return self.merge_ngrams(word_id - self.first_row, packer)
        for i in range(self.tables.size()):
            accumulate_row(&self.tables[i], word_id - self.first_row, packer)
        return 0

    cdef int merge_ngrams(self, uint32_t row_index, RowPacker packer) except -1 nogil:
        """Merge one row of every table through a min-heap of cursors, and sum the counts of equal keys."""
        cdef Cursor** heap = self.heap.data()
        cdef Py_ssize_t i, size = 0
        cdef Entry merged_entry
        for i in range(<Py_ssize_t>self.tables.size()):
            heap[size] = &self.cursors[i]
            start_cursor(heap[size], &self.tables[i], row_index)
            size += advance_cursor(heap[size])
        for i in range(size // 2 - 1, -1, -1):
            sift_down(heap, size, i)
        while size:
            merged_entry = heap[0].current
            merged_entry.count = 0
            while size and not is_key_less(merged_entry, heap[0].current):
                merged_entry.count += heap[0].current.count
                if not advance_cursor(heap[0]):
                    size -= 1
                    heap[0] = heap[size]
                sift_down(heap, size, 0)
            packer.append_ngram(merged_entry.key, self.width, merged_entry.count)
        return 0


cdef void accumulate_row(const Table* table, uint32_t row_index, RowPacker packer) noexcept nogil:
    cdef PackedRow row = open_row(table, row_index)
    cdef Accumulator accumulator = packer.accumulator
    cdef uint32_t column_ids[BLOCK_ENTRIES]
    cdef uint64_t counts[BLOCK_ENTRIES]
    cdef size_t block_index, i
    for block_index in range(row.blocks):
        for i in range(read_pairs(&row, block_index, packer.vocabulary_size, 1, column_ids, counts)):
            add_count(&accumulator, column_ids[i], counts[i])
    packer.accumulator = accumulator


cdef class RemappedTable(RowSource):
    """A packed table mapped to another vocabulary. `new_ids` and `old_ids` are out of range for an absent word."""

    cdef const uint8_t[::1] data
    cdef const uint64_t[::1] offsets
    cdef const uint32_t[::1] new_ids, old_ids
    cdef Table table
    cdef vector[Entry] entries

    def __init__(self, data, offsets, int width, new_ids, old_ids):
        self.data, self.offsets, self.width, self.new_ids, self.old_ids = data, offsets, width, new_ids, old_ids
        self.table = open_table(self.data, self.offsets, width)

    cdef int fill_row(self, uint32_t word_id, RowPacker packer) except -1 nogil:
        cdef Cursor cursor
        cdef uint32_t* key = cursor.current.key
        cdef int field
        cdef size_t i
        self.entries.clear()
        start_cursor(&cursor, &self.table, self.old_ids[word_id])
        if self.width > 1:
            self.entries.reserve(cursor.row.entries)
        while advance_cursor(&cursor):
            for field in range(self.width):
                if key[field] >= self.new_ids.shape[0] or self.new_ids[key[field]] >= packer.vocabulary_size:
                    break
                key[field] = self.new_ids[key[field]]
            else:
                if self.width > 1:
                    self.entries.push_back(cursor.current)
                elif cursor.current.count:
                    add_count(&packer.accumulator, key[0], cursor.current.count)
        sort(self.entries.begin(), self.entries.end(), is_key_less)
        packer.ngram_keys.reserve(self.width * self.entries.size())
        packer.ngram_counts.reserve(self.entries.size())
        for i in range(self.entries.size()):
            packer.append_ngram(self.entries[i].key, self.width, self.entries[i].count)
        return 0


cdef class CsrPairs(RowSource):
    """Pairs in compressed sparse row form, for the rows from `first_row`. `column_ids` are within the vocabulary."""

    cdef const int64_t[::1] offsets
    cdef const uint32_t[::1] column_ids
    cdef const uint64_t[::1] counts
    cdef uint32_t first_row

    def __init__(self, offsets, column_ids, counts, uint32_t first_row):
        self.offsets, self.column_ids, self.counts = offsets, column_ids, counts
        self.first_row, self.width = first_row, 1

    cdef int fill_row(self, uint32_t word_id, RowPacker packer) except -1 nogil:
        cdef int64_t i
        for i in range(self.offsets[word_id - self.first_row], self.offsets[word_id - self.first_row + 1]):
            if self.counts[i]:
                add_count(&packer.accumulator, self.column_ids[i], self.counts[i])
        return 0
