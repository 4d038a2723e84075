/* Byte-pair encoding, as tokenizers/subword/bpe.py defines it. bpe_tables.c builds its tables. */
#include <stdlib.h>

#include "words/bpe.h"

#define GROUP 16
#define FEW_BYTES 256
#define LONGEST_ASCII 128 /* bytes of a word that is more likely to come again than to be worth cuts */
#define MOST_SEEDS 32768 /* later tokens are rare, and the first look-up finds them as quickly */

/* So that the cache misses of the next look-ups overlap. */
static inline void ask_for(const ws_bpe *bpe, int32_t left, int32_t right) {
    size_t at = filter_bit(bpe, pair_of(left, right)) >> 3;
    WS_PREFETCH(bpe->filter + at);
    WS_PREFETCH(bpe->merges + at);
}

/* As rank_of. It reads the table without asking the filter, and so has no branch to guess but for a
 * collision. */
static inline uint32_t rank_at_once(const ws_bpe *bpe, int32_t left, int32_t right) {
    uint64_t pair = pair_of(left, right), bit = filter_bit(bpe, pair), slot = bpe->merges[bit >> 3];
    bool is_there = slot >> RANK_BITS == pair;
    if (WS_UNLIKELY(!is_there & ws_has_bit(bpe->filter, bit))) return rank_of(bpe, left, right);
    return (uint32_t)(slot & ((1u << RANK_BITS) - 1) & -(uint64_t)is_there) - 1;
}

static inline bool may_cross(const ws_bpe *bpe, uint32_t left, uint32_t right, uint8_t lead) {
    unsigned ways = bpe->junctions[(left & 255) << 8 | lead];
    unsigned found = ws_has_bit(bpe->crossings, crossing_bit(left, right)) |
                     ws_has_bit(bpe->crossings, crossing_bit(left & 255, right) & -(ways >> 1 & 1)) << 1 |
                     ws_has_bit(bpe->crossings, crossing_bit(left, lead) & -(ways >> 2 & 1)) << 2 | 8;
    return ways & found;
}

