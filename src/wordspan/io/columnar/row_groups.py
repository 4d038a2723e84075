"""Reads Parquet's row groups in batches of a bounded size.

pyarrow reads a number of rows, not of bytes. That number aims at the usual size of a batch for
average rows, and is lowered until the largest rows that the file may hold cannot fill memory.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from wordspan.columns.sizes import bytes_before_rows, shares_values
from wordspan.core.forking import cached_property
from wordspan.io import streams
from wordspan.io.schema.selection import Route, Selection

_MOST_ROWS = 2**15
_MOST_BYTES = 32 * 2**20
_FIXED_BYTES = 8  # a number, or the offset of a text
# The index of a file does not tell how a column's bytes are spread over its rows, and a text may be
# stored as its difference from the one before. Large columns are read in few rows at a time.
_FEW_ROWS = 1024
_MOST_DELTA_ROWS = 256


class RowGroups:
    def __init__(self, file: BinaryIO, selection: Selection, metadata: Any = None) -> None:
        self._file = file
        self._parquet = self._open(metadata=metadata)
        self.metadata, self.schema = self._parquet.metadata, self._parquet.schema_arrow
        # A leaf is one stored column: a nested column has one for each of its fields.
        self._paths = [tuple(path) for path in self._parquet.reader.column_paths]
        routes = selection.routes(self.schema)
        starts = {_stored_part(route, self.schema) for route in routes or ()} or {()}
        self._leaves = [
            leaf
            for leaf, path in enumerate(self._paths)
            if any(path[:length] in starts for length in range(len(path) + 1))
        ]
        self._categories = {f.name for f in self.schema if pa.types.is_dictionary(f.type)}

    def _open(self, **options: object) -> pq.ParquetFile:
        return pq.ParquetFile(
            self._file,
            pre_buffer=False,  # without this and a buffer, a whole row group is read at once
            buffer_size=streams.BATCH_BYTES,
            page_checksum_verification=True,
            **options,
        )

    def batches(self, groups: Iterable[int]) -> Iterator[pa.RecordBatch]:
        for group in groups:
            missing = rows = self.metadata.row_group(group).num_rows
            if rows > 0:
                usual, safe = self._rows_per_batch(group)
                batches = self._parquet.reader.iter_batches(safe, [group], self._leaves, False)
                # Joining two dictionaries could reorder their entries.
                can_join = 2 * safe <= usual and not shares_values(self.schema)
                for batch in _joined(batches, usual) if can_join else batches:
                    missing -= len(batch)
                    yield batch
            if missing:
                raise pa.ArrowInvalid(f"only {rows - missing} of a group's {rows} rows were found")

    def sizes(self) -> list[int]:
        """The bytes of each row group, when they are not compressed. Checks the index too."""
        groups = list(map(self.metadata.row_group, range(self.metadata.num_row_groups)))
        if (found := sum(group.num_rows for group in groups)) != self.metadata.num_rows:
            raise pa.ArrowInvalid(f"only {found} of its {self.metadata.num_rows} rows were found")
        return [max(1, group.total_byte_size) for group in groups]

    def end_of_data(self) -> int:
        group, leaf = self.metadata.num_row_groups - 1, len(self._paths) - 1
        if group < 0 or leaf < 0:
            return 0
        column = self._columns(group, [leaf])[leaf]
        return max(0, _start(column) + int(column.total_compressed_size))

    def _columns(self, group: int, leaves: list[int]) -> dict[int, pq.ColumnChunkMetaData]:
        # Asked for a column's damaged metadata, pyarrow aborts the process. Its reader raises an
        # error for the same damage, so that looks first, by reading no rows.
        next(self._parquet.reader.iter_batches(0, [group], leaves, False), None)
        metadata = self.metadata.row_group(group)
        return {leaf: metadata.column(leaf) for leaf in leaves}

    def _rows_per_batch(self, group: int) -> tuple[int, int]:
        """How many rows make a usual batch, and how many are safe to read at once."""
        metadata = self.metadata.row_group(group)
        columns = self._columns(group, self._leaves)
        sizes = {
            leaf: max(column.total_uncompressed_size, _FIXED_BYTES * column.num_values, 1)
            for leaf, column in columns.items()
        }
        usual = streams.BATCH_BYTES * metadata.num_rows // max(1, sum(sizes.values()))
        safe = usual = max(1, min(usual, _MOST_ROWS, metadata.num_rows))
        share = _MOST_BYTES // max(1, len(columns))
        largest_row = 1
        for leaf, column in columns.items():
            is_text = column.physical_type in ("BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY")
            is_list = self.metadata.schema.column(leaf).max_repetition_level > 0
            longest = 0
            # No value is longer than its whole column, which often settles the matter.
            at_most = column.total_uncompressed_size * (column.num_values if is_list else usual)
            if is_text and at_most > share and self._paths[leaf][0] not in self._categories:
                longest = self._longest_repeated(group, leaf, column)
                if "DELTA_BYTE_ARRAY" in column.encodings:
                    safe = min(safe, _MOST_DELTA_ROWS)
            if (is_list or is_text) and sizes[leaf] + longest * column.num_values * is_list > share:
                safe = min(safe, _FEW_ROWS)
            largest_row += longest * -(-max(0, column.num_values) // metadata.num_rows)
        return usual, max(1, min(safe, _MOST_BYTES // largest_row))

    @cached_property
    def _undecoded(self) -> pq.ParquetFile:
        return self._open(metadata=self.metadata, read_dictionary=self._leaves)

    def _longest_repeated(self, group: int, leaf: int, column: pq.ColumnChunkMetaData) -> int:
        """The longest entry of a column's dictionary, which any number of rows may repeat."""
        if not any("DICTIONARY" in encoding for encoding in column.encodings):
            return 0
        if column.physical_type != "BYTE_ARRAY":
            return int(self.metadata.schema.column(leaf).length)
        # The whole dictionary comes with the first value, but not with nulls before that.
        with suppress(pa.ArrowException):
            for rows in (1, _FEW_ROWS):
                for batch in self._undecoded.reader.iter_batches(rows, [group], [leaf], False):
                    array = batch.column(0)
                    while pa.types.is_nested(array.type):
                        array = array.field(0) if pa.types.is_struct(array.type) else array.values
                    if not pa.types.is_dictionary(array.type):
                        return int(column.total_uncompressed_size)
                    if len(array.dictionary):
                        return int(np.diff(bytes_before_rows([array.dictionary])).max())
                    if rows == 1:
                        break
            return 0
        return int(column.total_uncompressed_size)


def _stored_part(route: Route, schema: pa.Schema) -> Route:
    """As much of a route as leads through structs: lists and maps are read whole."""
    type_, length = schema.field(route[0]).type, 1
    while length < len(route) and pa.types.is_struct(type_):
        type_, length = type_.field(route[length]).type, length + 1
    return route[:length]


def _start(column: pq.ColumnChunkMetaData) -> int:
    offsets = (column.dictionary_page_offset, column.data_page_offset)
    return min((offset for offset in offsets if offset and offset > 0), default=0)


def _joined(batches: Iterator[pa.RecordBatch], most_rows: int) -> Iterator[pa.RecordBatch]:
    """Join batches that turned out small, since every later step pays for each batch."""
    held: list[pa.RecordBatch] = []
    size = rows = 0
    for batch in batches:
        batch_size = batch.get_total_buffer_size()
        if held and (size + batch_size > streams.BATCH_BYTES or rows >= most_rows):
            yield pa.concat_batches(held) if len(held) > 1 else held[0]
            held, size, rows = [], 0, 0
        held.append(batch)
        size, rows = size + batch_size, rows + len(batch)
    if held:
        yield pa.concat_batches(held) if len(held) > 1 else held[0]
