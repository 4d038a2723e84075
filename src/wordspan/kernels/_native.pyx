# cython: language_level=3, boundscheck=False, wraparound=False, auto_pickle=False
# cython: freethreading_compatible=True
"""The binding: checks every buffer that a kernel will trust, then calls it without the GIL."""

cimport cython
from cpython.buffer cimport PyBuffer_FillInfo
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t
from libc.string cimport memcpy

cdef extern from "Python.h":
    Py_ssize_t PyUnicode_GetLength(object) except -1
    uint32_t PyUnicode_ReadChar(object, Py_ssize_t) except? 0xFFFFFFFF
    object PyUnicode_FromOrdinal(int)
    object PyUnicode_Substring(object, Py_ssize_t, Py_ssize_t)
    bytes PyUnicode_AsUTF8String(object)
    bytes PyUnicode_AsEncodedString(object, const char *, const char *)
    uint32_t *PyUnicode_AsUCS4(object, uint32_t *, Py_ssize_t, int) except NULL

include "base/columns.pxi"
include "base/layout.pxi"
include "files/quoting.pxi"
include "base/scanner.pxi"
include "base/lists.pxi"
include "base/passages.pxi"
include "patterns/scan.pxi"
include "patterns/search.pxi"
include "chinese/chinese.pxi"
include "segmenter/linear.pxi"
include "words/words.pxi"
include "words/subwords.pxi"
include "files/records.pxi"
include "files/json.pxi"


def available():
    names = []
    while ws_available(len(names)):
        names.append(ws_available(len(names)).name.decode())
    return names


def select(name):
    global ws_active
    ws_active = ws_available(available().index(name))
