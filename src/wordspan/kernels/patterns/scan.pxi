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
    enum: WS_CHOICES
    ctypedef struct ws_prefilter:
        uint8_t count
    ctypedef struct ws_anchored:
        ws_char_map letters
        const uint32_t *cells
        const uint32_t *starts
        uint32_t edge
    ctypedef struct ws_prefiltered:
        const ws_prefilter *prefilter
        ws_scanner scanner
        const void *tables
        ws_anchored anchored
        bint gives_gaps
        int32_t groups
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
        if (<const ws_prefilter *>self.tables).count > WS_CHOICES:
            raise ValueError("the prefilter has too many choices")


cdef ws_anchored view_anchored(blocks, letters, cell_bytes, start_bytes) except *:
    cdef const uint32_t[::1] cells = cell_bytes.cast("I")
    cdef const uint32_t[::1] starts = start_bytes.cast("I")
    cdef size_t k, edge = largest(letters) + 1, furthest = 0
    for k in range(<size_t>cells.shape[0]):
        furthest = max(furthest, cells[k] >> 1)
    for k in range(<size_t>starts.shape[0]):
        furthest = max(furthest, starts[k])
    if <size_t>starts.shape[0] <= edge or furthest + edge + 1 >= <size_t>cells.shape[0]:
        raise ValueError("the DFA can leave its table")
    return ws_anchored(view_char_map(blocks, letters), &cells[0], &starts[0], edge)


cdef class PrefilteredScanner(PackingScanner):
    cdef ws_prefiltered prefiltered

    def __init__(
        self, Prefilter prefilter not None, PackingScanner inner not None, bint gives_gaps,
        uint16_t groups, anchored,
    ):
        self.owner, self.overlaps = (prefilter, inner, tuple(anchored)), inner.overlaps
        self.prefiltered.prefilter = <const ws_prefilter *>prefilter.tables
        self.prefiltered.gives_gaps, self.prefiltered.groups = gives_gaps, groups
        if anchored:
            self.prefiltered.anchored = view_anchored(anchored[0], anchored[1], anchored[2], anchored[3])
        self.prefiltered.scanner, self.prefiltered.tables = inner.scanner, inner.tables
        self.scanner, self.tables = ws_scan_prefiltered, &self.prefiltered
