/* From a row's route to jieba's tokens. */
#include <string.h>

#include "chinese/chinese.h"

#define TEN 1, 1, 1, 1, 1, 1, 1, 1, 1, 1
#define ALPHABET TEN, TEN, 1, 1, 1, 1, 1, 1
#define ALNUM ['0'] = TEN, ['A'] = ALPHABET, ['a'] = ALPHABET
#define SIGNS ['+'] = 1, ['#'] = 1, ['&'] = 1, ['.'] = 1, ['_'] = 1
static const char IN_TAGGED_BLOCK[128] = {ALNUM, SIGNS};
static const char IN_BLOCK[128] = {ALNUM, SIGNS, ['%'] = 1, ['-'] = 1};

/* Several rows are routed as one text, so that short ones also keep many look-ups under way. */
#define BATCH_PLACES 2048

/* Add a row to the batch, and after it a place outside the blocks. */
static void read_row(ws_row *batch, int32_t at, int32_t end, const char in_block[128]) {
    const uint8_t *data = batch->data;
    int32_t *bytes = batch->bytes, length = batch->length;
    uint16_t *units = batch->units;
    while (at < end) {
        bytes[length] = at;
        uint32_t point = ws_decode(data, &at, end);
        bool inside = point < 128 ? in_block[point] : ws_is_han(point);
        units[length++] = (uint16_t)(point & -(uint32_t)inside);
    }
    bytes[length] = end;
    units[length] = units[length + 1] = 0;
    batch->length = length + 1;
}

/* jieba keeps CR LF together. Few texts have it, so it is not asked about at each token. */
static void join_line_ends(ws_row *row) {
    size_t size = (size_t)(row->bytes[row->length] - row->bytes[0]);
    if (!size || !memchr(row->data + row->bytes[0], '\r', size)) return;
    for (int32_t at = 0; at < row->length; at++) row->steps[at] += ws_is_crlf(row, at);
}

static ws_row row_at(const ws_row *batch, int32_t first, int32_t length) {
    return (ws_row){batch->data,          length,      batch->scores,
                    batch->bytes + first, batch->cuts, batch->units + first,
                    batch->steps + first, batch->states};
}

/* Each cut_ function writes the ends of its tokens at `cut`, and gives the place after them. */

static int32_t *cut_characters(int32_t from, int32_t to, int32_t *cut) {
    while (from < to) *cut++ = ++from;
    return cut;
}

static int32_t *cut_han(const ws_segmenter *segmenter, const ws_row *row, int32_t from, int32_t to,
                        int32_t *cut) {
    const ws_lexicon *lexicon = &segmenter->lexicon;
    ws_viterbi(segmenter->hmm, row->units + from, to - from, row->states + from);
    for (int32_t at = from; at < to; at++) {
        bool ends = (row->states[at] == WS_END) | (row->states[at] == WS_SINGLE);
        if (lexicon->header->force_splits && ends &&
            lexicon->marks[ws_entry_of(lexicon, row, from, at + 1)] & WS_FORCE_SPLIT)
            cut = cut_characters(from, at, cut);
        *cut = at + 1;
        cut += ends;
        from = ends ? at + 1 : from;
    }
    return cut;
}

/* The end of the letters and digits at `at`, with a decimal part and a per cent sign. */
static int32_t skip_number_or_name(const uint16_t *units, int32_t at, int32_t to) {
    while (at < to && ws_is_alnum(units[at])) at++;
    if (at + 1 < to && units[at] == '.' && ws_is_digit(units[at + 1]))
        for (at++; at < to && ws_is_digit(units[at]);) at++;
    return at + (at < to && units[at] == '%');
}

/* Regroup two or more characters that the route left single. */
static int32_t *cut_unknown(const ws_segmenter *segmenter, const ws_row *row, int32_t from,
                            int32_t to, int32_t *cut) {
    const uint16_t *units = row->units;
    if (ws_is_word(&segmenter->lexicon, row, from, to)) return cut_characters(from, to, cut);
    for (int32_t at = from; at < to; from = at) {
        if (ws_is_han(units[at])) {
            while (at < to && ws_is_han(units[at])) at++;
            cut = cut_han(segmenter, row, from, at, cut);
            continue;
        }
        if (ws_is_alnum(units[at]))
            at = skip_number_or_name(units, at, to);
        else
            while (at < to && !ws_is_han(units[at]) && !ws_is_alnum(units[at])) at++;
        *cut++ = at;
    }
    return cut;
}

