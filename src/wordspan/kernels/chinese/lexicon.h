/* A dictionary of words with frequencies: a trie whose edges live in one hash table.
 * It fills one flat buffer, so it can be mapped from a file, and copied to take more words. */
#ifndef WS_LEXICON_H
#define WS_LEXICON_H

#include "base/spans.h"

/* A node is its slot's index. The first WS_ROOT_SLOTS are the words' first units, unhashed.
 * A slot holds, from the low end: its key (40 bits: parent + 1, then the 16-bit unit),
 * whether it has children (1 bit), and its entry's number (23 bits; 0 for a mere prefix). */
#define WS_ROOT_SLOTS 0x10000u
#define WS_KEY_MASK ((1ull << 40) - 1)
#define WS_HAS_CHILDREN (1ull << 40)
#define WS_ENTRY_SHIFT 41
#define WS_MAX_SLOT_BITS 23
#define WS_MAX_ENTRIES (1u << 23)
#define WS_MAX_WORD 1000 /* characters */

/* An entry's mark is its tag's number, and this bit once the word has been deleted. */
#define WS_FORCE_SPLIT 0x80000000u

typedef struct {
    uint32_t slot_bits, entry_capacity, nodes, entries, force_splits, padding;
} ws_lexicon_header;

typedef struct {
    ws_lexicon_header *header;
    uint32_t slot_bits;
    uint64_t *slots;
    double *logs; /* of the frequency; minus infinity for no word */
    uint64_t *frequencies;
    uint32_t *marks;
    uint32_t *filter; /* four bits per slot: a small table that rules out most missing edges */
} ws_lexicon;

size_t ws_lexicon_size(uint32_t slot_bits, uint32_t entry_capacity);
ws_lexicon ws_lexicon_view(void *buffer);
ws_lexicon ws_lexicon_start(void *zeros, uint32_t slot_bits, uint32_t entry_capacity);
bool ws_lexicon_has_room(const ws_lexicon *lexicon, size_t characters);
bool ws_lexicon_copy(const ws_lexicon *from, ws_lexicon *blank);

/* Gives the word's earlier frequency. A `tag` of 0 keeps the earlier tag. */
uint64_t ws_lexicon_add(ws_lexicon *lexicon, const uint32_t *word, size_t length,
                        uint64_t frequency, uint32_t tag);

/* The entry of a word, 0 for a mere prefix, or -1. */
int32_t ws_lexicon_find(const ws_lexicon *lexicon, const uint32_t *word, size_t length);

/* Characters from U+0001 to U+D7FF are one unit; the rest are two, and no unit is 0. */
static inline int ws_units(uint32_t point, uint32_t units[2]) {
    bool single = point - 1 < 0xD7FF;
    units[0] = single ? point : 0xD800 + (point >> 10);
    units[1] = 0xDC00 + (point & 0x3FF);
    return single ? 1 : 2;
}

static inline uint64_t ws_edge_key(uint32_t node, uint32_t unit) {
    return (uint64_t)(node + 1) << 16 | unit;
}

static inline uint64_t ws_edge_hash(uint64_t key) { return key * 0xD6E8FEB86659FD93ull; }

static inline uint32_t ws_home_slot(const ws_lexicon *lexicon, uint64_t hash) {
    return WS_ROOT_SLOTS + (uint32_t)(hash >> (64 - lexicon->slot_bits));
}

/* An edge sets two bits of one word of the filter, so a test reads one cache line. */
static inline uint32_t *ws_filter_word(const ws_lexicon *lexicon, uint64_t hash) {
    return lexicon->filter + (hash >> (67 - lexicon->slot_bits));
}

static inline uint32_t ws_filter_bits(uint64_t hash) {
    return 1u << (hash >> 36 & 31) | 1u << (hash >> 31 & 31);
}

static inline bool ws_may_have_edge(const ws_lexicon *lexicon, uint64_t hash) {
    return !(ws_filter_bits(hash) & ~*ws_filter_word(lexicon, hash));
}

/* The slot that holds `key`, or the empty one where it belongs. */
static inline uint32_t ws_probe(const ws_lexicon *lexicon, uint64_t key, uint32_t slot) {
    while ((lexicon->slots[slot] & WS_KEY_MASK) != key && lexicon->slots[slot])
        slot = WS_ROOT_SLOTS + ((slot + 1 - WS_ROOT_SLOTS) & ((1u << lexicon->slot_bits) - 1));
    return slot;
}

/* The child of `node` along `unit`, or 0. */
static inline uint32_t ws_child(const ws_lexicon *lexicon, uint32_t node, uint32_t unit) {
    uint64_t key = ws_edge_key(node, unit), hash = ws_edge_hash(key);
    if (!((bool)(lexicon->slots[node] & WS_HAS_CHILDREN) & ws_may_have_edge(lexicon, hash))) return 0;
    uint32_t slot = ws_probe(lexicon, key, ws_home_slot(lexicon, hash));
    return lexicon->slots[slot] ? slot : 0;
}

static inline uint32_t ws_entry(const ws_lexicon *lexicon, uint32_t node) {
    return (uint32_t)(lexicon->slots[node] >> WS_ENTRY_SHIFT);
}

/* As ws_child, for a whole character; node 0 is the root. */
static inline uint32_t ws_follow(const ws_lexicon *lexicon, uint32_t node, uint32_t point) {
    uint32_t units[2];
    int count = ws_units(point, units);
    if (node)
        node = ws_child(lexicon, node, units[0]);
    else if (lexicon->slots[units[0]])
        node = units[0];
    return node && count == 2 ? ws_child(lexicon, node, units[1]) : node;
}

#endif
