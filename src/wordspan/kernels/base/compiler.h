/* Everything that depends on the compiler; the other files are C11 and processors' intrinsics.
 * Each name has three forms, which give the same results: for GCC and Clang, for Microsoft's
 * compiler, and in plain C11. Tests force the plain forms with -DWS_PLAIN_C, and Microsoft's
 * under MinGW with -DWS_MSVC_FORMS.
 *
 *   WS_ALWAYS_INLINE                  begins a function that must become part of its caller
 *   WS_UNROLL(times)                  stands before a loop
 *   WS_LIKELY(test), WS_UNLIKELY(test)
 *   WS_PREFETCH(address)              a hint, which cannot fault; the address is always evaluated
 *   WS_PREFETCH_LATER(address)        the same, for data that need not be in the nearest cache yet
 *   WS_PREFETCH_WRITE(address)
 *   ws_count_bits(bits)               of 64 bits; ws_count_bits32 takes 32
 *   ws_trailing_zeros(bits), ws_leading_zeros(bits)   of 64 bits, which must not all be 0
 *   ws_folded_product(one, other)     the two halves of the 128-bit product, joined by xor
 *   ws_runs_avx2(), ws_runs_avx512()  whether the processor and the system run those kernels
 *   WS_THREAD_LOCAL                   gives each thread a variable of its own
 *   ws_exchange(slot, pointer)        swaps a ws_shared_pointer in one step
 *
 * What a function assumes of its caller is an assertion. Only the sanitized build checks them.
 *
 * Microsoft's compiler also lacks variable-length arrays, ranges in initializers and operators
 * on vectors, and its `long` has 32 bits. tests/safety/test_compilers.py keeps those out.
 */
#ifndef WS_COMPILER_H
#define WS_COMPILER_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(WS_PLAIN_C)
#elif defined(WS_MSVC_FORMS) || (defined(_MSC_VER) && (defined(_M_X64) || defined(_M_ARM64)))
#define WS_MSVC
#include <intrin.h>
#elif defined(__GNUC__)
#define WS_GNU
#endif

#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "The kernels read eight bytes as one little-endian number."
#endif

#if defined(__SANITIZE_ADDRESS__)
#define WS_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define WS_SANITIZED
#endif
#endif

/* Stands for max_align_t, which Microsoft's C library lacks. */
typedef union {
    long double real;
    uint64_t halves[2];
} ws_aligned;

/* Hints. */

#if defined(WS_GNU)
#define WS_PRAGMA(words) _Pragma(#words)
#define WS_ALWAYS_INLINE static inline __attribute__((always_inline))
#define WS_UNROLL(times) WS_PRAGMA(GCC unroll times)
#define WS_LIKELY(test) __builtin_expect(test, 1)
#define WS_UNLIKELY(test) __builtin_expect(test, 0)
#else
#if defined(WS_MSVC) && defined(_MSC_VER)
#define WS_ALWAYS_INLINE static __forceinline
#else
#define WS_ALWAYS_INLINE static inline
#endif
#define WS_UNROLL(times)
#define WS_LIKELY(test) (test)
#define WS_UNLIKELY(test) (test)
#endif

/* These are macros because GCC may drop the call of a function that only prefetches. */
#if defined(WS_GNU)
#define WS_PREFETCH(address) __builtin_prefetch(address)
#define WS_PREFETCH_LATER(address) __builtin_prefetch(address, 0, 2)
#define WS_PREFETCH_WRITE(address) __builtin_prefetch(address, 1, 3)
#elif defined(WS_MSVC) && !defined(_M_ARM64)
#define WS_PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#define WS_PREFETCH_LATER(address) _mm_prefetch((const char *)(address), _MM_HINT_T1)
#define WS_PREFETCH_WRITE WS_PREFETCH
#else
#define WS_PREFETCH(address) ((void)(address))
#define WS_PREFETCH_LATER WS_PREFETCH
#define WS_PREFETCH_WRITE WS_PREFETCH
#endif

/* Bits. */

#if defined(WS_GNU)
#define ws_count_bits __builtin_popcountll
#define ws_count_bits32 __builtin_popcount
#elif defined(WS_MSVC) && defined(__AVX2__) /* older processors may lack the instruction */
#define ws_count_bits(bits) ((int)_mm_popcnt_u64(bits))
#define ws_count_bits32(bits) ((int)_mm_popcnt_u32((uint32_t)(bits)))
#else
static inline int ws_count_bits(uint64_t bits) {
    bits -= bits >> 1 & 0x5555555555555555;
    bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
    return (int)(((bits + (bits >> 4)) & 0x0F0F0F0F0F0F0F0F) * 0x0101010101010101 >> 56);
}
#define ws_count_bits32(bits) ws_count_bits((uint32_t)(bits))
#endif

