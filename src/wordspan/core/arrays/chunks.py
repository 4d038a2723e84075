"""Cutting columns into chunks of about equal size."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wordspan.core.arrays import arrow
from wordspan.core.rows import Cell
from wordspan.core.strings import Array
from wordspan.core.support import limits
from wordspan.kernels import native

# A chunk's first row, and its array in each column.
Numbered: TypeAlias = tuple[int, list[pa.Array]]


def cut_columns(columns: Sequence[pa.ChunkedArray]) -> Iterator[Numbered]:
    first_row = 0
    names = [str(number) for number in range(len(columns))]
    for batch in pa.Table.from_arrays(list(columns), names).to_batches():
        # A dictionary is converted once; plain views are converted chunk by chunk, on threads.
        arrays = [
            arrow.without_views(array) if pa.types.is_dictionary(array.type) else array
            for array in batch.columns
        ]
        for start, end in cut_rows(bytes_before_rows(arrays)):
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
    """As ``cut_columns``, for a list of texts."""
    sizes = np.frombuffer(native.rough_sizes(texts, pa.allocate_buffer), np.int64)
    return ((start, [texts[start:end]]) for start, end in cut_rows(bytes_before(sizes)))


def cut_rows(bytes_before: Array) -> Iterator[tuple[int, int]]:
    """Ranges of rows that are at most a chunk in size, or a single row."""
    cuts, rows = [0], len(bytes_before) - 1
    while (start := cuts[-1]) < rows:
        full = min(int(bytes_before[start]) + limits.CHUNK_BYTES, int(bytes_before[-1]))
        end = int(bytes_before.searchsorted(bytes_before.dtype.type(full), "right")) - 1
        cuts.append(min(max(end, start + 1), start + limits.CHUNK_BYTES))
    return pairwise(cuts)


def bytes_before(sizes: Array) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def bytes_before_rows(arrays: Sequence[pa.Array]) -> Array:
    """Roughly how many bytes of these columns come before each row, and before the end."""
    return sum(map(_bytes_before, arrays[1:]), _bytes_before(arrays[0]))


def _bytes_before(chunk: pa.Array) -> Array:
    """Roughly how many bytes come before each row, and before the end."""
    if chunk.type in (pa.string_view(), pa.binary_view()):
        sizes = arrow.numbers_in(chunk, np.dtype((np.uint32, 4))).reshape(-1, 4)[:, 0]
        return bytes_before(sizes)
    if arrow.is_text(chunk.type):
        return arrow.offsets_of(chunk).astype(np.int64, copy=False)
    if pa.types.is_list(chunk.type) or pa.types.is_large_list(chunk.type):
        return arrow.offsets_of(chunk).astype(np.int64) * 8
    if pa.types.is_dictionary(chunk.type) and len(chunk.dictionary):
        indices = arrow.numbers_in(chunk.indices, str(chunk.type.index_type)).astype(np.int64)
        return bytes_before(np.diff(_bytes_before(chunk.dictionary)).take(indices, mode="clip"))
    return np.arange(len(chunk) + 1, dtype=np.int64) * 8
