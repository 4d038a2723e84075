/* Strings as JSON and CSV write them. io/json/values.py and io/csv/writer.py define both. */
#ifndef WS_QUOTING_H
#define WS_QUOTING_H

#include "base/spans.h"

/* Each row's strings in quotes, between commas and, if `as_arrays`, in brackets. `to` needs 6 bytes
 * for each of the text, 3 for each string, 2 for each row, and WS_COPY_SLACK. Gives the size. */
size_t ws_quote_json(ws_texts strings, const int32_t *rows, size_t row_count, bool as_arrays,
                     uint8_t *to, int32_t *offsets);

/* Each cell as it is, or in quotes if it is `forced` or has a byte that is `special`. `to` needs
 * 2 bytes for each of the text and 2 for each cell. Gives the size. */
size_t ws_quote_csv(ws_texts cells, const uint8_t special[256], const uint8_t *forced, uint8_t *to,
                    int32_t *offsets);

#endif
