#include "base/layout.h"

#include <string.h>

/* The last segment that begins at or before `at`. Positions mostly rise, so the search starts at
 * the segment of the position before, and widens its steps from there. */
static inline size_t segment_at(ws_alignment map, size_t guess, int32_t at) {
    size_t low = guess, high = guess + 1;
    for (size_t step = 1; low && map.edges[low] > at; step *= 2) {
        high = low;
        low = low > step ? low - step : 0;
    }
    for (size_t step = 1; high < map.count && map.edges[high] <= at; step *= 2) {
        low = high;
        high = map.count - high > step ? high + step : map.count;
    }
    while (high - low > 1) {
        size_t middle = low + (high - low) / 2;
        if (map.edges[middle] <= at) low = middle; else high = middle;
    }
    return low;
}

/* Sums are unsigned, so that a wrong map cannot overflow. */
static inline int32_t shifted(int32_t base, int32_t at, int32_t edge) {
    return (int32_t)((uint32_t)base + (uint32_t)at - (uint32_t)edge);
}

static inline int32_t first_at(ws_alignment map, size_t k, int32_t at) {
    return map.lasts[k] == WS_COPIED ? shifted(map.firsts[k], at, map.edges[k]) : map.firsts[k];
}

void ws_locate(ws_alignment map, const int32_t *starts, const int32_t *ends, size_t count,
               int32_t *firsts, int32_t *lasts) {
    for (size_t n = 0, k = 0; n < count; n++) {
        k = segment_at(map, k, starts[n]);
        firsts[n] = first_at(map, k, starts[n]);
        k = segment_at(map, k, shifted(ends[n], 0, 1));
        lasts[n] = map.lasts[k] == WS_COPIED ? first_at(map, k, ends[n]) : map.lasts[k];
    }
}

static inline size_t put(ws_alignment out, size_t at, int32_t edge, int32_t first, int32_t last) {
    if (at < out.count) {
        out.edges[at] = edge;
        out.firsts[at] = first;
        out.lasts[at] = last;
    }
    return at + 1;
}

size_t ws_copy_segments(ws_alignment map, ws_parts parts, ws_alignment out) {
    size_t made = 0, k = 0;
    int32_t size = 0; /* of the new text so far */
    for (size_t n = 0; n < parts.count; n++) {
        int32_t start = parts.starts[n], end = parts.ends[n];
        if (parts.sizes[n] > 0) {
            made = put(out, made, size, parts.firsts[n], parts.lasts[n]);
            size = shifted(size, parts.sizes[n], 0);
        } else if (parts.sizes[n] == WS_COPIED && start < end) {
            k = segment_at(map, k, start);
            made = put(out, made, size, first_at(map, k, start), map.lasts[k]);
            while (k + 1 < map.count && map.edges[k + 1] < end) {
                k++;
                made = put(out, made, shifted(size, map.edges[k], start), map.firsts[k], map.lasts[k]);
            }
            size = shifted(size, end, start);
        }
    }
    return made;
}

void ws_ranges(const int32_t *firsts, const int32_t *rows, size_t row_count, int32_t *out) {
    for (size_t r = 0; r < row_count; r++)
        for (int32_t k = rows[r], first = firsts[r], edge = k, end = rows[r + 1]; k < end; k++)
            out[k] = shifted(first, k, edge);
}

void ws_cover(const int32_t *rows, size_t row_count, const int32_t *starts, const int32_t *ends,
              int32_t *firsts, int32_t *lasts) {
    for (size_t r = 0; r < row_count; r++) {
        uint32_t first = UINT32_MAX; /* which is -1, and so loses to every real start */
        int32_t last = -1;
        for (int32_t k = rows[r]; k < rows[r + 1]; k++) {
            first = (uint32_t)starts[k] < first ? (uint32_t)starts[k] : first;
            last = ends[k] > last ? ends[k] : last;
        }
        firsts[r] = (int32_t)first;
        lasts[r] = last;
    }
}

#define ONES 0x0101010101010101ull

/* For each eight bytes of text, how many bytes that continue a character come before them, and
 * before each of them. */
typedef struct {
    uint32_t before;
    uint8_t within[8];
} block;

static block *count_continuations(const uint8_t *data, size_t size) {
    block *blocks = ws_allocate((size / 8 + 1) * sizeof(block));
    uint32_t seen = 0;
    for (size_t at = 0; blocks && at <= size; at += 8) {
        uint64_t bytes = 0;
        if (size - at >= 8) memcpy(&bytes, data + at, 8);
        else if (size > at) memcpy(&bytes, data + at, size - at);
        uint64_t sums = (bytes >> 7 & ~(bytes >> 6) & ONES) * ONES, within = sums << 8;
        blocks[at / 8].before = seen;
        memcpy(blocks[at / 8].within, &within, 8);
        seen += (uint32_t)(sums >> 56);
    }
    return blocks;
}

static inline uint32_t characters_before(const block *blocks, uint32_t at) {
    return at - blocks[at / 8].before - blocks[at / 8].within[at % 8];
}

static void row_positions(const block *blocks, uint32_t first, uint32_t size, const int32_t *from,
                          int32_t count, int64_t *to) {
    uint32_t base = blocks ? characters_before(blocks, first) : 0;
    if (!blocks || characters_before(blocks, first + size) - base == size) {
        for (int32_t k = 0; k < count; k++) {
            uint32_t at = (uint32_t)from[k] - first;
            to[k] = at <= size ? (int32_t)at : -1;
        }
        return;
    }
    for (int32_t k = 0; k < count; k++) {
        uint32_t at = (uint32_t)from[k];
        to[k] = at - first <= size ? (int64_t)(characters_before(blocks, at) - base) : -1;
    }
}

bool ws_positions(ws_texts texts, const int32_t *rows, const int32_t *starts, const int32_t *ends,
                  bool in_characters, int64_t *row_starts, int64_t *row_ends) {
    size_t size = (size_t)texts.offsets[texts.rows];
    block *blocks = in_characters ? count_continuations(texts.data, size) : NULL;
    if (in_characters && !blocks) return false;
    for (size_t r = 0; r < texts.rows; r++) {
        uint32_t first = (uint32_t)texts.offsets[r], length = (uint32_t)texts.offsets[r + 1] - first;
        int32_t at = rows[r], count = rows[r + 1] - at;
        if (!count) continue;
        row_positions(blocks, first, length, starts + at, count, row_starts + at);
        row_positions(blocks, first, length, ends + at, count, row_ends + at);
    }
    ws_free(blocks);
    return true;
}
