"""Going into a row's lists and out of them again."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from wordspan.columns.items import Item
from wordspan.columns.kinds import UNKNOWN, Kind, Kinds
from wordspan.columns.lists import Column, Columns, Lists
from wordspan.core.base_transform import Transform, as_transform, plan_of
from wordspan.core.errors import DataError, InputTypeError, show
from wordspan.core.imports import np
from wordspan.core.offsets import with_plain_outputs
from wordspan.core.plan import ColumnPath, Mismatch, Plan, Request, inside_lists, kernel
from wordspan.core.rows import Cell, RowFunction, as_text, call_plain, name_of, to_plain
from wordspan.core.values import check_wrapping
from wordspan.transforms.sequences.plans import ARRAYS


@dataclass(frozen=True)
class Each(Transform):
    """Apply a transform to each item of a row's list. A null item stays null.

    Args:
        transform: A transform or a plain callable. If it takes several inputs, ``Each`` takes
            as many lists, of one length.

    Returns:
        A transform that gives the list of the results, or one list for each of the transform's
        outputs. Offsets are nested alike, and index the caller's text.

    Example:
        >>> import wordspan as ws
        >>> words = ws.Compose([ws.SentenceTokenizer(), ws.Each(ws.SimpleSpaceSplit())])
        >>> words.with_offsets()("Go on. Now")
        ([['Go', 'on.'], ['Now']], [[0, 3], [7]], [[2, 6], [10]])
    """

    transform: Callable[..., Cell]

    __wordspan_wraps__ = "transform"

    def __post_init__(self) -> None:
        as_transform(self.transform)
        check_wrapping(self)

    @property
    def __wordspan_name__(self) -> str:
        return f"Each({name_of(as_transform(self.transform))})"

    def apply(self, *lists: list[Cell]) -> Cell:
        request = Request((UNKNOWN,) * len(lists), kernels=False)
        plan = Each.__wordspan_plan__(self, request)
        return with_plain_outputs(plan).row(*lists)

    def __wordspan_plan__(self, request: Request) -> Plan:
        kinds = [Request((kind,), request.kernels).expect("any", 1) for kind in request.inputs]
        inputs = tuple(kind.inner() for kind in kinds)
        inner = plan_of(as_transform(self.transform), request._replace(inputs=inputs))
        level = kinds[0].levels[0] if kinds else "list"
        outputs = tuple(kind.listed(level) for kind in inner.outputs or (UNKNOWN,))
        path = inner.column
        if isinstance(path, ColumnPath):
            path = replace(path, run=_each_column(path), run_last=_each_column(path, is_last=True))
        return Plan(
            outputs,
            _each_row(inner.row, outputs, name_of(self)),
            path,
            inner.item and inside_lists(inner.item, 1),
            inner.finds_spans,
        )


def _each_row(function: RowFunction, outputs: Kinds, name: str) -> RowFunction:
    def run(*lists: Cell) -> Cell:
        lists = tuple(_as_items(row, name) for row in lists)
        if len({len(row) for row in lists}) != 1:
            raise DataError(f"{name} got lists of {[*map(len, lists)]} items; pass equal lengths.")
        results = [call_plain(function, outputs, values) for values in zip(*lists, strict=True)]
        if outputs[0].tagged:
            return Item([Item(None) if result is None else result for result in results])
        if len(outputs) == 1:
            return results
        return tuple([result[number] for result in results] for number in range(len(outputs)))

    return run


def _each_column(path: ColumnPath, is_last: bool = False) -> Callable[[Columns], Columns]:
    def run(columns: Columns) -> Columns:
        first, *others = columns
        if not all(np.array_equal(first.lists.rows, other.lists.rows) for other in others):
            raise DataError("the lists differ in length")
        results = path([column.lists.items for column in columns], is_last)
        return list(map(first.with_items, results))

    return run


def _as_items(row: Cell, name: object) -> list[Cell] | tuple[Cell, ...]:
    if not isinstance(row := to_plain(row), list | tuple):
        raise InputTypeError(
            f"{name_of(name)} takes a list, not the {type(row).__name__} {show(row)}. "
            "Put a step that makes lists before it, such as a tokenizer."
        )
    return row


@dataclass(frozen=True)
class Flatten(Transform):
    """Remove one level of lists. Each token has its own span, also if it was in a window.

    Returns:
        A transform from a list of lists to the list of their items. A null list has none.

    Example:
        >>> import wordspan as ws
        >>> ws.Flatten()([["to", "be"], [], ["or"]])
        ['to', 'be', 'or']
    """

    def apply(self, lists: list[list[Cell]]) -> list[Cell]:
        inner = [_as_items(row, self) for row in _as_items(lists, self) if row is not None]
        return [item for row in inner for item in row]

    def __wordspan_plan__(self, request: Request) -> Plan:
        kind = request.expect("any", 2)
        outer, removed, *rest = kind.levels
        if removed == "vector":  # what was inside it still stands for its token
            rest = ["vector"] * len(rest)

        def item(lists: Item) -> Item:
            pairs = [(row, item) for row in lists.value for item in row.value or ()]
            is_vector = removed == "vector"
            return lists.holding([row.holding(i.value) if is_vector else i for row, i in pairs])

        output = kind._replace(levels=(outer, *rest))
        return Plan((output,), self.apply, kernel(ARRAYS, flattened), item)


def flattened(column: Column) -> Column:
    middle = column.lists.items
    items = middle.lists.items
    if middle.tags is not None or (middle.spans and items.extent() is None):
        # The numbers of a vector have no span or tag of their own, so they get its token's.
        items = (
            middle.holding(middle.lists.rows[1:]).take(middle.lists.owners()).holding(items.values)
        )
    return replace(column, values=Lists(middle.lists.rows.take(column.lists.rows), items))


@dataclass(frozen=True)
class Length(Transform):
    """The number of items in a row's list, or of characters in a text.

    Returns:
        A transform that gives an ``int``, which is ``int32`` in a column. Tags are left behind.

    Example:
        >>> import wordspan as ws
        >>> ws.Compose([ws.SimpleSpaceSplit(), ws.Length()]).batch(["to be", "", None])
        [2, 0, None]
    """

    def apply(self, row: str | list[Cell]) -> int:
        if isinstance(row, list | tuple):
            return len(row)
        if not isinstance(row, str | bytes | bytearray):
            raise InputTypeError(
                f"Length takes a text or a list, not the {type(row).__name__} {show(row)}. "
                "Convert it to text first."
            )
        return len(as_text(row, self))

    def __wordspan_plan__(self, request: Request) -> Plan:
        kind = request.expect("any")
        if not kind.depth and kind.item not in (None, "string"):
            raise Mismatch("takes a text or a list. Leave it out.")

        def item(row: Item) -> Item:
            return Item(len(row.value), row.extent(kind), row.tag)

        def column(rows: Column) -> Column:
            if isinstance(rows.values, Lists):
                return Column(rows.values.lengths(), rows.extent())
            return rows.holding(rows.strings.character_counts())

        output = Kind("int32", tagged=kind.tagged and not kind.depth)
        return Plan((output,), self.apply, kernel(ARRAYS, column), item)
