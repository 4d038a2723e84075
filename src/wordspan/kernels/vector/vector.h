/* The loops that have one version per instruction set. */
#ifndef WS_VECTOR_H
#define WS_VECTOR_H

#include "segmenter/linear.h"
#include "patterns/scan.h"
#include "words/word_starts.h"

/* Decides for most bytes, without decoding, whether they belong to a class. */
typedef struct {
    uint8_t ascii[16]; /* bit h of ascii[l]: the character 16h + l is a member */
    /* Exceptions to `usual` are dealt into eight buckets. A bucket's bit is set for each low and
     * high half of its characters' first three bytes; a match on all six is worth decoding. */
    uint8_t buckets[3][2][16];
    uint8_t usual;     /* whether a character beyond ASCII is a member, exceptions aside */
} ws_filter;

/* A set of code points. */
typedef struct {
    ws_filter filter;
    uint8_t members[0x110000 / 8];
} ws_class;

/* Classes that share no character. The longest runs of classes 1, 2 and 3 are tokens, and so is
 * each character of class 4. Class 0 is all the rest. */
typedef struct {
    uint8_t ascii[3][16]; /* as in ws_filter, for each bit of the class number */
    ws_char_map numbers;
    int least; /* characters in a token; at most 16, so that 64 bytes decide */
} ws_classes;

typedef struct {
    const char *name;
    bool (*is_utf8)(ws_texts texts);
    /* The slices' total size, or -1 if one of them is outside the buffer. */
    int64_t (*measure)(ws_slices slices);
    ws_scanner scan_runs; /* longest runs of a ws_class */
    ws_scanner scan_classes;
    /* The next 64 bytes from `at` on in which a bucket may begin, with a bit in `hits` for each
     * such place. Gives `size` or more if there are none. */
    int32_t (*find_needles)(const ws_filter *needles, const uint8_t *data, int32_t at, int32_t size,
                            uint64_t *hits);
    /* The first and last steps of scan.c, for rows from..to. Both may touch 64 slots more. */
    void (*fill_slots)(ws_char_map letters, ws_texts texts, size_t from, size_t to, uint16_t *slots);
    void (*read_flags)(const uint16_t *slots, ws_texts texts, size_t from, size_t to, ws_spans *out);
    void (*sum_weights)(const ws_linear *model, const uint16_t *units, const uint16_t *shapes,
                        size_t count, int16_t *scores);
    /* Lists the ends of the next words of the text from `at` to `end`, and gives their number.
     * `size` bytes can be read, and `ends` needs room for WS_WORDS_AT_ONCE and 128 more. */
    size_t (*split_words)(const ws_word_rules *rules, const uint8_t *data, int32_t size, int32_t at,
                          int32_t end, int32_t *ends);
} ws_vector;

extern const ws_vector *ws_active;

/* The sets that this processor can run, best first; NULL past the last. */
const ws_vector *ws_available(size_t index);

bool ws_scan_runs(const void *tables, ws_texts texts, ws_spans *out);
bool ws_scan_classes(const void *tables, ws_texts texts, ws_spans *out);

#endif
