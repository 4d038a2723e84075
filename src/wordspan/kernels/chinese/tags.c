/* Words with parts of speech, equal to jieba.posseg. */
#include <math.h>

#include "chinese/chinese.h"

#define EACH(state, set)                                                                           \
    for (int part_ = 0; part_ < 4; part_++)                                                        \
        for (uint64_t rest_ = (set).bits[part_], state;                                            \
             rest_ && (state = 64 * part_ + ws_trailing_zeros(rest_), true); rest_ &= rest_ - 1)

static const double NEVER = -3.14e100;

static inline ws_states both(ws_states one, ws_states other) {
    for (int k = 0; k < 4; k++) one.bits[k] &= other.bits[k];
    return one;
}

static inline bool is_empty(ws_states set) {
    return !(set.bits[0] | set.bits[1] | set.bits[2] | set.bits[3]);
}

bool ws_tagger_fits(const ws_tagger *tagger, size_t size) {
    if (size < sizeof *tagger) return false;
    size_t emissions = (size - sizeof *tagger) / sizeof(double), needed = 0;
    for (size_t han = 0; han < WS_HAN_COUNT; han++) {
        if (tagger->han[han].first_emission != needed) return false;
        for (int k = 0; k < 4; k++) needed += ws_count_bits(tagger->han[han].emitting.bits[k]);
    }
    return needed == emissions;
}

static void look_up_emissions(const ws_tagger *tagger, const ws_tagger_char *han, ws_states states,
                              double *emissions) {
    const double *next = tagger->emissions + han->first_emission;
    EACH(state, states) emissions[state] = NEVER;
    EACH(state, han->emitting) emissions[state] = *next++;
}

/* The likeliest states of a run of Han characters. On a tie jieba takes the later state. */
static bool viterbi(const ws_tagger *tagger, const uint16_t *units, int32_t length, uint8_t *path) {
    uint8_t (*before)[WS_TAG_STATES] = ws_allocate((size_t)length * WS_TAG_STATES);
    if (!before) return false;
    double buffers[2][WS_TAG_STATES], *scores = buffers[0], emissions[WS_TAG_STATES];
    ws_states states = tagger->han[units[0] - WS_HAN_FIRST].allowed;
    look_up_emissions(tagger, &tagger->han[units[0] - WS_HAN_FIRST], states, emissions);
    EACH(state, states) scores[state] = tagger->start[state] + emissions[state];
    for (int32_t at = 1; at < length; at++) {
        const ws_tagger_char *han = &tagger->han[units[at] - WS_HAN_FIRST];
        ws_states expected = {{0}};
        uint8_t latest = 0;
        EACH(state, states) {
            for (int k = 0; k < 4; k++) expected.bits[k] |= tagger->following[state].bits[k];
            if (!is_empty(tagger->following[state])) latest = (uint8_t)state;
        }
        ws_states now = both(han->allowed, expected);
        if (is_empty(now)) now = is_empty(expected) ? han->allowed : expected;
        double *next = buffers[at & 1];
        look_up_emissions(tagger, han, now, emissions);
        EACH(state, now) {
            next[state] = -INFINITY;
            before[at][state] = latest;
        }
        EACH(from, states) {
            if (scores[from] == -INFINITY) continue;
            ws_states reached = both(tagger->following[from], now);
            EACH(state, reached) {
                double score = scores[from] + tagger->transition[from][state] + emissions[state];
                uint8_t better = -(uint8_t)(score >= next[state]);
                before[at][state] = (uint8_t)((from & better) | (before[at][state] & ~better));
                next[state] = score > next[state] ? score : next[state];
            }
        }
        scores = next;
        states = now;
    }
    double best = -INFINITY;
    path[length - 1] = 0;
    EACH(state, states) if (scores[state] >= best) {
        best = scores[state];
        path[length - 1] = state;
    }
    for (int32_t at = length - 1; at > 0; at--) path[at - 1] = before[at][path[at]];
    ws_free(before);
    return true;
}

static bool emit_han(const ws_tagger *tagger, const ws_row *row, int32_t from, int32_t to,
                     ws_spans *out) {
    if (!viterbi(tagger, row->units + from, to - from, row->states + from)) return false;
    int32_t begin = from, rest = from;
    for (int32_t at = from; at < to; at++) {
        int state = row->states[at], place = tagger->place[state];
        if (place == WS_BEGIN) begin = at;
        if (place == WS_END || place == WS_SINGLE)
            ws_emit_word(out, row, place == WS_END ? begin : at, rest = at + 1, tagger->tag[state]);
    }
    if (rest < to) ws_emit_word(out, row, rest, to, tagger->tag[row->states[rest]]);
    return true;
}

static inline bool is_numeric(uint32_t unit) { return ws_is_digit(unit) || unit == '.'; }
static inline bool is_sign(uint32_t u) { return !ws_is_han(u) && !ws_is_alnum(u) && u != '.'; }

static bool emit_unknown(const ws_tagger *tagger, const ws_row *row, int32_t at, int32_t to,
                         ws_spans *out) {
    const uint16_t *units = row->units;
    for (int32_t from = at; at < to; from = at) {
        if (ws_is_han(units[at])) {
            while (at < to && ws_is_han(units[at])) at++;
            if (!emit_han(tagger, row, from, at, out)) return false;
        } else if (is_numeric(units[at])) {
            while (at < to && is_numeric(units[at])) at++;
            ws_emit_word(out, row, from, at, WS_TAG_NUMBER);
        } else if (ws_is_alnum(units[at])) {
            while (at < to && ws_is_alnum(units[at])) at++;
            ws_emit_word(out, row, from, at, WS_TAG_ENGLISH);
        } else {
            while (at < to && is_sign(units[at])) at++;
            ws_emit_word(out, row, from, at, WS_TAG_NONE);
        }
    }
    return true;
}

static void emit_known(const ws_lexicon *lexicon, const ws_row *row, int32_t from, int32_t to,
                       ws_spans *out) {
    uint32_t mark = lexicon->marks[ws_entry_of(lexicon, row, from, to)];
    ws_emit_word(out, row, from, to, (int32_t)(mark & ~WS_FORCE_SPLIT));
}

bool ws_emit_tagged(const ws_segmenter *segmenter, const ws_row *row, ws_spans *out) {
    const ws_lexicon *lexicon = &segmenter->lexicon;
    bool hmm = segmenter->tagger;
    for (int32_t at = 0, to; at < row->length; at = to) {
        to = at + row->steps[at];
        if (!ws_is_loose(row, at, hmm)) {
            emit_known(lexicon, row, at, to, out);
            continue;
        }
        while (ws_is_loose(row, to, hmm)) to++;
        if (!hmm)
            ws_emit_word(out, row, at, to, WS_TAG_ENGLISH);
        else if (to - at == 1 || ws_is_word(lexicon, row, at, to))
            for (; at < to; at++) emit_known(lexicon, row, at, at + 1, out);
        else if (!emit_unknown(segmenter->tagger, row, at, to, out))
            return false;
    }
    return true;
}
