"""Turns paths, globs and folders into a list of files."""

import glob
import os
import re
from collections.abc import Iterable, Iterator

from wordspan.core.errors import FileError, MissingFileError, did_you_mean
from wordspan.core.support.atomic import StrPath as StrPath
from wordspan.core.support.atomic import path_text as path_text
from wordspan.core.support.windows import with_slashes
from wordspan.files.storage.side_files import is_marker, set_aside

STANDARD_STREAM = "-"

_PARTITION = re.compile("[^=]+=")
_WILDCARD = re.compile(r"[*?[]")


class FoundPath(str):
    """A path that remembers how it was found. Pickled datasets name this class.

    Attributes:
        shown: The path as it was found, which messages and ``path_column`` give.
        relative: Its part under the folder that was given, or under a glob's leading folders.
            For a file that was named outright, its name.
        side_files: What was left out of the folder or the glob.
        partition_keys: The keys of the ``key=value`` folders of all files that were found with it.
    """

    shown: str
    relative: str
    side_files: tuple[str, ...] = ()
    partition_keys: tuple[str, ...] = ()

    @classmethod
    def of(cls, path: str, relative: str | None = None) -> "FoundPath":
        if isinstance(path, FoundPath) and relative is None:
            return path
        found = cls(path)
        found.shown, found.relative = str(path), relative or os.path.basename(path)
        return found

    def anchored(self) -> "FoundPath":
        """The same file for a process with another working folder."""
        is_free = self == STANDARD_STREAM or os.path.isabs(self)
        found = FoundPath(self if is_free else os.path.join(os.getcwd(), self))
        vars(found).update(vars(self), side_files=())
        return found

    def partition_folders(self, above: bool = True) -> list[str]:
        """The ``key=value`` folders under the path that was given.

        ``above`` adds the unbroken run of them in which that path ends, so that one partition, or
        files that a shell has listed, keep their keys.
        """
        if "=" not in self.shown:
            return []
        folders = _parts(self.shown)[:-1]
        start = len(folders) - len(_parts(self.relative)[:-1])
        while above and start > 0 and _PARTITION.match(folders[start - 1]):
            start -= 1
        return list(filter(_PARTITION.match, folders[start:]))


def _parts(path: str) -> list[str]:
    return [part for part in path.replace(os.sep, "/").split("/") if part not in ("", ".")]


def share_partition_keys(paths: list[FoundPath]) -> None:
    """Tell each file of all keys, so that it gives the same columns when it is read alone."""
    folders = (folder for path in paths for folder in path.partition_folders())
    if keys := tuple(dict.fromkeys(folder.partition("=")[0] for folder in folders)):
        for path in paths:
            path.partition_keys = keys


def expand_paths(sources: StrPath | Iterable[StrPath]) -> list[str]:
    """The files that ``sources`` name, in the order given; globs and folders are sorted.

    Each is a ``FoundPath``. An archive is one entry, and is opened when it is read.
    """
    if isinstance(sources, str | bytes | os.PathLike) or not isinstance(sources, Iterable):
        sources = [sources]
    paths = [path for source in sources for path in _expand(path_text(source))]
    if not paths:
        raise MissingFileError("No files were given; pass a path, a glob or a folder.")
    share_partition_keys(paths)
    return list(paths)


def display_name(path: str) -> str:
    return "standard input" if path == STANDARD_STREAM else FoundPath.of(path).shown


def missing_file(path: str) -> MissingFileError:
    folder, name = os.path.split(path)
    try:
        hint = did_you_mean(name, os.listdir(folder or "."))
    except OSError:
        hint = ""
    return MissingFileError(f"No file matches {path!r}.{hint}")


def _expand(source: str) -> list[FoundPath]:
    if source == STANDARD_STREAM:
        return [FoundPath.of(source, os.path.basename(source))]
    if not os.path.exists(source):
        source = os.path.expanduser(source)
    if os.path.isdir(source):
        files = sorted(_walk(source), key=with_slashes)
        if not files:
            raise MissingFileError(f"The folder {source!r} holds no data files.")
        return _found_under(source, files)
    if os.path.exists(source):
        return [FoundPath.of(source, os.path.basename(source))]
    found: set[str] = set()  # "**" matches both a folder and the files in it
    wants_markers = os.path.basename(source).startswith(("_", ".", "~"))
    for match in glob.iglob(source, recursive=True):
        if wants_markers or not is_marker(os.path.basename(match)):
            found.update(_walk(match) if os.path.isdir(match) else [match])
    if not found:
        raise missing_file(source)
    folder = os.path.dirname(_WILDCARD.split(source)[0])
    return _found_under(folder, sorted(found, key=with_slashes))


def _found_under(folder: str, files: list[str]) -> list[FoundPath]:
    side_files = tuple(set_aside(files))
    left_out = set(side_files)
    depth = len(_parts(folder))
    paths = []
    for file in files:
        if file not in left_out:
            parts = _parts(file)[depth:]
            # Outputs are named by this path, so it must not lead out of a folder.
            path = FoundPath.of(file, os.sep.join(parts[-1:] if ".." in parts else parts))
            path.side_files = side_files
            paths.append(path)
    return paths


def _walk(folder: str, ancestors: tuple[str, ...] = ()) -> Iterator[str]:
    real = os.path.realpath(folder)
    if real in ancestors:  # a symbolic link that loops
        return
    try:
        names = os.listdir(folder)
    except OSError as error:
        raise FileError(f"Cannot list {folder}: {error.strerror}.") from error
    for name in names:
        if not is_marker(name):
            path = os.path.join(folder, name)
            yield from _walk(path, (*ancestors, real)) if os.path.isdir(path) else [path]
