"""Runs a plan over columns, a chunk at a time, and gives the results in the order of the rows.

Neighbouring steps that have a column path run together on a chunk, without its nulls. A row that
one of them cannot take falls back alone to their row functions. If a column path raises, the whole
chunk falls back, so the row functions are the one source of errors, and each error knows its row.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import cycle, groupby, islice
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa

from wordspan.columns import arrow, conversion
from wordspan.columns.arrow import Valid
from wordspan.columns.chunks import Numbered, cut_columns, cut_list, with_short_first
from wordspan.columns.items import Item
from wordspan.columns.kinds import UNKNOWN, Kind
from wordspan.columns.lists import Column
from wordspan.columns.python_lists import ListMaker
from wordspan.columns.types import merge_types, widen
from wordspan.core import limits
from wordspan.core.backend import warn_if_kernels_are_missing
from wordspan.core.errors import InputTypeError, warn
from wordspan.core.executor import after_first, ordered_map
from wordspan.core.plan import ColumnPath, Plan, Planner, RowPath, chain
from wordspan.core.rows import Cell, kind_of_rows, locate, row_too_large, run_rows

# The tests set this, so that a column path cannot break and be covered up by the rows.
STRICT = False

_PROMISE_UTF8 = (pa.string(), pa.large_string(), pa.string_view())
_SPARSE = 8  # a result this many times smaller than its text is worth larger chunks
_MOST_SPARSE_CHUNKS = 16  # that become one


class Output(NamedTuple):
    """One output column of a chunk that took a column path."""

    column: Column
    present: Valid  # which of the chunk's rows the column holds; the others are null, or fell back
    fallback_rows: dict[int, Cell]  # these replace what the column holds for their rows

    def finished(self) -> Column:
        """The column without its stand-ins for the rows that fell back."""
        if not self.fallback_rows:
            return self.column
        rows = np.arange(len(self.column)) if self.present is None else np.flatnonzero(self.present)
        return self.column.take(np.flatnonzero(~np.isin(rows, list(self.fallback_rows))))


Chunk: TypeAlias = pa.Array | Output | list[Cell]


def plan_for_arrow(plan_for: Planner, inputs: Iterable[pa.ChunkedArray]) -> Plan:
    return plan_for(tuple(arrow.input_kind(column.type) for column in inputs))


def map_arrow(
    plan_for: Planner, inputs: Sequence[pa.ChunkedArray], threads: int, first_row: int = 0
) -> list[pa.ChunkedArray]:
    """Arrow columns in, Arrow columns out. A type that no row has shown yet is ``null``."""
    plan = plan_for_arrow(plan_for, inputs)
    stages = _stages(plan)

    def run(numbered: Numbered) -> list[pa.Array]:
        row = first_row + numbered[0]
        outputs = _run_chunk(stages, numbered[1], row, for_arrow=True)
        kinds = plan.outputs or (UNKNOWN,) * len(outputs)
        return [_to_arrow(out, kind, row) for out, kind in zip(outputs, kinds, strict=True)]

    if len(inputs[0]) >= limits.LARGE_BATCH_ROWS:
        warn_if_kernels_are_missing()
    threads, results = threads if plan.allows_threads() else 1, list[list[pa.Array]]()
    rest = cut_columns(inputs)
    chunks = list(islice(rest, 3))
    if len(chunks) == 3:
        # The first runs before any thread starts, so that lazy tables are built once.
        first, *chunks = with_short_first(chunks)
        results.append(run(first))
        if _is_sparse(plan, first[1][0], results[0][0]):
            share = max(inputs[0].nbytes // (2 * threads), limits.CHUNK_BYTES)
            size = min(share, _MOST_SPARSE_CHUNKS * limits.CHUNK_BYTES)
            chunks, rest = [], cut_columns(inputs, size, chunks[0][0])
        chunks += rest
    results += ordered_map(run, chunks, threads if results else 1, len(chunks))
    if not results:
        return [pa.chunked_array([], _empty_type(kind)) for kind in plan.outputs or [UNKNOWN]]
    width = max(map(len, results))
    return [in_one_type([_output(arrays, n) for arrays in results]) for n in range(width)]


def _is_sparse(plan: Plan, texts: pa.Array, result: pa.Array) -> bool:
    skips = isinstance(plan.column, ColumnPath) and plan.column.skips_text()
    return skips and result.nbytes * _SPARSE < texts.nbytes


def map_texts(plan: Plan, texts: list[Cell] | pa.ChunkedArray, threads: int) -> list[list[Cell]]:
    """A list or a column of texts in, Python lists out, through the column paths."""
    stages = _stages(plan)

    def run(numbered: tuple[int, Sequence[Chunk]]) -> tuple[int, Sequence[Chunk]]:
        return numbered[0], _run_chunk(stages, numbered[1], numbered[0], for_arrow=False)

    chunks = cut_list(texts) if isinstance(texts, list) else cut_columns([texts])
    # Making objects needs the GIL, so it is all done here, while the threads scan further chunks.
    maker = ListMaker(len(texts))
    results = [
        [to_values(output, first_row, maker) for output in outputs]
        for first_row, outputs in after_first(run, chunks, threads if plan.allows_threads() else 1)
    ]
    outputs: list[list[Cell]] = [[] for _ in range(max(map(len, results)))]
    for lists in results:
        if len(lists) < len(outputs) and any(row is not None for row in lists[0]):
            raise _uneven_outputs()
        for output, rows in zip(outputs, cycle(lists), strict=False):
            output += rows
    return outputs


def feed_chunks(
    plan_for: Planner,
    inputs: Iterable[tuple[int, pa.ChunkedArray]],
    consume: Callable[[Chunk, int], None],
    threads: int,
) -> None:
    """Hand each transformed chunk and its first row to ``consume``, on the thread that made it."""

    def run(numbered: Numbered) -> None:
        stages = _stages(plan_for_arrow(plan_for, numbered[1]))
        outputs = _run_chunk(stages, numbered[1], numbered[0], for_arrow=False)
        if len(outputs) != 1:
            raise InputTypeError(f"the transform gives {len(outputs)} columns; one is needed.")
        consume(outputs[0], numbered[0])

    chunks = ((first + n, part) for first, column in inputs for n, part in cut_columns([column]))
    for _ in after_first(run, chunks, useful_threads(plan_for, threads)):
        pass


def useful_threads(plan_for: Planner, threads: int, inputs: int = 1) -> int:
    """For a stream of chunks, whose types are not yet known."""
    return threads if plan_for((UNKNOWN,) * inputs).allows_threads() else 1


def _stages(plan: Plan) -> list[Plan]:
    """Neighbouring steps that all have a column path, or all have none, as one plan each."""
    runs = [list(run) for _, run in groupby(plan.flat(), lambda s: isinstance(s.column, RowPath))]
    return [plan] if len(runs) == 1 else list(map(chain, runs))


def _run_chunk(
    stages: Sequence[Plan], chunks: Sequence[Chunk], first_row: int, *, for_arrow: bool
) -> Sequence[Chunk]:
    for stage in stages:
        chunks = _run_stage(stage, chunks, first_row, for_arrow and stage is stages[-1])
    return chunks


def _run_stage(
    stage: Plan, chunks: Sequence[Chunk], first_row: int, is_last: bool
) -> Sequence[Chunk]:
    failure = None
    if isinstance(stage.column, ColumnPath) and all(map(_can_be_packed, chunks)):
        try:
            results, present, odd = _run_columns(stage.column, chunks, is_last)
        except (OverflowError, UnicodeEncodeError):
            pass  # a result that only Python can hold: over 2 GiB, or with a lone surrogate
        except MemoryError:
            raise
        except Exception as error:
            failure = error
        else:
            fallback_rows: Sequence[list[Cell]] = [[]] * len(results)
            if odd:
                values = [[_value(chunk, row, first_row) for row in odd] for chunk in chunks]
                fallback_rows = run_rows(
                    stage.row, stage.outputs, values, [first_row + n for n in odd]
                )
            return [
                Output(result, present, dict(zip(odd, rows, strict=True)))
                for result, rows in zip(results, fallback_rows, strict=True)
            ]
    values = [to_values(chunk, first_row) for chunk in chunks]
    numbers = range(first_row, first_row + len(values[0]))
    outputs = run_rows(stage.row, stage.outputs, values, numbers)  # raises, if a row is at fault
    if failure and STRICT:
        raise AssertionError(f"{stage.name} fell back to rows, against its plan") from failure
    if failure:
        warn(
            f"{stage.name} ran row by row, and so slowly, because its column path failed with "
            f"{failure!r}. The results are right."
        )
    return outputs


def _can_be_packed(chunk: Chunk) -> bool:
    if isinstance(chunk, list):
        kind = kind_of_rows(chunk)
        # A text with its tag is a tuple, and would pass for a list of tokens.
        return kind.item == "string" and kind.depth <= 1 and Item not in map(type, chunk)
    return isinstance(chunk, pa.Array) and arrow.kind_of(chunk.type) is not None


def _run_columns(
    path: ColumnPath, chunks: Sequence[Chunk], is_last: bool
) -> tuple[Sequence[Column], Valid, list[int]]:
    """The results, which of the chunk's rows they hold, and the rows that fall back."""
    packed = [
        conversion.from_rows(c) if isinstance(c, list) else conversion.from_arrow(c) for c in chunks
    ]
    columns = [column for column, _ in packed]
    present, odd = None, []
    if any(valid is not None or column.fallback is not None for column, valid in packed):
        valid_rows, marked = np.ones(len(columns[0]), np.bool_), np.zeros(len(columns[0]), np.bool_)
        for column, valid in packed:
            valid_rows &= True if valid is None else valid
            marked |= False if column.fallback is None else column.fallback
        present, odd = valid_rows & ~marked, np.flatnonzero(valid_rows & marked).tolist()
        columns = [column.take(np.flatnonzero(present)) for column in columns]
    if is_last and path.skips_text() and getattr(chunks[0], "type", None) in _PROMISE_UTF8:
        results: Sequence[Column] = [conversion.with_checked_text(path(columns, is_last)[0])]
    else:
        results = path(list(map(conversion.with_checked_text, columns)), is_last)
    if (fallback := results[0].fallback) is not None:
        left = np.flatnonzero(fallback) if present is None else np.flatnonzero(present)[fallback]
        odd = sorted(odd + left.tolist())
    return results, present, odd


