"""Reads JSON Lines and JSON as batches, typed as JSON typed them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import pyarrow as pa

from wordspan.core.arrays.objects import Shape
from wordspan.core.backend import has_kernels
from wordspan.core.errors import did_you_mean, option, warn
from wordspan.core.rows import Cell
from wordspan.files.json_formats import json_spans
from wordspan.files.json_formats.json_columns import (
    Cells,
    declared_column,
    kept_column,
    typed_column,
)
from wordspan.files.json_formats.json_keys import Objects, Selection
from wordspan.files.json_formats.json_layouts import document_items
from wordspan.files.json_formats.json_values import Item, line_items
from wordspan.files.notices import Faults, Tally
from wordspan.files.options import ReadOptions
from wordspan.files.plain_text.text_decoding import Decoder, split_lines
from wordspan.files.row_batches import Rows
from wordspan.files.schema.column_choice import matching_columns
from wordspan.files.storage import streams

_MANY_KEYS = 1000
_SPARSE = 10  # rows that have less than one in so many of the keys are mostly nulls


def read_json_lines(decoder: Decoder, options: ReadOptions) -> Iterator[Rows]:
    """A batch has every key seen so far, so later batches may be wider."""
    builder = _Builder(options, decoder.faults)
    skip = options.skip_rows or 0
    line = 1
    for block in _joined(decoder.blocks()):
        fast = json_spans.split_lines(block) if has_kernels() and line > skip else None
        if fast is not None:
            has_gaps = len(fast.rows) < fast.total
            places = (fast.rows + line).tolist() if has_gaps else range(line, line + fast.total)
            yield builder.batch(Objects(fast.members), places)
            line += fast.total
        else:
            texts = split_lines(decoder.decode(block, line))
            numbered = islice(enumerate(texts, line), max(0, skip + 1 - line), None)
            yield builder.batch_of(list(line_items(numbered, options, decoder.faults)))
            line += len(texts)
    yield builder.batch_of([])
    builder.report()


def read_json(decoder: Decoder, options: ReadOptions) -> Iterator[Rows]:
    """As ``read_json_lines``, for a document in any layout."""
    builder = _Builder(options, decoder.faults)
    yield from map(builder.batch_of, _groups(document_items(decoder, options)))
    builder.report()


def _joined(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """A last line without an end comes alone, but a small file should be typed as a whole."""
    held = b""
    for block in blocks:
        if held and len(held) + len(block) > streams.BATCH_BYTES:
            yield held
            held = b""
        held += block
    yield held


def _groups(items: Iterable[Item]) -> Iterator[list[Item]]:
    group: list[Item] = []
    total = 0
    for item in items:
        group.append(item)
        total += item[2] + 8
        if total >= streams.BATCH_BYTES:
            yield group
            group, total = [], 0
    yield group


class _Builder:
    """Makes one file's batches, and remembers what the earlier ones showed."""

    def __init__(self, options: ReadOptions, faults: Faults) -> None:
        self._options = options
        self._faults = faults
        self._bare_name = options.column_names[0] if options.column_names else "text"
        self._selection = Selection(options.columns, faults.name) if options.columns else None
        self._keys = dict.fromkeys(options.columns or ())
        self._types: dict[str, pa.DataType] = {}
        self._shape = Shape()
        self._not_finite = Tally()
        self._told_of_many_keys = False

    def batch_of(self, items: list[Item]) -> Rows:
        rows: list[Cell] = [
            value if isinstance(value, dict) else {self._bare_name: value} for _, value, _ in items
        ]
        return self.batch(Objects(rows), [line for line, _, _ in items])

    def batch(self, rows: Objects, places: Sequence[int]) -> Rows:
        if not self._selection:
            self._keys.update(dict.fromkeys(rows.names))
            self._tell_of_many_keys(rows, len(places))
        # A declared column exists from the first batch on, even if its key comes late.
        declared = {
            match: type_name
            for name, type_name in (self._options.types or {}).items()
            for match in matching_columns(name, list(self._keys)) or [name]
        }
        columns = {}
        not_finite: set[int] = set()
        for name in {**self._keys, **declared}:
            cells = self._cells(name, rows)
            if cells is None:
                column = pa.nulls(len(places), pa.string() if name in declared else pa.null())
            elif name in declared:
                column = declared_column(cells, declared[name])
            elif self._options.keeps_json:
                column = kept_column(cells, not_finite)
            else:
                column = self._typed(name, cells, places)
            if pa.types.is_null(column.type) and name in self._types:
                column = pa.nulls(len(places), self._types[name])
            columns[name], self._types[name] = column, column.type
        for row in sorted(not_finite):
            self._not_finite.add(places[row])
        if places and not columns:
            columns[self._bare_name] = pa.nulls(len(places))  # a batch with no column has no rows
        return Rows(pa.RecordBatch.from_arrays(list(columns.values()), list(columns)), places)

    def report(self) -> None:
        name = self._faults.name
        self._not_finite.report(name, "JSON has no NaN or infinity; wrote null in", "row")
        if self._selection:
            self._selection.report()
            return
        for key in self._options.types or ():
            if self._keys and not matching_columns(key, list(self._keys)):
                hint = did_you_mean(key, self._keys)
                warn(
                    f"{name}: "
                    + option("types")
                    + f" names {key!r}, but no row has that key.{hint}"
                )

    def _cells(self, name: str, rows: Objects) -> Cells | None:
        if self._selection:
            return self._selection.cells(name, rows) if name in self._keys else None
        return rows.member(name) if name in rows.names else None

    def _typed(self, name: str, cells: Cells, places: Sequence[int]) -> pa.Array:
        def blame(row: int, problem: str) -> Exception:
            return self._faults.error(places[row], problem)

        return typed_column(cells, name, self._shape.inner(name), blame)

    def _tell_of_many_keys(self, rows: Objects, count: int) -> None:
        keys = len(self._keys)
        if self._told_of_many_keys or keys < _MANY_KEYS:
            return
        if rows.count_members() * _SPARSE < keys * count:
            self._told_of_many_keys = True
            warn(
                f"{self._faults.name}: the rows have {keys:,} different keys so far, and each "
                "becomes a column of every row, which takes much time and memory. Name the ones "
                "you need with " + option("columns") + ", or put the others inside one object."
            )
