# Exact integer dot products: the inner loop of the encoder's linear layers and of the embedding scan.
#
# A matrix is stored in panels of LANES rows. A panel is a sequence of blocks, and a block holds four adjacent columns
# of each row, so one instruction updates sixteen accumulators and no horizontal reduction is needed. Stored values are
# below 128, so the pairwise sums of AVX2's maddubs cannot saturate.

from libc.math cimport fabsf
from libc.stdint cimport int8_t, int32_t, uint8_t

from multicue.kernels.simd cimport Width


cdef extern from * nogil:
    """
    #include <cstdint>
    #if defined(__SSE2__) || defined(_M_X64)
    #include <emmintrin.h>
    typedef __m128i mc_sums128;
    static inline void mc_add_128(mc_sums128* sums, const uint8_t* bytes, int shift, int mask, int x4) {
        __m128i values = _mm_loadu_si128((const __m128i*)bytes), x = _mm_set1_epi32(x4), low = _mm_set1_epi16(mask);
        __m128i even = _mm_and_si128(_mm_srli_epi16(values, shift), low);
        __m128i odd = _mm_and_si128(_mm_srli_epi16(values, 8 + shift), low);
        even = _mm_madd_epi16(even, _mm_srai_epi16(_mm_slli_epi16(x, 8), 8));
        *sums = _mm_add_epi32(*sums, _mm_add_epi32(even, _mm_madd_epi16(odd, _mm_srai_epi16(x, 8))));
    }
    #elif defined(__aarch64__)
    #include <arm_neon.h>
    typedef int32x4_t mc_sums128;
    static inline void mc_add_128(mc_sums128* sums, const uint8_t* bytes, int shift, int mask, int x4) {
        uint8x16_t shifted = shift ? vshlq_u8(vld1q_u8(bytes), vdupq_n_s8(-shift)) : vld1q_u8(bytes);
        int8x16_t values = vreinterpretq_s8_u8(vandq_u8(shifted, vdupq_n_u8(mask)));
        int8x16_t x = vreinterpretq_s8_s32(vdupq_n_s32(x4));
    #ifdef __ARM_FEATURE_DOTPROD
        *sums = vdotq_s32(*sums, values, x);
    #else
        *sums = vpadalq_s16(*sums, vpaddq_s16(vmull_s8(vget_low_s8(values), vget_low_s8(x)), vmull_high_s8(values, x)));
    #endif
    }
    #else
    struct mc_sums128 { int32_t lanes[4]; };
    static inline void mc_add_128(mc_sums128* sums, const uint8_t* bytes, int shift, int mask, int x4) {
        for (int i = 0; i < 16; i++) sums->lanes[i / 4] += (bytes[i] >> shift & mask) * int8_t(x4 >> i % 4 * 8);
    }
    #endif
    #if MC_X86
    MC_FOR_AVX2 static inline void mc_add_256(__m256i* sums, const uint8_t* bytes, int shift, int mask, int x4) {
        __m256i values = _mm256_srli_epi16(_mm256_loadu_si256((const __m256i*)bytes), shift);
        if (mask != 255) values = _mm256_and_si256(values, _mm256_set1_epi8(mask));
        __m256i pairs = _mm256_maddubs_epi16(values, _mm256_set1_epi32(x4));
        *sums = _mm256_add_epi32(*sums, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)));
    }
    MC_FOR_AVX512 static inline void mc_add_512(__m512i* sums, const uint8_t* bytes, int shift, int mask, int x4) {
        __m512i values = _mm512_srli_epi16(_mm512_loadu_si512(bytes), shift);
        if (mask != 255) values = _mm512_and_si512(values, _mm512_set1_epi8(mask));
        *sums = _mm512_dpbusd_epi32(*sums, values, _mm512_set1_epi32(x4));
    }
    #endif
    union mc_sums {
        int32_t lanes[16];
        mc_sums128 sums128[4];
    #if MC_X86
        __m256i sums256[2];
        __m512i sums512;
    #endif
    };
    static inline void mc_add_products(
        mc_width width, mc_sums* sums, const uint8_t* block, int shift, int mask, const int8_t* x
    ) {
        int x4;
        memcpy(&x4, x, 4);
    #if MC_X86
        if (width == MC_AVX512) return mc_add_512(&sums->sums512, block, shift, mask, x4);
        if (width == MC_AVX2) {
            for (int i = 0; i < 2; i++) mc_add_256(&sums->sums256[i], block + 32 * i, shift, mask, x4);
            return;
        }
    #endif
        for (int i = 0; i < 4; i++) mc_add_128(&sums->sums128[i], block + 16 * i, shift, mask, x4);
    }
    """
    ctypedef struct Sums "mc_sums":
        int32_t lanes[16]

    const Sums ZERO_SUMS "mc_sums{}"
    # Add to each lane the dot product of its four bytes of `block`, after `shift` and `mask`, with `x[0:4]`.
    void add_products "mc_add_products"(
        Width width, Sums* sums, const uint8_t* block, int shift, int mask, const int8_t* x
    )


cdef enum:
    LANES = 16
    BLOCK_COLUMNS = 4
    BLOCK_BYTES = LANES * BLOCK_COLUMNS


cdef struct Quantization:
    float scale  # Real value of the code 1.
    int32_t code_sum  # Sum of the codes, used to cancel the zero point of the stored values.


cdef inline Quantization quantize_to_int8(const float* values, size_t count, int8_t* out) noexcept nogil:
    """Quantize `values` symmetrically into `out`. `count` must be a multiple of LANES."""
    cdef float lane_maxima[LANES]
    cdef float max_magnitude = 1e-20, inverse_scale
    cdef int32_t code_sum = 0, code
    cdef size_t i, lane
    for lane in range(LANES):
        lane_maxima[lane] = 0
    for i in range(count // LANES):
        for lane in range(LANES):
            lane_maxima[lane] = max(lane_maxima[lane], fabsf(values[i * LANES + lane]))
    for lane in range(LANES):
        max_magnitude = max(max_magnitude, lane_maxima[lane])
    inverse_scale = <float>127 / max_magnitude
    for i in range(count):
        code = <int32_t>(values[i] * inverse_scale + <float>128.5) - 128
        out[i] = <int8_t>code
        code_sum += code
    return Quantization(max_magnitude / <float>127, code_sum)
