"""From record batches to the dicts that a loop sees."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wordspan.columns import arrow
from wordspan.columns.layouts import plain
from wordspan.core import engine
from wordspan.core.errors import DataError
from wordspan.dataset.node import Batches, numbered
from wordspan.dataset.padding import list_lengths
from wordspan.io.schema.schemas import refuse_repeated_names

Element = dict[str, Any]


def elements(batches: Batches, as_arrays: bool) -> Iterator[Element]:
    for first_row, batch in numbered(batches):
        refuse_repeated_names(names := batch.schema.names)
        columns = [
            _arrays(name, column, first_row) if as_arrays else engine.to_values(column, first_row)
            for name, column in zip(names, batch.columns, strict=True)
        ]
        for values in zip(*columns, strict=True):
            yield dict(zip(names, values, strict=True))


def _arrays(name: str, column: pa.Array, first: int) -> Iterator[NDArray[Any]]:
    """One array per element, with an axis for each level of lists."""
    edges = np.arange(len(column) + 1)  # of each element's items, at the current level
    axes, is_ragged, has_null = [], np.zeros(len(column), np.bool_), np.zeros(len(column), np.bool_)
    column = plain(column)
    while True:
        is_numeric = (kind := arrow.kind_of(column.type)) and kind.item != "string"
        valid = arrow.valid_of(column)
        if valid is not None and (
            is_numeric or arrow.is_list(column.type) or column.type == pa.bool_()
        ):
            has_null |= np.diff(_sums(~valid)[edges]) > 0
        if not arrow.is_list(column.type):
            break
        lengths = list_lengths(column) * (True if valid is None else valid)
        axis = np.where(np.diff(edges) > 0, np.append(lengths, 0)[edges[:-1]], 0)
        if len(lengths) and lengths.min() < lengths.max():
            is_ragged |= np.diff(_sums(lengths != np.repeat(axis, np.diff(edges)))[edges]) > 0
        axes.append(axis.tolist())
        edges, column = _sums(lengths)[edges], column.flatten()

    items = _items(column, first)
    for number, (start, end) in enumerate(pairwise(edges.tolist())):
        if has_null[number] or is_ragged[number]:
            problem = (
                "a null, which an array cannot hold. Filter such rows out first"
                if has_null[number]
                else "rows of different lengths. Use padded_batch, or select the other columns"
            )
            raise DataError(f"element {first + number}: column {name!r} has {problem}.")
        yield items[start:end].reshape([axis[number] for axis in axes])


def _sums(values: NDArray[Any]) -> NDArray[np.int64]:
    return np.concatenate([[0], np.cumsum(values, dtype=np.int64)])


def _items(column: pa.Array, first: int) -> NDArray[Any]:
    """Writable. Strings stay Python objects, since ``<U`` drops trailing NULs and wastes memory."""
    kind = arrow.kind_of(column.type)
    if kind and kind.item != "string":
        return arrow.numbers_in(column, kind.item).copy()
    if column.type == pa.bool_():
        return np.array(column.to_pylist(), np.bool_)
    return np.fromiter(arrow.to_values(column, first), object, len(column))
