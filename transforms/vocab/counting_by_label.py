"""Counting tokens for each label apart."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from wordspan.columns import arrow, layouts
from wordspan.columns.chunks import cut_columns
from wordspan.columns.kinds import UNKNOWN
from wordspan.columns.strings import Array, Strings
from wordspan.core import engine
from wordspan.core.base_transform import Transform, planner
from wordspan.core.containers import Container, to_arrow
from wordspan.core.errors import ColumnError, DataError, InputTypeError, option, show
from wordspan.core.executor import after_first, thread_count
from wordspan.core.rows import is_null
from wordspan.io.schema.column_choice import find_column, listed
from wordspan.transforms.vocab.counts import Counts
from wordspan.transforms.vocab.tally import Tally, tokens_in, unchanged

_SORTED_BYTES = 2**23  # the more rows are sorted together, the longer one table stays in the cache

Labelled = tuple[pa.ChunkedArray, pa.ChunkedArray]  # rows, and their labels


def labelled_rows(column: Container, by: Container) -> Iterator[Labelled]:
    if hasattr(column, "_batches") != isinstance(by, str):
        fix = "its column's name" if hasattr(column, "_batches") else "the column of labels itself"
        raise InputTypeError(option("by") + f" is {show(by)}; pass {fix}.")
    if not isinstance(by, str):
        rows, labels = to_arrow(column), to_arrow(by)
        if len(rows) != len(labels):
            raise DataError(
                f"there are {len(rows):,} rows and {len(labels):,} labels; pass one each."
            )
        yield rows, labels
        return
    for batch in filter(len, column._batches()):
        label = find_column(by, names := batch.schema.names)
        if len(others := [name for name in names if name != label]) != 1:
            raise ColumnError(f"the columns are {listed(names)}; select the label and one other.")
        yield pa.chunked_array([batch[others[0]]]), pa.chunked_array([batch[label]])


def count_by_label(
    parts: Iterable[Labelled], transform: Transform | None, threads: int | None
) -> dict[Any, Counts]:
    plan_for = planner(transform) if transform else unchanged
    tallies: dict[Any, Tally] = {}

    def chunks() -> Iterator[tuple[int, pa.Array, list[Tally], Array]]:
        done = 0
        for part in parts:
            for first_row, (rows, labels) in cut_columns(part, _SORTED_BYTES):
                values, codes = _coded(labels)
                for value in set(values) - tallies.keys():
                    tallies[value] = Tally(are_cut=transform is not None)
                yield done + first_row, rows, [tallies[value] for value in values], codes
            done += len(part[0])

    def count(chunk: tuple[int, pa.Array, list[Tally], Array]) -> None:
        first_row, rows, own, codes = chunk

        def feed(rows: pa.Array, add: Callable[[engine.Chunk, int], None]) -> None:
            engine.feed_chunks(plan_for, [(first_row, pa.chunked_array([rows]))], add, 1)

        # Sorting the texts by their labels costs less than sorting their tokens.
        order = np.argsort(codes, kind="stable")
        try:
            by_label = layouts.plain(rows).take(arrow.from_numbers(order))
            feed(by_label, lambda tokens, at: _add(own, codes[order[at - first_row :]], tokens, at))
        except Exception:
            feed(rows, Tally(are_cut=True).add)  # in their own order, an error names the right row
            raise

    for _ in after_first(count, chunks(), engine.useful_threads(plan_for, thread_count(threads))):
        pass
    labels = [label for label in tallies if label is not None]
    with suppress(TypeError):
        labels.sort()
    return {label: tallies[label].ranked() for label in labels + [None] * (None in tallies)}


def _coded(labels: pa.Array) -> tuple[list[Any], Array]:
    if pa.types.is_nested(labels.type):
        raise InputTypeError(f"the labels are {labels.type}; give each row one value as its label.")
    coded = arrow.decoded(labels).dictionary_encode(null_encoding="encode")
    values = [None if is_null(value) else value for value in arrow.to_values(coded.dictionary, 0)]
    return values, arrow.numbers_in(coded.indices, np.int32)


def _add(tallies: list[Tally], codes: Array, chunk: engine.Chunk, first_row: int) -> None:
    """The chunk's rows are sorted by their ``codes``, which index ``tallies``."""
    column, rows = tokens_in(chunk, first_row)
    for number, row in rows.items():
        tallies[codes[number]].add_row(row, first_row + number)
    if column is None or not isinstance(chunk, engine.Output):
        return
    is_held = (
        np.ones(len(chunk.column), np.bool_) if chunk.present is None else chunk.present.copy()
    )
    is_held[list(rows)] = False
    edges = codes[: len(is_held)][is_held].searchsorted(np.arange(len(tallies) + 1))
    is_listed = bool(column.kind.depth)
    tokens = (column.lists.items if is_listed else column).strings
    bounds = (column.lists.rows[edges] if is_listed else edges).tolist()
    for code in np.flatnonzero(np.diff(bounds)).tolist():
        own = slice(bounds[code], bounds[code + 1])
        tallies[code].add_tokens(
            Strings(tokens.data, tokens.starts[own], tokens.ends[own]), not is_listed
        )


def table_of(counts: dict[Any, Counts]) -> pa.Table:
    batches = [each.as_batch() for each in counts.values()] or [Counts.of_mapping({}).as_batch()]
    owners = np.repeat(np.arange(len(counts)), list(map(len, counts.values())))
    labels = arrow.from_values(list(counts), UNKNOWN, 0).take(arrow.from_numbers(owners))
    return pa.Table.from_batches(batches).add_column(0, "label", labels)
