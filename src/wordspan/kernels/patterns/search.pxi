# The scanner that follows a pattern's instructions.

cdef extern from "patterns/search.h" nogil:
    enum:
        WS_LETTER, WS_CLASS, WS_RUN, WS_LAST_RUN, WS_FORK, WS_CHECK, WS_AHEAD, WS_BEHIND, WS_SAVE
        WS_OPERATIONS, WS_GROUPS
    ctypedef struct ws_instruction:
        int32_t operation, next, argument, firsts
    ctypedef struct ws_branch:
        int32_t instruction, letter, next
    ctypedef struct ws_program:
        ws_char_map letters
        const ws_instruction *code
        const uint8_t *sets
        const int32_t *conditions
        const ws_branch *branches
        uint32_t branch_mask
        int32_t start, start_condition, mode, groups, edge
    ws_scanner ws_search_pattern


cdef inline bint below(int32_t number, Py_ssize_t limit) noexcept:
    return 0 <= number < limit


cdef class SearchScanner(PackingScanner):
    cdef ws_program program
    # One past the last instruction, and past the last place at which a set or a condition fits.
    cdef Py_ssize_t instructions, set_places, condition_places

    def __init__(self, blocks, letters, settings, code, sets, conditions, branches):
        cdef ws_program *program = &self.program
        self.owner = (blocks, letters, code, sets, conditions, branches)
        program.letters = view_char_map(blocks, letters)
        program.edge = largest(letters) + 1
        program.start, program.start_condition, program.mode, program.groups = settings.cast("i")
        program.code = <const ws_instruction *>view_struct(code, len(code))
        program.sets = <const uint8_t *>view_struct(sets, len(sets))
        program.conditions = <const int32_t *>view_struct(conditions, len(conditions))
        program.branches = <const ws_branch *>view_struct(branches, len(branches))
        program.branch_mask = len(branches) // sizeof(ws_branch) - 1
        self.instructions = len(code) // sizeof(ws_instruction)
        self.set_places = len(sets) - (program.edge + 1) // 8
        self.condition_places = len(conditions) // 4 - (program.edge + 1)
        if len(branches) < sizeof(ws_branch) or not self.stays_inside():
            raise ValueError("the instructions can leave their tables")
        self.overlaps = program.mode == WS_GROUPS
        self.scanner, self.tables = ws_search_pattern, program

    cdef bint stays_inside(self) noexcept:
        cdef ws_program *program = &self.program
        cdef Py_ssize_t k
        cdef bint fits = (
            program.edge < 0xFFFF
            and below(program.start, self.instructions)
            and below(program.start_condition, self.condition_places)
            and below(program.groups, 2**24 if program.mode == WS_GROUPS else 1)
        )
        for k in range(self.instructions):
            fits = fits and self.can_follow(&program.code[k])
        for k in range(self.condition_places + program.edge + 1):
            fits = fits and below(program.conditions[k], self.set_places)
        for k in range(program.branch_mask + 1):
            fits = fits and below(program.branches[k].next, self.instructions)
            fits = fits and program.branches[k].letter != program.edge
        return fits

    cdef bint can_follow(self, const ws_instruction *now) noexcept:
        """The edge is never consumed, which keeps the search inside the row."""
        cdef int32_t argument = now.argument, edge = self.program.edge
        if not (below(now.next, self.instructions) and below(now.firsts, self.set_places)):
            return False
        if now.operation == WS_LETTER:
            return argument != edge
        if now.operation in (WS_CLASS, WS_RUN, WS_LAST_RUN):
            return below(argument, self.set_places) and not ws_has_bit(self.program.sets + argument, edge)
        if now.operation in (WS_FORK, WS_AHEAD, WS_BEHIND):
            return below(argument, self.instructions)
        if now.operation == WS_CHECK:
            return below(argument, self.condition_places)
        if now.operation == WS_SAVE:
            return below(argument, 2 * self.program.groups)
        return below(now.operation, WS_OPERATIONS)
