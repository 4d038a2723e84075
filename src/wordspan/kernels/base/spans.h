/* What every kernel shares: a column of texts in, spans out. */
#ifndef WS_SPANS_H
#define WS_SPANS_H

#include "base/compiler.h"

/* Row r is data[offsets[r]..offsets[r + 1]). The binding checks that offsets start at 0,
 * never fall and stay inside data. The bytes may be invalid UTF-8: kernels then give
 * meaningless spans, but stay in bounds. */
typedef struct {
    const uint8_t *data;
    const int32_t *offsets;
    size_t rows;
} ws_texts;

/* Span k is data[starts[k]..ends[k]); row r owns spans rows[r]..rows[r + 1]. */
typedef struct ws_spans {
    int32_t *starts, *ends;
    int32_t *labels; /* one number per span, kept only if `labelled` */
    int32_t *rows;
    size_t count, capacity;
    bool labelled;
    /* If this is set, the scanners of patterns copy the spans' bytes there, end to end, and
     * `starts` says where each begins there. It needs room for the text and 64 bytes more. */
    uint8_t *packed;
    int32_t packed_size;
    /* A scanner that knows the number of spans before it packs them may ask here for the array
     * `starts`, which spares a copy. Gives NULL when memory runs out. */
    int32_t *(*lend_starts)(struct ws_spans *spans, size_t count);
    void *lender;
} ws_spans;

/* Strings that are slices of one buffer. */
typedef struct {
    const uint8_t *data;
    size_t size;
    const int32_t *starts, *ends;
    size_t count;
} ws_slices;

/* A 16-bit value for each code point, in blocks of 128 that may be shared. */
typedef struct {
    const uint16_t *blocks, *values;
} ws_char_map;

/* A scanner fills `out` and gives false only when memory runs out. */
typedef bool (*ws_scanner)(const void *tables, ws_texts texts, ws_spans *out);

void *ws_allocate(size_t size);
void ws_free(void *memory);

/* The blocks that one worker keeps for itself, from ws_own_scratch on. It must be zeroed first,
 * and must stay until ws_release_scratch. */
#define WS_KEPT 16
typedef struct {
    void *blocks[WS_KEPT];
    int count;
} ws_scratch;
void ws_own_scratch(ws_scratch *scratch);
void ws_release_scratch(ws_scratch *scratch);

bool ws_grow(ws_spans *spans, size_t more);
void ws_release(ws_spans *spans);
size_t ws_longest_row(ws_texts texts);
bool ws_scan_characters(const void *unused, ws_texts texts, ws_spans *out);

/* Fills `packed` for a scanner that has only listed its spans. They must not overlap. */
bool ws_pack_if_asked(ws_texts texts, ws_spans *spans);

/* Turn byte positions in the column into character positions in each row, in place. */
bool ws_count_characters(ws_texts texts, const int32_t *rows, int32_t *starts, int32_t *ends);

/* `to` needs WS_COPY_SLACK bytes beyond the result, since short slices are copied whole. */
#define WS_COPY_SLACK 16
void ws_gather(ws_slices slices, uint8_t *to, int32_t *offsets);
size_t ws_join(ws_slices slices, const int32_t *rows, size_t row_count, const uint8_t *separator,
               size_t separator_size, bool newline, uint8_t *to, int32_t *offsets);

/* Write code points as UTF-8, and give the number of bytes, or -1 at a lone surrogate.
 * `to` needs four bytes for each. */
int64_t ws_encode(const uint32_t *points, size_t count, uint8_t *to);

/* Arrow's 16-byte string view of each slice, with `data` as its buffer 0. */
void ws_make_views(ws_slices slices, uint8_t *views);

/* For each slice, whether it has characters and all of them are in the bitmap `members`. */
void ws_all_members(ws_slices slices, const uint8_t *members, uint8_t *verdicts);

/* Copy the lines that end in LF, without it, and give their number. */
size_t ws_split_lines(const uint8_t *data, size_t size, uint8_t *to, int32_t *offsets);

static inline bool ws_reserve(ws_spans *spans, size_t more) {
    return spans->capacity - spans->count >= more || ws_grow(spans, more);
}

/* The caller has reserved room. */
static inline void ws_emit(ws_spans *spans, int32_t start, int32_t end) {
    assert(spans->count < spans->capacity);
    spans->starts[spans->count] = start;
    spans->ends[spans->count++] = end;
}

static inline bool ws_continues(uint8_t byte) { return (byte & 0xC0) == 0x80; }

/* Read the code point at data[*at] and move past it, never beyond `end` or U+10FFFF. */
static inline uint32_t ws_decode(const uint8_t *data, int32_t *at, int32_t end) {
    assert(0 <= *at && *at < end);
    const uint8_t *p = data + *at;
    int32_t left = end - *at;
    if (p[0] < 0x80) {
        *at += 1;
        return p[0];
    }
    if ((p[0] & 0xF0) == 0xE0 && left >= 3) {
        *at += 3;
        return (p[0] & 0x0Fu) << 12 | (p[1] & 0x3Fu) << 6 | (p[2] & 0x3Fu);
    }
    if (p[0] < 0xE0 && left >= 2) {
        *at += 2;
        return (p[0] & 0x1Fu) << 6 | (p[1] & 0x3Fu);
    }
    if (left >= 4) {
        uint32_t point = (p[0] & 0x07u) << 18 | (p[1] & 0x3Fu) << 12 | (p[2] & 0x3Fu) << 6 |
                         (p[3] & 0x3Fu);
        *at += 4;
        return point <= 0x10FFFF ? point : 0xFFFD;
    }
    *at += 1;
    return 0xFFFD;
}

static inline uint16_t ws_map(ws_char_map map, uint32_t point) {
    assert(point <= 0x10FFFF);
    return map.values[(size_t)map.blocks[point >> 7] << 7 | (point & 127)];
}

static inline bool ws_has_bit(const uint8_t *bits, size_t index) {
    return bits[index >> 3] >> (index & 7) & 1;
}

#endif
