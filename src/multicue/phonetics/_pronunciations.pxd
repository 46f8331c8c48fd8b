from libc.stdint cimport uint8_t, uint32_t
from libcpp.vector cimport vector

from multicue.kernels.words cimport Words


cdef enum:
    CODE_COUNT = 70
    NO_ENTRY = 0xFFFFFFFF
    WORD_ID_BITS = 28  # Low bits of a word key. The high bits hold the pronunciation's rank; 0 is primary.


cdef class PronunciationTable:
    # An entry is one pronunciation of one word. Entries are sorted by `phonemes.make_sort_key`.
    cdef readonly uint32_t size
    cdef Words vocabulary
    cdef const uint8_t[::1] phonemes
    cdef const uint32_t[::1] word_keys
    cdef vector[uint32_t] offsets  # Start of each entry in `phonemes`, then the end of the last.
    cdef vector[uint8_t] syllable_counts
    cdef vector[uint32_t] first_entry  # Indexed by word id: the head of its linked list, or NO_ENTRY.
    cdef vector[uint32_t] next_entry  # Next entry of the same word, or NO_ENTRY.


cdef inline uint32_t get_word_id(uint32_t word_key) noexcept nogil:
    return word_key & (1 << WORD_ID_BITS) - 1
