#include "base/passages.h"

#define NONE (-1)

typedef struct {
    const ws_chunker *chunker;
    const uint8_t *data;
    size_t row;
    int32_t end;
} text;

/* The place `count` characters after `at`, or the text's end. */
static int32_t forward(const text *t, int32_t at, int32_t count) {
    while (count && at < t->end) {
        int32_t stop = t->end - at < count ? t->end : at + count;
        for (; at < stop; at++) count -= !ws_continues(t->data[at]);
    }
    while (at < t->end && ws_continues(t->data[at])) at++;
    return at;
}

/* The place `count` characters before `at`, but not before `least`. */
static int32_t back(const text *t, int32_t at, int32_t count, int32_t least) {
    while (count && at > least) count -= !ws_continues(t->data[--at]);
    return at;
}

static bool is_space(const text *t, int32_t at) {
    return ws_has_bit(t->chunker->spaces, ws_decode(t->data, &at, t->end));
}

static int32_t after_space(const text *t, int32_t at) {
    while (at < t->end && is_space(t, at)) at = forward(t, at, 1);
    return at;
}

static int32_t before_space(const text *t, int32_t at, int32_t least) {
    while (at > least && is_space(t, back(t, at, 1, least))) at = back(t, at, 1, least);
    return at;
}

/* The first or the last boundary of a level from `least` to `most`. */
static int32_t boundary(const text *t, int level, int32_t least, int32_t most, bool last) {
    ws_boundaries all = t->chunker->strong[level];
    int32_t low = all.rows[t->row], high = all.rows[t->row + 1];
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (all.places[middle] < (last ? most + 1 : least))
            low = middle + 1;
        else
            high = middle;
    }
    low -= last;
    if (low < all.rows[t->row] || low >= all.rows[t->row + 1]) return NONE;
    return all.places[low] >= least && all.places[low] <= most ? all.places[low] : NONE;
}

static int32_t last_cut(const text *t, int32_t fresh, int32_t reach) {
    if (reach == t->end) return reach;
    for (int level = 0; level < 2; level++) {
        int32_t cut = boundary(t, level, fresh + 1, reach, true);
        if (cut != NONE) return cut;
    }
    for (int32_t at = reach - 1; at > fresh; at--)
        if (t->data[at] == '\n') return at;
    for (int32_t at = reach - 1; at > fresh; at--)
        if (!ws_continues(t->data[at]) && is_space(t, at)) return at;
    return NONE;
}

static int32_t shared_from(const text *t, int32_t start, int32_t end) {
    int32_t first = back(t, end, t->chunker->overlap, forward(t, start, 1));
    for (int level = 0; level < 2; level++) {
        int32_t cut = boundary(t, level, first, end - 1, false);
        if (cut != NONE) return after_space(t, cut);
    }
    for (int32_t at = back(t, first, 1, start); at < end; at = forward(t, at, 1))
        if (is_space(t, at)) return after_space(t, at);
    return NONE;
}

/* Gives 1 when the row is cut, 0 when it is left out, and -1 when memory runs out. */
static int cut_row(const text *t, int32_t start, ws_spans *out) {
    int32_t fresh = start = after_space(t, start); /* no passage holds the text from here on */
    while (fresh < t->end) {
        int32_t limit = forward(t, start, t->chunker->size);
        if (limit <= fresh) limit = forward(t, start = fresh, t->chunker->size);
        int32_t cut = last_cut(t, fresh, after_space(t, limit));
        int32_t end = cut == NONE ? fresh : before_space(t, cut, fresh);
        if (end == fresh) return 0;
        if (!ws_reserve(out, 1)) return -1;
        ws_emit(out, start, end);
        fresh = after_space(t, end);
        start = t->chunker->overlap && fresh < t->end ? shared_from(t, start, end) : fresh;
        if (start == NONE) return 0;
    }
    return 1;
}

bool ws_cut_passages(const void *tables, ws_texts texts, ws_spans *out) {
    const ws_chunker *chunker = tables;
    for (size_t r = 0; r < texts.rows; r++) {
        text t = {chunker, texts.data, r, texts.offsets[r + 1]};
        int outcome = cut_row(&t, texts.offsets[r], out);
        if (outcome < 0) return false;
        chunker->left_out[r] = !outcome;
        if (!outcome) out->count = (size_t)out->rows[r];
        out->rows[r + 1] = (int32_t)out->count;
    }
    return true;
}
