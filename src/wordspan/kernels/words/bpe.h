/* Looking up a ws_bpe's merges, tokens and junctions. Only bpe.c and bpe_tables.c include this. */
#ifndef WS_BPE_H
#define WS_BPE_H

#include "words/subwords.h"

#define RANK_BITS 22
#define NO_MERGE UINT32_MAX

static inline uint64_t pair_of(int32_t left, int32_t right) {
    return (uint64_t)left << WS_ID_BITS | (uint64_t)right;
}

static inline size_t filter_bit(const ws_bpe *bpe, uint64_t pair) {
    return pair * 0x9E3779B97F4A7C15ull >> (61 - bpe->merge_bits);
}

static inline uint64_t *merge_slot(const ws_bpe *bpe, uint64_t pair) {
    size_t at = filter_bit(bpe, pair) >> 3;
    while (bpe->merges[at] >> RANK_BITS != pair && bpe->merges[at])
        at = (at + 1) & (((size_t)1 << bpe->merge_bits) - 1);
    return bpe->merges + at;
}

static inline uint32_t rank_of(const ws_bpe *bpe, int32_t left, int32_t right) {
    uint64_t pair = pair_of(left, right);
    if (!ws_has_bit(bpe->filter, filter_bit(bpe, pair))) return NO_MERGE;
    return (uint32_t)(*merge_slot(bpe, pair) & ((1u << RANK_BITS) - 1)) - 1;
}

static inline int32_t made_by(const ws_bpe *bpe, uint32_t rank) {
    return bpe->made ? bpe->made[rank] : (int32_t)rank;
}

static inline int32_t id_of(const ws_bpe *bpe, int32_t token) {
    return bpe->ids ? bpe->ids[token] : token;
}

static inline int32_t token_of(const ws_bpe *bpe, const uint8_t *bytes, int32_t size) {
    if ((size_t)size > bpe->tokens->longest) return -1;
    return ws_words_find(bpe->tokens, bytes, (size_t)size, (size_t)size);
}

/* A piece can lie across two characters only if some merge joins its halves just there. For the
 * bytes on both sides, `junctions` has a bit for each way in which such halves hold the two
 * characters: whole, or in part, and then they go by that one byte. `crossings` is a bit filter
 * of those pairs. A chance hit only loses a cut. */
enum { LEFT_IN_PART = 1, RIGHT_IN_PART = 2 };

static inline uint32_t crossing_bit(uint32_t left, uint32_t right) {
    return (left * 0x9E3779B1u + right * 0x85EBCA6Bu) >> (32 - WS_CROSSING_BITS);
}

static inline int32_t size_after(uint8_t lead) {
    return 1 + (lead >= 0xC0) + (lead >= 0xE0) + (lead >= 0xF0);
}

/* A character's bytes as a number, the last one lowest. */
static inline uint32_t packed(const uint8_t *bytes, int32_t size) {
    uint32_t value = bytes[0];
    for (int32_t k = 1; k < size; k++) value = value << 8 | bytes[k];
    return value;
}

/* Appends the pieces, for which there is room. Gives where the right half of the last merge began,
 * or -1 without memory. */
int32_t ws_bpe_merge(const ws_bpe *bpe, const uint8_t *data, int32_t start, int32_t end,
                     ws_spans *out);

#endif
