cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libcpp.vector cimport vector

from multicue.kernels.intrinsics cimport load64


cdef extern from * nogil:
    """
    static const unsigned long long mc_byte_masks[4] = {~0ull, ~0ull, 0, 0};
    """
    const uint64_t* BYTE_MASKS "mc_byte_masks"


cdef enum:
    NO_WORD = 0xFFFFFFF0  # Values from NO_WORD upward are sentinels, not word ids.

cdef enum:
    MAX_INLINE_BYTES = 11  # Maximum length of a word that is stored inline in its Key.

cdef enum Casing:  # Indexes of the three frequency counters of each word.
    LOWERCASE = 0
    CAPITALIZED = 1       # The word is capitalized inside a sentence, which indicates a proper name.
    SENTENCE_INITIAL = 2  # The word is capitalized at the start of a sentence, which does not indicate a name.
    CASE_COUNT = 3


cdef struct Key:
    uint64_t head  # Bytes 0 to 7 of the word, zero-padded.
    uint32_t tail  # Bytes 8 to 10, then the length capped at 255. It is 0 in an empty slot.

cdef struct Slot:
    uint64_t head
    uint32_t tail
    uint32_t word_id


cdef inline uint64_t mask_prefix(uint64_t chunk, Py_ssize_t length) noexcept nogil:
    """Zero all but the first `length` bytes of `chunk`. `length` is in the range -8 to 16."""
    return chunk & load64(<const uint8_t*>BYTE_MASKS + 16 - length)


cdef inline Key make_short_key(uint64_t low_bytes, uint64_t high_bytes, Py_ssize_t length) noexcept nogil:
    """Return the Key of a short word, given its first sixteen bytes as `low_bytes` and `high_bytes`."""
    return Key(mask_prefix(low_bytes, length), mask_prefix(high_bytes, length - 8) | length << 24)


cdef inline uint64_t hash_key(Key key) noexcept nogil:
    """Return a multiplicative hash of `key`. Only the high bits are uniformly distributed."""
    return key.head * <uint64_t>0x9E3779B97F4A7C15 + key.tail * <uint64_t>0xC2B2AE3D27D4EB4F


@cython.final
cdef class WordTable:
    cdef vector[Slot] slots        # Open addressing with linear probing. The size is a power of two.
    cdef size_t shift              # hash >> shift is the slot index.
    cdef vector[uint8_t] text
    cdef vector[uint64_t] offsets  # Start offset in `text` of each word, then the end offset.
    cdef vector[uint64_t] case_counts  # CASE_COUNT counters for each word id.

    # These methods require 16 readable bytes from the start of `word`, and 8 past its end.
    cdef Slot* _probe_slot(self, const uint8_t* word, size_t length) noexcept nogil
    cdef int _grow_slots(self) except -1 nogil
    cdef uint32_t find(self, const uint8_t* word, size_t length) noexcept nogil  # Returns NO_WORD if absent.
    cdef uint32_t intern(self, const uint8_t* word, size_t length) except? NO_WORD nogil
    cdef uint32_t intern_text(self, str word) except? NO_WORD
    cdef int add_counts(self, const uint8_t* word, size_t length, const uint64_t* case_counts) except -1 nogil
    # Prefetch the slot of the word `text[offset[0]:offset[1]]`.
    cdef void prefetch_slot(self, const uint8_t* text, const uint64_t* offset) noexcept nogil

    cdef inline size_t size(self) noexcept nogil:
        return self.offsets.size() - 1

    cdef inline const uint8_t* get_start(self, size_t word_id) noexcept nogil:
        return &self.text[self.offsets[word_id]]

    cdef inline size_t get_length(self, size_t word_id) noexcept nogil:
        return self.offsets[word_id + 1] - self.offsets[word_id]

    cdef inline const uint64_t* get_counts(self, size_t word_id) noexcept nogil:
        return &self.case_counts[<size_t>CASE_COUNT * word_id]

    cdef inline uint64_t get_frequency(self, size_t word_id) noexcept nogil:
        cdef const uint64_t* counts = self.get_counts(word_id)
        return counts[<size_t>LOWERCASE] + counts[<size_t>CAPITALIZED] + counts[<size_t>SENTENCE_INITIAL]

    cdef inline Slot* get_home_slot(self, Key key) noexcept nogil:
        """Return the first slot in the probe sequence of a short word's `key`."""
        return self.slots.data() + (hash_key(key) >> self.shift)

    cdef inline uint32_t intern_short(self, Key key) except? NO_WORD nogil:
        cdef Slot* slot = self.get_home_slot(key)
        while slot.tail:
            if slot.head == key.head and slot.tail == key.tail:
                return slot.word_id
            slot = slot + 1 if slot != &self.slots.back() else self.slots.data()
        cdef uint64_t word[3]
        word[0], word[1], word[2] = key.head, key.tail, 0
        return self.intern(<uint8_t*>word, key.tail >> 24)
