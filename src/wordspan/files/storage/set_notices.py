"""The notices that concern all files of a dataset together, and so are given once."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress

from wordspan.core.errors import WordspanError, keyword, option, warn
from wordspan.files.options import ReadOptions, format_for, format_of
from wordspan.files.storage.archives import is_archive, open_archive
from wordspan.files.storage.path_columns import report_partitions
from wordspan.files.storage.paths import FoundPath, display_name
from wordspan.files.storage.side_files import report_side_files
from wordspan.files.storage.streams import open_source

# The formats that have a use for each option. A notice suggests the first.
_USERS = {
    "encoding": ("text", "csv", "tsv", "jsonl", "json"),
    "unit": ("text",),
    "delimiter": ("csv", "tsv"),
    "quote": ("csv", "tsv"),
    "escape": ("csv", "tsv"),
    "skip_rows": ("csv", "tsv", "text", "jsonl", "xlsx"),
    "column_names": ("csv", "tsv", "text", "jsonl", "json", "xlsx"),
    "sheet": ("xlsx",),
}


def announce(paths: Sequence[str], options: ReadOptions) -> None:
    found = list(map(FoundPath.of, paths))
    report_side_files(side_files_of(found), "Name such a file outright to read it.")
    report_partitions(found, options)
    _report_unused(found, options)


def side_files_of(paths: Sequence[str]) -> list[str]:
    """What was left out of the folders and the globs, and was not named outright as well."""
    # All files of one folder share one tuple, which must not be gone through for each.
    groups = {id(path.side_files): path.side_files for path in map(FoundPath.of, paths)}
    left_out = dict.fromkeys(name for group in groups.values() for name in group)
    read = set(map(os.path.normpath, paths)) if left_out else set()
    return [name for name in left_out if os.path.normpath(name) not in read]


def _report_unused(paths: list[FoundPath], options: ReadOptions) -> None:
    unused = [name for name in _USERS if getattr(options, name) != getattr(ReadOptions, name)]
    lacks_partitions = options.partitions
    formats: dict[str, None] = {}
    files = _files_in(paths, options)
    while unused or lacks_partitions:
        if (path := next(files, None)) is None:
            break
        format = format_for(path, options)
        formats[format] = None
        unused = [name for name in unused if format not in _USERS[name]]
        lacks_partitions = lacks_partitions and not path.partition_folders()
    if not formats:
        return
    subject = f"{display_name(paths[0])} is" if len(paths) == 1 else "the files are"
    for name in unused:
        likely = "tsv" if "tsv" in _USERS[name] and options.delimiter == "\t" else _USERS[name][0]
        warn(
            option(name)
            + f" has no effect: {subject} read as {' and '.join(formats)}, and it applies to "
            f"{', '.join(_USERS[name])}. Leave it out, or name the format, as in "
            + keyword("format", likely)
            + "."
        )
    if lacks_partitions:
        warn(
            option("partitions") + f" has no effect: {subject} in no folder named key=value. "
            "Leave it out, or pass the folder that holds such folders."
        )


def _files_in(paths: list[FoundPath], options: ReadOptions) -> Iterator[FoundPath]:
    """With each archive's members in its place. Those come last, as they take time to list."""
    yield from (path for path in paths if format_of(path))
    for path in paths:
        if not format_of(path):
            yield from _members(path, options) if os.path.isfile(path) else [path]


def _members(path: FoundPath, options: ReadOptions) -> list[FoundPath]:
    # What is wrong with the file is told when it is read.
    with suppress(WordspanError), open_source(path) as source:
        if not is_archive(source, format_for(path, options)):
            return [path]
        with open_archive(source, path) as (members, _):
            return [member.path for member in members]
    return []
