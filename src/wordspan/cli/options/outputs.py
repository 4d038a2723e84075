"""The flags that say where rows go, and in which format."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from wordspan.cli.display.terminal import standard_output
from wordspan.cli.options.flags import Flags, flag_group
from wordspan.core.errors import OptionError
from wordspan.io.atomic import atomic_write
from wordspan.io.options import (
    NUMBER_FORMATS,
    WRITE_FORMATS,
    WriteOptions,
    compression_of,
    output_format_of,
)
from wordspan.io.paths import FoundPath
from wordspan.io.streams import compressing

if TYPE_CHECKING:
    from wordspan.io.tasks import Tasks

output_flags = flag_group(
    click.option("-o", "--output", metavar="FILE", help="Default: standard output."),
    click.option(
        "-f", "--format", type=click.Choice(WRITE_FORMATS), help="Default: by -o, else text."
    ),
    click.option(
        "--escape-formulas/--no-escape-formulas",
        default=True,
        help="Put ' before CSV cells that a spreadsheet would run. Default: on.",
    ),
    click.option("--bom", is_flag=True, help="Mark CSV, TSV or text as UTF-8, for Excel."),
)


def output_path(flags: Flags) -> str | None:
    return None if flags["output"] in ("-", "", None) else with_storage(flags["output"], flags)


def output_format(flags: Flags) -> str:
    path = output_path(flags)
    format: str = flags["format"] or (output_format_of(path) if path else "text")
    if not path and format in ("parquet", "arrow", *NUMBER_FORMATS) and sys.stdout.isatty():
        raise OptionError(f"{format} is binary; write it to a file with -o.")
    write_options(flags, format)  # so that a wrong flag shows before any input is read
    return format


def write_options(flags: Flags, format: str) -> WriteOptions:
    return WriteOptions(
        format,
        " " if flags.get("delimiter") is None else flags["delimiter"],
        flags["escape_formulas"],
        flags["bom"],
        flags.get("dtype"),
        flags["storage_options"],
        flags.get("pack") or 0,
    )


def write_output(flags: Flags, rows: "Tasks") -> None:
    from wordspan.io.writing import write_rows

    options = write_options(flags, output_format(flags))
    write_rows(rows, output_path(flags) or standard_output(), options)


def with_storage(path: str, flags: Flags) -> FoundPath:
    """For a function that takes nothing but a path."""
    found = FoundPath.of(path)
    found.storage_options = flags["storage_options"]
    return found


def write_lines(path: str | None, lines: Iterable[str], bom: bool = False) -> None:
    """To standard output, or atomically to a file, compressed if its suffix says so."""
    data = "".join(f"{line}\n" for line in lines).encode("utf-8-sig" if bom else "utf-8")
    if path is None:
        standard_output().write(data)
        return
    with (
        atomic_write(path) as file,
        compressing(file, compression_of(path)) as stream,
    ):
        stream.write(data)
