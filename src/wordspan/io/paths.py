"""The path or URL of one input file."""

import os
import re

import wordspan
from wordspan.core.errors import MissingFileError, did_you_mean
from wordspan.core.values import FORMAT_VERSION
from wordspan.io.atomic import StorageOptions, is_url
from wordspan.io.atomic import StrPath as StrPath
from wordspan.io.atomic import path_text as path_text

STANDARD_STREAM = "-"

_PARTITION = re.compile("[^=]+=")


class FoundPath(str):
    """A path that remembers how it was found.

    Attributes:
        shown: The path as it was found, which messages and ``path_column`` give.
        relative: Its part under the folder that was given, or under a glob's leading folders.
            For a file that was named outright, its name.
        side_files: What was left out of the folder or the glob.
        partition_keys: The keys of the ``key=value`` folders of all files that were found with it.
        listed_size: The size of a remote file.
        is_ours: Whether a manifest shows that we wrote it, so that its dialect is known.
    """

    shown: str
    relative: str
    side_files: tuple[str, ...] = ()
    partition_keys: tuple[str, ...] = ()
    storage_options: StorageOptions = None
    listed_size: int | None = None
    is_ours = False

    @classmethod
    def of(cls, path: str, relative: str | None = None) -> "FoundPath":
        if isinstance(path, FoundPath) and relative is None:
            return path
        found = cls(path)
        found.shown, found.relative = str(path), relative or os.path.basename(path)
        return found

    def __reduce__(self) -> tuple[object, ...]:
        return wordspan._restore, (FORMAT_VERSION, "FoundPath", {"object": str(self)}), vars(self)

    def anchored(self) -> "FoundPath":
        """The same file for a process with another working folder."""
        is_free = self == STANDARD_STREAM or os.path.isabs(self) or is_url(self)
        found = FoundPath(self if is_free else os.path.join(os.getcwd(), self))
        vars(found).update(vars(self), side_files=())
        return found

    def size(self) -> int | None:
        """In bytes, as it is stored. A pipe has none."""
        if is_url(self):
            return self.listed_size
        return os.path.getsize(self) if self != STANDARD_STREAM and os.path.isfile(self) else None

    def is_pipe(self) -> bool:
        return not is_url(self) and self.size() is None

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


def place_of(path: str) -> str:
    """The same for all names of one file. On Windows, they may differ in case."""
    return path if is_url(path) else os.path.normcase(os.path.realpath(os.path.expanduser(path)))


def display_name(path: str) -> str:
    return "standard input" if path == STANDARD_STREAM else FoundPath.of(path).shown


def missing_file(path: str) -> MissingFileError:
    folder, name = os.path.split(path)
    try:
        hint = did_you_mean(name, os.listdir(folder or "."))
    except OSError:
        hint = ""
    return MissingFileError(f"No file matches {path!r}.{hint}")
