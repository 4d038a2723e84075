"""Making rows shorter or longer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from wordspan.core.containers import is_instance
from wordspan.core.errors import (
    InputTypeError,
    OptionError,
    WordspanError,
    check_count,
    check_flag,
    show,
)
from wordspan.core.kinds import Kind, Kinds
from wordspan.core.rows import is_array, kind_of_array, name_of, to_plain
from wordspan.core.tracing import Traced
from wordspan.core.transform import RowByRow
from wordspan.transforms.numeric import integer_range
from wordspan.transforms.sequences import NOWHERE, SequenceTransform, as_list, is_nested


def _first_item(row: Any) -> Any:
    """The first token or number at any depth, or None."""
    row = to_plain(row)
    if not isinstance(row, list | tuple):
        return row
    return next((item for item in map(_first_item, row) if item is not None), None)


def _holds_numbers(column: Any) -> bool:
    """Whether the first item in a column of Python rows is a number. Iterators are left unread."""
    is_series = is_instance(column, "pandas", "Series")
    if not (isinstance(column, list | tuple) or is_series or (is_array(column) and column.ndim)):
        return False
    items = (_first_item(row) for row in map(to_plain, column) if isinstance(row, list | tuple))
    return type(next((item for item in items if item is not None), None)) in (int, float)


def _fitted(filler: Any, items: list[Any], option: str, transform: object) -> Any:
    """``filler`` in the type of the row's items."""
    sample = _first_item(items)
    if sample is None or type(sample) is type(filler):
        return filler
    if type(sample) is float and type(filler) is int:
        return float(filler)
    if type(sample) is int and type(filler) is float and float in map(type, items):
        return filler
    wanted = {str: "a str", int: "an int", float: "a number"}[type(sample)]
    raise InputTypeError(
        f"{name_of(transform)} has {option}={show(filler)}, but the row holds "
        f"{show(items)}. Pass {wanted}, or move the step to the other side of Lookup."
    )


def _kind_with(filler: Any, kind: Kind | None, option: str) -> Kind | None:
    """The type of rows that ``filler`` was added to."""
    if kind is None or filler is None:
        return kind
    if isinstance(filler, str):
        return Kind("string", kind.depth)
    if "int" in kind.item and isinstance(filler, int):
        if filler not in integer_range(kind.item):
            raise OptionError(
                f"{option} is {filler}, which the rows' type {kind.item} cannot hold. "
                "Choose another value, or a wider type."
            )
    elif "float" not in kind.item:  # only empty rows get here, so the filler's own type is right
        return Kind("int64" if isinstance(filler, int) else "float64", kind.depth)
    return kind


@dataclass(frozen=True)
class Truncate(SequenceTransform):
    """The first ``max_seq_len`` items; in a row of lists, of each list."""

    max_seq_len: int

    _tracks: ClassVar[bool] = True

    def __post_init__(self) -> None:
        self._set(max_seq_len=check_count("max_seq_len", self.max_seq_len))

    def apply(self, items: list[Any]) -> list[Any]:
        items = as_list(items, self)
        return list(map(self.apply, items)) if is_nested(items) else items[: self.max_seq_len]

    def _trace(self, row: Traced) -> Traced:
        items = self.apply(row.value)
        return Traced(items, row.source[: len(items)])

    def _outputs(self, *inputs: Kind | None) -> Kinds:
        return (inputs[0],)

    def _column(self, piece: Any) -> Any:
        from wordspan.core.columns import Lists
        from wordspan.transforms import layout

        lists = Lists.of(piece)
        return layout.heads(lists, lists.lengths().clip(max=layout.wide(self.max_seq_len)))


