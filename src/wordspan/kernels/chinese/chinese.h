/* Chinese segmentation, equal to jieba 0.42.1: a route through the dictionary's words
 * (route.c), a hidden Markov model for what is left (hmm.c), the modes (segment.c, full.c),
 * parts of speech (tags.c), and words that must stay whole (finder.c). */
#ifndef WS_CHINESE_H
#define WS_CHINESE_H

#include "chinese/lexicon.h"

#define WS_HAN_FIRST 0x4E00u
#define WS_HAN_COUNT (0x9FD5u - WS_HAN_FIRST + 1)

/* A character begins a word, ends it, is in its middle, or is a single one. */
enum { WS_BEGIN, WS_END, WS_MIDDLE, WS_SINGLE };

typedef struct {
    double start[4], transition[4][4], emission[WS_HAN_COUNT][4];
} ws_hmm;

/* The tagger's states are pairs of a place in a word and a tag, in jieba's sort order. */
#define WS_TAG_STATES 256
enum { WS_TAG_NONE, WS_TAG_NUMBER, WS_TAG_ENGLISH };

typedef struct {
    uint64_t bits[WS_TAG_STATES / 64];
} ws_states;

typedef struct {
    ws_states allowed, emitting;
    uint64_t first_emission; /* one follows for each of the `emitting` states */
} ws_tagger_char;

typedef struct {
    double start[WS_TAG_STATES], transition[WS_TAG_STATES][WS_TAG_STATES];
    ws_states following[WS_TAG_STATES];
    uint8_t place[WS_TAG_STATES], tag[WS_TAG_STATES];
    ws_tagger_char han[WS_HAN_COUNT];
    double emissions[];
} ws_tagger;

enum { WS_PRECISE, WS_SEARCH, WS_FULL, WS_TAGGED };

typedef struct {
    ws_lexicon lexicon;
    double log_total;
    int mode;
    const ws_hmm *hmm; /* the model of the mode, or NULL to do without */
    const ws_tagger *tagger;
    bool keep_runs;  /* no word begins or ends inside a run of ASCII letters and digits */
    bool keep_empty; /* full mode also gives jieba's empty tokens */
} ws_segmenter;

/* A word has the bit of its first four bytes, or of as many as it has. */
#define WS_FINDER_BITS ((1u << 16) + (1u << 19))
static inline uint32_t ws_long_opening(uint32_t four) { return (1u << 16) + (four * 0x9E3779B1u >> 13); }

typedef struct {
    ws_lexicon lexicon;
    const uint8_t *joining; /* no word begins or ends between two of these; or NULL */
    ws_char_map folding;    /* a cased letter's place in `forms`, or 0; or no blocks */
    const uint32_t *forms;
    bool has_one_list, overlaps; /* with `overlaps`, every place gives its word */
    const uint8_t *openings; /* WS_FINDER_BITS, for how words begin; or NULL */
} ws_finder;

/* One row by character, or several with a place between them. Each array has room for the
 * length and three more. */
typedef struct {
    const uint8_t *data;
    int32_t length;
    double *scores;  /* of the best route from here to the block's end */
    int32_t *bytes;  /* where the character starts */
    int32_t *cuts;   /* the ends of the precise mode's tokens */
    uint16_t *units; /* the character, or 0 outside the blocks that jieba segments */
    uint16_t *steps; /* the length of the best route's word */
    uint8_t *states;
} ws_row;

void ws_route(const ws_segmenter *segmenter, ws_row *row);
void ws_viterbi(const ws_hmm *hmm, const uint16_t *han, int32_t length, uint8_t *states);
bool ws_emit_full(const ws_segmenter *segmenter, const ws_row *row, ws_spans *out);
bool ws_emit_tagged(const ws_segmenter *segmenter, const ws_row *row, ws_spans *out);
bool ws_tagger_fits(const ws_tagger *tagger, size_t size);
bool ws_find_words(const void *finder, ws_texts texts, ws_spans *out);
bool ws_segment(const void *segmenter, ws_texts texts, ws_spans *out);

static inline bool ws_is_han(uint32_t unit) { return unit - WS_HAN_FIRST < WS_HAN_COUNT; }
static inline bool ws_is_digit(uint32_t unit) { return unit - '0' < 10; }
static inline bool ws_is_alnum(uint32_t unit) { return ws_is_digit(unit) | ((unit | 32) - 'a' < 26); }

/* The entry of the characters from..to, or 0. */
static inline uint32_t ws_entry_of(const ws_lexicon *lexicon, const ws_row *row, int32_t from,
                                   int32_t to) {
    uint32_t node = row->units[from];
    while (++from < to && node) node = ws_child(lexicon, node, row->units[from]);
    return ws_entry(lexicon, node);
}

static inline bool ws_is_word(const ws_lexicon *lexicon, const ws_row *row, int32_t from,
                              int32_t to) {
    return lexicon->logs[ws_entry_of(lexicon, row, from, to)] >= 0;
}

static inline bool ws_is_crlf(const ws_row *row, int32_t at) {
    return row->data[row->bytes[at]] == '\r' && at + 1 < row->length &&
           row->data[row->bytes[at + 1]] == '\n';
}

/* Whether the route leaves this character single, to be regrouped with its neighbours. */
static inline bool ws_is_loose(const ws_row *row, int32_t at, bool hmm) {
    return (row->steps[at] == 1) & (hmm ? row->units[at] != 0 : ws_is_alnum(row->units[at]));
}

static inline bool ws_cuts_run(const ws_row *row, int32_t from, int32_t to) {
    return (from > 0 && ws_is_alnum(row->units[from - 1]) && ws_is_alnum(row->units[from])) ||
           (ws_is_alnum(row->units[to - 1]) && ws_is_alnum(row->units[to]));
}

static inline void ws_emit_word(ws_spans *out, const ws_row *row, int32_t from, int32_t to,
                                int32_t label) {
    if (out->labelled) out->labels[out->count] = label;
    ws_emit(out, row->bytes[from], row->bytes[to]);
}

#endif
