"""Running a transform over columns: by its column paths where they can, else by rows."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from wordspan.core import arrow, columns, limits
from wordspan.core.backend import warn_if_kernels_are_missing
from wordspan.core.compose import Compose
from wordspan.core.errors import InputTypeError
from wordspan.core.kinds import Kinds
from wordspan.core.loops import run_rows
from wordspan.core.parallel import ordered_map
from wordspan.core.pieces import bytes_before, cut_columns, cut_rows
from wordspan.core.rows import as_outputs, check_input_count, locate, row_too_large
from wordspan.core.transform import RowByRow, Transform


def useful_threads(transform: Transform, threads: int) -> int:
    """Python code gains nothing from threads, and a user's function may not expect them."""
    return threads if transform._is_columnar() else 1


def map_arrow(
    transform: Transform, inputs: Sequence[pa.ChunkedArray], threads: int, first_row: int = 0
) -> list[pa.ChunkedArray]:
    """Arrow columns in, Arrow columns out. A type that no row has shown yet is ``null``."""

    def run(piece: tuple[int, list[pa.Array]]) -> list[pa.Array]:
        row = first_row + piece[0]
        outputs, kinds = _run_piece(transform, piece[1], row, to_arrow=True)
        return [_to_arrow(output, kinds and kinds[n], row) for n, output in enumerate(outputs)]

    check_input_count(transform, len(inputs))
    if len(inputs[0]) >= limits.LARGE_BATCH_ROWS:
        warn_if_kernels_are_missing()
    results = list(ordered_map(run, cut_columns(inputs), useful_threads(transform, threads)))
    if not results:
        kinds = transform._outputs(*(arrow.kind_of(column.type) for column in inputs))
        return [pa.chunked_array([], arrow.type_of(k) if k else pa.null()) for k in kinds or [None]]
    width = max(map(len, results))
    return [_one_type([_output(arrays, n) for arrays in results]) for n in range(width)]


def map_texts(transform: Transform, texts: list[Any], threads: int) -> list[list[Any]]:
    """A list of texts in, Python lists out, through the column paths."""

    def run(rows: tuple[int, int]) -> list[list[Any]]:
        values = texts[rows[0] : rows[1]]
        try:
            piece = columns.Texts.pack(values)
        except RowByRow:
            return run_rows(transform, [values], rows[0])
        return [to_values(out, rows[0]) for out in _run_piece(transform, [piece], rows[0])[0]]

    sizes = np.array([len(text) if isinstance(text, str) else 0 for text in texts])
    results = list(ordered_map(run, cut_rows(bytes_before(sizes)), threads))
    return [[row for piece in output for row in piece] for output in zip(*results, strict=True)]


def feed_pieces(
    transform: Transform | None,
    inputs: Iterable[tuple[int, pa.ChunkedArray]],
    consume: Callable[[Any, int], None],
    threads: int,
) -> None:
    """Hand each transformed piece and its first row to ``consume``, on the thread that made it."""

    def run(item: tuple[int, list[pa.Array]]) -> None:
        row, arrays = item
        outputs = _run_piece(transform, arrays, row)[0] if transform else arrays
        if len(outputs) != 1:
            raise InputTypeError(f"the transform gives {len(outputs)} columns; one is needed.")
        consume(outputs[0], row)

    pieces = ((first + n, part) for first, column in inputs for n, part in cut_columns([column]))
    for _ in ordered_map(run, pieces, useful_threads(transform, threads) if transform else 1):
        pass


def _run_piece(
    transform: Transform, pieces: Sequence[Any], first_row: int, *, to_arrow: bool = False
) -> tuple[Sequence[Any], Kinds | None]:
    """Give the outputs, as pieces or as Python lists, and their types where known."""
    steps = transform._steps()
    for done, step in enumerate(steps):
        try:
            is_last = to_arrow and done == len(steps) - 1
            pieces = as_outputs((step._last_column if is_last else step._column)(*pieces))
        except (RowByRow, OverflowError):
            rest = Compose(steps[done:]) if steps[done + 1 :] else step
            values = [to_values(piece, first_row) for piece in pieces]
            return run_rows(rest, values, first_row), rest._outputs(*map(columns.kind_of, pieces))
    return pieces, None


def to_values(piece: Any, first_row: int) -> list[Any]:
    if isinstance(piece, pa.Array):
        return arrow.to_values(piece, first_row)
    return piece if isinstance(piece, list) else piece.to_values()


def _to_arrow(piece: Any, kind: Any, first_row: int) -> pa.Array:
    if isinstance(piece, list):
        # After a plain function, a step cannot know whether it will get lists or single values.
        if kind and not isinstance(next((v for v in piece if v is not None), []), list):
            kind = kind._replace(depth=0)
        return arrow.from_values(piece, kind, first_row)
    try:
        return piece if isinstance(piece, pa.Array) else piece.to_arrow()
    except OverflowError:
        error = row_too_large()
        locate(error, first_row)
        raise error from None


def _output(arrays: list[pa.Array], number: int) -> pa.Array:
    if number < len(arrays):
        return arrays[number]
    if arrays[0].null_count == len(arrays[0]):  # null rows do not show how many outputs there are
        return pa.nulls(len(arrays[0]))
    raise InputTypeError("the rows gave different numbers of outputs; give the same for each.")


def _one_type(chunks: list[pa.Array]) -> pa.ChunkedArray:
    types = {chunk.type for chunk in chunks}
    if len(types) > 1:
        try:
            schemas = [pa.schema({"column": type_}) for type_ in types]
            common = pa.unify_schemas(schemas, promote_options="permissive").types[0]
            chunks = [chunk.cast(common) for chunk in chunks]
        except pa.ArrowException:
            raise InputTypeError(
                f"the rows gave values of different types ({', '.join(sorted(map(str, types)))}). "
                "Give every row the same plain type."
            ) from None
    return pa.chunked_array(chunks)
