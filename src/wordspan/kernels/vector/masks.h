/* From 64 bytes to one bit for each, and back. Each instruction set's header defines:
 *
 *   classify(set, block)          which bytes are in a class; reads CLASSIFY_READS bytes
 *   ascii_members(table, block)   the same for ASCII alone, by a table like ws_filter's
 *   wide_bytes(block)             the bytes beyond ASCII, and those that begin a character
 *   any_invalid(bytes, size)      whether UTF-8 breaks there; also reads the 3 bytes before
 *   widen(block, slots)           fills 64 slots as if no character were wide; gives the leads
 *   flags_of(slots)               the flags of 64 slots
 *   write_many_positions(bits, base, to)   as write_positions below
 *   compress(block, bits, to)     copies the chosen bytes together; may write 64
 *   squeeze(bits, chosen)         the chosen bits, moved together
 */
#ifndef WS_MASKS_H
#define WS_MASKS_H

#include <string.h>

#include "vector/vector.h"

#define CLASSIFY_READS 66

typedef struct {
    uint64_t member; /* right but for the exceptions, which begin at the `mixed` bits */
    uint64_t mixed;
} class_masks;

typedef struct {
    uint64_t all, leads;
} wide_masks;

typedef struct {
    uint64_t starts, ends;
} flag_masks;

/* Whether `byte` is wrong after these three. Written without branches, so that it vectorizes. */
static inline uint8_t breaks_utf8(uint8_t third, uint8_t second, uint8_t last, uint8_t byte) {
    uint8_t must_continue = (last >= 0xC0) | (second >= 0xE0) | (third >= 0xF0);
    uint8_t never_used = (last >= 0xF5) | ((last & 0xFE) == 0xC0);
    uint8_t too_long = ((last == 0xE0) & (byte < 0xA0)) | ((last == 0xF0) & (byte < 0x90));
    uint8_t no_scalar = ((last == 0xED) & (byte >= 0xA0)) | ((last == 0xF4) & (byte >= 0x90));
    return (must_continue ^ ((byte & 0xC0) == 0x80)) | never_used | too_long | no_scalar;
}

static inline bool any_invalid_by_byte(const uint8_t *bytes, size_t size) {
    uint8_t wrong = 0;
    for (const uint8_t *at = bytes; at < bytes + size; at++)
        wrong |= breaks_utf8(at[-3], at[-2], at[-1], at[0]);
    return wrong;
}

static inline uint64_t squeeze_by_bit(uint64_t bits, uint64_t chosen) {
    uint64_t result = 0;
    for (bits &= chosen; bits; bits &= bits - 1)
        result |= 1ull << ws_count_bits(chosen & ((bits & -bits) - 1));
    return result;
}

static const uint8_t ASCII_ROWS[16] = {1, 2, 4, 8, 16, 32, 64, 128};

#if defined(WS_AVX2) || defined(WS_NEON)
/* POSITIONS[b] holds, a byte each, the positions of the bits that are set in b. */
#define BITS_IN(b) (((b) * 0x08040201ull >> 3 & 0x11111111) % 15) /* a constant, for a byte */
#define PLACE(b, k) ((uint64_t)((b) >> k & 1) * k << 8 * BITS_IN((b) & ((1 << k) - 1)))
#define ROW(b) (PLACE(b, 1) | PLACE(b, 2) | PLACE(b, 3) | PLACE(b, 4) | PLACE(b, 5) | \
                PLACE(b, 6) | PLACE(b, 7))
#define ROWS4(b) ROW(b), ROW(b + 1), ROW(b + 2), ROW(b + 3)
#define ROWS16(b) ROWS4(b), ROWS4(b + 4), ROWS4(b + 8), ROWS4(b + 12)
#define ROWS64(b) ROWS16(b), ROWS16(b + 16), ROWS16(b + 32), ROWS16(b + 48)
static const uint64_t POSITIONS[256] = {ROWS64(0), ROWS64(64), ROWS64(128), ROWS64(192)};
#endif

#if defined(WS_AVX512)
#include "vector/masks_avx512.h"
#elif defined(WS_AVX2)
#include "vector/masks_avx2.h"
#elif defined(WS_NEON)
#include "vector/masks_neon.h"
#else
#include "vector/masks_portable.h"
#endif

/* Write base + the position of each set bit, and give their count. `to` needs room for 64:
 * writing a few too many costs less than a loop whose end the processor cannot predict. */
static inline size_t write_positions(uint64_t bits, int32_t base, int32_t *to) {
    int count = ws_count_bits(bits);
    if (count > 2) {
        write_many_positions(bits, base, to);
    } else {
        to[0] = base + ws_trailing_zeros(bits | 1ull << 63);
        to[1] = base + 63 - ws_leading_zeros(bits | 1);
    }
    return (size_t)count;
}

#endif
