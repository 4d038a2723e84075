"""Reads JSON Lines and JSON as batches, typed as JSON typed them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

import pyarrow as pa

from wordspan.columns.python_values import Shape
from wordspan.core.backend import has_kernels
from wordspan.core.errors import ColumnError, did_you_mean, keyword, option
from wordspan.core.limits import MAX_COLUMNS
from wordspan.core.rows import Cell
from wordspan.io import streams
from wordspan.io.decoding import HEAD_BYTES, TextFile, decode, split_lines
from wordspan.io.faults import NOT_FINITE, Faults, Rows
from wordspan.io.json import spans
from wordspan.io.json.columns import declared_column, kept_column, typed_column
from wordspan.io.json.keys import Objects, find_cells, key_paths
from wordspan.io.json.layouts import document_items
from wordspan.io.json.parser import Item, line_items
from wordspan.io.options import ReadOptions
from wordspan.io.schema.column_choice import listed, matching_columns

# Rows that have less than a tenth of the keys are mostly nulls. A table of them is refused past
# the first number of keys, and on the way to JSON they go in batches of about the second.
_SPARSE, _MOST_SPARSE_KEYS, _KEYS_IN_BATCH = 10, 1000, 128


@dataclass
class JsonParser:
    """A batch has the keys of the file's head, and any others that its own rows have."""

    options: ReadOptions
    encoding: str
    types: dict[str, pa.DataType] = field(default_factory=dict)
    shape: Shape = field(default_factory=Shape)
    is_settled: bool = False  # whether the head has been seen

    def parse(self, block: bytes, faults: Faults) -> Iterator[Rows]:
        """Of JSON Lines. What the block shows of keys and types does not outlast it."""
        own = JsonParser(
            self.options, self.encoding, dict(self.types), self.shape.copy(), self.is_settled
        )
        return own.learn(block, faults)

    def learn(self, block: bytes, faults: Faults) -> Iterator[Rows]:
        fast, line = spans.split_lines(block) if has_kernels() else None, faults.line
        if fast and not self._is_sparse(
            rows := Objects(fast.members), len(fast.rows), _KEYS_IN_BATCH
        ):
            has_gaps = len(fast.rows) < fast.total
            places = (fast.rows + line).tolist() if has_gaps else range(line, line + fast.total)
            faults.line += fast.total
            yield self._batch(rows, places, faults)
        else:
            texts = split_lines(decode(block, self.encoding, faults))
            faults.line += len(texts)
            yield from self.batches(
                list(line_items(enumerate(texts, line), self.options, faults)), faults
            )

    def batches(self, items: list[Item], faults: Faults) -> Iterator[Rows]:
        name = self._bare_name
        values: list[Cell] = [row if isinstance(row, dict) else {name: row} for _, row, _ in items]
        rows = Objects(values)
        if self.options.keeps_json and self._is_sparse(rows, len(items), _KEYS_IN_BATCH):
            yield from self.batches(items[: len(items) // 2], faults)
            yield from self.batches(items[len(items) // 2 :], faults)
        else:
            yield self._batch(rows, [line for line, _, _ in items], faults)

    @property
    def _bare_name(self) -> str:
        return self.options.column_names[0] if self.options.column_names else "text"

    def _is_sparse(self, rows: Objects, count: int, least_keys: int) -> bool:
        keys = len(rows.names)
        is_wide = keys >= least_keys and not self.options.columns
        return is_wide and rows.count_members() * _SPARSE < keys * count

    def _batch(self, rows: Objects, places: Sequence[int], faults: Faults) -> Rows:
        options = self.options
        names = list(options.columns or {**self.types, **dict.fromkeys(rows.names)})
        if len(names) > MAX_COLUMNS or self._is_sparse(rows, len(places), _MOST_SPARSE_KEYS):
            raise faults.error(
                places[0],
                f"the rows from here on have {len(names):,} different keys. The limit is "
                f"{MAX_COLUMNS:,} columns, or {_MOST_SPARSE_KEYS:,} if most are null. Name the "
                "ones you need with "
                + option("columns")
                + ", or write JSON Lines, whose rows may vary.",
            )
        # A declared column exists from the first batch on, even if its key comes late.
        declared = {
            match: type_name
            for name, type_name in (options.types or {}).items()
            for match in matching_columns(name, names) or [name]
        }
        if places and not self.is_settled:
            self._check_names(rows, declared, faults.name)
            self.is_settled = True

        def blame(row: int, problem: str) -> Exception:
            return faults.error(places[row], problem)

        columns, not_finite = {}, set[int]()
        for name in dict.fromkeys([*names, *declared]):
            cells = find_cells(name, rows)[0] if options.columns else rows.member(name)
            if name in declared:
                column = declared_column(cells, declared[name])
            elif options.keeps_json:
                column = kept_column(cells, not_finite, keeps_absence=not options.columns)
            else:
                column = typed_column(cells, name, self.shape.inner(name), blame)
            if pa.types.is_null(column.type) and name in self.types:
                column = pa.nulls(len(places), self.types[name])
            columns[name] = column
            if not options.keeps_json or len(self.types) < _KEYS_IN_BATCH:
                self.types[name] = column.type
        if not_finite:
            faults.note(NOT_FINITE, [places[row] for row in not_finite])
        if places and not columns:
            columns[self._bare_name] = pa.nulls(len(places))  # a batch with no column has no rows
        return Rows(pa.RecordBatch.from_arrays(list(columns.values()), list(columns)), places)

    def _check_names(self, head: Objects, declared: dict[str, str], file: str) -> None:
        """A name that the head lacks is mistyped, unless it is declared and like none there."""
        for name in self.options.columns or declared:
            if not find_cells(name, head)[1]:
                hint = did_you_mean(name, keys := list(islice(key_paths(head, name), 1000)))
                if name not in declared or (hint and not self.options.columns):
                    fix = option("columns") + " and " + keyword("types", {name: ...})
                    raise ColumnError(
                        f"{file}: there is no column {name!r} in the first rows; the columns are "
                        f"{listed(keys)}.{hint} If it comes later, name it in both " + fix + "."
                    )


def json_lines_parser(text: TextFile, options: ReadOptions) -> JsonParser:
    parser = JsonParser(options, text.encoding)
    text.end_last_line()
    head = text.head.replace(text.newline, b"\n")
    head = head[: head.rfind(b"\n", 0, HEAD_BYTES + 1) + 1 or head.find(b"\n") + 1]
    if len(head) > streams.BATCH_BYTES or not text.is_whole:  # or else it is the one block
        faults = text.faults
        for _ in parser.learn(head, Faults(faults.name, faults.errors, line=faults.line)):
            pass
    return parser


def read_json(text: TextFile, options: ReadOptions) -> Iterator[Rows]:
    """A document in any layout."""
    parser = JsonParser(options, text.encoding)
    for items in _groups(document_items(text, options)):
        yield from parser.batches(items, text.faults)


def _groups(items: Iterable[Item]) -> Iterator[list[Item]]:
    group: list[Item] = []
    total = 0
    for item in items:
        group.append(item)
        total += item[2] + 8
        if total >= HEAD_BYTES:
            yield group
            group, total = [], 0
    yield group
