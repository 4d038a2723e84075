"""What the transforms of token lists and id lists share: their base and their checks of a row."""

from typing import Any

from wordspan.core.backend import has_kernels
from wordspan.core.errors import InputTypeError, show
from wordspan.core.rows import as_text, name_of, to_plain
from wordspan.core.tracing import Source
from wordspan.core.transform import ColumnTransform

NOWHERE = Source(-1, -1)  # of a token that was added


class SequenceTransform(ColumnTransform):
    """Its column path is array arithmetic on the rows' edges."""

    def _path(self) -> str:
        return "NumPy, a column at a time" if has_kernels() else super()._path()


def as_list(row: Any, transform: object) -> list[Any]:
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


def _as_item(item: Any, transform: object) -> Any:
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


def is_nested(items: list[Any]) -> bool:
    return bool(items) and isinstance(items[0], list)


def as_tokens(row: Any, transform: object) -> list[str]:
    tokens = as_list(row, transform)
    if tokens and not isinstance(tokens[0], str):
        raise InputTypeError(
            f"{name_of(transform)} takes a list of tokens, not the {sort_of(tokens[0])} "
            f"{show(tokens)}. Put it before the step that makes them, or use .batch(rows)."
        )
    return tokens


def check_text(option: str, value: object) -> str:
    if not isinstance(value, str):
        raise InputTypeError(f"{option} is {show(value)}; pass a str.")
    return str(value)
