# The records of a CSV file.

cdef extern from "files/records.h" nogil:
    ctypedef struct ws_records:
        size_t size
        size_t lines
        size_t rows
        bint joined
    enum: WS_NO_QUOTE
    ws_records ws_plain_records(const uint8_t *, size_t, uint8_t, int, const uint8_t *, bint,
                                int32_t *)


def plain_records(
    const uint8_t[::1] data, uint8_t delimiter, quote, const uint8_t[::1] fillers,
    bint one_column, allocate,
):
    cdef size_t size = data.shape[0]
    cdef int mark = WS_NO_QUOTE
    cdef ws_records found
    if size > <size_t>MAX_BYTES:
        raise OverflowError("the lines do not fit 32-bit numbers")
    if fillers.shape[0] != 256:
        raise ValueError("the table needs an entry for each byte")
    if quote is not None:
        mark = <uint8_t>quote
    buffers = []
    cdef int32_t *starts = <int32_t *>ws_allocate(4 * (size + 1))
    if not starts:
        raise MemoryError
    try:
        with nogil:
            found = ws_plain_records(
                &data[0], size, delimiter, mark, &fillers[0], one_column, starts
            )
        memcpy(new_buffer(allocate, 4 * found.rows + 4, buffers), starts, 4 * found.rows)
        return found.size, found.lines, buffers[0][: 4 * found.rows], found.joined
    finally:
        ws_free(starts)
