# Between columns and Python's own lists. These loops make objects, so they hold the GIL.

from cpython.list cimport PyList_New, PyList_SetSlice
from cpython.ref cimport Py_INCREF, PyObject
from cpython.sequence cimport PySequence_GetItem

cdef extern from "Python.h":
    PyObject *borrow_item "PyList_GetItem"(object, Py_ssize_t) except NULL
    int give_item "PyList_SetItem"(object, Py_ssize_t, PyObject *) except -1

cdef extern from "base/compiler.h":
    void WS_PREFETCH_WRITE(const void *)

cdef enum:
    AHEAD = 128  # items; a rare token's object is seldom in the cache, so it is asked for early
    SHORT_TEXT = 2048  # characters
    MOST_PACKED = 1 << 21  # characters, each of which needs room for four bytes


def fill_lists(
    list lists not None, list objects not None, const int32_t[::1] positions,
    const int32_t[::1] rows,
):
    """List `r` gets the objects at the positions from `rows[r]` to `rows[r + 1]`."""
    cdef Py_ssize_t r, k, at, first = 0, fetched = 0, count = positions.shape[0]
    cdef PyObject *coming[AHEAD]
    check_offsets(rows, count)
    for r in range(rows.shape[0] - 1):
        items = PyList_New(rows[r + 1] - rows[r])
        for k in range(rows[r], rows[r + 1]):
            if k == fetched:
                first, fetched = k, min(k + AHEAD, count)
                for at in range(first, fetched):
                    coming[at - first] = borrow_item(objects, positions[at])
                    WS_PREFETCH_WRITE(coming[at - first])
            Py_INCREF(<object>coming[k - first])
            give_item(items, k - rows[r], coming[k - first])
        PyList_SetSlice(<object>borrow_item(lists, r), 0, 0, items)


def rough_sizes(list rows not None, allocate):
    """Each text's bytes as an int64, if all its characters were like the middle one."""
    cdef Py_ssize_t k, length, count = len(rows)
    cdef uint32_t middle
    buffers = []
    cdef int64_t *sizes = <int64_t *>new_buffer(allocate, 8 * count, buffers)
    for k in range(count):
        row = PySequence_GetItem(rows, k)  # the caller's list, which another thread may change
        length = PyUnicode_GetLength(row) if isinstance(row, str) else 0
        middle = PyUnicode_ReadChar(row, length // 2) if length else 0
        sizes[k] = length * (1 + (middle >= 0x80) + (middle >= 0x800))
    return buffers[0]


cdef int64_t encode_into(text, uint8_t *to) except -1:
    """Give the number of bytes. `to` has room for four a character."""
    cdef uint32_t points[SHORT_TEXT]
    cdef Py_ssize_t length = PyUnicode_GetLength(text)
    cdef int64_t size = -1
    if length <= SHORT_TEXT:  # this spares making and freeing a bytes object
        size = ws_encode(PyUnicode_AsUCS4(text, points, SHORT_TEXT, 0), length, to)
    if size >= 0:
        return size
    cdef bytes encoded = PyUnicode_AsUTF8String(text)  # raises for a lone surrogate
    memcpy(to, <char *>encoded, len(encoded))
    return len(encoded)


def pack(tuple texts not None, allocate):
    """Strings as UTF-8, end to end: their offsets and their bytes. None if they are too large."""
    cdef Py_ssize_t k, count = len(texts)
    cdef int64_t characters = 0, total = 0
    for text in texts:
        characters += PyUnicode_GetLength(text)  # raises unless it is a str
    if characters > MOST_PACKED:
        return None
    buffers = []
    cdef int32_t *offsets = <int32_t *>new_buffer(allocate, 4 * (count + 1), buffers)
    cdef uint8_t *to = <uint8_t *>ws_allocate(4 * characters)
    if not to:
        raise MemoryError
    try:
        offsets[0] = 0
        for k in range(count):
            total += encode_into(texts[k], to + total)
            offsets[k + 1] = <int32_t>total
        return buffers[0], (<char *>to)[:total]
    finally:
        ws_free(to)


def pack_ids(list rows, allocate):
    """Each row's first place and the numbers, as int32. None unless all are lists of such `int`s."""
    cdef int64_t count = 0, at = 0
    cdef Py_ssize_t k
    rows = rows[:]  # a copy, which no other thread can change
    for row in rows:
        if type(row) is not list:
            return None
        count += len(<list>row)
    if count > MAX_BYTES // 4:
        return None
    buffers = []
    cdef int32_t *offsets = <int32_t *>new_buffer(allocate, 4 * (len(rows) + 1), buffers)
    cdef int32_t *ids = <int32_t *>new_buffer(allocate, 4 * count, buffers)
    offsets[0] = 0
    for k in range(len(rows)):
        for number in <list>rows[k]:
            if at == count or type(number) is not int:
                return None
            try:
                ids[at] = number
            except OverflowError:
                return None
            at += 1
        offsets[k + 1] = at
    return buffers[0], buffers[1][: 4 * at]
