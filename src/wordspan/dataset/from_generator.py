"""Rows from a user's generator, iterable or indexable object."""

import inspect
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import pyarrow as pa

from wordspan.core import limits
from wordspan.core.errors import (
    DataError,
    ExhaustedError,
    InputTypeError,
    check_nesting,
    keyword,
    show,
)
from wordspan.core.rows import is_array, locate
from wordspan.dataset.checkpoint import describe
from wordspan.dataset.from_columns import column_of
from wordspan.dataset.node import Batches, Run, Source
from wordspan.io.schema.column_choice import listed
from wordspan.io.schema.schemas import empty_batch

_MOST_ROWS = 1024


class Generated(Source):
    _last: Iterator[Any] | None = None
    _had_rows = False

    def __init__(self, source: Any, column_names: tuple[str, ...] | None) -> None:
        is_source = callable(source) or isinstance(source, Iterable) or _is_indexable(source)
        if not is_source or isinstance(source, str | bytes | Mapping):
            raise InputTypeError(
                f"the source is {show(source)}; pass a generator function, an iterable or an "
                "indexable object. For a dict of columns, use from_columns."
            )
        self.source, self.column_names = source, column_names

    def _options(self) -> dict[str, object]:
        return {"source": self.source, "column_names": self.column_names}

    @property
    def name(self) -> str:
        return f"the source {getattr(self.source, '__qualname__', type(self.source).__qualname__)}"

    def describe(self) -> Any:
        source = self.source
        size = len(source) if hasattr(source, "__len__") and not inspect.isclass(source) else None
        return ["generator", describe(source), size, self.column_names]

    def _exhausted(self) -> ExhaustedError:
        return ExhaustedError(
            f"{self.name} is exhausted: it was read before, and does not restart. Pass a generator "
            "function (not its result), or an object whose __iter__ starts again."
        )

    def _open(self) -> Iterator[Any]:
        source = self.source
        if inspect.isclass(source) or not (isinstance(source, Iterable) or _is_indexable(source)):
            source = source()
        if not isinstance(source, Iterable) and _is_indexable(source):
            return (source[index] for index in range(len(source)))
        if not isinstance(source, Iterable):
            raise InputTypeError(f"{self.name} returned {show(source)}; it must yield rows.")
        rows = iter(source)
        # Only an __iter__ written in Python can rewind. Others would go on from where they were.
        if rows is self._last and not inspect.isfunction(type(rows).__iter__):
            raise self._exhausted()
        self._last = rows
        return rows

    def _read(self, run: Run) -> Batches:
        rows, names = self._open(), self.column_names
        cells: list[tuple[Any, ...]] = []
        done = size = 0
        while True:
            try:
                row = next(rows)
                names = names or _names_in(row)
                cells.append(_snapshots(_cells_of(row, names)))
            except StopIteration:
                break
            except Exception as error:
                locate(error, done + len(cells))
                if cells:
                    yield _batch(cells, names or (), done)
                raise
            self._had_rows = True
            size += sum(map(_size_of, cells[-1]))
            # Batches start small, so that a slow source soon gives its first rows.
            if len(cells) > min(done, _MOST_ROWS) or size > limits.CHUNK_BYTES:
                yield _batch(cells, names, done)
                cells, done, size = [], done + len(cells), 0
        if cells:
            yield _batch(cells, names or (), done)
        elif not done and self._had_rows:
            raise self._exhausted()
        elif not done:
            yield empty_batch(pa.schema([(name, pa.null()) for name in names or ()]))


def _is_indexable(source: Any) -> bool:
    return hasattr(source, "__getitem__") and hasattr(source, "__len__")


def _names_in(row: Any) -> tuple[str, ...]:
    if not isinstance(row, Mapping) or not row:
        raise DataError(
            f"{show(row)} does not name its columns; pass "
            + keyword("column_names")
            + ", or yield dicts."
        )
    return tuple(row)


def _cells_of(row: Any, names: tuple[str, ...]) -> Iterable[Any]:
    if isinstance(row, Mapping):
        if row.keys() != set(names):
            raise DataError(
                f"it has the keys {show(list(row))}, but the columns are {listed(list(names))}."
            )
        return [row[name] for name in names]
    cells = row if isinstance(row, tuple) or (isinstance(row, list) and len(names) > 1) else (row,)
    if len(cells) != len(names):
        raise DataError(
            f"{show(row)} has {len(cells)} value(s), but the columns are {listed(list(names))}. "
            "Yield a tuple with one value for each."
        )
    return cells


def _snapshots(cells: Iterable[Any]) -> tuple[Any, ...]:
    try:
        return tuple(map(_snapshot, cells))
    except RecursionError:
        check_nesting(cells)
        raise


def _snapshot(cell: Any) -> Any:
    """A source may fill the same list or array again for its next row."""
    if isinstance(cell, list):
        return (
            [_snapshot(item) for item in cell]
            if cell and not isinstance(cell[0], str | int)
            else cell[:]
        )
    if isinstance(cell, dict):
        return {key: _snapshot(item) for key, item in cell.items()}
    if is_array(cell):
        return cell.copy()
    return cell.numpy().copy() if hasattr(cell, "numpy") else cell  # tensors


def _size_of(cell: Any) -> int:
    return (
        int(cell.nbytes)
        if is_array(cell)
        else len(cell)
        if isinstance(cell, str | bytes | list)
        else 8
    )


def _batch(rows: list[tuple[Any, ...]], names: tuple[str, ...], first_row: int) -> pa.RecordBatch:
    cells = zip(names, zip(*rows, strict=True), strict=True)
    return pa.record_batch({n: column_of(n, column, first_row).chunk(0) for n, column in cells})
