# Python's own lists. These loops make objects, so they hold the GIL.

from cpython.list cimport PyList_New
from cpython.ref cimport Py_INCREF, PyObject

cdef extern from "Python.h":
    PyObject *borrow_item "PyList_GetItem"(object, Py_ssize_t) except NULL
    int give_item "PyList_SetItem"(PyObject *, Py_ssize_t, PyObject *) except -1


def pick_lists(list objects not None, const int32_t[::1] positions, const int32_t[::1] rows):
    """List `r` holds the objects at the positions from `rows[r]` to `rows[r + 1]`."""
    cdef Py_ssize_t r, k, count = rows.shape[0] - 1
    cdef PyObject *row
    cdef PyObject *item
    check_offsets(rows, positions.shape[0])
    # Making lists sets off the garbage collector, which visits every item of the new ones. So
    # all are made before any is filled.
    lists = [PyList_New(rows[r + 1] - rows[r]) for r in range(count)]
    for r in range(count):
        row = borrow_item(lists, r)
        for k in range(rows[r], rows[r + 1]):
            item = borrow_item(objects, positions[k])
            Py_INCREF(<object>item)
            give_item(row, k - rows[r], item)
    return lists


def text_lengths(list rows not None, allocate):
    """Each row's number of characters as an int64, or 0 if it is no text."""
    cdef Py_ssize_t k, count = len(rows)
    buffers = []
    cdef int64_t *lengths = <int64_t *>new_buffer(allocate, 8 * count, buffers)
    for k in range(count):
        row = <object>borrow_item(rows, k)
        lengths[k] = PyUnicode_GetLength(row) if isinstance(row, str) else 0
    return buffers[0]
