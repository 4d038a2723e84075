"""Making rows shorter or longer."""

from __future__ import annotations

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from wordspan.columns.items import Item
from wordspan.columns.kinds import UNKNOWN, Kind
from wordspan.columns.lists import Column, Columns, Lists
from wordspan.columns.strings import (
    Array,
)
from wordspan.core.backend import backend
from wordspan.core.base_transform import Transform
from wordspan.core.context import id_source, with_options
from wordspan.core.errors import (
    InputTypeError,
    OptionError,
    check_count,
    check_flag,
    keyword,
    option,
    show,
)
from wordspan.core.imports import np
from wordspan.core.limits import MAX_NESTING, MAX_ROW_BYTES, MAX_ROW_ITEMS
from wordspan.core.plan import ColumnPath, Mismatch, Plan, Request, kernel
from wordspan.core.rows import Cell, name_of, to_plain
from wordspan.core.values import set_options
from wordspan.transforms.sequences import filling
from wordspan.transforms.sequences.numeric import integer_range
from wordspan.transforms.sequences.plans import ARRAYS, as_list, is_nested, list_plan, on_lists


def _first_item(row: Cell) -> Cell:
    """The first token or number at any depth, or None."""
    row = to_plain(row)
    if not isinstance(row, list | tuple):
        return row
    return next((item for item in map(_first_item, row) if item is not None), None)


def _fitted(filler: Cell, items: list[Cell], name: str, transform: object) -> Cell:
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
        f"{name_of(transform)} has {name}={show(filler)}, but the row holds "
        f"{show(items)}. Pass {wanted}, or move the step to the other side of Lookup."
    )


def _kind_with(filler: Cell, kind: Kind, name: str) -> Kind:
    """The kind of rows that ``filler`` was added to."""
    own = {str: "string", int: "int64", float: "float64"}[type(filler)]
    if kind.item is None:
        return kind._replace(item="string") if own == "string" else kind
    if "int" in kind.item and own == "int64":
        if filler not in integer_range(kind.item):
            raise OptionError(
                option(name) + f" is {filler}, which the rows' type {kind.item} cannot hold. "
                "Choose another value, or a wider type."
            )
    elif own != kind.item and (own == "string" or "float" not in kind.item):
        if not kind.is_open:
            raise Mismatch(
                f"has {name}={show(filler)}. Give it the items' type, or move the step to the "
                "other side of Lookup."
            )
        return kind._replace(item=None)
    return kind


def _check_filler(name: str, filler: object) -> None:
    if isinstance(filler, int) and abs(filler) > sys.float_info.max:
        raise OptionError(
            option(name) + f" is {show(filler)}, which no type of number holds. Pass a smaller one."
        )


def _in_type_of(kind: Kind, filler: Cell) -> Cell:
    is_float = not kind.is_open and "float" in (kind.item or "")
    return float(filler) if is_float else filler


@dataclass(frozen=True)
class Truncate(Transform):
    """The first ``max_seq_len`` items; in a row of lists, of each list.

    Args:
        max_seq_len: The most items that a list keeps.

    Returns:
        A transform of a list of tokens or numbers.

    Example:
        >>> import wordspan as ws
        >>> ws.Truncate(2)(["to", "be", "or"])
        ['to', 'be']
    """

    max_seq_len: int

    def __post_init__(self) -> None:
        set_options(self, max_seq_len=check_count("max_seq_len", self.max_seq_len))

    def apply(self, items: list[Cell]) -> list[Cell]:
        truncated: list[Cell] = on_lists(self.__head)(items)
        return truncated

    def __head(self, items: Cell) -> list[Cell]:
        return as_list(items, self)[: self.max_seq_len]

    def __wordspan_plan__(self, request: Request) -> Plan:
        kind, most = request.expect("any", 1), min(self.max_seq_len, MAX_ROW_BYTES)
        return list_plan(
            kind,
            kind,
            self.__head,
            lambda items: items[:most],
            lambda lists: _heads(lists, lists.lengths().clip(max=most)),
        )


def _heads(lists: Lists, counts: Array) -> Lists:
    """The first ``counts[n]`` items of each list, which has at least that many."""
    return lists if counts.sum() == len(lists.items) else lists.runs(lists.rows[:-1], counts)


