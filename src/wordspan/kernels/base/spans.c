/* Growing, copying and recounting spans. */
#include "base/spans.h"

#include <string.h>

static bool resize(int32_t **array, size_t used, size_t capacity) {
    int32_t *moved = ws_allocate(capacity * sizeof(int32_t));
    if (!moved) return false;
    if (used) memcpy(moved, *array, used * sizeof(int32_t));
    ws_free(*array);
    *array = moved;
    return true;
}

bool ws_grow(ws_spans *spans, size_t more) {
    size_t needed = spans->count + more;
    if (needed > INT32_MAX) return false;
    size_t capacity = needed > 2 * spans->capacity ? needed : 2 * spans->capacity;
    if (capacity > INT32_MAX) capacity = INT32_MAX;
    if (!resize(&spans->starts, spans->count, capacity)) return false;
    if (!resize(&spans->ends, spans->count, capacity)) return false;
    if (spans->labelled && !resize(&spans->labels, spans->count, capacity)) return false;
    spans->capacity = capacity;
    return true;
}

void ws_release(ws_spans *spans) {
    ws_free(spans->starts);
    ws_free(spans->ends);
    ws_free(spans->labels);
}

bool ws_pack_if_asked(ws_texts texts, ws_spans *spans) {
    if (!spans->packed) return true;
    if (!ws_reserve(spans, 1)) return false;
    int32_t *offsets = ws_allocate(spans->capacity * sizeof *offsets);
    if (!offsets) return false;
    size_t size = (size_t)texts.offsets[texts.rows];
    ws_gather((ws_slices){texts.data, size, spans->starts, spans->ends, spans->count},
              spans->packed, offsets);
    ws_free(spans->starts);
    spans->starts = offsets;
    spans->packed_size = offsets[spans->count];
    return true;
}

size_t ws_longest_row(ws_texts texts) {
    int32_t longest = 0;
    for (size_t r = 0; r < texts.rows; r++) {
        int32_t size = texts.offsets[r + 1] - texts.offsets[r];
        longest = size > longest ? size : longest;
    }
    return (size_t)longest;
}

bool ws_scan_characters(const void *unused, ws_texts texts, ws_spans *out) {
    (void)unused;
    if (!ws_reserve(out, (size_t)texts.offsets[texts.rows] + 1)) return false;
    int32_t *starts = out->starts;
    size_t count = 0;
    for (size_t r = 0; r < texts.rows; r++) {
        for (int32_t at = texts.offsets[r], end = texts.offsets[r + 1]; at < end; at++) {
            starts[count] = at;
            count += !ws_continues(texts.data[at]);
        }
        out->rows[r + 1] = (int32_t)count;
    }
    starts[count] = texts.offsets[texts.rows];
    memcpy(out->ends, starts + 1, count * sizeof(int32_t));
    out->count = count;
    return true;
}

bool ws_count_characters(ws_texts texts, const int32_t *rows, int32_t *starts, int32_t *ends) {
    int32_t *before = ws_allocate((ws_longest_row(texts) + 1) * sizeof(int32_t));
    if (!before) return false;
    for (size_t r = 0; r < texts.rows; r++) {
        uint32_t first = (uint32_t)texts.offsets[r], size = (uint32_t)texts.offsets[r + 1] - first;
        int32_t seen = 0;
        for (uint32_t at = 0; at < size; at++) {
            before[at] = seen;
            seen += !ws_continues(texts.data[first + at]);
        }
        before[size] = seen;
        for (int32_t k = rows[r]; k < rows[r + 1]; k++) {
            uint32_t start = (uint32_t)starts[k] - first, end = (uint32_t)ends[k] - first;
            starts[k] = start <= size ? before[start] : -1;
            ends[k] = end <= size ? before[end] : -1;
        }
    }
    ws_free(before);
    return true;
}

/* Most tokens are short, and one fixed-size move beats a call that must look at the size. */
static inline size_t copy_slice(ws_slices slices, size_t k, uint8_t *to) {
    size_t start = (size_t)slices.starts[k], size = (size_t)slices.ends[k] - start;
    if (WS_LIKELY(size <= WS_COPY_SLACK && start + WS_COPY_SLACK <= slices.size))
        memcpy(to, slices.data + start, WS_COPY_SLACK);
    else if (size)
        memcpy(to, slices.data + start, size);
    return size;
}

