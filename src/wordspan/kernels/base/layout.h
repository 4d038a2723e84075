/* Arithmetic on the edges of lists, and on the map back to the caller's text. */
#ifndef WS_LAYOUT_H
#define WS_LAYOUT_H

#include "base/spans.h"

/* columns/alignment.py describes this map. It has at least one segment. Any values are safe: wrong
 * ones give meaningless positions, which the binding checks again wherever they are used. */
#define WS_COPIED (-2)
typedef struct {
    int32_t *edges, *firsts, *lasts;
    size_t count;
} ws_alignment;

/* Where each span came from. */
void ws_locate(ws_alignment map, const int32_t *starts, const int32_t *ends, size_t count,
               int32_t *firsts, int32_t *lasts);

/* A new text's parts: copies of starts[k]..ends[k], or sizes[k] bytes from firsts[k]..lasts[k]. */
typedef struct {
    const int32_t *starts, *ends, *sizes, *firsts, *lasts;
    size_t count;
} ws_parts;

/* Write at most `out.count` segments of the new text's map, and give the number that it has. */
size_t ws_copy_segments(ws_alignment map, ws_parts parts, ws_alignment out);

/* Row r gets the numbers from firsts[r] on, at out[rows[r]..rows[r + 1]). */
void ws_ranges(const int32_t *firsts, const int32_t *rows, size_t row_count, int32_t *out);

/* For each row, the span that covers all of its spans but those at -1. */
void ws_cover(const int32_t *rows, size_t row_count, const int32_t *starts, const int32_t *ends,
              int32_t *firsts, int32_t *lasts);

/* Turn byte positions in the column into positions in each row; -1 for one outside its row. */
bool ws_positions(ws_texts texts, const int32_t *rows, const int32_t *starts, const int32_t *ends,
                  bool in_characters, int64_t *row_starts, int64_t *row_ends);

#endif
