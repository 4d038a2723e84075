#include "files/quoting.h"

#include <string.h>

static inline bool needs_escape(uint8_t byte) { return (byte < 0x20) | (byte == '"') | (byte == '\\'); }

/* The first byte from `at` on that needs an escape, or `size`. */
static size_t next_escape(const uint8_t *data, size_t at, size_t size) {
    for (; size - at >= 32; at += 32) {
        uint8_t any = 0; /* a loop with no exit, which the compiler turns into vector code */
        for (size_t k = 0; k < 32; k++) any |= needs_escape(data[at + k]);
        if (any) break;
    }
    while (at < size && !needs_escape(data[at])) at++;
    return at;
}

static uint8_t *put_escape(uint8_t *to, uint8_t byte) {
    static const char LETTERS[] = "btn\0fr", DIGITS[] = "0123456789abcdef";
    char letter = byte >= 0x20 ? (char)byte : byte >= '\b' && byte <= '\r' ? LETTERS[byte - '\b'] : 0;
    *to++ = '\\';
    if (letter) {
        *to = (uint8_t)letter;
        return to + 1;
    }
    memcpy(to, (char[]){'u', '0', '0', DIGITS[byte >> 4], DIGITS[byte & 15]}, 5);
    return to + 5;
}

size_t ws_quote_json(ws_texts strings, const int32_t *rows, size_t row_count, bool as_arrays,
                     uint8_t *first, int32_t *offsets) {
    const uint8_t *data = strings.data;
    size_t size = (size_t)strings.offsets[strings.rows], escape = next_escape(data, 0, size);
    uint8_t *to = first;
    offsets[0] = 0;
    for (size_t r = 0; r < row_count; r++) {
        if (as_arrays) *to++ = '[';
        for (int32_t k = rows[r], last = rows[r + 1]; k < last; k++) {
            size_t at = (size_t)strings.offsets[k], end = (size_t)strings.offsets[k + 1];
            *to++ = '"';
            while (escape < end) {
                memcpy(to, data + at, escape - at);
                to = put_escape(to + (escape - at), data[escape]);
                escape = next_escape(data, at = escape + 1, size);
            }
            if (end - at <= WS_COPY_SLACK && size - at >= WS_COPY_SLACK)
                memcpy(to, data + at, WS_COPY_SLACK);
            else if (end > at)
                memcpy(to, data + at, end - at);
            to += end - at;
            memcpy(to, "\",", 2);
            to += 2;
        }
        if (rows[r + 1] > rows[r]) to--; /* the last comma */
        if (as_arrays) *to++ = ']';
        offsets[r + 1] = (int32_t)(to - first);
    }
    return (size_t)(to - first);
}

size_t ws_quote_csv(ws_texts cells, const uint8_t special[256], const uint8_t *forced,
                    uint8_t *first, int32_t *offsets) {
    uint8_t *to = first;
    offsets[0] = 0;
    for (size_t r = 0; r < cells.rows; r++) {
        int32_t start = cells.offsets[r], end = cells.offsets[r + 1], at = start;
        while (at < end && !special[cells.data[at]]) at++;
        bool quoted = forced[r] || at < end;
        if (quoted) *to++ = '"';
        if (at > start) memcpy(to, cells.data + start, (size_t)(at - start));
        for (to += at - start; at < end; at++) {
            uint8_t byte = to[0] = to[1] = cells.data[at];
            to += 1 + (byte == '"');
        }
        if (quoted) *to++ = '"';
        offsets[r + 1] = (int32_t)(to - first);
    }
    return (size_t)(to - first);
}
