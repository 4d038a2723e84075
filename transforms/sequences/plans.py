"""What the transforms of token lists and id lists share: their plan, and their checks of a row."""

from collections.abc import Callable

from wordspan.columns.items import Item
from wordspan.columns.kinds import Kind
from wordspan.columns.lists import Column, Lists
from wordspan.core.errors import InputTypeError, option, show
from wordspan.core.plan import Plan, innermost, kernel
from wordspan.core.rows import Cell, RowFunction, as_text, name_of, to_plain

ARRAYS = "array"  # the name of the kernels that do arithmetic on the edges of lists


def list_plan(
    kind: Kind,
    output: Kind,
    row: RowFunction,
    items: Callable[[list[Item]], list[Item]],
    lists: Callable[[Lists], Lists],
    name: str = ARRAYS,
) -> Plan:
    """The plan of a step from a list to a list. The three functions see only innermost lists."""

    def column(column: Column) -> Column:
        return column.holding(lists(column.lists))

    def item(item: Item) -> Item:
        return item.holding(items(item.value))

    return innermost(kind, 1, output, on_lists(row, kind.depth), item, kernel(name, column))


def on_lists(function: RowFunction, depth: int = 1) -> RowFunction:
    """``function`` on each innermost list. An empty list does not show how deep it is."""

    def run(row: Cell, depth: int = depth) -> Cell:
        if isinstance(row, list | tuple) and (_holds_lists(row) if row else depth > 1):
            return [None if inner is None else run(to_plain(inner), depth - 1) for inner in row]
        return function(row)

    return run


def _holds_lists(row: list[Cell] | tuple[Cell, ...]) -> bool:
    first = row[0] if row[0] is not None else next((i for i in row if i is not None), None)
    return type(first) is not str and isinstance(to_plain(first), list | tuple)


def as_list(row: Cell, transform: object) -> list[Cell]:
    """A new list of plain values that are all texts, all numbers or all such lists."""
    if not isinstance(row, list | tuple):
        fix = "Tokenize it first." if isinstance(row, str | bytes) else "Put the items in a list."
        raise InputTypeError(
            f"{name_of(transform)} takes a list, not the {type(row).__name__} {show(row)}. {fix}"
        )
    types = set(map(type, row))
    if types <= {str} or types <= {int, float}:
        return list(row)
    items = [_as_item(to_plain(item), transform) for item in row]
    for place, item in enumerate(items):
        if sort_of(item) != sort_of(items[0]):
            raise InputTypeError(
                f"{name_of(transform)} got {show(item)} at position {place} of a row of "
                f"{sort_of(items[0])}. Give all the items of a row one type."
            )
    return items


def _as_item(item: Cell, transform: object) -> Cell:
    if isinstance(item, str | bytes):
        return as_text(item, transform)
    if isinstance(item, list | tuple):
        return as_list(item, transform)
    if type(item) not in (int, float):
        raise InputTypeError(
            f"{name_of(transform)} got {show(item)} in a row, which is neither a token nor a "
            "number. Remove or replace it."
        )
    return item


def sort_of(item: object) -> str:
    return "tokens" if isinstance(item, str) else "lists" if isinstance(item, list) else "numbers"


def is_nested(items: list[Cell]) -> bool:
    return bool(items) and isinstance(items[0], list)


def as_tokens(row: Cell, transform: object) -> list[str]:
    tokens = as_list(row, transform)
    if tokens and not isinstance(tokens[0], str):
        raise InputTypeError(
            f"{name_of(transform)} takes a list of tokens, not the {sort_of(tokens[0])} "
            f"{show(tokens)}. Put it before the step that makes them, or use .batch(rows)."
        )
    return tokens


def check_text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise InputTypeError(option(name) + f" is {show(value)}; pass a str.")
    return str(value)
