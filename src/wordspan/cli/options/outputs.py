"""The flags that say where rows go, and in which format."""

import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from wordspan.cli.display.terminal import standard_output
from wordspan.cli.options.flags import Flags, flag_group
from wordspan.core.errors import OptionError
from wordspan.core.windows import with_slashes
from wordspan.io.atomic import atomic_write
from wordspan.io.manifest import in_folder
from wordspan.io.options import (
    NUMBER_FORMATS,
    WRITE_FORMATS,
    WriteOptions,
    compression_of,
    format_of,
    output_format_of,
    suffix_for,
)
from wordspan.io.paths import FoundPath, place_of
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


def output_folder(flags: Flags) -> str | None:
    """A name that ends in a slash is a folder, even before it exists."""
    path = flags["output"] or ""
    is_folder = path.endswith(("/", os.sep)) or os.path.isdir(os.path.expanduser(path))
    if flags["skip_existing"] and not is_folder:
        raise OptionError(
            "--skip-existing leaves out inputs that have their output; pass -o FOLDER/."
        )
    return os.path.expanduser(path) if is_folder else None


def common_format(paths: list[FoundPath]) -> str:
    """The inputs' own, so that a table keeps its columns."""
    formats = {format_of(path) or "text" for path in paths}
    has_archive = any(_stem(path) != _stem(path, archives=False) for path in paths)
    if has_archive or len(formats) != 1 or not formats <= set(WRITE_FORMATS):
        raise OptionError(f"pass -f with the outputs' format: one of {', '.join(WRITE_FORMATS)}.")
    return formats.pop()


_ARCHIVE_SUFFIXES = (".tar", ".tgz", ".zip")


def _stem(name: str, *, archives: bool = True) -> str:
    name = os.path.splitext(name)[0] if compression_of(name) else name
    is_known = format_of(name) or (archives and name.lower().endswith(_ARCHIVE_SUFFIXES))
    return os.path.splitext(name)[0] if is_known else name


def output_names(folder: str, paths: list[FoundPath], format: str) -> list[str]:
    """Each input's output: its name under the folder that it was found in, with a new suffix."""
    if any(path.is_pipe() for path in paths):
        raise OptionError("a pipe has no name to give its output in a folder; pass -o FILE.")
    outputs = []
    owners = {place_of(path): f"the input {path}" for path in paths}
    for path in paths:
        name = _stem(with_slashes(path.relative)) + suffix_for(format)
        outputs.append(name)
        output = in_folder(folder, name)
        if owner := owners.get(place_of(output)):
            raise OptionError(
                f"{path} would be written to {output}, over {owner}. Choose another folder for -o, "
                "pass the inputs' common folder, whose subfolders are kept, or rename a file."
            )
        owners[place_of(output)] = f"the output of {path}"
    return outputs