static size_t find_parts(const void *tables, const uint8_t *data, int32_t start, int32_t at,
                         int32_t end, int32_t *ends) {
    const ws_bpe *bpe = tables;
    assert(end - start > WS_UNCUT_BYTES);
    /* A guess from the last bytes. A wrong one only loses cuts. */
    bool seems_ascii = (data[end - 1] | data[end - 4]) < 0x80;
    bool seems_alphabet = data[end - 2] >> 5 == 6; /* whose words stand between spaces */
    if (end - start <= (seems_ascii ? LONGEST_ASCII : seems_alphabet ? WS_SHORT_WORD : 0)) {
        ends[0] = end;
        return 1;
    }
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
 * is the next merge. The least keys of groups of symbols are the leaves of a tree of least keys. */
typedef struct {
    symbol *symbols;
    uint64_t *keys, *tree;
    int32_t count, groups;
} word;

static inline void set_rank(word w, int32_t at, uint32_t rank) {
    w.keys[at] = (uint64_t)rank << 32 | (uint32_t)at;
}

static inline void renew(word w, int32_t group) {
    uint64_t least = UINT64_MAX;
    int32_t end = w.count - group * GROUP > GROUP ? (group + 1) * GROUP : w.count;
    for (int32_t k = group * GROUP; k < end; k++) least = w.keys[k] < least ? w.keys[k] : least;
    size_t node = (size_t)w.groups + (size_t)group;
    for (; node > 1 && w.tree[node] != least; node /= 2) {
        w.tree[node] = least;
        least = w.tree[node ^ 1] < least ? w.tree[node ^ 1] : least;
    }
    w.tree[node] = least;
}

/* Gives where the right half of the last merge began. */
static int32_t merge_all(const ws_bpe *bpe, word w, const uint8_t *data) {
    symbol *s = w.symbols;
    int32_t junction = 0;
    for (int32_t k = 0; k < w.count; k++)
        set_rank(w, k,
                 k + 1 == w.count     ? NO_MERGE
                 : bpe->is_byte_level ? bpe->byte_ranks[packed(data + s[k].start, 2)]
                                      : rank_of(bpe, s[k].token, s[k + 1].token));
    for (int32_t node = 1; node < 2 * w.groups; node++) w.tree[node] = UINT64_MAX;
    for (int32_t group = 0; group < w.groups; group++) renew(w, group);
    for (uint64_t key; (key = w.tree[1]) >> 32 != NO_MERGE;) {
        int32_t at = (int32_t)key, gone = s[at].next, before = s[at].previous, after = s[gone].next;
        int32_t token = s[at].token = made_by(bpe, (uint32_t)(key >> 32));
        s[at].next = after;
        s[after].previous = at;
        junction = s[gone].start;
        set_rank(w, gone, NO_MERGE);
        if (before >= 0) ask_for(bpe, s[before].token, token);
        if (after < w.count) ask_for(bpe, token, s[after].token);
        if (before >= 0) set_rank(w, before, rank_of(bpe, s[before].token, token));
        set_rank(w, at, after < w.count ? rank_of(bpe, token, s[after].token) : NO_MERGE);
        renew(w, at / GROUP);
        if (before >= 0 && before / GROUP != at / GROUP) renew(w, before / GROUP);
        if (gone / GROUP != at / GROUP) renew(w, gone / GROUP);
    }
    return junction;
}

/* Gives their number, or 0 if a character has no token. One more stands for the end. */
static int32_t first_symbols(const ws_bpe *bpe, const uint8_t *data, int32_t at, int32_t end,
                             symbol *symbols) {
    int32_t count = 0;
    for (bool was_unknown = false; at < end;) {
        int32_t start = at, token = -1;
        if (bpe->is_byte_level) {
            at = end;
        } else {
            ws_decode(data, &at, end);
            token = token_of(bpe, data + start, at - start);
        }
        bool is_unknown = token < 0 && bpe->unknown >= 0;
        if (token >= 0 || (is_unknown && !(was_unknown && bpe->fuse_unknown))) {
            int32_t own = is_unknown ? bpe->unknown : token;
            symbols[count] = (symbol){own, start, count - 1, count + 1};
            count++;
        }
        for (; token < 0 && !is_unknown && start < at; start++, count++) {
            symbols[count] = (symbol){bpe->byte_tokens[data[start]], start, count - 1, count + 1};
            if (symbols[count].token < 0) return 0;
        }
        was_unknown = is_unknown;
    }
    symbols[count].start = end;
    return count;
}

/* A short word between two merges. Its `ids` are still tokens. A key is the rank of a symbol's
 * merge with the next, and then its place. The pairs at `before` and at `at` still wait for their
 * ranks. */
typedef struct {
    ws_new_word *word;
    int32_t keys[WS_SHORT_WORD];
    int before, at, after;
} merging;
#define PLACE_BITS 5

/* NO_MERGE becomes a key above all others. */
static inline int32_t key_of(uint32_t rank, int place) {
    return (int32_t)((rank << PLACE_BITS | (uint32_t)place) & INT32_MAX);
}

static inline int32_t least_of_16(const int32_t *keys) {
    int32_t least = INT32_MAX;
    WS_UNROLL(1)
    for (int k = 0; k < 16; k++) least = keys[k] < least ? keys[k] : least;
    return least;
}

static inline int32_t lesser(int32_t one, int32_t other) { return one < other ? one : other; }

/* Makes the merge of this key, and asks for the ranks of the new pairs. Gives false if it is none.
 * */
static inline bool merge_at(const ws_bpe *bpe, merging *m, int32_t key) {
    ws_new_word *word = m->word;
    if (key >> PLACE_BITS >> RANK_BITS) return false;
    int at = key & (WS_SHORT_WORD - 1), gone = at + 1 + ws_trailing_zeros(word->edges >> (at + 1));
    word->edges ^= 1ull << gone;
    m->at = at;
    m->after = gone + ws_trailing_zeros(word->edges >> gone);
    m->before = 63 - ws_leading_zeros((word->edges & ((1ull << at) - 1)) | 1);
    int32_t token = word->ids[at] = made_by(bpe, (uint32_t)key >> PLACE_BITS);
    m->keys[gone] = m->keys[at] = m->keys[m->before] = INT32_MAX;
    ask_for(bpe, word->ids[m->before], token);
    ask_for(bpe, token, word->ids[m->after & (WS_SHORT_WORD - 1)]);
    return true;
}

/* Enters the ranks that were asked for, and gives the least key. At a word's ends it looks up pairs
 * that mean nothing and drops their ranks, which is quicker than a branch. */
static inline int32_t next_key(const ws_bpe *bpe, merging *m) {
    const int32_t *tokens = m->word->ids, token = tokens[m->at], size = m->word->end - m->word->start;
    int32_t least = least_of_16(m->keys);
    if (size > 16) least = lesser(least, least_of_16(m->keys + 16));
    uint32_t left = rank_at_once(bpe, tokens[m->before], token) | -(uint32_t)(m->at == 0);
    uint32_t right = rank_at_once(bpe, token, tokens[m->after & (WS_SHORT_WORD - 1)]) |
                     -(uint32_t)(m->after == size);
    least = lesser(least, m->keys[m->before] = key_of(left, m->before));
    return lesser(least, m->keys[m->at] = key_of(right, m->at));
}

/* The token of a word that the model takes whole even if no merges lead to it, or -1. */
static inline int32_t unmerged_token(const ws_bpe *bpe, const uint8_t *text, int32_t size,
                                     bool is_whole) {
    return is_whole && bpe->ignore_merges && !bpe->reaches_all ? token_of(bpe, text, size) : -1;
}

/* Gives the least key of the word's bytes, or else makes it one piece. */
static inline int32_t start_merging(const ws_bpe *bpe, const uint8_t *data, merging *m) {
    ws_new_word *word = m->word;
    const uint8_t *text = data + word->start;
    int32_t size = word->end - word->start, missing = 0, least = INT32_MAX;
    assert(0 < size && size <= WS_SHORT_WORD);
    for (int k = 0; k < WS_SHORT_WORD; k++) m->keys[k] = INT32_MAX;
    memset(word->ids, 0, sizeof word->ids);
    missing = word->ids[0] = bpe->byte_tokens[text[0]];
    for (int k = 1; k < size; k++) {
        missing |= word->ids[k] = bpe->byte_tokens[text[k]];
        least = lesser(least, m->keys[k - 1] = key_of(bpe->byte_ranks[packed(text + k - 1, 2)], k - 1));
    }
    word->edges = (2ull << size) - 1;
    int32_t whole = unmerged_token(bpe, text, size, word->is_whole);
    if (whole < 0 && missing >= 0) return least;
    word->edges = 1 | 1ull << size;
    word->ids[0] = whole < 0 ? WS_GIVE_UP : whole;
    return INT32_MAX;
}

/* As ws_bpe_merge, for a byte-level model. Nearly every rank is a cache miss, so the words take
 * turns, one merge each, and their waits overlap. */
static void encode_short(const void *tables, const uint8_t *data, ws_new_word *words, size_t count) {
    const ws_bpe *bpe = tables;
    merging all[WS_NEW_WORDS], *active[WS_NEW_WORDS];
    size_t left = 0;
    assert(count <= WS_NEW_WORDS);
    for (size_t k = 0; k < count; k++) {
        (active[left] = all + k)->word = words + k;
        left += merge_at(bpe, all + k, start_merging(bpe, data, all + k));
    }
    for (size_t going = left; going; going = left) {
        left = 0;
        for (size_t k = 0; k < going; k++) {
            merging *m = active[left] = active[k];
            left += merge_at(bpe, m, next_key(bpe, m));
        }
    }
    for (ws_new_word *word = words; bpe->ids && word < words + count; word++)
        for (uint64_t edges = word->edges; edges & (edges - 1); edges &= edges - 1) {
            int32_t *token = word->ids + ws_trailing_zeros(edges);
            if (*token != WS_GIVE_UP) *token = bpe->ids[*token];
        }
}

int32_t ws_bpe_merge(const ws_bpe *bpe, const uint8_t *data, int32_t start, int32_t end,
                     ws_spans *out) {
    size_t size = (size_t)(end - start);
    assert(size > 0 && out->capacity - out->count >= size);
    /* In words of 64 bits: a symbol for each byte and one for the end, their keys, and the tree. */
    size_t for_symbols = 2 * (size + 1), for_keys = size, for_tree = 2 * (size / GROUP + 2);
    size_t needed = for_symbols + for_keys + for_tree;
    uint64_t few[4 * FEW_BYTES], *memory = size > FEW_BYTES ? malloc(needed * sizeof *few) : few;
    if (!memory) return -1;
    word w = {(symbol *)memory, memory + for_symbols, memory + for_symbols + for_keys, 0, 0};
    w.count = first_symbols(bpe, data, start, end, w.symbols);
    w.groups = (w.count - 1) / GROUP + 1;
    int32_t junction = w.count ? merge_all(bpe, w, data) : 0;
    if (!w.count) ws_emit_piece(out, start, end, WS_GIVE_UP);
    for (const symbol *s = w.symbols; s < w.symbols + w.count; s = w.symbols + s->next)
        ws_emit_bytes(out, data, start, end, s->start, w.symbols[s->next].start, id_of(bpe, s->token));
    if (memory != few) free(memory);
    return junction;
}

static bool encode(const void *tables, const uint8_t *data, int32_t start, int32_t end,
                   bool is_whole, ws_spans *out) {
    const ws_bpe *bpe = tables;
    if (!ws_reserve(out, (size_t)(end - start))) return false;
    int32_t token = unmerged_token(bpe, data + start, end - start, is_whole);
    if (token < 0) return ws_bpe_merge(bpe, data, start, end, out) >= 0;
    ws_emit_piece(out, start, end, id_of(bpe, token));
    return true;
}

/* A token that its own text does not merge into would be a wrong answer. */
static void seed(const void *tables, ws_cache *cache) {
    const ws_bpe *bpe = tables;
    const int32_t *offsets = bpe->tokens->offsets;
    for (int32_t token = 0; (size_t)token < bpe->tokens->count && token < MOST_SEEDS; token++)
        if (ws_has_bit(bpe->is_reached, (size_t)token))
            ws_cache_seed(cache, bpe->tokens->bytes + offsets[token],
                          (size_t)(offsets[token + 1] - offsets[token]),
                          id_of(bpe, token));
}

ws_model ws_bpe_model(const ws_bpe *bpe) {
    return (ws_model){bpe, encode, bpe->may_cut ? find_parts : NULL, seed,
                      bpe->is_byte_level ? encode_short : NULL};
}
