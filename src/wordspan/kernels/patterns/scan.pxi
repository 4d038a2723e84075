# The scanners for a pattern's tables and classes, and the prefilter in front of them.

cdef extern from "patterns/scan.h" nogil:
    enum: WS_FIRST_LETTER
    ctypedef struct ws_dfa:
        const uint32_t *next
        const uint16_t *output
    ctypedef struct ws_pattern:
        ws_char_map letters
        ws_dfa backward, forward
    ws_scanner ws_scan_pattern

cdef extern from "patterns/prefilter.h" nogil:
    ctypedef struct ws_classes:
        uint8_t ascii[3][16]
        ws_char_map numbers
        int least
    ctypedef struct ws_prefilter:
        pass
    ctypedef struct ws_prefiltered:
        const ws_prefilter *prefilter
        ws_scanner scanner
        const void *tables
        bint gives_gaps
    ws_scanner ws_scan_classes, ws_find_regions, ws_scan_prefiltered


cdef ws_dfa view_dfa(next_bytes, output_bytes, size_t largest_input) except *:
    cdef const uint32_t[::1] following = next_bytes.cast("I")
    cdef const uint16_t[::1] output = output_bytes.cast("H")
    cdef size_t k, cells = following.shape[0], furthest = 0
    for k in range(cells):
        furthest = max(furthest, following[k])
    if <size_t>output.shape[0] != cells or furthest + largest_input >= cells:
        raise ValueError("the DFA can leave its table")
    return ws_dfa(&following[0], &output[0])


cdef class TableScanner(PackingScanner):
    cdef ws_pattern pattern

    def __init__(self, blocks, letters, back_next, notes, forward_next, flags):
        self.owner = (blocks, letters, back_next, notes, forward_next, flags)
        self.pattern.letters = view_char_map(blocks, letters)
        largest_input = WS_FIRST_LETTER + largest(letters)
        if len(notes):
            self.pattern.backward = view_dfa(back_next, notes, largest_input)
            largest_input = largest(notes)
        self.pattern.forward = view_dfa(forward_next, flags, largest_input)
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


cdef class Prefilter(Scanner):
    """Its spans are the regions in which a pattern may match."""

    def __init__(self, bytes table):
        self.scanner, self.owner = ws_find_regions, table
        self.tables = view_struct(table, sizeof(ws_prefilter))


cdef class PrefilteredScanner(PackingScanner):
    cdef ws_prefiltered prefiltered

    def __init__(self, Prefilter prefilter not None, PackingScanner inner not None, bint gives_gaps):
        self.owner, self.overlaps = (prefilter, inner), inner.overlaps
        self.prefiltered.prefilter, self.prefiltered.gives_gaps = <const ws_prefilter *>prefilter.tables, gives_gaps
        self.prefiltered.scanner, self.prefiltered.tables = inner.scanner, inner.tables
        self.scanner, self.tables = ws_scan_prefiltered, &self.prefiltered
