/* Encoding words through the cache in front of a model.
 *
 * Words are looked up in batches. One loop makes their keys and asks for their cache lines, and a
 * second one reads those, so that the waits for memory overlap. The words that no slot holds go
 * through the arena and through the model in the same way, many at a time. */
#include "words/word_cache.h"
#include "vector/vector.h"

#define BATCH 256
#define TOGETHER 4 /* slots that are copied in one round of a loop */
#define HIGH_BITS 0x8080808080808080ull

typedef struct {
    uint64_t key[2];
    ws_slot *pair;
    int32_t start, end;
} part;

/* A row whose last part is the one before `parts` in the batch. */
typedef struct {
    uint32_t row, parts;
} row_end;

/* A part whose pieces are not in a slot. */
typedef struct {
    const part *word;
    const uint32_t *entry; /* in the arena, if any */
    uint64_t hash;
    size_t first, last; /* its pieces in the output */
} miss;

typedef struct {
    const ws_model *model;
    ws_cache *cache;
    const uint8_t *data;
    size_t size;
    ws_spans *out;
    bool located;
    part parts[BATCH + WS_PARTS];
    const ws_slot *slots[BATCH + WS_PARTS];
    int32_t after[BATCH + WS_PARTS]; /* the number of pieces in the output after each part */
    miss misses[BATCH + WS_PARTS + 1];
    row_end row_ends[BATCH];
    size_t ended_rows;
} batch;

static inline size_t size_of(const part *word) { return (size_t)(word->end - word->start); }

static inline header header_of(const part *word, size_t count) {
    return (header){(uint8_t)size_of(word), word->key[1] >> WHOLE_SHIFT & 1, (uint16_t)count};
}

static void add_to_arena(batch *b, const miss *one) {
    const part *word = one->word;
    const ws_spans *out = b->out;
    header head = header_of(word, one->last - one->first);
    uint32_t *entry = new_in_arena(b->cache, one->hash, entry_length(head));
    uint32_t *ids = entry + 1 + text_length(head.size);
    uint8_t *edges = (uint8_t *)(ids + head.count);
    memcpy(entry, &head, sizeof head);
    memcpy(entry + 1, b->data + word->start, head.size);
    for (size_t k = one->first; k < one->last; k++) {
        *ids++ = (uint32_t)out->labels[k];
        *edges++ = (uint8_t)(out->starts[k] - word->start);
        *edges++ = (uint8_t)(out->ends[k] - word->start);
    }
}

static bool is_worth_keeping(const ws_spans *out, const miss *one) {
    if (size_of(one->word) > LONGEST_KEPT || one->last - one->first > 2 * LONGEST_KEPT) return false;
    for (size_t k = one->first; k < one->last; k++)
        if ((uint32_t)out->labels[k] >> WS_ID_BITS) return false;
    return true;
}

/* A new word goes to a free slot if it fits one, and else to the arena. A word that was found in
 * the arena has come twice, and takes the second slot of its pair. `round` is that of its entry. */
static void remember(batch *b, const miss *one, uint32_t round) {
    const part *word = one->word;
    const ws_spans *out = b->out;
    ws_cache *cache = b->cache;
    ws_slot *pair = word->pair, *own = pair + !holds(pair, word->key);
    size_t count = one->last - one->first;
    bool is_short = size_of(word) <= WS_SLOT_BYTES, fits = is_short && count <= WS_SLOT_PIECES;
    bool has_slot = holds(own, word->key); /* it may have come earlier in this batch */
    if (has_slot && (fits || own->pieces[1] == cache->round)) return;
    if (one->entry ? !is_short : !is_worth_keeping(out, one)) return;
    ws_slot slot = {{word->key[0], word->key[1] | (uint64_t)(fits ? count : IN_ARENA) << COUNT_SHIFT}, {0}};
    for (size_t k = 0; fits && k < count; k++)
        slot.pieces[k] = (uint32_t)out->labels[one->first + k] << ID_SHIFT |
                         (uint32_t)(out->starts[one->first + k] - word->start) << START_SHIFT |
                         (uint32_t)(out->ends[one->first + k] - word->start);
    if (!one->entry) {
        if (!fits || !put_in_free_slot(cache, pair, &slot)) add_to_arena(b, one);
        return;
    }
    if (!fits) {
        slot.pieces[0] = (uint32_t)(one->entry - cache->arena);
        slot.pieces[1] = round;
    }
    if (has_slot || !put_in_free_slot(cache, pair, &slot)) *own = slot;
}

