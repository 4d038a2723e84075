/* The words of the patterns of GPT-2, cl100k and o200k, without an automaton.
 * tokenizers/subword/pretokenizers/known_patterns.py has the patterns. */
#ifndef WS_WORD_STARTS_H
#define WS_WORD_STARTS_H

#include "base/spans.h"

enum { WS_GPT2, WS_CL100K, WS_O200K };

/* A character's traits. o200k lets some letters and all marks be both upper and lower. */
enum { WS_IS_LETTER = 1, WS_IS_NUMBER = 2, WS_IS_SPACE = 4, WS_IS_UPPER = 8, WS_IS_LOWER = 16 };

typedef struct {
    ws_char_map traits;
    int family;
    int most_digits;      /* in a word, for cl100k and o200k */
    bool keeps_last_run;  /* whether the spaces that end a text are one word, line ends or not */
} ws_word_rules;

/* The end of the word that begins at `at`, in a text that ends at `end`. */
int32_t ws_word_end(const ws_word_rules *rules, const uint8_t *data, int32_t at, int32_t end);

/* One call of split_words gives at least this many words, if there are any, and at most 64 more. */
#define WS_WORDS_AT_ONCE 192

bool ws_scan_words(const void *rules, ws_texts texts, ws_spans *out);

#endif
