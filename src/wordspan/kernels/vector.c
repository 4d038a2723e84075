/* Loops over 64 bytes at a time. This file is compiled once for each instruction set. */
#include <string.h>

#include "masks.h"

static inline uint8_t byte_or_zero(const uint8_t *data, size_t size, size_t at) {
    return at < size ? data[at] : 0; /* positions before the start wrap round */
}

static uint8_t breaks_utf8_at_edge(const uint8_t *data, size_t size, size_t at) {
    return breaks_utf8(byte_or_zero(data, size, at - 3), byte_or_zero(data, size, at - 2),
                       byte_or_zero(data, size, at - 1), byte_or_zero(data, size, at));
}

static bool is_utf8(ws_texts texts) {
    const uint8_t *data = texts.data;
    size_t size = (size_t)texts.offsets[texts.rows];
    uint8_t wrong = breaks_utf8_at_edge(data, size, size);
    for (size_t at = 0; at < 3; at++) wrong |= breaks_utf8_at_edge(data, size, at);
    if (size > 3) wrong |= any_invalid(data + 3, size - 3);
    for (size_t r = 0; r < texts.rows; r++)
        wrong |= ws_continues(byte_or_zero(data, size, (size_t)texts.offsets[r]));
    return !wrong;
}

static int64_t measure(ws_slices slices) {
    uint32_t size = slices.size < INT32_MAX ? (uint32_t)slices.size : INT32_MAX, outside = 0;
    uint64_t total = 0;
    for (size_t k = 0; k < slices.count; k++) {
        uint32_t start = (uint32_t)slices.starts[k], end = (uint32_t)slices.ends[k];
        outside |= start | end | (end - start) | (size - end);
        total += end - start;
    }
    return outside >> 31 ? -1 : (int64_t)total;
}

static inline uint64_t first_bits(int32_t count) { return count < 64 ? (1ull << count) - 1 : ~0ull; }

/* A block that can be read whole: near the end of the data, a copy padded with zeros. */
static inline const uint8_t *readable(const uint8_t *block, int32_t left,
                                      uint8_t padded[CLASSIFY_READS]) {
    if (left >= CLASSIFY_READS) return block;
    memset(padded, 0, CLASSIFY_READS);
    if (left) memcpy(padded, block, (size_t)left);
    return padded;
}

/* Flip the bits of the characters that are exceptions to `usual`. One that begins near the
 * block's end reaches into the next block, through `spill`. */
static inline uint64_t fix_exceptions(const ws_class *set, class_masks masks, const uint8_t *data,
                                      int32_t base, int32_t size, uint64_t *spill) {
    uint64_t member = masks.member ^ *spill;
    *spill = 0;
    for (uint64_t mixed = masks.mixed; mixed; mixed &= mixed - 1) {
        int bit = __builtin_ctzll(mixed);
        int32_t at = base + bit;
        bool differs = ws_has_bit(set->members, ws_decode(data, &at, size)) != set->filter.usual;
        uint64_t bytes = ((uint64_t)differs << (at - base - bit)) - differs;
        member ^= bytes << bit;
        *spill = bytes >> 1 >> (63 - bit);
    }
    return member;
}

/* The column is scanned as one text, with a bit at each row's start that breaks a run, so short
 * rows cost no more than long ones. */
static inline __attribute__((always_inline)) bool
find_runs(const ws_class *restrict set, ws_texts texts, ws_spans *out, uint8_t *restrict packed) {
    int32_t size = texts.offsets[texts.rows], used = 0;
    size_t blocks = (size_t)size / 64 + 1;
    struct { uint64_t bits; size_t runs_before; } *notes = ws_allocate(blocks * sizeof *notes);
    size_t most = ((size_t)size + texts.rows) / 2; /* runs in one row have gaps between them */
    if (!notes || !ws_reserve(out, (most < (size_t)size ? most : (size_t)size) + 65)) {
        ws_free(notes);
        return false;
    }
    memset(notes, 0, blocks * sizeof *notes);
    for (size_t r = 1; r <= texts.rows; r++)
        notes[texts.offsets[r] / 64].bits |= 1ull << texts.offsets[r] % 64;

    int32_t *first = out->starts, *next_start = first, *next_end = out->ends;
    const ws_filter filter = set->filter; /* a copy can stay in registers */
    uint64_t carry = 0, spill = 0;
    for (size_t block = 0; block < blocks; block++) {
        int32_t base = (int32_t)(block * 64);
        uint8_t padded[CLASSIFY_READS];
        const uint8_t *bytes = readable(texts.data + base, size - base, padded);
        /* Hints cannot fault. The next chunk of a column mostly lies right after this one. */
        __builtin_prefetch((const void *)((uintptr_t)texts.data + size + base), 0, 2);
        if (packed) __builtin_prefetch((const void *)((uintptr_t)packed + used + 2048), 1, 3);
        class_masks masks = classify(&filter, bytes);
        uint64_t member = fix_exceptions(set, masks, texts.data, base, size, &spill);
        member &= first_bits(size - base);
        uint64_t after_member = member << 1 | carry, row_starts = notes[block].bits;
        uint64_t starts = member & (~after_member | row_starts);
        carry = member >> 63;
        notes[block].bits = starts;
        notes[block].runs_before = (size_t)(next_start - first);
        if (packed) {
            next_start += write_positions(squeeze(starts, member), used, next_start);
            compress(bytes, member, packed + used);
            used += __builtin_popcountll(member);
        } else {
            next_start += write_positions(starts, base, next_start);
            next_end += write_positions(after_member & (~member | row_starts), base, next_end);
        }
    }
    for (size_t r = 1; r <= texts.rows; r++) {
        size_t at = (size_t)texts.offsets[r];
        uint64_t earlier = notes[at / 64].bits & ((1ull << at % 64) - 1);
        out->rows[r] = (int32_t)notes[at / 64].runs_before + __builtin_popcountll(earlier);
    }
    out->packed_size = used;
    out->count = (size_t)(next_start - first);
    ws_free(notes);
    return true;
}

