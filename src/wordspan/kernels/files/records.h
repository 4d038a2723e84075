/* Finds the records of a CSV file that any parser reads alike. */
#ifndef WS_RECORDS_H
#define WS_RECORDS_H

#include "base/spans.h"

#define WS_NO_QUOTE (-1)

typedef struct {
    size_t size, lines, rows;
    bool joined; /* whether a quoted cell holds a line end */
} ws_records;

/* files/delimited/plain_records.py describes this, and has its twin in Python. `fillers` has 256 entries.
 * `starts` gets the line of each row, from 0, and needs room for `size` of them. */
ws_records ws_plain_records(const uint8_t *data, size_t size, uint8_t delimiter, int quote,
                            const uint8_t *fillers, bool one_column, int32_t *starts);

#endif
