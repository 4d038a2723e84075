/* Building the tables of a ws_bpe from a model's merges, or again from those that it kept. */
#include <stdlib.h>

#include "words/bpe.h"

/* The left half is from `first` to `next`, and the right one from there to `end`. */
static void note_junction(ws_bpe *bpe, const uint8_t *first, const uint8_t *next,
                          const uint8_t *end) {
    const uint8_t *last = next - 1, *lead = last;
    if (ws_continues(*next)) return;
    while (lead > first && ws_continues(*lead)) lead--;
    int way = ws_continues(*lead) * LEFT_IN_PART + (size_after(*next) > end - next) * RIGHT_IN_PART;
    uint32_t bit = crossing_bit(way & LEFT_IN_PART ? *last : packed(lead, (int32_t)(last - lead) + 1),
                                way & RIGHT_IN_PART ? *next : packed(next, size_after(*next)));
    bpe->junctions[*last << 8 | *next] |= (uint8_t)(1 << way);
    bpe->crossings[bit >> 3] |= (uint8_t)(1 << (bit & 7));
}

/* Lists every way to make a token of two others, and gives their number. */
static size_t list_splits(const ws_bpe *bpe, int32_t *merges) {
    const int32_t *offsets = bpe->tokens->offsets;
    size_t count = 0;
    for (int32_t made = 0; (size_t)made < bpe->tokens->count; made++) {
        const uint8_t *bytes = bpe->tokens->bytes + offsets[made];
        for (int32_t size = offsets[made + 1] - offsets[made], cut = 1; cut < size; cut++) {
            int32_t left = token_of(bpe, bytes, cut);
            int32_t right = left < 0 ? -1 : token_of(bpe, bytes + cut, size - cut);
            if (right >= 0) memcpy(merges + 4 * count++, (int32_t[]){left, right, made, made}, 16);
        }
    }
    return count;
}

static bool fill_merges(ws_bpe *bpe, const int32_t *merges, size_t count) {
    free(bpe->merges);
    free(bpe->filter);
    free(bpe->made);
    bool needs_made = false;
    for (size_t k = 0; k < count; k++) needs_made |= merges[4 * k + 2] != merges[4 * k + 3];
    bpe->made = needs_made ? calloc((size_t)1 << RANK_BITS, sizeof *bpe->made) : NULL;
    for (bpe->merge_bits = 4; (size_t)1 << bpe->merge_bits < 2 * count;) bpe->merge_bits++;
    bpe->merges = calloc((size_t)1 << bpe->merge_bits, sizeof *bpe->merges);
    bpe->filter = calloc((size_t)1 << bpe->merge_bits, 1);
    if (!bpe->merges || !bpe->filter || (needs_made && !bpe->made)) return false;
    for (const int32_t *merge = merges; merge < merges + 4 * count; merge += 4) {
        uint64_t pair = pair_of(merge[0], merge[1]);
        *merge_slot(bpe, pair) = pair << RANK_BITS | (uint64_t)(merge[2] + 1);
        bpe->filter[filter_bit(bpe, pair) >> 3] |= (uint8_t)(1 << (filter_bit(bpe, pair) & 7));
        if (bpe->made) bpe->made[merge[2]] = merge[3];
    }
    for (uint32_t two = 0; two < 1 << 16; two++) {
        int32_t left = bpe->byte_tokens[two >> 8], right = bpe->byte_tokens[two & 255];
        bpe->byte_ranks[two] = left < 0 || right < 0 ? NO_MERGE : rank_of(bpe, left, right);
    }
    return true;
}

static void note_unreached(ws_bpe *bpe, const uint8_t *text, int32_t size) {
    for (int32_t at = 1; bpe->ignore_merges && at < size; at++) /* it may be a whole word */
        note_junction(bpe, text, text + at, text + size);
    bpe->reaches_all = false;
}

/* Wherever a token is made, it is made as it would be from its text alone. So only the last merge
 * of that text can ever make it, and the others are left out of the table and of the junctions. */
