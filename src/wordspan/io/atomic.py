"""Replaces a file all at once, or not at all."""

import errno
import os
import re
import shutil
import stat
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from itertools import count
from typing import Any, BinaryIO

from wordspan.core.errors import (
    FileError,
    InputTypeError,
    MissingExtraError,
    MissingFileError,
    OptionError,
    WordspanError,
    show,
)
from wordspan.core.windows import IS_WINDOWS, fault_in_name

StrPath = str | os.PathLike[str]
StorageOptions = Mapping[str, Any] | None

# Renaming over what these point to would defeat a shell's ">>".
_DESCRIPTOR_PATHS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")
_URL = re.compile(r"(\w+::)*[A-Za-z][\w+.-]+://")
_FULL_OR_FAILING = (errno.ENOSPC, errno.EDQUOT, errno.EIO)
_WAITS = (0.01, 0.05, 0.2, 0.5, 1.0)  # seconds


def path_text(path: object) -> str:
    if not isinstance(path, str | os.PathLike):
        raise InputTypeError(f"{show(path)} is not a path; pass a str or a pathlib.Path.")
    return os.fsdecode(path)


def is_url(path: str) -> bool:
    return bool(_URL.match(path))


def file_system(url: str, options: StorageOptions) -> tuple[Any, str]:
    """fsspec's file system for a URL or a local path, and the path inside it."""
    import fsspec

    try:
        system, inner = fsspec.url_to_fs(url if is_url(url) else "file://", **options or {})
    except ImportError as error:
        raise MissingExtraError(f"Cannot open {url}: {error}.") from error
    except (ValueError, TypeError) as error:
        raise OptionError(f"Cannot open {url}: {error}.") from error
    return system, inner if is_url(url) else system._strip_protocol(url)


@contextmanager
def on_store(action: str) -> Iterator[None]:
    """Each store's client has error classes of its own."""
    try:
        yield
    except (WordspanError, MemoryError):
        raise
    except Exception as error:
        kind = MissingFileError if isinstance(error, FileNotFoundError) else FileError
        reason = getattr(error, "strerror", None) or f"{type(error).__name__}: {error}"
        message = f"Cannot {action}: {reason.rstrip('.')}."
        if isinstance(error, FileExistsError | NotADirectoryError):
            message += " A file stands where this path needs a folder. Name a folder in its place."
        raise kind(message) from error


def atomic_write(
    path: StrPath, storage_options: StorageOptions = None
) -> AbstractContextManager[BinaryIO]:
    """A binary file that takes the place of ``path`` when the block ends without error.

    A device or a pipe cannot be replaced, so it is written directly.
    """
    name = path_text(path)
    storage_options = storage_options or getattr(path, "storage_options", None)  # a FoundPath's
    return _uploading(name, storage_options) if is_url(name) else _replacing(name)


@contextmanager
def _uploading(url: str, options: StorageOptions) -> Iterator[BinaryIO]:
    """The bytes wait on the local disk, where a writer may go back over them."""
    import tempfile

    system, target = file_system(url, options)
    folder, _, base = target.rpartition("/")
    hidden = f"{folder}/.{base}.tmp"
    with on_store(f"write {url}"):
        system.pipe_file(hidden, b"")  # so that a wrong bucket or key shows before the work
    try:
        with _naming_failures(url), tempfile.TemporaryFile() as file:
            yield file
            file.seek(0)
            with on_store(f"write {url}"):
                with system.open(hidden, "wb") as remote:
                    shutil.copyfileobj(file, remote, 2**23)
                system.mv(hidden, target)
    except BaseException:
        with suppress(Exception):
            system.rm_file(hidden)
        raise


@contextmanager
def _replacing(path: str) -> Iterator[BinaryIO]:
    name = os.path.expanduser(path)
    if not os.path.isdir(name) and (fault := fault_in_name(os.path.basename(name))):
        raise FileError(f"Cannot write {name}: {fault}; choose another name.")
    with _naming_failures(name):
        try:
            mode = os.stat(name).st_mode
        except FileNotFoundError:
            mode = None
        in_place = name.startswith(_DESCRIPTOR_PATHS) or not (mode is None or stat.S_ISREG(mode))
        if mode is not None and not os.access(name, os.W_OK):
            raise FileError(f"Cannot write {name}: it is read-only.")
        if not os.path.basename(name):
            raise FileError(f"Cannot write {name!r}: pass the name of a file, not of a folder.")
    if in_place:
        with _naming_failures(name), open(name, "ab") as file:
            yield file
        return

    target = os.path.realpath(name)
    folder, base = os.path.split(target)
    if not os.path.isdir(folder):
        raise FileError(f"Cannot write {name}: the folder {folder} does not exist; create it.")
    with _naming_failures(name), _hidden_file(folder, base) as (temporary, file):
        try:
            with file:
                if mode is not None:
                    with suppress(OSError):  # some mounts have no permissions
                        os.chmod(temporary, stat.S_IMODE(mode))
                yield file
                file.flush()
                _sync(file)
        except BaseException:
            with suppress(OSError):
                os.unlink(temporary)
            raise
        _replace(temporary, target, name)


@contextmanager
def _hidden_file(folder: str, base: str) -> Iterator[tuple[str, BinaryIO]]:
    """A new file that no glob or folder reads. It takes the place of one that a killed run left.

    A lock tells a running writer's file from such a leftover. On Windows being open is that lock.
    """
    for number in count():
        path = os.path.join(folder, f".{base[:40]}.{number}.tmp")
        with suppress(OSError), open(path, "rb") as leftover:
            _lock(leftover.fileno())
            if IS_WINDOWS:
                leftover.close()
            if IS_WINDOWS or os.path.samestat(os.fstat(leftover.fileno()), os.stat(path)):
                os.unlink(path)
        with suppress(FileExistsError):
            file = open(path, "x+b")  # noqa: SIM115 (the caller closes it)
            break
    with ExitStack() as stack:
        if not IS_WINDOWS:
            stack.callback(os.close, held := os.dup(file.fileno()))  # locked until it is renamed
            with suppress(OSError):
                _lock(held)
        yield path, file


def _lock(descriptor: int) -> None:
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _sync(file: BinaryIO) -> None:
    try:
        os.fsync(file.fileno())
    except OSError as error:  # some mounts cannot do it, which is no fault of the data
        if error.errno in _FULL_OR_FAILING:
            raise


def _replace(temporary: str, target: str, name: str) -> None:
    """Windows refuses while either file is open, as a virus scanner has a new one for a moment."""
    for seconds in (*_WAITS, None):
        try:
            return os.replace(temporary, target)
        except OSError as error:
            is_open = IS_WINDOWS and isinstance(error, PermissionError)
            if seconds is None or not is_open:
                cause = "it is open in this or another program, or protected"
                failure = FileError(
                    f"Cannot write {name}: {cause if is_open else error.strerror}. The finished "
                    f"output is kept as {temporary}; rename or copy it."
                )
                failure.errno = error.errno
                raise failure from error
            time.sleep(seconds)


def is_replacement(file: BinaryIO) -> bool:
    """Whether ``atomic_write`` gave a new file of our own, and not the device or pipe itself."""
    return file.mode != "ab"


@contextmanager
def _naming_failures(name: str) -> Iterator[None]:
    try:
        yield
    except (WordspanError, BrokenPipeError):
        raise
    except OSError as error:
        # An error about some other file comes from the code that produces the rows.
        about = error.filename
        if error.errno is None or not (about in (None, name) or str(about).endswith(".tmp")):
            raise
        failure = FileError(f"Cannot write {name}: {error.strerror}.")
        failure.errno = error.errno
        raise failure from error