#if defined(WS_GNU)
#define ws_trailing_zeros __builtin_ctzll
#define ws_leading_zeros __builtin_clzll
#elif defined(WS_MSVC)
static inline int ws_trailing_zeros(uint64_t bits) {
    unsigned long place;
    _BitScanForward64(&place, bits);
    return (int)place;
}

static inline int ws_leading_zeros(uint64_t bits) {
    unsigned long place;
    _BitScanReverse64(&place, bits);
    return 63 - (int)place;
}
#else
static inline int ws_trailing_zeros(uint64_t bits) { return ws_count_bits(~bits & (bits - 1)); }

static inline int ws_leading_zeros(uint64_t bits) {
    for (int shift = 1; shift < 64; shift *= 2) bits |= bits >> shift;
    return ws_count_bits(~bits);
}
#endif

static inline uint64_t ws_folded_product(uint64_t one, uint64_t other) {
#if defined(WS_GNU) && defined(__SIZEOF_INT128__)
    __uint128_t product = (__uint128_t)one * other;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
#elif defined(WS_MSVC) && defined(_M_ARM64)
    return one * other ^ __umulh(one, other);
#elif defined(WS_MSVC)
    uint64_t high, low = _umul128(one, other, &high);
    return low ^ high;
#else
    const uint64_t half = UINT32_MAX;
    uint64_t middle = (one >> 32) * (other & half) + ((one & half) * (other & half) >> 32);
    uint64_t carried = (one & half) * (other >> 32) + (middle & half);
    return one * other ^ ((one >> 32) * (other >> 32) + (middle >> 32) + (carried >> 32));
#endif
}

/* The processor. Plain C cannot ask it, and so runs the portable kernels. */

#if defined(WS_GNU)
#define ws_runs_avx2() (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
#define ws_runs_avx512() \
    (ws_runs_avx2() && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi2"))
/* Before Zen 3, AMD's processors take up to hundreds of cycles for PEXT. */
#define ws_has_slow_pext() (__builtin_cpu_is("amdfam15h") || __builtin_cpu_is("amdfam17h"))
#elif defined(WS_MSVC) && !defined(_M_ARM64)
/* Whether the system saves these registers, and leaf 7 of CPUID has these bits in EBX and ECX. */
static inline bool ws_has_features(uint32_t saved, uint32_t in_ebx, uint32_t in_ecx) {
    const uint32_t basics = 1u << 23 | 1u << 27 | 1u << 28; /* POPCNT, XGETBV, AVX */
    int found[4];
    __cpuidex(found, 0, 0);
    if (found[0] < 7) return false;
    __cpuidex(found, 1, 0);
    if ((found[2] & basics) != basics || (_xgetbv(0) & saved) != saved) return false;
    __cpuidex(found, 7, 0);
    return (found[1] & in_ebx) == in_ebx && (found[2] & in_ecx) == in_ecx;
}
/* BMI1, AVX2 and BMI2. */
#define ws_runs_avx2() ws_has_features(0x06, 1u << 3 | 1u << 5 | 1u << 8, 0)
/* F, DQ, CD, BW and VL, all of which /arch:AVX512 may use, and VBMI2. */
#define ws_runs_avx512() \
    (ws_runs_avx2() && ws_has_features(0xE6, 3u << 16 | 1u << 28 | 3u << 30, 1u << 6))
static inline bool ws_has_slow_pext(void) {
    static volatile int answer = -1; /* CPUID is slow, and all threads would find the same */
    if (answer < 0) {
        int maker[4], model[4];
        __cpuidex(maker, 0, 0);
        __cpuidex(model, 1, 0);
        bool is_amd = maker[1] == 0x68747541; /* "Auth", of AuthenticAMD */
        answer = is_amd && (model[0] >> 8 & 15) + (model[0] >> 20 & 255) < 0x19;
    }
    return answer;
}
#else
#define ws_runs_avx2() false
#define ws_runs_avx512() false
#define ws_has_slow_pext() false
#endif

/* Threads. */

/* MinGW would ignore Microsoft's form, and let all threads share the variable. */
#if defined(WS_MSVC) && defined(_MSC_VER)
#define WS_THREAD_LOCAL __declspec(thread)
#else
#define WS_THREAD_LOCAL _Thread_local
#endif

#if defined(WS_MSVC)
typedef void *volatile ws_shared_pointer;
#define ws_exchange _InterlockedExchangePointer
#elif !defined(__STDC_NO_ATOMICS__)
#include <stdatomic.h>
typedef _Atomic(void *) ws_shared_pointer;
#define ws_exchange atomic_exchange
#else
/* Without atomics nothing is shared: the slot stays empty and the caller keeps its pointer. */
typedef void *ws_shared_pointer;
#define ws_exchange(slot, pointer) ((void)(slot), (pointer))
#endif

#endif
