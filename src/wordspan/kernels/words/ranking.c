/* A radix sort from the highest bits down. Each entry carries the 64 bits that are being sorted
 * by: first its count, then its string's bytes, seven at a time. So a string, which may lie
 * anywhere in memory, is read once for each seven bytes that it shares with a rival. */
#include "words/ranking.h"

#include <string.h>

#define KEY_BYTES 7
#define FEW 24 /* up to this many entries, insertion beats a pass over the buckets */

typedef struct {
    uint64_t key;
    int32_t position;
} entry;

/* The bytes from `depth` on, and below them how many are left, so that a prefix comes first. */
static uint64_t key_at(const ws_slices *strings, int32_t position, size_t depth) {
    size_t start = (size_t)strings->starts[position] + depth;
    size_t left = (size_t)strings->ends[position] - start;
    uint8_t bytes[8] = {0};
    memcpy(bytes, strings->data + start, left < KEY_BYTES ? left : KEY_BYTES);
    bytes[KEY_BYTES] = (uint8_t)(left > KEY_BYTES ? KEY_BYTES + 1 : left);
    uint64_t key = 0;
    for (int k = 0; k < 8; k++) key = key << 8 | bytes[k];
    return key;
}

static void insert_each(entry *entries, size_t count) {
    for (size_t k = 1; k < count; k++) {
        entry moving = entries[k];
        size_t at = k;
        for (; at && entries[at - 1].key > moving.key; at--) entries[at] = entries[at - 1];
        entries[at] = moving;
    }
}

static void fill_buckets(entry *entries, entry *spare, size_t count, int shift) {
    uint32_t next[257] = {0};
    for (size_t k = 0; k < count; k++) next[(entries[k].key >> shift & 255) + 1]++;
    for (int bucket = 1; bucket < 256; bucket++) next[bucket] += next[bucket - 1];
    for (size_t k = 0; k < count; k++) spare[next[entries[k].key >> shift & 255]++] = entries[k];
    memcpy(entries, spare, count * sizeof *entries);
}

/* The strings agree in their first `depth` bytes, but for those that the keys hold. */
static void sort(const ws_slices *strings, entry *entries, entry *spare, size_t count, size_t depth) {
    while (count > 1) {
        uint64_t differing = 0;
        for (size_t k = 1; k < count; k++) differing |= entries[k].key ^ entries[0].key;
        if (!differing) {
            if (depth && (entries[0].key & 255) <= KEY_BYTES) return; /* equal strings */
            for (size_t k = 0; k < count; k++)
                entries[k].key = key_at(strings, entries[k].position, depth);
            depth += KEY_BYTES;
            continue;
        }
        int shift = 0;
        if (count <= FEW) {
            insert_each(entries, count);
        } else {
            while (differing >> shift > 255) shift++;
            fill_buckets(entries, spare, count, shift);
        }
        /* A group of over half is left to this loop, so that calls nest 31 deep at most. */
        size_t large_first = 0, large_count = 0;
        for (size_t first = 0, end; first < count; first = end) {
            for (end = first + 1; end < count && !((entries[end].key ^ entries[first].key) >> shift);)
                end++;
            if (end - first > count / 2) {
                large_first = first;
                large_count = end - first;
            } else if (end - first > 1)
                sort(strings, entries + first, spare, end - first, depth);
        }
        entries += large_first;
        count = large_count;
    }
}

bool ws_rank(ws_slices strings, const int64_t *counts, int32_t *order) {
    entry *entries = ws_allocate(2 * strings.count * sizeof(entry));
    if (!entries) return false;
    for (size_t k = 0; k < strings.count; k++)
        entries[k] = (entry){~(uint64_t)counts[k], (int32_t)k};
    sort(&strings, entries, entries + strings.count, strings.count, 0);
    for (size_t k = 0; k < strings.count; k++) order[k] = entries[k].position;
    ws_free(entries);
    return true;
}
