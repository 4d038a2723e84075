/* From 64 bytes to one bit for each, and from bits to positions, per instruction set. */
#ifndef WS_MASKS_H
#define WS_MASKS_H

#include "vector.h"

typedef struct {
    uint64_t member; /* right but for the exceptions, which begin at the `mixed` bits */
    uint64_t mixed;
} class_masks;

#if defined(WS_AVX2)
#include <immintrin.h>
#define WS_SET ws_avx2
#define WS_SET_NAME "avx2"

/* Bytes with the top bit set shuffle to zero, so they are in no such set. */
static inline uint32_t in_set(const uint8_t set[16], __m256i bytes) {
    __m256i columns = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)set));
    __m256i high = _mm256_and_si256(_mm256_srli_epi16(bytes, 4), _mm256_set1_epi8(7));
    __m256i bit = _mm256_shuffle_epi8(_mm256_set1_epi64x((int64_t)0x8040201008040201), high);
    __m256i found = _mm256_and_si256(_mm256_shuffle_epi8(columns, bytes), bit);
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(found, bit));
}

static inline class_masks classify(const ws_class *set, const uint8_t *block) {
    class_masks masks = {0, 0};
    for (int half = 0; half < 64; half += 32) {
        __m256i bytes = _mm256_loadu_si256((const __m256i *)(block + half));
        uint32_t usual = set->usual ? (uint32_t)_mm256_movemask_epi8(bytes) : 0;
        __m256i flipped = _mm256_xor_si256(bytes, _mm256_set1_epi8(-128));
        masks.member |= (uint64_t)(in_set(set->ascii, bytes) | usual) << half;
        masks.mixed |= (uint64_t)in_set(set->mixed, flipped) << half;
    }
    return masks;
}

static inline int lowest_bit(uint64_t bits) { return (int)_tzcnt_u64(bits); }

#else
#define WS_SET ws_portable
#define WS_SET_NAME "portable"

static inline class_masks classify(const ws_class *set, const uint8_t *block) {
    class_masks masks = {0, 0};
    for (int at = 63; at >= 0; at--) {
        unsigned byte = block[at], wide = byte >> 7, row = byte >> 4 & 7;
        unsigned member = wide ? set->usual : set->ascii[byte & 15] >> row;
        masks.member = masks.member << 1 | (member & 1);
        masks.mixed = masks.mixed << 1 | (wide & set->mixed[byte & 15] >> row);
    }
    return masks;
}

static inline int lowest_bit(uint64_t bits) { return __builtin_ctzll(bits | 1ull << 63); }
#endif

/* Write base + the position of each set bit, and give their count. `to` needs room for 64:
 * writing a few too many costs less than a loop whose end the processor cannot predict. */
static inline size_t write_positions(uint64_t bits, int32_t base, int32_t *to) {
    size_t count = (size_t)__builtin_popcountll(bits);
    while (bits) {
#pragma GCC unroll 16
        for (int k = 0; k < 16; k++) {
            int32_t position = base + lowest_bit(bits);
            __asm__("" : "+r"(position)); /* packing these into vectors would be slower */
            to[k] = position;
            bits &= bits - 1;
        }
        to += 16;
    }
    return count;
}

#endif
