"""The flags that say what to read."""

import os
import stat
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import click

from wordspan.cli.options.flags import Flags, OptionFlag, flag_group, given, split_commas
from wordspan.cli.options.text_column import choose_column
from wordspan.core.errors import OptionError, show
from wordspan.files.options import ERROR_MODES, READ_FORMATS, UNITS, ReadOptions
from wordspan.files.schema.column_choice import find_column
from wordspan.files.storage.paths import expand_paths

if TYPE_CHECKING:
    import pyarrow as pa

    from wordspan.dataset.node import Batches, Run
    from wordspan.dataset.sources import Files

input_flags = flag_group(
    click.argument("files", nargs=-1, metavar="[FILE]..."),
    click.option(
        "-c",
        "--column",
        cls=OptionFlag,
        sets=["input_columns"],
        metavar="NAME",
        help="Default: the one column of text.",
    ),
    click.option(
        "--input-format",
        cls=OptionFlag,
        sets=["format"],
        type=click.Choice(READ_FORMATS),
        help="Default: by suffix, else text.",
    ),
    click.option("--encoding", metavar="NAME", help="Default: UTF-8, or what is detected."),
    click.option("--errors", type=click.Choice(ERROR_MODES), help="What a bad row causes."),
    click.option(
        "--input-delimiter",
        cls=OptionFlag,
        sets=["delimiter"],
        metavar="CHAR",
        help="Between cells. Default: detected.",
    ),
    click.option(
        "--skip-rows", type=click.IntRange(min=0), metavar="N", help="Lines above the header."
    ),
    click.option(
        "--column-names", multiple=True, metavar="NAME,NAME", help="For a table with no header."
    ),
    click.option("--sheet", metavar="NAME", help="A workbook's sheet, or its position from 0."),
    click.option("--unit", type=click.Choice(UNITS), help="A row of plain text. Default: line."),
    click.option(
        "--type", "types", multiple=True, metavar="COLUMN=TYPE", help="Such as label=int64."
    ),
    click.option(
        "--columns", multiple=True, metavar="NAME,NAME", help="Read only these; meta.url is nested."
    ),
    click.option("--quote", metavar="CHAR", help="Around cells: a character, none or auto."),
    click.option("--escape", metavar="CHAR", help="Makes the next character in a cell plain text."),
    click.option("--path-column", metavar="NAME", help="Add a column with each row's file."),
    click.option("--partitions", is_flag=True, help="Add a column for folders named key=value."),
    click.option("--threads", type=click.IntRange(min=1), metavar="N", help="Default: all cores."),
)


def paths_of(flags: Flags) -> list[str]:
    return expand_paths(flags["files"] or "-")


def has_input(flags: Flags) -> bool:
    """Whether there is a FILE, or standard input is more than a terminal or the null device."""
    try:
        return bool(flags["files"]) or not stat.S_ISCHR(os.fstat(0).st_mode)
    except OSError:
        return False


def read_options(flags: Flags) -> ReadOptions:
    return ReadOptions(
        format=flags["input_format"],
        delimiter=flags["input_delimiter"],
        column_names=split_commas(flags["column_names"]) or None,
        sheet=_sheet(flags["sheet"]),
        types=dict(map(_column_and_type, flags["types"])) or None,
        columns=split_commas(flags["columns"]) or None,
        quote={None: "auto", "none": None, "": None}.get(flags["quote"], flags["quote"]),
        partitions=flags["partitions"],
        **given(flags, "encoding", "errors", "skip_rows", "unit", "escape", "path_column"),
    )


def _sheet(text: str | None) -> str | int | None:
    # Sheets are often named after years, and no workbook has that many.
    return int(text) if text and text.isdecimal() and len(text) < 4 else text


def _column_and_type(text: str) -> tuple[str, str]:
    column, _, type_name = text.rpartition("=")
    if not column:
        raise OptionError(f"--type is {show(text)}; write COLUMN=TYPE, such as label=int64.")
    return column, type_name


class Input(NamedTuple):
    files: "Files"
    column: str  # the one with the text
    run: "Run"
    batches: "Batches"  # a pass that has begun


def open_input(
    flags: Flags,
    on_bytes: Callable[[int], object] | None,
    output_format: str = "text",
    paths: list[str] | None = None,
) -> Input:
    """Text output, as counting, needs only the text, so other columns cannot slow or stop it."""
    from wordspan.dataset.node import Run
    from wordspan.dataset.sources import Files

    paths, options, wanted = paths or paths_of(flags), read_options(flags), flags["column"]
    is_narrowed = output_format == "text" and options.columns is None
    files = Files(paths, replace(options, columns=[wanted]) if is_narrowed and wanted else options)
    # JSON text needs no common type, which suits a look at the columns as well.
    keeps_json = files.may_hold_json and output_format in ("text", "json", "jsonl")
    run = Run(on_bytes=on_bytes, keeps_json=keeps_json and not (is_narrowed and wanted))
    batches = files.batches(run)
    first = next(batches)
    while not len(first) and (following := next(batches, None)) is not None:
        first = following if following.num_columns else first
    column = choose_column(wanted, first)
    batches = chain([first], filter(len, batches))
    if output_format == "text" and run.keeps_json:
        batches = map(partial(_text_alone, column), batches)
        run = replace(run, keeps_json=False)
    if is_narrowed and first.num_columns > 1:
        files = Files(paths, replace(options, columns=[column]))
        files.is_announced = True
        if not files.streams:
            batches = files.batches(run)
    return Input(files, column, run, batches)


def _text_alone(column: str, batch: "pa.RecordBatch") -> "pa.RecordBatch":
    from wordspan.files.json_formats.json_columns import typed_json

    if not batch.num_columns:
        return batch
    name = find_column(column, batch.schema.names)
    return batch.select([name]).set_column(0, name, typed_json(batch[name], name))
