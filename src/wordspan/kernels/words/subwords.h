/* Cutting words into a model's pieces. subwords.c looks them up in a cache; bpe.c, unigram.c and
 * bert.c work out the ones that it lacks. added.c finds added tokens. A span's label is its id. */
#ifndef WS_SUBWORDS_H
#define WS_SUBWORDS_H

#include "words/bert.h"
#include "chinese/lexicon.h"
#include "words/word_starts.h"

#define WS_ID_BITS 21

/* A short word and its pieces. The key is up to 15 bytes, zeros, and a last byte with their number,
 * whether they are a whole word, and the number of pieces. Each piece is an id, then five bits each
 * for its start and its end. For a word of more pieces, the slot says where in the arena they are.
 * */
#define WS_SLOT_BYTES 15
#define WS_SLOT_PIECES 4
typedef struct {
    uint64_t key[2];
    uint32_t pieces[WS_SLOT_PIECES];
} ws_slot;

/* It lies in 2^bits zeroed bytes. Half of them are slots, in pairs that share a cache line. A
 * pair's first slot keeps the word that came first, which is likely a frequent one. All other words
 * go to the arena, which starts anew when it is full. */
typedef struct {
    ws_slot *slots;
    uint32_t *places; /* by a word's hash: eight bits of it, and the word's place in the arena */
    uint32_t *arena;
    uint32_t bits, used_slots, used_arena;
    uint32_t round; /* how often the arena has started anew */
} ws_cache;
#define WS_FEWEST_CACHE_BITS 16
#define WS_MOST_CACHE_BITS 27

ws_cache ws_cache_in(void *zeros, uint32_t bits);
bool ws_cache_is_crowded(const ws_cache *cache);
void ws_cache_copy(const ws_cache *from, ws_cache *larger);

/* Enter a whole word that is known to be one piece. */
void ws_cache_seed(ws_cache *cache, const uint8_t *word, size_t size, int32_t id);

#define WS_UNCUT_BYTES 7 /* a word of up to so many is never cut into parts */

/* A word that is not in the cache, and its pieces. Bit n of `edges` says that a piece begins, or
 * the word ends, after n bytes. */
#define WS_SHORT_WORD 32
#define WS_NEW_WORDS 16
typedef struct {
    int32_t start, end;
    bool is_whole;
    uint64_t edges;
    int32_t ids[WS_SHORT_WORD]; /* by the place at which a piece begins */
} ws_new_word;

typedef struct {
    const void *tables;
    /* Appends the pieces of data[start..end), which is a whole word or else a part of one. */
    bool (*encode)(const void *tables, const uint8_t *data, int32_t start, int32_t end,
                   bool is_whole, ws_spans *out);
    /* Lists the ends of the next parts of the word data[start..end) from `at` on, 1 to WS_PARTS
     * of them. No piece crosses those. It may be NULL, and is not asked about short words. */
    size_t (*find_parts)(const void *tables, const uint8_t *data, int32_t start, int32_t at,
                         int32_t end, int32_t *ends);
    void (*seed)(const void *tables, ws_cache *cache); /* it may be NULL */
    /* As `encode`, for up to WS_NEW_WORDS short words. It may be NULL. */
    void (*encode_short)(const void *tables, const uint8_t *data, ws_new_word *words, size_t count);
} ws_model;
#define WS_PARTS 64

/* List r has the words from rows[r] to rows[r + 1]. The cache belongs to this call alone. Unless
 * `located`, the spans mean nothing. */
bool ws_encode_words(const ws_model *model, ws_cache *cache, ws_slices words, const int32_t *rows,
                     size_t row_count, bool located, ws_spans *out);

/* The same for texts that `rules` cut into words. It gives the ids alone. */
bool ws_encode_texts(const ws_model *model, ws_cache *cache, const ws_word_rules *rules,
                     ws_texts texts, ws_spans *out);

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
    int32_t *made;                                  /* by rank; NULL if the rank is that token's number */
    uint32_t byte_ranks[1 << 16];                   /* of the tokens of any two bytes */
    uint8_t junctions[1 << 16];                     /* see bpe.h */
    uint8_t crossings[(1 << WS_CROSSING_BITS) / 8]; /* likewise */
} ws_bpe;

/* A merge is its two tokens, its rank and the token that it makes. Without `merges`, every two
 * tokens that make a third merge, at the rank of its number. */
bool ws_bpe_prepare(ws_bpe *bpe, const int32_t *merges, size_t count);

/* The same from what an earlier ws_bpe_prepare kept, which is much quicker. */
bool ws_bpe_restore(ws_bpe *bpe, const int32_t *merges, size_t count, const uint8_t *is_reached);

/* The merges that it kept. `merges` needs room for four numbers for each slot of their table. */
size_t ws_bpe_list_merges(const ws_bpe *bpe, int32_t *merges);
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

/* The span of a piece of the word data[start..end) is all the characters that it has a byte of. */
static inline void ws_emit_bytes(ws_spans *out, const uint8_t *data, int32_t start, int32_t end,
                                 int32_t from, int32_t to, int32_t id) {
    for (int n = 0; n < 3 && from > start && ws_continues(data[from]); n++) from--;
    for (int n = 0; n < 3 && to < end && ws_continues(data[to]); n++) to++;
    ws_emit_piece(out, from, to, id);
}

#endif
