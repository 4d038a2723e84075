/* The search tries a pattern's paths in order, as a backtracker does. Ordinary text needs few steps
 * for each character. In a row that needs more, it starts to remember how each join ended at each
 * position, and never tries that pair again. So its time is linear in any text. */
#include "patterns/search.h"

#include <stdlib.h>
#include <string.h>

#define STEPS_PER_CHARACTER 64

enum { FAILED = -1, TOO_SLOW = -2, NO_MEMORY = -3 }; /* any other outcome is where a match ends */
enum { KNOWN_TO_FAIL = 1, KNOWN_TO_MATCH = 2 };

typedef struct {
    enum { RETRY, RESTORE, MARK, MARK_RANGE } kind;
    int32_t subject; /* the instruction to retry, the slot to restore, or the join that is marked */
    int32_t at, last; /* a retry takes each position from `at` back to `last` */
} frame;

typedef struct {
    uint64_t key, outcomes; /* of one join at 32 positions, two bits each */
} memory;

typedef struct {
    const ws_program *program;
    const uint16_t *text; /* a letter for each character, with the edge before and after */
    int32_t *slots;
    int32_t empty_at; /* where the last match was empty, so that the next must not be */
    int64_t steps_left;
    frame *stack;
    size_t depth, stack_room;
    memory *memories; /* a hash table; NULL until the row has used up its steps */
    size_t memory_count, memory_room;
} search;

static inline bool has(const ws_program *program, int32_t set, uint16_t letter) {
    return ws_has_bit(program->sets + set, letter);
}

static inline bool holds(const ws_program *program, int32_t condition, const uint16_t *ahead) {
    return has(program, program->conditions[condition + ahead[-1]], ahead[0]);
}

static inline int32_t branch(const ws_program *program, int32_t instruction, uint16_t letter) {
    uint32_t place = ((uint32_t)instruction * 0x9E3779B1u + letter * 0x85EBCA6Bu) >> 8;
    for (;; place++) {
        const ws_branch *found = &program->branches[place & program->branch_mask];
        if (found->instruction == instruction && found->letter == letter) return found->next;
        if (!found->instruction) return FAILED;
    }
}

static bool grow_stack(search *s) {
    frame *moved = realloc(s->stack, (2 * s->stack_room + 64) * sizeof(frame));
    if (moved) {
        s->stack = moved;
        s->stack_room = 2 * s->stack_room + 64;
    }
    return moved;
}

static inline bool push(search *s, frame pushed) {
    if (s->depth == s->stack_room && !grow_stack(s)) return false;
    s->stack[s->depth++] = pushed;
    return true;
}

static memory *place_of(memory *memories, size_t room, uint64_t key) {
    size_t place = key * 0x9E3779B97F4A7C15ull >> 24;
    while (memories[place &= room - 1].key && memories[place].key != key) place++;
    return &memories[place];
}

static bool grow_memories(search *s) {
    size_t room = s->memory_room ? 2 * s->memory_room : 256;
    memory *moved = calloc(room, sizeof(memory));
    if (!moved) return false;
    for (size_t k = 0; k < s->memory_room; k++)
        if (s->memories[k].key) *place_of(moved, room, s->memories[k].key) = s->memories[k];
    free(s->memories);
    s->memories = moved;
    s->memory_room = room;
    return true;
}

static inline uint64_t key_of(int32_t join, int32_t at) {
    return (uint64_t)(uint32_t)join << 32 | (uint32_t)(at / 32 + 1);
}

static int recall(const search *s, int32_t join, int32_t at) {
    return place_of(s->memories, s->memory_room, key_of(join, at))->outcomes >> at % 32 * 2 & 3;
}

static bool remember(search *s, frame mark, uint64_t outcome) {
    if (2 * s->memory_count >= s->memory_room && !grow_memories(s)) return false;
    uint64_t key = key_of(mark.subject, mark.at);
    memory *place = place_of(s->memories, s->memory_room, key);
    s->memory_count += !place->key;
    *place = (memory){key, place->outcomes | outcome << mark.at % 32 * 2};
    return true;
}

/* A repeat with a large bound would read the same letters, and try the same ends, from each start.
 * So two ranges of positions are kept for it: one whose letters are members, under its number, and
 * one from which the rest of the pattern fails, under the negative of that. */
typedef struct {
    int32_t first, end;
} range;

static range recall_range(const search *s, int32_t name) {
    uint64_t both = place_of(s->memories, s->memory_room, (uint64_t)(uint32_t)name << 32)->outcomes;
    return (range){(int32_t)(both >> 32), (int32_t)(uint32_t)both};
}

static bool remember_range(search *s, int32_t name, range known) {
    if (2 * s->memory_count >= s->memory_room && !grow_memories(s)) return false;
    uint64_t key = (uint64_t)(uint32_t)name << 32;
    memory *place = place_of(s->memories, s->memory_room, key);
    s->memory_count += !place->key;
    *place = (memory){key, (uint64_t)known.first << 32 | (uint32_t)known.end};
    return true;
}

