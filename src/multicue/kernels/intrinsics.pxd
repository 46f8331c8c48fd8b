# Portable wrappers for compiler intrinsics, unaligned loads and thread-local storage.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy


cdef extern from * nogil:
    """
    #if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
    #error "multicue maps little-endian files"
    #endif
    #ifdef _MSC_VER
    #include <intrin.h>
    static inline int mc_lowest_bit(unsigned __int64 x) { unsigned long i; _BitScanForward64(&i, x); return i; }
    static inline int mc_highest_bit(unsigned __int64 x) { unsigned long i; _BitScanReverse64(&i, x); return i; }
    #define mc_prefetch(address) ((void)0)
    #else
    #define mc_lowest_bit __builtin_ctzll
    #define mc_highest_bit(x) (63 - __builtin_clzll(x))
    // GCC treats a prefetch-only function as free of side effects and removes its calls. The asm prevents that.
    static inline void mc_prefetch(const void* address) { __builtin_prefetch(address); __asm__ volatile(""); }
    #endif
    #include <bitset>
    #define mc_count_bits(x) std::bitset<64>(x).count()
    #define mc_grow(vector, length) ((vector).size() < (length) ? (vector).resize(length) : void())
    // The volatile prevents the compiler from repeating the thread-local address lookup inside a loop.
    template <class T> T* mc_get_thread_local() {
        static thread_local T instance;
        T* volatile address = &instance;
        return address;
    }
    """
    T* get_thread_local "mc_get_thread_local"[T]()
    void grow "mc_grow"(...) except +  # grow(vector, length) resizes a vector that is shorter than `length`
    int count_bits "mc_count_bits"(uint64_t bits)
    int find_lowest_bit "mc_lowest_bit"(uint64_t nonzero_bits)
    int find_highest_bit "mc_highest_bit"(uint64_t nonzero_bits)
    void prefetch "mc_prefetch"(const void* address)


cdef inline uint32_t load32(const void* address) noexcept nogil:
    cdef uint32_t value = 0
    memcpy(&value, address, 4)
    return value


cdef inline uint64_t load64(const void* address) noexcept nogil:
    cdef uint64_t value = 0
    memcpy(&value, address, 8)
    return value


cdef inline uint64_t pack_flags(const uint8_t* flags) noexcept nogil:
    """Pack 64 bytes, each 0 or 1, into a 64-bit mask."""
    cdef uint64_t bits = 0
    cdef int byte_index
    for byte_index in range(8):
        bits |= (load64(flags + 8 * byte_index) * <uint64_t>0x0102040810204080 >> 56) << (8 * byte_index)
    return bits
