"""The flags that say what to read, and which column of it."""

from collections.abc import Callable
from itertools import chain
from typing import TYPE_CHECKING, Any

import click

from wordspan.cli.flags import Flags, flag_group, given
from wordspan.core.errors import ColumnError
from wordspan.files.columns import find_column, listed
from wordspan.files.options import ERROR_MODES, READ_FORMATS, ReadOptions
from wordspan.files.paths import expand_paths

if TYPE_CHECKING:
    from wordspan.dataset.node import Node

input_flags = flag_group(
    click.argument("files", nargs=-1, metavar="[FILE]..."),
    click.option("-c", "--column", metavar="NAME", help="The text column of a table."),
    click.option(
        "--input-format", type=click.Choice(READ_FORMATS), help="Default: by suffix, else text."
    ),
    click.option("--encoding", metavar="NAME", help="Default: UTF-8, or what is detected."),
    click.option("--errors", type=click.Choice(ERROR_MODES), help="What a bad row causes."),
    click.option("--threads", type=click.IntRange(min=1), metavar="N", help="Default: all cores."),
)


def paths_of(flags: Flags) -> list[str]:
    return expand_paths(flags["files"] or "-")


def read_options(flags: Flags) -> ReadOptions:
    return ReadOptions(format=flags["input_format"], **given(flags, "encoding", "errors"))


def open_input(flags: Flags, on_bytes: Callable[[int], Any] | None) -> tuple["Node", str]:
    """The rows, and the name of their text column."""
    from wordspan.dataset.node import Run
    from wordspan.dataset.sources import Files, Stream

    batches = Files(paths_of(flags), read_options(flags)).batches(Run(on_bytes=on_bytes))
    first = next(batches)
    return Stream(chain([first], batches)), choose_column(flags["column"], first)


def choose_column(wanted: str | None, sample: Any) -> str:
    names: list[str] = sample.schema.names
    if wanted is not None:
        return find_column(wanted, names)
    if len(names) != 1:
        raise ColumnError(f"the columns are {listed(names)}; choose one with -c.")
    return names[0]
