# Runtime SIMD dispatch: runs a loop on the widest instruction set that the processor supports.
#
#     cdef inline void double_values(Width width, float* values, size_t n) noexcept nogil: ...
#     dispatch_simd(double_values, values, n)
#
# The function and its callees are compiled once per width. `width` is a constant in each copy, so a callee can branch
# on it at no cost to select an intrinsic. All copies must return identical results.

cdef extern from * nogil:
    """
    #include <cstdlib>
    #include <cstring>
    enum mc_width { MC_BASELINE, MC_AVX2, MC_AVX512 };
    #if defined(__x86_64__) && defined(__GNUC__)
    #include <immintrin.h>
    #define MC_X86 1
    #define MC_FOR_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
    #define MC_FOR_AVX512 __attribute__((target( \\
        "avx2,bmi,bmi2,popcnt,avx512f,avx512bw,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,avx512vnni,avx512vpopcntdq")))
    #define MC_FLATTEN __attribute__((flatten, noinline))
    static mc_width mc_select_width() {
        const char* cap = getenv("MULTICUE_VECTORS");
        __builtin_cpu_init();
        if ((cap && !strcmp(cap, "baseline")) || !__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2"))
            return MC_BASELINE;
        bool has_512 = __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vnni")
            && __builtin_cpu_supports("avx512vpopcntdq");
        return has_512 && !(cap && !strcmp(cap, "avx2")) ? MC_AVX512 : MC_AVX2;
    }
    static const mc_width mc_selected = mc_select_width();
    template <auto f, class... A> MC_FLATTEN static auto mc_baseline(A... a) { return f(MC_BASELINE, a...); }
    template <auto f, class... A> MC_FLATTEN MC_FOR_AVX2 static auto mc_avx2(A... a) { return f(MC_AVX2, a...); }
    template <auto f, class... A> MC_FLATTEN MC_FOR_AVX512 static auto mc_avx512(A... a) { return f(MC_AVX512, a...); }
    #define mc_dispatch(f, ...) (mc_selected == MC_AVX512 ? mc_avx512<f>(__VA_ARGS__) \\
        : mc_selected == MC_AVX2 ? mc_avx2<f>(__VA_ARGS__) : mc_baseline<f>(__VA_ARGS__))
    #else
    #define mc_selected MC_BASELINE
    #define mc_dispatch(f, ...) f(MC_BASELINE, __VA_ARGS__)
    #endif
    """
    ctypedef enum Width "mc_width":
        BASELINE "MC_BASELINE"  # The baseline is SSE2 or NEON.
        AVX2 "MC_AVX2"
        AVX512 "MC_AVX512"  # requires VBMI2, VNNI and VPOPCNTDQ (Ice Lake, Zen 4 and later)

    const Width SELECTED_WIDTH "mc_selected"  # selected at load time; MULTICUE_VECTORS=baseline or avx2 caps it
    void dispatch_simd "mc_dispatch"(...)
    size_t dispatch_simd_count "mc_dispatch"(...)  # dispatches a function that returns a size_t
