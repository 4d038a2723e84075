# Strings as JSON and CSV write them.

cdef extern from "files/quoting.h" nogil:
    size_t ws_quote_json(ws_texts, const int32_t *, size_t, bint, uint8_t *, int32_t *)
    size_t ws_quote_csv(ws_texts, const uint8_t *, const uint8_t *, uint8_t *, int32_t *)


cdef uint8_t *new_text(allocate, int64_t most, list buffers) except? NULL:
    if most > MAX_BYTES:
        raise OverflowError("the strings may not fit 32-bit offsets")
    return new_buffer(allocate, most + WS_COPY_SLACK, buffers)


def quote_json(const uint8_t[::1] data, ints offsets, ints rows, bint as_arrays, allocate):
    cdef ws_texts strings = view_texts(data, offsets)
    check_offsets(rows, strings.rows)
    cdef size_t count = rows.shape[0] - 1, used
    buffers = []
    cdef int32_t *edges = new_ints(allocate, count + 1, buffers)
    cdef uint8_t *to = new_text(allocate, 6 * data.shape[0] + 3 * strings.rows + 2 * count, buffers)
    with nogil:
        used = ws_quote_json(strings, &rows[0], count, as_arrays, to, edges)
    return buffers[0], buffers[1][:used]


def quote_csv(
    const uint8_t[::1] data, ints offsets, const uint8_t[::1] special, const uint8_t[::1] forced,
    allocate,
):
    cdef ws_texts cells = view_texts(data, offsets)
    cdef size_t used
    if special.shape[0] != 256 or <size_t>forced.shape[0] != cells.rows:
        raise ValueError("a flag is needed for each byte value and for each cell")
    buffers = []
    cdef int32_t *edges = new_ints(allocate, cells.rows + 1, buffers)
    cdef uint8_t *to = new_text(allocate, 2 * data.shape[0] + 2 * cells.rows, buffers)
    with nogil:
        used = ws_quote_csv(cells, &special[0], &forced[0], to, edges)
    return buffers[0], buffers[1][:used]
