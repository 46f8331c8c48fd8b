"""Kernels of the n-gram import: normalises spellings, groups records by row with a counting sort, and sums each row.

A record is n spelling ids and a 64-bit count. An entry is a table's key ids and a 64-bit count. Both are arrays of
uint32, so a count may be unaligned.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset
from libcpp.vector cimport vector

from multicue.indexing._inverting cimport SENTENCE_END
from multicue.indexing._rows cimport Accumulator, RowPacker, RowSource, add_count
from multicue.kernels.intrinsics cimport find_highest_bit, grow, load64
from multicue.kernels.packed_tables cimport MAX_WIDTH
from multicue.text._word_table cimport NO_WORD, WordTable

import numpy as np

cdef enum:
    MAX_ASCII_BYTES = 48  # Must be less than the maximum word length. Longer spellings are passed to `normalize`.
    MAX_INSERTION_SORT_SIZE = 48
    MAX_DIGIT_BITS = 12

cpdef enum Projection:  # The entries that the first `length` tokens of a record contribute to.
    PREFIX = 0     # The first word's row, keyed by the other words.
    REVERSED = 1   # The last word's row, keyed by the first word.
    WINDOW = 2     # The first and the last word in both directions, unless a sentence ends between them.
    CONJUNCTS = 3  # The first and the last word in both directions, if the second token is a conjunction.


def normalize_spellings(WordTable spellings not None, const uint8_t[::1] ascii_map, normalize):
    """Return a lexicon of the normalised words, and each spelling's id in it.

    `ascii_map` has the normalised byte of each ASCII letter and digit, and 0 for other bytes. A spelling with an
    unmapped byte is passed to `normalize`, which returns a word, or an integer to store instead of an id.
    """
    cdef WordTable lexicon = WordTable()
    word_ids = np.empty(spellings.size(), np.uint32)
    cdef uint32_t[::1] ids = word_ids
    cdef uint8_t word[MAX_ASCII_BYTES + 16]
    cdef size_t spelling_id, length, i
    memset(word, 0, sizeof(word))
    with nogil:
        for spelling_id in range(spellings.size()):
            length, i = spellings.get_length(spelling_id), 0
            while i < length <= MAX_ASCII_BYTES and ascii_map[spellings.get_start(spelling_id)[i]]:
                word[i] = ascii_map[spellings.get_start(spelling_id)[i]]
                i += 1
            ids[spelling_id] = lexicon.intern(word, length) if i == length else <uint32_t>NO_WORD
    for spelling_id in range(spellings.size()):
        if ids[spelling_id] == <uint32_t>NO_WORD:
            result = normalize(spellings.get_word(spelling_id))
            if isinstance(result, str):
                ids[spelling_id] = lexicon.intern_text(result)
            else:
                ids[spelling_id] = result
    return lexicon, word_ids


cdef struct Sink:
    uint32_t* cursors  # For each row, the index of its next entry.
    uint32_t* entries  # NULL during the counting pass.


cdef inline void emit_entry(Sink sink, uint32_t row, const uint32_t* key, int width, uint64_t count) noexcept nogil:
    cdef size_t index = sink.cursors[row]
    cdef int field
    sink.cursors[row] = index + 1
    if sink.entries:
        for field in range(width):
            sink.entries[index * (width + 2) + field] = key[field]
        memcpy(sink.entries + index * (width + 2) + width, &count, 8)


def project_records(
    const uint32_t[:, ::1] records,
    const uint32_t[::1] id_map,
    const uint8_t[::1] is_conjunction,
    Projection projection,
    int length,
    uint32_t[::1] cursors,
    uint32_t[::1] entries=None,
    uint64_t[::1] row_totals=None,
):
    """Increment a row's cursor for each of its entries. If `entries` is given, store the entry at the cursor.

    `id_map` maps a spelling id to a word id, or to the vocabulary size plus a `Marker`. For PREFIX, each count is
    also added to `row_totals`, if that is given.
    """
    cdef Sink sink = Sink(&cursors[0], NULL)
    cdef uint64_t* totals = NULL
    if entries is not None:
        sink.entries = &entries[0]
    if row_totals is not None:
        totals = &row_totals[0]
    cdef uint32_t vocabulary_size = cursors.shape[0], first_id, last_id, max_inner_id
    cdef uint32_t ids[MAX_WIDTH + 1]
    cdef Py_ssize_t i, order = records.shape[1] - 2
    cdef const uint32_t* record
    cdef uint64_t count
    cdef int field
    with nogil:
        for i in range(records.shape[0]):
            record = &records[i, 0]
            if projection == CONJUNCTS and not is_conjunction[id_map[record[1]]]:
                continue
            first_id, last_id, count = id_map[record[0]], id_map[record[length - 1]], load64(record + order)
            if first_id >= vocabulary_size or last_id >= vocabulary_size:
                continue
            max_inner_id = 0
            for field in range(1, length - 1):
                ids[field] = id_map[record[field]]
                max_inner_id = max(max_inner_id, ids[field])
            if projection == PREFIX:
                if max_inner_id < vocabulary_size:
                    ids[length - 1] = last_id
                    emit_entry(sink, first_id, &ids[1], length - 1, count)
                    if totals:
                        totals[first_id] += count
            elif max_inner_id < vocabulary_size + SENTENCE_END:
                emit_entry(sink, last_id, &first_id, 1, count)
                if projection != REVERSED:
                    emit_entry(sink, first_id, &last_id, 1, count)


cdef struct SortEntry:
    uint64_t keys[2]  # Each element packs two word ids, with the earlier id in the higher bits.
    uint64_t count


cdef inline bint is_entry_less(const SortEntry* left, const SortEntry* right) noexcept nogil:
    return (left.keys[0] < right.keys[0]) | (left.keys[0] == right.keys[0]) & (left.keys[1] < right.keys[1])


cdef void insertion_sort(SortEntry* entries, size_t size) noexcept nogil:
    cdef size_t i, position
    cdef SortEntry entry
    for i in range(1, size):
        entry, position = entries[i], i
        while position and is_entry_less(&entry, &entries[position - 1]):
            entries[position] = entries[position - 1]
            position -= 1
        entries[position] = entry


cdef void radix_sort(SortEntry** entries, SortEntry** scratch, size_t size, int key_index, int key_bits) noexcept nogil:
    """Stable LSD radix sort by one element of `keys`. Each pass swaps the two buffers."""
    cdef uint32_t cursors[1 << MAX_DIGIT_BITS]
    cdef int max_bits = min(find_highest_bit(size) + 1, <int>MAX_DIGIT_BITS)
    cdef int pass_index, shift, pass_count = (key_bits + max_bits - 1) // max_bits
    cdef int digit_bits = (key_bits + pass_count - 1) // pass_count
    cdef uint32_t total, mask = (1 << digit_bits) - 1, digit
    cdef SortEntry* source
    cdef SortEntry* target
    cdef size_t i
    for pass_index in range(pass_count):
        source, target, shift, total = entries[0], scratch[0], pass_index * digit_bits, 0
        memset(cursors, 0, 4 * (mask + 1))
        for i in range(size):
            cursors[source[i].keys[key_index] >> shift & mask] += 1
        for i in range(mask + 1):
            cursors[i], total = total, total + cursors[i]
        for i in range(size):
            digit = source[i].keys[key_index] >> shift & mask
            target[cursors[digit]] = source[i]
            cursors[digit] += 1
        entries[0], scratch[0] = target, source


cdef struct Segment:
    const uint32_t* offsets
    const uint32_t* entries


cdef class SegmentSum(RowSource):
    """The sum of unsorted CSR segments, each of which is (offsets, entries). Not thread-safe."""

    cdef list arrays
    cdef vector[Segment] segments
    cdef vector[SortEntry] sort_buffer

    def __init__(self, list segments, int width):
        cdef const uint32_t[::1] offsets, entries
        self.arrays, self.width = segments, width
        for offsets, entries in segments:
            if entries.shape[0]:
                self.segments.push_back(Segment(&offsets[0], &entries[0]))

    cdef int fill_row(self, uint32_t word_id, RowPacker packer) except -1 nogil:
        cdef size_t i, size = 0
        cdef Segment segment
        for segment in self.segments:
            size += segment.offsets[word_id + 1] - segment.offsets[word_id]
        if self.width > 1:
            return self.sum_ngrams(word_id, size, packer) if size else 0
        cdef Accumulator accumulator = packer.make_accumulator(size)
        for segment in self.segments:
            for i in range(segment.offsets[word_id], segment.offsets[word_id + 1]):
                add_count(&accumulator, segment.entries[3 * i], load64(segment.entries + 3 * i + 1))
        packer.accumulator = accumulator
        return 0

    cdef int sum_ngrams(self, uint32_t word_id, size_t size, RowPacker packer) except -1 nogil:
        cdef int width = self.width, id_bits = find_highest_bit(packer.vocabulary_size) + 1
        cdef uint64_t count = 0, id_mask = (<uint64_t>1 << id_bits) - 1
        cdef const uint32_t* entry
        cdef uint32_t key[MAX_WIDTH]
        cdef size_t i, position = 0
        cdef Segment segment
        grow(self.sort_buffer, 2 * size)
        cdef SortEntry* entries = self.sort_buffer.data()
        cdef SortEntry* scratch = entries + size
        for segment in self.segments:
            for i in range(segment.offsets[word_id], segment.offsets[word_id + 1]):
                entry = segment.entries + i * (width + 2)
                entries[position].keys[0] = <uint64_t>entry[0] << id_bits | entry[1]
                entries[position].keys[1] = (
                    0 if width == 2 else entry[2] if width == 3 else <uint64_t>entry[2] << id_bits | entry[3]
                )
                entries[position].count = load64(entry + width)
                position += 1
        if size <= MAX_INSERTION_SORT_SIZE:
            insertion_sort(entries, size)
        else:
            if width > 2:
                radix_sort(&entries, &scratch, size, 1, (width - 2) * id_bits)
            radix_sort(&entries, &scratch, size, 0, 2 * id_bits)
        for i in range(size):
            count += entries[i].count
            if i + 1 == size or is_entry_less(&entries[i], &entries[i + 1]):
                key[0], key[1] = entries[i].keys[0] >> id_bits, entries[i].keys[0] & id_mask
                key[2] = entries[i].keys[1] >> (id_bits if width == 4 else 0)
                key[3] = entries[i].keys[1] & id_mask
                packer.append_ngram(key, width, count)
                count = 0
        return 0
