# Stream compaction: lists the indices at which a predicate holds. In a scalar filter loop each store depends on the
# previous test, so kernels evaluate the predicate on a chunk with SIMD, and iterate over the compacted indices.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from multicue.kernels.intrinsics cimport pack_flags, count_bits, find_lowest_bit
from multicue.kernels.simd cimport AVX512, BASELINE, Width


cdef extern from * nogil:
    """
    #if MC_X86
    MC_FOR_AVX512 static inline void mc_list_set_bits_512(uint32_t mask, int first, uint16_t* indices) {
        __m512i lanes = _mm512_cvtepu8_epi16(
            _mm256_setr_epi64x(0x0706050403020100, 0x0F0E0D0C0B0A0908, 0x1716151413121110, 0x1F1E1D1C1B1A1918));
        __m512i values = _mm512_add_epi16(lanes, _mm512_set1_epi16(first));
        _mm512_storeu_si512(indices, _mm512_maskz_compress_epi16(mask, values));
    }
    MC_FOR_AVX2 static inline uint32_t mc_compute_mask_256(const uint8_t* flags) {
        return _mm256_movemask_epi8(_mm256_slli_epi16(_mm256_loadu_si256((const __m256i*)flags), 7));
    }
    #else
    #define mc_list_set_bits_512(mask, first, indices)
    #define mc_compute_mask_256(flags) 0
    #endif
    """
    # These functions implement `list_set_bits` and `compute_mask` for 32 lanes.
    void list_set_bits_512 "mc_list_set_bits_512"(uint32_t mask, int first_index, uint16_t* indices)
    uint32_t compute_mask_256 "mc_compute_mask_256"(const uint8_t* flags)


cdef enum:
    LANES = 64  # the number of ids in a scan block, and of bits in a mask


cdef inline uint64_t compute_mask(Width width, const uint8_t* flags) noexcept nogil:
    """Pack LANES bytes, each 0 or 1, into a bit mask."""
    if width == BASELINE:
        return pack_flags(flags)
    return compute_mask_256(flags) | <uint64_t>compute_mask_256(flags + 32) << 32


cdef inline size_t list_set_bits(Width width, uint64_t mask, size_t first_index, uint16_t* indices) noexcept nogil:
    """Write `first_index` plus the index of each set bit, and return their count. May overwrite LANES `indices`."""
    cdef size_t i, written_count = 0, count = count_bits(mask)
    if width == AVX512:
        list_set_bits_512(mask, first_index, indices)
        list_set_bits_512(mask >> 32, first_index + 32, indices + count_bits(<uint32_t>mask))
    elif count == LANES:
        for i in range(LANES):
            indices[i] = first_index + i
    else:
        while written_count < count:  # unrolled by four, because the loop exit is mispredicted
            for i in range(4):
                indices[written_count + i] = first_index + find_lowest_bit(mask | <uint64_t>1 << 63)
                mask &= mask - 1
            written_count += 4
    return count


cdef inline size_t compress_indices(Width width, uint8_t* flags, size_t n, uint16_t* indices) noexcept nogil:
    """Write the indices of the flags that are 1, and return their count. Both arrays need `n` + LANES elements."""
    cdef size_t block, count = 0
    memset(flags + n, 0, LANES)
    for block in range((n + LANES - 1) // LANES):
        count += list_set_bits(width, compute_mask(width, flags + LANES * block), LANES * block, indices + count)
    return count