@dataclass(frozen=True)
class TruncateSequencePair(SequenceTransform):
    """Shorten the longer of two lists until both fit in ``max_length``. The second loses ties.

    >>> TruncateSequencePair(3)([1, 2, 3], [4, 5, 6])
    ([1, 2], [4])
    """

    max_length: int

    def __post_init__(self) -> None:
        self._set(max_length=check_count("max_length", self.max_length, 0))

    def apply(self, *pair: list[Any]) -> tuple[list[Any], list[Any]]:
        if len(pair) != 2:
            raise InputTypeError(
                f"TruncateSequencePair got {len(pair)} input(s); pass two lists, or two columns."
            )
        first, second = (as_list(items, self) for items in pair)
        first = first[: max(self.max_length - len(second), (self.max_length + 1) // 2)]
        return first, second[: self.max_length - len(first)]

    def _outputs(self, *inputs: Kind | None) -> Kinds:
        return inputs if len(inputs) == 2 else (None, None)

    def _column(self, *pieces: Any) -> Any:
        import numpy as np

        from wordspan.core.columns import Lists
        from wordspan.transforms import layout

        if len(pieces) != 2:
            raise RowByRow
        first, second = map(Lists.of, pieces)
        masks = [lists.valid for lists in (first, second) if lists.valid is not None]
        valid = np.logical_and.reduce(masks) if masks else None
        first, second = replace(first, valid=valid), replace(second, valid=valid)
        room = layout.wide(self.max_length)
        kept = np.minimum(first.lengths(), np.maximum(room - second.lengths(), (room + 1) // 2))
        return (
            layout.heads(first, layout.unless_null(first, kept)),
            layout.heads(second, layout.unless_null(second, second.lengths().clip(0, room - kept))),
        )


@dataclass(frozen=True)
class AddToken(SequenceTransform):
    """Put a token or an id at the start or the end; in a row of lists, of each list."""

    token: str | int
    begin: bool = True

    _tracks: ClassVar[bool] = True

    def __post_init__(self) -> None:
        self._set(token=to_plain(self.token))
        if type(self.token) not in (str, int):
            raise InputTypeError(f"token is {show(self.token)}; pass a str, or an int for ids.")
        check_flag("begin", self.begin)

    def _added(self, items: list[Any], item: Any) -> list[Any]:
        return [item, *items] if self.begin else [*items, item]

    def apply(self, items: list[Any]) -> list[Any]:
        items = as_list(items, self)
        if is_nested(items):
            return list(map(self.apply, items))
        return self._added(items, _fitted(self.token, items, "token", self))

    def _trace(self, row: Traced) -> Traced:
        items = self.apply(row.value)
        return Traced(items, row.source if is_nested(items) else self._added(row.source, NOWHERE))

    def _outputs(self, *inputs: Kind | None) -> Kinds:
        return (_kind_with(self.token, inputs[0], "token"),)

    def _column(self, piece: Any) -> Any:
        from wordspan.core.columns import Lists
        from wordspan.transforms import layout

        lists = Lists.of(piece)
        return layout.filled(lists, lists.lengths() + 1, self.token, shift=int(self.begin))


@dataclass(frozen=True)
class PadEnd(SequenceTransform):
    """Pad or cut a row to ``pad_shape``: a length, or one per axis with None for "as it is".

    ``pad_value`` defaults to ``""`` for tokens and 0 for numbers.

    >>> PadEnd(3, -1)([7])
    [7, -1, -1]
    """

    pad_shape: int | Sequence[int | None]
    pad_value: str | int | float | None = None

    _tracks: ClassVar[bool] = True

    def __post_init__(self) -> None:
        given = to_plain(self.pad_shape)
        sizes = given if isinstance(given, list | tuple) else [check_count("pad_shape", given)]
        shape = tuple(None if size is None else check_count("pad_shape", size) for size in sizes)
        self._set(pad_shape=shape, pad_value=to_plain(self.pad_value))
        if not shape:
            raise OptionError("pad_shape is empty; pass a length, such as 128.")
        if self.pad_value is not None and type(self.pad_value) not in (str, int, float):
            raise InputTypeError(f"pad_value is {show(self.pad_value)}; pass a str or a number.")

    @property
    def _shape(self) -> tuple[int | None, ...]:
        assert isinstance(self.pad_shape, tuple)
        return self.pad_shape

    def apply(self, items: list[Any]) -> list[Any]:
        items = as_list(items, self)
        if self.pad_value is not None:
            return self._padded(items, 0, _fitted(self.pad_value, items, "pad_value", self))
        sample = _first_item(items)
        return self._padded(items, 0, "" if sample is None else type(sample)())

    def _padded(self, items: list[Any], axis: int, filler: Any) -> list[Any]:
        is_last = axis == len(self._shape) - 1
        if items and is_nested(items) == is_last:
            raise InputTypeError(
                f"pad_shape is {list(self._shape)}, but axis {axis} of the row holds "
                f"{show(items)}. Give one size per axis, with None for an axis to leave alone."
            )
        size = self._shape[axis] or len(items)
        items = items[:size]
        if is_last:
            return items + [filler] * (size - len(items))
        lists = [self._padded(inner, axis + 1, filler) for inner in items]
        model = lists[0] if lists else self._padded([], axis + 1, filler)
        return lists + [_blank(model, filler) for _ in range(size - len(lists))]

    def _trace(self, row: Traced) -> Traced:
        items = self.apply(row.value)
        return Traced(items, (row.source + [NOWHERE] * len(items))[: len(items)])

    def _outputs(self, *inputs: Kind | None) -> Kinds:
        kind = _kind_with(self.pad_value, inputs[0], "pad_value")
        return (kind and Kind(kind.item, len(self._shape)),)

    # An empty list does not show whether "" or 0 pads it, so the type is taken from around it.

    def _for_inputs(self, *inputs: Kind | None) -> "PadEnd":
        """The same step, with the default ``pad_value`` settled by the input's type."""
        kind = inputs[0] if inputs else None
        if self.pad_value is not None or kind is None or kind.item == "string":
            return self
        return replace(self, pad_value=0.0 if "float" in kind.item else 0)

    def __call__(self, *values: Any) -> Any:
        return SequenceTransform.__call__(self._for_inputs(*map(kind_of_array, values)), *values)

    def reference(self, *values: Any) -> Any:
        return SequenceTransform.reference(self._for_inputs(*map(kind_of_array, values)), *values)

    def batch(self, *columns: Any, threads: int | None = None) -> Any:
        holds_numbers = self.pad_value is None and columns and _holds_numbers(columns[0])
        step = replace(self, pad_value=0) if holds_numbers else self
        return SequenceTransform.batch(step, *columns, threads=threads)

    def _column(self, piece: Any) -> Any:
        import numpy as np

        from wordspan.core.columns import Lists, kind_of
        from wordspan.transforms import layout

        step = self._for_inputs(kind_of(piece))
        try:
            lists = Lists.of(piece)
        except RowByRow:
            if step is self:
                raise
            return step._by_rows(piece)
        if len(self._shape) > 1:
            return step._by_rows(piece)
        size = self._shape[0]
        counts = np.full(len(lists), layout.wide(size)) if size else lists.lengths()
        return layout.filled(lists, counts, "" if step.pad_value is None else step.pad_value)

    def _by_rows(self, piece: Any) -> Any:
        """Row by row, where the engine's own loop would not know the column's type."""
        from wordspan.core import arrow, columns, engine, loops

        try:
            [rows] = loops.run_rows(self, [engine.to_values(piece, 0)], 0)
            return arrow.from_values(rows, self._outputs(columns.kind_of(piece))[0], 0)
        except WordspanError:
            raise RowByRow from None  # the engine knows the row's number


def _blank(model: Any, filler: Any) -> Any:
    return [_blank(item, filler) for item in model] if isinstance(model, list) else filler
