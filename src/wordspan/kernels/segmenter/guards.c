/* Spans that the linear model may not cut: URLs, user words and kept patterns. */
#include <string.h>

#include "segmenter/linear.h"

/* An edge that lies inside a grapheme or a word stays glued. */
static void protect(ws_marked_row row, int32_t from, int32_t to) {
    if (from >= to) return;
    memset(row.marks + from + 1, WS_GLUE, (size_t)(to - from - 1));
    if (row.marks[from] != WS_GLUE) row.marks[from] = WS_CUT;
    if (row.marks[to] != WS_GLUE) row.marks[to] = WS_CUT;
}

/* The first byte of a character, which is the character if it is ASCII. */
static uint8_t lead(ws_marked_row row, int32_t at) {
    return at >= 0 && at < row.length ? row.data[row.bytes[at]] : 0;
}

static bool is_word_or(uint8_t byte, const char *others) {
    bool is_alnum = (unsigned)(byte - '0') < 10 || (unsigned)((byte | 32) - 'a') < 26;
    return is_alnum || byte == '_' || (byte && strchr(others, byte));
}

/* Where `prefix` ends if it stands at `at`, in any case; else 0. */
static int32_t after(ws_marked_row row, int32_t at, const char *prefix) {
    for (; *prefix; prefix++, at++)
        if ((lead(row, at) | (*prefix >= 'a' ? 32 : 0)) != *prefix) return 0;
    return at;
}

/* Whether `sign` stands next to `neighbour`, on that side, in any case. */
static bool has_pair(ws_marked_row row, char sign, char neighbour, int side) {
    const uint8_t *at = row.data + row.bytes[0], *last = row.data + row.bytes[row.length] - 1;
    while (++at < last && (at = memchr(at, sign, (size_t)(last - at))))
        if ((at[side] | 32) == neighbour) return true;
    return false;
}

void ws_guard_urls(ws_marked_row row) {
    if (row.length < 5 || !(has_pair(row, ':', '/', 1) || has_pair(row, '.', 'w', -1))) return;
    for (int32_t at = 0; at < row.length; at++) {
        int32_t body = 0, end = 0;
        uint8_t first = lead(row, at) | 32;
        if (first == 'h') body = after(row, at, "http://") + after(row, at, "https://");
        if (first == 'f') body = after(row, at, "ftp://");
        if (first == 'w' && !is_word_or(lead(row, at - 1), "")) body = after(row, at, "www.");
        for (; body && is_word_or(lead(row, body), "-.~:/?#[]@!$&'()*+,;=%"); body++)
            if (is_word_or(lead(row, body), "/#=%~-")) end = body + 1;
        if (end) {
            protect(row, at, end);
            at = end - 1;
        }
    }
}

void ws_guard_words(const ws_lexicon *words, ws_marked_row row) {
    for (int32_t at = 0; at < row.length; at++) {
        int32_t end = 0;
        uint32_t node = 0;
        for (int32_t to = at; to < row.length && row.marks[at] != WS_GLUE;) {
            int32_t byte = row.bytes[to++];
            node = ws_follow(words, node, ws_decode(row.data, &byte, row.bytes[to]));
            if (!node) break;
            if (ws_entry(words, node) && row.marks[to] != WS_GLUE) end = to;
        }
        if (end) {
            protect(row, at, end);
            at = end - 1;
        }
    }
}

/* Takes the kept spans from number `first` on that start in this row, and gives the next one. */
size_t ws_guard_kept(const ws_linear *model, size_t first, ws_marked_row row) {
    int32_t at = 0;
    for (; first < model->kept_count && model->kept[2 * first] < row.bytes[row.length]; first++) {
        while (at < row.length && row.bytes[at] < model->kept[2 * first]) at++;
        int32_t from = at;
        while (at < row.length && row.bytes[at] < model->kept[2 * first + 1]) at++;
        protect(row, from, at);
    }
    return first;
}
