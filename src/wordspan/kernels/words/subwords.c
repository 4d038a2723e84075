/* A cache in front of a model. An entry holds its whole key, so it is never wrong.
 *
 * Words are looked up in batches. One loop makes their keys and asks for their cache lines, and a
 * second one reads those, so that the waits for memory overlap. */
#include "words/subwords.h"
#include "vector/vector.h"

#define BATCH 256
#define LONGEST_KEPT 128 /* bytes of a word in the arena */
#define PLACE_BITS 24
#define PROBES 4
#define HIGH_BITS 0x8080808080808080ull

/* The last byte of a key, as bits of its second half. */
enum { SIZE_SHIFT = 56, WHOLE_SHIFT = 60, COUNT_SHIFT = 61 };
enum { START_SHIFT = 5, ID_SHIFT = 10, EDGE_MASK = 31 }; /* of a piece */

typedef struct {
    uint64_t key[2];
    ws_slot *pair;
    int32_t start, end;
    uint32_t row;
} part;

typedef struct {
    const ws_model *model;
    ws_cache *cache;
    const uint8_t *data;
    size_t size;
    ws_spans *out;
    bool located;
    part parts[BATCH + WS_PARTS];
} batch;

static inline size_t pair_count(const ws_cache *cache) { return (size_t)1 << (cache->bits - 7); }
static inline size_t place_count(const ws_cache *cache) { return (size_t)1 << (cache->bits - 5); }
static inline size_t arena_size(const ws_cache *cache) { return 3 * place_count(cache); }

ws_cache ws_cache_in(void *zeros, uint32_t bits) {
    assert(WS_FEWEST_CACHE_BITS <= bits && bits <= WS_MOST_CACHE_BITS);
    ws_cache cache = {zeros, NULL, NULL, bits, 0, 1}; /* place 0 stands for none */
    cache.places = (uint32_t *)(cache.slots + 2 * pair_count(&cache));
    cache.arena = cache.places + place_count(&cache);
    return cache;
}

bool ws_cache_is_crowded(const ws_cache *cache) {
    return cache->used_slots > pair_count(cache) * 3 / 4 || cache->used_arena > arena_size(cache) / 2;
}

