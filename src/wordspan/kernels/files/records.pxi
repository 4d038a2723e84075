# The records and the cells of a CSV file.

cdef extern from "files/records.h" nogil:
    ctypedef struct ws_dialect:
        uint8_t delimiter
        uint8_t newline
        int quote
        int escape
        bint is_spaced
    ctypedef struct ws_records:
        int32_t *starts
        int32_t *lines
        int32_t *first_cells
        uint8_t *flags
        uint8_t *cells
        int32_t *cell_offsets
    enum: WS_NO_MARK
    size_t ws_count_byte(const uint8_t *, size_t, uint8_t)
    size_t ws_split_records(const uint8_t *, size_t, ws_dialect, bint, ws_records)


def count_byte(const uint8_t[::1] data, uint8_t byte):
    cdef size_t count
    with nogil:
        count = ws_count_byte(&data[0], data.shape[0], byte)
    return count


def split_records(
    const uint8_t[::1] data, bytes delimiter, bytes newline, bytes quote, bytes escape,
    bint is_spaced, bint is_last, bint wants_cells, allocate,
):
    """The number of records, and the buffers of ws_records with room to spare."""
    cdef size_t size = data.shape[0], count
    cdef ws_dialect dialect
    cdef ws_records out
    marks = delimiter + newline + quote + escape
    if len(delimiter) != 1 or newline not in (b"\r", b"\n") or len(quote) > 1 or len(escape) > 1:
        raise ValueError("each mark must be one byte")
    if len(set(marks)) < len(marks) or (size and data[size - 1] != newline[0]):
        raise ValueError("the marks must differ, and the text must end in a line end")
    if size > <size_t>MAX_BYTES:
        raise OverflowError("the records do not fit 32-bit offsets")
    dialect.delimiter, dialect.newline, dialect.is_spaced = delimiter[0], newline[0], is_spaced
    dialect.quote = quote[0] if quote else WS_NO_MARK
    dialect.escape = escape[0] if escape else WS_NO_MARK
    cdef int64_t room = count_byte(data, dialect.newline) + 1
    buffers = []
    out.starts = new_ints(allocate, room, buffers)
    out.lines = new_ints(allocate, room, buffers)
    out.first_cells = new_ints(allocate, room, buffers)
    out.flags = new_buffer(allocate, room, buffers)
    out.cells, out.cell_offsets = NULL, NULL
    if wants_cells:
        out.cell_offsets = new_ints(allocate, room + count_byte(data, dialect.delimiter), buffers)
        out.cells = new_buffer(allocate, size + 1, buffers)
    with nogil:
        count = ws_split_records(&data[0], size, dialect, is_last, out)
    return count, buffers