/* Each loop asks for the memory that the next one reads. */
static void look_in_arena(batch *b, miss *end) {
    const ws_cache *cache = b->cache;
    for (miss *one = b->misses; one < end; one++) {
        const part *word = one->word;
        const ws_slot *slot = b->slots[word - b->parts];
        one->entry = NULL;
        if (holds(slot, word->key) && slot->pieces[1] == cache->round) {
            WS_PREFETCH(one->entry = cache->arena + slot->pieces[0]);
        } else if (size_of(word) <= LONGEST_KEPT) {
            one->hash = hash_of(b->data + word->start, size_of(word));
            WS_PREFETCH(place_of(cache, one->hash, 0));
        }
    }
    for (miss *one = b->misses; one < end; one++)
        if (!one->entry && size_of(one->word) <= LONGEST_KEPT) {
            uint32_t place = *place_of(cache, one->hash, 0);
            place &= (place ^ (uint32_t)one->hash) >> PLACE_BITS ? 0 : (1u << PLACE_BITS) - 1;
            WS_PREFETCH(cache->arena + place);
        }
    for (miss *one = b->misses; one < end; one++)
        if (!one->entry && size_of(one->word) <= LONGEST_KEPT)
            one->entry = find_in_arena(cache, one->hash, b->data + one->word->start,
                                       header_of(one->word, 0));
}

static bool copy_entry(const batch *b, const miss *one) {
    ws_spans *out = b->out;
    header head;
    memcpy(&head, one->entry, sizeof head);
    if (!ws_reserve(out, head.count)) return false;
    const uint32_t *ids = one->entry + 1 + text_length(head.size);
    const uint8_t *edges = (const uint8_t *)(ids + head.count);
    memcpy(out->labels + out->count, ids, head.count * sizeof *ids);
    /* A slot keeps the spans too, so `remember` needs those of a few pieces in any case. */
    for (size_t k = 0; (b->located || head.count <= WS_SLOT_PIECES) && k < head.count; k++) {
        out->starts[out->count + k] = one->word->start + edges[2 * k];
        out->ends[out->count + k] = one->word->start + edges[2 * k + 1];
    }
    out->count += head.count;
    return true;
}

/* The next new words that are short, which the model has worked out together. */
typedef struct {
    ws_new_word words[WS_NEW_WORDS];
    size_t count, used;
} group;

static inline bool joins_group(const batch *b, const miss *one) {
    return !one->entry && b->model->encode_short && size_of(one->word) <= WS_SHORT_WORD;
}

