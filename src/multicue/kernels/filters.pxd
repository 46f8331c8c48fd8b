cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libcpp.vector cimport vector

from multicue.kernels.words cimport Text, Words


cdef struct FlagTest:
    uint32_t fixed     # a mask of the flag bits that must equal `expected`
    uint32_t expected  # the required values of the bits in `fixed`
    uint32_t any_of    # a mask of flag bits of which at least one must be set


cdef struct PatternPart:
    const uint8_t* elements  # each element is a bitset of the character codes that it matches
    const uint8_t* end
    bint must_match          # `must_match` is false for a negated pattern.
    bint skips_separators    # ignore spaces, hyphens and apostrophes inside a term


@cython.final
cdef class Filter:
    cdef Words words
    cdef FlagTest flags
    cdef uint32_t limit  # exclusive upper bound of the allowed ids; at most `words.size`
    cdef vector[const uint8_t*] masks  # one byte per word: 1 allows it, 0 rejects it
    cdef vector[PatternPart] parts
    cdef vector[uint32_t] extra_code_points  # the pattern's code points beyond the direct range, in code order
    cdef object buffer_owners  # the bytes objects that `masks` and `parts` point into
    cdef bint avoid_cues, one_per_lemma, offensive

    # Apply all cue-independent tests. FilterBitset caches the results.
    cdef bint is_allowed(self, uint32_t word_id) noexcept nogil
    # Set a bit for each word id below `limit` that passes the flag test and the masks. Patterns are not tested.
    cdef void fill_bitset(self, uint64_t* bits) noexcept nogil
    cdef bint is_cue_variant(self, uint32_t word_id, uint32_t cue_id) noexcept nogil

    cdef bint match_pattern(self, Text term, const PatternPart* part) noexcept nogil
    cdef uint32_t read_character_code(self, const uint8_t** text, const uint8_t* end) noexcept nogil
