/* The Unigram model, with the sums and tie-breaks of tokenizers/subword/unigram.py. */
#include <stdlib.h>

#include "words/subwords.h"

#define FEW_BYTES 127

/* The best way to the end of a character. */
typedef struct {
    double score;
    int32_t start; /* of its last piece, or -1; once the path is known, the end of the next */
    uint32_t entry;
} way;

static inline void offer(way *ways, int32_t from, int32_t to, double score, uint32_t entry) {
    score += ways[from].score;
    if (ways[to].start < 0 || score > ways[to].score) ways[to] = (way){score, from, entry};
}

static void find_ways(const ws_unigram *model, const uint8_t *text, int32_t size, way *ways) {
    const ws_lexicon *pieces = &model->pieces;
    for (int32_t at = 0; at <= size; at++) ways[at] = (way){0, -1, 0};
    for (int32_t from = 0, next = 0; from < size; from = next) {
        uint32_t node = ws_follow(pieces, 0, ws_decode(text, &next, size));
        uint32_t entry = ws_entry(pieces, node);
        offer(ways, from, next, model->scores[entry], entry);
        for (int32_t to = next; node && to < size;) {
            node = ws_follow(pieces, node, ws_decode(text, &to, size));
            if ((entry = ws_entry(pieces, node))) offer(ways, from, to, model->scores[entry], entry);
        }
    }
}

/* For a run of unknown characters, which as a whole may still be a piece. */
static void emit_unknown(const ws_unigram *model, const uint8_t *data, int32_t start, int32_t end,
                         ws_spans *out) {
    int32_t at = start;
    uint32_t node = ws_follow(&model->pieces, 0, ws_decode(data, &at, end));
    while (node && at < end) node = ws_follow(&model->pieces, node, ws_decode(data, &at, end));
    uint32_t entry = ws_entry(&model->pieces, node);
    for (at = start; !entry && at < end && model->byte_ids[data[at]] >= 0;) at++;
    if (at < end) ws_emit_piece(out, start, end, model->ids[entry]);
    for (int32_t k = start; at == end && k < end; k++)
        ws_emit_piece(out, start, end, model->byte_ids[data[k]]);
}

static bool encode(const void *tables, const uint8_t *data, int32_t start, int32_t end,
                   bool is_whole, ws_spans *out) {
    (void)is_whole; /* a word is never cut in advance, since its sums would round differently */
    const ws_unigram *model = tables;
    int32_t size = end - start, following = size, unknown = model->ids[0];
    way few[FEW_BYTES + 1], *ways = few;
    if (!ws_reserve(out, (size_t)size)) return false;
    if (size > FEW_BYTES && !(ways = malloc(((size_t)size + 1) * sizeof *ways))) return false;
    find_ways(model, data + start, size, ways);
    for (int32_t at = size, before; at >= 0; following = at, at = before) {
        before = ways[at].start;
        ways[at].start = following;
    }
    for (int32_t from = 0, to; from < size; from = to) {
        int32_t id = model->ids[ways[to = ways[from].start].entry];
        while (id == unknown && to < size && model->ids[ways[ways[to].start].entry] == unknown)
            to = ways[to].start;
        if (id == unknown)
            emit_unknown(model, data, start + from, start + to, out);
        else
            ws_emit_piece(out, start + from, start + to, id);
    }
    if (ways != few) free(ways);
    return true;
}

ws_model ws_unigram_model(const ws_unigram *unigram) { return (ws_model){unigram, encode, NULL, NULL, NULL}; }
