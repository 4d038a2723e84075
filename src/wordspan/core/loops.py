"""Running a transform over Python lists, a row at a time."""

from collections.abc import Sequence
from typing import Any

from wordspan.core.errors import InputTypeError, show
from wordspan.core.rows import as_outputs, call_plain, locate
from wordspan.core.transform import Transform


def run_rows(transform: Transform, inputs: Sequence[list[Any]], first_row: int) -> list[list[Any]]:
    """One list per input column in, one per output column out."""
    results: list[Any] = []
    function = transform._row
    try:
        for values in zip(*inputs, strict=True):
            results.append(call_plain(transform, function, values))
    except Exception as error:
        locate(error, first_row + len(results))
        raise
    kinds = transform._outputs(*[None] * len(inputs))
    if kinds and len(kinds) == 1:
        return [results]
    first = next((result for result in results if result is not None), None)
    width = len(kinds or as_outputs(first))
    rows = [(None,) * width if result is None else as_outputs(result) for result in results]
    for number, row in enumerate(rows):
        if len(row) != width:
            raise InputTypeError(
                f"row {first_row + number}: {show(results[number])} is {len(row)} output(s), but "
                f"earlier rows gave {width}. A tuple is several outputs; return a list for one."
            )
    return [[row[n] for row in rows] for n in range(width)]
