#include "files/records.h"

#include <string.h>

typedef enum { NEXT_CELL, RECORD_ENDS, BAD_QUOTE, TEXT_ENDS } cell_end;

typedef struct {
    const uint8_t *data;
    size_t size, at;
    ws_dialect dialect;
    uint8_t *cells; /* NULL if cells are only passed over */
    size_t written;
    /* The next place of each mark, or `size`. Each only moves on, so the text is searched once. */
    size_t next_newline, next_escape;
    /* A quote that is open at a line end before this place is known to end badly. Without this,
     * each of many such lines would be followed to that same end. */
    size_t bad_until;
} parser;

size_t ws_count_byte(const uint8_t *data, size_t size, uint8_t byte) {
    size_t count = 0;
    for (size_t at = 0; at < size;) {
        size_t end = size - at < 224 ? size : at + 224;
        uint8_t in_part = 0; /* narrow, so that the compiler counts a whole vector at once */
        for (; at < end; at++) in_part += data[at] == byte;
        count += in_part;
    }
    return count;
}

static inline size_t find(const parser *p, size_t from, size_t to, int byte) {
    if (byte == WS_NO_MARK || from >= to) return to;
    const uint8_t *found = memchr(p->data + from, byte, to - from);
    return found ? (size_t)(found - p->data) : to;
}

static inline size_t next(const parser *p, size_t *known, int byte) {
    if (*known < p->at) *known = find(p, p->at, p->size, byte);
    return *known;
}

static inline void copy_to(parser *p, size_t end) {
    if (p->cells) memcpy(p->cells + p->written, p->data + p->at, end - p->at);
    p->written += end - p->at;
    p->at = end;
}

/* Drop the mark at this place and keep the byte after it. The text ends in no mark. */
static inline void unescape(parser *p, size_t mark) {
    copy_to(p, mark);
    p->at++;
    copy_to(p, mark + 2);
}

static cell_end bare_cell(parser *p) {
    while (p->at < p->size) {
        size_t newline = next(p, &p->next_newline, p->dialect.newline);
        size_t escape = next(p, &p->next_escape, p->dialect.escape);
        size_t end = find(p, p->at, newline < escape ? newline : escape, p->dialect.delimiter);
        if (end == escape) {
            unescape(p, escape);
            continue;
        }
        size_t last = end;
        while (end == newline && last > p->at && p->data[last - 1] == '\r') last--;
        copy_to(p, last);
        p->at = end + 1;
        return end == newline ? RECORD_ENDS : NEXT_CELL;
    }
    return TEXT_ENDS;
}

static cell_end after_closing_quote(parser *p) {
    if (p->data[p->at] == p->dialect.delimiter) {
        p->at++;
        return NEXT_CELL;
    }
    while (p->data[p->at] == '\r' && p->dialect.newline != '\r') p->at++;
    return p->data[p->at++] == p->dialect.newline ? RECORD_ENDS : BAD_QUOTE;
}

static cell_end quoted_cell(parser *p) {
    p->at++;
    for (;;) {
        size_t escape = next(p, &p->next_escape, p->dialect.escape);
        size_t end = escape;
        if (p->at < p->bad_until && next(p, &p->next_newline, p->dialect.newline) < end)
            end = p->next_newline;
        size_t mark = find(p, p->at, end, p->dialect.quote);
        if (mark == p->size) return TEXT_ENDS;
        if (mark == end && end != escape) return BAD_QUOTE;
        if (mark == escape || p->data[mark + 1] == p->dialect.quote) {
            unescape(p, mark);
            continue;
        }
        copy_to(p, mark);
        p->at++;
        return after_closing_quote(p);
    }
}

/* The place after the first line end that is not escaped. */
static size_t after_line(const parser *p, size_t at) {
    while (at < p->size && p->data[at] != p->dialect.newline)
        at += 1 + (p->data[at] == p->dialect.escape);
    return at < p->size ? at + 1 : p->size;
}

static bool is_blank(const parser *p, size_t start) {
    for (size_t at = start; at < p->at; at++) {
        uint8_t byte = p->data[at];
        if (byte != p->dialect.delimiter && byte != ' ' && (byte < '\t' || byte > '\r')) return false;
    }
    return true;
}

size_t ws_split_records(const uint8_t *data, size_t size, ws_dialect dialect, bool is_last,
                        ws_records out) {
    assert(!size || data[size - 1] == dialect.newline);
    parser p = {.data = data, .size = size, .dialect = dialect, .cells = out.cells};
    p.next_newline = find(&p, 0, size, dialect.newline);
    p.next_escape = find(&p, 0, size, dialect.escape);
    size_t records = 0;
    out.starts[0] = out.lines[0] = out.first_cells[0] = 0;
    if (out.cells) out.cell_offsets[0] = 0;
    while (p.at < size) {
        size_t start = p.at, written = p.written, cells = (size_t)out.first_cells[records];
        size_t first_newline = next(&p, &p.next_newline, dialect.newline);
        size_t first_escape = next(&p, &p.next_escape, dialect.escape);
        cell_end ending = NEXT_CELL;
        while (ending == NEXT_CELL) {
            while (dialect.is_spaced && data[p.at] == ' ') p.at++;
            ending = data[p.at] == dialect.quote ? quoted_cell(&p) : bare_cell(&p);
            if (ending > RECORD_ENDS) break;
            cells++;
            if (out.cells) out.cell_offsets[cells] = (int32_t)p.written;
        }
        if (ending == TEXT_ENDS && !is_last) break;
        if (ending != RECORD_ENDS) {
            size_t bad_end = ending == TEXT_ENDS ? size : p.at;
            while (bad_end > start && data[bad_end - 1] != dialect.newline) bad_end--;
            if (bad_end > p.bad_until) p.bad_until = bad_end;
            p.at = after_line(&p, start);
            p.next_newline = first_newline;
            p.next_escape = first_escape;
            p.written = written;
            cells = (size_t)out.first_cells[records];
        }
        size_t later_lines = ws_count_byte(data + first_newline + 1, p.at - first_newline - 1,
                                           dialect.newline);
        out.flags[records] = ending != RECORD_ENDS ? WS_BAD_QUOTE : is_blank(&p, start) * WS_BLANK;
        records++;
        out.starts[records] = (int32_t)p.at;
        out.lines[records] = out.lines[records - 1] + 1 + (int32_t)later_lines;
        out.first_cells[records] = (int32_t)cells;
    }
    return records;
}
