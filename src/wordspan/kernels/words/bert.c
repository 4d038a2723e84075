#include "words/subwords.h"

#define WINDOW 512

typedef struct {
    uint8_t room[WS_PREFIX_ROOM + WS_WORD_ROOM + WS_KEY_BYTES]; /* the prefix is written in before a piece */
    int32_t starts[WS_WORD_ROOM], ends[WS_WORD_ROOM]; /* the source of each byte */
    size_t size, characters;
    int32_t start, end;
    bool is_verbatim; /* byte k came from start + k, and `starts` and `ends` are not filled in */
    int role;
} word;

/* A span of a row, mapped through `plain`, and the places where its plain words stop. */
typedef struct {
    uint8_t text[WINDOW + WS_KEY_BYTES];
    int32_t start, stops[WINDOW + 1];
    size_t next, count;
} window;

typedef struct {
    ws_key key;
    uint32_t home; /* its first slot in the table of pieces */
    int32_t start, end, label, break_label; /* the last is for the byte after it */
} plain_word;

static inline uint8_t *text_of(word *w) { return w->room + WS_PREFIX_ROOM; }
static inline int role_of(uint32_t output) { return output >> 21 & 7; }
static inline uint32_t point_of(uint32_t output, uint32_t own) {
    return output & 0x1FFFFF ? output & 0x1FFFFF : own;
}

static inline void emit(ws_spans *out, int32_t start, int32_t end, int32_t label) {
    out->labels[out->count] = label;
    ws_emit(out, start, end);
}

enum { OPENS_PIECE = 1, IS_PIECE = 2 };

static inline uint32_t hash_on(uint32_t hash, uint8_t byte) { return (hash + byte) * 0x9E3779B1u; }
static inline uint32_t cell_of(uint32_t hash) { return hash >> (32 - WS_OPENING_BITS); }

static void note_piece(ws_bert *bert, const uint8_t *text, size_t size, bool goes_on) {
    uint32_t hash = hash_on(1, goes_on);
    for (size_t k = 1; k <= size; k++) {
        uint32_t cell = cell_of(hash = hash_on(hash, text[k - 1]));
        if (k == size || !ws_continues(text[k]))
            bert->openings[cell / 4] |= (uint8_t)((OPENS_PIECE | (k == size) * IS_PIECE) << cell % 4 * 2);
    }
}

/* Lists the ends of the pieces that may begin at `from`, and gives their number. */
static size_t likely_ends(const ws_bert *bert, const uint8_t *text, size_t from, size_t size,
                          uint16_t *ends) {
    size_t count = 0, last = size - from > bert->pieces->longest ? from + bert->pieces->longest : size;
    uint32_t hash = hash_on(1, from > 0);
    for (size_t to = from + 1; to <= last; to++) {
        uint32_t cell = cell_of(hash = hash_on(hash, text[to - 1]));
        if (to < size && ws_continues(text[to])) continue;
        unsigned bits = bert->openings[cell / 4] >> cell % 4 * 2;
        if (!(bits & OPENS_PIECE)) break;
        ends[count] = (uint16_t)to;
        count += (bits & IS_PIECE) != 0;
    }
    return count;
}

