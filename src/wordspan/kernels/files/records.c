#include "files/records.h"

#include <string.h>

/* Where the byte next occurs, or `size`. */
static inline size_t find(const uint8_t *data, size_t from, size_t size, int byte) {
    const uint8_t *found = from < size ? memchr(data + from, byte, size - from) : NULL;
    return found ? (size_t)(found - data) : size;
}

ws_records ws_plain_records(const uint8_t *data, size_t size, uint8_t delimiter, int quote,
                            const uint8_t *fillers, bool one_column, int32_t *starts) {
    ws_records plain = {0}, seen = {0};
    /* The next of each mark. Each only moves forward, so the text is searched three times. */
    size_t lf = find(data, 0, size, '\n'), cr = find(data, 0, size, '\r');
    size_t mark = quote == WS_NO_QUOTE ? size : find(data, 0, size, quote);
    while (lf < size) {
        size_t start = seen.size, line = seen.lines;
        while (mark < lf) {
            if (cr < mark) return plain;
            bool opens = mark == start || data[mark - 1] == delimiter;
            mark = find(data, mark + 1, size, quote);
            if (!opens) continue;
            while (mark + 1 < size && data[mark + 1] == quote)
                mark = find(data, mark + 2, size, quote);
            if (mark + 1 >= size) return plain;
            uint8_t next = data[mark + 1];
            if (next != delimiter && next != '\n' && next != '\r') return plain;
            for (; lf < mark; lf = find(data, lf + 1, size, '\n')) seen.lines++;
            for (; cr < mark; cr = find(data, cr + 1, size, '\r'))
                seen.lines += data[cr + 1] != '\n';
            mark = find(data, mark + 1, size, quote);
        }
        if (lf == size || cr + 1 < lf) return plain;
        size_t end = cr < lf ? cr : lf, filled = start;
        while (filled < end && fillers[data[filled]]) filled++;
        if (filled == end && end > start && !one_column) return plain;
        if (end > start || one_column) starts[seen.rows++] = (int32_t)line;
        seen.joined |= seen.lines > line;
        seen.lines++;
        seen.size = lf + 1;
        if (end > start) plain = seen;
        if (cr < lf) cr = find(data, seen.size, size, '\r');
        lf = find(data, seen.size, size, '\n');
    }
    return plain;
}
