"""The flags that say where rows go, and in which format."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import click

from wordspan.cli.display.terminal import standard_output
from wordspan.cli.options.flags import Flags, flag_group
from wordspan.core.errors import OptionError
from wordspan.files.options import NUMBER_FORMATS, WRITE_FORMATS, output_format_of

if TYPE_CHECKING:
    import pyarrow as pa

output_flags = flag_group(
    click.option("-o", "--output", metavar="FILE", help="Default: standard output."),
    click.option(
        "-f", "--format", type=click.Choice(WRITE_FORMATS), help="Default: by -o, else text."
    ),
    click.option("--escape-formulas", is_flag=True, help="Keep spreadsheets from running cells."),
    click.option("--bom", is_flag=True, help="Mark CSV, TSV or text as UTF-8, for Excel."),
)


def output_path(flags: Flags) -> str | None:
    return None if flags["output"] == "-" else flags["output"] or None


def output_format(flags: Flags) -> str:
    path = output_path(flags)
    format = flags["format"] or (output_format_of(path) if path else "text")
    if format is None:
        raise OptionError(
            f"the suffix of {path!r} names no format; use one such as .txt or .jsonl, "
            f"or pass -f with one of {', '.join(WRITE_FORMATS)}."
        )
    if format == "xlsx":
        raise OptionError(
            "xlsx can be read but not written; write .csv with --bom, which Excel opens."
        )
    if not path and format in ("parquet", "arrow", *NUMBER_FORMATS) and sys.stdout.isatty():
        raise OptionError(f"{format} is binary; write it to a file with -o.")
    return format


def write_options(flags: Flags) -> dict[str, Any]:
    options = {name: flags[name] for name in ("escape_formulas", "bom")}
    return options | {
        "delimiter": " " if flags.get("delimiter") is None else flags["delimiter"],
        "width": flags.get("pack") or 0,
    }


def write_rows(flags: Flags, batches: Iterable["pa.RecordBatch"]) -> None:
    from wordspan.core.support.parallel import thread_count
    from wordspan.files.writing import write_batches

    destination, threads = output_path(flags) or standard_output(), thread_count(flags["threads"])
    write_batches(
        batches, destination, output_format(flags), threads=threads, **write_options(flags)
    )


def write_lines(path: str | None, lines: Iterable[str], bom: bool = False) -> None:
    """To standard output, or atomically to a file, compressed if its suffix says so."""
    data = "".join(f"{line}\n" for line in lines).encode("utf-8-sig" if bom else "utf-8")
    if path is None:
        standard_output().write(data)
        return
    from wordspan.core.support.atomic import atomic_write
    from wordspan.files.options import compression_of
    from wordspan.files.storage.streams import compressing

    with atomic_write(path) as file, compressing(file, compression_of(path)) as stream:
        stream.write(data)
