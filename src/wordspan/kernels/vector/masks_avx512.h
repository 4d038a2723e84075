/* masks.h for AVX-512 with VBMI2, which compresses 64 bytes in one instruction. */
#include <immintrin.h>
#define WS_SET ws_avx512
#define WS_SET_NAME "avx512"
#define WIDTH 64
#define OP(name) _mm512_##name
#define BITWISE(name) _mm512_##name##_si512
typedef __m512i vector;

static inline vector look_up(const uint8_t table[16], vector indexes) {
    return _mm512_shuffle_epi8(_mm512_broadcast_i32x4(_mm_loadu_si128((const void *)table)), indexes);
}

static inline uint64_t nonzero(vector bytes) { return _mm512_test_epi8_mask(bytes, bytes); }
static inline uint64_t top_bits(vector bytes) { return _mm512_movepi8_mask(bytes); }

#include "vector/masks_x86.h"

static inline uint64_t widen(const uint8_t *block, uint16_t *slots) {
    vector bytes = load(block), kept = _mm512_min_epu8(bytes, _mm512_set1_epi8(-128));
    _mm512_storeu_si512(slots, _mm512_cvtepu8_epi16(_mm512_castsi512_si256(kept)));
    _mm512_storeu_si512(slots + 32, _mm512_cvtepu8_epi16(_mm512_extracti64x4_epi64(kept, 1)));
    return top_bits(BITWISE(and)(bytes, _mm512_add_epi8(bytes, bytes)));
}

static inline flag_masks flags_of(const uint16_t *slots) {
    vector flags = _mm512_packus_epi16(_mm512_loadu_si512(slots), _mm512_loadu_si512(slots + 32));
    flags = _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), flags);
    return (flag_masks){top_bits(flags), top_bits(_mm512_add_epi8(flags, flags))};
}

/* Compressing straight to memory is very slow on some processors. */
static inline void compress(const uint8_t *block, uint64_t bits, uint8_t *to) {
    _mm512_storeu_si512(to, _mm512_maskz_compress_epi8(bits, load(block)));
}

static inline void write_many_positions(uint64_t bits, int32_t base, int32_t *to) {
    vector counting = _mm512_set_epi64(0x3F3E3D3C3B3A3938, 0x3736353433323130, 0x2F2E2D2C2B2A2928,
                                       0x2726252423222120, 0x1F1E1D1C1B1A1918, 0x1716151413121110,
                                       0x0F0E0D0C0B0A0908, 0x0706050403020100);
    vector places = _mm512_maskz_compress_epi8(bits, counting), bases = _mm512_set1_epi32(base);
    for (int k = 0; k < 64; k += 16) {
        if (k == 32 && ws_count_bits(bits) <= 32) return;
        vector sixteen = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(places));
        _mm512_storeu_si512(to + k, _mm512_add_epi32(sixteen, bases));
        places = _mm512_alignr_epi32(places, places, 4);
    }
}
