# The edges of lists, and the map back to the caller's text.

cdef extern from "base/layout.h" nogil:
    ctypedef struct ws_alignment:
        int32_t *edges
        int32_t *firsts
        int32_t *lasts
        size_t count
    ctypedef struct ws_parts:
        const int32_t *starts
        const int32_t *ends
        const int32_t *sizes
        const int32_t *firsts
        const int32_t *lasts
        size_t count
    void ws_locate(ws_alignment, const int32_t *, const int32_t *, size_t, int32_t *, int32_t *)
    size_t ws_copy_segments(ws_alignment, ws_parts, ws_alignment)
    void ws_ranges(const int32_t *, const int32_t *, size_t, int32_t *)
    void ws_cover(const int32_t *, size_t, const int32_t *, const int32_t *, int32_t *, int32_t *)
    bint ws_positions(ws_texts, const int32_t *, const int32_t *, const int32_t *, bint,
                      int64_t *, int64_t *)

ctypedef const int32_t[::1] ints


cdef Py_ssize_t common_length(tuple lengths) except -1:
    if len(set(lengths)) != 1:
        raise ValueError("the arrays must be of one length")
    return lengths[0]


cdef int32_t *new_ints(allocate, int64_t count, list buffers) except? NULL:
    return <int32_t *>new_buffer(allocate, 4 * count, buffers)


cdef ws_alignment view_alignment(ints edges, ints firsts, ints lasts) except *:
    cdef size_t count = common_length((edges.shape[0], firsts.shape[0], lasts.shape[0]))
    if not count:
        raise ValueError("an alignment needs a segment")
    return ws_alignment(<int32_t *>&edges[0], <int32_t *>&firsts[0], <int32_t *>&lasts[0], count)


def locate(ints edges, ints firsts, ints lasts, ints starts, ints ends, allocate):
    cdef ws_alignment alignment = view_alignment(edges, firsts, lasts)
    cdef size_t count = common_length((starts.shape[0], ends.shape[0]))
    buffers = []
    cdef int32_t *to_starts = new_ints(allocate, count, buffers)
    cdef int32_t *to_ends = new_ints(allocate, count, buffers)
    with nogil:
        ws_locate(alignment, &starts[0], &ends[0], count, to_starts, to_ends)
    return tuple(buffers)


def copy_segments(
    ints edges, ints firsts, ints lasts, ints starts, ints ends, ints sizes, ints part_firsts,
    ints part_lasts, allocate,
):
    cdef ws_alignment alignment = view_alignment(edges, firsts, lasts), out
    cdef size_t count = common_length(
        (starts.shape[0], ends.shape[0], sizes.shape[0], part_firsts.shape[0], part_lasts.shape[0])
    )
    cdef ws_parts parts = ws_parts(
        &starts[0], &ends[0], &sizes[0], &part_firsts[0], &part_lasts[0], count
    )
    # This is room enough unless some text is copied twice, as in overlapping windows.
    cdef size_t made = count + alignment.count
    out.count = 0
    while made > out.count:
        buffers, out.count = [], made
        out.edges = new_ints(allocate, made, buffers)
        out.firsts = new_ints(allocate, made, buffers)
        out.lasts = new_ints(allocate, made, buffers)
        out.edges[0] = out.firsts[0] = out.lasts[0] = 0  # the one segment of an empty text
        with nogil:
            made = max(ws_copy_segments(alignment, parts, out), 1)
    return tuple([buffer[: 4 * made] for buffer in buffers])


def ranges(ints firsts, ints rows, allocate):
    check_offsets(rows, MAX_BYTES)
    cdef size_t count = common_length((firsts.shape[0], rows.shape[0] - 1))
    buffers = []
    cdef int32_t *to = new_ints(allocate, rows[count], buffers)
    with nogil:
        ws_ranges(&firsts[0], &rows[0], count, to)
    return buffers[0]


def cover(ints rows, ints starts, ints ends, allocate):
    check_offsets(rows, common_length((starts.shape[0], ends.shape[0])))
    cdef size_t count = rows.shape[0] - 1
    buffers = []
    cdef int32_t *firsts = new_ints(allocate, count, buffers)
    cdef int32_t *lasts = new_ints(allocate, count, buffers)
    with nogil:
        ws_cover(&rows[0], count, &starts[0], &ends[0], firsts, lasts)
    return tuple(buffers)


def positions(
    const uint8_t[::1] data, ints offsets, ints rows, ints starts, ints ends, bint in_characters,
    allocate,
):
    cdef ws_texts texts = view_texts(data, offsets)
    cdef bint done
    check_offsets(rows, common_length((starts.shape[0], ends.shape[0])))
    cdef int64_t count = rows[common_length((rows.shape[0], offsets.shape[0])) - 1]
    buffers = []
    cdef int64_t *to_starts = <int64_t *>new_buffer(allocate, 8 * count, buffers)
    cdef int64_t *to_ends = <int64_t *>new_buffer(allocate, 8 * count, buffers)
    with nogil:
        done = ws_positions(texts, &rows[0], &starts[0], &ends[0], in_characters, to_starts, to_ends)
    if not done:
        raise MemoryError
    return tuple(buffers)