/* Appends the pieces of a word that no slot holds. The later misses reach to `end`. */
static bool answer_miss(const batch *b, const miss *one, const miss *end, group *next) {
    const ws_model *model = b->model;
    const part *word = one->word;
    if (one->entry) return copy_entry(b, one);
    if (!joins_group(b, one))
        return model->encode(model->tables, b->data, word->start, word->end,
                             header_of(word, 0).is_whole, b->out);
    if (next->used == next->count) {
        for (next->used = next->count = 0; one < end && next->count < WS_NEW_WORDS; one++) {
            ws_new_word *new = next->words + next->count;
            new->start = one->word->start;
            new->end = one->word->end;
            new->is_whole = header_of(one->word, 0).is_whole;
            next->count += joins_group(b, one);
        }
        model->encode_short(model->tables, b->data, next->words, next->count);
    }
    const ws_new_word *new = next->words + next->used++;
    if (!ws_reserve(b->out, WS_SHORT_WORD)) return false;
    uint64_t edges = new->edges;
    for (int at = 0, after; (edges &= edges - 1); at = after) {
        after = ws_trailing_zeros(edges);
        ws_emit_bytes(b->out, b->data, word->start, word->end, word->start + at, word->start + after,
                      new->ids[at]);
    }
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

/* Copies the next `count` parts' slots, from part `at` on. All are read before any is written. */
WS_ALWAYS_INLINE void copy_together(batch *b, ws_spans *spans, size_t at, int count, bool located) {
    ws_slot slots[TOGETHER];
    WS_UNROLL(4)
    for (int k = 0; k < count; k++) slots[k] = *b->slots[at + k];
    WS_UNROLL(4)
    for (int k = 0; k < count; k++) {
        copy_field(spans->labels + spans->count, slots + k, ID_SHIFT, ~0u, 0);
        if (located) {
            int32_t start = b->parts[at + k].start;
            copy_field(spans->starts + spans->count, slots + k, START_SHIFT, EDGE_MASK, start);
            copy_field(spans->ends + spans->count, slots + k, 0, EDGE_MASK, start);
        }
        spans->count += count_in(slots + k);
        b->after[at + k] = (int32_t)spans->count;
    }
}

WS_ALWAYS_INLINE bool copy_slots(batch *b, size_t at, size_t end, bool located) {
    if (!ws_reserve(b->out, WS_SLOT_PIECES * (end - at))) return false;
    ws_spans spans = *b->out; /* a copy can stay in registers */
    for (; at + TOGETHER <= end; at += TOGETHER) copy_together(b, &spans, at, TOGETHER, located);
    for (; at < end; at++) copy_together(b, &spans, at, 1, located);
    b->out->count = spans.count;
    return true;
}

/* Finds each part's slot, and lists the misses. Gives the end of that list. */
static miss *find_slots(batch *b, size_t count) {
    miss *last = b->misses;
    for (size_t first = 0; first < count; first += 64) {
        uint64_t missed = 0;
        for (size_t k = count - first < 64 ? count : first + 64; k-- > first;) {
            const part *one = b->parts + k;
            /* Half of the key chooses the slot. A wrong choice only makes it a miss. */
            uint64_t low = one->key[0];
            const ws_slot *slot = one->pair->key[0] == low ? one->pair : one->pair + 1;
            /* If the keys are equal, this is the count alone. */
            uint64_t rest = slot->key[1] ^ one->key[1];
            rest = rest << (64 - COUNT_SHIFT) | rest >> COUNT_SHIFT;
            missed = 2 * missed + ((slot->key[0] != low) | (rest >= IN_ARENA));
            b->slots[k] = slot;
        }
        for (; missed; missed &= missed - 1) last++->word = b->parts + first + ws_trailing_zeros(missed);
    }
    last->word = b->parts + count;
    return last;
}

/* The cache changes only at the end, when nothing points into it any more. */
static bool answer(batch *b, const part *end) {
    miss *last = find_slots(b, (size_t)(end - b->parts));
    look_in_arena(b, last);
    group next;
    next.count = next.used = 0;
    size_t from = 0;
    for (miss *one = b->misses;; one++) {
        size_t to = (size_t)(one->word - b->parts);
        if (!(b->located ? copy_slots(b, from, to, true) : copy_slots(b, from, to, false))) return false;
        if (one == last) break;
        one->first = b->out->count;
        if (!answer_miss(b, one, last, &next)) return false;
        one->last = b->out->count;
        b->after[to] = (int32_t)one->last;
        from = to + 1;
    }
    for (const row_end *one = b->row_ends; one < b->row_ends + b->ended_rows; one++)
        b->out->rows[one->row + 1] = b->after[one->parts - 1];
    b->ended_rows = 0;
    uint32_t round = b->cache->round;
    for (const miss *one = b->misses; one < last; one++) remember(b, one, round);
    return true;
}

/* A row that has no part of its own is left to `finish`. */
static inline void end_row(batch *b, const part *next, size_t row) {
    uint32_t parts = (uint32_t)(next - b->parts);
    assert(parts < BATCH);
    if (!parts)
        b->out->rows[row + 1] = (int32_t)b->out->count;
    else if (!b->ended_rows || b->row_ends[b->ended_rows - 1].parts < parts)
        b->row_ends[b->ended_rows++] = (row_end){(uint32_t)row, parts};
}

/* How a word of some size becomes a key. One that is too long gets a key that matches no slot. */
typedef struct {
    uint64_t low, high; /* the bits of 16 bytes of text that are kept */
    uint64_t last;      /* the key's last byte */
    uint64_t cuts;      /* with any of these bits in its key, the word is worth cutting into parts */
} shape;

#define FIRST_BYTES(n) ((n) <= 0 ? 0 : (n) >= 8 ? ~0ull : (1ull << 8 * ((n) & 7)) - 1)
#define SHAPE(n) \
    {FIRST_BYTES(n), FIRST_BYTES(n - 8), (uint64_t)n << SIZE_SHIFT | WHOLE, n > WS_UNCUT_BYTES ? HIGH_BITS : 0}
static const shape SHAPES[WS_SLOT_BYTES + 2] = {
    SHAPE(0),  SHAPE(1),  SHAPE(2),  SHAPE(3),  SHAPE(4),  SHAPE(5),
    SHAPE(6),  SHAPE(7),  SHAPE(8),  SHAPE(9),  SHAPE(10), SHAPE(11),
    SHAPE(12), SHAPE(13), SHAPE(14), SHAPE(15), {0, 0, WHOLE | 1, WHOLE}};

/* Makes a part, and asks for its cache line. Gives whether a whole word is worth cutting.
 * 16 bytes must be readable at `text`. */
WS_ALWAYS_INLINE bool ask_at(part *new, const ws_cache *cache, const uint8_t *text, int32_t start,
                             int32_t end, bool is_whole) {
    uint32_t size = (uint32_t)(end - start);
    const shape *its = SHAPES + (size > WS_SLOT_BYTES ? WS_SLOT_BYTES + 1 : size);
    uint64_t low = eight(text) & its->low, high = (eight(text + 8) & its->high) | its->last;
    high ^= is_whole ? 0 : WHOLE;
    *new = (part){{low, high}, pair_of(cache, low, high), start, end};
    WS_PREFETCH(new->pair);
    return (low | high) & its->cuts;
}

WS_ALWAYS_INLINE bool ask(part *new, const batch *b, int32_t start, int32_t end, bool is_whole) {
    const uint8_t *text = b->data + start;
    size_t readable = b->size - (size_t)start;
    uint8_t padded[16];
    if (WS_UNLIKELY(readable < 16)) text = memcpy(memset(padded, 0, 16), text, readable);
    return ask_at(new, b->cache, text, start, end, is_whole);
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
            ask(next++, b, at, ends[k], at == word.start && ends[k] == word.end);
        if (next < b->parts + BATCH) continue;
        if (!answer(b, next)) return NULL;
        next = b->parts;
    }
    return next;
}

