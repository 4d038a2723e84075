#include "patterns/prefilter.h"

#include <string.h>

/* Costs count in bytes that the pattern's own kernel could scan in the same time. */
#define HIT_COST 12
#define REGION_COST 24
#define TRIAL_COST 512 /* when hits have cost this much, the other choices get a trial */
#define TRIAL_BYTES 32768
#define SMALLEST_FILTERED 64 /* on less text, preparing costs more than is saved */

typedef enum { FOUND, TOO_COMMON, NO_MEMORY } outcome;

/* Walks over the places at which a needle begins. */
typedef struct {
    const ws_prefilter *prefilter;
    const ws_needles *needles;
    const uint8_t *data;
    int32_t size, base; /* `hits` has a bit for each of the 64 bytes from `base` on */
    uint64_t hits;
    int64_t cost, cost_at_trial, last_trial, next_trial;
} cursor;

static cursor cursor_at(const ws_prefilter *prefilter, const ws_needles *needles,
                        const uint8_t *data, int32_t at, int32_t size) {
    return (cursor){prefilter, needles, data, size, at - 64, 0, 0, 0, 0, 0};
}

/* The first such place from `at` on, or the size. */
static inline int32_t next_hit(cursor *c, int32_t at) {
    for (;; c->hits &= c->hits - 1) {
        if (!c->hits || at - c->base >= 64) {
            int32_t from = at - c->base > 64 ? at : c->base + 64;
            c->base = ws_active->find_needles(&c->needles->filter, c->data, from, c->size, &c->hits);
        }
        int32_t hit = c->base + (c->hits ? ws_trailing_zeros(c->hits) : 0);
        if (hit >= c->size) return c->size;
        if (hit < at) continue;
        uint8_t buckets = 255;
        for (int k = 0; k < 3; k++)
            buckets &= c->needles->exact[k][hit + k < c->size ? c->data[hit + k] : 0];
        c->cost += buckets ? HIT_COST : HIT_COST / 4;
        if (buckets) return hit;
    }
}

/* Where the matches that have their needle at `hit` may begin, at the earliest. */
static inline int32_t earliest_start(const cursor *c, int32_t hit, int32_t floor) {
    if (c->needles->reach < 255 && hit - floor > c->needles->reach) floor = hit - c->needles->reach;
    while (hit > floor && c->needles->precedes[c->data[hit - 1]]) hit--;
    return hit;
}

/* Where hits are common, try every choice on the text that comes next, and go on with the cheapest.
 * All matches that begin before `at` must have been dealt with. */
static void choose_needles(cursor *c, int32_t at) {
    if (c->cost - c->cost_at_trial < TRIAL_COST + (at - c->last_trial) / 64) return;
    if (at < c->next_trial || c->size - at < TRIAL_BYTES || c->prefilter->count < 2) return;
    const ws_needles *choices = c->prefilter->choices;
    int64_t least = INT64_MAX;
    for (const ws_needles *one = choices; one < choices + c->prefilter->count; one++) {
        cursor trial = cursor_at(c->prefilter, one, c->data, at, at + TRIAL_BYTES);
        for (int32_t done = at, hit; trial.cost < least; done = hit + 1) {
            if ((hit = next_hit(&trial, done)) == trial.size) break;
            trial.cost += 2 * (hit - earliest_start(&trial, hit, done));
        }
        if (trial.cost >= least) continue;
        least = trial.cost;
        c->needles = one;
    }
    c->base = at - 64;
    c->hits = 0;
    c->cost_at_trial = c->cost;
    c->last_trial = at;
    c->next_trial = 4 * (int64_t)at + 16 * TRIAL_BYTES;
}

/* The allowance keeps a dense spot in the first rows from settling the matter. */
static inline bool is_too_costly(const cursor *c, int32_t at) {
    return c->cost > (int64_t)at * 3 / 4 + c->size / 32 + 4 * TRIAL_COST;
}

static outcome find_regions(const ws_prefilter *prefilter, ws_texts texts, ws_spans *out,
                            bool may_give_up) {
    cursor c = cursor_at(prefilter, prefilter->choices, texts.data, 0, texts.offsets[texts.rows]);
    size_t row = 0;
    bool has_barriers = memchr(prefilter->barriers, 1, sizeof prefilter->barriers);
    for (int32_t at = 0; (at = next_hit(&c, at)) < c.size;) {
        while (texts.offsets[row + 1] <= at) out->rows[++row] = (int32_t)out->count;
        int32_t first = texts.offsets[row], last = texts.offsets[row + 1] - 1;
        int32_t start = has_barriers ? at : first, end = has_barriers ? at : last;
        while (start > first && !prefilter->barriers[texts.data[--start]]) continue;
        while (end < last && !prefilter->barriers[texts.data[++end]]) continue;
        at = end + 1;
        if (at - start >= prefilter->shortest) {
            if (!ws_reserve(out, 1)) return NO_MEMORY;
            ws_emit(out, start, at);
            c.cost += at - start + REGION_COST;
        }
        if (may_give_up && is_too_costly(&c, at)) return TOO_COMMON;
        choose_needles(&c, at);
    }
    while (row < texts.rows) out->rows[++row] = (int32_t)out->count;
    return FOUND;
}

