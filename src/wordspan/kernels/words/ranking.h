/* Ordering counted strings. */
#ifndef WS_RANKING_H
#define WS_RANKING_H

#include "base/spans.h"

/* Fills `order` with the strings' positions by falling count, and ties by their bytes, which for
 * UTF-8 is code point order. No count may be negative. Gives false when memory runs out. */
bool ws_rank(ws_slices strings, const int64_t *counts, int32_t *order);

#endif
