/* Summing the linear model's weights. vector.c includes this, so that the compiler can use each
 * instruction set's registers for the lanes. */
#include <string.h>

#include "segmenter/linear.h"

static const ws_gram NO_GRAM;

static inline uint64_t four_units(const uint16_t *units) {
    uint64_t key;
    memcpy(&key, units, sizeof key);
    return key;
}

/* An array of two, since the compiler would turn a choice into a branch that cannot be foreseen. */
static inline const ws_gram *gram_in(const ws_gram *slot, uint64_t key) {
    const ws_gram *choices[2] = {&NO_GRAM, slot};
    return choices[slot->key == key];
}

static inline void add_lanes(int16_t *restrict sums, const int8_t *restrict lanes) {
    WS_UNROLL(1)
    for (int k = 0; k < WS_LANES; k++) sums[k] += lanes[k];
}

static inline void add_three(int16_t *restrict sums, const int8_t *restrict one,
                             const int8_t *restrict two, const int8_t *restrict three) {
    WS_UNROLL(1)
    for (int k = 0; k < WS_LANES; k++) sums[k] += one[k] + two[k] + three[k];
}

/* Adds the weights of the features that start at up to WS_BLOCK characters. Each loop asks for
 * the slots that the next one reads, so that many cache misses are under way at once. */
static void sum_weights(const ws_linear *tables, const uint16_t *units, const uint16_t *shapes,
                        size_t count, int16_t *scores) {
    const ws_linear model = *tables; /* a copy, which the stores below cannot change */
    const ws_gram *slots[2 * WS_BLOCK];
    uint64_t keys[2 * WS_BLOCK + 1];
    uint32_t places[2 * WS_BLOCK + 1];
    size_t waiting = 0;
    for (size_t p = 0; p < count; p++)
        WS_PREFETCH(slots[p] = ws_gram_slot(model.grams, (uint32_t)four_units(units + p)));
    /* In this order no sum overlaps the one before, which would stall the processor. */
    for (uint32_t phase = 0; phase < WS_LANES / 2; phase++)
        for (uint32_t p = phase; p < count; p += WS_LANES / 2) {
            uint64_t four = four_units(units + p), three = four << 16 >> 16;
            const ws_gram *bigram = gram_in(slots[p], (uint32_t)four);
            uint64_t followers = bigram->followers;
            add_three(scores + 2 * p, model.unigrams[units[p]].lanes, model.shapes[shapes[p]].lanes,
                      bigram->weights.lanes);
            keys[waiting] = three;
            places[waiting] = p;
            waiting += followers >> ws_follower_bit(three) & 1;
            keys[waiting] = four;
            places[waiting] = p;
            waiting += followers >> ws_follower_bit(four) & 1;
        }
    for (size_t k = 0; k < waiting; k++)
        WS_PREFETCH(slots[k] = ws_gram_slot(model.grams, keys[k]));
    for (size_t k = 0; k < waiting; k++)
        add_lanes(scores + 2 * places[k], gram_in(slots[k], keys[k])->weights.lanes);
}
