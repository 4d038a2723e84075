/* How a ws_cache holds words: its slots and its arena. An entry has its whole key, so it is never
 * wrong. Only word_cache.c and subwords.c include this. */
#ifndef WS_WORD_CACHE_H
#define WS_WORD_CACHE_H

#include "words/subwords.h"

#define LONGEST_KEPT 128 /* bytes of a word in the arena */
#define PLACE_BITS 24
#define PROBES 4

/* The last byte of a key, as bits of its second half. */
enum { SIZE_SHIFT = 56, WHOLE_SHIFT = 60, COUNT_SHIFT = 61 };
#define WHOLE (1ull << WHOLE_SHIFT)
enum { IN_ARENA = 7 }; /* as the count of a slot, whose pieces are then a place and a round */
enum { START_SHIFT = 5, ID_SHIFT = 10, EDGE_MASK = 31 }; /* of a piece */

static inline size_t pair_count(const ws_cache *cache) { return (size_t)1 << (cache->bits - 7); }
static inline size_t place_count(const ws_cache *cache) { return (size_t)1 << (cache->bits - 5); }
static inline size_t arena_size(const ws_cache *cache) { return 3 * place_count(cache); }

static inline uint64_t eight(const uint8_t *bytes) {
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline ws_slot *pair_of(const ws_cache *cache, uint64_t low, uint64_t high) {
    uint64_t hash = ws_folded_product(low ^ 0x9E3779B97F4A7C15ull, high ^ 0xD6E8FEB86659FD93ull);
    size_t offset = hash & ((pair_count(cache) - 1) * 2 * sizeof(ws_slot));
    return (ws_slot *)((char *)cache->slots + offset);
}

static inline bool holds(const ws_slot *slot, const uint64_t key[2]) {
    return !((slot->key[0] ^ key[0]) | (slot->key[1] ^ key[1]) << (64 - COUNT_SHIFT));
}

static inline size_t count_in(const ws_slot *slot) { return slot->key[1] >> COUNT_SHIFT; }

/* Gives false if both slots of its pair are taken. */
static inline bool put_in_free_slot(ws_cache *cache, ws_slot *pair, const ws_slot *slot) {
    if (pair[1].key[1]) return false;
    pair[pair[0].key[1] != 0] = *slot;
    cache->used_slots++;
    return true;
}

/* An entry of the arena is this header, the word in whole numbers of 32 bits, the ids, and then
 * each piece's start and end, a byte each. */
typedef struct {
    uint8_t size, is_whole;
    uint16_t count;
} header;

static inline size_t text_length(size_t size) { return (size + 3) / 4; }

static inline size_t entry_length(header head) {
    return 1 + text_length(head.size) + head.count + text_length(2 * (size_t)head.count);
}

static inline uint64_t hash_of(const uint8_t *word, size_t size) {
    uint64_t hash = size, last = 0;
    const bool is_long = size >= 8;
    for (; size > 8; size -= 8, word += 8)
        hash = ws_folded_product(hash ^ eight(word), 0x9E3779B97F4A7C15ull);
    if (is_long)
        last = eight(word + size - 8);
    else
        while (size) last = last << 8 | word[--size];
    return ws_folded_product(hash ^ last, 0xD6E8FEB86659FD93ull) * 0xC2B2AE3D27D4EB4Full;
}

static inline uint32_t *place_of(const ws_cache *cache, uint64_t hash, size_t probe) {
    return cache->places + (((hash >> 32) + probe) & (place_count(cache) - 1));
}

static inline const uint32_t *find_in_arena(const ws_cache *cache, uint64_t hash,
                                            const uint8_t *word, header wanted) {
    for (size_t probe = 0; probe < PROBES; probe++) {
        uint32_t place = *place_of(cache, hash, probe);
        if (!place) break;
        if ((place ^ (uint32_t)hash) >> PLACE_BITS) continue;
        const uint32_t *entry = cache->arena + (place & ((1u << PLACE_BITS) - 1));
        if (!memcmp(entry, &wanted, 2) && !memcmp(entry + 1, word, wanted.size)) return entry;
    }
    return NULL;
}

static inline uint32_t *new_in_arena(ws_cache *cache, uint64_t hash, size_t length) {
    if (cache->used_arena + length > arena_size(cache)) {
        memset(cache->places, 0, place_count(cache) * sizeof *cache->places);
        cache->used_arena = 1;
        cache->round++;
    }
    size_t probe = 0;
    while (probe + 1 < PROBES && *place_of(cache, hash, probe)) probe++;
    *place_of(cache, hash, probe) = (uint32_t)hash >> PLACE_BITS << PLACE_BITS | cache->used_arena;
    cache->used_arena += (uint32_t)length;
    return cache->arena + cache->used_arena - length;
}

#endif
