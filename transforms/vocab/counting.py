"""Counting tokens without making a Python string for each."""

import re
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, Literal, overload

import numpy as np
import pyarrow as pa

from wordspan.columns import conversion
from wordspan.columns.kinds import TEXT, TOKENS, Kinds
from wordspan.columns.strings import Array, Texts, as_ints
from wordspan.core import engine
from wordspan.core.backend import has_kernels
from wordspan.core.base_transform import Transform, as_transform, planner
from wordspan.core.containers import (
    Container,
    holds_arrow_text,
    is_arrow,
    is_instance,
    to_arrow,
    to_list,
)
from wordspan.core.errors import InputTypeError, check_flag, keyword, show
from wordspan.core.executor import thread_count
from wordspan.core.plan import Plan, RowPath, kernel
from wordspan.core.rows import RowFunction, is_null, kind_of_rows, to_plain
from wordspan.io.schema.naming import Names, as_names, find_inputs
from wordspan.kernels import native
from wordspan.transforms.vocab.counts import Counts

_ROWS_JUDGED, _SHARE_OF_ODD_TOKENS = 10_000, 0.2
# A space within, or in a script that has none, punctuation or more letters than a word has.
_SEVERAL_WORDS = re.compile(
    r"\S\s+\S|\w[，。！？、]|[\u4e00-\u9fff]{5}|[\u3041-\u30ff\u4e00-\u9fff]{9}"
    r"|[\u0e00-\u109f\u1780-\u17ff]{13}"
)


@overload
def count_tokens(
    column: Container,
    tokenizer: RowFunction | None = None,
    *,
    threads: int | None = None,
    as_table: Literal[False] = False,
) -> dict[str, int]: ...
@overload
def count_tokens(
    column: Container,
    tokenizer: RowFunction | None = None,
    *,
    threads: int | None = None,
    as_table: bool,
) -> pa.Table: ...
def count_tokens(
    column: Container,
    tokenizer: RowFunction | None = None,
    *,
    threads: int | None = None,
    as_table: bool = False,
) -> dict[str, int] | pa.Table:
    """How often each token occurs, by falling count, ties in code point order.

    Args:
        column: Anything that ``batch`` takes, or a ``Dataset`` of one column.
        tokenizer: Makes tokens of each row. Without one, the column must hold lists of
            tokens, or a single token in each row.
        threads: How many threads may work. The default is all cores.
        as_table: Whether to give an Arrow table, which is made sooner than a large dict.

    Returns:
        A dict from each token to its count, or a table with the columns ``token`` and ``count``.
        Nulls are not counted.

    Example:
        >>> count_tokens(["b a b", None, "c b a"], ws.simple_space_split)
        {'b': 3, 'a': 2, 'c': 1}
        >>> count_tokens([["b", "a", "b"]], as_table=True).to_pydict()
        {'token': ['b', 'a'], 'count': [2, 1]}
    """
    check_flag("as_table", as_table)
    counts = count_in_column(
        column, None if tokenizer is None else as_transform(tokenizer), threads
    )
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


def _unchanged(inputs: Kinds) -> Plan:
    """The plan for a column that holds its tokens already."""
    path = kernel("identity", lambda column: column) if has_kernels() else RowPath("row by row")
    return Plan(inputs, lambda row: row, path, name="count_tokens")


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
        planner(transform) if transform else _unchanged, columns, tally.add, thread_count(threads)
    )
    return tally.ranked()


class Tally:
    """Each thread counts in a table of its own."""

    def __init__(self, are_cut: bool) -> None:
        """``are_cut`` says that the rows come from a tokenizer, and so cannot be whole texts."""
        self._are_cut, self._has_bare_rows = are_cut, False
        self._tables: dict[int, native.Words] = {}
        self._counters: defaultdict[int, Counter[str]] = defaultdict(Counter)

    def add(self, chunk: engine.Chunk, first_row: int) -> None:
        thread = threading.get_ident()
        if isinstance(chunk, engine.Output) and chunk.column.kind in (TEXT, TOKENS):
            column, rows = chunk.finished(), chunk.fallback_rows
            if not column.kind.depth and len(column):
                self._has_bare_rows = True
            tokens = (column.lists.items if column.kind.depth else column).strings
            if thread not in self._tables:
                self._tables[thread] = native.Words()
            self._tables[thread].add(tokens.data, tokens.starts, tokens.ends, pa.allocate_buffer)
        else:
            rows = dict(enumerate(engine.to_values(chunk, first_row)))
        for number, row in rows.items():
            if isinstance(row, str):
                self._has_bare_rows = True
            self._counters[thread].update(_tokens_in_row(row, first_row + number))

    def ranked(self) -> Counts:
        """The last call: it merges the tables into one of them."""
        counts = self._merged_counts()
        if self._has_bare_rows and not self._are_cut:
            _refuse_whole_texts(counts)
        return counts

    def _merged_counts(self) -> Counts:
        if self._tables and not self._counters:
            return Counts.of_strings(*_merged(*self._tables.values()))
        total: Counter[str] = Counter()
        if self._tables:
            tokens, counts = _merged(*self._tables.values())
            total.update(dict(zip(tokens.tolist(), counts.tolist(), strict=True)))
        for counter in self._counters.values():
            total.update(counter)
        return Counts.of_mapping(total)


def _refuse_whole_texts(counts: Counts) -> None:
    """A column of strings may hold a token in each row, as after ``explode``, or else texts."""
    sample = counts[:: len(counts) // _ROWS_JUDGED + 1].as_dict()
    texts = {row: count for row, count in sample.items() if _SEVERAL_WORDS.search(row[:200])}
    if sum(texts.values()) > _SHARE_OF_ODD_TOKENS * sum(sample.values()):
        raise InputTypeError(
            f"the column holds texts, such as {show(next(iter(texts)))}, and each would count as "
            "one token. Tokenize it first, or give count_tokens a " + keyword("tokenizer") + ". "
            "To count whole rows, let that be lambda row: [row]."
        )


def _tokens_in_row(row: Any, number: int) -> list[str]:
    row = to_plain(row)
    tokens = row if isinstance(row, list | tuple) else [row]
    if not all(isinstance(token, str) or is_null(token) for token in tokens):
        raise InputTypeError(
            f"row {number}: {show(row)} is not tokens; count strings or lists of them. "
            "Flatten() turns lists of lists into one list."
        )
    return [token for token in tokens if isinstance(token, str)]


def _merged(first: "native.Words", *others: "native.Words") -> tuple[Texts, Array]:
    """The words of all the tables, and their counts."""
    missing = []
    for other in others:
        data, offsets, counts = other.export()
        words = Texts.of_buffers(offsets, data)
        added = first.add(words.data, words.starts, words.ends, pa.allocate_buffer)  # each once
        missing.append((as_ints(added), np.frombuffer(counts, np.int64) - 1))
    data, offsets, counts = first.export()
    totals = np.frombuffer(counts, np.int64).copy()
    for positions, more in missing:
        totals[positions] += more
    return Texts.of_buffers(offsets, data), totals
