"""Groups of flags that several commands share."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])
Flags = Mapping[str, Any]


class OptionFlag(click.Option):
    """A flag that ``sets`` options of the library whose names are not its own."""

    def __init__(self, *args: Any, sets: Iterable[str], **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.sets = tuple(sets)


def flag_group(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def given(flags: Flags, *names: str) -> dict[str, Any]:
    """The named flags that the user passed."""
    return {name: flags[name] for name in names if flags[name] not in (None, ())}


def split_commas(values: Iterable[str]) -> list[str]:
    """The items of a flag that may be repeated, or comma-separated, or both."""
    return [item.strip() for value in values for item in value.split(",")]
