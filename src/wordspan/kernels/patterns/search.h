/* A pattern's matches by a search that may step back, for patterns that have no tables.
 * patterns/instructions.py writes the instructions. */
#ifndef WS_SEARCH_H
#define WS_SEARCH_H

#include "base/spans.h"

/* Each instruction either fails, or goes on at `next`. The comments say what `argument` is. */
enum {
    WS_ACCEPT,
    WS_LETTER,   /* consumes this letter */
    WS_CLASS,    /* consumes a letter of this set */
    WS_SWITCH,   /* consumes a letter that `branches` has; else whether `next` may be tried */
    WS_RUN,      /* consumes `least` to `most` letters of this set, and gives them back one by one */
    WS_LAST_RUN, /* the same, where giving a letter back cannot help */
    WS_FORK,     /* where to go on if `next` fails */
    WS_CHECK,    /* a condition on the letters on both sides, as a place in `conditions` */
    WS_AHEAD,    /* the start of a lookahead; `least` says whether it must match or must not */
    WS_BEHIND,   /* likewise of a lookbehind, which reads backwards */
    WS_SAVE,     /* notes the position in this slot: the start or the end of a group */
    WS_OPERATIONS
};

/* What the scanner gives: non-empty matches, non-empty gaps, or every match with its groups. */
enum { WS_MATCHES, WS_GAPS, WS_GROUPS };

typedef struct {
    int32_t operation, next, argument, least, most;
    int32_t firsts;  /* a set: with any other letter next, this instruction leads to no match */
    int32_t is_join; /* whether several paths lead here, so that its outcome is worth remembering */
} ws_instruction;

typedef struct {
    int32_t instruction, letter, next; /* instruction 0 marks a free place */
} ws_branch;

/* A set is a bit for each letter, and is named by its place in `sets`. A condition has an entry
 * for each letter before a position: the set of the letters that may come after it. */
typedef struct {
    ws_char_map letters;
    const ws_instruction *code;
    const uint8_t *sets;
    const int32_t *conditions;
    const ws_branch *branches; /* a hash table, never full */
    uint32_t branch_mask;
    int32_t start, start_condition, mode, groups;
    int32_t edge; /* the letter beyond both ends of a row; the next stands for a last line feed */
} ws_program;

bool ws_search_pattern(const void *program, ws_texts texts, ws_spans *out);

#endif
