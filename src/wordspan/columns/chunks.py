"""Cutting columns into chunks of about equal size."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from wordspan.columns import arrow
from wordspan.columns.sizes import bytes_before, bytes_before_rows
from wordspan.columns.strings import Array
from wordspan.core import limits
from wordspan.core.rows import Cell
from wordspan.kernels import native

# A chunk's first row, and its array in each column.
Numbered: TypeAlias = tuple[int, list[pa.Array]]


def cut_columns(
    columns: Sequence[pa.ChunkedArray], size: int | None = None, first_row: int = 0
) -> Iterator[Numbered]:
    """The rows from ``first_row`` on, in chunks of ``size`` bytes or the usual size."""
    names = [str(number) for number in range(len(columns))]
    for batch in pa.Table.from_arrays(list(columns), names)[first_row:].to_batches():
        # A dictionary is converted once; plain views are converted chunk by chunk, on threads.
        arrays = [
            arrow.without_views(array) if pa.types.is_dictionary(array.type) else array
            for array in batch.columns
        ]
        for start, end in cut_rows(bytes_before_rows(arrays), size):
            yield first_row + start, [array.slice(start, end - start) for array in arrays]
        first_row += len(batch)


def with_short_first(chunks: list[Numbered]) -> list[Numbered]:
    """The first chunk runs before any thread starts, so most of it is left to the threads."""
    if len(chunks) < 3 or not (rows := len(chunks[0][1][0]) // 8):
        return chunks
    first_row, arrays = chunks[0]
    head, rest = [array[:rows] for array in arrays], [array[rows:] for array in arrays]
    return [(first_row, head), (first_row + rows, rest), *chunks[1:]]


def cut_list(texts: list[Cell]) -> Iterator[tuple[int, list[list[Cell]]]]:
    """As ``cut_columns``, for a list of texts, or of chats, whose sizes are not known."""
    if isinstance(next((row for row in texts if row is not None), None), list | np.ndarray):
        return ((start, [texts[start : start + 256]]) for start in range(0, len(texts), 256))
    sizes = np.frombuffer(native.rough_sizes(texts, pa.allocate_buffer), np.int64)
    return ((start, [texts[start:end]]) for start, end in cut_rows(bytes_before(sizes)))


def cut_rows(bytes_before: Array, size: int | None = None) -> Iterator[tuple[int, int]]:
    """Ranges of rows that are at most a chunk in size, or a single row."""
    cuts, rows, size = [0], len(bytes_before) - 1, size or limits.CHUNK_BYTES
    while (start := cuts[-1]) < rows:
        full = min(int(bytes_before[start]) + size, int(bytes_before[-1]))
        end = int(bytes_before.searchsorted(bytes_before.dtype.type(full), "right")) - 1
        cuts.append(min(max(end, start + 1), start + limits.CHUNK_BYTES))
    return pairwise(cuts)
