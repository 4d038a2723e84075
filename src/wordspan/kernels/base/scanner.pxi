# What every tokenizer kernel looks like from Python: one row or one column in, spans out.

cdef extern from "vector/vector.h" nogil:
    ctypedef struct ws_spans:
        int32_t *starts
        int32_t *ends
        int32_t *labels
        int32_t *rows
        size_t count
        size_t capacity
        bint labelled
        uint8_t *packed
        int32_t packed_size
        int32_t *(*lend_starts)(ws_spans *, size_t) noexcept nogil
        void *lender
    ctypedef struct ws_class:
        const uint8_t *members
    void ws_all_members(ws_slices, const uint8_t *, uint8_t *)
    bint ws_has_bit(const uint8_t *, size_t)
    ctypedef struct ws_char_map:
        const uint16_t *blocks
        const uint16_t *values
    ctypedef void *ws_scanner
    void ws_release(ws_spans *)
    ws_scanner ws_scan_runs, ws_scan_characters
    bint call_scanner "WS_CALL"(ws_scanner, const void *, ws_texts, ws_spans *)

cdef extern from *:
    "#define WS_CALL(scanner, tables, texts, out) (scanner)(tables, texts, out)"

# Below this many bytes, handing the GIL over costs more than the scan.
cdef int32_t WORTH_RELEASING = 2048


cdef inline ws_spans no_spans() noexcept:
    return ws_spans(NULL, NULL, NULL, NULL, 0, 0, False, NULL, 0, NULL, NULL)


cdef class Numbers:
    """Owns an array of int32 that a kernel allocated."""

    cdef int32_t *values
    cdef size_t count

    def __getbuffer__(self, Py_buffer *view, int flags):
        PyBuffer_FillInfo(view, self, self.values, 4 * self.count, 0, flags)

    def __dealloc__(self):
        ws_free(self.values)


cdef Numbers adopt(int32_t **values, size_t count):
    cdef Numbers numbers = Numbers.__new__(Numbers)
    numbers.values, numbers.count = values[0], count
    values[0] = NULL
    return numbers


cdef const void *view_struct(const uint8_t[::1] buffer, size_t size) except NULL:
    if <size_t>buffer.shape[0] != size or <uintptr_t>&buffer[0] % 8:
        raise ValueError(f"a table of {buffer.shape[0]} bytes is not an aligned one of {size}")
    return &buffer[0]


cdef size_t largest(buffer) except? 0:
    cdef const uint16_t[::1] values = buffer.cast("H")
    cdef uint16_t most = 0
    cdef Py_ssize_t k
    for k in range(values.shape[0]):
        most = max(most, values[k])
    return most


