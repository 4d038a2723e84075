/* jieba's full mode: every dictionary word of two or more characters, and what none covers. */
#include "chinese/chinese.h"

static bool is_space(const ws_row *row, int32_t at) { /* as str.isspace */
    int32_t byte = row->bytes[at];
    uint32_t point = ws_decode(row->data, &byte, row->bytes[at + 1]);
    return point - 9 < 5 || point - 0x1C < 5 || point == 0x85 || point == 0xA0 || point == 0x1680 ||
           point - 0x2000 < 11 || point - 0x2028 < 2 || point == 0x202F || point == 0x205F ||
           point == 0x3000;
}

/* Outside blocks, each space is a token, and so is each span between spaces. */
static int32_t emit_outside(const ws_segmenter *segmenter, const ws_row *row, int32_t at,
                            ws_spans *out) {
    for (int32_t from = at;; from = at) {
        while (at < row->length && !row->units[at] && !is_space(row, at)) at++;
        if (!ws_reserve(out, 2)) return -1;
        if (at > from || segmenter->keep_empty) ws_emit_word(out, row, from, at, 0);
        if (at == row->length || row->units[at]) return at;
        from = at;
        at += 1 + ws_is_crlf(row, at);
        ws_emit_word(out, row, from, at, 0);
    }
}

/* The ends of the words that begin at `at`, rising; with none, the character's own end. */
static int find_ends(const ws_segmenter *segmenter, const ws_row *row, int32_t at, int32_t *ends) {
    const ws_lexicon *lexicon = &segmenter->lexicon;
    int count = 0;
    uint32_t node = row->units[at];
    for (int32_t to = at + 1; node && count < WS_MAX_WORD; to++) {
        bool cuts_run = segmenter->keep_runs && to - at > 1 && ws_cuts_run(row, at, to);
        ends[count] = to;
        count += (lexicon->logs[ws_entry(lexicon, node)] >= 0) & !cuts_run;
        node = ws_child(lexicon, node, row->units[to]);
    }
    if (!count) ends[count++] = at + 1;
    return count;
}

/* jieba gathers letters and digits into one token, even across the longer words that it gives
 * meanwhile. So that token can be several slices: all but the first are labelled 1. */
static bool flush(const ws_row *row, const int32_t *edges, int32_t *count, ws_spans *out) {
    if (!ws_reserve(out, (size_t)*count + WS_MAX_WORD)) return false;
    for (int32_t k = 0; k < *count; k += 2) ws_emit_word(out, row, edges[k], edges[k + 1], k > 0);
    *count = 0;
    return true;
}

bool ws_emit_full(const ws_segmenter *segmenter, const ws_row *row, ws_spans *out) {
    int32_t ends[WS_MAX_WORD], covered = 0, waiting = 0;
    int32_t *edges = (int32_t *)row->scores; /* unused in this mode, with room for a pair each */
    for (int32_t at = 0; at < row->length;) {
        bool alnum = ws_is_alnum(row->units[at]);
        if (waiting && !alnum && !flush(row, edges, &waiting, out)) return false;
        if (!row->units[at]) {
            if ((at = emit_outside(segmenter, row, at, out)) < 0) return false;
            continue;
        }
        int count = find_ends(segmenter, row, at, ends);
        if (!ws_reserve(out, (size_t)count)) return false;
        if (count > 1 || at < covered) {
            for (int k = ends[0] == at + 1; k < count; k++)
                ws_emit_word(out, row, at, covered = ends[k], 0);
        } else if (!alnum) {
            ws_emit_word(out, row, at, covered = ends[0], 0);
        } else if (waiting && edges[waiting - 1] == at) {
            edges[waiting - 1] = covered = ends[0];
        } else {
            edges[waiting++] = at;
            edges[waiting++] = covered = ends[0];
        }
        at++;
    }
    return flush(row, edges, &waiting, out);
}
