/* A pattern's matches, by two passes of table look-ups and no backtracking.
 * patterns/backward_dfa.py and patterns/forward_dfa.py say what the tables mean. */
#ifndef WS_SCAN_H
#define WS_SCAN_H

#include "base/spans.h"

/* Each byte of text has a 16-bit slot, and each row one more. A slot first holds an ASCII
 * character or one of these, then the backward DFA's note, then the forward one's flags. */
enum { WS_LATER_BYTE = 128, WS_ROW_END, WS_FIRST_LETTER };
enum { WS_STARTS = 0x80, WS_ENDS = 0x40 };

/* In state s, a slot that holds v becomes output[s + v], and the state next[s + v]. */
typedef struct {
    const uint32_t *next;
    const uint16_t *output;
} ws_dfa;

typedef struct {
    ws_char_map letters;
    ws_dfa backward, forward; /* a pattern that never looks far has no backward DFA */
} ws_pattern;

bool ws_scan_pattern(const void *pattern, ws_texts texts, ws_spans *out);

#endif
