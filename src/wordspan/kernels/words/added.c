/* A model's added tokens, as tokenizers/subword/added_tokens.py defines them. */
#include "words/subwords.h"

/* The next place where a token may begin, or `end`. */
static int32_t next_opening(const ws_added *added, const uint8_t *data, int32_t at, int32_t end) {
    if (added->only_opener >= 0) {
        const uint8_t *found = memchr(data + at, added->only_opener, (size_t)(end - at));
        return found ? (int32_t)(found - data) : end;
    }
    for (uint16_t two; at + 1 < end; at++) {
        memcpy(&two, data + at, sizeof two);
        if (added->opens[two]) break;
    }
    return at;
}

/* Whether the character that begins at *at is in `bits`; if so, *at moves past it. */
static bool step_over(const uint8_t *bits, const uint8_t *data, int32_t *at, int32_t end) {
    int32_t next = *at;
    if (next >= end || !ws_has_bit(bits, ws_decode(data, &next, end))) return false;
    *at = next;
    return true;
}

/* The same for the character that ends at *at. */
static bool step_back(const uint8_t *bits, const uint8_t *data, int32_t *at, int32_t first) {
    if (*at <= first) return false;
    int32_t before = *at - 1;
    while (before > first && *at - before < 4 && ws_continues(data[before])) before--;
    if (!step_over(bits, data, &(int32_t){before}, *at)) return false;
    *at = before;
    return true;
}

bool ws_find_added(const void *tables, ws_texts texts, ws_spans *out) {
    const ws_added *added = tables;
    const uint8_t *data = texts.data;
    for (size_t r = 0; r < texts.rows; r++) {
        int32_t first = texts.offsets[r], last = texts.offsets[r + 1], done = first, spaces = first;
        for (int32_t at = first; at < last && (at = next_opening(added, data, at, last)) < last;) {
            int32_t start = at, to = at++;
            uint32_t node = 0, entry = 0;
            while (to < last && !ws_continues(data[start]) &&
                   (node = ws_follow(&added->texts, node, ws_decode(data, &to, last))))
                if (ws_entry(&added->texts, node)) {
                    entry = ws_entry(&added->texts, node);
                    at = to;
                }
            ws_added_token token = added->tokens[entry];
            int32_t end = at;
            if (token.id < 0 ||
                (token.single_word && (step_back(added->word_bits, data, &(int32_t){start}, first) ||
                                       step_over(added->word_bits, data, &(int32_t){end}, last))))
                continue;
            while (token.lstrip && step_back(added->space_bits, data, &start, done)) {}
            if (token.lstrip && start < done) start = done;
            if (token.rstrip && end < spaces) end = spaces; /* those were stepped over before */
            while (token.rstrip && step_over(added->space_bits, data, &end, last)) spaces = end;
            if (!ws_reserve(out, 1)) return false;
            if (start < end) ws_emit_piece(out, start, end, token.id);
            done = end;
        }
        out->rows[r + 1] = (int32_t)out->count;
    }
    return true;
}
