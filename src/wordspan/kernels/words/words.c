#include "words/words.h"

#include <stdlib.h>

#define SLOTS_PER_WORD 8 /* at least; in a fuller table, collisions cost more than its size saves */
#define FIRST_SLOTS 16384
#define BLOCK 256

static size_t home_of(const ws_words *words, const uint8_t *word, size_t size, ws_key key) {
    uint64_t hash = ws_mix(words, key.low, key.high), more;
    for (size_t at = WS_KEY_BYTES - 1; at < size; at += 8) {
        memcpy(&more, word + (at + 8 < size ? at : size - 8), 8);
        hash = ws_mix(words, more, hash + size);
    }
    return hash & words->slot_mask;
}

uint32_t *ws_words_probe(const ws_words *words, const uint8_t *word, size_t size, ws_key key) {
    for (size_t at = home_of(words, word, size, key);; at = (at + 1) & words->slot_mask) {
        uint32_t *slot = words->slots + at;
        if (!*slot) return slot;
        if (!ws_same_key(words->keys[*slot], key)) continue;
        if (size < WS_KEY_BYTES) return slot;
        const int32_t *edges = words->offsets + *slot - 1;
        if ((size_t)(edges[1] - edges[0]) == size && !memcmp(words->bytes + edges[0], word, size))
            return slot;
    }
}

static bool enlarge(void *pointer, size_t size) {
    void *array, *moved;
    memcpy(&array, pointer, sizeof array);
    if ((moved = realloc(array, size))) memcpy(pointer, &moved, sizeof moved);
    return moved;
}

static bool resize(ws_words *words, size_t slot_count) {
    size_t most = slot_count / SLOTS_PER_WORD + 1;
    if (!enlarge(&words->offsets, most * sizeof(int32_t))) return false;
    if (!enlarge(&words->counts, most * sizeof(int64_t))) return false;
    if (!enlarge(&words->keys, most * sizeof(ws_key))) return false;
    uint32_t *slots = malloc(slot_count * sizeof *slots);
    if (!slots) return false;
    free(words->slots);
    words->slots = slots;
    words->slot_mask = slot_count - 1;
    /* With calloc, each page would fault twice: when it is first read, and when it is written. */
    memset(words->slots, 0, slot_count * sizeof *slots);
    for (size_t first = 0; first < words->count; first += BLOCK) {
        size_t homes[BLOCK], count = words->count - first < BLOCK ? words->count - first : BLOCK;
        for (size_t k = 0, n = first; k < count; k++, n++) {
            size_t start = (size_t)words->offsets[n], size = (size_t)words->offsets[n + 1] - start;
            homes[k] = home_of(words, words->bytes + start, size, words->keys[n + 1]);
            WS_PREFETCH_WRITE(slots + homes[k]);
        }
        for (size_t k = 0; k < count; k++) {
            while (slots[homes[k]]) homes[k] = (homes[k] + 1) & words->slot_mask;
            slots[homes[k]] = (uint32_t)(first + k) + 1;
        }
    }
    return true;
}

bool ws_words_start(ws_words *words, uint64_t seed) {
    *words = (ws_words){.seeds = {seed, ~seed * 0xD6E8FEB86659FD93ull}, .byte_capacity = 256};
    if (!(words->bytes = malloc(256)) || !resize(words, FIRST_SLOTS)) return false;
    words->offsets[0] = 0;
    words->keys[0] = (ws_key){0, ~0ull};
    return true;
}

void ws_words_release(ws_words *words) {
    free(words->slots);
    free(words->keys);
    free(words->bytes);
    free(words->offsets);
    free(words->counts);
}

