#include "bert.h"

#define WINDOW 1024

typedef struct {
    uint8_t room[WS_PREFIX_ROOM + WS_WORD_ROOM + WS_KEY_BYTES]; /* the prefix is written in before a piece */
    int32_t starts[WS_WORD_ROOM], ends[WS_WORD_ROOM]; /* the source of each byte */
    size_t size, characters;
    int32_t start, end;
    bool is_verbatim; /* byte k came from start + k, and `starts` and `ends` are not filled in */
    int role;
    uint8_t window[WINDOW + WS_KEY_BYTES]; /* a stretch of the row, mapped through `plain` */
    int32_t window_start, window_end;
} word;

static inline uint8_t *text_of(word *w) { return w->room + WS_PREFIX_ROOM; }
static inline int role_of(uint32_t output) { return output >> 21 & 7; }
static inline uint32_t point_of(uint32_t output, uint32_t own) {
    return output & 0x1FFFFF ? output & 0x1FFFFF : own;
}

static inline void emit(ws_spans *out, int32_t start, int32_t end, int32_t label) {
    out->labels[out->count] = label;
    ws_emit(out, start, end);
}

/* The longest piece first, again and again. False if some part has no piece. */
static bool emit_pieces(const ws_bert *bert, word *w, ws_spans *out) {
    uint8_t *text = text_of(w);
    for (size_t from = 0, to; from < w->size; from = to) {
        size_t lead = from ? bert->prefix_size : 0;
        uint8_t *key = text + from - lead;
        memcpy(key, bert->prefix, lead);
        int32_t piece = -1;
        to = from + bert->pieces->longest < w->size ? from + bert->pieces->longest : w->size;
        for (; to > from; to--) {
            if (to < w->size && ws_continues(text[to])) continue;
            if ((piece = ws_words_find(bert->pieces, key, lead + to - from, WS_KEY_BYTES)) >= 0) break;
        }
        if (piece < 0) return false;
        if (w->is_verbatim)
            emit(out, w->start + (int32_t)from, w->start + (int32_t)to, piece);
        else
            emit(out, w->starts[from], w->ends[to - 1], piece);
    }
    return true;
}

static inline bool flush(const ws_bert *bert, word *w, ws_spans *out) {
    if (!w->size) return true;
    if (!ws_reserve(out, WS_WORD_ROOM + 2)) return false;
    size_t before = out->count;
    int32_t label;
    if (!bert->collects && (bert->limit_in_characters ? w->characters : w->size) > bert->limit) {
        label = bert->unknown;
    } else if (w->size > WS_WORD_ROOM) {
        label = WS_GIVE_UP;
    } else if (bert->collects) {
        if ((label = ws_words_add(bert->pieces, text_of(w), w->size, WS_KEY_BYTES)) < 0) return false;
    } else if ((label = ws_words_find(bert->pieces, text_of(w), w->size, WS_KEY_BYTES)) < 0) {
        if (emit_pieces(bert, w, out)) before = SIZE_MAX;
        label = bert->unknown;
    }
    if (before != SIZE_MAX) {
        out->count = before;
        emit(out, w->start, w->end, label);
    }
    w->size = w->characters = 0;
    return true;
}

static inline void append(word *w, uint32_t point, int32_t start, int32_t end) {
    static const uint8_t LEADS[5] = {0, 0, 0xC0, 0xE0, 0xF0};
    int size = 1 + (point > 0x7F) + (point > 0x7FF) + (point > 0xFFFF);
    if (!w->size) w->start = start, w->is_verbatim = false;
    for (int k = 0; k < size; k++, w->size++) {
        if (w->size >= WS_WORD_ROOM) continue;
        uint32_t bits = point >> 6 * (size - 1 - k);
        text_of(w)[w->size] = (uint8_t)(k ? 0x80 | (bits & 63) : LEADS[size] | bits);
        w->starts[w->size] = start;
        w->ends[w->size] = end;
    }
    w->characters++;
    w->end = end;
}

