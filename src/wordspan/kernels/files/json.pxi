# The spans of JSON values, and their text.

from libc.string cimport memchr

cdef extern from "files/json.h" nogil:
    ctypedef struct ws_json_children:
        uint8_t *parent_kinds
        int32_t *firsts
        int32_t *key_starts
        int32_t *key_ends
        int32_t *starts
        int32_t *ends
        uint8_t *kinds
        uint64_t *key_hashes
    bint ws_json_split(ws_slices, ws_json_children)
    void ws_json_unquote(ws_slices, uint8_t *, int32_t *)
    void ws_json_compact(ws_slices, uint8_t *, int32_t *)


def line_spans(const uint8_t[::1] data, allocate):
    """The starts and the ends of the lines, without an LF or a CRLF."""
    cdef size_t size = data.shape[0], count = count_byte(data, ord("\n")), k, at = 0, end
    cdef const uint8_t *found
    if size > <size_t>MAX_BYTES:
        raise OverflowError("the lines do not fit 32-bit offsets")
    count += size and data[size - 1] != b"\n"
    buffers = []
    cdef int32_t *starts = new_ints(allocate, count, buffers)
    cdef int32_t *ends = new_ints(allocate, count, buffers)
    with nogil:
        for k in range(count):
            found = <const uint8_t *>memchr(&data[at], b"\n", size - at)
            end = found - &data[0] if found else size
            starts[k], ends[k] = at, end - (end > at and data[end - 1] == b"\r")
            at = min(end + 1, size)
    return buffers


def json_split(
    const uint8_t[::1] data, const int32_t[::1] starts, const int32_t[::1] ends, allocate
):
    """The buffers of ws_json_children, in its order and with room to spare; None if in doubt."""
    cdef ws_slices slices
    cdef ws_json_children out
    cdef bint is_valid
    cdef int64_t room = view_slices(data, starts, ends, &slices) // 2 + 1
    if 2 * room > MAX_BYTES:
        raise OverflowError("the values do not fit 32-bit offsets")
    buffers = []
    out.parent_kinds = new_buffer(allocate, slices.count + 1, buffers)
    out.firsts = <int32_t *>new_buffer(allocate, 4 * (slices.count + 1), buffers)
    out.key_starts = <int32_t *>new_buffer(allocate, 4 * room, buffers)
    out.key_ends = <int32_t *>new_buffer(allocate, 4 * room, buffers)
    out.starts = <int32_t *>new_buffer(allocate, 4 * room, buffers)
    out.ends = <int32_t *>new_buffer(allocate, 4 * room, buffers)
    out.kinds = new_buffer(allocate, room, buffers)
    out.key_hashes = <uint64_t *>new_buffer(allocate, 8 * room, buffers)
    cdef PyThreadState *state = release_for(2 * room)
    is_valid = ws_json_split(slices, out)
    acquire(state)
    return buffers[:7] if is_valid else None


def json_texts(
    const uint8_t[::1] data, const int32_t[::1] starts, const int32_t[::1] ends, bint unquote,
    allocate,
):
    cdef ws_slices slices
    cdef int64_t total = view_slices(data, starts, ends, &slices)
    if total > MAX_BYTES:
        raise OverflowError("the strings do not fit 32-bit offsets")
    buffers = []
    cdef int32_t *offsets = <int32_t *>new_buffer(allocate, 4 * (slices.count + 1), buffers)
    cdef uint8_t *to = new_buffer(allocate, total + 1, buffers)
    cdef PyThreadState *state = release_for(total)
    if unquote:
        ws_json_unquote(slices, to, offsets)
    else:
        ws_json_compact(slices, to, offsets)
    acquire(state)
    return buffers[0], buffers[1][: offsets[slices.count]]