/* Put on the stack those ends of the repeat `number` from `at` that are not known to fail. */
static bool push_new_ends(search *s, int32_t number, int32_t at) {
    const ws_instruction *run = &s->program->code[number];
    range members = recall_range(s, number), failed = recall_range(s, -number);
    if (at < members.first || at > members.end) members = (range){at, at};
    while (members.end - at < run->most && has(s->program, run->argument, s->text[members.end]))
        members.end++;
    if (!remember_range(s, number, members)) return false;
    int32_t count = members.end - at < run->most ? members.end - at : run->most;
    if (count < run->least) return true;
    int32_t last = at + count, first = run->operation == WS_RUN ? at + run->least : last;
    if (first < failed.first || first > failed.end) failed = (range){first, first};
    if (last < failed.end) return true;
    return push(s, (frame){MARK_RANGE, -number, failed.first, last + 1}) &&
           push(s, (frame){RETRY, run->next, last, failed.end});
}

/* Follow the instructions from `number` at `at`. `step` is 1, or -1 inside a lookbehind. */
static int32_t attempt(search *s, int32_t number, int32_t at, int32_t step, bool is_probe) {
    const ws_program *program = s->program;
    const ws_instruction *code = program->code;
    const uint16_t *coming = s->text - (step < 0); /* coming[at] is the letter to be read */
    const size_t floor = s->depth;
    const bool remembers = s->memories;
    int64_t steps = 0;
    for (int known;; steps++) {
        const ws_instruction *now = &code[number];
        if (remembers && now->is_join) {
            if ((known = recall(s, number, at)) == KNOWN_TO_FAIL) goto fail;
            if (known) goto matched;
            if (!push(s, (frame){MARK, number, at, 0})) return NO_MEMORY;
        }
        switch (now->operation) {
        case WS_ACCEPT:
            if (is_probe || at != s->empty_at) goto matched;
            goto fail;
        case WS_LETTER:
            if (coming[at] != now->argument) goto fail;
            at += step;
            break;
        case WS_CLASS:
            if (!has(program, now->argument, coming[at])) goto fail;
            at += step;
            break;
        case WS_SWITCH:
            /* A word list is one switch after another, so they have a loop of their own. */
            for (int32_t target; (target = branch(program, number, coming[at])) != FAILED; steps++) {
                at += step;
                now = &code[number = target];
                if (now->operation != WS_SWITCH || remembers) goto arrived;
            }
            if (!now->argument) goto fail;
            break;
        case WS_RUN:
        case WS_LAST_RUN: {
            if (remembers && now->most != INT32_MAX && step > 0) {
                if (!push_new_ends(s, number, at)) return NO_MEMORY;
                goto fail; /* which takes the first of them */
            }
            /* Each position of an open-ended run is a join of its own, named by -number. */
            bool one_by_one = remembers && now->most == INT32_MAX;
            int32_t most = one_by_one ? now->least : now->most, count = 0;
            const uint8_t *members = program->sets + now->argument;
            for (; count < most && ws_has_bit(members, coming[at]); at += step) count++;
            steps += count;
            if (count < now->least) goto fail;
            for (; one_by_one; at += step) {
                if ((known = recall(s, -number, at)) == KNOWN_TO_FAIL) goto fail;
                if (known) goto matched;
                if (!push(s, (frame){MARK, -number, at, 0})) return NO_MEMORY;
                if (!push(s, (frame){RETRY, now->next, at, at})) return NO_MEMORY;
                if (!ws_has_bit(members, coming[at])) goto fail;
            }
            if (now->operation == WS_LAST_RUN || count == now->least) break;
            int32_t last = at - (count - now->least) * step;
            if (!push(s, (frame){RETRY, now->next, at - step, last})) return NO_MEMORY;
            if (!has(program, code[now->next].firsts, coming[at])) goto fail;
            break;
        }
        case WS_FORK:
            if (!has(program, code[now->next].firsts, coming[at])) {
                number = now->argument;
                continue;
            }
            if (has(program, code[now->argument].firsts, coming[at]) &&
                !push(s, (frame){RETRY, now->argument, at, at}))
                return NO_MEMORY;
            break;
        case WS_CHECK:
            if (!holds(program, now->argument, s->text + at)) goto fail;
            break;
        case WS_AHEAD:
        case WS_BEHIND: {
            int32_t end = attempt(s, now->argument, at, now->operation == WS_AHEAD ? 1 : -1, true);
            if (end < FAILED) return end;
            if ((end != FAILED) != now->least) goto fail;
            break;
        }
        case WS_SAVE:
            if (is_probe) break;
            if (!push(s, (frame){RESTORE, now->argument, s->slots[now->argument], 0}))
                return NO_MEMORY;
            s->slots[now->argument] = at;
        }
        number = now->next;
    arrived:
        continue;
    fail:
        s->steps_left -= steps + 1;
        steps = 0;
        if (s->steps_left < 0 && !remembers) return TOO_SLOW;
        for (;; s->depth--) {
            if (s->depth == floor) return FAILED;
            frame *top = &s->stack[s->depth - 1];
            if (top->kind == RESTORE) s->slots[top->subject] = top->at;
            if (top->kind == MARK && !remember(s, *top, KNOWN_TO_FAIL)) return NO_MEMORY;
            if (top->kind == MARK_RANGE &&
                !remember_range(s, top->subject, (range){top->at, top->last}))
                return NO_MEMORY;
            if (top->kind != RETRY) continue;
            number = top->subject;
            at = top->at;
            while (at != top->last && !has(program, code[number].firsts, coming[at])) at -= step;
            top->at = at - step;
            s->depth -= at == top->last;
            break;
        }
    }
matched:
    /* A lookaround is asked again at later positions, where it may come to the same joins. */
    for (; is_probe && remembers && s->depth > floor; s->depth--) {
        frame top = s->stack[s->depth - 1];
        if (top.kind == MARK && !remember(s, top, KNOWN_TO_MATCH)) return NO_MEMORY;
    }
    s->depth = floor;
    s->steps_left -= steps;
    return s->steps_left < 0 && !remembers ? TOO_SLOW : at;
}