static bool emit_verbatim(const ws_bert *bert, word *w, const uint8_t *data, int32_t at,
                          int32_t end, ws_spans *out) {
    w->size = (size_t)(end - at);
    w->start = at, w->end = end, w->is_verbatim = true;
    for (int32_t k = at; k < end; k++) w->characters += !ws_continues(data[k]);
    if (w->size && w->size <= WS_WORD_ROOM) memcpy(text_of(w), data + at, w->size);
    return flush(bert, w, out);
}

/* The size of the special token at `text`, or 0. */
static int32_t match_special(const ws_bert *bert, const uint8_t *text, int32_t left,
                             int32_t *label) {
    for (size_t k = 0; k < bert->specials.count; k++) {
        int32_t size = bert->specials.ends[k] - bert->specials.starts[k];
        *label = bert->special_labels[k];
        if (size <= left && !memcmp(bert->specials.data + bert->specials.starts[k], text, size))
            return size;
    }
    int32_t size = 7;
    if (!bert->keep_unused || left < size || memcmp(text, "[unused", size)) return 0;
    while (size < left && text[size] >= '0' && text[size] <= '9') size++;
    *label = WS_AS_WORD;
    return size > 7 && size < left && text[size] == ']' ? size + 1 : 0;
}

static bool emit_label(ws_spans *out, int32_t start, int32_t end, int32_t label) {
    if (!ws_reserve(out, 1)) return false;
    emit(out, start, end, label);
    return true;
}

/* How many bytes come before the first zero, up to 16. */
static inline int32_t leading_nonzero(const uint8_t *bytes) {
    uint64_t halves[2];
    memcpy(halves, bytes, sizeof halves);
    for (int k = 0; k < 2; k++)
        halves[k] = (halves[k] - 0x0101010101010101ull) & ~halves[k] & 0x8080808080808080ull;
    int32_t low = halves[0] ? __builtin_ctzll(halves[0]) / 8 : 8;
    int32_t high = halves[1] ? __builtin_ctzll(halves[1]) / 8 : 8;
    return low + (high & -(low / 8));
}

/* Most text is short ASCII words, spaces and punctuation, which need no rules. Takes all such
 * text from `at` on, and gives the place of the first that is not, or -1 without memory. */
static int32_t scan_plain(const ws_bert *bert, word *w, const uint8_t *data, int32_t at, int32_t end,
                          ws_spans *out) {
    for (;;) {
        if (at >= end) return end;
        if (at + WS_KEY_BYTES > w->window_end && w->window_end < end) {
            int32_t size = end - at < WINDOW ? end - at : WINDOW;
            for (int32_t k = 0; k < size; k++) w->window[k] = bert->plain[data[at + k]];
            memset(w->window + size, 0, WS_KEY_BYTES);
            w->window_start = at, w->window_end = at + size;
        }
        const uint8_t *text = w->window + (at - w->window_start);
        int32_t size = leading_nonzero(text), stop = at + size;
        uint8_t next = stop < end ? data[stop] : ' ';
        if (size == WS_KEY_BYTES || !bert->breaks[next]) return at;
        if (!ws_reserve(out, 2)) return -1;
        int32_t label = ws_words_find(bert->pieces, text, (size_t)size, WS_KEY_BYTES);
        if ((label < 0 || (size_t)size > bert->limit) & (size > 0)) {
            memcpy(text_of(w), text, WS_KEY_BYTES);
            w->size = w->characters = (size_t)size;
            w->start = at, w->end = stop, w->is_verbatim = true;
            if (!flush(bert, w, out)) return -1;
        } else {
            emit(out, at, stop, label);
            out->count -= !size;
        }
        if (stop == end || bert->alone[next] == WS_GIVE_UP) return stop;
        emit(out, stop, stop + 1, bert->alone[next]);
        out->count -= bert->alone[next] == WS_SKIP;
        at = stop + 1;
    }
}

