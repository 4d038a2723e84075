/* A cache in front of a model. An entry holds its whole key, so it is never wrong. */
#include "words/subwords.h"

#define SHORT_WORD WS_PART_PIECES /* bytes; an entry has room for any such word */

typedef struct {
    uint64_t key[4];
    uint32_t *slot;
    int32_t start, end;
    uint32_t row;
    bool is_whole;
} part;

static inline uint64_t eight(const uint8_t *bytes) {
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline void ask(part *new, ws_cache *cache, ws_slices words, int32_t start, int32_t end,
                       bool is_whole, size_t row) {
    static const uint64_t KEEP[8] = {~0ull, ~0ull, ~0ull, ~0ull, 0, 0, 0, 0};
    uint64_t size = end - start > WS_PART_BYTES ? 0 : (uint64_t)(end - start); /* no entry has 0 */
    const uint8_t *text = words.data + start, *mask = (const uint8_t *)KEEP + 32 - size;
    uint8_t padded[32];
    if (WS_UNLIKELY(words.size - (size_t)start < 32))
        text = memcpy(memset(padded, 0, 32), text, size);
    uint64_t a = eight(text) & eight(mask), b = eight(text + 8) & eight(mask + 8);
    uint64_t c = eight(text + 16) & eight(mask + 16), d = eight(text + 24) & eight(mask + 24);
    d |= (size | 64 | (uint64_t)is_whole << 7) << 56;
    uint64_t hash = a * 0x9E3779B97F4A7C15ull + b * 0xD6E8FEB86659FD93ull +
                    c * 0xC2B2AE3D27D4EB4Full + d * 0xFF51AFD7ED558CCDull;
    *new = (part){{a, b, c, d}, cache->slots + (hash >> (64 - WS_SLOT_BITS)), start, end,
                  (uint32_t)row, is_whole};
    WS_PREFETCH(new->slot);
}

static bool work_out(const ws_model *model, ws_cache *cache, const uint8_t *data, const part *asked,
                     ws_spans *out) {
    size_t first = out->count;
    if (!model->encode(model->tables, data, asked->start, asked->end, asked->is_whole, out))
        return false;
    ws_cached entry = {{0}, {0}, (uint32_t)(out->count - first)};
    if (entry.count > WS_PART_PIECES || asked->end - asked->start > WS_PART_BYTES) return true;
    for (size_t k = 0; k < entry.count; k++) {
        uint32_t id = (uint32_t)out->labels[first + k];
        if (id >> WS_ID_BITS) return true;
        entry.pieces[k] = id << 10 | (uint32_t)(out->starts[first + k] - asked->start) << 5 |
                          (uint32_t)(out->ends[first + k] - asked->start);
    }
    memcpy(entry.key, asked->key, sizeof entry.key);
    cache->entries[*asked->slot = cache->next++ % WS_CACHE_ENTRIES] = entry;
    return true;
}

/* All eight numbers are copied, which is quicker than counting them. */
static inline void copy_field(int32_t *to, const ws_cached *entry, int shift, uint32_t mask,
                              int32_t base) {
    uint32_t values[8];
    memcpy(values, entry->pieces, sizeof values);
    WS_UNROLL(1)
    for (int k = 0; k < 8; k++) values[k] = (values[k] >> shift & mask) + (uint32_t)base;
    memcpy(to, values, sizeof values);
}

static bool answer(const ws_model *model, ws_cache *cache, const uint8_t *data, const part *parts,
                   size_t count, bool located, ws_spans *out) {
    if (!ws_reserve(out, 8 * count)) return false;
    for (size_t k = 0; k < count; k++) WS_PREFETCH(cache->entries + *parts[k].slot);
    ws_spans spans = *out; /* a copy can stay in registers */
    for (const part *one = parts; one < parts + count; one++) {
        const ws_cached *entry = cache->entries + *one->slot;
        if ((entry->key[0] ^ one->key[0]) | (entry->key[1] ^ one->key[1]) |
            (entry->key[2] ^ one->key[2]) | (entry->key[3] ^ one->key[3])) {
            out->count = spans.count;
            if (!work_out(model, cache, data, one, out) || !ws_reserve(out, 8 * count))
                return false;
            spans = *out;
        } else {
            copy_field(spans.labels + spans.count, entry, 10, ~0u, 0);
            if (located) {
                copy_field(spans.starts + spans.count, entry, 5, 31, one->start);
                copy_field(spans.ends + spans.count, entry, 0, 31, one->start);
            }
            spans.count += entry->count;
        }
        spans.rows[one->row + 1] = (int32_t)spans.count;
    }
    out->count = spans.count;
    return true;
}

/* Many slots are asked for before the first is read, so that their cache misses overlap. */
bool ws_encode_words(const ws_model *model, ws_cache *cache, ws_slices words, const int32_t *rows,
                     size_t row_count, bool located, ws_spans *out) {
    part parts[2 * WS_PARTS];
    int32_t ends[WS_PARTS];
    size_t waiting = 0;
    if (!ws_reserve(out, words.size / 2)) return false; /* growing it later would copy it */
    memset(out->rows, 0, (row_count + 1) * sizeof *out->rows);
    for (size_t r = 0; r < row_count; r++)
        for (int32_t w = rows[r]; w < rows[r + 1]; w++)
            for (int32_t start = words.starts[w], end = words.ends[w], at = start; at < end;) {
                if (end - start <= SHORT_WORD || !model->find_parts) {
                    ask(parts + waiting++, cache, words, start, at = end, true, r);
                } else {
                    size_t count = model->find_parts(model->tables, words.data, start, at, end, ends);
                    for (size_t k = 0; k < count; at = ends[k++])
                        ask(parts + waiting++, cache, words, at, ends[k],
                            at == start && ends[k] == end, r);
                }
                if (waiting < WS_PARTS) continue;
                if (!answer(model, cache, words.data, parts, waiting, located, out)) return false;
                waiting = 0;
            }
    if (waiting && !answer(model, cache, words.data, parts, waiting, located, out)) return false;
    for (size_t r = 0; r < row_count; r++) /* the lists with no word */
        if (!out->rows[r + 1]) out->rows[r + 1] = out->rows[r];
    return true;
}