/* Gives the number of characters. `places` gets the position of each in the column, and the end. */
static int32_t spell(const ws_program *program, const uint8_t *data, int32_t at, int32_t end,
                     uint16_t *text, int32_t *places) {
    const ws_char_map letters = program->letters;
    const uint16_t *ascii = letters.values + ((size_t)letters.blocks[0] << 7);
    int32_t length = 0;
    while (at < end) {
        uint64_t eight = ~0ull;
        if (end - at >= 8) memcpy(&eight, data + at, 8);
        if (eight & 0x8080808080808080) {
            places[length] = at;
            text[length++] = ws_map(letters, ws_decode(data, &at, end));
            continue;
        }
        for (int k = 0; k < 8; k++) text[length + k] = ascii[eight >> 8 * k & 127];
        for (int k = 0; k < 8; k++) places[length + k] = at + k;
        length += 8;
        at += 8;
    }
    if (length && data[end - 1] == '\n') text[length - 1] = (uint16_t)(program->edge + 1);
    text[-1] = text[length] = (uint16_t)program->edge;
    places[length] = end;
    return length;
}

static int32_t next_start(const ws_program *program, const uint16_t *text, int32_t at, int32_t end) {
    const int32_t *may_follow = program->conditions + program->start_condition;
    const uint8_t *sets = program->sets;
    for (size_t before = text[at - 1]; at < end; before = text[at++])
        if (ws_has_bit(sets + may_follow[before], text[at])) break;
    return at;
}

static bool search_row(search *s, int32_t length, const int32_t *places, ws_spans *out) {
    const ws_program *program = s->program;
    int32_t gap_start = 0, *slots = s->slots;
    s->empty_at = -1;
    s->steps_left = STEPS_PER_CHARACTER * ((int64_t)length + 16);
    for (int32_t at = 0; at <= length;) {
        at = next_start(program, s->text, at, length);
        for (int32_t k = 0; k < 2 * program->groups; k++) slots[k] = at; /* unused means empty */
        int32_t end = attempt(s, program->start, at, 1, false);
        if (end == FAILED) {
            at++;
            continue;
        }
        if (end == NO_MEMORY || (end == TOO_SLOW && !grow_memories(s))) return false;
        s->depth = 0;
        if (end == TOO_SLOW) continue;
        if (!ws_reserve(out, 1 + (size_t)program->groups)) return false;
        int32_t from = program->mode == WS_GAPS ? gap_start : at;
        int32_t to = program->mode == WS_GAPS ? at : end;
        if (from < to || program->mode == WS_GROUPS) ws_emit(out, places[from], places[to]);
        for (int32_t k = 0; k < program->groups; k++)
            ws_emit(out, places[slots[2 * k]], places[slots[2 * k + 1]]);
        s->empty_at = end == at ? at : -1;
        at = gap_start = end;
    }
    if (!ws_reserve(out, 1)) return false;
    if (program->mode == WS_GAPS && gap_start < length)
        ws_emit(out, places[gap_start], places[length]);
    return true;
}

bool ws_search_pattern(const void *tables, ws_texts texts, ws_spans *out) {
    const ws_program *program = tables;
    size_t longest = ws_longest_row(texts), slot_count = 2 * (size_t)program->groups;
    uint16_t *text = ws_allocate((longest + 2) * sizeof *text);
    int32_t *numbers = ws_allocate((slot_count + longest + 1) * sizeof *numbers);
    search s = {.program = program, .slots = numbers};
    bool done = text && numbers;
    for (size_t r = 0; done && r < texts.rows; r++) {
        int32_t *places = numbers + slot_count, start = texts.offsets[r];
        int32_t length = spell(program, texts.data, start, texts.offsets[r + 1], text + 1, places);
        s.text = text + 1;
        done = search_row(&s, length, places, out);
        out->rows[r + 1] = (int32_t)out->count;
        if (s.memories) free(s.memories);
        s.memories = NULL;
        s.memory_count = s.memory_room = 0;
    }
    free(s.stack);
    ws_free(text);
    ws_free(numbers);
    return done && ws_pack_if_asked(texts, out);
}