cdef ws_char_map view_char_map(blocks, values) except *:
    cdef const uint8_t[::1] value_bytes = values
    if 256 * (largest(blocks) + 1) > <size_t>value_bytes.shape[0]:
        raise ValueError("a block lies outside the character map")
    return ws_char_map(
        <const uint16_t *>view_struct(blocks, 2 * 0x110000 // 128), <const uint16_t *>&value_bytes[0]
    )


# Half of all Chinese tokens are one character, so each of those is made only once.
cdef list characters = [None] * 0x10000


cdef inline character_at(text, Py_ssize_t at):
    cdef uint32_t point = PyUnicode_ReadChar(text, at)
    character = characters[point] if point < 0x10000 else None
    if character is None:
        character = PyUnicode_FromOrdinal(point)
        if point < 0x10000:
            # Readers take no lock, so an entry that they may have seen is never replaced.
            with cython.critical_section(characters):
                if characters[point] is None:
                    characters[point] = character
    return character


cdef class Scanner:
    cdef ws_scanner scanner
    cdef const void *tables
    cdef object owner  # keeps the tables' memory alive
    cdef bint labelled
    cdef bint glues  # whether a span that is labelled 1 continues the token before it

    def __init__(self):
        raise TypeError("make one of Scanner's subclasses")

    cdef int scan_with(self, const void *tables, ws_texts texts, ws_spans *out) except -1:
        cdef bint done
        out.labelled = self.labelled
        if texts.offsets[texts.rows] < WORTH_RELEASING:
            done = call_scanner(self.scanner, tables, texts, out)
        else:
            with nogil:
                done = call_scanner(self.scanner, tables, texts, out)
        if not done:
            raise MemoryError
        return 0

    cdef int scan(self, ws_texts texts, ws_spans *out) except -1:
        return self.scan_with(self.tables, texts, out)

    cdef int scan_row(self, text, ws_spans *out, Scanner unless=None) except -1:
        """Spans in characters. Lone surrogates are scanned like any other code point.

        Gives 1, with no spans worth reading, if `unless` finds anything in a text beyond ASCII.
        """
        cdef bytes encoded = PyUnicode_AsEncodedString(text, "utf-8", "surrogatepass")
        if len(encoded) > MAX_BYTES:
            raise OverflowError("the text does not fit 32-bit offsets")
        cdef int32_t[2] offsets = [0, len(encoded)]
        cdef int32_t[2] rows = [0, 0]
        cdef ws_texts texts = ws_texts(encoded, &offsets[0], 1)
        out.rows = rows
        if unless is not None and len(encoded) != len(text):
            unless.scan(texts, out)
            if out.count:
                return 1
        self.scan(texts, out)
        if len(encoded) != len(text) and not ws_count_characters(texts, rows, out.starts, out.ends):
            raise MemoryError
        return 0

    def tokens(self, text):
        return self.tokens_unless(text, None)

    cpdef tokens_unless(self, text, Scanner unless):
        """None if the text goes beyond ASCII and `unless` finds anything in it."""
        cdef ws_spans out = no_spans()
        cdef size_t k
        try:
            if self.scan_row(text, &out, unless):
                return None
            tokens = []
            for k in range(out.count):
                if out.ends[k] - out.starts[k] == 1:
                    token = character_at(text, out.starts[k])
                else:
                    token = PyUnicode_Substring(text, out.starts[k], out.ends[k])
                tokens.append(tokens.pop() + token if self.glues and out.labels[k] else token)
            return tokens
        finally:
            ws_release(&out)

    def row(self, text):
        cdef ws_spans out = no_spans()
        cdef size_t k
        try:
            self.scan_row(text, &out)
            return (
                [out.starts[k] for k in range(out.count)],
                [out.ends[k] for k in range(out.count)],
                [out.labels[k] for k in range(out.count if self.labelled else 0)],
            )
        finally:
            ws_release(&out)

    def column(self, const uint8_t[::1] data, const int32_t[::1] offsets):
        cdef ws_texts texts = view_texts(data, offsets)
        cdef ws_spans out = no_spans()
        out.rows = <int32_t *>ws_allocate(4 * (texts.rows + 1))
        if not out.rows:
            raise MemoryError
        out.rows[0] = 0
        try:
            self.scan(texts, &out)
            return (
                adopt(&out.rows, texts.rows + 1),
                adopt(&out.starts, out.count),
                adopt(&out.ends, out.count),
                adopt(&out.labels, out.count if self.labelled else 0),
            )
        finally:
            ws_free(out.rows)
            ws_release(&out)


cdef class CharacterScanner(Scanner):
    def __init__(self):
        self.scanner = ws_scan_characters


cdef int32_t *lend_starts(ws_spans *spans, size_t count) noexcept with gil:
    allocate, buffers = <tuple>spans.lender
    try:
        return <int32_t *>new_buffer(allocate, 4 * count, buffers)
    except MemoryError:
        return NULL


cdef class PackingScanner(Scanner):
    cdef bint overlaps  # groups lie inside their matches, so their copies would not fit

    def pack(self, const uint8_t[::1] data, const int32_t[::1] offsets, allocate):
        """Scan and copy at once: each row's first token, the tokens' offsets, and their bytes."""
        cdef ws_texts texts = view_texts(data, offsets)
        cdef ws_spans out = no_spans()
        cdef uint8_t *edges
        if self.overlaps:
            raise ValueError("spans that overlap cannot be packed")
        buffers = []
        out.rows = <int32_t *>new_buffer(allocate, 4 * (texts.rows + 1), buffers)
        out.rows[0] = 0
        out.packed = new_buffer(allocate, offsets[texts.rows] + 64, buffers)
        lent = []
        lender = (allocate, lent)
        out.lend_starts, out.lender = lend_starts, <void *>lender
        try:
            self.scan(texts, &out)
            out.starts[out.count] = out.packed_size
            if not lent:
                edges = new_buffer(allocate, 4 * (out.count + 1), buffers)
                with nogil:
                    memcpy(edges, out.starts, 4 * (out.count + 1))
            offsets_buffer = lent[0][: 4 * (out.count + 1)] if lent else buffers[2]
            return buffers[0], offsets_buffer, buffers[1][: out.packed_size]
        finally:
            if lent:
                out.starts = NULL
            ws_release(&out)


cdef class RunScanner(PackingScanner):
    def __init__(self, bytes table):
        self.scanner, self.owner = ws_scan_runs, table
        self.tables = view_struct(table, sizeof(ws_class))

    def covers(self, const uint8_t[::1] data, ints starts, ints ends, allocate):
        """A byte for each string: whether it is one run of the class."""
        cdef ws_slices slices
        view_slices(data, starts, ends, &slices)
        buffers = []
        cdef uint8_t *verdicts = new_buffer(allocate, slices.count, buffers)
        with nogil:
            ws_all_members(slices, (<const ws_class *>self.tables).members, verdicts)
        return buffers[0]

    def uncovered(self, list tokens):
        """The tokens that are not one run of the class. Raises TypeError unless all are `str`."""
        cdef const uint8_t *members = (<const ws_class *>self.tables).members
        cdef Py_ssize_t at, length
        cdef list kept = []
        for token in tokens:
            if type(token) is not str:
                raise TypeError("a token is not a str")
            at, length = 0, PyUnicode_GetLength(token)
            while at < length and ws_has_bit(members, PyUnicode_ReadChar(token, at)):
                at += 1
            if at < length or not length:
                kept.append(token)
        return kept
