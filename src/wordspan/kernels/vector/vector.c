/* Loops over 64 bytes at a time. This file is compiled once for each instruction set. */
#include <string.h>

#include "vector/masks.h"
#include "segmenter/summing.h"

static inline uint8_t byte_or_zero(const uint8_t *data, size_t size, size_t at) {
    return at < size ? data[at] : 0; /* positions before the start wrap round */
}

static uint8_t breaks_utf8_at_edge(const uint8_t *data, size_t size, size_t at) {
    return breaks_utf8(byte_or_zero(data, size, at - 3), byte_or_zero(data, size, at - 2),
                       byte_or_zero(data, size, at - 1), byte_or_zero(data, size, at));
}

static bool is_utf8(ws_texts texts) {
    const uint8_t *data = texts.data;
    size_t size = (size_t)texts.offsets[texts.rows];
    uint8_t wrong = breaks_utf8_at_edge(data, size, size);
    for (size_t at = 0; at < 3; at++) wrong |= breaks_utf8_at_edge(data, size, at);
    if (size > 3) wrong |= any_invalid(data + 3, size - 3);
    for (size_t r = 0; r < texts.rows; r++)
        wrong |= ws_continues(byte_or_zero(data, size, (size_t)texts.offsets[r]));
    return !wrong;
}

static int64_t measure(ws_slices slices) {
    uint32_t size = slices.size < INT32_MAX ? (uint32_t)slices.size : INT32_MAX, outside = 0;
    uint64_t total = 0;
    for (size_t k = 0; k < slices.count; k++) {
        uint32_t start = (uint32_t)slices.starts[k], end = (uint32_t)slices.ends[k];
        outside |= start | end | (end - start) | (size - end);
        total += end - start;
    }
    return outside >> 31 ? -1 : (int64_t)total;
}

static inline uint64_t first_bits(int32_t count) { return count < 64 ? (1ull << count) - 1 : ~0ull; }

/* A block that can be read whole: near the end of the data, a copy padded with zeros. */
static inline const uint8_t *readable(const uint8_t *block, int32_t left,
                                      uint8_t padded[CLASSIFY_READS]) {
    assert(left >= 0);
    if (left >= CLASSIFY_READS) return block;
    memset(padded, 0, CLASSIFY_READS);
    if (left) memcpy(padded, block, (size_t)left);
    return padded;
}

#include "vector/runs.h"
#include "vector/word_masks.h"

static int32_t find_needles(const ws_filter *needles, const uint8_t *data, int32_t at, int32_t size,
                            uint64_t *hits) {
    const ws_filter filter = *needles;
    uint8_t padded[CLASSIFY_READS];
    uint64_t found = 0;
    for (; at < size; at += 64) {
        WS_PREFETCH((const void *)((uintptr_t)data + at + 2048));
        if ((found = classify(&filter, readable(data + at, size - at, padded)).mixed)) break;
    }
    *hits = found;
    return at;
}

static void fill_slots(ws_char_map letters, ws_texts texts, size_t from, size_t to,
                       uint16_t *slots) {
    int32_t size = texts.offsets[texts.rows];
    uint8_t padded[CLASSIFY_READS];
    for (size_t r = from; r < to; r++) {
        int32_t start = texts.offsets[r], end = texts.offsets[r + 1];
        for (int32_t base = start; base < end; base += 64) {
            uint16_t *block = slots + (base - start);
            uint64_t leads = widen(readable(texts.data + base, size - base, padded), block);
            for (leads &= first_bits(end - base); leads; leads &= leads - 1) {
                int32_t bit = ws_trailing_zeros(leads), at = base + bit;
                block[bit] = WS_FIRST_LETTER + ws_map(letters, ws_decode(texts.data, &at, end));
            }
        }
        slots += end - start;
        *slots++ = WS_ROW_END;
    }
}

static void pack_flagged(const uint16_t *slots, ws_texts texts, size_t from, size_t to,
                         ws_spans *out) {
    int32_t *next_start = out->starts + out->count, used = out->packed_size;
    int32_t size = texts.offsets[texts.rows];
    uint8_t padded[CLASSIFY_READS], *packed = out->packed;
    for (size_t r = from; r < to; r++) {
        int32_t start = texts.offsets[r], end = texts.offsets[r + 1];
        uint64_t inside = 0;
        for (int32_t base = start; base < end; base += 64) {
            flag_masks masks = flags_of(slots + (base - start));
            /* Subtracting sets every bit from a start up to its end. */
            inside = (masks.ends - masks.starts - (inside >> 63)) & first_bits(end - base);
            next_start += write_positions(squeeze(masks.starts, inside), used, next_start);
            compress(readable(texts.data + base, size - base, padded), inside, packed + used);
            used += ws_count_bits(inside);
        }
        slots += end - start + 1;
        out->rows[r + 1] = (int32_t)(next_start - out->starts);
    }
    out->count = (size_t)(next_start - out->starts);
    out->packed_size = used;
}

/* Each flag is taken only where it can be right,
 * starts before a byte and ends after one, so no table can overrun that. */
static void list_flagged(const uint16_t *slots, ws_texts texts, size_t from, size_t to,
                         ws_spans *out) {
    assert(out->capacity >= (size_t)texts.offsets[to] + 64); /* a span for each byte */
    int32_t *starts = out->starts, *ends = out->ends;
    size_t started = out->count, ended = out->count;
    for (size_t r = from; r < to; r++) {
        int32_t start = texts.offsets[r], end = texts.offsets[r + 1];
        for (int32_t base = start; base <= end; base += 64) {
            flag_masks masks = flags_of(slots + (base - start));
            masks.starts &= first_bits(end - base);
            masks.ends &= first_bits(end - base + 1) & (base == start ? ~1ull : ~0ull);
            started += write_positions(masks.starts, base, starts + started);
            ended += write_positions(masks.ends, base, ends + ended);
        }
        slots += end - start + 1;
        started = ended = started < ended ? started : ended;
        out->rows[r + 1] = (int32_t)started;
    }
    out->count = started;
}

static void read_flags(const uint16_t *slots, ws_texts texts, size_t from, size_t to,
                       ws_spans *out) {
    (out->packed ? pack_flagged : list_flagged)(slots, texts, from, to, out);
}

const ws_vector WS_SET = {WS_SET_NAME, is_utf8,    measure,    scan_runs,  scan_classes,
                          find_needles, fill_slots, read_flags, sum_weights, split_words};
