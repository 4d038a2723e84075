"""The columns that a file's path gives: ``path_column`` and ``partitions``."""

from collections.abc import Iterator
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from wordspan.core.errors import ColumnError, keyword
from wordspan.core.windows import with_slashes
from wordspan.io import streams
from wordspan.io.faults import Rows
from wordspan.io.options import ReadOptions
from wordspan.io.paths import FoundPath, display_name
from wordspan.io.schema.column_choice import matching_columns

_HIVE_NULL = "__HIVE_DEFAULT_PARTITION__"


class PathColumns:
    def __init__(self, path: FoundPath, options: ReadOptions) -> None:
        self._name, self._path_column = display_name(path), options.path_column
        self.values: dict[str, str | None] = {}
        self.names: list[str] = []  # with the keys that only other files have, which give nulls
        if options.partitions:
            for folder in path.partition_folders():
                key, _, value = folder.partition("=")
                if (key := _unescaped(key)) in self.values:
                    raise ColumnError(
                        f"{self._name} has two folders for {key!r}; rename one, or pass "
                        + keyword("partitions", False)
                        + "."
                    )
                self.values[key] = None if value == _HIVE_NULL else _unescaped(value)
            self.names = list(dict.fromkeys([*map(_unescaped, path.partition_keys), *self.values]))
            if options.columns:
                self.names = [n for n in self.names if matching_columns(n, list(options.columns))]
        if options.path_column:
            if options.path_column in self.names:
                raise self._clash()
            self.values[options.path_column] = with_slashes(path.shown)
            self.names.append(options.path_column)

    def add_to(self, rows: Rows) -> Iterator[Rows]:
        """In smaller batches if need be, since a path can be far longer than its rows."""
        batch, places = rows
        if not self.names or not batch.num_columns:
            yield rows
            return
        present = batch.schema.names
        if self._path_column in present:
            raise self._clash()
        # Polars leaves a partition's column in its files, where it has its true type.
        cells = {key: _encoded(self.values.get(key)) for key in self.names if key not in present}
        row_bytes = 1 + sum(len(cell or b"") for cell in cells.values())
        step = max(1, 4 * streams.BATCH_BYTES // row_bytes)
        for start in range(0, max(1, len(batch)), step):
            part = batch.slice(start, step)
            for name, cell in cells.items():
                part = part.append_column(name, _repeated(cell, len(part)))
            yield Rows(part, places[start : start + step])

    def _clash(self) -> ColumnError:
        return ColumnError(
            f"{self._name} already has a column {self._path_column!r}; pass another name as "
            + keyword("path_column")
            + "."
        )


def _unescaped(text: str) -> str:
    try:
        return unquote(text, errors="strict")
    except UnicodeDecodeError:  # so its percent signs are no escapes
        return text


def _encoded(text: str | None) -> bytes | None:
    """Bytes of a file's name that are not UTF-8 are spelled out, so that names stay distinct."""
    if text is None:
        return None
    return text.encode(errors="surrogateescape").decode(errors="backslashreplace").encode()


def _repeated(cell: bytes | None, count: int) -> pa.Array:
    if cell is None:
        return pa.nulls(count, pa.string())
    offsets = np.arange(count + 1, dtype=np.int32) * np.int32(len(cell))
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(cell * count)]
    return pa.Array.from_buffers(pa.string(), count, buffers)
