/* Cutting texts into passages of a number of characters, as tokenizers/passages/cuts.py does. */
#ifndef WS_PASSAGES_H
#define WS_PASSAGES_H

#include "base/spans.h"

/* Row r has places[rows[r]..rows[r + 1]), in bytes of the column and in rising order. */
typedef struct {
    const int32_t *rows, *places;
} ws_boundaries;

typedef struct {
    int32_t size, overlap;
    const uint8_t *spaces;   /* a bit for each code point */
    ws_boundaries strong[2]; /* where paragraphs end, and sentences */
    uint8_t *left_out;       /* set for each row that needs a cut with no space; it gets no spans */
} ws_chunker;

bool ws_cut_passages(const void *chunker, ws_texts texts, ws_spans *out);

#endif
