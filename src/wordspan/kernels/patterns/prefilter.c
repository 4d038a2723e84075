#include "patterns/prefilter.h"

#include <string.h>

#define REGION_COST 32    /* finding a region takes as long as scanning this many bytes */
#define FREE_COST 1024     /* so that a match in the first row does not settle the matter */
#define SMALLEST_FILTERED 64 /* on less text, preparing costs more than is saved */

typedef enum { FOUND, TOO_COMMON, NO_MEMORY } outcome;

/* With `may_give_up`, this stops once the spans cost a third of the text so far. */
static outcome find(const ws_prefilter *prefilter, ws_texts texts, ws_spans *out, bool may_give_up) {
    int32_t size = texts.offsets[texts.rows];
    size_t row = 0;
    int64_t cost = -FREE_COST;
    bool has_barriers = memchr(prefilter->barriers, 1, sizeof prefilter->barriers);
    for (int32_t at = 0; (at = ws_active->find_need(&prefilter->needs, texts.data, at, size)) < size;) {
        while (texts.offsets[row + 1] <= at) out->rows[++row] = (int32_t)out->count;
        int32_t first = texts.offsets[row], last = texts.offsets[row + 1] - 1;
        int32_t start = has_barriers ? at : first, end = has_barriers ? at : last;
        while (start > first && !prefilter->barriers[texts.data[--start]]) continue;
        while (end < last && !prefilter->barriers[texts.data[++end]]) continue;
        if (!ws_reserve(out, 1)) return NO_MEMORY;
        ws_emit(out, start, at = end + 1);
        cost += at - start + REGION_COST;
        if (may_give_up && cost > at / 3) return TOO_COMMON;
    }
    while (row < texts.rows) out->rows[++row] = (int32_t)out->count;
    return FOUND;
}

bool ws_find_regions(const void *prefilter, ws_texts texts, ws_spans *out) {
    return find(prefilter, texts, out, false) == FOUND;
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

static bool put_in_rows(bool gives_gaps, ws_texts texts, const ws_spans *regions,
                        const ws_spans *found, ws_spans *out) {
    if (!ws_reserve(out, found->count + gives_gaps * (regions->count + texts.rows) + 1))
        return false;
    for (size_t r = 0; r < texts.rows; r++) {
        int32_t covered = texts.offsets[r];
        for (int32_t n = regions->rows[r]; n < regions->rows[r + 1]; n++) {
            if (gives_gaps) emit_gap(out, r, covered, regions->starts[n]);
            for (int32_t k = found->rows[n]; k < found->rows[n + 1]; k++)
                if (gives_gaps)
                    emit_gap(out, r, found->starts[k], found->ends[k]);
                else
                    ws_emit(out, found->starts[k], found->ends[k]);
            covered = regions->ends[n];
        }
        if (gives_gaps) emit_gap(out, r, covered, texts.offsets[r + 1]);
        out->rows[r + 1] = (int32_t)out->count;
    }
    return ws_pack_if_asked(texts, out);
}

bool ws_scan_prefiltered(const void *prefiltered, ws_texts texts, ws_spans *out) {
    const ws_prefiltered *job = prefiltered;
    if (texts.offsets[texts.rows] < SMALLEST_FILTERED) return job->scanner(job->tables, texts, out);
    ws_spans regions = {.rows = ws_allocate((texts.rows + 1) * sizeof(int32_t))}, found = {0};
    if (!regions.rows) return false;
    regions.rows[0] = 0;
    outcome result = find(job->prefilter, texts, &regions, true);
    bool done = result == TOO_COMMON && job->scanner(job->tables, texts, out);
    if (result == FOUND && (!regions.count || scan_regions(job, texts, &regions, &found)))
        done = put_in_rows(job->gives_gaps, texts, &regions, &found, out);
    ws_free(regions.rows);
    ws_free(found.rows);
    ws_release(&regions);
    ws_release(&found);
    return done;
}
