"""The flags that say where rows go, and in which format."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from wordspan.cli.flags import Flags, flag_group
from wordspan.cli.terminal import standard_output
from wordspan.core.errors import OptionError
from wordspan.files.options import WRITE_FORMATS, format_of

if TYPE_CHECKING:
    import pyarrow as pa

output_flags = flag_group(
    click.option("-o", "--output", metavar="FILE", help="Default: standard output."),
    click.option(
        "-f", "--format", type=click.Choice(WRITE_FORMATS), help="Default: by -o, else text."
    ),
    click.option("--escape-formulas", is_flag=True, help="Keep spreadsheets from running cells."),
)


def output_path(flags: Flags) -> str | None:
    return None if flags["output"] == "-" else flags["output"] or None


def output_format(flags: Flags) -> str:
    path = output_path(flags)
    format = flags["format"] or (format_of(path) if path else "text")
    if format is None:
        raise OptionError(
            f"the suffix of {path!r} names no format; use one such as .txt or .jsonl, "
            f"or pass -f with one of {', '.join(WRITE_FORMATS)}."
        )
    if format == "xlsx":
        raise OptionError("xlsx can be read but not written; write .csv, which Excel opens.")
    if not path and format in ("parquet", "arrow") and sys.stdout.isatty():
        raise OptionError(f"{format} is binary; write it to a file with -o.")
    return format


def write_rows(flags: Flags, batches: Iterable["pa.RecordBatch"], delimiter: str = " ") -> None:
    from wordspan.files.writing import write_batches

    write_batches(
        batches,
        output_path(flags) or standard_output(),
        output_format(flags),
        delimiter=delimiter,
        escape_formulas=flags["escape_formulas"],
    )


def write_lines(path: str | None, lines: Iterable[str]) -> None:
    """To standard output, or atomically to a file, compressed if its suffix says so."""
    data = "".join(f"{line}\n" for line in lines).encode()
    if path is None:
        standard_output().write(data)
        return
    from wordspan.core.atomic import atomic_write
    from wordspan.files.options import compression_of
    from wordspan.files.streams import compressing

    with atomic_write(path) as file, compressing(file, compression_of(path)) as stream:
        stream.write(data)
