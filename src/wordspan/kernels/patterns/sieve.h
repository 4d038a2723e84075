/* Skipping the text in which a pattern cannot match. automata/needs.py derives the tables. */
#ifndef WS_SIEVE_H
#define WS_SIEVE_H

#include "vector/vector.h"

typedef struct {
    ws_filter needs;       /* every match has a byte at which one of its buckets begins */
    uint8_t barriers[256]; /* the bytes that neither a match nor a lookaround can cross */
} ws_sieve;

typedef struct {
    const ws_sieve *sieve;
    ws_scanner scanner;
    const void *tables;
    bool gives_gaps;
} ws_sieved;

/* The stretches around the needed bytes: each reaches to a barrier and holds it, or to the row's
 * edge. The pattern must not match an empty text; then it finds in them what it finds in the row. */
bool ws_find_stretches(const void *sieve, ws_texts texts, ws_spans *out);

bool ws_scan_sieved(const void *sieved, ws_texts texts, ws_spans *out);

#endif
