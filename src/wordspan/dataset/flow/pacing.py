"""Giving a transform fewer rows at a time if its output is much larger than its input.

The growth is measured rather than declared, so this also holds for the user's own functions.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple

import pyarrow as pa

from wordspan.core.arrays import arrow
from wordspan.core.arrays.chunks import bytes_before_rows
from wordspan.core.arrays.layouts import size_of
from wordspan.core.engine import in_one_type
from wordspan.core.errors import InputTypeError, message_of
from wordspan.core.support.parallel import map_on
from wordspan.dataset.flow.moving_rows import LARGE_BYTES, PART_BYTES
from wordspan.dataset.node import Batches
from wordspan.files.schema.naming import find_inputs

Numbered = tuple[int, pa.RecordBatch]
Work = Callable[[Numbered], list[pa.RecordBatch]]


class _Amount(NamedTuple):
    rows: float
    size: float  # in bytes


_FIRST_PART = _Amount(64, 2**10)
_BLIND_PART = _Amount(2**12, 2**16)  # while all results are null or empty, and so show nothing
_TRUST = 64  # a part is at most this many times what has been measured


class _Gauge:
    """How much output the latest rows gave.

    Some steps grow with the number of rows, as padding does, and others with their size, as
    vectors do. A part is kept small by both measures.
    """

    def __init__(self) -> None:
        self._trusted = _FIRST_PART
        self._rows = self._size = self._output = 0.0

    def allowed(self, rest: _Amount) -> _Amount:
        """How much of the rest of a batch to take next."""
        if not self._output:
            return self._trusted
        scale = LARGE_BYTES / self._output
        if rest.rows > self._rows * scale or rest.size > self._size * scale:
            scale = PART_BYTES / self._output
        rows, size = self._trusted
        return _Amount(min(rows, self._rows * scale), min(size, self._size * scale))

    def note(self, size: float, outputs: Sequence[pa.Array], width: int) -> None:
        """``outputs`` has the chunks of ``width`` columns, made from ``size`` bytes of input."""
        trusted = _BLIND_PART
        if any(map(_has_items, outputs)):
            self._rows = self._rows / 2 + sum(len(a) - a.null_count for a in outputs) / width
            self._size = self._size / 2 + size + 1
            self._output = self._output / 2 + sum(size_of(array) for array in outputs)
            trusted = _Amount(self._rows * _TRUST, self._size * _TRUST)
        self._trusted = _Amount(*map(max, self._trusted, trusted))


def _has_items(array: pa.Array) -> bool:
    while arrow.is_list(array.type):
        array = array.values
    return bool(array.null_count < len(array))


class _Part(NamedTuple):
    first_row: int  # of the whole batch
    batch: pa.RecordBatch
    start: int
    end: int
    size: int
    outputs: Sequence[str]


def map_in_parts(
    work: Work,
    batches: Iterator[Numbered],
    inputs: Sequence[str] | None,
    outputs: Sequence[str] | None,
    threads: int,
) -> Batches:
    """``work`` on each batch, in order. It reads the columns ``inputs`` and writes ``outputs``."""
    gauge, under_way = _Gauge(), deque[_Part]()

    def cut(batches: Iterable[Numbered]) -> Iterator[Numbered]:
        for first_row, batch in batches:
            if not len(batch) or not batch.num_columns:
                under_way.append(_Part(first_row, batch, 0, len(batch), 0, ()))
                yield first_row, batch
                continue
            names = find_inputs(inputs, batch.schema.names)
            before, start = bytes_before_rows([batch[name] for name in names]), 0
            while start < len(batch):
                rows, size = gauge.allowed(_Amount(len(batch) - start, before[-1] - before[start]))
                fitting = int(before.searchsorted(int(before[start] + size), "right")) - 1
                end = max(min(fitting, start + int(rows)), start + 1)
                taken = int(before[end] - before[start])
                under_way.append(_Part(first_row, batch, start, end, taken, outputs or names))
                yield first_row + start, batch.slice(start, end - start)
                start = end

    def results() -> Iterator[list[pa.RecordBatch]]:
        # The first batch runs here: it builds the lazy tables once, and small jobs start no thread.
        yield from map(work, cut(batches if threads == 1 else islice(batches, 1)))
        if threads > 1:
            yield from map_on(ThreadPoolExecutor(threads), work, cut(batches), 2 * threads)

    held: list[pa.RecordBatch] = []
    held_bytes = start = 0
    for mapped in results():
        part = under_way.popleft()
        made = [batch[name] for batch in mapped for name in part.outputs]
        if made:
            gauge.note(part.size, made, len(part.outputs))
        start = start if held else part.start
        held += mapped
        held_bytes += sum(size_of(array) for array in made)
        if part.end == len(part.batch) or held_bytes > PART_BYTES // 2:
            # Small parts are joined again, since a stream takes its types from its first batch.
            if len(held) > len(mapped) and held_bytes <= LARGE_BYTES:
                held = [_joined(held, part._replace(start=start))]
            yield from held
            held, held_bytes = [], 0


def _joined(mapped: list[pa.RecordBatch], part: _Part) -> pa.RecordBatch:
    try:
        columns = [
            in_one_type([batch[name] for batch in mapped]).combine_chunks()
            if name in part.outputs
            else part.batch.column(index)[part.start : part.end]
            for index, name in enumerate(mapped[0].schema.names)
        ]
    except InputTypeError as error:
        rows = f"rows {part.first_row + part.start} to {part.first_row + part.end - 1}: "
        raise InputTypeError(rows + message_of(error)) from None
    fields = [f.with_type(c.type) for f, c in zip(mapped[0].schema, columns, strict=True)]
    return pa.RecordBatch.from_arrays(columns, schema=pa.schema(fields, mapped[0].schema.metadata))
