/* The likeliest way through the dictionary's words, found from the end backwards.
 * The sums and the ties (the longer word wins) are jieba's, so the route is too. */
#include <math.h>

#include "chinese/chinese.h"

#define WINDOW 512
#define SHORT 4 /* nearly all words have at most this many characters */

typedef struct {
    double weights[SHORT][WINDOW]; /* by length - 1 and place; minus infinity for no word */
    uint8_t has_word[WINDOW], has_long_word[WINDOW]; /* of two characters or more; beyond SHORT */
} window;

/* A walk down the trie: the key of its next edge, WS_HAS_CHILDREN, and its place in the window. */
typedef uint64_t walk;
#define PLACE_SHIFT 48

static inline walk walk_along(const ws_lexicon *lexicon, uint32_t node, uint32_t unit, int place) {
    return ws_edge_key(node, unit) | (lexicon->slots[node] & WS_HAS_CHILDREN) |
           (uint64_t)place << PLACE_SHIFT;
}

static inline bool may_go_on(const ws_lexicon *lexicon, walk one) {
    return (bool)(one & WS_HAS_CHILDREN) & ws_may_have_edge(lexicon, ws_edge_hash(one & WS_KEY_MASK));
}

/* Keep the walks whose edges the filter lets pass. The verdicts are gathered as bits first: if a
 * store's address hung on each, some processors would wait for one before they load the next. */
static inline int sift(const ws_lexicon *lexicon, walk *walks, int count) {
    int kept = 0;
    for (int first = 0; first < count; first += 64) {
        uint64_t passing = 0;
        for (int k = (count < first + 64 ? count : first + 64) - 1; k >= first; k--)
            passing = 2 * passing + may_go_on(lexicon, walks[k]);
        for (; passing; passing &= passing - 1)
            walks[kept++] = walks[first + ws_trailing_zeros(passing)];
    }
    return kept;
}

static inline uint32_t home_of(const ws_lexicon *lexicon, walk one) {
    return ws_home_slot(lexicon, ws_edge_hash(one & WS_KEY_MASK));
}

/* All walks go down together, a character at a time. Look-ups miss the cache, so each kind is
 * started for all of them before one is needed. */
static void find_words(const ws_segmenter *segmenter, const ws_row *row, int32_t first, int size,
                       window *found) {
    const ws_lexicon lexicon = segmenter->lexicon;
    const double log_total = segmenter->log_total;
    const bool keep_runs = segmenter->keep_runs;
    const uint16_t *units = row->units + first;
    walk walks[WINDOW];
    uint32_t nodes[WINDOW];
    int count = size;
    for (int k = 0; k < size; k++) {
        for (int length = 1; length < SHORT; length++) found->weights[length][k] = -INFINITY;
        found->has_word[k] = found->has_long_word[k] = 0;
    }
    for (int k = 0; k < size; k++) walks[k] = walk_along(&lexicon, units[k], units[k + 1], k);
    for (int32_t length = 2; (count = sift(&lexicon, walks, count)); length++) {
        for (int k = 0; k < count; k++)
            WS_PREFETCH(lexicon.slots + (nodes[k] = home_of(&lexicon, walks[k])));
        for (int k = 0; k < count; k++) {
            nodes[k] = ws_probe(&lexicon, walks[k] & WS_KEY_MASK, nodes[k]);
            WS_PREFETCH(lexicon.logs + ws_entry(&lexicon, nodes[k]));
        }
        for (int k = 0; k < count; k++) {
            int place = (int)(walks[k] >> PLACE_SHIFT);
            double word = lexicon.logs[ws_entry(&lexicon, nodes[k])];
            if (keep_runs && ws_cuts_run(row, first + place, first + place + length))
                word = -INFINITY;
            found->has_word[place] |= word >= 0;
            if (length <= SHORT)
                found->weights[length - 1][place] = word - log_total;
            else
                found->has_long_word[place] |= word >= 0;
            walks[k] = walk_along(&lexicon, nodes[k], units[place + length], place);
        }
    }
    for (int k = 0; k < size; k++) {
        /* A character that begins no word counts as a word of frequency 1. */
        const double LEAST[2] = {-INFINITY, 0};
        double single = lexicon.logs[ws_entry(&lexicon, units[k])];
        double least = LEAST[!found->has_word[k] & (units[k] != 0)];
        found->weights[0][k] = (single > least ? single : least) - log_total;
    }
}

/* Let the words beyond SHORT characters that begin at `at` compete with the best so far. */
static double try_long_words(const ws_segmenter *segmenter, ws_row *row, int32_t at, double best) {
    const ws_lexicon *lexicon = &segmenter->lexicon;
    uint32_t node = row->units[at];
    for (int32_t to = at + 1; (node = ws_child(lexicon, node, row->units[to++]));) {
        if (to - at <= SHORT || (segmenter->keep_runs && ws_cuts_run(row, at, to))) continue;
        double word = lexicon->logs[ws_entry(lexicon, node)];
        double score = (word - segmenter->log_total) + row->scores[to];
        if (word >= 0 && score >= best) {
            best = score;
            row->steps[at] = (uint16_t)(to - at);
        }
    }
    return best;
}

static inline double larger(double one, double other) { return one > other ? one : other; }

void ws_route(const ws_segmenter *segmenter, ws_row *row) {
    /* Not static, since to some of Microsoft's compilers INFINITY is no constant. */
    const double AT_LEAST[2] = {0, -INFINITY}; /* outside a block the sum starts anew */
    static const uint8_t LONGEST[8] = {1, 2, 3, 3, 4, 4, 4, 4};
    double next[SHORT] = {0};
    window found;
    row->scores[row->length] = 0;
    for (int32_t end = row->length; end > 0; end -= WINDOW) {
        int32_t first = end > WINDOW ? end - WINDOW : 0;
        find_words(segmenter, row, first, end - first, &found);
        for (int32_t at = end - 1, k = at - first; k >= 0; at--, k--) {
            double one = found.weights[0][k] + next[0], two = found.weights[1][k] + next[1];
            double three = found.weights[2][k] + next[2], four = found.weights[3][k] + next[3];
            double best = larger(larger(four, AT_LEAST[row->units[at] != 0]), three);
            best = larger(larger(best, two), one);
            row->steps[at] = LONGEST[(two >= best) | (three >= best) << 1 | (four >= best) << 2];
            if (WS_UNLIKELY(found.has_long_word[k])) best = try_long_words(segmenter, row, at, best);
            next[3] = next[2];
            next[2] = next[1];
            next[1] = next[0];
            row->scores[at] = next[0] = best;
        }
    }
}
