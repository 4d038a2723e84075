/* A set of byte strings, numbered in the order in which they were added. */
#ifndef WS_WORDS_H
#define WS_WORDS_H

#include <string.h>

#include "spans.h"

typedef struct {
    uint64_t head; /* the first eight bytes, so that most words are compared right here */
    uint32_t size;
    uint32_t number; /* + 1; 0 marks an empty slot */
} ws_word_slot;

typedef struct {
    ws_word_slot *slots;
    uint8_t *bytes;   /* word n is bytes[offsets[n]..offsets[n + 1]) */
    int32_t *offsets;
    int64_t *counts;  /* how often each was added */
    size_t count, slot_mask, byte_capacity, longest;
    uint64_t seed; /* random, so that no text can be made to collide */
} ws_words;

bool ws_words_start(ws_words *words, uint64_t seed);
void ws_words_release(ws_words *words);

/* The word's number, or -1 when memory runs out. `readable` counts the bytes from `word` on. */
int32_t ws_words_add(ws_words *words, const uint8_t *word, size_t size, size_t readable);
bool ws_words_add_all(ws_words *words, ws_slices slices);
void ws_words_find_all(const ws_words *words, ws_slices slices, int32_t *numbers);

static inline uint64_t ws_head(const uint8_t *word, size_t size, size_t readable) {
    static const uint8_t KEEP[16] = {255, 255, 255, 255, 255, 255, 255, 255};
    uint64_t head = 0, mask;
    if (__builtin_expect(readable >= 8, 1))
        memcpy(&head, word, 8);
    else if (readable)
        memcpy(&head, word, readable);
    memcpy(&mask, KEEP + 8 - (size < 8 ? size : 8), 8);
    return head & mask;
}

static inline uint64_t ws_mix(uint64_t hash, uint64_t more) {
    __uint128_t product = (__uint128_t)(hash ^ more) * 0x9E3779B97F4A7C15ull;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline size_t ws_word_home(const ws_words *words, const uint8_t *word, size_t size,
                                  uint64_t head) {
    uint64_t hash = ws_mix(words->seed + size, head), more;
    for (size_t at = 8; at < size; at += 8) {
        memcpy(&more, word + (at + 8 < size ? at : size - 8), 8);
        hash = ws_mix(hash, more);
    }
    return hash & words->slot_mask;
}

/* The word's slot, or the empty one where it belongs. */
static inline ws_word_slot *ws_word_probe(const ws_words *words, const uint8_t *word, size_t size,
                                          uint64_t head, size_t at) {
    for (;; at = (at + 1) & words->slot_mask) {
        ws_word_slot *slot = words->slots + at;
        bool alike = (slot->head == head) & (slot->size == size);
        if ((alike & (size <= 8)) | !slot->number) return slot;
        if (alike && !memcmp(words->bytes + words->offsets[slot->number - 1], word, size))
            return slot;
    }
}

/* The word's number, or -1. */
static inline int32_t ws_words_find(const ws_words *words, const uint8_t *word, size_t size,
                                    size_t readable) {
    uint64_t head = ws_head(word, size, readable);
    size_t home = ws_word_home(words, word, size, head);
    return (int32_t)ws_word_probe(words, word, size, head, home)->number - 1;
}

#endif
