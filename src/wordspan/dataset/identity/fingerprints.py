"""Telling pipelines and data apart, the same way in every process.

A node describes itself in lists of plain values, with the stand-ins of this module for code and
files. ``digest`` fills those in, as the version of the state asks.
"""

import functools
import hashlib
import json
import os
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from wordspan.dataset.identity import first_fingerprints
from wordspan.dataset.identity.holdings import digest_of
from wordspan.files.storage.paths import display_name

# So much is hashed when a pass begins. The rest waits for a state, which few passes save.
_BYTES_HASHED_AT_ONCE = 2**21


@dataclass(frozen=True)
class ByVersion:
    """What states of version 1 hold, and what later ones do. A function is called for its value."""

    first: object
    later: object


@dataclass(frozen=True)
class FileContent:
    """A file counts by content, so that a copy on another machine is the same file."""

    path: str
    format: str | None


def describe_callable(value: object) -> ByVersion:
    """A transform by its options, and other code by what it does and what it holds."""
    return ByVersion(lambda: first_fingerprints.describe_code(value), lambda: digest_of(value))


class _Stamp(NamedTuple):
    """What changes when a file is written or replaced."""

    size: int
    inode: int
    modified: int
    changed: int


def _stamp(path: str) -> _Stamp | None:
    try:
        found = os.stat(path)
    except OSError:
        return None
    stamp = _Stamp(found.st_size, found.st_ino, found.st_mtime_ns, found.st_ctime_ns)
    return stamp if stat.S_ISREG(found.st_mode) else None


def _hash_file(path: str) -> str | None:
    try:
        with open(path, "rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return None  # the reader says what is wrong


@functools.lru_cache(maxsize=2**16)
def _hash_once(path: str, stamp: _Stamp) -> str | None:
    return _hash_file(path)


class OpenedFiles:
    """The files of a pass, as they were when it began."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._places = {path: os.path.abspath(path) for path in paths}
        self._stamps = {path: _stamp(place) for path, place in self._places.items()}
        self._hashes: dict[str, str | None] = {}
        self.lost: list[str] = []  # those that changed before they were hashed
        room = _BYTES_HASHED_AT_ONCE
        for path, stamp in self._stamps.items():
            if stamp and (cost := max(stamp.size, 2**12)) <= room:
                self._hashes[path], room = _hash_file(self._places[path]), room - cost

    def first_changed(self) -> str | None:
        for path, place in self._places.items():
            if path in self._hashes:
                is_same = _hash_file(place) == self._hashes[path]
            else:
                is_same = _stamp(place) == self._stamps[path]
            if not is_same:
                return display_name(path)
        return None

    def describe(self, file: FileContent, version: int) -> object:
        place, stamp = self._places[file.path], self._stamps[file.path]
        if stamp is None:
            return "a stream" if version < 2 else ["a stream", file.format]
        if version < 2:
            return first_fingerprints.digest_file(place)
        if file.path not in self._hashes:
            hashed = _hash_once(place, stamp) if _stamp(place) == stamp else None
            if _stamp(place) != stamp:
                self.lost.append(display_name(file.path))
                return "a file that is gone"
            self._hashes[file.path] = hashed
        return [self._hashes[file.path], file.format]


def digest(description: object, version: int, files: OpenedFiles) -> str:
    text = "".join(_as_json(description, version, files))
    return hashlib.sha256(text.encode()).hexdigest()[:32]


class _Punctuation(str):
    pass


def _as_json(description: object, version: int, files: OpenedFiles) -> Iterator[str]:
    """What ``json.dumps`` writes, at any depth."""
    waiting = [description]
    while waiting:
        value = waiting.pop()
        if isinstance(value, _Punctuation):
            yield value
        elif isinstance(value, ByVersion):
            waiting.append(value.first if version < 2 else value.later)
        elif isinstance(value, FileContent):
            waiting.append(files.describe(value, version))
        elif callable(value):
            waiting.append(value())
        elif isinstance(value, list | tuple):
            yield "["
            parts = [part for item in value for part in (_Punctuation(", "), item)]
            waiting += [_Punctuation("]"), *reversed(parts[1:])]
        else:
            yield json.dumps(value, default=repr)
