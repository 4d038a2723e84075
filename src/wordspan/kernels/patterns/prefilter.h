/* Skipping the text in which a pattern cannot match. patterns/prefilter.py derives the tables.
 * The pattern must not match an empty text. */
#ifndef WS_PREFILTER_H
#define WS_PREFILTER_H

#include "vector/vector.h"

/* Up to eight buckets of three byte sets each. In every match, one of the buckets begins. */
typedef struct {
    ws_filter filter;      /* finds a few places too many, 64 bytes at a time */
    uint8_t exact[3][256]; /* for each of the three bytes, the buckets that have it */
    uint8_t precedes[256]; /* the bytes that a match may have before that place */
    uint8_t reach;         /* and how many, or 255 for any number */
} ws_needles;

#define WS_CHOICES 6
typedef struct {
    uint8_t barriers[256];    /* the bytes that neither a match nor a lookaround can cross */
    uint8_t count, shortest;  /* of the choices, and of a match in bytes */
    ws_needles choices[WS_CHOICES]; /* any one will do, and the text decides which is rarest */
} ws_prefilter;

/* A DFA that tells where the match ends that begins at a given place. A state is the index of its
 * row's first cell, and state 0 is dead. A cell is twice the next state, plus 1 if a match ends
 * before the letter. The letter `edge` is the row's edge, and the next is a last line feed. */
typedef struct {
    ws_char_map letters;
    const uint32_t *cells, *starts; /* the first state goes by the letter before the place */
    uint32_t edge;
} ws_anchored;

typedef struct {
    const ws_prefilter *prefilter;
    ws_anchored anchored; /* it has no cells if the pattern looks too far around */
    ws_scanner scanner;
    const void *tables;
    bool gives_gaps;
    int32_t groups; /* the spans that follow each match's own */
} ws_prefiltered;

/* The regions around the needles: each reaches to a barrier and holds it, or to the row's edge.
 * The pattern finds in them what it finds in the row. */
bool ws_find_regions(const void *prefilter, ws_texts texts, ws_spans *out);

bool ws_scan_prefiltered(const void *prefiltered, ws_texts texts, ws_spans *out);

#endif
