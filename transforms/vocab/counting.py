"""Counting tokens without making a Python string for each."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal, overload

import numpy as np
import pyarrow as pa

from wordspan.columns import conversion
from wordspan.columns.kinds import TEXT
from wordspan.core import engine
from wordspan.core.base_transform import Transform, as_transform, planner
from wordspan.core.containers import (
    Container,
    holds_arrow_text,
    is_arrow,
    is_instance,
    to_arrow,
    to_list,
)
from wordspan.core.errors import InputTypeError, check_flag, show
from wordspan.core.executor import thread_count
from wordspan.core.rows import RowFunction, kind_of_rows
from wordspan.io.schema.naming import Names, as_names, find_inputs
from wordspan.transforms.vocab.counting_by_label import count_by_label, labelled_rows, table_of
from wordspan.transforms.vocab.counts import Counts
from wordspan.transforms.vocab.tally import Tally, unchanged


@overload
def count_tokens(
    column: Container,
    tokenizer: RowFunction | None = None,
    *,
    by: None = None,
    threads: int | None = None,
    as_table: Literal[False] = False,
) -> dict[str, int]: ...
@overload
def count_tokens(
    column: Container,
    tokenizer: RowFunction | None = None,
    *,
    by: Container,
    threads: int | None = None,
    as_table: Literal[False] = False,
) -> dict[Any, dict[str, int]]: ...
@overload
def count_tokens(
    column: Container,
    tokenizer: RowFunction | None = None,
    *,
    by: Container = None,
    threads: int | None = None,
    as_table: bool,
) -> pa.Table: ...
def count_tokens(
    column: Container,
    tokenizer: RowFunction | None = None,
    *,
    by: Container = None,
    threads: int | None = None,
    as_table: bool = False,
) -> dict[Any, Any] | pa.Table:
    """How often each token occurs, by falling count, ties in code point order.

    Args:
        column: Anything that ``batch`` takes, or a ``Dataset`` of one column.
        tokenizer: Makes tokens of each row. Without one, the column must hold lists of
            tokens, or a single token in each row.
        by: A column with each row's label, to count for each label apart. For a ``Dataset``, it is
            the name of one of its two columns.
        threads: How many threads may work. The default is all cores.
        as_table: Whether to give an Arrow table, which is made sooner than a large dict.

    Returns:
        A dict from each token to its count, or a table with the columns ``token`` and ``count``.
        Nulls are not counted. With ``by``, a dict from each label to such a dict, or a table that
        begins with the column ``label``. Labels are sorted, and a null one comes last.

    Example:
        >>> import wordspan as ws
        >>> ws.count_tokens(["b a b", None, "c b a"], ws.simple_space_split)
        {'b': 3, 'a': 2, 'c': 1}
        >>> ws.count_tokens([["b", "a", "b"]], as_table=True).to_pydict()
        {'token': ['b', 'a'], 'count': [2, 1]}
        >>> ws.count_tokens(["a b", "b", "b"], ws.simple_space_split, by=[1, 0, 1])
        {0: {'b': 1}, 1: {'b': 2, 'a': 1}}
    """
    check_flag("as_table", as_table)
    transform = None if tokenizer is None else as_transform(tokenizer)
    if by is not None:
        each = count_by_label(labelled_rows(column, by), transform, threads)
        return table_of(each) if as_table else {label: c.as_dict() for label, c in each.items()}
    counts = count_in_column(column, transform, threads)
    return pa.Table.from_batches([counts.as_batch()]) if as_table else counts.as_dict()


def count_in_column(
    column: Container, transform: Transform | None = None, threads: int | None = None
) -> Counts:
    if hasattr(column, "_batches"):
        return count_in_dataset(column, None, transform, threads)
    is_pandas = is_instance(column, "pandas", "Series")
    if (is_pandas and not holds_arrow_text(column)) or not (is_pandas or is_arrow(column)):
        rows = to_list(column)
        if transform is None or not (column := _as_arrow_text(rows, transform)):
            tally = Tally(are_cut=transform is not None)
            tally.add(transform.batch(rows, threads=threads) if transform else rows, 0)
            return tally.ranked()
    return _count([(0, to_arrow(column))], transform, threads)


def _as_arrow_text(rows: list[Any], transform: Transform) -> pa.Array | None:
    """The rows as a column, if they are all texts and the transform gains by that."""
    if kind_of_rows(rows)[:2] != TEXT[:2] or not planner(transform)((TEXT,)).allows_threads():
        return None
    texts, valid = conversion.from_rows(rows)
    if texts.fallback is not None and texts.fallback.any():
        return None
    return conversion.to_arrow(texts if valid is None else texts.take(np.flatnonzero(valid)), valid)


def count_in_dataset(
    dataset: Any,
    names: Names | None,
    transform: Transform | None = None,
    threads: int | None = None,
) -> Counts:
    if not hasattr(dataset, "_batches"):
        raise InputTypeError(f"{show(dataset)} is not a wordspan Dataset; use Vocab.from_column.")
    wanted = as_names("columns", names)

    def columns() -> Iterator[tuple[int, pa.ChunkedArray]]:
        first_row = 0
        for batch in dataset._batches():
            for name in find_inputs(wanted, batch.schema.names):
                yield first_row, pa.chunked_array([batch[name]])
            first_row += len(batch)

    return _count(columns(), transform, threads)


def _count(
    columns: Iterable[tuple[int, pa.ChunkedArray]], transform: Transform | None, threads: int | None
) -> Counts:
    tally = Tally(are_cut=transform is not None)
    engine.feed_chunks(
        planner(transform) if transform else unchanged, columns, tally.add, thread_count(threads)
    )
    return tally.ranked()
