/* Holds the NEON kernels equal to the portable ones. Arguments: a text file, then class tables.
 * Each round takes a random span of the text, which may cut characters, in random rows. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "vector/vector.h"

#define CHECK(condition) \
    if (!(condition)) printf("round %d: %s\n", round, #condition), exit(1)
#define SAME(one, other, count) (!(count) || !memcmp(one, other, (count) * sizeof *(one)))

enum { ROUNDS = 3000, ROWS = 8, MOST = 700 };
extern const ws_vector ws_portable, ws_neon;

typedef struct {
    bool valid;
    int64_t total;
    ws_spans runs, packed, flags, packed_flags, classes;
    int32_t rows[5][ROWS + 1];
    uint8_t bytes[MOST + 64], flagged_bytes[MOST + 64];
    uint16_t slots[MOST + ROWS + 64];
} results;

static size_t read_file(const char *path, void *to, size_t room) {
    FILE *file = fopen(path, "rb");
    size_t size = file ? fread(to, 1, room, file) : 0;
    if (!size) exit(2);
    fclose(file);
    return size;
}

static void run(const ws_vector *set, const ws_class *class, ws_char_map letters, ws_texts texts,
                const uint16_t *flags, results *out) {
    *out = (results){.valid = set->is_utf8(texts)};
    out->runs.rows = out->rows[0], out->packed.rows = out->rows[1], out->flags.rows = out->rows[2];
    out->packed.packed = out->bytes;
    out->packed_flags = (ws_spans){.rows = out->rows[3], .packed = out->flagged_bytes};
    set->scan_runs(class, texts, &out->runs);
    set->scan_runs(class, texts, &out->packed);
    out->total = set->measure(
        (ws_slices){texts.data, MOST, out->runs.starts, out->runs.ends, out->runs.count});
    ws_classes classes = {.numbers = letters, .least = 2};
    memcpy(classes.ascii[0], class->filter.ascii, 16);
    out->classes.rows = out->rows[4];
    set->scan_classes(&classes, texts, &out->classes);
    set->fill_slots(letters, texts, 0, ROWS, out->slots);
    ws_reserve(&out->flags, MOST + 64);
    set->read_flags(flags, texts, 0, ROWS, &out->flags);
    ws_reserve(&out->packed_flags, MOST + 64);
    set->read_flags(flags, texts, 0, ROWS, &out->packed_flags);
}

int main(int count, char **arguments) {
    static uint8_t text[1 << 20];
    static uint16_t blocks[0x110000 / 128], values[128], flags[MOST + ROWS + 64];
    static ws_class class;
    size_t size = read_file(arguments[1], text, sizeof text), spans = 0, valid = 0;
    for (int k = 0; k < 128; k++) values[k] = (uint16_t)k;
    for (int table = 2; table < count; table++) {
        read_file(arguments[table], &class, sizeof class);
        for (int round = 0; round < ROUNDS; round++) {
            int32_t offsets[ROWS + 1] = {0};
            const uint8_t *data = text + rand() % (size - 2 * MOST);
            while (round % 2 && ws_continues(*data)) data++;
            for (int r = 1; r <= ROWS; r++) {
                offsets[r] = offsets[r - 1] + rand() % (MOST / ROWS - 3);
                while (round % 2 && ws_continues(data[offsets[r]])) offsets[r]++;
            }
            for (size_t k = 0; k < sizeof flags / 2; k++) flags[k] = rand() & (WS_STARTS | WS_ENDS);
            results a, b;
            ws_texts texts = {data, offsets, ROWS};
            run(&ws_portable, &class, (ws_char_map){blocks, values}, texts, flags, &a);
            run(&ws_neon, &class, (ws_char_map){blocks, values}, texts, flags, &b);
            CHECK(a.valid == b.valid);
            CHECK(SAME(a.slots, b.slots, offsets[ROWS] + ROWS));
            CHECK(SAME(a.rows[2], b.rows[2], ROWS + 1));
            CHECK(SAME(a.flags.starts, b.flags.starts, a.flags.count));
            CHECK(SAME(a.flags.ends, b.flags.ends, a.flags.count));
            CHECK(SAME(a.rows[3], b.rows[3], ROWS + 1));
            CHECK(SAME(a.packed_flags.starts, b.packed_flags.starts, a.packed_flags.count));
            CHECK(SAME(a.flagged_bytes, b.flagged_bytes, a.packed_flags.packed_size));
            CHECK(SAME(a.rows[4], b.rows[4], ROWS + 1));
            CHECK(SAME(a.classes.starts, b.classes.starts, a.classes.count));
            CHECK(SAME(a.classes.ends, b.classes.ends, a.classes.count));
            if (a.valid) { /* the runs of invalid text have no meaning */
                CHECK(SAME(a.rows, b.rows, 3) && a.total == b.total);
                CHECK(SAME(a.runs.starts, b.runs.starts, a.runs.count));
                CHECK(SAME(a.runs.ends, b.runs.ends, a.runs.count));
                CHECK(SAME(a.packed.starts, b.packed.starts, a.packed.count));
                CHECK(SAME(a.bytes, b.bytes, a.total));
                spans += a.runs.count, valid++;
            }
            for (results *one = &a; one; one = one == &a ? &b : NULL) {
                ws_release(&one->runs), ws_release(&one->packed), ws_release(&one->classes);
                ws_release(&one->flags), ws_release(&one->packed_flags);
            }
        }
    }
    printf("equal %zu %zu\n", valid, spans);
    return 0;
}
