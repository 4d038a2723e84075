/* BERT's tokenizer in one pass: normalize by character, split, and cut words into pieces.
 * A span's label is its piece's number, or WS_GIVE_UP where only the reference can tell. */
#ifndef WS_BERT_H
#define WS_BERT_H

#include "words/words.h"

enum { WS_GIVE_UP = -1, WS_AS_WORD = -2, WS_SKIP = -3 };
#define WS_WORD_ROOM 2048 /* bytes of a word that are kept */
#define WS_PREFIX_ROOM 64
#define WS_OPENING_BITS 21

/* A character's rule lists what it becomes. Each output is a code point (21 bits; 0 for the
 * character itself), a role (3 bits) and a combining class (8 bits). */
enum { WS_PART, WS_SPACE, WS_ALONE, WS_MAY_COMPOSE };

typedef struct {
    ws_char_map rule_of;
    const uint32_t *firsts, *outputs; /* rule r is outputs[firsts[r]..firsts[r + 1]) */
    bool has_rules;                   /* without them, each row is one word */
    bool keep_spaces, keep_unused;    /* the latter: [unused0], [unused1], ... are special */

    /* Texts that are taken as they stand, longest first, and the label of each. */
    ws_slices specials;
    const int32_t *special_labels;

    ws_words *pieces;
    bool collects; /* give whole words, adding each to `pieces` */
    uint8_t prefix[WS_PREFIX_ROOM];
    size_t prefix_size, limit;
    bool limit_in_characters;
    int32_t unknown;

    /* Filled in by ws_bert_prepare, by first byte. */
    uint8_t plain[256]; /* what an ordinary ASCII part of a word becomes; else 0 */
    int32_t alone[256]; /* the label of ASCII punctuation, WS_SKIP for a space; else WS_GIVE_UP */
    bool breaks[256], opens_special[256];
    bool ends_word[256]; /* whether no word reaches into any character with this first byte */
    /* A filter with two bits for each hash of a text: a piece begins with it, and is it. */
    uint8_t openings[(1 << WS_OPENING_BITS) / 4];
} ws_bert;

void ws_bert_prepare(ws_bert *bert);
bool ws_scan_bert(const void *bert, ws_texts texts, ws_spans *out);

#endif
