/* Word segmentation by a linear model: cutting text with it (linear.c and summing.h), its table
 * of n-grams (grams.c), the places where it has no say (guards.c), and learning it (learner.c).
 * tokenizers/segmenter/reference.py says the same in plain Python. */
#ifndef WS_LINEAR_H
#define WS_LINEAR_H

#include "chinese/lexicon.h"

/* A feature that starts at character p has a pair of weights for each character from p - 3 to
 * p + 4: one for a cut before it, and one for its being a word alone. */
#define WS_REACH 3
#define WS_LANES 16
#define WS_BLOCK 256 /* characters whose features are looked up together */
typedef struct {
    int8_t lanes[WS_LANES];
} ws_weights;

/* A shape is the types of three characters, and whether the last repeats either of the others. */
#define WS_TYPE_BITS 3
#define WS_SHAPES (4 << 3 * WS_TYPE_BITS)

/* The key is the 16-bit units of two to four folded characters, so equal keys are equal n-grams.
 * No unit is 0. A bigram's `followers` has a bit for each longer n-gram that begins with it. */
typedef struct {
    uint64_t key, followers;
    ws_weights weights;
} ws_gram;

/* A perfect hash table: a key's bucket has a pilot, which sends it to a slot of its own. So a
 * look-up reads one cache line, and takes no branch. */
typedef struct {
    ws_gram *slots;
    uint16_t *pilots;
    uint32_t slot_count, pilot_count;
} ws_grams;

static inline uint64_t ws_gram_hash(uint64_t key) { return key * 0x9E3779B97F4A7C15ull; }

static inline uint32_t ws_bucket_of(ws_grams grams, uint64_t hash) {
    return (uint32_t)((hash >> 32) * grams.pilot_count >> 32);
}

static inline ws_gram *ws_slot_of(ws_grams grams, uint64_t hash, uint16_t pilot) {
    return grams.slots + (((hash ^ pilot) * 0xD6E8FEB86659FD93ull >> 32) * grams.slot_count >> 32);
}

static inline ws_gram *ws_gram_slot(ws_grams grams, uint64_t key) {
    uint64_t hash = ws_gram_hash(key);
    return ws_slot_of(grams, hash, grams.pilots[ws_bucket_of(grams, hash)]);
}

static inline unsigned ws_follower_bit(uint64_t key) {
    return (uint32_t)(key >> 32) * 0x9E3779B1u >> 26;
}

/* The verdict on the place before a character. WS_GLUE_TWO also glues the place before that. */
enum { WS_FREE, WS_GLUE, WS_CUT, WS_GLUE_TWO };

typedef struct {
    /* For each code point, in blocks of 128: its unit, then its type, then its guards' class. */
    const uint16_t *blocks;
    const uint32_t *characters;
    const uint16_t *guards; /* at state + class: the next state times 4, plus a verdict */
    const ws_weights *unigrams, *shapes;
    ws_grams grams;
    ws_lexicon user_words; /* its header is NULL if there are none */
    const int32_t *kept;   /* the start and the end, in bytes, of each match of a kept pattern */
    size_t kept_count;
} ws_linear;

/* One row by character. `bytes` and `marks` have an entry for its end too. */
typedef struct {
    const uint8_t *data;
    const int32_t *bytes;
    uint8_t *marks;
    int32_t length;
} ws_marked_row;

void ws_guard_urls(ws_marked_row row);
void ws_guard_words(const ws_lexicon *words, ws_marked_row row);
size_t ws_guard_kept(const ws_linear *model, size_t first, ws_marked_row row);

/* Fills an empty table. Keys are distinct, and the first bigram of each is among them. */
bool ws_place_grams(ws_grams grams, const uint64_t *keys, const ws_weights *weights, size_t count);
bool ws_cut_words(const void *model, ws_texts texts, ws_spans *out);

/* While it is learnt, a feature has four weights for each character from p - 3 to p + 3: for its
 * being in the middle of a word, at its end, at its beginning, and a word alone. */
#define WS_PLACES 28
typedef struct {
    float weights[WS_PLACES], squares[WS_PLACES]; /* AdaGrad sums the squares of the gradients */
} ws_learnt;

/* Sentences end to end, with WS_REACH spaces around each. */
typedef struct {
    const int32_t *features; /* `columns` of them start at each character; 0 is none */
    const uint8_t *labels;   /* before each character: WS_GLUE, WS_CUT, or WS_FREE beside a space */
    const uint8_t *hidden;   /* for each character, a bit for each first column that is left out */
    size_t columns;
    const float *rates; /* for each column and place; 0 where it has no weight */
    float margin;
} ws_examples;

/* One step for the sentence of `length` characters that starts at `first`. */
bool ws_learn(ws_learnt *learnt, const ws_examples *examples, size_t first, size_t length);

#endif
