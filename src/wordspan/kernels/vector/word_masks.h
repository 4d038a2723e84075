/* Where words start under the patterns of words/word_starts.h, 64 bytes at a time.
 *
 * Each block begins at the start of a word, so nothing carries over from the one before. Shifts and
 * logic give the starts in ordinary ASCII text. They hold up to the first byte that is in doubt,
 * such as an apostrophe or a wide character, and ws_word_end takes the word there. */

/* As in ws_filter: bit h of table[l] says whether the character 16h + l is a member. */
static const uint8_t LETTERS[16] = {0xA0, 0xF0, 0xF0, 0xF0, 0xF0, 0xF0, 0xF0, 0xF0,
                                    0xF0, 0xF0, 0xF0, 0x50, 0x50, 0x50, 0x50, 0x50};
static const uint8_t CAPITALS[16] = {0x20, 0x30, 0x30, 0x30, 0x30, 0x30, 0x30, 0x30,
                                     0x30, 0x30, 0x30, 0x10, 0x10, 0x10, 0x10, 0x10};
static const uint8_t DIGITS[16] = {8, 8, 8, 8, 8, 8, 8, 8, 8, 8};
static const uint8_t SPACES[16] = {4, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1};
static const uint8_t LINE_ENDS[16] = {[10] = 1, [13] = 1};
static const uint8_t BLANK[16] = {4}, APOSTROPHE[16] = {[7] = 4}, SLASH[16] = {[15] = 4};

typedef struct {
    uint64_t starts, doubts, spaces;
} word_masks;

static inline uint64_t run_starts(uint64_t bits) { return bits & ~(bits << 1); }

WS_ALWAYS_INLINE word_masks masks_of(const ws_word_rules *rules, int family, const uint8_t *block) {
    uint64_t letters = ascii_members(LETTERS, block), digits = ascii_members(DIGITS, block);
    uint64_t spaces = ascii_members(SPACES, block), signs = ~(letters | digits | spaces);
    uint64_t after_blank = ascii_members(BLANK, block) << 1, doubts = wide_bytes(block).all;
    uint64_t apostrophes = ascii_members(APOSTROPHE, block);
    uint64_t sign_starts = run_starts(signs) & ~after_blank, last_spaces = spaces & ~(spaces >> 1);
    if (family == WS_GPT2) {
        uint64_t others = (run_starts(letters) | run_starts(digits)) & ~after_blank;
        return (word_masks){sign_starts | others | run_starts(spaces) | last_spaces,
                            doubts | (sign_starts & apostrophes) << 1, spaces};
    }
    uint64_t line_ends = ascii_members(LINE_ENDS, block), inline_spaces = spaces & ~line_ends;
    /* Adding a run's first bit clears the run, and sets the bit after it. */
    uint64_t after_signs = line_ends & ~(line_ends + (signs << 1 & line_ends));
    uint64_t indents = inline_spaces & line_ends << 1;
    doubts |= (inline_spaces + indents) & ~inline_spaces & line_ends; /* a line of spaces alone */
    uint64_t starts = sign_starts | run_starts(spaces & ~after_signs) | indents |
                      (last_spaces & inline_spaces) |
                      (run_starts(letters) & ~((inline_spaces | sign_starts) << 1));
    starts |= rules->most_digits == 1 ? digits : run_starts(digits);
    if (rules->most_digits > 1) doubts |= digits & digits << 1 & digits << 2 & digits << 3;
    if (family == WS_CL100K)
        return (word_masks){starts, doubts | (sign_starts & apostrophes) << 1, spaces};
    uint64_t capitals = ascii_members(CAPITALS, block);
    doubts |= (apostrophes & letters << 1) | (ascii_members(SLASH, block) & line_ends << 1);
    return (word_masks){starts | (capitals & (letters & ~capitals) << 1), doubts, spaces};
}

WS_ALWAYS_INLINE size_t split_family(const ws_word_rules *rules, int family, const uint8_t *data,
                                     int32_t size, int32_t at, int32_t end, int32_t *ends) {
    uint8_t padded[CLASSIFY_READS];
    size_t count = 0;
    while (at < end && count < WS_WORDS_AT_ONCE) {
        /* Masks are no use while wide characters come close together. */
        bool goes_alone = end - at > 4 && (data[at] | data[at + 1] | data[at + 4]) >> 7;
        if (!goes_alone) {
            word_masks masks = masks_of(rules, family, readable(data + at, size - at, padded));
            uint64_t in_text = first_bits(end - at), doubts = masks.doubts & in_text;
            /* What a run of spaces gives depends on what follows it, so it waits for that. */
            uint64_t solid = (doubts - 1) & ~doubts & in_text & ~masks.spaces;
            int32_t last = solid ? 63 - ws_leading_zeros(solid) : 0;
            uint64_t starts = masks.starts & first_bits(last + 1) & ~1ull;
            count += write_positions(starts, at, ends + count);
            if (solid && last + 1 == end - at) {
                ends[count++] = end;
                break;
            }
            at += 63 - ws_leading_zeros(starts | 1);
            goes_alone = doubts || !starts;
        }
        if (goes_alone) ends[count++] = at = ws_word_end(rules, data, at, end);
    }
    return count;
}

static size_t split_words(const ws_word_rules *rules, const uint8_t *data, int32_t size, int32_t at,
                          int32_t end, int32_t *ends) {
    assert(at < end && end <= size);
    if (rules->family == WS_GPT2) return split_family(rules, WS_GPT2, data, size, at, end, ends);
    if (rules->family == WS_O200K) return split_family(rules, WS_O200K, data, size, at, end, ends);
    return split_family(rules, WS_CL100K, data, size, at, end, ends);
}
