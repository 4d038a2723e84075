# Passages of a number of characters.

cdef extern from "base/passages.h" nogil:
    ctypedef struct ws_boundaries:
        const int32_t *rows
        const int32_t *places
    ctypedef struct ws_chunker:
        int32_t size, overlap
        const uint8_t *spaces
        ws_boundaries strong[2]
        uint8_t *left_out
    ws_scanner ws_cut_passages


cdef ws_boundaries view_boundaries(ints rows, ints places, Py_ssize_t row_count) except *:
    common_length((rows.shape[0], row_count + 1))
    check_offsets(rows, places.shape[0])
    return ws_boundaries(&rows[0], &places[0])


def cut_passages(
    data, ints offsets, int32_t size, int32_t overlap, bytes spaces, paragraphs, sentences,
    uint8_t[::1] left_out,
):
    """As `Scanner.column`. A level of boundaries is a pair of its rows and its places."""
    if not 0 <= overlap < size:
        raise ValueError("the overlap must be less than the size")
    cdef Py_ssize_t count = common_length((offsets.shape[0] - 1, left_out.shape[0]))
    cdef ws_chunker chunker
    chunker.size, chunker.overlap, chunker.left_out = size, overlap, &left_out[0]
    chunker.spaces = <const uint8_t *>view_struct(spaces, 0x110000 // 8)
    chunker.strong[0] = view_boundaries(paragraphs[0], paragraphs[1], count)
    chunker.strong[1] = view_boundaries(sentences[0], sentences[1], count)
    cdef Scanner scanner = Scanner.__new__(Scanner)
    scanner.scanner, scanner.tables = ws_cut_passages, &chunker
    return scanner.column(data, offsets)
