#include "patterns/sieve.h"

#include <string.h>

#define STRETCH_COST 32    /* finding a stretch takes as long as scanning this many bytes */
#define FREE_COST 1024     /* so that a match in the first row does not settle the matter */
#define SMALLEST_SIEVED 64 /* on less text, preparing costs more than is saved */

typedef enum { FOUND, TOO_COMMON, NO_MEMORY } outcome;

/* With `may_give_up`, this stops once the stretches cost a third of the text so far. */
static outcome find(const ws_sieve *sieve, ws_texts texts, ws_spans *out, bool may_give_up) {
    int32_t size = texts.offsets[texts.rows];
    size_t row = 0;
    int64_t cost = -FREE_COST;
    bool has_barriers = memchr(sieve->barriers, 1, sizeof sieve->barriers);
    for (int32_t at = 0; (at = ws_active->find_need(&sieve->needs, texts.data, at, size)) < size;) {
        while (texts.offsets[row + 1] <= at) out->rows[++row] = (int32_t)out->count;
        int32_t first = texts.offsets[row], last = texts.offsets[row + 1] - 1;
        int32_t start = has_barriers ? at : first, end = has_barriers ? at : last;
        while (start > first && !sieve->barriers[texts.data[--start]]) continue;
        while (end < last && !sieve->barriers[texts.data[++end]]) continue;
        if (!ws_reserve(out, 1)) return NO_MEMORY;
        ws_emit(out, start, at = end + 1);
        cost += at - start + STRETCH_COST;
        if (may_give_up && cost > at / 3) return TOO_COMMON;
    }
    while (row < texts.rows) out->rows[++row] = (int32_t)out->count;
    return FOUND;
}

bool ws_find_stretches(const void *sieve, ws_texts texts, ws_spans *out) {
    return find(sieve, texts, out, false) == FOUND;
}

/* Scan each stretch as a row of its own. The spans index the column, as the stretches do. */
static bool scan_stretches(const ws_sieved *job, ws_texts texts, const ws_spans *stretches,
                           ws_spans *found) {
    ws_slices slices = {texts.data, (size_t)texts.offsets[texts.rows], stretches->starts,
                        stretches->ends, stretches->count};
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
        for (int32_t k = found->rows[n]; k < found->rows[n + 1]; k++)
            found->starts[k] += shift, found->ends[k] += shift;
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

static bool put_in_rows(bool gives_gaps, ws_texts texts, const ws_spans *stretches,
                        const ws_spans *found, ws_spans *out) {
    if (!ws_reserve(out, found->count + gives_gaps * (stretches->count + texts.rows) + 1))
        return false;
    for (size_t r = 0; r < texts.rows; r++) {
        int32_t covered = texts.offsets[r];
        for (int32_t n = stretches->rows[r]; n < stretches->rows[r + 1]; n++) {
            if (gives_gaps) emit_gap(out, r, covered, stretches->starts[n]);
            for (int32_t k = found->rows[n]; k < found->rows[n + 1]; k++)
                if (gives_gaps)
                    emit_gap(out, r, found->starts[k], found->ends[k]);
                else
                    ws_emit(out, found->starts[k], found->ends[k]);
            covered = stretches->ends[n];
        }
        if (gives_gaps) emit_gap(out, r, covered, texts.offsets[r + 1]);
        out->rows[r + 1] = (int32_t)out->count;
    }
    return ws_pack_if_asked(texts, out);
}

bool ws_scan_sieved(const void *sieved, ws_texts texts, ws_spans *out) {
    const ws_sieved *job = sieved;
    if (texts.offsets[texts.rows] < SMALLEST_SIEVED) return job->scanner(job->tables, texts, out);
    ws_spans stretches = {.rows = ws_allocate((texts.rows + 1) * sizeof(int32_t))}, found = {0};
    if (!stretches.rows) return false;
    stretches.rows[0] = 0;
    outcome result = find(job->sieve, texts, &stretches, true);
    bool done = result == TOO_COMMON && job->scanner(job->tables, texts, out);
    if (result == FOUND && (!stretches.count || scan_stretches(job, texts, &stretches, &found)))
        done = put_in_rows(job->gives_gaps, texts, &stretches, &found, out);
    ws_free(stretches.rows);
    ws_free(found.rows);
    ws_release(&stretches);
    ws_release(&found);
    return done;
}
