/* masks.h in plain C. */
#define WS_SET ws_portable
#define WS_SET_NAME "portable"

static inline class_masks classify(const ws_filter *set, const uint8_t *block) {
    class_masks masks = {0, 0};
    for (int at = 63; at >= 0; at--) {
        unsigned byte = block[at];
        unsigned member = byte >> 7 ? set->usual : set->ascii[byte & 15] >> (byte >> 4);
        bool mixed = set->buckets[0][0][byte & 15] & set->buckets[0][1][byte >> 4];
        masks.member = masks.member << 1 | (member & 1);
        masks.mixed = masks.mixed << 1 | mixed;
    }
    return masks;
}

static inline uint64_t ascii_members(const uint8_t table[16], const uint8_t *block) {
    uint64_t members = 0;
    for (int at = 63; at >= 0; at--)
        members = members << 1 | (table[block[at] & 15] >> (block[at] >> 4) & 1);
    return members;
}

static inline wide_masks wide_bytes(const uint8_t *block) {
    wide_masks masks = {0, 0};
    for (int at = 63; at >= 0; at--) {
        masks.all = masks.all << 1 | block[at] >> 7;
        masks.leads = masks.leads << 1 | (block[at] >= 0xC0);
    }
    return masks;
}

static inline uint64_t widen(const uint8_t *block, uint16_t *slots) {
    uint64_t leads = 0;
    for (int at = 0; at < 64; at++) slots[at] = block[at] < 128 ? block[at] : WS_LATER_BYTE;
    for (int at = 63; at >= 0; at--) leads = leads << 1 | (block[at] >= 0xC0);
    return leads;
}

static inline flag_masks flags_of(const uint16_t *slots) {
    flag_masks masks = {0, 0};
    for (int at = 63; at >= 0; at--) {
        masks.starts = masks.starts << 1 | (bool)(slots[at] & WS_STARTS);
        masks.ends = masks.ends << 1 | (bool)(slots[at] & WS_ENDS);
    }
    return masks;
}

static inline void write_many_positions(uint64_t bits, int32_t base, int32_t *to) {
    for (; bits; bits &= bits - 1) *to++ = base + ws_trailing_zeros(bits);
}

static inline void compress(const uint8_t *block, uint64_t bits, uint8_t *to) {
    for (int at = 0; at < 64; at++) {
        *to = block[at];
        to += bits >> at & 1;
    }
}

#define squeeze squeeze_by_bit
#define any_invalid any_invalid_by_byte