bool ws_find_regions(const void *prefilter, ws_texts texts, ws_spans *out) {
    return find_regions(prefilter, texts, out, false) == FOUND;
}

static inline uint32_t letter_before(const ws_anchored *dfa, const uint8_t *data, int32_t first,
                                     int32_t at) {
    if (at == first) return dfa->edge;
    int32_t lead = at - 1;
    while (lead > first && at - lead < 4 && ws_continues(data[lead])) lead--;
    return ws_map(dfa->letters, ws_decode(data, &lead, at));
}

/* The end of the match that begins at `start` in the row from `first` to `end`, or else `start`. */
static inline int32_t match_end(const ws_anchored *dfa, cursor *c, int32_t first, int32_t start,
                                int32_t end) {
    const uint16_t *ascii = dfa->letters.values + ((size_t)dfa->letters.blocks[0] << 7);
    const uint8_t *data = c->data;
    uint32_t state = dfa->starts[letter_before(dfa, data, first, start)];
    int32_t found = start, at = start;
    while (state && at < end) {
        int32_t here = at;
        uint32_t letter = data[at] < 0x80 ? ascii[data[at++]]
                                          : ws_map(dfa->letters, ws_decode(data, &at, end));
        if (WS_UNLIKELY(at == end) && data[here] == '\n') letter = dfa->edge + 1;
        uint32_t cell = dfa->cells[state + letter];
        /* In a run that keeps the state, no look-up waits for the one before. */
        if (cell >> 1 == state)
            for (; at < end - 1 && data[at] < 0x80 && dfa->cells[state + ascii[data[at]]] == cell; at++)
                here = at;
        found = cell & 1 ? here : found;
        state = cell >> 1;
    }
    c->cost += 2 + (int64_t)(at - start);
    return dfa->cells[state + dfa->edge] & 1 ? end : found;
}

/* Try each place at which a match with the next needle may begin. That can take quadratic time,
 * which the check of the cost cuts short. */
static outcome find_matches(const ws_prefiltered *job, ws_texts texts, ws_spans *out) {
    const ws_prefilter *prefilter = job->prefilter;
    cursor c = cursor_at(prefilter, prefilter->choices, texts.data, 0, texts.offsets[texts.rows]);
    size_t row = 0;
    for (int32_t at = 0, hit; (hit = next_hit(&c, at)) < c.size; choose_needles(&c, at)) {
        while (texts.offsets[row + 1] <= hit) out->rows[++row] = (int32_t)out->count;
        int32_t first = texts.offsets[row], last = texts.offsets[row + 1];
        for (at = earliest_start(&c, hit, at > first ? at : first); at <= hit;) {
            int32_t start = at++;
            if (ws_continues(texts.data[start])) continue;
            int32_t end = match_end(&job->anchored, &c, first, start, last);
            if (is_too_costly(&c, hit)) return TOO_COMMON;
            if (end == start) continue;
            if (!ws_reserve(out, 1)) return NO_MEMORY;
            ws_emit(out, start, at = end);
        }
    }
    while (row < texts.rows) out->rows[++row] = (int32_t)out->count;
    return FOUND;
}

/* Scan each region as a row of its own. The spans index the column, as the regions do. */
static bool scan_regions(const ws_prefiltered *job, ws_texts texts, const ws_spans *regions,
                           ws_spans *found) {
    ws_slices slices = {texts.data, (size_t)texts.offsets[texts.rows], regions->starts,
                        regions->ends, regions->count};
    uint8_t *data = ws_allocate((size_t)ws_active->measure(slices) + WS_COPY_SLACK);
    int32_t *offsets = ws_allocate((slices.count + 1) * sizeof *offsets);
    bool done = data && offsets && (found->rows = ws_allocate((slices.count + 1) * sizeof *offsets));
    if (done) {
        ws_gather(slices, data, offsets);
        found->rows[0] = 0;
        done = job->scanner(job->tables, (ws_texts){data, offsets, slices.count}, found);
    }
    for (size_t n = 0; done && n < slices.count; n++) {
        int32_t shift = slices.starts[n] - offsets[n];
        for (int32_t k = found->rows[n]; k < found->rows[n + 1]; k++) {
            found->starts[k] += shift;
            found->ends[k] += shift;
        }
    }
    ws_free(data);
    ws_free(offsets);
    return done;
}

/* Gaps have matches between them, so two that touch are parts of one. */
static void emit_gap(ws_spans *out, size_t row, int32_t start, int32_t end) {
    if (start >= end) return;
    if (out->count > (size_t)out->rows[row] && out->ends[out->count - 1] >= start)
        out->ends[out->count - 1] = end;
    else
        ws_emit(out, start, end);
}

