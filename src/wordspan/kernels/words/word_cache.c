/* Making, seeding and growing a cache of words. */
#include "words/word_cache.h"

ws_cache ws_cache_in(void *zeros, uint32_t bits) {
    assert(WS_FEWEST_CACHE_BITS <= bits && bits <= WS_MOST_CACHE_BITS);
    ws_cache cache = {zeros, NULL, NULL, bits, 0, 1, 0}; /* place 0 stands for none */
    cache.places = (uint32_t *)(cache.slots + 2 * pair_count(&cache));
    cache.arena = cache.places + place_count(&cache);
    return cache;
}

bool ws_cache_is_crowded(const ws_cache *cache) {
    return cache->used_slots > pair_count(cache) * 3 / 4 || cache->used_arena > arena_size(cache) * 3 / 4;
}

void ws_cache_seed(ws_cache *cache, const uint8_t *word, size_t size, int32_t id) {
    if (size > WS_SLOT_BYTES || (uint32_t)id >> WS_ID_BITS) return;
    ws_slot slot = {{0}, {(uint32_t)id << ID_SHIFT | (uint32_t)size}};
    memcpy(slot.key, word, size);
    slot.key[1] |= (uint64_t)size << SIZE_SHIFT | WHOLE;
    ws_slot *pair = pair_of(cache, slot.key[0], slot.key[1]);
    if (holds(pair, slot.key)) return;
    slot.key[1] |= 1ull << COUNT_SHIFT;
    put_in_free_slot(cache, pair, &slot);
}

void ws_cache_copy(const ws_cache *from, ws_cache *larger) {
    for (const ws_slot *slot = from->slots; slot < from->slots + 2 * pair_count(from); slot++) {
        uint64_t high = slot->key[1] & ((1ull << COUNT_SHIFT) - 1);
        if (high && count_in(slot) != IN_ARENA) put_in_free_slot(larger, pair_of(larger, slot->key[0], high), slot);
    }
    for (const uint32_t *entry = from->arena + 1; entry < from->arena + from->used_arena;) {
        header head;
        memcpy(&head, entry, sizeof head);
        size_t length = entry_length(head);
        uint64_t hash = hash_of((const uint8_t *)(entry + 1), head.size);
        memcpy(new_in_arena(larger, hash, length), entry, length * sizeof *entry);
        entry += length;
    }
}
