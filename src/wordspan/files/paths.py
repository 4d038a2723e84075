"""Turns paths, globs and folders into a list of files."""

import glob
import os
from collections.abc import Iterable, Iterator

from wordspan.core.atomic import StrPath as StrPath
from wordspan.core.atomic import path_text as path_text
from wordspan.core.errors import FileError, MissingFileError, did_you_mean

STANDARD_STREAM = "-"


def expand_paths(sources: StrPath | Iterable[StrPath]) -> list[str]:
    """The files that ``sources`` name, in the order given; globs and folders are sorted."""
    if isinstance(sources, str | bytes | os.PathLike) or not isinstance(sources, Iterable):
        sources = [sources]
    paths = [path for source in sources for path in _expand(path_text(source))]
    if not paths:
        raise MissingFileError("No files were given; pass a path, a glob or a folder.")
    return paths


def display_name(path: str) -> str:
    return "standard input" if path == STANDARD_STREAM else path


def missing_file(path: str) -> MissingFileError:
    folder, name = os.path.split(path)
    try:
        hint = did_you_mean(name, os.listdir(folder or "."))
    except OSError:
        hint = ""
    return MissingFileError(f"No file matches {path!r}.{hint}")


def _expand(source: str) -> list[str]:
    if source == STANDARD_STREAM:
        return [source]
    if not os.path.exists(source):
        source = os.path.expanduser(source)
    if os.path.isdir(source):
        files = sorted(_walk(source))
        if not files:
            raise MissingFileError(f"The folder {source!r} holds no data files.")
        return files
    if os.path.exists(source):
        return [source]
    found: set[str] = set()  # "**" matches both a folder and the files in it
    wants_markers = os.path.basename(source).startswith(("_", ".", "~"))
    for match in glob.iglob(source, recursive=True):
        if wants_markers or not _is_marker(os.path.basename(match)):
            found.update(_walk(match) if os.path.isdir(match) else [match])
    if not found:
        raise missing_file(source)
    return sorted(found)


def _walk(folder: str, ancestors: tuple[str, ...] = ()) -> Iterator[str]:
    real = os.path.realpath(folder)
    if real in ancestors:  # a symbolic link that loops
        return
    try:
        names = os.listdir(folder)
    except OSError as error:
        raise FileError(f"Cannot list {folder}: {error.strerror}.") from error
    for name in names:
        if not _is_marker(name):
            path = os.path.join(folder, name)
            yield from _walk(path, (*ancestors, real)) if os.path.isdir(path) else [path]


def _is_marker(name: str) -> bool:
    """Hidden files, and what Spark, Excel and file managers leave beside data."""
    if name.startswith("_"):
        return "." not in name or name.endswith(".crc")
    return name.startswith((".", "~$")) or name.lower() in ("thumbs.db", "desktop.ini")
