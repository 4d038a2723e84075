/* Tokens that are runs of classes, found as bit masks. A part of vector.c.
 * The column is scanned as one text, with a bit at each row's start that breaks a run, so short
 * rows cost no more than long ones. */

/* A first pass fills these, and a second writes the runs out. In one pass each block would be a
 * chain of steps too long for the processor to work on the next meanwhile. */
typedef struct {
    uint64_t starts; /* at first where rows start in the block, and afterwards where runs start */
    uint64_t member;
    size_t runs_before;
} block_note;

typedef struct {
    block_note *notes;
    size_t blocks, count;
    int32_t size;
} run_writer;

WS_ALWAYS_INLINE bool open_runs(run_writer *w, ws_texts texts) {
    *w = (run_writer){.size = texts.offsets[texts.rows]};
    w->blocks = (size_t)w->size / 64 + 1;
    if (!(w->notes = ws_allocate(w->blocks * sizeof *w->notes))) return false;
    memset(w->notes, 0, w->blocks * sizeof *w->notes);
    for (size_t r = 1; r <= texts.rows; r++)
        w->notes[texts.offsets[r] / 64].starts |= 1ull << texts.offsets[r] % 64;
    return true;
}

static inline void note_runs(run_writer *w, size_t block, uint64_t starts, uint64_t member) {
    w->notes[block] = (block_note){starts, member, w->count};
    w->count += (size_t)ws_count_bits(starts);
}

static void pack_runs(const run_writer w, const uint8_t *data, ws_spans *out) {
    int32_t *starts = out->starts, used = 0;
    uint8_t *packed = out->packed, padded[CLASSIFY_READS];
    for (size_t block = 0; block < w.blocks; block++) {
        block_note note = w.notes[block];
        int32_t base = (int32_t)(block * 64);
        /* Hints cannot fault. The next chunk of a column mostly lies right after this one. */
        WS_PREFETCH_LATER((const void *)((uintptr_t)data + w.size + base));
        WS_PREFETCH_WRITE((const void *)((uintptr_t)packed + used + 2048));
        WS_PREFETCH_WRITE((const void *)((uintptr_t)starts + 2048));
        starts += write_positions(squeeze(note.starts, note.member), used, starts);
        compress(readable(data + base, w.size - base, padded), note.member, packed + used);
        used += ws_count_bits(note.member);
    }
    out->packed_size = used;
}

static void list_runs(const run_writer w, const uint8_t *data, ws_spans *out) {
    int32_t *starts = out->starts, *ends = out->ends;
    uint64_t carry = 0; /* whether the byte before the block is in a run */
    for (size_t block = 0; block < w.blocks; block++) {
        block_note note = w.notes[block];
        int32_t base = (int32_t)(block * 64);
        WS_PREFETCH_LATER((const void *)((uintptr_t)data + w.size + base));
        starts += write_positions(note.starts, base, starts);
        uint64_t after_run = (note.member << 1 | carry) & (~note.member | note.starts);
        ends += write_positions(after_run, base, ends);
        carry = note.member >> 63;
    }
}

static bool close_runs(const run_writer w, ws_texts texts, ws_spans *out) {
    for (size_t r = 1; r <= texts.rows; r++) {
        size_t at = (size_t)texts.offsets[r];
        uint64_t earlier = w.notes[at / 64].starts & ((1ull << at % 64) - 1);
        out->rows[r] = (int32_t)w.notes[at / 64].runs_before + ws_count_bits(earlier);
    }
    size_t room = w.count + 65;
    bool done = out->lend_starts ? (out->starts = out->lend_starts(out, room)) != NULL
                                 : ws_reserve(out, room);
    if (done) {
        (out->packed ? pack_runs : list_runs)(w, texts.data, out);
        out->count = w.count;
    }
    ws_free(w.notes);
    return done;
}

/* Flip the bits of the characters that are exceptions to `usual`. One that begins near the
 * block's end reaches into the next block, through `spill`. */
static inline uint64_t fix_exceptions(const ws_class *set, class_masks masks, const uint8_t *data,
                                      int32_t base, int32_t size, uint64_t *spill) {
    uint64_t member = masks.member ^ *spill;
    *spill = 0;
    for (uint64_t mixed = masks.mixed; mixed; mixed &= mixed - 1) {
        int bit = ws_trailing_zeros(mixed);
        int32_t at = base + bit;
        bool differs = ws_has_bit(set->members, ws_decode(data, &at, size)) != set->filter.usual;
        uint64_t bytes = ((uint64_t)differs << (at - base - bit)) - differs;
        member ^= bytes << bit;
        *spill = bytes >> 1 >> (63 - bit);
    }
    return member;
}

