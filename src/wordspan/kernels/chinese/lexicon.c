/* Filling and copying a lexicon. */
#include "chinese/lexicon.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static size_t slot_count(uint32_t slot_bits) { return WS_ROOT_SLOTS + ((size_t)1 << slot_bits); }

size_t ws_lexicon_size(uint32_t slot_bits, uint32_t entry_capacity) {
    size_t per_entry = sizeof(double) + sizeof(uint64_t) + sizeof(uint32_t);
    return sizeof(ws_lexicon_header) + slot_count(slot_bits) * sizeof(uint64_t) +
           entry_capacity * per_entry + ((size_t)1 << slot_bits) / 2;
}

ws_lexicon ws_lexicon_view(void *buffer) {
    ws_lexicon lexicon = {.header = buffer};
    size_t capacity = lexicon.header->entry_capacity;
    lexicon.slot_bits = lexicon.header->slot_bits;
    lexicon.slots = (uint64_t *)(lexicon.header + 1);
    lexicon.logs = (double *)(lexicon.slots + slot_count(lexicon.slot_bits));
    lexicon.frequencies = (uint64_t *)(lexicon.logs + capacity);
    lexicon.marks = (uint32_t *)(lexicon.frequencies + capacity);
    lexicon.filter = lexicon.marks + capacity;
    return lexicon;
}

ws_lexicon ws_lexicon_start(void *zeros, uint32_t slot_bits, uint32_t entry_capacity) {
    *(ws_lexicon_header *)zeros = (ws_lexicon_header){
        .slot_bits = slot_bits, .entry_capacity = entry_capacity, .entries = 1};
    ws_lexicon lexicon = ws_lexicon_view(zeros);
    lexicon.logs[0] = -INFINITY;
    return lexicon;
}

bool ws_lexicon_has_room(const ws_lexicon *lexicon, size_t characters) {
    const ws_lexicon_header *header = lexicon->header;
    return header->entries < header->entry_capacity &&
           header->nodes + 2 * characters < ((size_t)3 << lexicon->slot_bits) / 4;
}

static uint32_t make_child(ws_lexicon *lexicon, uint32_t node, uint32_t unit) {
    if (!node) {
        lexicon->slots[unit] |= unit;
        return unit;
    }
    uint64_t key = ws_edge_key(node, unit), hash = ws_edge_hash(key);
    uint32_t slot = ws_probe(lexicon, key, ws_home_slot(lexicon, hash));
    if (!lexicon->slots[slot]) {
        *ws_filter_word(lexicon, hash) |= ws_filter_bits(hash);
        lexicon->slots[slot] = key;
        lexicon->slots[node] |= WS_HAS_CHILDREN;
        lexicon->header->nodes++;
    }
    return slot;
}

uint64_t ws_lexicon_add(ws_lexicon *lexicon, const uint32_t *word, size_t length,
                        uint64_t frequency, uint32_t tag) {
    uint32_t node = 0, units[2];
    for (size_t k = 0; k < length; k++)
        for (int unit = 0, count = ws_units(word[k], units); unit < count; unit++)
            node = make_child(lexicon, node, units[unit]);
    if (!ws_entry(lexicon, node))
        lexicon->slots[node] |= (uint64_t)lexicon->header->entries++ << WS_ENTRY_SHIFT;
    uint32_t entry = ws_entry(lexicon, node);
    uint64_t earlier = lexicon->frequencies[entry];
    lexicon->frequencies[entry] = frequency;
    lexicon->logs[entry] = frequency ? log((double)frequency) : -INFINITY;
    if (tag) lexicon->marks[entry] = (lexicon->marks[entry] & WS_FORCE_SPLIT) | tag;
    return earlier;
}

int32_t ws_lexicon_find(const ws_lexicon *lexicon, const uint32_t *word, size_t length) {
    uint32_t node = 0;
    for (size_t k = 0; k < length && (node || !k); k++) node = ws_follow(lexicon, node, word[k]);
    return node ? (int32_t)ws_entry(lexicon, node) : -1;
}

/* A key names its parent's slot, so parents move first. The depth is at most a word's length. */
static uint32_t move_node(const ws_lexicon *from, ws_lexicon *to, uint32_t *moved, uint32_t node) {
    if (node < WS_ROOT_SLOTS) return node;
    if (!moved[node]) {
        uint64_t slot = from->slots[node];
        uint32_t parent = move_node(from, to, moved, (uint32_t)((slot & WS_KEY_MASK) >> 16) - 1);
        moved[node] = make_child(to, parent, slot & 0xFFFF);
        to->slots[moved[node]] |= slot & ~WS_KEY_MASK;
    }
    return moved[node];
}

bool ws_lexicon_copy(const ws_lexicon *from, ws_lexicon *blank) {
    size_t entries = blank->header->entries = from->header->entries;
    size_t slots = slot_count(from->slot_bits);
    blank->header->force_splits = from->header->force_splits;
    memcpy(blank->logs, from->logs, entries * sizeof(double));
    memcpy(blank->frequencies, from->frequencies, entries * sizeof(uint64_t));
    memcpy(blank->marks, from->marks, entries * sizeof(uint32_t));
    if (blank->slot_bits == from->slot_bits) {
        blank->header->nodes = from->header->nodes;
        memcpy(blank->slots, from->slots, slots * sizeof(uint64_t));
        memcpy(blank->filter, from->filter, ((size_t)1 << from->slot_bits) / 2);
        return true;
    }
    uint32_t *moved = calloc(slots, sizeof(uint32_t));
    if (!moved) return false;
    memcpy(blank->slots, from->slots, WS_ROOT_SLOTS * sizeof(uint64_t));
    for (uint32_t node = WS_ROOT_SLOTS; node < slots; node++)
        if (from->slots[node]) move_node(from, blank, moved, node);
    free(moved);
    return true;
}
