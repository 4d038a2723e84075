/* Cutting words into a model's pieces. subwords.c remembers the results; bpe.c, unigram.c and
 * bert.c work out the ones that it lacks. added.c finds added tokens. A span's label is its id. */
#ifndef WS_SUBWORDS_H
#define WS_SUBWORDS_H

#include "words/bert.h"
#include "chinese/lexicon.h"

#define WS_ID_BITS 21

/* One cache line. The key is up to 31 bytes, zeros, and their number. Each piece is an id, then
 * five bits each for its start and its end. */
#define WS_PART_BYTES 31
#define WS_PART_PIECES 7
typedef struct {
    uint64_t key[4];
    uint32_t pieces[WS_PART_PIECES], count;
} ws_cached;

/* Entries lie in order of arrival, so frequent words share a few pages. When there is no more
 * room, new ones replace the oldest. All zeros is an empty cache. */
#define WS_CACHE_ENTRIES (1u << 18)
#define WS_SLOT_BITS 19
typedef struct {
    ws_cached entries[WS_CACHE_ENTRIES];
    uint32_t slots[1 << WS_SLOT_BITS]; /* by a key's hash: the entry that last had it */
    uint32_t next;
} ws_cache;

typedef struct {
    const void *tables;
    /* Appends the pieces of data[start..end), which is a whole word or else a part of one. */
    bool (*encode)(const void *tables, const uint8_t *data, int32_t start, int32_t end,
                   bool is_whole, ws_spans *out);
    /* Lists the ends of the next parts of the word data[start..end) from `at` on, 1 to WS_PARTS
     * of them. No piece crosses those. It may be NULL, and is not asked about short words. */
    size_t (*find_parts)(const void *tables, const uint8_t *data, int32_t start, int32_t at,
                         int32_t end, int32_t *ends);
} ws_model;
#define WS_PARTS 64

/* List r has the words from rows[r] to rows[r + 1]. The cache belongs to this call alone. Unless
 * `located`, the spans mean nothing. */
bool ws_encode_words(const ws_model *model, ws_cache *cache, ws_slices words, const int32_t *rows,
                     size_t row_count, bool located, ws_spans *out);

/* Tokens go by their number in `tokens`. */
#define WS_CROSSING_BITS 20
typedef struct {
    const ws_words *tokens;
    const int32_t *ids;
    int32_t byte_tokens[256], unknown; /* or WS_GIVE_UP */
    bool is_byte_level, ignore_merges, fuse_unknown;
    bool may_cut; /* whether every token in a merge spells the text that it stands for */

    /* Filled in by ws_bpe_prepare. */
    uint64_t *merges; /* a hash table: the two tokens, then the rank + 1 in the lowest 22 bits */
    uint32_t merge_bits;
    bool reaches_all; /* whether every token's text merges into it */
    uint8_t *filter;                                /* eight bits a slot, to rule out most pairs */
    uint8_t *is_reached;                            /* by token: whether its text merges into it */
    int32_t *made;                                  /* by rank */
    uint32_t byte_ranks[1 << 16];                   /* of the tokens of any two bytes */
    uint8_t junctions[1 << 16];                     /* see bpe.c */
    uint8_t crossings[(1 << WS_CROSSING_BITS) / 8]; /* likewise */
} ws_bpe;

/* A merge is its two tokens, its rank and the token that it makes. Without `merges`, every two
 * tokens that make a third merge, at the rank of its number. */
bool ws_bpe_prepare(ws_bpe *bpe, const int32_t *merges, size_t count);
void ws_bpe_release(ws_bpe *bpe);
ws_model ws_bpe_model(const ws_bpe *bpe);

/* Ids and scores go by the entries of `pieces`. Entry 0 is for an unknown character. */
typedef struct {
    ws_lexicon pieces;
    const int32_t *ids;
    const double *scores;
    int32_t byte_ids[256]; /* for unknown text, or WS_GIVE_UP */
} ws_unigram;

ws_model ws_unigram_model(const ws_unigram *unigram);

typedef struct {
    const ws_bert *bert;
    const int32_t *ids; /* by the number of a piece */
} ws_wordpiece;

ws_model ws_wordpiece_model(const ws_wordpiece *wordpiece);

typedef struct {
    int32_t id; /* negative for a token that stays text */
    bool single_word, lstrip, rstrip;
} ws_added_token;

typedef struct {
    ws_lexicon texts;
    const ws_added_token *tokens;          /* by entry */
    const uint8_t *word_bits, *space_bits; /* by code point */
    uint8_t opens[1 << 16];                /* by two bytes: whether a token may begin with them */
    int only_opener;                       /* the first byte of every token, or -1 */
} ws_added;

bool ws_find_added(const void *added, ws_texts texts, ws_spans *out);

static inline void ws_emit_piece(ws_spans *out, int32_t start, int32_t end, int32_t id) {
    out->labels[out->count] = id;
    ws_emit(out, start, end);
}

#endif