def _value(chunk: Chunk, row: int, first_row: int) -> Cell:
    return to_values(chunk[row : row + 1], first_row + row)[0]


def to_values(chunk: Chunk, first_row: int, maker: ListMaker | None = None) -> list[Cell]:
    """A chunk's rows as Python's values. Chunks that have one ``maker`` share their tokens."""
    if isinstance(chunk, list):
        return chunk
    maker = maker or ListMaker()
    if not isinstance(chunk, Output):
        return maker.arrow_rows(chunk) or arrow.to_values(chunk, first_row)
    values = maker.rows_of(chunk.column)
    if chunk.present is not None:
        rest = iter(values)
        values = [next(rest) if is_present else None for is_present in chunk.present.tolist()]
    for row, value in chunk.fallback_rows.items():
        values[row] = value
    return values


def _to_arrow(chunk: Chunk, kind: Kind, first_row: int) -> pa.Array:
    if isinstance(chunk, list):
        if kind.is_open and all(row is None for row in chunk):
            return pa.nulls(len(chunk), _empty_type(kind))
        return arrow.from_values(chunk, kind, first_row)
    try:
        array = conversion.to_arrow(chunk.column, chunk.present)
    except OverflowError:
        error = row_too_large()
        locate(error, first_row)
        raise error from None
    parts: list[pa.Array] = []
    done, kind = 0, chunk.column.kind
    for row, value in chunk.fallback_rows.items():
        parts += array[done:row], arrow.from_values([value], kind, first_row + row)
        done = row + 1
    return pa.concat_arrays([*parts, array[done:]]) if parts else array