/* Gives the next free part, or NULL when memory runs out. */
WS_ALWAYS_INLINE part *add_word(batch *b, part *next, int32_t start, int32_t end) {
    if (WS_UNLIKELY(ask(next, b, start, end, true) & (b->model->find_parts != NULL)))
        return ask_in_parts(b, next);
    if (WS_LIKELY(++next < b->parts + BATCH)) return next;
    return answer(b, next) ? b->parts : NULL;
}

/* As add_word, for the words between these edges, none of which is empty. Most take an inner loop
 * that need not look out for the end of the text or of the batch. */
static part *add_adjacent_words(batch *b, part *next, const int32_t *edge, size_t count) {
    const ws_cache cache = *b->cache;
    const uint8_t *data = b->data;
    const int32_t *last = edge + count, *readable = last;
    while (readable > edge && b->size - (size_t)readable[-1] < 16) readable--;
    while (next && edge < last) {
        ptrdiff_t room = b->parts + BATCH - 1 - next; /* add_word takes the last place */
        const int32_t *stop = readable - edge < room ? readable : edge + room;
        while (edge < stop && WS_LIKELY(!ask_at(next, &cache, data + edge[0], edge[0], edge[1], true)))
            edge++, next++;
        if (edge == last) break;
        next = add_word(b, next, edge[0], edge[1]);
        edge++;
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
    b->ended_rows = 0;
    memset(out->rows, 0, (rows + 1) * sizeof *out->rows);
    return ws_reserve(out, size / 2); /* growing it later would copy it */
}

static bool finish(batch *b, const part *next, size_t rows) {
    if (next > b->parts && !answer(b, next)) return false;
    for (size_t r = 0; r < rows; r++) /* those with no word */
        if (!b->out->rows[r + 1]) b->out->rows[r + 1] = b->out->rows[r];
    return true;
}

bool ws_encode_words(const ws_model *model, ws_cache *cache, ws_slices words, const int32_t *rows,
                     size_t row_count, bool located, ws_spans *out) {
    batch b;
    part *next = b.parts;
    if (!begin(&b, model, cache, words.data, words.size, row_count, located, out)) return false;
    for (size_t r = 0; r < row_count; r++) {
        for (int32_t k = rows[r]; k < rows[r + 1]; k++) {
            int32_t start = words.starts[k], end = words.ends[k];
            if (start < end && !(next = add_word(&b, next, start, end))) return false;
        }
        end_row(&b, next, r);
    }
    return finish(&b, next, row_count);
}

bool ws_encode_texts(const ws_model *model, ws_cache *cache, const ws_word_rules *rules,
                     ws_texts texts, ws_spans *out) {
    batch b;
    part *next = b.parts;
    int32_t edges[1 + WS_WORDS_AT_ONCE + 2 * 64], size = texts.offsets[texts.rows];
    if (!begin(&b, model, cache, texts.data, (size_t)size, texts.rows, false, out)) return false;
    for (size_t r = 0; r < texts.rows; r++) {
        for (int32_t at = texts.offsets[r], end = texts.offsets[r + 1]; at < end;) {
            edges[0] = at;
            size_t count = ws_active->split_words(rules, texts.data, size, at, end, edges + 1);
            if (!(next = add_adjacent_words(&b, next, edges, count))) return false;
            at = edges[count];
        }
        end_row(&b, next, r);
    }
    return finish(&b, next, texts.rows);
}
