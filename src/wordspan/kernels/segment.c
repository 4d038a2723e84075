/* From a row's route to jieba's tokens. */
#include <string.h>

#include "chinese.h"

static void read_row(ws_row *row, int32_t at, int32_t end, const bool in_block[128]) {
    int32_t length = 0;
    while (at < end) {
        row->bytes[length] = at;
        uint32_t point = ws_decode(row->data, &at, end);
        bool inside = point < 128 ? in_block[point] : ws_is_han(point);
        row->units[length++] = (uint16_t)(point & -(uint32_t)inside);
    }
    row->bytes[length] = end;
    row->units[length] = row->units[length + 1] = 0;
    row->length = length;
}

static void emit_characters(ws_spans *out, const ws_row *row, int32_t from, int32_t to) {
    for (; from < to; from++) ws_emit_word(out, row, from, from + 1);
}

static void emit_han(const ws_segmenter *segmenter, const ws_row *row, int32_t from, int32_t to,
                     ws_spans *out) {
    const ws_lexicon *lexicon = &segmenter->lexicon;
    ws_viterbi(segmenter->hmm, row->units + from, to - from, row->states + from);
    for (int32_t at = from; at < to; at++) {
        bool ends = row->states[at] == WS_END || row->states[at] == WS_SINGLE;
        if (lexicon->header->force_splits && ends &&
            lexicon->marks[ws_entry_of(lexicon, row, from, at + 1)] & WS_FORCE_SPLIT) {
            emit_characters(out, row, from, at + 1);
        } else {
            ws_emit_word(out, row, from, at + 1);
            out->count -= !ends;
        }
        from = ends ? at + 1 : from;
    }
}

/* The end of the letters and digits at `at`, with a decimal part and a per cent sign. */
static int32_t skip_number_or_name(const uint16_t *units, int32_t at, int32_t to) {
    while (at < to && ws_is_alnum(units[at])) at++;
    if (at + 1 < to && units[at] == '.' && ws_is_digit(units[at + 1]))
        for (at++; at < to && ws_is_digit(units[at]);) at++;
    return at + (at < to && units[at] == '%');
}

/* Regroup two or more characters that the route left single. */
static void emit_unknown(const ws_segmenter *segmenter, const ws_row *row, int32_t from,
                         int32_t to, ws_spans *out) {
    const uint16_t *units = row->units;
    if (segmenter->lexicon.frequencies[ws_entry_of(&segmenter->lexicon, row, from, to)]) {
        emit_characters(out, row, from, to);
        return;
    }
    for (int32_t at = from; at < to; from = at) {
        if (ws_is_han(units[at])) {
            while (at < to && ws_is_han(units[at])) at++;
            emit_han(segmenter, row, from, at, out);
            continue;
        }
        if (ws_is_alnum(units[at]))
            at = skip_number_or_name(units, at, to);
        else
            while (at < to && !ws_is_han(units[at]) && !ws_is_alnum(units[at])) at++;
        ws_emit_word(out, row, from, at);
    }
}

static inline bool is_crlf(const ws_row *row, int32_t at) {
    return row->data[row->bytes[at]] == '\r' && at + 1 < row->length &&
           row->data[row->bytes[at + 1]] == '\n';
}

/* Whether the route leaves this character single, to be regrouped with its neighbours. */
static inline bool is_loose(const ws_row *row, int32_t at, bool hmm) {
    return (row->steps[at] == 1) & (hmm ? row->units[at] != 0 : ws_is_alnum(row->units[at]));
}

static void emit_route(const ws_segmenter *segmenter, const ws_row *row, ws_spans *out) {
    bool hmm = segmenter->hmm;
    row->steps[row->length] = 0;
    for (int32_t at = 0, to; at < row->length; at = to) {
        to = at + row->steps[at] + is_crlf(row, at);
        if (is_loose(row, at, hmm) & is_loose(row, at + 1, hmm)) {
            while (is_loose(row, to, hmm)) to++;
            if (hmm) {
                emit_unknown(segmenter, row, at, to, out);
                continue;
            }
        }
        ws_emit_word(out, row, at, to);
    }
}

bool ws_segment(const void *tables, ws_texts texts, ws_spans *out) {
    const ws_segmenter *segmenter = tables;
    bool in_block[128];
    for (uint32_t point = 0; point < 128; point++) in_block[point] = ws_is_alnum(point);
    for (const char *sign = "+#&._%-"; *sign; sign++) in_block[(int)*sign] = true;

    size_t room = ws_longest_row(texts) + 3;
    ws_row row = {.data = texts.data};
    row.scores = ws_allocate(room * (sizeof(double) + sizeof(int32_t) + 2 * sizeof(uint16_t) + 1));
    if (!row.scores) return false;
    row.bytes = (int32_t *)(row.scores + room);
    row.units = (uint16_t *)(row.bytes + room);
    row.steps = row.units + room;
    row.states = (uint8_t *)(row.steps + room);

    bool done = ws_reserve(out, (size_t)texts.offsets[texts.rows] / 3 + 1);
    for (size_t r = 0; done && r < texts.rows; r++) {
        read_row(&row, texts.offsets[r], texts.offsets[r + 1], in_block);
        done = ws_reserve(out, (size_t)row.length + 1);
        if (!done) break;
        ws_route(segmenter, &row);
        emit_route(segmenter, &row, out);
        out->rows[r + 1] = (int32_t)out->count;
    }
    ws_free(row.scores);
    return done;
}
