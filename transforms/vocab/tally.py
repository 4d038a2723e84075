"""The running count of tokens, which several threads add to."""

import re
import threading
from collections import Counter, defaultdict
from typing import Any

import numpy as np
import pyarrow as pa

from wordspan.columns.kinds import TEXT, TOKENS, Kinds
from wordspan.columns.lists import Column
from wordspan.columns.strings import Array, Strings, Texts, as_ints
from wordspan.core import engine
from wordspan.core.backend import has_kernels
from wordspan.core.errors import InputTypeError, keyword, show
from wordspan.core.plan import Plan, RowPath, kernel
from wordspan.core.rows import is_null, to_plain
from wordspan.kernels import native
from wordspan.transforms.vocab.counts import Counts

_ROWS_JUDGED, _SHARE_OF_ODD_TOKENS = 10_000, 0.2
# A space within, or in a script that has none, punctuation or more letters than a word has.
_SEVERAL_WORDS = re.compile(
    r"\S\s+\S|\w[，。！？、]|[\u4e00-\u9fff]{5}|[\u3041-\u30ff\u4e00-\u9fff]{9}"
    r"|[\u0e00-\u109f\u1780-\u17ff]{13}"
)


def unchanged(inputs: Kinds) -> Plan:
    """The plan for a column that holds its tokens already."""
    path = kernel("identity", lambda column: column) if has_kernels() else RowPath("row by row")
    return Plan(inputs, lambda row: row, path, name="count_tokens")


def tokens_in(chunk: engine.Chunk, first_row: int) -> tuple[Column | None, dict[int, Any]]:
    """The rows that took a column path, and the others by their places in the chunk."""
    if isinstance(chunk, engine.Output) and chunk.column.kind in (TEXT, TOKENS):
        return chunk.finished(), chunk.fallback_rows
    return None, dict(enumerate(engine.to_values(chunk, first_row)))


class Tally:
    """Each thread counts in a table of its own."""

    def __init__(self, are_cut: bool) -> None:
        """``are_cut`` says that the rows come from a tokenizer, and so cannot be whole texts."""
        self._are_cut, self._has_bare_rows = are_cut, False
        self._tables: dict[int, native.Words] = {}
        self._counters: defaultdict[int, Counter[str]] = defaultdict(Counter)

    def add(self, chunk: engine.Chunk, first_row: int) -> None:
        column, rows = tokens_in(chunk, first_row)
        if column is not None:
            tokens = (column.lists.items if column.kind.depth else column).strings
            self.add_tokens(tokens, are_rows=not column.kind.depth)
        for number, row in rows.items():
            self.add_row(row, first_row + number)

    def add_tokens(self, tokens: Strings, are_rows: bool) -> None:
        if are_rows and len(tokens):
            self._has_bare_rows = True
        if (thread := threading.get_ident()) not in self._tables:
            self._tables[thread] = native.Words()
        self._tables[thread].add(tokens.data, tokens.starts, tokens.ends, pa.allocate_buffer)

    def add_row(self, row: Any, number: int) -> None:
        if isinstance(row, str):
            self._has_bare_rows = True
        self._counters[threading.get_ident()].update(_tokens_in_row(row, number))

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