/* `slot` is the empty one where the word belongs. */
static int32_t insert(ws_words *words, const uint8_t *word, size_t size, ws_key key, uint32_t *slot) {
    size_t start = (size_t)words->offsets[words->count], end = start + size;
    size_t slot_count = words->slot_mask + 1;
    if (end > INT32_MAX) return -1;
    if (words->count == slot_count / SLOTS_PER_WORD) {
        if (!resize(words, 2 * slot_count)) return -1;
        slot = ws_words_probe(words, word, size, key);
    }
    if (end > words->byte_capacity) {
        if (!enlarge(&words->bytes, 2 * end)) return -1;
        words->byte_capacity = 2 * end;
    }
    if (size) memcpy(words->bytes + start, word, size);
    *slot = (uint32_t)words->count + 1;
    words->counts[words->count++] = 0;
    words->offsets[words->count] = (int32_t)end;
    words->keys[words->count] = key;
    words->longest = size > words->longest ? size : words->longest;
    return (int32_t)words->count - 1;
}

int32_t ws_words_add(ws_words *words, const uint8_t *word, size_t size, size_t readable) {
    ws_key key = ws_key_of(word, size, readable);
    uint32_t *slot = ws_words_probe(words, word, size, key);
    int32_t number = *slot ? (int32_t)*slot - 1 : insert(words, word, size, key, slot);
    if (number >= 0) words->counts[number]++;
    return number;
}

/* In stages: a short loop keeps many cache misses under way at once. */
static void find_block(const ws_words words, ws_slices slices, int32_t *numbers) {
    ws_key keys[BLOCK];
    uint32_t homes[BLOCK];
    uint8_t doubtful[BLOCK];
    size_t doubts = 0;
    for (size_t k = 0; k < slices.count; k++) {
        size_t start = (size_t)slices.starts[k], size = (size_t)slices.ends[k] - start;
        keys[k] = ws_key_of(slices.data + start, size, slices.size - start);
        homes[k] = ws_home(&words, keys[k]);
        WS_PREFETCH(words.slots + homes[k]);
    }
    for (size_t k = 0; k < slices.count; k++) {
        numbers[k] = (int32_t)words.slots[homes[k]] - 1;
        WS_PREFETCH(words.keys + numbers[k] + 1);
    }
    for (size_t k = 0; k < slices.count; k++) {
        doubtful[doubts] = (uint8_t)k;
        doubts += ws_is_doubtful(&words, numbers[k], keys[k]);
    }
    for (size_t d = 0; d < doubts; d++) {
        size_t k = doubtful[d], size = (size_t)(slices.ends[k] - slices.starts[k]);
        WS_PREFETCH(words.slots + home_of(&words, slices.data + slices.starts[k], size, keys[k]));
    }
    for (size_t d = 0; d < doubts; d++) {
        size_t k = doubtful[d], size = (size_t)(slices.ends[k] - slices.starts[k]);
        numbers[k] = (int32_t)*ws_words_probe(&words, slices.data + slices.starts[k], size, keys[k]) - 1;
    }
}

static inline ws_slices block_at(ws_slices slices, size_t first) {
    size_t count = slices.count - first < BLOCK ? slices.count - first : BLOCK;
    return (ws_slices){slices.data, slices.size, slices.starts + first, slices.ends + first, count};
}

void ws_words_find_all(const ws_words *words, ws_slices slices, int32_t *numbers) {
    for (size_t first = 0; first < slices.count; first += BLOCK)
        find_block(*words, block_at(slices, first), numbers + first);
}

bool ws_words_add_all(ws_words *words, ws_slices slices, int32_t *all_numbers) {
    for (size_t first = 0; first < slices.count; first += BLOCK) {
        int32_t *numbers = all_numbers + first;
        ws_slices block = block_at(slices, first);
        find_block(*words, block, numbers);
        for (size_t k = 0; k < block.count; k++) {
            size_t start = (size_t)block.starts[k], size = (size_t)block.ends[k] - start;
            if (numbers[k] >= 0)
                words->counts[numbers[k]]++;
            else if ((numbers[k] = ws_words_add(words, block.data + start, size, block.size - start)) < 0)
                return false;
        }
    }
    return true;
}
