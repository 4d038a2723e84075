"""Giving a transform fewer rows at a time if its output is much larger than its input.

The growth is measured rather than declared, so this also holds for the user's own functions.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import pyarrow as pa

from wordspan.columns import arrow
from wordspan.columns.sizes import bytes_before_rows
from wordspan.core.engine import in_one_type
from wordspan.core.errors import InputTypeError, message_of
from wordspan.dataset.node import Batches
from wordspan.dataset.row_pool import LARGE_BYTES, PART_BYTES
from wordspan.io.schema.naming import find_inputs

Work = Callable[[pa.RecordBatch, int], list[pa.RecordBatch]]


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
            self._output = self._output / 2 + sum(array.nbytes for array in outputs)
            trusted = _Amount(self._rows * _TRUST, self._size * _TRUST)
        self._trusted = _Amount(*map(max, self._trusted, trusted))


def _has_items(array: pa.Array) -> bool:
    while arrow.is_list(array.type):
        array = array.values
    return bool(array.null_count < len(array))


class Pacer:
    """Runs ``work``, which reads the columns ``inputs`` and writes ``outputs``, on a batch.

    Threads share the gauge without a lock. A lost update changes the size of a part, and no row.
    """

    def __init__(
        self, work: Work, inputs: Sequence[str] | None, outputs: Sequence[str] | None
    ) -> None:
        self._work, self._inputs, self._outputs, self._gauge = work, inputs, outputs, _Gauge()

    def __call__(self, batch: pa.RecordBatch, first_row: int) -> Batches:
        if not len(batch) or not batch.num_columns:
            yield from self._work(batch, first_row)
            return
        names = find_inputs(self._inputs, batch.schema.names)
        outputs, before = self._outputs or names, bytes_before_rows([batch[name] for name in names])
        buffered: list[pa.RecordBatch] = []
        buffered_bytes = buffered_start = end = 0
        while (start := end) < len(batch):
            rest = _Amount(len(batch) - start, int(before[-1] - before[start]))
            rows, size = self._gauge.allowed(rest)
            end = len(batch)
            if rows < rest.rows or size < rest.size:
                fitting = int(before.searchsorted(int(before[start] + size), "right")) - 1
                end = max(min(fitting, start + int(rows)), start + 1)
            mapped = self._work(batch.slice(start, end - start), first_row + start)
            made = [part[name] for part in mapped for name in outputs]
            self._gauge.note(int(before[end] - before[start]), made, len(outputs))
            buffered += mapped
            buffered_bytes += sum(array.nbytes for array in made) if end - start < len(batch) else 0
            if end == len(batch) or buffered_bytes > PART_BYTES // 2:
                # Small parts are joined again, since a stream takes its types from its first batch.
                if len(buffered) > len(mapped) and buffered_bytes <= LARGE_BYTES:
                    buffered = [
                        _joined(
                            buffered, batch[buffered_start:end], outputs, first_row + buffered_start
                        )
                    ]
                yield from buffered
                buffered, buffered_bytes, buffered_start = [], 0, end


def _joined(
    mapped: list[pa.RecordBatch], source: pa.RecordBatch, outputs: Sequence[str], first_row: int
) -> pa.RecordBatch:
    try:
        columns = [
            in_one_type([batch[name] for batch in mapped]).combine_chunks()
            if name in outputs
            else source.column(index)
            for index, name in enumerate(mapped[0].schema.names)
        ]
    except InputTypeError as error:
        rows = f"rows {first_row} to {first_row + len(source) - 1}: "
        raise InputTypeError(rows + message_of(error)) from None
    fields = [f.with_type(c.type) for f, c in zip(mapped[0].schema, columns, strict=True)]
    return pa.RecordBatch.from_arrays(columns, schema=pa.schema(fields, mapped[0].schema.metadata))
