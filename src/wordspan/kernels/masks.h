/* From 64 bytes to one bit for each, and from bits to positions, per instruction set. */
#ifndef WS_MASKS_H
#define WS_MASKS_H

#include "vector.h"

typedef struct {
    uint64_t member; /* right but for the exceptions, which begin at the `mixed` bits */
    uint64_t mixed;
} class_masks;

typedef struct {
    uint64_t starts, ends;
} flag_masks;

#define CLASSIFY_READS 66

#if defined(WS_AVX2)
#include <immintrin.h>
#define WS_SET ws_avx2
#define WS_SET_NAME "avx2"

static inline __m256i load(const uint8_t *bytes) { return _mm256_loadu_si256((const void *)bytes); }

static inline __m256i look_up(const uint8_t table[16], __m256i indexes) {
    __m256i twice = _mm256_broadcastsi128_si256(_mm_loadu_si128((const void *)table));
    return _mm256_shuffle_epi8(twice, indexes);
}

/* The bits that are set both in low[byte & 15] and in high[byte >> 4]. */
static inline __m256i by_halves(const uint8_t low[16], const uint8_t high[16], __m256i bytes) {
    __m256i half = _mm256_set1_epi8(15);
    return look_up(low, bytes & half) & look_up(high, _mm256_srli_epi16(bytes, 4) & half);
}

static inline uint64_t nonzero(__m256i bytes) {
    return (uint32_t)~_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_setzero_si256()));
}

static inline class_masks classify(const ws_class *set, const uint8_t *block) {
    static const uint8_t ASCII_ROWS[16] = {1, 2, 4, 8, 16, 32, 64, 128};
    class_masks masks = {0, 0};
    for (int at = 0; at < 64; at += 32) {
        __m256i bytes = load(block + at), buckets = _mm256_set1_epi8(-1);
        for (int k = 0; k < 3; k++)
            buckets &= by_halves(set->buckets[k][0], set->buckets[k][1], load(block + at + k));
        uint64_t usual = (uint32_t)_mm256_movemask_epi8(bytes) & -(uint32_t)set->usual;
        masks.member |= (nonzero(by_halves(set->ascii, ASCII_ROWS, bytes)) | usual) << at;
        masks.mixed |= nonzero(buckets) << at;
    }
    return masks;
}

/* Fill 64 slots as if no character were wide, and give the bits of the lead bytes. */
static inline uint64_t widen(const uint8_t *block, uint16_t *slots) {
    uint64_t leads = 0;
    for (int at = 0; at < 64; at += 32) {
        __m256i bytes = load(block + at), kept = _mm256_min_epu8(bytes, _mm256_set1_epi8(-128));
        __m256i *to = (__m256i *)(slots + at);
        _mm256_storeu_si256(to, _mm256_cvtepu8_epi16(_mm256_castsi256_si128(kept)));
        _mm256_storeu_si256(to + 1, _mm256_cvtepu8_epi16(_mm256_extracti128_si256(kept, 1)));
        leads |= (uint64_t)(uint32_t)_mm256_movemask_epi8(bytes & _mm256_add_epi8(bytes, bytes)) << at;
    }
    return leads;
}

static inline flag_masks flags_of(const uint16_t *slots) {
    flag_masks masks = {0, 0};
    for (int at = 0; at < 64; at += 32) {
        const uint8_t *bytes = (const uint8_t *)(slots + at);
        __m256i flags = _mm256_packus_epi16(load(bytes), load(bytes + 32));
        flags = _mm256_permute4x64_epi64(flags, 0xD8);
        masks.starts |= (uint64_t)(uint32_t)_mm256_movemask_epi8(flags) << at;
        masks.ends |= (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_add_epi8(flags, flags)) << at;
    }
    return masks;
}

/* POSITIONS[b] holds, a byte each, the positions of the bits that are set in b. */
#define PLACE(b, k) ((uint64_t)((b) >> k & 1) * k << 8 * __builtin_popcount((b) & ((1 << k) - 1)))
#define ROW(b) (PLACE(b, 1) | PLACE(b, 2) | PLACE(b, 3) | PLACE(b, 4) | PLACE(b, 5) | \
                PLACE(b, 6) | PLACE(b, 7))
#define ROWS4(b) ROW(b), ROW(b + 1), ROW(b + 2), ROW(b + 3)
#define ROWS16(b) ROWS4(b), ROWS4(b + 4), ROWS4(b + 8), ROWS4(b + 12)
#define ROWS64(b) ROWS16(b), ROWS16(b + 16), ROWS16(b + 32), ROWS16(b + 48)
static const uint64_t POSITIONS[256] = {ROWS64(0), ROWS64(64), ROWS64(128), ROWS64(192)};

static inline void write_many_positions(uint64_t bits, int32_t base, int32_t *to) {
    __m256i bases = _mm256_set1_epi32(base);
    for (int k = 0; k < 8; k++, bits >>= 8) {
        __m256i eight = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)&POSITIONS[bits & 255]));
        _mm256_storeu_si256((void *)to, _mm256_add_epi32(eight, bases));
        bases = _mm256_add_epi32(bases, _mm256_set1_epi32(8));
        to += __builtin_popcount(bits & 255);
    }
}

#else
#define WS_SET ws_portable
#define WS_SET_NAME "portable"

static inline class_masks classify(const ws_class *set, const uint8_t *block) {
    class_masks masks = {0, 0};
    for (int at = 63; at >= 0; at--) {
        unsigned byte = block[at];
        unsigned member = byte >> 7 ? set->usual : set->ascii[byte & 15] >> (byte >> 4);
        bool mixed = set->buckets[0][0][byte & 15] & set->buckets[0][1][byte >> 4];
        masks.member = masks.member << 1 | (member & 1);
        masks.mixed = masks.mixed << 1 | mixed;
    }
    return masks;
}

static inline uint64_t widen(const uint8_t *block, uint16_t *slots) {
    uint64_t leads = 0;
    for (int at = 0; at < 64; at++) slots[at] = block[at] < 128 ? block[at] : WS_LATER_BYTE;
    for (int at = 63; at >= 0; at--) leads = leads << 1 | (block[at] >= 0xC0);
    return leads;
}

static inline flag_masks flags_of(const uint16_t *slots) {
    flag_masks masks = {0, 0};
    for (int at = 63; at >= 0; at--) {
        masks.starts = masks.starts << 1 | (bool)(slots[at] & WS_STARTS);
        masks.ends = masks.ends << 1 | (bool)(slots[at] & WS_ENDS);
    }
    return masks;
}

static inline void write_many_positions(uint64_t bits, int32_t base, int32_t *to) {
    for (; bits; bits &= bits - 1) *to++ = base + __builtin_ctzll(bits);
}
#endif

/* Write base + the position of each set bit, and give their count. `to` needs room for 64:
 * writing a few too many costs less than a loop whose end the processor cannot predict. */
static inline size_t write_positions(uint64_t bits, int32_t base, int32_t *to) {
    int count = __builtin_popcountll(bits);
    if (count > 2) {
        write_many_positions(bits, base, to);
    } else {
        to[0] = base + __builtin_ctzll(bits | 1ull << 63);
        to[1] = base + 63 - __builtin_clzll(bits | 1);
    }
    return (size_t)count;
}

#endif