static int32_t *cut_route(const ws_segmenter *segmenter, const ws_row *row, int32_t *cut) {
    bool hmm = segmenter->hmm;
    for (int32_t at = 0, to; at < row->length; at = to) {
        to = at + row->steps[at];
        if (ws_is_loose(row, at, hmm) & ws_is_loose(row, at + 1, hmm)) {
            while (ws_is_loose(row, to, hmm)) to++;
            if (hmm) {
                cut = cut_unknown(segmenter, row, at, to, cut);
                continue;
            }
        }
        *cut++ = to;
    }
    return cut;
}

/* In search mode a word comes after the words of two and of three characters inside it. */
static void emit_parts(const ws_lexicon *lexicon, const ws_row *row, int32_t from, int32_t to,
                       ws_spans *out) {
    for (int32_t size = 2; size <= 3 && size < to - from; size++)
        for (int32_t at = from; at + size <= to; at++)
            if (ws_is_word(lexicon, row, at, at + size)) ws_emit_word(out, row, at, at + size, 0);
}

static bool emit_row(const ws_segmenter *segmenter, ws_row *row, ws_spans *out) {
    if (segmenter->mode == WS_FULL) return ws_emit_full(segmenter, row, out);
    bool search = segmenter->mode == WS_SEARCH;
    if (!ws_reserve(out, (size_t)row->length * (search ? 2 : 1))) return false;
    join_line_ends(row);
    if (segmenter->mode == WS_TAGGED) return ws_emit_tagged(segmenter, row, out);
    int32_t from = 0, *last = cut_route(segmenter, row, row->cuts);
    for (const int32_t *cut = row->cuts; cut < last; from = *cut++) {
        if (search) emit_parts(&segmenter->lexicon, row, from, *cut, out);
        ws_emit(out, row->bytes[from], row->bytes[*cut]);
    }
    return true;
}

/* Gives the first row that is left, or 0 when memory runs out. */
static size_t cut_batch(const ws_segmenter *segmenter, ws_texts texts, size_t first, ws_row *batch,
                        ws_spans *out) {
    const char *in_block = segmenter->mode == WS_TAGGED ? IN_TAGGED_BLOCK : IN_BLOCK;
    size_t end = first;
    /* Until a row is cut, its entry in `out->rows` holds where the next begins in the batch. */
    for (batch->length = 0; end < texts.rows && batch->length < BATCH_PLACES; end++) {
        /* Places are counted in 32 bits, so a huge row begins a batch of its own. */
        if (end > first && texts.offsets[end + 1] - texts.offsets[end] > INT32_MAX / 2) break;
        read_row(batch, texts.offsets[end], texts.offsets[end + 1], in_block);
        out->rows[end + 1] = batch->length;
    }
    if (segmenter->mode != WS_FULL) ws_route(segmenter, batch);
    for (int32_t at = 0; first < end; first++) {
        ws_row row = row_at(batch, at, out->rows[first + 1] - at - 1);
        if (!emit_row(segmenter, &row, out)) return 0;
        at = out->rows[first + 1];
        out->rows[first + 1] = (int32_t)out->count;
    }
    return end;
}

bool ws_segment(const void *tables, ws_texts texts, ws_spans *out) {
    size_t room = ws_longest_row(texts) + 3 + (texts.rows > 1 ? BATCH_PLACES : 0);
    ws_row row = {.data = texts.data};
    row.scores = ws_allocate(room * (sizeof(double) + 2 * sizeof(int32_t) + 2 * sizeof(uint16_t) + 1));
    if (!row.scores) return false;
    row.bytes = (int32_t *)(row.scores + room);
    row.cuts = row.bytes + room;
    row.units = (uint16_t *)(row.cuts + room);
    row.steps = row.units + room;
    row.states = (uint8_t *)(row.steps + room);

    bool done = ws_reserve(out, (size_t)texts.offsets[texts.rows] / 3 + 1);
    for (size_t r = 0; done && r < texts.rows;) {
        r = cut_batch(tables, texts, r, &row, out);
        done = r != 0;
    }
    ws_free(row.scores);
    return done;
}
