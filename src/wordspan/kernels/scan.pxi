# The scanner for a pattern's tables.

cdef extern from "scan.h" nogil:
    enum: WS_FIRST_LETTER
    ctypedef struct ws_machine:
        const uint32_t *next
        const uint16_t *output
    ctypedef struct ws_pattern:
        ws_char_map letters
        ws_machine backward, forward
    ws_scanner ws_scan_pattern


cdef ws_machine view_machine(next_bytes, output_bytes, size_t largest_input) except *:
    cdef const uint32_t[::1] following = next_bytes.cast("I")
    cdef const uint16_t[::1] output = output_bytes.cast("H")
    cdef size_t k, cells = following.shape[0], furthest = 0
    for k in range(cells):
        furthest = max(furthest, following[k])
    if <size_t>output.shape[0] != cells or furthest + largest_input >= cells:
        raise ValueError("the machine can leave its table")
    return ws_machine(&following[0], &output[0])


cdef class TableScanner(PackingScanner):
    cdef ws_pattern pattern

    def __init__(self, blocks, letters, back_next, notes, forward_next, flags):
        self.owner = (blocks, letters, back_next, notes, forward_next, flags)
        self.pattern.letters = view_char_map(blocks, letters)
        largest_input = WS_FIRST_LETTER + largest(letters)
        if len(notes):
            self.pattern.backward = view_machine(back_next, notes, largest_input)
            largest_input = largest(notes)
        self.pattern.forward = view_machine(forward_next, flags, largest_input)
        self.scanner, self.tables = ws_scan_pattern, &self.pattern
