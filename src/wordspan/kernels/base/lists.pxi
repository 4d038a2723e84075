# Python's own lists. These loops make objects, so they hold the GIL.

from cpython.list cimport PyList_New, PyList_SetSlice
from cpython.ref cimport Py_INCREF, PyObject

cdef extern from "Python.h":
    PyObject *borrow_item "PyList_GetItem"(object, Py_ssize_t) except NULL
    int give_item "PyList_SetItem"(object, Py_ssize_t, PyObject *) except -1

cdef extern from "base/compiler.h":
    void WS_PREFETCH_WRITE(const void *)

cdef enum:
    AHEAD = 16  # items; a rare token's object is seldom in the cache, so it is asked for early


def fill_lists(
    list lists not None, list objects not None, const int32_t[::1] positions,
    const int32_t[::1] rows,
):
    """List `r` gets the objects at the positions from `rows[r]` to `rows[r + 1]`."""
    cdef Py_ssize_t r, k, count = positions.shape[0]
    cdef PyObject *coming[AHEAD]
    check_offsets(rows, count)
    for k in range(min(count, AHEAD)):
        coming[k] = borrow_item(objects, positions[k])
    for r in range(rows.shape[0] - 1):
        items = PyList_New(rows[r + 1] - rows[r])
        for k in range(rows[r], rows[r + 1]):
            Py_INCREF(<object>coming[k & (AHEAD - 1)])
            give_item(items, k - rows[r], coming[k & (AHEAD - 1)])
            if k + AHEAD < count:
                coming[k & (AHEAD - 1)] = borrow_item(objects, positions[k + AHEAD])
                WS_PREFETCH_WRITE(coming[k & (AHEAD - 1)])
        PyList_SetSlice(<object>borrow_item(lists, r), 0, 0, items)


def text_lengths(list rows not None, allocate):
    """Each row's number of characters as an int64, or 0 if it is no text."""
    cdef Py_ssize_t k, count = len(rows)
    buffers = []
    cdef int64_t *lengths = <int64_t *>new_buffer(allocate, 8 * count, buffers)
    for k in range(count):
        row = <object>borrow_item(rows, k)
        lengths[k] = PyUnicode_GetLength(row) if isinstance(row, str) else 0
    return buffers[0]
