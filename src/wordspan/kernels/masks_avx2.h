/* masks.h for AVX2 and BMI2. */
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

static inline void write_many_positions(uint64_t bits, int32_t base, int32_t *to) {
    __m256i bases = _mm256_set1_epi32(base);
    for (int k = 0; k < 8; k++, bits >>= 8) {
        __m256i eight = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)&POSITIONS[bits & 255]));
        _mm256_storeu_si256((void *)to, _mm256_add_epi32(eight, bases));
        bases = _mm256_add_epi32(bases, _mm256_set1_epi32(8));
        to += __builtin_popcount(bits & 255);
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
        to += __builtin_popcount(bits & 255);
    }
}

static inline uint64_t squeeze(uint64_t bits, uint64_t chosen) { return _pext_u64(bits, chosen); }

/* Keiser and Lemire's method: each way in which two bytes can clash has a bit, which is set for
 * the half-bytes that take part. Two continuation bytes clash unless a lead before wants them. */
static inline bool any_invalid(const uint8_t *bytes, size_t size) {
    enum { CUT = 1, STRAY = 2, C0 = 4, E0 = 8, ED = 16, F0 = 32, F4 = 64, TWO = 128 };
    enum { ANY = CUT | STRAY | TWO, LATER = STRAY | TWO | C0, PAST = ANY | F0 | F4 };
    static const uint8_t LAST_HIGH[16] = {
        STRAY, STRAY, STRAY, STRAY, STRAY,    STRAY, STRAY,         STRAY,
        TWO,   TWO,   TWO,   TWO,   CUT | C0, CUT,   CUT | E0 | ED, CUT | F0 | F4};
    static const uint8_t LAST_LOW[16] = {
        ANY | C0 | E0 | F0, ANY | C0, ANY,  ANY,  ANY | F4, PAST,      PAST, PAST,
        PAST,               PAST,     PAST, PAST, PAST,     PAST | ED, PAST, PAST};
    static const uint8_t THIS_HIGH[16] = {
        CUT, CUT, CUT, CUT, CUT, CUT, CUT, CUT,
        LATER | E0 | F0, LATER | E0 | F4, LATER | ED | F4, LATER | ED | F4, CUT, CUT, CUT, CUT};
    __m256i wrong = _mm256_setzero_si256();
    for (; size >= 32; size -= 32, bytes += 32) {
        __m256i high = _mm256_srli_epi16(load(bytes), 4) & _mm256_set1_epi8(15);
        __m256i clashes = by_halves(LAST_LOW, LAST_HIGH, load(bytes - 1)) & look_up(THIS_HIGH, high);
        __m256i wanted = _mm256_subs_epu8(load(bytes - 2), _mm256_set1_epi8(0xE0 - 0x80)) |
                         _mm256_subs_epu8(load(bytes - 3), _mm256_set1_epi8(0xF0 - 0x80));
        wrong |= clashes ^ (wanted & _mm256_set1_epi8(-128));
    }
    return !_mm256_testz_si256(wrong, wrong) || any_invalid_by_byte(bytes, size);
}