static bool scan_row(const ws_bert *bert, word *w, const uint8_t *data, int32_t at, int32_t end,
                     ws_spans *out) {
    uint32_t last_class = 0;
    w->window_end = at;
    while (at < end) {
        if (!w->size && data[at] < 128) {
            int32_t stop = scan_plain(bert, w, data, at, end, out);
            if (stop < 0 || stop == end) return stop == end;
            if (stop > at) last_class = 0, at = stop;
        }
        int32_t start = at, label, size;
        if (bert->opens_special[data[at]] && (size = match_special(bert, data + at, end - at, &label))) {
            at += size, last_class = 0;
            if (!flush(bert, w, out)) return false;
            if (label == WS_AS_WORD ? !emit_verbatim(bert, w, data, start, at, out)
                                    : !emit_label(out, start, at, label))
                return false;
            continue;
        }
        uint32_t point = ws_decode(data, &at, end), rule = ws_map(bert->rule_of, point);
        for (uint32_t k = bert->firsts[rule]; k < bert->firsts[rule + 1]; k++) {
            uint32_t output = bert->outputs[k], mark_class = output >> 24;
            int role = role_of(output);
            /* Normalization would reorder or compose these, which no rule for one can say. */
            if (role == WS_MAY_COMPOSE || (mark_class && mark_class < last_class))
                return w->size = w->characters = 0, emit_label(out, start, at, WS_GIVE_UP);
            last_class = mark_class;
            if (role != w->role && !flush(bert, w, out)) return false;
            w->role = role;
            if (role != WS_SPACE || bert->keep_spaces) append(w, point_of(output, point), start, at);
            if (role == WS_ALONE && !flush(bert, w, out)) return false;
        }
    }
    return flush(bert, w, out);
}

void ws_bert_prepare(ws_bert *bert) {
    bert->opens_special['['] = bert->keep_unused;
    for (size_t k = 0; k < bert->specials.count; k++)
        bert->opens_special[bert->specials.data[bert->specials.starts[k]]] = true;
    for (int byte = 0; byte < 256; byte++) bert->alone[byte] = WS_GIVE_UP;
    for (uint32_t byte = 0; bert->has_rules && byte < 128; byte++) {
        uint32_t rule = ws_map(bert->rule_of, byte);
        if (bert->firsts[rule + 1] != bert->firsts[rule] + 1) continue;
        uint32_t output = bert->outputs[bert->firsts[rule]], point = point_of(output, byte);
        int role = role_of(output);
        bert->breaks[byte] = role == WS_SPACE || role == WS_ALONE;
        if (bert->opens_special[byte]) continue;
        uint8_t text = (uint8_t)point;
        if (role == WS_SPACE && !bert->keep_spaces) bert->alone[byte] = WS_SKIP;
        if (role == WS_ALONE && point < 128 && bert->limit)
            bert->alone[byte] = ws_words_find(bert->pieces, &text, 1, 1);
        bert->plain[byte] = role == WS_PART && point < 128 ? text : 0;
    }
}

bool ws_scan_bert(const void *tables, ws_texts texts, ws_spans *out) {
    const ws_bert *bert = tables;
    word w;
    memset(w.room, 0, sizeof w.room);
    w.size = w.characters = 0, w.role = WS_PART;
    if (!ws_reserve(out, (size_t)texts.offsets[texts.rows] / 3 + WS_WORD_ROOM + 1)) return false;
    for (size_t r = 0; r < texts.rows; r++) {
        int32_t start = texts.offsets[r], end = texts.offsets[r + 1];
        if (bert->has_rules ? !scan_row(bert, &w, texts.data, start, end, out)
                            : !emit_verbatim(bert, &w, texts.data, start, end, out))
            return false;
        out->rows[r + 1] = (int32_t)out->count;
    }
    return true;
}
