#include "words.h"

#include <stdlib.h>

#define BLOCK 64
#define SLOTS_PER_WORD 4 /* at least; in a fuller table, collisions cost more than its size saves */

static bool enlarge(void *pointer, size_t size) {
    void *array, *moved;
    memcpy(&array, pointer, sizeof array);
    if ((moved = realloc(array, size))) memcpy(pointer, &moved, sizeof moved);
    return moved;
}

static bool resize(ws_words *words, size_t slot_count) {
    size_t most = slot_count / SLOTS_PER_WORD + BLOCK + 1;
    if (!enlarge(&words->offsets, most * sizeof(int32_t))) return false;
    if (!enlarge(&words->counts, most * sizeof(int64_t))) return false;
    ws_word_slot *slots = calloc(slot_count, sizeof *slots);
    if (!slots) return false;
    free(words->slots);
    words->slots = slots;
    words->slot_mask = slot_count - 1;
    /* In order, so that early words, which are the frequent ones, get their home slots. */
    for (size_t n = 0; n < words->count; n++) {
        const uint8_t *word = words->bytes + words->offsets[n];
        size_t size = (size_t)(words->offsets[n + 1] - words->offsets[n]);
        uint64_t head = ws_head(word, size, size);
        size_t at = ws_word_home(words, word, size, head);
        while (slots[at].number) at = (at + 1) & words->slot_mask;
        slots[at] = (ws_word_slot){head, (uint32_t)size, (uint32_t)n + 1};
    }
    return true;
}

bool ws_words_start(ws_words *words, uint64_t seed) {
    *words = (ws_words){.seed = seed, .byte_capacity = 256, .bytes = malloc(256)};
    if (!words->bytes || !resize(words, 1024)) return false;
    words->offsets[0] = 0;
    return true;
}

void ws_words_release(ws_words *words) {
    free(words->slots);
    free(words->bytes);
    free(words->offsets);
    free(words->counts);
}

/* Makes room for BLOCK more words. */
static bool make_room(ws_words *words) {
    size_t slot_count = words->slot_mask + 1;
    return words->count < slot_count / SLOTS_PER_WORD || resize(words, 2 * slot_count);
}

static bool insert(ws_words *words, ws_word_slot *slot, const uint8_t *word, size_t size,
                   uint64_t head) {
    size_t start = (size_t)words->offsets[words->count], end = start + size;
    if (end > INT32_MAX) return false;
    if (end > words->byte_capacity) {
        if (!enlarge(&words->bytes, 2 * end)) return false;
        words->byte_capacity = 2 * end;
    }
    if (size) memcpy(words->bytes + start, word, size);
    words->counts[words->count] = 0;
    words->offsets[++words->count] = (int32_t)end;
    words->longest = size > words->longest ? size : words->longest;
    *slot = (ws_word_slot){head, (uint32_t)size, (uint32_t)words->count};
    return true;
}

int32_t ws_words_add(ws_words *words, const uint8_t *word, size_t size, size_t readable) {
    if (!make_room(words)) return -1;
    uint64_t head = ws_head(word, size, readable);
    ws_word_slot *slot = ws_word_probe(words, word, size, head, ws_word_home(words, word, size, head));
    if (!slot->number && !insert(words, slot, word, size, head)) return -1;
    words->counts[slot->number - 1]++;
    return (int32_t)slot->number - 1;
}

typedef struct {
    uint64_t heads[BLOCK];
    size_t homes[BLOCK], count;
} block;

/* Rare words miss the cache, so a block's slots are fetched before the first is looked at. */
static inline void fetch(const ws_words *words, ws_slices slices, size_t first, block *fetched) {
    fetched->count = slices.count - first < BLOCK ? slices.count - first : BLOCK;
    for (size_t k = 0; k < fetched->count; k++) {
        size_t start = (size_t)slices.starts[first + k], size = slices.ends[first + k] - start;
        fetched->heads[k] = ws_head(slices.data + start, size, slices.size - start);
        fetched->homes[k] = ws_word_home(words, slices.data + start, size, fetched->heads[k]);
        __builtin_prefetch(words->slots + fetched->homes[k]);
    }
}

bool ws_words_add_all(ws_words *words, ws_slices slices) {
    block fetched;
    for (size_t first = 0; first < slices.count; first += BLOCK) {
        if (!make_room(words)) return false;
        fetch(words, slices, first, &fetched);
        for (size_t k = 0; k < fetched.count; k++) {
            const uint8_t *word = slices.data + slices.starts[first + k];
            size_t size = (size_t)(slices.ends[first + k] - slices.starts[first + k]);
            ws_word_slot *slot = ws_word_probe(words, word, size, fetched.heads[k], fetched.homes[k]);
            if (!slot->number && !insert(words, slot, word, size, fetched.heads[k])) return false;
            words->counts[slot->number - 1]++;
        }
    }
    return true;
}

void ws_words_find_all(const ws_words *words, ws_slices slices, int32_t *numbers) {
    block fetched;
    for (size_t first = 0; first < slices.count; first += BLOCK) {
        fetch(words, slices, first, &fetched);
        for (size_t k = 0; k < fetched.count; k++) {
            const uint8_t *word = slices.data + slices.starts[first + k];
            size_t size = (size_t)(slices.ends[first + k] - slices.starts[first + k]);
            ws_word_slot *slot = ws_word_probe(words, word, size, fetched.heads[k], fetched.homes[k]);
            numbers[first + k] = (int32_t)slot->number - 1;
        }
    }
}
