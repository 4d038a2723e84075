# The scanners for a pattern's tables and classes, and the sieve in front of them.

cdef extern from "patterns/scan.h" nogil:
    enum: WS_FIRST_LETTER
    ctypedef struct ws_machine:
        const uint32_t *next
        const uint16_t *output
    ctypedef struct ws_pattern:
        ws_char_map letters
        ws_machine backward, forward
    ws_scanner ws_scan_pattern

cdef extern from "patterns/sieve.h" nogil:
    ctypedef struct ws_classes:
        uint8_t ascii[3][16]
        ws_char_map numbers
        int least
    ctypedef struct ws_sieve:
        pass
    ctypedef struct ws_sieved:
        const ws_sieve *sieve
        ws_scanner scanner
        const void *tables
        bint gives_gaps
    ws_scanner ws_scan_classes, ws_find_stretches, ws_scan_sieved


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


cdef class ClassScanner(PackingScanner):
    cdef ws_classes classes

    def __init__(self, ascii, blocks, numbers, int least):
        if not 1 <= least <= 16:
            raise ValueError(f"a run's least length is {least}")
        self.owner = (blocks, numbers)
        memcpy(self.classes.ascii, view_struct(ascii, 48), 48)
        self.classes.numbers, self.classes.least = view_char_map(blocks, numbers), least
        self.scanner, self.tables = ws_scan_classes, &self.classes


cdef class Sieve(Scanner):
    """Its spans are the stretches in which a pattern may match."""

    def __init__(self, bytes table):
        self.scanner, self.owner = ws_find_stretches, table
        self.tables = view_struct(table, sizeof(ws_sieve))


cdef class SievedScanner(PackingScanner):
    cdef ws_sieved sieved

    def __init__(self, Sieve sieve not None, PackingScanner inner not None, bint gives_gaps):
        self.owner, self.overlaps = (sieve, inner), inner.overlaps
        self.sieved.sieve, self.sieved.gives_gaps = <const ws_sieve *>sieve.tables, gives_gaps
        self.sieved.scanner, self.sieved.tables = inner.scanner, inner.tables
        self.scanner, self.tables = ws_scan_sieved, &self.sieved
