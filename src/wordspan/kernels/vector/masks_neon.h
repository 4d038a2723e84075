/* masks.h for 64-bit Arm. */
#include <arm_neon.h>
#define WS_SET ws_neon
#define WS_SET_NAME "neon"

/* One bit for each of 64 bytes that are all ones or all zeros. */
static inline uint64_t to_bits(const uint8x16_t tests[4]) {
    uint8x16_t weights = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
    uint8x16_t low = vpaddq_u8(vandq_u8(tests[0], weights), vandq_u8(tests[1], weights));
    uint8x16_t high = vpaddq_u8(vandq_u8(tests[2], weights), vandq_u8(tests[3], weights));
    uint8x16_t sums = vpaddq_u8(low, high);
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

/* The bits that are set both in low[byte & 15] and in high[byte >> 4]. */
static inline uint8x16_t by_halves(const uint8_t low[16], const uint8_t high[16], uint8x16_t bytes) {
    return vandq_u8(vqtbl1q_u8(vld1q_u8(low), vandq_u8(bytes, vdupq_n_u8(15))),
                    vqtbl1q_u8(vld1q_u8(high), vshrq_n_u8(bytes, 4)));
}

static inline class_masks classify(const ws_filter *set, const uint8_t *block) {
    uint8x16_t member[4], mixed[4], usual = vdupq_n_u8(set->usual ? 0x80 : 0);
    for (int part = 0; part < 4; part++, block += 16) {
        uint8x16_t bytes = vld1q_u8(block), buckets = vdupq_n_u8(255);
        for (int k = 0; k < 3; k++) {
            uint8x16_t later = vld1q_u8(block + k);
            buckets = vandq_u8(buckets, by_halves(set->buckets[k][0], set->buckets[k][1], later));
        }
        uint8x16_t inside = by_halves(set->ascii, ASCII_ROWS, bytes);
        inside = vorrq_u8(inside, vandq_u8(bytes, usual));
        member[part] = vtstq_u8(inside, inside);
        mixed[part] = vtstq_u8(buckets, buckets);
    }
    return (class_masks){to_bits(member), to_bits(mixed)};
}

static inline uint64_t ascii_members(const uint8_t table[16], const uint8_t *block) {
    uint8x16_t members[4];
    for (int part = 0; part < 4; part++, block += 16) {
        uint8x16_t inside = by_halves(table, ASCII_ROWS, vld1q_u8(block));
        members[part] = vtstq_u8(inside, inside);
    }
    return to_bits(members);
}

static inline wide_masks wide_bytes(const uint8_t *block) {
    uint8x16_t all[4], leads[4];
    for (int part = 0; part < 4; part++, block += 16) {
        all[part] = vcgeq_u8(vld1q_u8(block), vdupq_n_u8(0x80));
        leads[part] = vcgeq_u8(vld1q_u8(block), vdupq_n_u8(0xC0));
    }
    return (wide_masks){to_bits(all), to_bits(leads)};
}

static inline uint64_t widen(const uint8_t *block, uint16_t *slots) {
    uint8x16_t leads[4];
    for (int part = 0; part < 4; part++, block += 16, slots += 16) {
        uint8x16_t bytes = vld1q_u8(block), kept = vminq_u8(bytes, vdupq_n_u8(WS_LATER_BYTE));
        vst1q_u16(slots, vmovl_u8(vget_low_u8(kept)));
        vst1q_u16(slots + 8, vmovl_high_u8(kept));
        leads[part] = vcgeq_u8(bytes, vdupq_n_u8(0xC0));
    }
    return to_bits(leads);
}

static inline flag_masks flags_of(const uint16_t *slots) {
    uint8x16_t starts[4], ends[4];
    for (int part = 0; part < 4; part++, slots += 16) {
        uint8x16_t flags = vmovn_high_u16(vmovn_u16(vld1q_u16(slots)), vld1q_u16(slots + 8));
        starts[part] = vtstq_u8(flags, vdupq_n_u8(WS_STARTS));
        ends[part] = vtstq_u8(flags, vdupq_n_u8(WS_ENDS));
    }
    return (flag_masks){to_bits(starts), to_bits(ends)};
}

static inline void write_many_positions(uint64_t bits, int32_t base, int32_t *to) {
    for (int at = 0; at < 64; at += 8, bits >>= 8) {
        int16x8_t eight = vreinterpretq_s16_u16(vmovl_u8(vcreate_u8(POSITIONS[bits & 255])));
        vst1q_s32(to, vaddw_s16(vdupq_n_s32(base + at), vget_low_s16(eight)));
        vst1q_s32(to + 4, vaddw_high_s16(vdupq_n_s32(base + at), eight));
        to += ws_count_bits32(bits & 255);
    }
}

static inline void compress(const uint8_t *block, uint64_t bits, uint8_t *to) {
    for (int at = 0; at < 64; at += 8, bits >>= 8) {
        vst1_u8(to, vtbl1_u8(vld1_u8(block + at), vcreate_u8(POSITIONS[bits & 255])));
        to += ws_count_bits32(bits & 255);
    }
}

#define squeeze squeeze_by_bit
#define any_invalid any_invalid_by_byte
