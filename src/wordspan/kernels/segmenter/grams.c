/* Building the perfect hash table of n-grams. */
#include <stdlib.h>

#include "segmenter/linear.h"

/* Finds a pilot that sends each key of a bucket to a free slot. `next` links those keys. */
static bool place_bucket(ws_grams grams, uint16_t *pilot, const uint64_t *keys, const uint32_t *next,
                         uint32_t first) {
    do {
        uint32_t k = first;
        ws_gram *slot;
        for (; k && !(slot = ws_gram_slot(grams, keys[k - 1]))->key; k = next[k - 1])
            slot->key = keys[k - 1];
        if (!k) return true;
        for (uint32_t placed = first; placed != k; placed = next[placed - 1])
            ws_gram_slot(grams, keys[placed - 1])->key = 0;
    } while (++*pilot);
    return false;
}

bool ws_place_grams(ws_grams grams, const uint64_t *keys, const ws_weights *weights, size_t count) {
    uint32_t *firsts = calloc(2 * (size_t)grams.pilot_count + count, sizeof *firsts), largest = 0;
    if (!firsts) return false;
    uint32_t *sizes = firsts + grams.pilot_count, *next = sizes + grams.pilot_count;
    for (uint32_t k = 0; k < count; k++) {
        uint32_t bucket = ws_bucket_of(grams, ws_gram_hash(keys[k]));
        next[k] = firsts[bucket];
        firsts[bucket] = k + 1;
        if (++sizes[bucket] > largest) largest = sizes[bucket];
    }
    bool placed = true;
    for (uint32_t size = largest; size; size--) /* the hardest first, while there is room */
        for (uint32_t bucket = 0; bucket < grams.pilot_count && placed; bucket++)
            if (sizes[bucket] == size)
                placed = place_bucket(grams, grams.pilots + bucket, keys, next, firsts[bucket]);
    free(firsts);
    for (size_t k = 0; k < count && placed; k++) {
        ws_gram_slot(grams, keys[k])->weights = weights[k];
        if (keys[k] >> 32)
            ws_gram_slot(grams, (uint32_t)keys[k])->followers |= 1ull << ws_follower_bit(keys[k]);
    }
    return placed;
}
