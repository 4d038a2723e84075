"""What the commands that give a result for each row share: tokenize and keywords."""

from collections.abc import Callable

import click

from wordspan.cli.options.flags import Command, Flags, OptionFlag, flag_group
from wordspan.cli.options.folders import common_format, output_folder, outside
from wordspan.cli.options.inputs import paths_of
from wordspan.cli.options.outputs import output_flags, output_format


def row_output_flags(default_column: str) -> Callable[[Command], Command]:
    return flag_group(
        output_flags,
        click.option(
            "--skip-existing", is_flag=True, help="With -o FOLDER/, keep finished outputs."
        ),
        click.option(
            "-d", "--delimiter", default=" ", metavar="TEXT", help="Joins tokens in text output."
        ),
        click.option(
            "--output-column",
            cls=OptionFlag,
            sets=["output_columns"],
            metavar="NAME",
            help=f"Default: {default_column}.",
        ),
    )


def folder_and_format(flags: Flags) -> tuple[str | None, str]:
    """The folder that gets a file for each input, if any, and the format of the output."""
    if folder := output_folder(flags):
        return folder, flags["format"] or common_format(outside(folder, paths_of(flags)))
    return None, output_format(flags)


def attach(*columns: list[object]) -> list[str]:
    """In text, what goes with a token follows it after a slash."""
    return ["/".join(map(str, parts)) for parts in zip(*columns, strict=True)]
