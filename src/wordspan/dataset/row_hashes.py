"""A 128-bit hash of each row's values, and the set of those that have been seen.

The hash is SHA-256, cut short, so that no text can be written to pass for another. Equal values
have equal hashes whichever Arrow type a batch happens to give them.
"""

from collections.abc import Iterable, Sequence
from hashlib import sha256
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from wordspan.columns import arrow
from wordspan.columns.conversion import list_parts
from wordspan.columns.layouts import plain
from wordspan.columns.strings import Array

_HASH = np.dtype("S16")
_NULL = b"\xff"  # which is neither UTF-8 nor a run of ids
_GROWTH = 8


def row_hashes(columns: Sequence[pa.Array], first_row: int) -> Array:
    each = [[sha256(cell).digest() for cell in _cells(plain(c), first_row)] for c in columns]
    digests = (
        each[0]
        if len(each) == 1
        else [sha256(b"".join(row)).digest() for row in zip(*each, strict=True)]
    )
    return np.frombuffer(b"".join(digests), _HASH)[::2].copy()


def _cells(column: pa.Array, first_row: int) -> Iterable[bytes | memoryview]:
    """Texts and lists of ids are hashed where they lie."""
    if not column.null_count and len(column):
        if arrow.is_text(column.type):
            data = memoryview(column.buffers()[2] or b"")
            return (data[start:end] for start, end in pairwise(arrow.offsets_of(column).tolist()))
        if arrow.is_list(column.type) and column.type.value_type == pa.int32():
            offsets, items = list_parts(column)
            if len(items) and not items.null_count:
                data = arrow.numbers_in(items, np.int32).astype("<i4", copy=False).data
                return (data[start:end] for start, end in pairwise(offsets.tolist()))
    return map(_as_bytes, arrow.to_values(column, first_row))


def _as_bytes(value: Any) -> bytes:
    if isinstance(value, str):
        return value.encode()
    value = _canonical(value)
    if isinstance(value, list) and all(type(n) is int and -(2**31) <= n < 2**31 for n in value):
        return np.array(value, "<i4").tobytes()
    # Its length is odd, so that it equals no run of ids.
    spelt = _NULL + repr(value).encode()
    return spelt if len(spelt) % 2 else spelt + _NULL


def _canonical(value: Any) -> Any:
    """One batch may hold as floats what another holds as integers, or lack a key of a record."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if isinstance(value, dict):
        return {key: _canonical(value[key]) for key in sorted(value) if value[key] is not None}
    return list(map(_canonical, value)) if isinstance(value, list | tuple) else value


class SeenHashes:
    """Sorted arrays, each many times as long as the next, so that there are few to search."""

    def __init__(self) -> None:
        self._runs: list[Array] = []

    def add(self, hashes: Array) -> Array:
        """Gives a mask of those that come here for the first time."""
        new, firsts = np.unique(hashes, return_index=True)
        for run in self._runs:
            is_new = run[np.minimum(run.searchsorted(new), len(run) - 1)] != new
            new, firsts = new[is_new], firsts[is_new]
        while self._runs and len(self._runs[-1]) < _GROWTH * len(new):
            # The longer run grows in place, and merging needs room only for the shorter.
            merged, new = sorted((self._runs.pop(), new), key=len, reverse=True)
            merged.resize(len(merged) + len(new), refcheck=False)
            merged[-len(new) :] = new
            merged.sort(kind="stable")
            new = merged
        self._runs += [new] * bool(len(new))
        mask = np.zeros(len(hashes), np.bool_)
        mask[firsts] = True
        return mask
