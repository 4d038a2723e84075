"""Replaces a file all at once, or not at all."""

import os
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from wordspan.core.errors import FileError, InputTypeError, WordspanError, show
from wordspan.core.support.windows import IS_WINDOWS, fault_in_name

StrPath = str | os.PathLike[str]

# Renaming over what these point to would defeat a shell's ">>".
_DESCRIPTOR_PATHS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/")
_WAITS = (0.01, 0.05, 0.2, 0.5, 1.0)  # seconds


def path_text(path: object) -> str:
    if not isinstance(path, str | os.PathLike):
        raise InputTypeError(f"{show(path)} is not a path; pass a str or a pathlib.Path.")
    return os.fsdecode(path)


@contextmanager
def atomic_write(path: StrPath) -> Iterator[BinaryIO]:
    """Yield a binary file that takes the place of ``path`` when the block ends without error.

    A device or a pipe cannot be replaced, so it is written directly.
    """
    name = os.path.expanduser(path_text(path))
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
    # Hidden, so that a glob or a folder never reads what a killed process left.
    temporary = os.path.join(folder, f".{base[:40]}.{os.urandom(6).hex()}.tmp")
    try:
        with _naming_failures(name):
            with open(temporary, "xb") as file:
                if mode is not None:
                    with suppress(PermissionError):  # some mounts have no permissions
                        os.chmod(temporary, stat.S_IMODE(mode))
                yield file
                file.flush()
                os.fsync(file.fileno())
            _replace(temporary, target, name)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise


def _replace(temporary: str, target: str, name: str) -> None:
    """Windows refuses while either file is open, as a virus scanner has a new one for a moment."""
    for seconds in (*_WAITS, None):
        try:
            return os.replace(temporary, target)
        except PermissionError as error:
            if not IS_WINDOWS:
                raise
            if seconds is None:
                failure = FileError(
                    f"Cannot write {name}: it is open in this or another program, or protected. "
                    "Close it, or choose another name."
                )
                failure.errno = error.errno
                raise failure from error
            time.sleep(seconds)


def is_replacement(file: BinaryIO) -> bool:
    """Whether ``atomic_write`` gave a new file of our own, and not the device or pipe itself."""
    return file.mode == "xb"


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
