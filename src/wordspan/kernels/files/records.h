/* Splits CSV into records and cells. io/csv/records.py gives the grammar, and is the reference. */
#ifndef WS_RECORDS_H
#define WS_RECORDS_H

#include "base/spans.h"

#define WS_NO_MARK (-1)

/* A record's flags. A bad record has no cells, and ends with its first line. */
enum { WS_BLANK = 1, WS_BAD_QUOTE = 2 };

typedef struct {
    uint8_t delimiter, newline;
    int quote, escape; /* or WS_NO_MARK */
    bool is_spaced;    /* whether spaces at the start of a cell are dropped */
} ws_dialect;

typedef struct {
    /* For each record, and once more for the end: its first byte, line and cell. Each needs room
     * for one more than the text has line ends. */
    int32_t *starts, *lines, *first_cells;
    uint8_t *flags;
    /* The cells without their quotes, end to end; both NULL if only the records are wanted. The
     * offsets need room for one more than the text has line ends and delimiters. */
    uint8_t *cells;
    int32_t *cell_offsets;
} ws_records;

size_t ws_count_byte(const uint8_t *data, size_t size, uint8_t byte);

/* Gives the number of whole records. The text must end in a line end. A quote that is still open
 * there is bad if `is_last`; otherwise its record is left for a call with more text. */
size_t ws_split_records(const uint8_t *data, size_t size, ws_dialect dialect, bool is_last,
                        ws_records out);

#endif
