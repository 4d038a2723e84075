/* The patterns, spelt out for one word at a time. vector/word_masks.h calls this for what its bit
 * masks leave in doubt. */
#include <string.h>

#include "vector/vector.h"

typedef struct {
    ws_char_map traits;
    const uint8_t *data;
    int32_t end;
} text;

enum { KINDS = WS_IS_LETTER | WS_IS_NUMBER | WS_IS_SPACE, AT_END = 255 };

/* The traits of the character at *at, which moves past it. */
static inline unsigned read_traits(text t, int32_t *at) {
    return *at < t.end ? ws_map(t.traits, ws_decode(t.data, at, t.end)) : AT_END;
}

/* The end of the run of characters whose traits among `mask` are `wanted`. */
static inline int32_t run_end(text t, int32_t at, unsigned mask, unsigned wanted) {
    for (int32_t next = at; next < t.end && (read_traits(t, &next) & mask) == wanted;) at = next;
    return at;
}

static inline bool ends_line(uint8_t byte) { return byte == '\n' || byte == '\r'; }

/* The end of 's, 't, 'm, 'd, 'll, 've or 're at `at`, or else `at`. */
static inline int32_t contraction_end(text t, int32_t at, bool in_any_case) {
    if (t.end - at < 2 || t.data[at] != '\'') return at;
    uint8_t fold = in_any_case ? 0x20 : 0, third = t.end - at > 2 ? t.data[at + 2] : 0;
    uint8_t one = t.data[at + 1] | fold, two = third | fold;
    if (one == 's' || one == 't' || one == 'm' || one == 'd') return at + 2;
    bool is_long_s = in_any_case && t.data[at + 1] == 0xC5 && third == 0xBF;
    bool is_pair = (one == 'l' && two == 'l') || ((one == 'v' || one == 'r') && two == 'e');
    return is_long_s || is_pair ? at + 3 : at;
}

/* A run of spaces leaves its last one to the word that follows. */
static int32_t spaces_end(const ws_word_rules *rules, text t, int32_t start) {
    int32_t at = start, last = start, after_line = start;
    for (int32_t next = at; next < t.end && read_traits(t, &next) & WS_IS_SPACE; at = next) {
        last = at;
        if (ends_line(t.data[at])) after_line = next;
    }
    if (at == t.end && rules->keeps_last_run) return at;
    if (after_line > start && rules->family != WS_GPT2) return after_line;
    return at == t.end || last == start ? at : last;
}

static int32_t gpt2_word_end(const ws_word_rules *rules, text t, int32_t start) {
    int32_t at = contraction_end(t, start, false);
    if (at > start) return at;
    at += t.data[at] == ' ';
    unsigned kind = read_traits(t, &at) & KINDS;
    return kind & WS_IS_SPACE ? spaces_end(rules, t, start) : run_end(t, at, KINDS, kind);
}

/* Upper letters, and then at least one lower letter, which may be one of those. Without one, this
 * gives `start`, and the end of the upper letters in *upper_end. */
static inline int32_t cased_end(text t, int32_t start, int32_t *upper_end) {
    int32_t at = start, after_lower = start;
    for (int32_t next = at; next < t.end; at = next) {
        unsigned traits = read_traits(t, &next);
        if ((traits & (WS_IS_UPPER | WS_IS_LOWER)) == WS_IS_LOWER)
            return run_end(t, next, WS_IS_LOWER, WS_IS_LOWER);
        if (!(traits & WS_IS_UPPER)) break;
        if (traits & WS_IS_LOWER) after_lower = next;
    }
    *upper_end = at;
    return after_lower;
}

/* The end of o200k's word of letters, or `start`. They begin at `first`, after any one sign. */
static int32_t o200k_letters_end(text t, int32_t start, int32_t first, unsigned sign_traits) {
    int32_t upper_end = first, unused, end = cased_end(t, first, &upper_end);
    if (end == first && first > start && sign_traits & WS_IS_LOWER)
        end = cased_end(t, start, &unused); /* a mark may be the sign, or the letter */
    else if (end == first && (end = upper_end) == first)
        return start;
    return contraction_end(t, end, true);
}

int32_t ws_word_end(const ws_word_rules *rules, const uint8_t *data, int32_t start, int32_t end) {
    assert(start < end);
    text t = {rules->traits, data, end};
    if (rules->family == WS_GPT2) return gpt2_word_end(rules, t, start);
    int32_t second = start, at;
    unsigned traits = read_traits(t, &second);
    if (traits & WS_IS_NUMBER) {
        at = second;
        for (int count = 1; count < rules->most_digits && at < end; count++)
            if (read_traits(t, &second) & WS_IS_NUMBER)
                at = second;
            else
                break;
        return at;
    }
    int32_t first = traits & WS_IS_LETTER || ends_line(data[start]) ? start : second;
    if (rules->family == WS_O200K) {
        if ((at = o200k_letters_end(t, start, first, traits)) > start) return at;
    } else {
        if ((at = contraction_end(t, start, true)) > start) return at;
        if ((at = run_end(t, first, WS_IS_LETTER, WS_IS_LETTER)) > first) return at;
    }
    first = start + (data[start] == ' ');
    if ((at = run_end(t, first, KINDS, 0)) == first) {
        at = spaces_end(rules, t, start);
        return at > start ? at : second; /* only a wrong table could leave it at the start */
    }
    while (at < end && (ends_line(data[at]) || (data[at] == '/' && rules->family == WS_O200K))) at++;
    return at;
}

bool ws_scan_words(const void *rules, ws_texts texts, ws_spans *out) {
    int32_t size = texts.offsets[texts.rows];
    if (!ws_reserve(out, (size_t)size / 2)) return false; /* growing it later would copy it */
    for (size_t r = 0; r < texts.rows; r++) {
        for (int32_t at = texts.offsets[r], end = texts.offsets[r + 1]; at < end;) {
            if (!ws_reserve(out, WS_WORDS_AT_ONCE + 2 * 64)) return false;
            int32_t *ends = out->ends + out->count, *starts = out->starts + out->count;
            size_t count = ws_active->split_words(rules, texts.data, size, at, end, ends);
            starts[0] = at;
            memcpy(starts + 1, ends, (count - 1) * sizeof *ends);
            at = ends[count - 1];
            out->count += count;
        }
        out->rows[r + 1] = (int32_t)out->count;
    }
    return true;
}