@dataclass(frozen=True)
class TruncateSequencePair(Transform):
    """Shorten the longer of two lists until both fit in ``max_length``. The second loses ties.

    Args:
        max_length: The most items that the two lists keep together.

    Returns:
        A transform with two inputs and two outputs. It has no offsets.

    Example:
        >>> import wordspan as ws
        >>> ws.TruncateSequencePair(3)([1, 2, 3], [4, 5, 6])
        ([1, 2], [4])
    """

    max_length: int

    __wordspan_outputs__ = ("first", "second")

    def __post_init__(self) -> None:
        set_options(self, max_length=check_count("max_length", self.max_length, 0))

    def apply(self, *pair: list[Cell]) -> tuple[list[Cell], list[Cell]]:
        if len(pair) != 2:
            raise InputTypeError(
                f"TruncateSequencePair got {len(pair)} input(s); pass two lists, or two columns."
            )
        first, second = (as_list(items, self) for items in pair)
        first = first[: max(self.max_length - len(second), (self.max_length + 1) // 2)]
        return first, second[: self.max_length - len(first)]

    def __wordspan_plan__(self, request: Request) -> Plan:
        def run(columns: Columns) -> Columns:
            first, second = (column.lists for column in columns)
            room = np.int64(min(self.max_length, 2 * MAX_ROW_BYTES))
            kept = np.minimum(first.lengths(), np.maximum(room - second.lengths(), (room + 1) // 2))
            rest = second.lengths().clip(0, room - kept)
            return [Column(_heads(first, kept)), Column(_heads(second, rest))]

        inputs = request.inputs
        if len(inputs) == 2:
            kinds = tuple(Request((kind,), request.kernels).expect("any", 1) for kind in inputs)
        elif len(inputs) == 1 and not (inputs[0].is_open or inputs[0].tagged):
            raise Mismatch("takes two lists. Pass two, or use Truncate for one.")
        else:  # a function before it may yet give two
            kinds = UNKNOWN, UNKNOWN
        return Plan(kinds, self.apply, ColumnPath(run, lambda: f"{ARRAYS} kernel ({backend()})"))


@dataclass(frozen=True)
class AddToken(Transform):
    """Put a token or an id at the start or the end; in a row of lists, of each list.

    Args:
        token: A ``str`` for lists of tokens, or an ``int`` for lists of ids.
        begin: Whether it goes first, and not last.

    Returns:
        A transform of a list. What it adds has the span (-1, -1) and the tag ``""``.

    Example:
        >>> import wordspan as ws
        >>> ws.AddToken("</s>", begin=False)(["to", "be"])
        ['to', 'be', '</s>']
    """

    token: str | int
    begin: bool = True

    def __post_init__(self) -> None:
        set_options(self, token=to_plain(self.token))
        if type(self.token) not in (str, int):
            raise InputTypeError(f"token is {show(self.token)}; pass a str, or an int for ids.")
        _check_filler("token", self.token)
        check_flag("begin", self.begin)

    def apply(self, items: list[Cell]) -> list[Cell]:
        longer: list[Cell] = on_lists(self.__with_token)(items)
        return longer

    def __with_token(self, row: Cell) -> list[Cell]:
        items = as_list(row, self)
        return self.__added(items, _fitted(self.token, items, "token", self))

    def __added(self, items: list[Cell], item: Cell) -> list[Cell]:
        return [item, *items] if self.begin else [*items, item]

    def __wordspan_plan__(self, request: Request) -> Plan:
        kind = request.expect("any", 1)
        output = _kind_with(self.token, kind, "token")
        return list_plan(
            kind,
            output,
            self.__with_token,
            lambda items: self.__added(items, Item(_in_type_of(kind, self.token))),
            lambda lists: filling.with_added(lists, self.token, self.begin),
        )


@dataclass(frozen=True)
class PadEnd(Transform):
    """Pad or cut a row to ``pad_shape``: a length, or one per axis with None for "as it is".

    Args:
        pad_shape: A length, or for rows of lists one for each level.
        pad_value: What fills a short list. The default is ``""`` for tokens and 0 for numbers.
            After a step that gives ids, it is their pad id, and with none that is an error.

    Returns:
        A transform of a list. What it adds has the span (-1, -1) and the tag ``""``.

    Example:
        >>> import wordspan as ws
        >>> ws.PadEnd(3, -1)([7])
        [7, -1, -1]
    """

    pad_shape: int | Sequence[int | None]
    pad_value: str | int | float | None = None

    def __post_init__(self) -> None:
        given = to_plain(self.pad_shape)
        sizes = given if isinstance(given, list | tuple) else [check_count("pad_shape", given)]
        shape = tuple(None if size is None else check_count("pad_shape", size) for size in sizes)
        set_options(self, pad_shape=shape, pad_value=to_plain(self.pad_value))
        if not shape:
            raise OptionError("pad_shape is empty; pass a length, such as 128.")
        check_count("the number of axes in pad_shape", len(shape), maximum=MAX_NESTING)
        if math.prod(size or 1 for size in shape) > MAX_ROW_ITEMS:
            raise OptionError(
                option("pad_shape") + f" is {show(given)}, but a row holds at most "
                f"{MAX_ROW_ITEMS:,} items. Pass a smaller size."
            )
        _check_filler("pad_value", self.pad_value)
        if self.pad_value is not None and type(self.pad_value) not in (str, int, float):
            raise InputTypeError(f"pad_value is {show(self.pad_value)}; pass a str or a number.")

    def __wordspan_after__(self, earlier: Sequence[Transform]) -> PadEnd:
        if self.pad_value is not None or (source := id_source(earlier)) is None:
            return self
        if (pad_id := source.__wordspan_pad_id__()) is None:
            raise OptionError(
                f"PadEnd has no value for the ids of {name_of(source)}, which has no pad token, "
                "and 0 may be a real token. Add '<pad>' to the vocabulary, or pass "
                + keyword("pad_value")
                + "."
            )
        return with_options(self, pad_value=pad_id)

    @property
    def __shape(self) -> tuple[int | None, ...]:
        assert isinstance(self.pad_shape, tuple)
        return self.pad_shape

    def apply(self, items: list[Cell]) -> list[Cell]:
        items = as_list(items, self)
        if self.pad_value is not None:
            return self.__padded(items, 0, _fitted(self.pad_value, items, "pad_value", self))
        sample = _first_item(items)
        return self.__padded(items, 0, "" if sample is None else type(sample)())

    def __padded(self, items: list[Cell], axis: int, filler: Cell) -> list[Cell]:
        is_last = axis == len(self.__shape) - 1
        if items and is_nested(items) == is_last:
            raise InputTypeError(
                f"pad_shape is {list(self.__shape)}, but axis {axis} of the row holds "
                f"{show(items)}. Give one size per axis, with None for an axis to leave alone."
            )
        size = self.__shape[axis] or len(items)
        items = items[:size]
        if is_last:
            return items + [filler] * (size - len(items))
        lists = [self.__padded(inner, axis + 1, filler) for inner in items]
        model = lists[0] if lists else self.__padded([], axis + 1, filler)
        return lists + [_blank(model, filler) for _ in range(size - len(lists))]

    def __padded_item(self, row: Item, axis: int, filler: Cell) -> Item:
        """As ``__padded``. Its checks are not needed, since the row's kind is known."""
        size = self.__shape[axis] or len(row.value)
        items, added = row.value[:size], Item(filler)
        if axis + 1 < len(self.__shape):
            items = [self.__padded_item(inner, axis + 1, filler) for inner in items]
            model = items[0] if items else self.__padded_item(Item([]), axis + 1, filler)
            added = Item.of(_blank(model.plain(), filler))
        return row.holding(items + [added] * (size - len(items)))

    def __wordspan_plan__(self, request: Request) -> Plan:
        kind, axes = request.inputs[0], len(self.__shape)
        if kind.depth > axes or (0 < kind.depth < axes and not kind.is_open):
            raise Mismatch(
                "needs one size per axis in pad_shape, with None to leave an axis alone."
            )
        kind = request.expect("any", axes)._replace(is_open=False)
        filler, row = self.pad_value, self.apply
        # An empty list does not show whether "" or 0 pads it, but its kind does.
        if filler is None and kind.item not in (None, "string"):
            filler = _in_type_of(request.inputs[0], 0)
            row = PadEnd(self.pad_shape, filler).apply
        elif filler is not None:
            kind = kind._replace(item=_kind_with(filler, request.inputs[0], "pad_value").item)
        filler = "" if filler is None else _in_type_of(request.inputs[0], filler)

        def column(rows: Column) -> Column:
            return rows.holding(filling.padded(rows.lists, self.__shape, filler))

        return Plan(
            (kind,), row, kernel(ARRAYS, column), lambda item: self.__padded_item(item, 0, filler)
        )


def _blank(model: Cell, filler: Cell) -> Cell:
    return [_blank(item, filler) for item in model] if isinstance(model, list) else filler
