"""Finds the column that a user means."""

from collections.abc import Iterable

from wordspan.core.errors import ColumnError, InputTypeError, did_you_mean, show

_NAMES_SHOWN = 30


def find_column(name: str, names: Iterable[str]) -> str:
    """The exact match, else the only match that ignores case and surrounding spaces."""
    if not isinstance(name, str):
        raise InputTypeError(f"A column is named by a string, not by {show(name)}.")
    names = list(names)
    matches = matching_columns(name, names)
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise ColumnError(f"Column {show(name)} could be {listed(matches)}; pass the exact name.")
    present = f"the columns are {listed(names)}" if names else "there are no columns"
    raise ColumnError(f"There is no column {show(name)}; {present}.{did_you_mean(name, names)}")


def matching_columns(name: str, names: list[str]) -> list[str]:
    if name in names:
        return [name]
    return [other for other in names if other.strip().casefold() == name.strip().casefold()]


def listed(names: list[str]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(map(show, names[:_NAMES_SHOWN])) + more
