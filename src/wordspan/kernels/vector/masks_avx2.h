/* masks.h for AVX2 and BMI2. */
#include <immintrin.h>
#define WS_SET ws_avx2
#define WS_SET_NAME "avx2"
#define WIDTH 32
#define OP(name) _mm256_##name
#define BITWISE(name) _mm256_##name##_si256
typedef __m256i vector;

static inline __m256i look_up(const uint8_t table[16], __m256i indexes) {
    __m256i twice = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table));
    return _mm256_shuffle_epi8(twice, indexes);
}

static inline uint64_t nonzero(__m256i bytes) {
    return (uint32_t)~_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_setzero_si256()));
}

static inline uint64_t top_bits(__m256i bytes) { return (uint32_t)_mm256_movemask_epi8(bytes); }

#include "vector/masks_x86.h"

static inline uint64_t widen(const uint8_t *block, uint16_t *slots) {
    uint64_t leads = 0;
    for (int at = 0; at < 64; at += 32) {
        __m256i bytes = load(block + at), kept = _mm256_min_epu8(bytes, _mm256_set1_epi8(-128));
        __m256i *to = (__m256i *)(slots + at);
        _mm256_storeu_si256(to, _mm256_cvtepu8_epi16(_mm256_castsi256_si128(kept)));
        _mm256_storeu_si256(to + 1, _mm256_cvtepu8_epi16(_mm256_extracti128_si256(kept, 1)));
        leads |= top_bits(BITWISE(and)(bytes, _mm256_add_epi8(bytes, bytes))) << at;
    }
    return leads;
}

static inline flag_masks flags_of(const uint16_t *slots) {
    flag_masks masks = {0, 0};
    for (int at = 0; at < 64; at += 32) {
        const uint8_t *bytes = (const uint8_t *)(slots + at);
        __m256i flags = _mm256_packus_epi16(load(bytes), load(bytes + 32));
        flags = _mm256_permute4x64_epi64(flags, 0xD8);
        masks.starts |= top_bits(flags) << at;
        masks.ends |= top_bits(_mm256_add_epi8(flags, flags)) << at;
    }
    return masks;
}

static inline void write_many_positions(uint64_t bits, int32_t base, int32_t *to) {
    __m256i bases = _mm256_set1_epi32(base);
    for (int k = 0; k < 8; k++, bits >>= 8) {
        __m256i eight = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)&POSITIONS[bits & 255]));
        _mm256_storeu_si256((void *)to, _mm256_add_epi32(eight, bases));
        bases = _mm256_add_epi32(bases, _mm256_set1_epi32(8));
        to += ws_count_bits32(bits & 255);
    }
}

static inline void compress(const uint8_t *block, uint64_t bits, uint8_t *to) {
    if (bits == ~0ull) {
        memcpy(to, block, 64);
        return;
    }
    for (int at = 0; at < 64; at += 8, bits >>= 8) {
        __m128i eight = _mm_loadl_epi64((const void *)(block + at));
        __m128i order = _mm_loadl_epi64((const void *)&POSITIONS[bits & 255]);
        _mm_storel_epi64((void *)to, _mm_shuffle_epi8(eight, order));
        to += ws_count_bits32(bits & 255);
    }
}
