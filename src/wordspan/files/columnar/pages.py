"""Reads the sizes of a Parquet column's pages, which pyarrow does not tell.

Each page starts with a header in Thrift's compact encoding; see ``PageHeader`` in parquet.thrift.
"""

from collections.abc import Iterator
from typing import BinaryIO

import pyarrow as pa

_Struct = dict[int, "int | _Struct"]

# The numbers of the header's fields, and of Thrift's types.
_SIZE, _STORED_SIZE, _DATA_PAGE, _DATA_PAGE_V2, _VALUES = 2, 3, 5, 8, 1
_TRUE, _FALSE, _I16, _I32, _I64, _BINARY, _STRUCT = 1, 2, 4, 5, 6, 8, 12
_DEEPEST = 4


def data_pages(file: BinaryIO, start: int, stored_bytes: int) -> Iterator[tuple[int, int]]:
    """The uncompressed size and the number of values of each data page."""
    position = start
    while position < start + stored_bytes:
        file.seek(position)
        header = _struct(file, _DEEPEST)
        position = file.tell() + _count(header, _STORED_SIZE)
        if isinstance(page := header.get(_DATA_PAGE, header.get(_DATA_PAGE_V2)), dict):
            yield _count(header, _SIZE), _count(page, _VALUES)


def _count(struct: _Struct, field: int) -> int:
    if not isinstance(value := struct.get(field), int) or value < 0:
        raise _damaged()
    return value


def _struct(file: BinaryIO, depth: int) -> _Struct:
    """Its numbers and inner structs, by the number of their field."""
    struct: _Struct = {}
    field = 0
    while mark := _byte(file):
        step, kind = divmod(mark, 16)
        field = field + step if step else _signed(file)
        if kind in (_I16, _I32, _I64):
            struct[field] = _signed(file)
        elif kind == _BINARY:
            size = _unsigned(file) % 2**32
            file.seek(file.tell() + size)
        elif kind == _STRUCT and depth:
            struct[field] = _struct(file, depth - 1)
        elif kind not in (_TRUE, _FALSE):
            raise _damaged()
    return struct


def _signed(file: BinaryIO) -> int:
    half, is_negative = divmod(_unsigned(file), 2)
    return ~half if is_negative else half


def _unsigned(file: BinaryIO) -> int:
    number = 0
    for shift in range(0, 63, 7):
        byte = _byte(file)
        number |= (byte & 0x7F) << shift
        if byte < 0x80:
            return number
    raise _damaged()


def _byte(file: BinaryIO) -> int:
    if not (byte := file.read(1)):
        raise _damaged()
    return byte[0]


def _damaged() -> Exception:
    error: Exception = pa.ArrowInvalid("a page's header is damaged")
    return error