static bool scan_runs(const void *set, ws_texts texts, ws_spans *out) {
    return out->packed ? find_runs(set, texts, out, out->packed) : find_runs(set, texts, out, NULL);
}

static void fill_slots(ws_char_map letters, ws_texts texts, size_t from, size_t to,
                       uint16_t *slots) {
    int32_t size = texts.offsets[texts.rows];
    uint8_t padded[CLASSIFY_READS];
    for (size_t r = from; r < to; r++) {
        int32_t start = texts.offsets[r], end = texts.offsets[r + 1];
        for (int32_t base = start; base < end; base += 64) {
            uint16_t *block = slots + (base - start);
            uint64_t leads = widen(readable(texts.data + base, size - base, padded), block);
            for (leads &= first_bits(end - base); leads; leads &= leads - 1) {
                int32_t bit = __builtin_ctzll(leads), at = base + bit;
                block[bit] = WS_FIRST_LETTER + ws_map(letters, ws_decode(texts.data, &at, end));
            }
        }
        slots += end - start;
        *slots++ = WS_ROW_END;
    }
}

static void pack_flagged(const uint16_t *slots, ws_texts texts, size_t from, size_t to,
                         ws_spans *out) {
    int32_t *next_start = out->starts + out->count, used = out->packed_size;
    int32_t size = texts.offsets[texts.rows];
    uint8_t padded[CLASSIFY_READS], *packed = out->packed;
    for (size_t r = from; r < to; r++) {
        int32_t start = texts.offsets[r], end = texts.offsets[r + 1];
        uint64_t inside = 0;
        for (int32_t base = start; base < end; base += 64) {
            flag_masks masks = flags_of(slots + (base - start));
            /* Subtracting sets every bit from a start up to its end. */
            inside = (masks.ends - masks.starts - (inside >> 63)) & first_bits(end - base);
            next_start += write_positions(squeeze(masks.starts, inside), used, next_start);
            compress(readable(texts.data + base, size - base, padded), inside, packed + used);
            used += __builtin_popcountll(inside);
        }
        slots += end - start + 1;
        out->rows[r + 1] = (int32_t)(next_start - out->starts);
    }
    out->count = (size_t)(next_start - out->starts);
    out->packed_size = used;
}

/* The caller has reserved a span per byte. Each flag is taken only where it can be right,
 * starts before a byte and ends after one, so no table can overrun that. */
static void list_flagged(const uint16_t *slots, ws_texts texts, size_t from, size_t to,
                         ws_spans *out) {
    int32_t *starts = out->starts, *ends = out->ends;
    size_t started = out->count, ended = out->count;
    for (size_t r = from; r < to; r++) {
        int32_t start = texts.offsets[r], end = texts.offsets[r + 1];
        for (int32_t base = start; base <= end; base += 64) {
            flag_masks masks = flags_of(slots + (base - start));
            masks.starts &= first_bits(end - base);
            masks.ends &= first_bits(end - base + 1) & (base == start ? ~1ull : ~0ull);
            started += write_positions(masks.starts, base, starts + started);
            ended += write_positions(masks.ends, base, ends + ended);
        }
        slots += end - start + 1;
        started = ended = started < ended ? started : ended;
        out->rows[r + 1] = (int32_t)started;
    }
    out->count = started;
}

static void read_flags(const uint16_t *slots, ws_texts texts, size_t from, size_t to,
                       ws_spans *out) {
    (out->packed ? pack_flagged : list_flagged)(slots, texts, from, to, out);
}

const ws_vector WS_SET = {WS_SET_NAME, is_utf8, measure, scan_runs, fill_slots, read_flags};
