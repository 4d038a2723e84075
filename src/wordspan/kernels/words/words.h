/* A set of byte strings, numbered in the order in which they were added. */
#ifndef WS_WORDS_H
#define WS_WORDS_H

#include <string.h>

#include "base/spans.h"

/* A word's first 15 bytes and its size up to 16: for most words, all there is to compare. */
#define WS_KEY_BYTES 16
typedef struct {
    uint64_t low, high;
} ws_key;

/* Slots are small and mostly empty, and keys lie in order of arrival, frequent words first.
 * So the common look-up stays in the cache and takes no unpredictable branch. */
typedef struct {
    uint32_t *slots; /* a word's number + 1, or 0 */
    ws_key *keys;    /* by number + 1; the first matches nothing */
    uint8_t *bytes;  /* word n is bytes[offsets[n]..offsets[n + 1]) */
    int32_t *offsets;
    int64_t *counts; /* how often each was added */
    size_t count, slot_mask, byte_capacity, longest;
    uint64_t seeds[2]; /* random, so that no text can be made to collide */
} ws_words;

bool ws_words_start(ws_words *words, uint64_t seed);
void ws_words_release(ws_words *words);

/* The word's slot, or the empty one where it belongs. */
uint32_t *ws_words_probe(const ws_words *words, const uint8_t *word, size_t size, ws_key key);

/* The word's number, or -1 when memory runs out. `readable` counts the bytes from `word` on. */
int32_t ws_words_add(ws_words *words, const uint8_t *word, size_t size, size_t readable);
bool ws_words_add_all(ws_words *words, ws_slices slices, int32_t *numbers);
void ws_words_find_all(const ws_words *words, ws_slices slices, int32_t *numbers);

static inline ws_key ws_key_of(const uint8_t *word, size_t size, size_t readable) {
    static const uint64_t KEEP[4] = {~0ull, ~0ull, 0, 0};
    ws_key key, mask;
    size_t kept = size < WS_KEY_BYTES ? size : WS_KEY_BYTES;
    if (WS_LIKELY(readable >= WS_KEY_BYTES)) {
        memcpy(&key, word, WS_KEY_BYTES);
    } else {
        ws_key padded = {0, 0};
        if (readable) memcpy(&padded, word, readable);
        key = padded;
    }
    memcpy(&mask, (const uint8_t *)KEEP + WS_KEY_BYTES - kept, WS_KEY_BYTES);
    return (ws_key){key.low & mask.low, (key.high & mask.high & ~0ull >> 8) | (uint64_t)kept << 56};
}

static inline uint64_t ws_mix(const ws_words *words, uint64_t one, uint64_t other) {
    uint64_t product = ws_folded_product(one ^ words->seeds[0], other ^ words->seeds[1]);
    return product * 0x9E3779B97F4A7C15ull >> 32;
}

/* The first slot to try for a word that its key holds whole. */
static inline uint32_t ws_home(const ws_words *words, ws_key key) {
    return (uint32_t)(ws_mix(words, key.low, key.high) & words->slot_mask);
}

static inline bool ws_same_key(ws_key one, ws_key other) {
    return !((one.low ^ other.low) | (one.high ^ other.high));
}

/* True if the first slot, which held `number`, did not settle the look-up: probing must go on. */
static inline bool ws_is_doubtful(const ws_words *words, int32_t number, ws_key key) {
    return (!ws_same_key(words->keys[number + 1], key) & (number >= 0)) | key.high >> 60;
}

/* The word's number, or -1. */
static inline int32_t ws_words_find(const ws_words *words, const uint8_t *word, size_t size,
                                    size_t readable) {
    ws_key key = ws_key_of(word, size, readable);
    int32_t number = (int32_t)words->slots[ws_home(words, key)] - 1;
    if (WS_UNLIKELY(ws_is_doubtful(words, number, key)))
        return (int32_t)*ws_words_probe(words, word, size, key) - 1;
    return number;
}

#endif
