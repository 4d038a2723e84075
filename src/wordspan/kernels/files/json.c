#include "files/json.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST = 48, LONGEST_NUMBER = 300, EXACT_DIGITS = 15, FEW_KEYS = 16 };

/* Each function that reads gives the position after what it read, or NULL if that is not valid. */
typedef const uint8_t *position;

typedef struct {
    position data, end;
    ws_json_children out;
    size_t children, keys;
} parser;

static inline position read_hex(position at, position end, uint32_t *point) {
    if (end - at < 4) return NULL;
    uint32_t value = 0, bad = 0;
    for (int k = 0; k < 4; k++) {
        uint32_t byte = at[k];
        bad |= (byte - '0' > 9) & ((byte | 32) - 'a' > 5);
        value = value << 4 | ((byte & 15) + 9 * (byte >> 6));
    }
    *point = value;
    return bad ? NULL : at + 4;
}

/* `at` is at the backslash. */
static inline position read_escape(position at, position end, uint32_t *point) {
    static const uint8_t meanings[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                          ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};
    uint32_t low;
    if (end - at < 2) return NULL;
    if (at[1] != 'u') return (*point = meanings[at[1]]) ? at + 2 : NULL;
    at = read_hex(at + 2, end, point);
    if (!at || (*point & 0xF800) != 0xD800) return at;
    if (*point >= 0xDC00 || end - at < 2 || at[0] != '\\' || at[1] != 'u') return NULL;
    at = read_hex(at + 2, end, &low);
    if (!at || (low & 0xFC00) != 0xDC00) return NULL;
    *point = 0x10000 + ((*point & 0x3FF) << 10 | (low & 0x3FF));
    return at;
}

static inline uint8_t *put_utf8(uint8_t *to, uint32_t point) {
    static const uint8_t leads[] = {0, 0xC0, 0xE0, 0xF0};
    int later = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    *to++ = leads[later] | point >> 6 * later;
    while (later--) *to++ = 0x80 | (point >> 6 * later & 63);
    return to;
}

/* Stops at a quote, a backslash, a control character or the end. Takes eight bytes at a time. */
static inline position skip_plain(position at, position end) {
    const uint64_t ones = 0x0101010101010101;
    for (uint64_t word; end - at >= 8; at += 8) {
        memcpy(&word, at, 8);
        uint64_t borrows = ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones);
        uint64_t found = (borrows | (word - ones * ' ')) & ~word & ones * 0x80;
        if (found) return at + ws_trailing_zeros(found) / 8;
    }
    while (at < end && *at != '"' && *at != '\\' && *at >= ' ') at++;
    return at;
}

static inline position read_string(position at, position end) {
    uint32_t point;
    for (at++;;) {
        at = skip_plain(at, end);
        if (at == end || *at < ' ') return NULL;
        if (*at == '"') return at + 1;
        while (at < end && *at == '\\')
            if (!(at = read_escape(at, end, &point))) return NULL;
    }
}

static inline position read_digits(position at, position end) {
    position start = at;
    while (at < end && *at >= '0' && *at <= '9') at++;
    return at > start ? at : NULL;
}

static position read_number(position start, position end, uint8_t *kind) {
    position digits = start + (*start == '-'), at = read_digits(digits, end);
    if (!at || (*digits == '0' && at - digits > 1)) return NULL;
    bool is_odd = at - digits > EXACT_DIGITS || (*digits == '0' && digits > start);
    *kind = is_odd ? WS_JSON_ODD_INTEGER : WS_JSON_INTEGER;
    if (at < end && *at == '.') {
        *kind = WS_JSON_FLOAT;
        if (!(at = read_digits(at + 1, end))) return NULL;
    }
    if (at < end && (*at | 32) == 'e') {
        *kind = WS_JSON_FLOAT;
        at += end - at > 1 && (at[1] == '+' || at[1] == '-') ? 2 : 1;
        if (!(at = read_digits(at, end))) return NULL;
    }
    return at - start > LONGEST_NUMBER ? NULL : at;
}

static inline position read_word(position at, position end, const char *word) {
    size_t size = strlen(word);
    return (size_t)(end - at) >= size && !memcmp(at, word, size) ? at + size : NULL;
}

static inline position skip_spaces(position at, position end) {
    while (at < end && (*at == ' ' || *at == '\t')) at++;
    return at;
}

/* FNV-1a over a valid string's UTF-8, so that two spellings of a key get one hash. */
static uint64_t hash_key(position at, position end) {
    uint64_t hash = 0xCBF29CE484222325;
    while (at && at < end) {
        uint8_t bytes[4] = {*at}, *last = bytes + 1;
        uint32_t point = 0;
        if (*at != '\\') at++;
        else if ((at = read_escape(at, end, &point))) last = put_utf8(bytes, point);
        for (uint8_t *byte = bytes; byte < last; byte++) hash = (hash ^ *byte) * 0x100000001B3;
    }
    return hash;
}