/* `found` has the spans within each region. Without it, the regions are the matches. */
static bool put_in_rows(bool gives_gaps, ws_texts texts, const ws_spans *regions,
                        const ws_spans *found, ws_spans *out) {
    size_t most_gaps = gives_gaps ? regions->count + texts.rows : 0;
    if (!ws_reserve(out, (found ? found : regions)->count + most_gaps + 1)) return false;
    for (size_t r = 0; r < texts.rows; r++) {
        int32_t covered = texts.offsets[r];
        for (int32_t n = regions->rows[r]; n < regions->rows[r + 1]; covered = regions->ends[n++]) {
            if (gives_gaps) emit_gap(out, r, covered, regions->starts[n]);
            if (!found && !gives_gaps) ws_emit(out, regions->starts[n], regions->ends[n]);
            if (!found) continue;
            for (int32_t k = found->rows[n]; k < found->rows[n + 1]; k++)
                if (gives_gaps)
                    emit_gap(out, r, found->starts[k], found->ends[k]);
                else
                    ws_emit(out, found->starts[k], found->ends[k]);
        }
        if (gives_gaps) emit_gap(out, r, covered, texts.offsets[r + 1]);
        out->rows[r + 1] = (int32_t)out->count;
    }
    return ws_pack_if_asked(texts, out);
}

/* Each match with the character on either side, which is all that a condition can see of the row.
 * After a line feed it takes one more, so that it does not seem to end the row. */
static void widen(ws_texts texts, const ws_spans *matches, ws_spans *regions) {
    for (size_t r = 0; r < texts.rows; r++)
        for (int32_t n = matches->rows[r]; n < matches->rows[r + 1]; n++) {
            int32_t start = matches->starts[n], end = matches->ends[n], last = texts.offsets[r + 1];
            while (start > texts.offsets[r] && ws_continues(texts.data[--start]) &&
                   matches->starts[n] - start < 4)
                continue;
            if (end < last && texts.data[end] == '\n') end++;
            if (end < last) ws_decode(texts.data, &end, last);
            ws_emit(regions, start, end);
        }
}

/* The pattern's own kernel finds the groups, in a small region around each match. It may find other
 * matches there too, which are dropped. If one of them hides the right one, this gives up. */
static outcome find_groups(const ws_prefiltered *job, ws_texts texts, const ws_spans *matches,
                           ws_spans *found) {
    ws_spans regions = {0};
    bool done = ws_reserve(&regions, matches->count);
    if (done) widen(texts, matches, &regions);
    done = done && scan_regions(job, texts, &regions, found);
    ws_release(&regions);
    if (!done) return NO_MEMORY;
    int32_t width = 1 + job->groups, kept = 0;
    for (size_t n = 0; n < matches->count; n++, kept += width) {
        int32_t k = found->rows[n], end = found->rows[n + 1];
        while (k < end && found->starts[k] != matches->starts[n]) k += width;
        if (k > end - width || found->ends[k] != matches->ends[n]) return TOO_COMMON;
        memmove(found->starts + kept, found->starts + k, (size_t)width * sizeof(int32_t));
        memmove(found->ends + kept, found->ends + k, (size_t)width * sizeof(int32_t));
        found->rows[n] = kept;
    }
    found->rows[matches->count] = kept;
    return FOUND;
}

static outcome scan_near_needles(const ws_prefiltered *job, ws_texts texts, bool is_anchored,
                                 ws_spans *out) {
    ws_spans regions = {.rows = ws_allocate((texts.rows + 1) * sizeof(int32_t))}, found = {0};
    if (!regions.rows) return NO_MEMORY;
    regions.rows[0] = 0;
    outcome result = is_anchored ? find_matches(job, texts, &regions)
                                 : find_regions(job->prefilter, texts, &regions, true);
    bool are_matches = !regions.count || (is_anchored && !job->groups);
    if (result == FOUND && !are_matches && is_anchored)
        result = find_groups(job, texts, &regions, &found);
    else if (result == FOUND && !are_matches && !scan_regions(job, texts, &regions, &found))
        result = NO_MEMORY;
    if (result == FOUND &&
        !put_in_rows(job->gives_gaps, texts, &regions, are_matches ? NULL : &found, out))
        result = NO_MEMORY;
    ws_free(regions.rows);
    ws_free(found.rows);
    ws_release(&regions);
    ws_release(&found);
    return result;
}

bool ws_scan_prefiltered(const void *prefiltered, ws_texts texts, ws_spans *out) {
    const ws_prefiltered *job = prefiltered;
    int32_t size = texts.offsets[texts.rows];
    outcome result = TOO_COMMON;
    /* Widened regions overlap, and together they must still fit 32-bit offsets. */
    bool may_anchor = job->anchored.cells && (!job->groups || size < INT32_MAX / 16);
    if (size >= SMALLEST_FILTERED && may_anchor) result = scan_near_needles(job, texts, true, out);
    if (size >= SMALLEST_FILTERED && result == TOO_COMMON && (!may_anchor || job->groups))
        result = scan_near_needles(job, texts, false, out);
    return result == TOO_COMMON ? job->scanner(job->tables, texts, out) : result == FOUND;
}
