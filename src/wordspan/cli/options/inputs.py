"""The flags that say what to read."""

import json
import os
import stat
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import click

from wordspan.cli.options.flags import Flags, OptionFlag, flag_group, given, split_commas
from wordspan.cli.options.text_column import choose_column
from wordspan.cli.options.word_files import encoding_flags
from wordspan.core.errors import OptionError, WordspanWarning, show
from wordspan.io.listing import expand_paths
from wordspan.io.options import ERROR_MODES, READ_FORMATS, UNITS, ReadOptions
from wordspan.io.paths import STANDARD_STREAM, FoundPath, place_of
from wordspan.io.schema.column_choice import find_column

if TYPE_CHECKING:
    from wordspan.dataset.dataset import Dataset
    from wordspan.dataset.from_files import Files
    from wordspan.dataset.node import Run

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
    encoding_flags,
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
    click.option(
        "--header/--no-header", default=None, help="Whether the first row names the columns."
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
    click.option(
        "--partitions/--no-partitions",
        default=True,
        help="Add a column for folders named key=value. Default: on.",
    ),
    click.option(
        "--storage-option",
        "storage_options",
        multiple=True,
        metavar="KEY=VALUE",
        callback=lambda _context, _flag, values: dict(map(_storage_option, values)),
        help="For URLs, such as endpoint_url=http://host or anon=true.",
    ),
    click.option("--threads", type=click.IntRange(min=1), metavar="N", help="Default: all cores."),
)


def _storage_option(text: str) -> tuple[str, object]:
    key, equals, value = text.partition("=")
    if not (key and equals):
        raise OptionError("each --storage-option must be KEY=VALUE, such as anon=true.")
    # A number stays text, since a key or a password may be all digits.
    if value.lower() in ("true", "false"):
        return key, value.lower() == "true"
    with suppress(ValueError):
        return key, json.loads(value) if value.startswith(("{", "[")) else value
    return key, value


def paths_of(flags: Flags, may_replace: bool = False) -> list[FoundPath]:
    """The inputs, less what an earlier run wrote among them.

    ``may_replace`` says that the output holds all that the input does, and so may take its place.
    """
    output = flags.get("output") or flags.get("report")
    if not output or output == STANDARD_STREAM:
        return expand_paths(flags["files"] or STANDARD_STREAM, flags["storage_options"])
    paths = expand_paths(flags["files"] or STANDARD_STREAM, flags["storage_options"], output)
    name = os.path.basename(place_of(output))
    for path in paths:
        is_output = os.path.basename(path) == name or path.listed_size is None
        if (
            is_output
            and place_of(path) == place_of(output)
            and not (may_replace and len(paths) == 1)
        ):
            raise OptionError(
                f"{output} is an input too, and would be lost; choose another output."
            )
    return paths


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
        header="auto" if flags["header"] is None else flags["header"],
        text_column=flags["column"],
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
    rows: "Dataset"  # good for one pass


def open_input(
    flags: Flags,
    on_bytes: Callable[[int], object] | None,
    output_format: str = "text",
    paths: list[FoundPath] | None = None,
) -> Input:
    """Text output, as counting, needs only the text, so other columns cannot slow or stop it."""
    from wordspan.dataset.dataset import Dataset
    from wordspan.dataset.from_files import Files
    from wordspan.dataset.node import Run

    paths, options, wanted = paths or paths_of(flags), read_options(flags), flags["column"]
    is_narrowed = output_format == "text" and options.columns is None
    labels = [flags["by"]] if flags.get("by") is not None else []
    is_known = is_narrowed and wanted
    files = Files(paths, replace(options, columns=[wanted, *labels]) if is_known else options)
    # JSON text needs no common type, which suits a look at the columns as well.
    keeps_json = files.may_hold_json and output_format in ("text", "json", "jsonl")
    run = Run(
        on_bytes=on_bytes,
        keeps_json=keeps_json and not is_known,
        threads=flags["threads"],
    )
    files.announce()
    with warnings.catch_warnings():
        # A file is read again, and says then what it has to say. A pipe goes on from the peek.
        warnings.simplefilter("default" if files.streams else "ignore", WordspanWarning)
        batches = files.batches(
            replace(run, is_peek=True, on_bytes=on_bytes if files.streams else None)
        )
        first = next(batches)
        while not len(first) and (following := next(batches, None)) is not None:
            first = following if following.num_columns else first
        del batches
    if labels and first.num_columns > 1 and len(first):
        first = first.drop_columns(find_column(labels[0], first.schema.names))
    column = choose_column(wanted, first, bool(flags.get("chat")))
    if is_narrowed and first.num_columns > 1 and not files.streams:
        files = Files(paths, replace(options, columns=[column, *labels]))
        files.is_announced = True
    if output_format == "text" and not files.streams:
        run = replace(run, keeps_json=False)
    return Input(files, column, run, Dataset(files))
