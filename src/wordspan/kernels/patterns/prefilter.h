/* Skipping the text in which a pattern cannot match. patterns/prefilter.py derives the tables. */
#ifndef WS_PREFILTER_H
#define WS_PREFILTER_H

#include "vector/vector.h"

typedef struct {
    ws_filter needs;       /* every match has a byte at which one of its buckets begins */
    uint8_t barriers[256]; /* the bytes that neither a match nor a lookaround can cross */
} ws_prefilter;

typedef struct {
    const ws_prefilter *prefilter;
    ws_scanner scanner;
    const void *tables;
    bool gives_gaps;
} ws_prefiltered;

/* The spans around the needed bytes: each reaches to a barrier and holds it, or to the row's
 * edge. The pattern must not match an empty text; then it finds in them what it finds in the row.
 * */
bool ws_find_regions(const void *prefilter, ws_texts texts, ws_spans *out);

bool ws_scan_prefiltered(const void *prefiltered, ws_texts texts, ws_spans *out);

#endif
