#include "vector/vector.h"

#define BATCH_SLOTS 131072 /* few enough to stay in the cache between the passes */
#define STREAMS 5          /* more do not fit the registers of x86-64 */

/* Streams part only between rows, so a batch of long rows grows until they can be shared evenly. */
#define FEWEST_ROWS (8 * STREAMS)
#define MOST_SLOTS (10 * BATCH_SLOTS)

static inline uint32_t step(ws_dfa dfa, uint32_t state, uint16_t *slot) {
    size_t cell = (size_t)state + *slot;
    *slot = dfa.output[cell];
    return dfa.next[cell];
}

/* Each step waits for the one before, so several ranges of rows are run side by side.
 * Both DFAs start a row in state 0. */
static inline void run(ws_dfa dfa, uint16_t *slots, const size_t cuts[STREAMS + 1],
                       ptrdiff_t direction) {
    uint16_t *first[STREAMS];
    uint32_t states[STREAMS] = {0};
    ptrdiff_t shared = PTRDIFF_MAX;
    for (int s = 0; s < STREAMS; s++) {
        ptrdiff_t size = (ptrdiff_t)(cuts[s + 1] - cuts[s]);
        first[s] = slots + (direction > 0 || !size ? cuts[s] : cuts[s + 1] - 1);
        shared = size < shared ? size : shared;
    }
    WS_UNROLL(4)
    for (ptrdiff_t k = 0; k < shared; k++)
        WS_UNROLL(8)
        for (int s = 0; s < STREAMS; s++)
            states[s] = step(dfa, states[s], first[s] + k * direction);
    WS_UNROLL(8)
    for (int s = 0; s < STREAMS; s++)
        for (ptrdiff_t k = shared; k < (ptrdiff_t)(cuts[s + 1] - cuts[s]); k++)
            states[s] = step(dfa, states[s], first[s] + k * direction);
}

static inline size_t slots_between(ws_texts texts, size_t from, size_t to) {
    return (size_t)(texts.offsets[to] - texts.offsets[from]) + (to - from);
}

bool ws_scan_pattern(const void *tables, ws_texts texts, ws_spans *out) {
    const ws_pattern *pattern = tables;
    size_t all = slots_between(texts, 0, texts.rows);
    size_t room = ws_longest_row(texts) + 1 + (all < MOST_SLOTS ? all : MOST_SLOTS);
    uint16_t *slots = ws_allocate((room + 64) * sizeof(uint16_t));
    if (!slots || !ws_reserve(out, (size_t)texts.offsets[texts.rows] + 64)) {
        ws_free(slots);
        return false;
    }
    for (size_t from = 0, to = 0; from < texts.rows; from = to) {
        while (to < texts.rows &&
               slots_between(texts, from, to) < (to - from < FEWEST_ROWS ? MOST_SLOTS : BATCH_SLOTS))
            to++;
        size_t size = slots_between(texts, from, to), cuts[STREAMS + 1] = {0};
        for (size_t s = 1, row = from; s <= STREAMS; s++) {
            while (slots_between(texts, from, row) < size * s / STREAMS) row++;
            cuts[s] = slots_between(texts, from, row);
        }
        ws_active->fill_slots(pattern->letters, texts, from, to, slots);
        if (pattern->backward.next) run(pattern->backward, slots, cuts, -1);
        run(pattern->forward, slots, cuts, 1);
        ws_active->read_flags(slots, texts, from, to, out);
    }
    ws_free(slots);
    return true;
}
