/* Word segmentation by a linear model: cutting text with it (linear.c), the places where it has
 * no say (guards.c), and learning its weights (learner.c).
 * tokenizers/segmenting/definition.py says the same in plain Python. */
#ifndef WS_LINEAR_H
#define WS_LINEAR_H

#include "lexicon.h"

/* A feature that starts at character p has a pair of weights for each character from p - 3 to
 * p + 4: one for a cut before it, and one for its being a word alone. */
#define WS_REACH 3
#define WS_LANES 16
typedef struct {
    int16_t lanes[WS_LANES];
} ws_weights;

/* A shape is the types of three characters, and whether the last repeats either of the others. */
#define WS_TYPE_BITS 3
#define WS_SHAPES (4 << 3 * WS_TYPE_BITS)

/* The key is the 16-bit units of two to four folded characters, so equal keys are equal n-grams.
 * No unit is 0. A bigram's `followers` has a bit for each longer n-gram that begins with it. */
typedef struct {
    uint64_t key;
    uint32_t weights, followers;
} ws_gram;

/* The verdict on the place before a character. WS_GLUE_TWO also glues the place before that. */
enum { WS_FREE, WS_GLUE, WS_CUT, WS_GLUE_TWO };

typedef struct {
    ws_char_map units;
    ws_char_map kinds;      /* a character's type, and above it its class for the guards */
    const uint16_t *guards; /* at state + class: the next state times 4, plus a verdict */
    const ws_gram *grams;
    uint32_t slot_bits;
    const ws_weights *weights; /* zeros first, then those of each unit, then those of n-grams */
    const ws_weights *shapes;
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

/* The table must have room for twice `count` n-grams and one more. */
void ws_add_grams(ws_gram *grams, uint32_t slot_bits, const uint64_t *keys, const uint32_t *weights,
                  size_t count);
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
    size_t columns;
    const float *rates; /* for each column and place; 0 where it has no weight */
    float margin;
} ws_lessons;

/* One step for the sentence of `length` characters that starts at `first`. */
bool ws_learn(ws_learnt *learnt, const ws_lessons *lessons, size_t first, size_t length);

#endif
