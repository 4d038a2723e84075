# Checked views of columns, and the loops that copy and recount spans.

cdef extern from "vector/vector.h" nogil:
    ctypedef struct ws_texts:
        const uint8_t *data
        const int32_t *offsets
        size_t rows
    ctypedef struct ws_slices:
        const uint8_t *data
        size_t size
        const int32_t *starts
        const int32_t *ends
        size_t count
    ctypedef struct ws_vector:
        const char *name
        bint (*is_utf8)(ws_texts) noexcept nogil
        int64_t (*measure)(ws_slices) noexcept nogil
    const ws_vector *ws_active
    const ws_vector *ws_available(size_t)
    enum: WS_COPY_SLACK
    bint ws_count_characters(ws_texts, const int32_t *, int32_t *, int32_t *)
    void *ws_allocate(size_t)
    void ws_free(void *)
    ctypedef struct ws_scratch:
        pass
    void ws_own_scratch(ws_scratch *)
    void ws_release_scratch(ws_scratch *)
    size_t ws_split_lines(const uint8_t *, size_t, uint8_t *, int32_t *)
    void ws_gather(ws_slices, uint8_t *, int32_t *)
    int64_t ws_encode(const uint32_t *, size_t, uint8_t *)
    void ws_make_views(ws_slices, uint8_t *)
    size_t ws_join(ws_slices, const int32_t *, size_t, const uint8_t *, size_t, bint,
                   uint8_t *, int32_t *)

cdef int64_t MAX_BYTES = 2**31 - 2**8


cdef int check_offsets(const int32_t[::1] offsets, int64_t limit) except -1:
    cdef Py_ssize_t k, count = offsets.shape[0]
    cdef int falls = 0
    if count == 0 or offsets[0] != 0 or offsets[count - 1] > min(limit, MAX_BYTES):
        raise ValueError("offsets lie outside their buffer")
    for k in range(1, count):
        falls |= offsets[k] < offsets[k - 1]
    if falls:
        raise ValueError("offsets must not fall")
    return 0


cdef ws_texts view_texts(const uint8_t[::1] data, const int32_t[::1] offsets) except *:
    check_offsets(offsets, data.shape[0])
    return ws_texts(&data[0], &offsets[0], offsets.shape[0] - 1)


cdef extern from "Python.h":
    ctypedef struct PyThreadState
    PyThreadState *PyEval_SaveThread()
    void PyEval_RestoreThread(PyThreadState *)


cdef inline PyThreadState *release_for(int64_t size) noexcept:
    """Release the GIL for work on this many bytes, unless getting it back would take longer."""
    return PyEval_SaveThread() if size >= 32768 else NULL


cdef inline void acquire(PyThreadState *state) noexcept:
    if state:
        PyEval_RestoreThread(state)


cdef int64_t view_slices(
    const uint8_t[::1] data, const int32_t[::1] starts, const int32_t[::1] ends, ws_slices *slices
) except -1:
    """Fill in `slices` and give their total size."""
    cdef int64_t total = -1
    cdef PyThreadState *state
    slices[0] = ws_slices(&data[0], data.shape[0], &starts[0], &ends[0], starts.shape[0])
    if starts.shape[0] == ends.shape[0]:
        state = release_for(2 * starts.shape[0])
        total = ws_active.measure(slices[0])
        acquire(state)
    if total < 0:
        raise ValueError("spans lie outside their buffer")
    return total


cdef uint8_t *new_buffer(allocate, int64_t size, list buffers) except? NULL:
    buffers.append(allocate(size))
    cdef uint8_t[::1] view = memoryview(buffers[len(buffers) - 1]).cast("B")
    if view.shape[0] < size:
        raise ValueError("the allocator gave too small a buffer")
    return &view[0]


def is_utf8(const uint8_t[::1] data, const int32_t[::1] offsets):
    cdef ws_texts texts = view_texts(data, offsets)
    cdef PyThreadState *state = release_for(data.shape[0])
    cdef bint valid = ws_active.is_utf8(texts)
    acquire(state)
    return valid != 0


def gather(const uint8_t[::1] data, const int32_t[::1] starts, const int32_t[::1] ends, allocate):
    cdef ws_slices slices
    cdef int64_t total = view_slices(data, starts, ends, &slices)
    if total > MAX_BYTES:
        raise OverflowError("the strings do not fit 32-bit offsets")
    buffers = []
    cdef int32_t *offsets = <int32_t *>new_buffer(allocate, 4 * (slices.count + 1), buffers)
    cdef uint8_t *to = new_buffer(allocate, total + WS_COPY_SLACK, buffers)
    cdef PyThreadState *state = release_for(total + 4 * slices.count)
    ws_gather(slices, to, offsets)
    acquire(state)
    return buffers[0], buffers[1][:total]


def views(const uint8_t[::1] data, const int32_t[::1] starts, const int32_t[::1] ends, allocate):
    cdef ws_slices slices
    view_slices(data, starts, ends, &slices)
    buffers = []
    cdef uint8_t *to = new_buffer(allocate, 16 * slices.count, buffers)
    with nogil:
        ws_make_views(slices, to)
    return buffers[0]


def join(
    const uint8_t[::1] data, const int32_t[::1] starts, const int32_t[::1] ends,
    const int32_t[::1] rows, bytes separator, bint newline, allocate,
):
    cdef ws_slices slices
    cdef int64_t most = view_slices(data, starts, ends, &slices)
    check_offsets(rows, slices.count)
    cdef size_t row_count = rows.shape[0] - 1, separator_size = len(separator), used
    cdef const uint8_t *between = separator
    most += slices.count * separator_size + row_count
    if most > MAX_BYTES:
        raise OverflowError("the strings do not fit 32-bit offsets")
    buffers = []
    cdef int32_t *offsets = <int32_t *>new_buffer(allocate, 4 * (row_count + 1), buffers)
    cdef uint8_t *to = new_buffer(allocate, most + WS_COPY_SLACK, buffers)
    with nogil:
        used = ws_join(slices, &rows[0], row_count, between, separator_size, newline, to, offsets)
    return buffers[0], buffers[1][:used]


cdef class Scratch:
    """Makes this thread keep its working memory to itself. Hold it only in a threading.local."""

    cdef ws_scratch blocks

    def __cinit__(self):
        ws_own_scratch(&self.blocks)

    def __dealloc__(self):
        ws_release_scratch(&self.blocks)


def split_lines(const uint8_t[::1] data, allocate):
    cdef size_t size = data.shape[0], lines
    if size > <size_t>MAX_BYTES:
        raise OverflowError("the lines do not fit 32-bit offsets")
    buffers = []
    cdef uint8_t *to = new_buffer(allocate, size, buffers)
    cdef int32_t *offsets = <int32_t *>ws_allocate(4 * (size + 1))
    if not offsets:
        raise MemoryError
    try:
        with nogil:
            lines = ws_split_lines(&data[0], size, to, offsets)
        memcpy(new_buffer(allocate, 4 * (lines + 1), buffers), offsets, 4 * (lines + 1))
        return buffers[1], buffers[0][: offsets[lines]]
    finally:
        ws_free(offsets)


def strings(const uint8_t[::1] data, const int32_t[::1] starts, const int32_t[::1] ends):
    cdef ws_slices slices
    cdef size_t k
    view_slices(data, starts, ends, &slices)
    return [
        PyUnicode_DecodeUTF8(<char *>slices.data + starts[k], ends[k] - starts[k], NULL)
        for k in range(slices.count)
    ]
