/* Chinese segmentation, equal to jieba 0.42.1: a route through the dictionary's words
 * (route.c), a hidden Markov model for what is left (hmm.c), and the modes (segment.c). */
#ifndef WS_CHINESE_H
#define WS_CHINESE_H

#include "lexicon.h"

#define WS_HAN_FIRST 0x4E00u
#define WS_HAN_COUNT (0x9FD5u - WS_HAN_FIRST + 1)

/* A character begins a word, ends it, is in its middle, or is a single one. */
enum { WS_BEGIN, WS_END, WS_MIDDLE, WS_SINGLE };

typedef struct {
    double start[4], transition[4][4], emission[WS_HAN_COUNT][4];
} ws_hmm;

typedef struct {
    ws_lexicon lexicon;
    double log_total;
    const ws_hmm *hmm; /* NULL turns it off */
} ws_segmenter;

/* One row, by character. Each array has room for the row's length and three more. */
typedef struct {
    const uint8_t *data;
    int32_t length;
    double *scores;  /* of the best route from here to the block's end */
    int32_t *bytes;  /* where the character starts */
    uint16_t *units; /* the character, or 0 outside the blocks that jieba segments */
    uint16_t *steps; /* the length of the best route's word */
    uint8_t *states;
} ws_row;

void ws_route(const ws_segmenter *segmenter, ws_row *row);
void ws_viterbi(const ws_hmm *hmm, const uint16_t *han, int32_t length, uint8_t *states);
bool ws_segment(const void *segmenter, ws_texts texts, ws_spans *out);

static inline bool ws_is_han(uint32_t unit) { return unit - WS_HAN_FIRST < WS_HAN_COUNT; }
static inline bool ws_is_digit(uint32_t unit) { return unit - '0' < 10; }
static inline bool ws_is_alnum(uint32_t unit) { return ws_is_digit(unit) | ((unit | 32) - 'a' < 26); }

/* The entry of the characters from..to, or 0. */
static inline uint32_t ws_entry_of(const ws_lexicon *lexicon, const ws_row *row, int32_t from,
                                   int32_t to) {
    uint32_t node = row->units[from];
    while (++from < to && node) node = ws_child(lexicon, node, row->units[from]);
    return ws_entry(lexicon, node);
}

static inline void ws_emit_word(ws_spans *out, const ws_row *row, int32_t from, int32_t to) {
    ws_emit(out, row->bytes[from], row->bytes[to]);
}

#endif