/* The longest piece first, again and again. False if some part has no piece. */
static bool emit_pieces(const ws_bert *bert, word *w, ws_spans *out) {
    uint8_t *text = text_of(w);
    uint16_t ends[WS_WORD_ROOM];
    for (size_t from = 0, to = 0; from < w->size; from = to) {
        size_t lead = from ? bert->prefix_size : 0, count = likely_ends(bert, text, from, w->size, ends);
        uint8_t *key = text + from - lead;
        memcpy(key, bert->prefix, lead);
        int32_t piece = -1;
        while (piece < 0 && count) {
            to = ends[--count];
            piece = ws_words_find(bert->pieces, key, lead + to - from, WS_KEY_BYTES);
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
    } else {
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
    if (!w->size) {
        w->start = start;
        w->is_verbatim = false;
    }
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
    w->start = at;
    w->end = end;
    w->is_verbatim = true;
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

static void fill_window(const ws_bert *bert, window *view, const uint8_t *data, int32_t at,
                        int32_t end) {
    int32_t size = end - at < WINDOW ? end - at : WINDOW;
    size_t count = 0;
    WS_UNROLL(4)
    for (int32_t k = 0; k < size; k++) {
        uint8_t mapped = view->text[k] = bert->plain[data[at + k]];
        view->stops[count] = at + k;
        count += !mapped;
    }
    view->stops[count] = end;
    view->start = at;
    view->next = 0;
    view->count = count + (at + size == end);
}

/* Each word that is one piece gets its label, and the others -1. In stages, as in words.c. */
static void label_words(const ws_words table, size_t limit, plain_word *words, size_t count) {
    for (plain_word *one = words; one < words + count; one++) {
        one->label = (int32_t)table.slots[one->home] - 1;
        WS_PREFETCH(table.keys + one->label + 1);
    }
    for (plain_word *one = words; one < words + count; one++) {
        bool fits = (size_t)(one->end - one->start) <= limit;
        one->label |= -(int32_t)!(fits & ws_same_key(table.keys[one->label + 1], one->key));
    }
}

/* An empty word stands between two breaks. */
static bool emit_words(const ws_bert *bert, word *w, const plain_word *words, size_t count,
                       ws_spans *out) {
    if (!ws_reserve(out, 2 * count)) return false;
    ws_spans spans = *out; /* a copy can stay in registers */
    for (const plain_word *one = words; one < words + count; one++) {
        if ((one->label >= 0) | (one->start == one->end)) {
            emit(&spans, one->start, one->end, one->label);
            spans.count -= one->start == one->end;
        } else {
            memcpy(text_of(w), &one->key, WS_KEY_BYTES);
            w->size = w->characters = (size_t)(one->end - one->start);
            w->start = one->start;
            w->end = one->end;
            w->is_verbatim = true;
            out->count = spans.count;
            if (!flush(bert, w, out) || !ws_reserve(out, 2 * count)) return false;
            spans = *out;
        }
        emit(&spans, one->end, one->end + 1, one->break_label);
        spans.count -= one->break_label == WS_SKIP;
    }
    out->count = spans.count;
    return true;
}

/* Most text is short ASCII words, spaces and punctuation, which need no rules. Takes all such
 * text from `at` on, and gives the place of the first that is not, or -1 without memory. */
static int32_t scan_plain(const ws_bert *bert, word *w, window *view, const uint8_t *data,
                          int32_t at, int32_t end, ws_spans *out) {
    plain_word words[WINDOW + 1];
    for (bool goes_on = true; goes_on && at < end;) {
        while (view->next < view->count && view->stops[view->next] < at) view->next++;
        if (view->next == view->count) fill_window(bert, view, data, at, end);
        const ws_words table = *bert->pieces;
        size_t count = 0, next = view->next, last = view->count;
        for (goes_on = next < last; goes_on && next < last; next += goes_on) {
            int32_t stop = view->stops[next], size = stop - at;
            uint8_t after = stop < end ? data[stop] : ' ';
            if (!(goes_on = size < WS_KEY_BYTES && bert->breaks[after])) break;
            ws_key key = ws_key_of(view->text + (at - view->start), (size_t)size, WS_KEY_BYTES);
            uint32_t home = ws_home(&table, key);
            WS_PREFETCH(table.slots + home);
            words[count++] = (plain_word){key, home, at, stop, -1, bert->alone[after]};
            at = stop + 1;
            if (WS_UNLIKELY(stop == end || bert->alone[after] == WS_GIVE_UP)) {
                words[count - 1].break_label = WS_SKIP;
                at = stop;
                goes_on = false;
            }
        }
        view->next = next;
        label_words(table, bert->limit, words, count);
        if (!emit_words(bert, w, words, count, out)) return -1;
    }
    return at;
}

static bool scan_row(const ws_bert *bert, word *w, const uint8_t *data, int32_t at, int32_t end,
                     ws_spans *out) {
    uint32_t last_class = 0;
    window view;
    view.next = view.count = 0;
    while (at < end) {
        if (!w->size && data[at] < 128) {
            int32_t stop = scan_plain(bert, w, &view, data, at, end, out);
            if (stop < 0 || stop == end) return stop == end;
            if (stop > at) {
                last_class = 0;
                at = stop;
            }
        }
        int32_t start = at, label, size;
        if (bert->opens_special[data[at]] && (size = match_special(bert, data + at, end - at, &label))) {
            at += size;
            last_class = 0;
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
            if (role == WS_MAY_COMPOSE || (mark_class && mark_class < last_class)) {
                w->size = w->characters = 0;
                return emit_label(out, start, at, WS_GIVE_UP);
            }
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
    for (size_t k = 0, lead = bert->prefix_size; k < bert->pieces->count; k++) {
        const uint8_t *text = bert->pieces->bytes + bert->pieces->offsets[k];
        size_t size = (size_t)(bert->pieces->offsets[k + 1] - bert->pieces->offsets[k]);
        note_piece(bert, text, size, false);
        if (size > lead && !memcmp(text, bert->prefix, lead))
            note_piece(bert, text + lead, size - lead, true);
    }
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
        bert->ends_word[byte] = bert->breaks[byte];
        if (bert->opens_special[byte]) continue;
        uint8_t text = (uint8_t)point;
        if (role == WS_SPACE && !bert->keep_spaces) bert->alone[byte] = WS_SKIP;
        if (role == WS_ALONE && point < 128 && bert->limit)
            bert->alone[byte] = ws_words_find(bert->pieces, &text, 1, 1);
        bert->plain[byte] = role == WS_PART && point < 128 ? text : 0;
    }
    for (uint32_t lead = 0xE0; bert->has_rules && lead < 0xF0; lead++) {
        uint32_t point = (lead & 15) << 12, last = point + 0x1000;
        for (; point < last; point++) {
            uint32_t rule = ws_map(bert->rule_of, point), first = bert->firsts[rule];
            if (bert->firsts[rule + 1] != first + 1 || role_of(bert->outputs[first]) != WS_ALONE) break;
        }
        bert->ends_word[lead] = point == last;
    }
}

bool ws_scan_bert(const void *tables, ws_texts texts, ws_spans *out) {
    const ws_bert *bert = tables;
    word w;
    memset(w.room, 0, sizeof w.room);
    w.size = w.characters = 0;
    w.role = WS_PART;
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

/* Behind the cache of subwords.c, a text is cut before each space and Han character, and on both
 * sides of a sign. A space stays with what follows it. */
static size_t find_words(const void *tables, const uint8_t *data, int32_t start, int32_t at,
                         int32_t end, int32_t *ends) {
    const ws_bert *bert = ((const ws_wordpiece *)tables)->bert;
    (void)start;
    size_t count = 0;
    for (at++; at < end && count < WS_PARTS; at++) {
        ends[count] = at;
        count += (bert->ends_word[data[at]] | bert->breaks[data[at - 1]]) & (data[at - 1] > ' ');
    }
    if (count < WS_PARTS) ends[count++] = end;
    return count;
}

static bool encode_word(const void *tables, const uint8_t *data, int32_t start, int32_t end,
                        bool is_whole, ws_spans *out) {
    (void)is_whole;
    const ws_wordpiece *model = tables;
    size_t first = out->count;
    word w;
    w.size = w.characters = 0;
    w.role = WS_PART;
    if (!scan_row(model->bert, &w, data, start, end, out)) return false;
    for (int32_t *label = out->labels + first; first < out->count; first++, label++)
        *label = *label < 0 ? WS_GIVE_UP : model->ids[*label];
    return true;
}

ws_model ws_wordpiece_model(const ws_wordpiece *wordpiece) {
    return (ws_model){wordpiece, encode_word, find_words, NULL, NULL};
}
