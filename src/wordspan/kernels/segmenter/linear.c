/* Cutting text with a linear model. Short rows are laid end to end with spaces between them, so
 * that each pass over the characters is a long and simple loop. */
#include <string.h>

#include "vector/vector.h"

#define BATCH 2048
#define SURE (1 << 20) /* beyond any sum of weights */

/* The characters of some rows. Each array has an entry for each. */
typedef struct {
    int32_t *bytes;
    uint32_t *points; /* with their types in the highest bits */
    int16_t *scores;  /* a pair for each, WS_REACH characters later; it takes over from `points` */
    uint16_t *units, *shapes;
    uint8_t *marks;
    size_t count;
} batch;

#define TYPE_SHIFT (32 - WS_TYPE_BITS)

static inline uint32_t traits_of(const ws_linear *model, uint32_t point) {
    return model->characters[(size_t)model->blocks[point >> 7] << 7 | (point & 127)];
}

static void add_spaces(const ws_linear *model, int32_t at, batch *text) {
    for (size_t end = text->count + WS_REACH, q = text->count; q < end; text->count = ++q) {
        text->bytes[q] = at;
        text->points[q] = ' ';
        text->marks[q] = WS_CUT;
        text->units[q] = (uint16_t)traits_of(model, ' ');
    }
}

static void add_row(const ws_linear *tables, const uint8_t *data, int32_t at, int32_t end,
                    batch *text) {
    const ws_linear model = *tables; /* copies, which the stores below cannot change */
    const batch to = *text;
    size_t q = to.count;
    for (uint32_t cell = 0; at < end; q++) {
        to.bytes[q] = at;
        uint32_t point = ws_decode(data, &at, end), traits = traits_of(&model, point);
        to.units[q] = (uint16_t)traits;
        to.points[q] = point | traits >> 16 << TYPE_SHIFT;
        cell = model.guards[(cell >> 2) + (traits >> (16 + WS_TYPE_BITS))];
        to.marks[q] = cell & 3;
        if ((cell & 3) == WS_GLUE_TWO) to.marks[q] = to.marks[q - 1] = WS_GLUE;
    }
    text->count = q;
}

static void score(const ws_linear *model, const batch *text) {
    const size_t count = text->count;
    /* What starts in the last spaces and goes on past them reaches no word. No n-gram has the
     * unit 0xFFFF, whereas zeros would make it look like a shorter one. */
    memset(text->units + count, 0xFF, 4 * sizeof *text->units);
    memset(text->points + count, 0, 2 * sizeof *text->points);
    const uint32_t *restrict points = text->points;
    uint16_t *restrict shapes = text->shapes;
    for (size_t q = 0; q < count; q++) {
        uint32_t one = points[q], two = points[q + 1], three = points[q + 2];
        shapes[q] = (uint16_t)(one >> TYPE_SHIFT << 8 | two >> TYPE_SHIFT << 5 |
                               three >> TYPE_SHIFT << 2 | (three == two) << 1 | (three == one));
    }
    memset(text->scores, 0, (2 * count + WS_LANES) * sizeof *text->scores);
    for (size_t q = 0; q < count; q += WS_BLOCK)
        ws_active->sum_weights(model, text->units + q, text->shapes + q,
                               count - q < WS_BLOCK ? count - q : WS_BLOCK, text->scores + 2 * q);
}

static inline int32_t positive(int32_t value) { return value > 0 ? value : 0; }

/* Viterbi's algorithm. `gain` is the best score with a cut here, less the best without one. */
static void choose_cuts(const batch *text) {
    static const int32_t FORCED[4] = {0, -SURE, SURE, 0};
    const int16_t *scores = text->scores + 2 * WS_REACH;
    uint8_t *marks = text->marks;
    const size_t count = text->count;
    int32_t carried = 0;
    for (size_t q = WS_REACH; q < count; q++) {
        int32_t gain = carried + (scores[2 * q] + FORCED[marks[q] & 3]);
        int32_t alone = gain + scores[2 * q + 1];
        marks[q] = (uint8_t)((gain > 0) | (alone > 0) << 1);
        carried = positive(alone) - positive(gain);
    }
    uint32_t cuts = 1;
    for (size_t q = count; q-- > WS_REACH;) marks[q] = (uint8_t)(cuts = marks[q] >> cuts & 1);
}

static void emit_words(const batch *text, size_t first, size_t end, ws_spans *out) {
    const batch from = *text;
    int32_t *starts = out->starts, *ends = out->ends, start = from.bytes[first];
    size_t count = out->count;
    for (size_t q = first; q < end; q++) {
        bool is_lone_space = from.marks[q] & (from.shapes[q] >> (2 + 2 * WS_TYPE_BITS) == 0);
        int32_t next = from.bytes[q + 1], is_end = from.marks[q + 1];
        starts[count] = start;
        ends[count] = next;
        count += (size_t)(is_end & !is_lone_space);
        start += (next - start) & -is_end;
    }
    out->count = count;
}

bool ws_cut_words(const void *tables, ws_texts texts, ws_spans *out) {
    const ws_linear *model = tables;
    size_t room = ws_longest_row(texts) + BATCH + 2 * WS_LANES, kept = 0;
    int32_t *memory = ws_allocate(13 * room);
    if (!memory) return false;
    uint16_t *halves = (uint16_t *)(memory + 2 * room);
    batch text = {memory, (uint32_t *)(memory + room), (int16_t *)(memory + room),
                  halves, halves + room, (uint8_t *)(halves + 2 * room), 0};
    for (size_t from = 0, to = 0; from < texts.rows; from = to) {
        text.count = 0;
        for (add_spaces(model, 0, &text); to < texts.rows && text.count < BATCH; to++) {
            size_t first = text.count;
            add_row(model, texts.data, texts.offsets[to], texts.offsets[to + 1], &text);
            ws_marked_row row = {texts.data, text.bytes + first, text.marks + first,
                                 (int32_t)(text.count - first)};
            add_spaces(model, texts.offsets[to + 1], &text);
            ws_guard_urls(row);
            if (model->user_words.header) ws_guard_words(&model->user_words, row);
            kept = ws_guard_kept(model, kept, row);
            out->rows[to + 1] = row.length; /* until its words are known */
        }
        score(model, &text);
        choose_cuts(&text);
        if (!ws_reserve(out, text.count)) {
            ws_free(memory);
            return false;
        }
        for (size_t r = from, first = WS_REACH; r < to; r++) {
            size_t end = first + (size_t)out->rows[r + 1];
            emit_words(&text, first, end, out);
            out->rows[r + 1] = (int32_t)out->count;
            first = end + WS_REACH;
        }
    }
    ws_free(memory);
    return true;
}
