/* Finds the members and elements of JSON values. io/json/spans.py makes columns of them. */
#ifndef WS_JSON_H
#define WS_JSON_H

#include "vector/vector.h"

/* What a value is. A double may not hold an ODD_INTEGER as Python's int does: -0, or a long one. */
enum {
    WS_JSON_BLANK, WS_JSON_NULL, WS_JSON_BOOL, WS_JSON_INTEGER, WS_JSON_ODD_INTEGER,
    WS_JSON_FLOAT, WS_JSON_STRING, WS_JSON_ARRAY, WS_JSON_OBJECT
};

typedef struct {
    uint8_t *parent_kinds; /* one for each value */
    int32_t *firsts;       /* where each value's children begin, and then their number */
    /* The others need room for one entry for every two bytes of the values, and one more. */
    int32_t *key_starts, *key_ends, *starts, *ends;
    uint8_t *kinds;
    uint64_t *key_hashes; /* scratch */
} ws_json_children;

/* False unless each slice is blank or surely one valid value on one line, with no repeated key,
 * lone surrogate or NaN. UTF-8 is not checked. The spans of strings include their quotes. */
bool ws_json_split(ws_slices values, ws_json_children out);

/* Both write at most the slices' total size, and one offset more than there are slices.
 * The first gives the text of strings. The second gives values without optional spaces, and with
 * characters outside ASCII as UTF-8. An empty slice stays empty. */
void ws_json_unquote(ws_slices strings, uint8_t *to, int32_t *offsets);
void ws_json_compact(ws_slices values, uint8_t *to, int32_t *offsets);

#endif