static int compare_hashes(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static bool has_repeat(uint64_t *hashes, size_t count) {
    bool is_sorted = count > FEW_KEYS;
    if (is_sorted) qsort(hashes, count, sizeof *hashes, compare_hashes);
    for (size_t k = 1; k < count; k++)
        for (size_t other = is_sorted ? k - 1 : 0; other < k; other++)
            if (hashes[other] == hashes[k]) return true;
    return false;
}

static position read_value(parser *p, position at, int depth, uint8_t *kind);

static position read_children(parser *p, position at, int depth) {
    position end = p->end;
    uint8_t closing = *at == '{' ? '}' : ']', kind;
    size_t first_key = p->keys;
    at = skip_spaces(at + 1, end);
    if (at < end && *at == closing) return at + 1;
    for (;; at = skip_spaces(at + 1, end)) {
        position key = at, key_end = at;
        if (closing == '}') {
            if (at == end || *at != '"' || !(key_end = read_string(at, end))) return NULL;
            p->out.key_hashes[p->keys++] = hash_key(key + 1, key_end - 1);
            at = skip_spaces(key_end, end);
            if (at == end || *at != ':') return NULL;
            at = skip_spaces(at + 1, end);
        }
        position start = at;
        if (!(at = read_value(p, at, depth + 1, &kind))) return NULL;
        if (depth == 0) {
            size_t child = p->children++;
            p->out.key_starts[child] = key - p->data;
            p->out.key_ends[child] = key_end - p->data;
            p->out.starts[child] = start - p->data;
            p->out.ends[child] = at - p->data;
            p->out.kinds[child] = kind;
        }
        at = skip_spaces(at, end);
        if (at == end || *at != ',') break;
    }
    if (at == end || *at != closing) return NULL;
    if (has_repeat(p->out.key_hashes + first_key, p->keys - first_key)) return NULL;
    p->keys = first_key;
    return at + 1;
}

static position read_value(parser *p, position at, int depth, uint8_t *kind) {
    if (at == p->end || depth > DEEPEST) return NULL;
    switch (*at) {
    case '"': *kind = WS_JSON_STRING; return read_string(at, p->end);
    case '{': *kind = WS_JSON_OBJECT; return read_children(p, at, depth);
    case '[': *kind = WS_JSON_ARRAY; return read_children(p, at, depth);
    case 't': *kind = WS_JSON_BOOL; return read_word(at, p->end, "true");
    case 'f': *kind = WS_JSON_BOOL; return read_word(at, p->end, "false");
    case 'n': *kind = WS_JSON_NULL; return read_word(at, p->end, "null");
    default: return read_number(at, p->end, kind);
    }
}

bool ws_json_split(ws_slices values, ws_json_children out) {
    parser p = {.data = values.data, .out = out};
    out.firsts[0] = 0;
    for (size_t k = 0; k < values.count; k++) {
        p.end = values.data + values.ends[k];
        position at = skip_spaces(values.data + values.starts[k], p.end);
        out.parent_kinds[k] = WS_JSON_BLANK;
        if (at < p.end) {
            at = read_value(&p, at, 0, &out.parent_kinds[k]);
            if (!at || skip_spaces(at, p.end) != p.end) return false;
        }
        out.firsts[k + 1] = p.children;
    }
    return true;
}

void ws_json_unquote(ws_slices strings, uint8_t *start, int32_t *offsets) {
    uint8_t *to = start;
    uint32_t point;
    offsets[0] = 0;
    for (size_t k = 0; k < strings.count; offsets[++k] = to - start) {
        if (strings.ends[k] - strings.starts[k] < 2) continue;
        position at = strings.data + strings.starts[k] + 1;
        position end = strings.data + strings.ends[k] - 1;
        while (at && at < end) {
            if (*at != '\\') {
                position escape = memchr(at, '\\', end - at);
                size_t size = (escape ? escape : end) - at;
                memcpy(to, at, size);
                to += size;
                at += size;
            } else if ((at = read_escape(at, end, &point))) {
                to = put_utf8(to, point);
            }
        }
    }
}

void ws_json_compact(ws_slices values, uint8_t *start, int32_t *offsets) {
    uint8_t *to = start;
    uint32_t point;
    offsets[0] = 0;
    for (size_t k = 0; k < values.count; offsets[++k] = to - start) {
        position at = values.data + values.starts[k], end = values.data + values.ends[k];
        for (bool in_string = false; at < end;) {
            if (*at != '\\') {
                in_string ^= *at == '"';
                if (in_string || (*at != ' ' && *at != '\t')) *to++ = *at;
                at++;
                continue;
            }
            position next = read_escape(at, end, &point);
            if (!next) break;
            if (point >= ' ' && point != '"' && point != '\\') to = put_utf8(to, point);
            else while (at < next) *to++ = *at++;
            at = next;
        }
    }
}
