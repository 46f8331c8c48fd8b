# A two-level bitmap of the ids written in a dense accumulator, so that a short row is cheap to enumerate and clear.
#
# `bitmap` has one byte per id, followed by one byte per group of 64 ids. Setting a byte is an independent store,
# whereas setting a bit would depend on the previous store to the same machine word.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset
from libcpp.algorithm cimport sort

from multicue.kernels.intrinsics cimport pack_flags, find_lowest_bit


cdef inline size_t get_group_offset(size_t vocabulary_size) noexcept nogil:
    return (vocabulary_size // 4096 + 1) * 4096


cdef inline size_t get_bitmap_length(size_t vocabulary_size) noexcept nogil:
    return get_group_offset(vocabulary_size) // 64 * 65


cdef inline void mark_id(uint8_t* bitmap, size_t vocabulary_size, uint32_t word_id) noexcept nogil:
    bitmap[word_id] = bitmap[get_group_offset(vocabulary_size) + (word_id >> 6)] = 1


cdef inline uint64_t extract_mask(uint8_t* bitmap) noexcept nogil:
    """Clear 64 bytes of `bitmap`, and return their previous values as a bit mask."""
    cdef uint64_t bits = pack_flags(bitmap)
    memset(bitmap, 0, 64)
    return bits


cdef inline size_t extract_marked_ids(uint8_t* bitmap, size_t vocabulary_size, uint32_t* ids) noexcept nogil:
    """Clear `bitmap`, write the ids that were set to `ids` in ascending order, and return their count."""
    cdef size_t block, group, size = 0
    cdef uint64_t group_bits, bits
    for block in range(get_group_offset(vocabulary_size) // 4096):
        group_bits = extract_mask(bitmap + get_group_offset(vocabulary_size) + 64 * block)
        while group_bits:
            group = 64 * block + find_lowest_bit(group_bits)
            group_bits &= group_bits - 1
            bits = extract_mask(bitmap + 64 * group)
            while bits:
                ids[size] = 64 * group + find_lowest_bit(bits)
                size += 1
                bits &= bits - 1
    return size


cdef inline void sort_ids(uint32_t* ids, size_t n, uint8_t* bitmap, size_t vocabulary_size) noexcept nogil:
    """Sort distinct `ids` below `vocabulary_size`. `bitmap` is all zeros on entry and on return."""
    cdef size_t i
    if n * 8 < vocabulary_size // 4096 + 32:
        sort(ids, ids + n)
        return
    for i in range(n):
        mark_id(bitmap, vocabulary_size, ids[i])
    extract_marked_ids(bitmap, vocabulary_size, ids)
