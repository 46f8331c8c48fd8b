# A sort key packs a score (high 32 bits) and a complemented word id (low 32 bits) into one integer. Ties in score are
# therefore broken in favour of the lower id, which is the more frequent word.

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy


cdef inline int32_t encode_ordinal(float value) noexcept nogil:
    """Map `value` to an integer with the same ordering."""
    cdef int32_t bits = 0
    value += 0  # normalises -0 to 0
    memcpy(&bits, &value, 4)
    return bits ^ (bits >> 31 & INT32_MAX)


cdef inline float decode_ordinal(int32_t bits) noexcept nogil:
    cdef float value = 0
    bits ^= bits >> 31 & INT32_MAX
    memcpy(&value, &bits, 4)
    return value


cdef inline int64_t make_key(float score, uint32_t word_id) noexcept nogil:
    return <uint64_t><uint32_t>encode_ordinal(score) << 32 | <uint32_t>~word_id


cdef inline float get_key_score(int64_t key) noexcept nogil:
    return decode_ordinal(key >> 32)


cdef inline uint32_t get_key_word_id(int64_t key) noexcept nogil:
    return ~key