def _empty_type(kind: Kind) -> pa.DataType:
    """Where no row shows the depth, numbers are most likely one for each token."""
    if kind.item is None:
        return pa.null()
    is_unsettled = kind.is_open and not kind.depth and kind.item != "string"
    return arrow.type_of(kind.listed() if is_unsettled else kind)


def _output(arrays: list[pa.Array], number: int) -> pa.Array:
    if number < len(arrays):
        return arrays[number]
    if arrays[0].null_count == len(arrays[0]):  # null rows do not show how many outputs there are
        return pa.nulls(len(arrays[0]))
    raise _uneven_outputs()


def _uneven_outputs() -> InputTypeError:
    return InputTypeError("the rows gave different numbers of outputs; give the same for each.")


def in_one_type(chunks: list[pa.Array]) -> pa.ChunkedArray:
    first = chunks[0].type
    if all(chunk.type == first for chunk in chunks):
        return pa.chunked_array(chunks)
    types = list(dict.fromkeys(chunk.type for chunk in chunks if chunk.null_count < len(chunk)))
    common = types[0] if types else first
    for type_ in types:
        if (common := merge_types(common, type_)) is None:
            break
    else:
        with suppress(pa.ArrowException, TypeError, ValueError):
            return pa.chunked_array([widen(chunk, common) for chunk in chunks])
    raise InputTypeError(
        f"the rows gave values of different types ({', '.join(sorted(map(str, types)))}). "
        "Give every row the same plain type."
    )
