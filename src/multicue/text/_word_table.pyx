"""A hash table from words to ids that runs without the GIL, for the per-token loop."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from multicue.kernels.intrinsics cimport load64, prefetch

cdef enum:
    PADDING_BYTES = 16
    PREFETCH_DISTANCE = 12  # Number of words by which the prefetch precedes the lookup.

TEXT_PADDING = bytes(<int>PADDING_BYTES)


cdef inline Key make_key(const uint8_t* word, size_t length) noexcept nogil:
    cdef Key key = make_short_key(load64(word), load64(word + 8), min(length, <size_t>MAX_INLINE_BYTES))
    return Key(key.head, key.tail & 0xFFFFFF | min(length, <size_t>255) << 24)


cdef inline uint64_t hash_word(const uint8_t* word, size_t length) noexcept nogil:
    cdef uint64_t chunk, hash_value = hash_key(make_key(word, length))
    cdef size_t offset = MAX_INLINE_BYTES
    while offset < length:
        chunk = mask_prefix(load64(word + offset), min(length - offset, <size_t>8))
        hash_value = hash_key(Key(hash_value ^ chunk, hash_value >> 32))
        offset += 8
    return hash_value


cdef inline uint32_t get_partition(const uint8_t* word, size_t length, uint32_t partition_count) noexcept nogil:
    """Return the partition of `word`. It must not correlate with the slot index, or probes would cluster."""
    return (hash_word(word, length) >> 32) % partition_count


cdef struct SortEntry:
    uint64_t frequency
    const uint8_t* start
    uint32_t length
    uint32_t word_id


cdef inline bint is_ranked_before(const SortEntry& left, const SortEntry& right) noexcept nogil:
    """Order by descending frequency, then by bytes. UTF-8 byte order equals code point order."""
    if left.frequency != right.frequency:
        return left.frequency > right.frequency
    cdef int comparison = memcmp(left.start, right.start, min(left.length, right.length))
    return comparison < 0 if comparison else left.length < right.length


@cython.final
cdef class WordTable:
    """Non-empty words and their counts by casing. Ids are assigned in insertion order."""

    def __cinit__(self):
        self.slots.resize(32)
        self.shift = 64 - 5
        self.text.resize(PADDING_BYTES)
        self.offsets.push_back(0)

    def __len__(self):
        return self.size()

    @property
    def text_bytes(self):
        return self.offsets.back()

    @property
    def nbytes(self):
        cdef size_t array_bytes = 8 * (self.offsets.capacity() + self.case_counts.capacity())
        return 16 * self.slots.size() + self.text.capacity() + array_bytes

    def get_word(self, uint32_t word_id):
        cdef uint64_t start = self.offsets.at(word_id), stop = self.offsets.at(word_id + 1)
        return (<char*>self.text.data())[start:stop].decode("utf-8", "replace")

    def get_words(self):
        return [self.get_word(word_id) for word_id in range(self.size())]

    def to_arrays(self):
        """Return copies of the text (followed by TEXT_PADDING), the offsets and the counts by casing."""
        import numpy as np  # Cython has no `lazy import`, and a query must not load numpy.

        return (
            np.frombuffer((<char*>self.text.data())[:self.text.size()], np.uint8),
            np.frombuffer((<char*>self.offsets.data())[:8 * self.offsets.size()], np.uint64),
            np.frombuffer(
                (<char*>self.case_counts.data())[:8 * self.case_counts.size()], np.uint64
            ).reshape(-1, CASE_COUNT),
        )

    def filter_by_count(self, uint64_t min_count):
        """Return a new table of the words whose frequency is at least `min_count`."""
        cdef WordTable result_table = WordTable()
        cdef size_t word_id
        with nogil:
            for word_id in range(self.size()):
                if self.get_frequency(word_id) >= min_count:
                    result_table.add_counts(self.get_start(word_id), self.get_length(word_id), self.get_counts(word_id))
        return result_table

    def sort_by_frequency(self):
        """Return a new table with ids in descending order of frequency. Ties are in code point order."""
        cdef WordTable sorted_table = WordTable()
        cdef vector[SortEntry] entries
        cdef size_t word_id
        cdef SortEntry entry
        with nogil:
            entries.reserve(self.size())
            for word_id in range(self.size()):
                entries.push_back(
                    SortEntry(self.get_frequency(word_id), self.get_start(word_id), self.get_length(word_id), word_id)
                )
            sort(entries.begin(), entries.end(), is_ranked_before)
            for entry in entries:
                sorted_table.add_counts(entry.start, entry.length, self.get_counts(entry.word_id))
        return sorted_table

    def merge_arrays(
        self,
        const uint8_t[::1] text,
        const uint64_t[::1] offsets,
        const uint64_t[:, ::1] case_counts,
        uint32_t part=0,
        uint32_t parts=1,
    ):
        """Merge another table's `to_arrays()`, restricted to hash partition `part` of `parts`."""
        cdef Py_ssize_t i, word_count = case_counts.shape[0]
        with nogil:
            for i in range(word_count):
                self.prefetch_slot(&text[0], &offsets[min(i + PREFETCH_DISTANCE, word_count - 1)])
                if get_partition(&text[offsets[i]], offsets[i + 1] - offsets[i], parts) == part:
                    self.add_counts(&text[offsets[i]], offsets[i + 1] - offsets[i], &case_counts[i, 0])

    def add(self, words):
        for word in words:
            self.intern_text(word)

    def __contains__(self, str word not None):
        cdef bytes padded_word = word.encode() + TEXT_PADDING
        return self.find(padded_word, len(padded_word) - PADDING_BYTES) != NO_WORD

    def lookup(self, const uint8_t[::1] text, const uint64_t[::1] offsets, uint32_t[::1] ids):
        """Set `ids[i]` to the id of word i of another table's `to_arrays()`. Absent words leave it unchanged."""
        cdef Py_ssize_t i
        cdef uint32_t word_id
        with nogil:
            for i in range(offsets.shape[0] - 1):
                self.prefetch_slot(&text[0], &offsets[min(i + PREFETCH_DISTANCE, offsets.shape[0] - 2)])
                word_id = self.find(&text[offsets[i]], offsets[i + 1] - offsets[i])
                if word_id != NO_WORD:
                    ids[i] = word_id

    cdef Slot* _probe_slot(self, const uint8_t* word, size_t length) noexcept nogil:
        cdef Key key = make_key(word, length)
        cdef size_t mask = self.slots.size() - 1, slot_index = hash_word(word, length) >> self.shift
        cdef Slot* slot
        while True:
            slot = &self.slots[slot_index & mask]
            if slot.head == key.head and slot.tail == key.tail:
                if length <= MAX_INLINE_BYTES or (
                    self.get_length(slot.word_id) == length and memcmp(self.get_start(slot.word_id), word, length) == 0
                ):
                    return slot
            elif not slot.tail:
                return slot
            slot_index += 1

    cdef int _grow_slots(self) except -1 nogil:
        """Double the capacity. Rehashing in insertion order gives frequent words the shortest probe sequences."""
        cdef size_t capacity = 2 * self.slots.size(), word_id
        cdef Key key
        vector[Slot]().swap(self.slots)
        self.slots.resize(capacity)
        self.shift -= 1
        for word_id in range(self.size()):
            self.prefetch_slot(self.text.data(), &self.offsets[min(word_id + PREFETCH_DISTANCE, self.size() - 1)])
            key = make_key(self.get_start(word_id), self.get_length(word_id))
            self._probe_slot(self.get_start(word_id), self.get_length(word_id))[0] = Slot(key.head, key.tail, word_id)
        return 0

    cdef void prefetch_slot(self, const uint8_t* text, const uint64_t* offset) noexcept nogil:
        prefetch(&self.slots[hash_word(text + offset[0], offset[1] - offset[0]) >> self.shift])

    cdef int add_counts(self, const uint8_t* word, size_t length, const uint64_t* case_counts) except -1 nogil:
        cdef size_t casing, word_id = self.intern(word, length)
        for casing in range(CASE_COUNT):
            self.case_counts[<size_t>CASE_COUNT * word_id + casing] += case_counts[casing]
        return 0

    cdef uint32_t find(self, const uint8_t* word, size_t length) noexcept nogil:
        cdef Slot* slot = self._probe_slot(word, length)
        return slot.word_id if slot.tail else NO_WORD

    cdef uint32_t intern(self, const uint8_t* word, size_t length) except? NO_WORD nogil:
        cdef Slot* slot = self._probe_slot(word, length)
        if slot.tail:
            return slot.word_id
        cdef uint32_t word_id = self.size()
        cdef Key key = make_key(word, length)
        slot[0] = Slot(key.head, key.tail, word_id)
        self.text.insert(self.text.end() - <int>PADDING_BYTES, word, word + length)
        self.offsets.push_back(self.text.size() - PADDING_BYTES)
        self.case_counts.resize(self.case_counts.size() + CASE_COUNT)
        if 2 * self.offsets.size() > self.slots.size():
            self._grow_slots()
        return word_id

    cdef uint32_t intern_text(self, str word) except? NO_WORD:
        cdef bytes padded_word = word.encode() + TEXT_PADDING
        return self.intern(padded_word, len(padded_word) - PADDING_BYTES)
