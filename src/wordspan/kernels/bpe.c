/* Byte-pair encoding, as tokenizers/subwords/bpe.py defines it. */
#include <stdlib.h>

#include "subwords.h"

#define RANK_BITS 22
#define NO_MERGE UINT32_MAX
#define FEW_SYMBOLS 64 /* up to here, looking at every pair is quicker than keeping a tree */

static inline uint64_t pair_of(int32_t left, int32_t right) {
    return (uint64_t)left << WS_ID_BITS | (uint64_t)right;
}

static inline uint64_t *merge_slot(const ws_bpe *bpe, uint64_t pair) {
    size_t at = pair * 0x9E3779B97F4A7C15ull >> (64 - bpe->merge_bits);
    while (bpe->merges[at] >> RANK_BITS != pair && bpe->merges[at])
        at = (at + 1) & (((size_t)1 << bpe->merge_bits) - 1);
    return bpe->merges + at;
}

static inline uint32_t rank_of(const ws_bpe *bpe, int32_t left, int32_t right) {
    return (uint32_t)(*merge_slot(bpe, pair_of(left, right)) & ((1u << RANK_BITS) - 1)) - 1;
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

static void note_junction(ws_bpe *bpe, int32_t left, int32_t right) {
    const int32_t *offsets = bpe->tokens->offsets;
    const uint8_t *first = bpe->tokens->bytes + offsets[left], *lead;
    const uint8_t *last = bpe->tokens->bytes + offsets[left + 1] - 1;
    const uint8_t *next = bpe->tokens->bytes + offsets[right];
    if (ws_continues(*next)) return;
    for (lead = last; lead > first && ws_continues(*lead);) lead--;
    int way = ws_continues(*lead) * LEFT_IN_PART +
              (size_after(*next) > offsets[right + 1] - offsets[right]) * RIGHT_IN_PART;
    uint32_t bit = crossing_bit(way & LEFT_IN_PART ? *last : packed(lead, (int32_t)(last - lead) + 1),
                                way & RIGHT_IN_PART ? *next : packed(next, size_after(*next)));
    bpe->junctions[*last << 8 | *next] |= (uint8_t)(1 << way);
    bpe->crossings[bit >> 3] |= (uint8_t)(1 << (bit & 7));
}

static inline bool may_cross(const ws_bpe *bpe, uint32_t left, uint32_t right, uint8_t lead) {
    unsigned ways = bpe->junctions[(left & 255) << 8 | lead];
    unsigned found = ws_has_bit(bpe->crossings, crossing_bit(left, right));
    if (ways > 1)
        found |= ws_has_bit(bpe->crossings, crossing_bit(left & 255, right)) << LEFT_IN_PART |
                 ws_has_bit(bpe->crossings, crossing_bit(left, lead)) << RIGHT_IN_PART |
                 1u << (LEFT_IN_PART | RIGHT_IN_PART);
    return ways & found;
}

static inline int32_t token_of(const ws_bpe *bpe, const uint8_t *bytes, int32_t size) {
    if ((size_t)size > bpe->tokens->longest) return -1;
    return ws_words_find(bpe->tokens, bytes, (size_t)size, (size_t)size);
}

static size_t find_parts(const void *tables, const uint8_t *data, int32_t start, int32_t at,
                         int32_t end, int32_t *ends) {
    const ws_bpe *bpe = tables;
    bool seems_ascii = end - start <= WS_PART_BYTES && (data[end - 1] | data[end - 4]) < 0x80;
    if (seems_ascii || (at == start && bpe->ignore_merges && token_of(bpe, data + at, end - at) >= 0))
        return ends[0] = end, 1;
    size_t count = 0;
    uint32_t left = 0;
    for (int32_t first = at, size; at < end && count < WS_PARTS; at += size) {
        uint32_t right = data[at];
        if (right >> 4 == 0xE && end - at >= 3)
            right = packed(data + at, size = 3);
        else if ((size = size_after(data[at])) <= end - at)
            right = packed(data + at, size);
        else
            size = end - at;
        ends[count] = at;
        count += (at > first) & !may_cross(bpe, left, right, data[at]);
        left = right;
    }
    if (count < WS_PARTS) ends[count++] = end;
    return count;
}

typedef struct {
    int32_t token, start, previous, next;
} symbol;

/* Each symbol's key is the rank of its merge with the next, and then its number, so the least key
 * is the next merge. For many symbols the keys are the leaves of a tree of least keys. */
typedef struct {
    symbol *symbols;
    uint64_t *tree, *keys;
    int32_t count;
} word;

static inline void set_rank(word w, int32_t at, uint32_t rank) {
    uint64_t key = w.keys[at] = (uint64_t)rank << 32 | (uint32_t)at;
    for (size_t node = (size_t)w.count + (size_t)at; w.count > FEW_SYMBOLS && node > 1; node /= 2) {
        key = w.tree[node ^ 1] < key ? w.tree[node ^ 1] : key;
        if (w.tree[node / 2] == key) break;
        w.tree[node / 2] = key;
    }
}

static inline uint64_t least_key(word w) {
    if (w.count > FEW_SYMBOLS) return w.tree[1];
    uint64_t least = w.keys[0];
    for (int32_t k = 1; k < w.count; k++) least = w.keys[k] < least ? w.keys[k] : least;
    return least;
}

static void merge_all(const ws_bpe *bpe, word w, const uint8_t *data) {
    symbol *s = w.symbols;
    for (int32_t k = 0; k < w.count; k++) {
        uint32_t rank = k + 1 == w.count     ? NO_MERGE
                        : bpe->is_byte_level ? bpe->byte_ranks[packed(data + s[k].start, 2)]
                                             : rank_of(bpe, s[k].token, s[k + 1].token);
        w.keys[k] = (uint64_t)rank << 32 | (uint32_t)k;
    }
    for (size_t node = (size_t)w.count; w.count > FEW_SYMBOLS && --node;)
        w.tree[node] = w.tree[2 * node + (w.tree[2 * node + 1] < w.tree[2 * node])];
    for (uint64_t key; (key = least_key(w)) >> 32 != NO_MERGE;) {
        int32_t at = (int32_t)key, gone = s[at].next, before = s[at].previous, after = s[gone].next;
        int32_t token = s[at].token = bpe->made[key >> 32];
        s[at].next = after, s[after].previous = at;
        set_rank(w, gone, NO_MERGE);
        if (before >= 0) set_rank(w, before, rank_of(bpe, s[before].token, token));
        set_rank(w, at, after < w.count ? rank_of(bpe, token, s[after].token) : NO_MERGE);
    }
}

/* Gives their number, or 0 if a character has no token. One more stands for the end. */
static int32_t first_symbols(const ws_bpe *bpe, const uint8_t *data, int32_t at, int32_t end,
                             symbol *symbols) {
    int32_t count = 0;
    for (bool was_unknown = false; at < end;) {
        int32_t start = at, token = -1;
        if (bpe->is_byte_level)
            at = end;
        else
            ws_decode(data, &at, end), token = token_of(bpe, data + start, at - start);
        bool is_unknown = token < 0 && bpe->unknown >= 0;
        if (token >= 0 || (is_unknown && !(was_unknown && bpe->fuse_unknown)))
            symbols[count] = (symbol){is_unknown ? bpe->unknown : token, start, count - 1, count + 1},
            count++;
        for (; token < 0 && !is_unknown && start < at; start++, count++) {
            symbols[count] = (symbol){bpe->byte_tokens[data[start]], start, count - 1, count + 1};
            if (symbols[count].token < 0) return 0;
        }
        was_unknown = is_unknown;
    }
    symbols[count].start = end;
    return count;
}

static bool encode(const void *tables, const uint8_t *data, int32_t start, int32_t end,
                   bool is_whole, ws_spans *out) {
    const ws_bpe *bpe = tables;
    size_t size = (size_t)(end - start);
    if (!ws_reserve(out, size)) return false;
    int32_t token = is_whole && bpe->ignore_merges ? token_of(bpe, data + start, end - start) : -1;
    if (token >= 0) return ws_emit_piece(out, start, end, bpe->ids[token]), true;
    uint64_t few[4 * FEW_SYMBOLS + 2];
    uint64_t *memory = size > FEW_SYMBOLS ? malloc((4 * size + 2) * sizeof *memory) : few;
    if (!memory) return false;
    word w = {(symbol *)(memory + 2 * size), memory, NULL, 0};
    w.count = first_symbols(bpe, data, start, end, w.symbols), w.keys = w.tree + w.count;
    if (w.count)
        merge_all(bpe, w, data);
    else
        ws_emit_piece(out, start, end, WS_GIVE_UP);
    for (int32_t k = 0; k < w.count; k = w.symbols[k].next) {
        /* A piece's span is all the characters that it has a byte of. */
        int32_t from = w.symbols[k].start, to = w.symbols[w.symbols[k].next].start;
        for (int n = 0; n < 3 && from > start && ws_continues(data[from]); n++) from--;
        for (int n = 0; n < 3 && to < end && ws_continues(data[to]); n++) to++;
        ws_emit_piece(out, from, to, bpe->ids[w.symbols[k].token]);
    }
    if (memory != few) free(memory);
    return true;
}

ws_model ws_bpe_model(const ws_bpe *bpe, bool may_cut) {
    return (ws_model){bpe, encode, may_cut ? find_parts : NULL};
}

/* Lists every way to make a token of two others, and gives their number. */
static size_t list_splits(const ws_bpe *bpe, int32_t *merges) {
    const int32_t *offsets = bpe->tokens->offsets;
    size_t count = 0;
    for (int32_t made = 0; (size_t)made < bpe->tokens->count; made++) {
        const uint8_t *bytes = bpe->tokens->bytes + offsets[made];
        for (int32_t size = offsets[made + 1] - offsets[made], cut = 1; cut < size; cut++) {
            int32_t left = token_of(bpe, bytes, cut);
            int32_t right = left < 0 ? -1 : token_of(bpe, bytes + cut, size - cut);
            if (right >= 0) memcpy(merges + 4 * count++, (int32_t[]){left, right, made, made}, 16);
        }
    }
    return count;
}

bool ws_bpe_prepare(ws_bpe *bpe, const int32_t *merges, size_t count) {
    int32_t *splits = NULL;
    if (!merges) {
        if (!(splits = malloc(16 * (size_t)bpe->tokens->offsets[bpe->tokens->count] + 1))) return false;
        count = list_splits(bpe, splits), merges = splits;
    }
    for (bpe->merge_bits = 4; (size_t)1 << bpe->merge_bits < 3 * count;) bpe->merge_bits++;
    bpe->merges = calloc((size_t)1 << bpe->merge_bits, sizeof *bpe->merges);
    bpe->made = calloc((size_t)1 << RANK_BITS, sizeof *bpe->made);
    if (!bpe->merges || !bpe->made) return free(splits), false;
    for (const int32_t *merge = merges; merge < merges + 4 * count; merge += 4) {
        uint64_t pair = pair_of(merge[0], merge[1]);
        *merge_slot(bpe, pair) = pair << RANK_BITS | (uint64_t)(merge[2] + 1);
        bpe->made[merge[2]] = merge[3];
        note_junction(bpe, merge[0], merge[1]);
    }
    for (uint32_t two = 0; two < 1 << 16; two++) {
        int32_t left = bpe->byte_tokens[two >> 8], right = bpe->byte_tokens[two & 255];
        bpe->byte_ranks[two] = left < 0 || right < 0 ? NO_MERGE : rank_of(bpe, left, right);
    }
    return free(splits), true;
}

void ws_bpe_release(ws_bpe *bpe) { free(bpe->merges), free(bpe->made); }