static inline uint64_t eight(const uint8_t *bytes) {
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline ws_slot *pair_of(const ws_cache *cache, uint64_t low, uint64_t high) {
    uint64_t hash = ws_folded_product(low ^ 0x9E3779B97F4A7C15ull, high ^ 0xD6E8FEB86659FD93ull);
    return cache->slots + 2 * (hash * 0xC2B2AE3D27D4EB4Full >> (64 + 7 - cache->bits));
}

static inline bool holds(const ws_slot *slot, const uint64_t key[2]) {
    return !((slot->key[0] ^ key[0]) | (slot->key[1] ^ key[1]) << (64 - COUNT_SHIFT));
}

/* Gives false if both slots of its pair are taken. */
static bool put_in_free_slot(ws_cache *cache, ws_slot *pair, const ws_slot *slot) {
    if (pair[1].key[1]) return false;
    pair[pair[0].key[1] != 0] = *slot;
    cache->used_slots++;
    return true;
}

void ws_cache_seed(ws_cache *cache, const uint8_t *word, size_t size, int32_t id) {
    if (size > WS_SLOT_BYTES || (uint32_t)id >> WS_ID_BITS) return;
    ws_slot slot = {{0}, {(uint32_t)id << ID_SHIFT | (uint32_t)size}};
    memcpy(slot.key, word, size);
    slot.key[1] |= (uint64_t)size << SIZE_SHIFT | 1ull << WHOLE_SHIFT;
    ws_slot *pair = pair_of(cache, slot.key[0], slot.key[1]);
    if (holds(pair, slot.key)) return;
    slot.key[1] |= 1ull << COUNT_SHIFT;
    put_in_free_slot(cache, pair, &slot);
}

/* An entry of the arena is this header, the word in whole numbers of 32 bits, and then each piece
 * as its id and as its start and end, 16 bits each. */
typedef struct {
    uint8_t size, is_whole;
    uint16_t count;
} header;

static inline size_t text_length(size_t size) { return (size + 3) / 4; }

static uint64_t hash_of(const uint8_t *word, size_t size) {
    uint64_t hash = size, last = 0;
    for (; size >= 8; size -= 8, word += 8)
        hash = ws_folded_product(hash ^ eight(word), 0x9E3779B97F4A7C15ull);
    while (size) last = last << 8 | word[--size];
    return ws_folded_product(hash ^ last, 0xD6E8FEB86659FD93ull) * 0xC2B2AE3D27D4EB4Full;
}

static inline uint32_t *place_of(const ws_cache *cache, uint64_t hash, size_t probe) {
    return cache->places + (((hash >> 32) + probe) & (place_count(cache) - 1));
}

static const uint32_t *find_in_arena(const ws_cache *cache, uint64_t hash, const uint8_t *word,
                                     header wanted) {
    for (size_t probe = 0; probe < PROBES; probe++) {
        uint32_t place = *place_of(cache, hash, probe);
        if (!place) break;
        if ((place ^ (uint32_t)hash) >> PLACE_BITS) continue;
        const uint32_t *entry = cache->arena + (place & ((1u << PLACE_BITS) - 1));
        if (!memcmp(entry, &wanted, 2) && !memcmp(entry + 1, word, wanted.size)) return entry;
    }
    return NULL;
}

static uint32_t *new_in_arena(ws_cache *cache, uint64_t hash, size_t length) {
    if (cache->used_arena + length > arena_size(cache)) {
        memset(cache->places, 0, place_count(cache) * sizeof *cache->places);
        cache->used_arena = 1;
    }
    size_t probe = 0;
    while (probe + 1 < PROBES && *place_of(cache, hash, probe)) probe++;
    *place_of(cache, hash, probe) = (uint32_t)hash >> PLACE_BITS << PLACE_BITS | cache->used_arena;
    cache->used_arena += (uint32_t)length;
    return cache->arena + cache->used_arena - length;
}

void ws_cache_copy(const ws_cache *from, ws_cache *larger) {
    for (const ws_slot *slot = from->slots; slot < from->slots + 2 * pair_count(from); slot++) {
        uint64_t high = slot->key[1] & ((1ull << COUNT_SHIFT) - 1);
        if (high) put_in_free_slot(larger, pair_of(larger, slot->key[0], high), slot);
    }
    for (const uint32_t *entry = from->arena + 1; entry < from->arena + from->used_arena;) {
        header head;
        memcpy(&head, entry, sizeof head);
        size_t length = 1 + text_length(head.size) + 2 * (size_t)head.count;
        uint64_t hash = hash_of((const uint8_t *)(entry + 1), head.size);
        memcpy(new_in_arena(larger, hash, length), entry, length * sizeof *entry);
        entry += length;
    }
}

/* Keep the pieces from `first` on: in a free slot if they fit one, and else in the arena. A word
 * that is found in the arena has come twice, and takes the second slot of its pair. */
static void remember(ws_cache *cache, const part *word, const uint8_t *text, header head,
                     uint64_t hash, const ws_spans *out, size_t first, bool is_in_arena) {
    if (head.size <= WS_SLOT_BYTES && head.count <= WS_SLOT_PIECES) {
        ws_slot slot = {{word->key[0], word->key[1] | (uint64_t)head.count << COUNT_SHIFT}, {0}};
        for (size_t k = 0; k < head.count; k++)
            slot.pieces[k] = (uint32_t)out->labels[first + k] << ID_SHIFT |
                             (uint32_t)(out->starts[first + k] - word->start) << START_SHIFT |
                             (uint32_t)(out->ends[first + k] - word->start);
        if (put_in_free_slot(cache, word->pair, &slot)) return;
        if (is_in_arena) word->pair[1] = slot;
    }
    if (is_in_arena) return;
    uint32_t *entry = new_in_arena(cache, hash, 1 + text_length(head.size) + 2 * (size_t)head.count);
    memcpy(entry, &head, sizeof head);
    memcpy(entry + 1, text, head.size);
    uint32_t *piece = entry + 1 + text_length(head.size);
    for (size_t k = first; k < out->count; k++, piece += 2) {
        piece[0] = (uint32_t)out->labels[k];
        piece[1] = (uint32_t)(out->starts[k] - word->start) << 16 |
                   (uint32_t)(out->ends[k] - word->start);
    }
}

/* Appends the pieces of a word that no slot holds. */
static bool work_out(batch *b, const part *word) {
    const ws_model *model = b->model;
    ws_spans *out = b->out;
    size_t first = out->count, size = (size_t)(word->end - word->start);
    const uint8_t *text = b->data + word->start;
    header head = {(uint8_t)size, word->key[1] >> WHOLE_SHIFT & 1, 0};
    uint64_t hash = size <= LONGEST_KEPT ? hash_of(text, size) : 0;
    /* A short word goes to the arena only if its pair is full, or it has many pieces. */
    bool may_be_known = size <= LONGEST_KEPT && (size > WS_SLOT_PIECES || word->pair[1].key[1]);
    const uint32_t *entry = may_be_known ? find_in_arena(b->cache, hash, text, head) : NULL;
    if (entry) {
        memcpy(&head, entry, sizeof head);
        if (!ws_reserve(out, head.count)) return false;
        const uint32_t *piece = entry + 1 + text_length(size);
        for (size_t k = 0; k < head.count; k++, piece += 2)
            ws_emit_piece(out, word->start + (int32_t)(piece[1] >> 16),
                          word->start + (int32_t)(piece[1] & 0xFFFF), (int32_t)piece[0]);
    } else {
        if (!model->encode(model->tables, b->data, word->start, word->end, head.is_whole, out))
            return false;
        if (size > LONGEST_KEPT || out->count - first > 2 * LONGEST_KEPT) return true;
        for (size_t k = first; k < out->count; k++)
            if ((uint32_t)out->labels[k] >> WS_ID_BITS) return true;
        head.count = (uint16_t)(out->count - first);
    }
    remember(b->cache, word, text, head, hash, out, first, entry);
    return true;
}

/* All four numbers are copied, which is quicker than counting them. */
static inline void copy_field(int32_t *to, const ws_slot *slot, int shift, uint32_t mask,
                              int32_t base) {
    uint32_t values[WS_SLOT_PIECES];
    memcpy(values, slot->pieces, sizeof values);
    WS_UNROLL(1)
    for (int k = 0; k < WS_SLOT_PIECES; k++) values[k] = (values[k] >> shift & mask) + (uint32_t)base;
    memcpy(to, values, sizeof values);
}

WS_ALWAYS_INLINE bool answer_parts(batch *b, const part *end, bool located) {
    ws_spans *out = b->out;
    size_t room = WS_SLOT_PIECES * (size_t)(end - b->parts);
    if (!ws_reserve(out, room)) return false;
    ws_spans spans = *out; /* a copy can stay in registers */
    for (const part *one = b->parts; one < end; one++) {
        const ws_slot *slot = one->pair + !holds(one->pair, one->key);
        if (WS_LIKELY(holds(slot, one->key))) {
            copy_field(spans.labels + spans.count, slot, ID_SHIFT, ~0u, 0);
            if (located) {
                copy_field(spans.starts + spans.count, slot, START_SHIFT, EDGE_MASK, one->start);
                copy_field(spans.ends + spans.count, slot, 0, EDGE_MASK, one->start);
            }
            spans.count += slot->key[1] >> COUNT_SHIFT;
        } else {
            out->count = spans.count;
            if (!work_out(b, one) || !ws_reserve(out, room)) return false;
            spans = *out;
        }
        spans.rows[one->row + 1] = (int32_t)spans.count;
    }
    out->count = spans.count;
    return true;
}

static bool answer(batch *b, const part *end) {
    return b->located ? answer_parts(b, end, true) : answer_parts(b, end, false);
}

/* A part that is too long for a slot gets a key that matches none. */
WS_ALWAYS_INLINE void ask(part *new, const ws_cache *cache, const uint8_t *data, size_t readable,
                          int32_t start, int32_t end, bool is_whole, size_t row) {
    static const uint64_t KEEP[4] = {~0ull, ~0ull, 0, 0};
    uint64_t size = end - start > WS_SLOT_BYTES ? 0 : (uint64_t)(end - start);
    const uint8_t *text = data + start, *mask = (const uint8_t *)KEEP + 16 - size;
    uint8_t padded[16];
    if (WS_UNLIKELY(readable - (size_t)start < 16)) text = memcpy(memset(padded, 0, 16), text, size);
    uint64_t low = (eight(text) & eight(mask)) | !size, high = eight(text + 8) & eight(mask + 8);
    high |= size << SIZE_SHIFT | (uint64_t)is_whole << WHOLE_SHIFT;
    *new = (part){{low, high}, pair_of(cache, low, high), start, end, (uint32_t)row};
    WS_PREFETCH(new->pair);
}

/* Puts the parts of a word in the place of the word itself, and gives the next free one, or NULL.
 * */
static part *ask_in_parts(batch *b, part *next) {
    const ws_model *model = b->model;
    const part word = *next;
    int32_t ends[WS_PARTS];
    for (int32_t at = word.start; at < word.end;) {
        size_t count = model->find_parts(model->tables, b->data, word.start, at, word.end, ends);
        for (size_t k = 0; k < count; at = ends[k++])
            ask(next++, b->cache, b->data, b->size, at, ends[k],
                at == word.start && ends[k] == word.end, word.row);
        if (next < b->parts + BATCH) continue;
        if (!answer(b, next)) return NULL;
        next = b->parts;
    }
    return next;
}

/* Gives the next free part, or NULL when memory runs out. */
WS_ALWAYS_INLINE part *add_words(batch *b, part *next, const int32_t *starts, const int32_t *ends,
                                 size_t count, size_t row) {
    const ws_cache cache = *b->cache;
    const uint8_t *data = b->data;
    const size_t readable = b->size;
    const bool may_cut = b->model->find_parts;
    for (size_t k = 0; k < count; k++) {
        int32_t size = ends[k] - starts[k];
        if (WS_UNLIKELY(!size)) continue;
        ask(next, &cache, data, readable, starts[k], ends[k], true, row);
        bool is_wide = (next->key[0] | next->key[1]) & HIGH_BITS;
        if (WS_UNLIKELY((size > (is_wide ? WS_UNCUT_BYTES : WS_SLOT_BYTES)) & may_cut)) {
            if (!(next = ask_in_parts(b, next))) return NULL;
        } else if (WS_UNLIKELY(++next >= b->parts + BATCH)) {
            if (!answer(b, next)) return NULL;
            next = b->parts;
        }
    }
    return next;
}

static bool begin(batch *b, const ws_model *model, ws_cache *cache, const uint8_t *data, size_t size,
                  size_t rows, bool located, ws_spans *out) {
    b->model = model;
    b->cache = cache;
    b->data = data;
    b->size = size;
    b->located = located;
    b->out = out;
    memset(out->rows, 0, (rows + 1) * sizeof *out->rows);
    return ws_reserve(out, size / 2); /* growing it later would copy it */
}

static bool finish(batch *b, const part *next, size_t rows) {
    if (!next || (next > b->parts && !answer(b, next))) return false;
    for (size_t r = 0; r < rows; r++) /* those with no word */
        if (!b->out->rows[r + 1]) b->out->rows[r + 1] = b->out->rows[r];
    return true;
}

bool ws_encode_words(const ws_model *model, ws_cache *cache, ws_slices words, const int32_t *rows,
                     size_t row_count, bool located, ws_spans *out) {
    batch b;
    part *next = b.parts;
    if (!begin(&b, model, cache, words.data, words.size, row_count, located, out)) return false;
    for (size_t r = 0; next && r < row_count; r++)
        next = add_words(&b, next, words.starts + rows[r], words.ends + rows[r],
                         (size_t)(rows[r + 1] - rows[r]), r);
    return finish(&b, next, row_count);
}

bool ws_encode_texts(const ws_model *model, ws_cache *cache, const ws_word_rules *rules,
                     ws_texts texts, ws_spans *out) {
    batch b;
    part *next = b.parts;
    int32_t edges[1 + WS_WORDS_AT_ONCE + 2 * 64], size = texts.offsets[texts.rows];
    if (!begin(&b, model, cache, texts.data, (size_t)size, texts.rows, false, out)) return false;
    for (size_t r = 0; r < texts.rows; r++)
        for (int32_t at = texts.offsets[r], end = texts.offsets[r + 1]; next && at < end;) {
            edges[0] = at;
            size_t count = ws_active->split_words(rules, texts.data, size, at, end, edges + 1);
            next = add_words(&b, next, edges, edges + 1, count, r);
            at = edges[count];
        }
    return finish(&b, next, texts.rows);
}
