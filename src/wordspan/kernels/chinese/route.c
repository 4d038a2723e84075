/* The likeliest way through a row's dictionary words, found from the end backwards.
 * The sums and the ties (the longer word wins) are jieba's, so the route is too. */
#include <math.h>

#include "chinese/chinese.h"

#define WINDOW 256

typedef struct {
    double single[WINDOW], pair[WINDOW]; /* logs of the words of one and two characters */
    uint32_t deeper[WINDOW];             /* the pair's node, if a longer word may follow */
} window;

/* Look-ups miss the cache, so they are started for a whole window before one is needed. */
static void find_short_words(const ws_lexicon *lexicon, const uint16_t *units, int size,
                             window *found) {
    uint32_t places[WINDOW], homes[WINDOW], bits[WINDOW];
    int count = 0;
    for (int k = 0; k < size; k++) {
        uint64_t hash = ws_edge_hash(ws_edge_key(units[k], units[k + 1]));
        found->single[k] = lexicon->logs[ws_entry(lexicon, units[k])];
        found->pair[k] = -INFINITY;
        found->deeper[k] = 0;
        homes[k] = ws_home_slot(lexicon, hash);
        bits[k] = (uint32_t)ws_filter_bit(lexicon, hash);
        WS_PREFETCH(lexicon->filter + bits[k] / 8);
    }
    for (int k = 0; k < size; k++) {
        places[count] = (uint32_t)k;
        homes[count] = homes[k];
        count += ws_has_bit(lexicon->filter, bits[k]);
    }
    for (int c = 0; c < count; c++) WS_PREFETCH(lexicon->slots + homes[c]);
    for (int c = 0; c < count; c++) {
        uint32_t k = places[c];
        uint32_t node = ws_probe(lexicon, ws_edge_key(units[k], units[k + 1]), homes[c]);
        uint64_t hash = ws_edge_hash(ws_edge_key(node, units[k + 2]));
        uint32_t go_on = -(uint32_t)((bool)(lexicon->slots[node] & WS_HAS_CHILDREN) &
                                     ws_has_bit(lexicon->filter, ws_filter_bit(lexicon, hash)));
        found->pair[k] = lexicon->logs[ws_entry(lexicon, node)];
        found->deeper[k] = node & go_on;
        WS_PREFETCH(lexicon->slots + (ws_home_slot(lexicon, hash) & go_on));
    }
}

static inline double either(bool first, double one, double other) {
    double both[2] = {other, one}; /* compilers would branch on `first`, which is unpredictable */
    return both[first];
}

void ws_route(const ws_segmenter *segmenter, ws_row *row) {
    const ws_lexicon lexicon = segmenter->lexicon;
    const double log_total = segmenter->log_total;
    const uint16_t *units = row->units;
    uint16_t *steps = row->steps;
    double *scores = row->scores, next = 0, after_next = 0;
    window found;
    scores[row->length] = 0;
    row->steps[row->length] = 0;
    for (int32_t end = row->length; end > 0; end -= WINDOW) {
        int32_t first = end > WINDOW ? end - WINDOW : 0;
        find_short_words(&lexicon, units + first, end - first, &found);
        for (int32_t at = first; segmenter->keep_runs && at < end; at++)
            if (ws_cuts_run(row, at, at + 2)) found.pair[at - first] = -INFINITY;
        for (int32_t at = end - 1; at >= first; at--) {
            double single = found.single[at - first], pair = found.pair[at - first];
            double best = (pair - log_total) + after_next;
            bool no_word = (single == -INFINITY) & (pair == -INFINITY);
            int32_t step = 2;
            uint32_t node = found.deeper[at - first];
            for (int32_t to = at + 2; node && (node = ws_child(&lexicon, node, units[to++]));) {
                double word = lexicon.logs[ws_entry(&lexicon, node)];
                if (segmenter->keep_runs && ws_cuts_run(row, at, to)) continue;
                double score = (word - log_total) + scores[to];
                no_word &= word == -INFINITY;
                step = score >= best ? to - at : step;
                best = score > best ? score : best;
            }
            /* A character that begins no word counts as a word of frequency 1. */
            double alone = (either(no_word, 0, single) - log_total) + next;
            steps[at] = (uint16_t)(1 + (step - 1) * !(alone > best));
            after_next = next;
            scores[at] = next = (alone > best ? alone : best) * (units[at] != 0); /* all are finite */
        }
    }
}
