/* The places of a lexicon's words in a text: the leftmost first. At one place the earliest list
 * wins, and in it the longest word. A word's mark is the number of its list, plus 1. */
#include <string.h>

#include "chinese/chinese.h"

typedef struct {
    int32_t end;
    uint32_t mark;
} match;

static inline bool joins(const ws_finder *finder, uint32_t point) {
    return finder->joining && ws_has_bit(finder->joining, point);
}

/* Cased letters go by one of their forms. */
static inline uint32_t folded(const ws_finder *finder, uint32_t point) {
    uint16_t number = finder->folding.blocks ? ws_map(finder->folding, point) : 0;
    return number ? finder->forms[number] : point;
}

/* Ignoring case, the regex module takes i for I and for dotted I, and I for dotless i, but not
 * i for dotless i. So these four are not folded, and this gives the other letters that each one
 * meets. */
static inline const uint32_t *other_cases(const ws_finder *finder, uint32_t point) {
    static const uint32_t SMALL[] = {'I', 0x130, 0}, CAPITAL[] = {'i', 0x131, 0};
    static const uint32_t DOTTED[] = {'i', 0}, DOTLESS[] = {'I', 0}, NONE[] = {0};
    if (!finder->folding.blocks) return NONE;
    if (point == 'i' || point == 'I') return point == 'i' ? SMALL : CAPITAL;
    return point == 0x130 ? DOTTED : point == 0x131 ? DOTLESS : NONE;
}

static inline void offer(const ws_finder *finder, uint32_t node, uint32_t last, const uint8_t *data,
                         int32_t at, int32_t end, match *best) {
    uint32_t entry = ws_entry(&finder->lexicon, node);
    int32_t next = at;
    if (!entry || (at < end && joins(finder, last) && joins(finder, ws_decode(data, &next, end))))
        return;
    uint32_t mark = finder->has_one_list ? 1 : finder->lexicon.marks[entry];
    if (mark < best->mark || (mark == best->mark && at > best->end)) *best = (match){at, mark};
}

static inline bool may_open(const ws_finder *finder, const uint8_t *text, int32_t size) {
    uint32_t four;
    if (!finder->openings || size < 4) return true;
    memcpy(&four, text, sizeof four);
    return ws_has_bit(finder->openings, four & 0xFFFF) |
           ws_has_bit(finder->openings, ws_long_opening(four & 0xFFFFFF)) |
           ws_has_bit(finder->openings, ws_long_opening(four));
}

/* It calls itself at most once for each character of a word. */
static void walk(const ws_finder *finder, uint32_t node, const uint8_t *data, int32_t at,
                 int32_t end, match *best) {
    while (at < end) {
        uint32_t point = ws_decode(data, &at, end), child;
        for (const uint32_t *other = other_cases(finder, point); *other; other++) {
            if (!(child = ws_follow(&finder->lexicon, node, *other))) continue;
            offer(finder, child, point, data, at, end, best);
            walk(finder, child, data, at, end, best);
        }
        if (!(node = ws_follow(&finder->lexicon, node, folded(finder, point)))) return;
        offer(finder, node, point, data, at, end, best);
    }
}

bool ws_find_words(const void *tables, ws_texts texts, ws_spans *out) {
    const ws_finder *finder = tables;
    const uint8_t *data = texts.data;
    for (size_t r = 0; r < texts.rows; r++) {
        bool after_joining = false;
        for (int32_t at = texts.offsets[r], end = texts.offsets[r + 1]; at < end;) {
            int32_t start = at;
            bool is_joining = joins(finder, ws_decode(data, &at, end));
            bool is_inside_word = after_joining && is_joining;
            after_joining = is_joining;
            if (is_inside_word || !may_open(finder, data + start, end - start)) continue;
            match best = {start, UINT32_MAX};
            walk(finder, 0, data, start, end, &best);
            if (best.end == start) continue;
            if (!ws_reserve(out, 1)) return false;
            out->labels[out->count] = (int32_t)best.mark - 1;
            ws_emit(out, start, best.end);
            if (finder->overlaps) continue;
            int32_t lead = best.end - 1;
            while (lead > start && ws_continues(data[lead])) lead--;
            after_joining = joins(finder, ws_decode(data, &lead, at = best.end));
        }
        out->rows[r + 1] = (int32_t)out->count;
    }
    return true;
}