void ws_gather(ws_slices slices, uint8_t *to, int32_t *offsets) {
    size_t used = 0;
    offsets[0] = 0;
    for (size_t k = 0; k < slices.count; k++) {
        used += copy_slice(slices, k, to + used);
        offsets[k + 1] = (int32_t)used;
    }
}

size_t ws_join(ws_slices slices, const int32_t *rows, size_t row_count, const uint8_t *separator,
               size_t separator_size, bool newline, uint8_t *to, int32_t *offsets) {
    size_t used = 0;
    offsets[0] = 0;
    for (size_t r = 0; r < row_count; r++) {
        size_t first = (size_t)rows[r], last = (size_t)rows[r + 1];
        for (size_t k = first; k < last; k++) {
            used += copy_slice(slices, k, to + used);
            if (separator_size == 1)
                to[used] = *separator;
            else
                memcpy(to + used, separator, separator_size);
            used += separator_size;
        }
        if (last > first) used -= separator_size;
        if (newline) to[used++] = '\n';
        offsets[r + 1] = (int32_t)used;
    }
    return used;
}

int64_t ws_encode(const uint32_t *restrict points, size_t count, uint8_t *restrict to) {
    enum { BLOCK = 16 };
    const uint8_t *first = to;
    for (size_t at = 0; at < count;) {
        /* Most text is ASCII, so a block is copied as if it were, and kept as far as that holds. */
        if (points[at] < 0x80 && count - at >= BLOCK) {
            uint32_t all = 0;
            size_t plain = 0;
            for (int k = 0; k < BLOCK; k++) {
                all |= points[at + k];
                to[k] = (uint8_t)points[at + k];
            }
            if (all < 0x80) plain = BLOCK;
            while (plain < BLOCK && points[at + plain] < 0x80) plain++;
            at += plain;
            to += plain;
            continue;
        }
        uint32_t point = points[at++];
        if (point - 0xD800 < 0x800) return -1;
        if (point < 0x80) {
            *to++ = (uint8_t)point;
            continue;
        }
        if (point < 0x800) {
            *to++ = (uint8_t)(0xC0 | point >> 6);
        } else {
            if (point > 0xFFFF) *to++ = (uint8_t)(0xF0 | point >> 18);
            *to++ = (uint8_t)(point > 0xFFFF ? 0x80 | (point >> 12 & 63) : 0xE0 | point >> 12);
            *to++ = (uint8_t)(0x80 | (point >> 6 & 63));
        }
        *to++ = (uint8_t)(0x80 | (point & 63));
    }
    return to - first;
}

void ws_make_views(ws_slices slices, uint8_t *views) {
    enum { INLINE = 12 }; /* a longer string has its first 4 bytes, its buffer and its start */
    static const uint64_t KEEP[4] = {~0ull, ~0ull, 0, 0};
    for (size_t k = 0; k < slices.count; k++) {
        size_t start = (size_t)slices.starts[k], size = (size_t)slices.ends[k] - start;
        uint8_t padded[16] = {0};
        const uint8_t *text = slices.data + start;
        if (WS_UNLIKELY(start + 16 > slices.size))
            text = size ? memcpy(padded, text, size) : padded;
        uint64_t bytes[2], mask[2];
        memcpy(bytes, text, 16);
        memcpy(mask, (const uint8_t *)KEEP + 16 - (size > INLINE ? 4 : size), 16);
        uint64_t low = bytes[0] & mask[0], high = size > INLINE ? start : bytes[1] & mask[1];
        uint64_t view[2] = {size | low << 32, low >> 32 | high << 32};
        memcpy(views + 16 * k, view, 16);
    }
}

void ws_all_members(ws_slices slices, const uint8_t *members, uint8_t *verdicts) {
    for (size_t k = 0; k < slices.count; k++) {
        int32_t at = slices.starts[k], end = slices.ends[k];
        bool all = at < end;
        while (all && at < end) all = ws_has_bit(members, ws_decode(slices.data, &at, end));
        verdicts[k] = all;
    }
}

size_t ws_split_lines(const uint8_t *data, size_t size, uint8_t *to, int32_t *offsets) {
    size_t lines = 0;
    offsets[0] = 0;
    for (const uint8_t *end; size && (end = memchr(data, '\n', size)); lines++) {
        size_t length = (size_t)(end - data);
        memcpy(to + offsets[lines], data, length);
        offsets[lines + 1] = offsets[lines] + (int32_t)length;
        data += length + 1;
        size -= length + 1;
    }
    return lines;
}