static bool keep_used_merges(ws_bpe *bpe) {
    const ws_words *tokens = bpe->tokens;
    int32_t *used = malloc(16 * tokens->count + 1);
    ws_spans pieces = {.labelled = true};
    size_t count = 0;
    bool done = used && ws_reserve(&pieces, tokens->longest);
    bpe->reaches_all = true;
    for (int32_t token = 0; done && (size_t)token < tokens->count; token++) {
        const uint8_t *text = tokens->bytes + tokens->offsets[token];
        int32_t size = tokens->offsets[token + 1] - tokens->offsets[token];
        pieces.count = 0;
        int32_t cut = ws_bpe_merge(bpe, text, 0, size, &pieces);
        if (!(done = cut >= 0)) break;
        if (pieces.count > 1 || pieces.labels[0] != id_of(bpe, token)) {
            note_unreached(bpe, text, size);
            continue;
        }
        bpe->is_reached[token >> 3] |= (uint8_t)(1 << (token & 7));
        int32_t left = token_of(bpe, text, cut), right = token_of(bpe, text + cut, size - cut);
        if (left < 0 || right < 0 || rank_of(bpe, left, right) == NO_MERGE) continue;
        memcpy(used + 4 * count++, (int32_t[]){left, right, (int32_t)rank_of(bpe, left, right), token}, 16);
        note_junction(bpe, text, text + cut, text + size);
    }
    /* If the ranks rise with the tokens, those can serve as ranks, which spares a table. */
    size_t rising = 1;
    while (rising < count && used[4 * rising + 2] > used[4 * rising - 2]) rising++;
    for (size_t k = 0; rising == count && k < count; k++) used[4 * k + 2] = used[4 * k + 3];
    done = done && fill_merges(bpe, used, count);
    ws_release(&pieces);
    free(used);
    return done;
}

static bool start_tables(ws_bpe *bpe, const int32_t *merges, size_t count) {
    const ws_words *tokens = bpe->tokens;
    size_t same = 0;
    while (same < tokens->count && bpe->ids[same] == (int32_t)same) same++;
    if (same == tokens->count) bpe->ids = NULL; /* which spares a cache miss a piece */
    bpe->is_reached = calloc(tokens->count / 8 + 1, 1);
    return bpe->is_reached && fill_merges(bpe, merges, count);
}

bool ws_bpe_prepare(ws_bpe *bpe, const int32_t *merges, size_t count) {
    int32_t *splits = NULL;
    if (!merges) {
        if (!(splits = malloc(16 * (size_t)bpe->tokens->offsets[bpe->tokens->count] + 1))) return false;
        count = list_splits(bpe, splits);
        merges = splits;
    }
    bool done = start_tables(bpe, merges, count);
    free(splits);
    return done && (!bpe->may_cut || keep_used_merges(bpe));
}

bool ws_bpe_restore(ws_bpe *bpe, const int32_t *merges, size_t count, const uint8_t *is_reached) {
    const int32_t *offsets = bpe->tokens->offsets;
    const uint8_t *bytes = bpe->tokens->bytes;
    if (!start_tables(bpe, merges, count)) return false;
    if (!bpe->may_cut) return true;
    memcpy(bpe->is_reached, is_reached, bpe->tokens->count / 8 + 1);
    bpe->reaches_all = true;
    for (size_t token = 0; token < bpe->tokens->count; token++)
        if (!ws_has_bit(is_reached, token))
            note_unreached(bpe, bytes + offsets[token], offsets[token + 1] - offsets[token]);
    for (const int32_t *merge = merges; merge < merges + 4 * count; merge += 4) {
        const uint8_t *text = bytes + offsets[merge[3]], *end = bytes + offsets[merge[3] + 1];
        int32_t cut = offsets[merge[0] + 1] - offsets[merge[0]];
        if (cut < end - text) note_junction(bpe, text, text + cut, end);
    }
    return true;
}

size_t ws_bpe_list_merges(const ws_bpe *bpe, int32_t *merges) {
    size_t count = 0;
    for (size_t at = 0; at < (size_t)1 << bpe->merge_bits; at++) {
        uint64_t pair = bpe->merges[at] >> RANK_BITS;
        int32_t rank = (int32_t)(bpe->merges[at] & ((1u << RANK_BITS) - 1)) - 1;
        if (rank < 0) continue;
        int32_t left = (int32_t)(pair >> WS_ID_BITS), right = pair & ((1u << WS_ID_BITS) - 1);
        memcpy(merges + 4 * count++, (int32_t[]){left, right, rank, made_by(bpe, (uint32_t)rank)}, 16);
    }
    return count;
}

void ws_bpe_release(ws_bpe *bpe) {
    free(bpe->merges);
    free(bpe->filter);
    free(bpe->made);
    free(bpe->is_reached);
}