static bool scan_runs(const void *tables, ws_texts texts, ws_spans *out) {
    const ws_class *set = tables;
    run_writer w;
    if (!open_runs(&w, texts)) return false;
    const ws_filter filter = set->filter; /* a copy can stay in registers */
    uint64_t spill = 0, carry = 0;
    for (size_t block = 0; block < w.blocks; block++) {
        int32_t base = (int32_t)(block * 64);
        uint8_t padded[CLASSIFY_READS];
        class_masks masks = classify(&filter, readable(texts.data + base, w.size - base, padded));
        uint64_t member = fix_exceptions(set, masks, texts.data, base, w.size, &spill);
        member &= first_bits(w.size - base);
        note_runs(&w, block, member & (~(member << 1 | carry) | w.notes[block].starts), member);
        carry = member >> 63;
    }
    return close_runs(w, texts, out);
}

typedef struct {
    uint64_t member, starts;
    uint64_t later;     /* the bytes of characters after their first */
    uint64_t planes[3]; /* the bits of each byte's class number */
} block_runs;

/* `seeds`, each with the span of `bits` that follows it. An addition carries through those. */
static inline uint64_t spread(uint64_t seeds, uint64_t bits, uint64_t seed_before) {
    return seeds | (bits & ~(bits + ((seeds << 1 | seed_before) & bits)));
}

WS_ALWAYS_INLINE block_runs runs_in_block(const ws_classes *classes, const run_writer *w,
                                          const uint8_t *data, size_t block,
                                          const block_runs *before) {
    int32_t base = (int32_t)(block * 64);
    uint8_t padded[CLASSIFY_READS];
    const uint8_t *bytes = readable(data + base, w->size - base, padded);
    wide_masks wide = wide_bytes(bytes);
    block_runs runs = {.later = wide.all & ~wide.leads};
    for (int k = 0; k < 3; k++) runs.planes[k] = ascii_members(classes->ascii[k], bytes);
    for (uint64_t leads = wide.leads; leads; leads &= leads - 1) {
        int32_t at = base + ws_trailing_zeros(leads);
        uint64_t number = ws_map(classes->numbers, ws_decode(data, &at, w->size));
        for (int k = 0; k < 3; k++) runs.planes[k] |= leads & -leads & -(number >> k & 1);
    }
    uint64_t changes = w->notes[block].starts;
    for (int k = 0; k < 3; k++) {
        uint64_t last = before->planes[k] >> 63;
        runs.planes[k] = spread(runs.planes[k], runs.later, last) & first_bits(w->size - base);
        runs.member |= runs.planes[k];
        changes |= runs.planes[k] ^ (runs.planes[k] << 1 | last);
    }
    runs.starts = runs.member & (changes | (runs.planes[2] & ~runs.later));
    return runs;
}

static inline uint64_t from_bit(uint64_t bits, uint64_t next_bits, int shift) {
    return bits >> shift | next_bits << 1 << (63 - shift);
}

/* The starts of the runs that have fewer than `least` characters. */
WS_ALWAYS_INLINE uint64_t short_runs(const block_runs *now, const block_runs *next, int least) {
    uint64_t inner = now->member & ~now->starts, next_inner = next->member & ~next->starts;
    uint64_t enough = now->starts, has_wide = 0;
    for (int k = 1; k < least; k++) {
        enough &= from_bit(inner, next_inner, k);
        has_wide |= from_bit(now->later, next->later, k);
    }
    /* Those have enough bytes. Where a character has several, the characters are counted. */
    for (uint64_t unsure = enough & has_wide; unsure; unsure &= unsure - 1) {
        int bit = ws_trailing_zeros(unsure);
        uint64_t rest = from_bit(inner, next_inner, bit) | 1, run = rest & ~(rest + 1);
        int characters = ws_count_bits(run & ~from_bit(now->later, next->later, bit));
        enough ^= (uint64_t)(characters < least) << bit;
    }
    return now->starts & ~enough;
}

static bool scan_classes(const void *tables, ws_texts texts, ws_spans *out) {
    run_writer w;
    if (!open_runs(&w, texts)) return false;
    const ws_classes classes = *(const ws_classes *)tables;
    const block_runs none = {0};
    block_runs now = none;
    uint64_t dropped = 0;
    /* A block is noted once the next is known, since a run's length may show only there. */
    for (size_t block = 0; block <= w.blocks; block++) {
        block_runs next =
            block < w.blocks ? runs_in_block(&classes, &w, texts.data, block, &now) : none;
        if (block) {
            if (classes.least > 1)
                dropped = spread(short_runs(&now, &next, classes.least), now.member & ~now.starts,
                                 dropped >> 63);
            note_runs(&w, block - 1, now.starts & ~dropped, now.member & ~dropped);
        }
        now = next;
    }
    return close_runs(w, texts, out);
}
