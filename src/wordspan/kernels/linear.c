/* Cutting text with a linear model. Short rows are laid end to end with spaces between them, and
 * looked up a block at a time, so that many cache misses are under way at once. */
#include <string.h>

#include "linear.h"

#define BLOCK 256
#define BATCH 2048
#define SURE (1 << 20) /* beyond any sum of weights */

/* The characters of some rows. Each array has an entry for each. */
typedef struct {
    int32_t *bytes;
    int16_t *scores; /* a pair for each, WS_REACH characters later */
    uint16_t *units, *shapes;
    uint8_t *marks;
    size_t count;
} batch;

static inline uint32_t home(uint32_t slot_bits, uint64_t key) {
    return (uint32_t)(key * 0x9E3779B97F4A7C15ull >> (64 - slot_bits));
}

static inline uint32_t probe(const ws_gram *grams, uint32_t slot_bits, uint64_t key, uint32_t at) {
    while ((grams[at].key != key) & (grams[at].key != 0)) at = (at + 1) & ((1u << slot_bits) - 1);
    return at;
}

static inline uint32_t follower_bit(uint64_t key) {
    return (uint32_t)(key >> 32) * 0x9E3779B1u >> 27;
}

void ws_add_grams(ws_gram *grams, uint32_t slot_bits, const uint64_t *keys, const uint32_t *weights,
                  size_t count) {
    for (size_t k = 0; k < count; k++) {
        uint64_t bigram = (uint32_t)keys[k];
        ws_gram *gram = grams + probe(grams, slot_bits, bigram, home(slot_bits, bigram));
        gram->key = bigram;
        if (keys[k] != bigram) {
            gram->followers |= 1u << follower_bit(keys[k]);
            gram = grams + probe(grams, slot_bits, keys[k], home(slot_bits, keys[k]));
            gram->key = keys[k];
        }
        gram->weights = weights[k];
    }
}

/* Adds the weights of the features that start at the characters from `first` on. */
static void score_block(const ws_linear *model, const batch *text, size_t first, size_t count) {
    const ws_gram *grams = model->grams;
    const uint32_t bits = model->slot_bits;
    const uint16_t *units = text->units + first;
    uint32_t found[3 * BLOCK], places[2 * BLOCK + 1], waiting = 0;
    uint64_t keys[2 * BLOCK + 1], key;
    for (size_t p = 0; p < count; p++) {
        memcpy(&key, units + p, sizeof key);
        __builtin_prefetch(grams + home(bits, (uint32_t)key));
    }
    for (uint32_t p = 0; p < count; p++) {
        memcpy(&key, units + p, sizeof key);
        ws_gram bigram = grams[probe(grams, bits, (uint32_t)key, home(bits, (uint32_t)key))];
        found[3 * p] = bigram.weights, found[3 * p + 1] = found[3 * p + 2] = 0;
        __builtin_prefetch(model->weights + bigram.weights);
        keys[waiting] = key << 16 >> 16, places[waiting] = 3 * p + 1;
        waiting += bigram.followers >> follower_bit(key << 16 >> 16) & 1;
        keys[waiting] = key, places[waiting] = 3 * p + 2;
        waiting += bigram.followers >> follower_bit(key) & 1;
    }
    for (size_t k = 0; k < waiting; k++) __builtin_prefetch(grams + home(bits, keys[k]));
    for (size_t k = 0; k < waiting; k++) {
        found[places[k]] = grams[probe(grams, bits, keys[k], home(bits, keys[k]))].weights;
        __builtin_prefetch(model->weights + found[places[k]]);
    }
    /* In this order no sum overlaps the one before, which would stall the processor. */
    for (size_t phase = 0; phase < WS_LANES / 2; phase++)
        for (size_t p = phase; p < count; p += WS_LANES / 2) {
            const ws_weights *all = model->weights, *shape = model->shapes + text->shapes[first + p];
            ws_weights sum;
            memcpy(&sum, text->scores + 2 * (first + p), sizeof sum);
            for (int k = 0; k < WS_LANES; k++)
                sum.lanes[k] += shape->lanes[k] + all[units[p]].lanes[k] +
                                all[found[3 * p]].lanes[k] + all[found[3 * p + 1]].lanes[k] +
                                all[found[3 * p + 2]].lanes[k];
            memcpy(text->scores + 2 * (first + p), &sum, sizeof sum);
        }
}

/* Appends a row and the spaces after it. Gives whether it may hold a URL. */
static bool read_row(const ws_linear *model, const uint8_t *data, int32_t at, int32_t end,
                     batch *text) {
    const ws_linear tables = *model; /* copies, which the stores below cannot change */
    const batch to = *text;
    uint32_t last = ' ', earlier = ' ', types = 0, state = 0;
    bool has_url_mark = false;
    size_t q = to.count;
    for (int spaces = 0; spaces < WS_REACH; q++) {
        to.bytes[q] = at;
        uint32_t point = at < end ? ws_decode(data, &at, end) : (spaces++, ' ');
        uint32_t kind = ws_map(tables.kinds, point);
        uint32_t cell = tables.guards[state + (kind >> WS_TYPE_BITS)];
        to.units[q] = ws_map(tables.units, point);
        types = (types << WS_TYPE_BITS | (kind & 7)) & (WS_SHAPES / 4 - 1);
        to.shapes[q - 2] = (uint16_t)(types << 2 | (point == last) << 1 | (point == earlier));
        earlier = last, last = point, state = cell >> 2;
        to.marks[q] = cell & 3;
        if ((cell & 3) == WS_GLUE_TWO) to.marks[q] = to.marks[q - 1] = WS_GLUE;
        has_url_mark |= (point == ':') | (point == '.');
    }
    text->count = q;
    return has_url_mark;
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
        starts[count] = start, ends[count] = next;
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
    batch text = {memory, (int16_t *)(memory + room), halves, halves + room,
                  (uint8_t *)(halves + 2 * room), 0};
    for (size_t from = 0, to = 0; from < texts.rows; from = to) {
        /* Three spaces have the type 0, and each repeats the others. */
        for (text.count = 0; text.count < WS_REACH; text.count++)
            text.units[text.count] = ws_map(model->units, ' '), text.shapes[text.count] = 3;
        for (; to < texts.rows && text.count < BATCH; to++) {
            size_t first = text.count;
            bool may_have_url =
                read_row(model, texts.data, texts.offsets[to], texts.offsets[to + 1], &text);
            ws_marked_row row = {texts.data, text.bytes + first, text.marks + first,
                                 (int32_t)(text.count - WS_REACH - first)};
            if (may_have_url) ws_guard_urls(row);
            if (model->user_words.header) ws_guard_words(&model->user_words, row);
            kept = ws_guard_kept(model, kept, row);
            out->rows[to + 1] = row.length; /* until its words are known */
        }
        /* What starts in the last spaces and goes on past them reaches no word. */
        memset(text.units + text.count, 0, 4 * sizeof *text.units);
        text.shapes[text.count - 2] = text.shapes[text.count - 1] = 0;
        memset(text.scores, 0, (2 * text.count + WS_LANES) * sizeof *text.scores);
        for (size_t first = 0; first < text.count; first += BLOCK)
            score_block(model, &text, first, text.count - first < BLOCK ? text.count - first : BLOCK);
        choose_cuts(&text);
        if (!ws_reserve(out, text.count)) return ws_free(memory), false;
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
