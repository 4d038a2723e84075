/* The parts of masks.h that differ between AVX2 and AVX-512 only in the vectors' WIDTH. */

static inline vector load(const uint8_t *bytes) {
    vector loaded;
    memcpy(&loaded, bytes, WIDTH);
    return loaded;
}

/* The bits that are set both in low[byte & 15] and in high[byte >> 4]. */
static inline vector by_halves(const uint8_t low[16], const uint8_t high[16], vector bytes) {
    vector half = OP(set1_epi8)(15);
    return BITWISE(and)(look_up(low, BITWISE(and)(bytes, half)),
                        look_up(high, BITWISE(and)(OP(srli_epi16)(bytes, 4), half)));
}

static inline class_masks classify(const ws_filter *set, const uint8_t *block) {
    class_masks masks = {0, 0};
    for (int at = 0; at < 64; at += WIDTH) {
        vector bytes = load(block + at), buckets = OP(set1_epi8)(-1);
        for (int k = 0; k < 3; k++) {
            vector found = by_halves(set->buckets[k][0], set->buckets[k][1], load(block + at + k));
            buckets = BITWISE(and)(buckets, found);
        }
        uint64_t usual = top_bits(bytes) & -(uint64_t)set->usual;
        masks.member |= (nonzero(by_halves(set->ascii, ASCII_ROWS, bytes)) | usual) << at;
        masks.mixed |= nonzero(buckets) << at;
    }
    return masks;
}

static inline uint64_t ascii_members(const uint8_t table[16], const uint8_t *block) {
    uint64_t members = 0;
    for (int at = 0; at < 64; at += WIDTH)
        members |= nonzero(by_halves(table, ASCII_ROWS, load(block + at))) << at;
    return members;
}

static inline wide_masks wide_bytes(const uint8_t *block) {
    wide_masks masks = {0, 0};
    for (int at = 0; at < 64; at += WIDTH) {
        vector bytes = load(block + at);
        masks.all |= top_bits(bytes) << at;
        masks.leads |= top_bits(BITWISE(and)(bytes, OP(add_epi8)(bytes, bytes))) << at;
    }
    return masks;
}

#define squeeze(bits, chosen) \
    (ws_has_slow_pext() ? squeeze_by_bit(bits, chosen) : _pext_u64(bits, chosen))

/* Keiser and Lemire's method: each way in which two bytes can clash has a bit, which is set for
 * the half-bytes that take part. Two continuation bytes clash unless a lead before wants them. */
static inline bool any_invalid(const uint8_t *bytes, size_t size) {
    enum { CUT = 1, STRAY = 2, C0 = 4, E0 = 8, ED = 16, F0 = 32, F4 = 64, TWO = 128 };
    enum { ANY = CUT | STRAY | TWO, LATER = STRAY | TWO | C0, PAST = ANY | F0 | F4 };
    static const uint8_t LAST_HIGH[16] = {
        STRAY, STRAY, STRAY, STRAY, STRAY,    STRAY, STRAY,         STRAY,
        TWO,   TWO,   TWO,   TWO,   CUT | C0, CUT,   CUT | E0 | ED, CUT | F0 | F4};
    static const uint8_t LAST_LOW[16] = {
        ANY | C0 | E0 | F0, ANY | C0, ANY,  ANY,  ANY | F4, PAST,      PAST, PAST,
        PAST,               PAST,     PAST, PAST, PAST,     PAST | ED, PAST, PAST};
    static const uint8_t THIS_HIGH[16] = {
        CUT, CUT, CUT, CUT, CUT, CUT, CUT, CUT,
        LATER | E0 | F0, LATER | E0 | F4, LATER | ED | F4, LATER | ED | F4, CUT, CUT, CUT, CUT};
    vector wrong = BITWISE(setzero)();
    for (; size >= WIDTH; size -= WIDTH, bytes += WIDTH) {
        vector high = BITWISE(and)(OP(srli_epi16)(load(bytes), 4), OP(set1_epi8)(15));
        vector clashes =
            BITWISE(and)(by_halves(LAST_LOW, LAST_HIGH, load(bytes - 1)), look_up(THIS_HIGH, high));
        vector wanted = BITWISE(or)(OP(subs_epu8)(load(bytes - 2), OP(set1_epi8)(0xE0 - 0x80)),
                                    OP(subs_epu8)(load(bytes - 3), OP(set1_epi8)(0xF0 - 0x80)));
        wanted = BITWISE(and)(wanted, OP(set1_epi8)(-128));
        wrong = BITWISE(or)(wrong, BITWISE(xor)(clashes, wanted));
    }
    return nonzero(wrong) || any_invalid_by_byte(bytes, size);
}
