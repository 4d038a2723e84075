"""Writing to a terminal. Users' text must not be able to send it commands."""

import errno
import io
import os
import re
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO, cast

from wordspan.core.display import CONTROL, printable, spelt_out
from wordspan.core.windows import IS_WINDOWS
from wordspan.io.paths import FoundPath

_CONTROL_BUT_LAYOUT = re.compile(f"(?![\t\n]|\r\n){CONTROL.pattern}")


def say(message: str) -> None:
    # One write, so that the notes of two threads do not share a line.
    print(f"wordspan: {printable(message)}\n", end="", file=sys.stderr)


class _WindowsPipe(io.FileIO):
    """Windows reports a pipe that has lost its reader as an invalid argument."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            if error.errno != errno.EINVAL:
                raise
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error


def prepare_streams() -> None:
    """Let help and messages hold any character, and let a closed pipe raise BrokenPipeError."""
    output = sys.__stdout__
    if IS_WINDOWS and output and sys.stdout is output and _is_pipe(output.fileno()):
        pipe = _WindowsPipe(output.fileno(), "w", closefd=False)
        buffer = pipe if output.write_through else io.BufferedWriter(pipe)
        sys.stdout = io.TextIOWrapper(buffer, output.encoding, write_through=output.write_through)
    # Windows gives pipes and files a code page, though the rows that go there are UTF-8.
    encoding = "utf-8" if IS_WINDOWS and not os.environ.get("PYTHONIOENCODING") else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")


def _is_pipe(descriptor: int) -> bool:
    return stat.S_ISFIFO(os.fstat(descriptor).st_mode)


class _Screen(io.RawIOBase):
    def write(self, data: Any) -> int:
        text = _CONTROL_BUT_LAYOUT.sub(spelt_out, bytes(data).decode())
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()
        return len(data)


def standard_output() -> BinaryIO:
    """Exact bytes for a file or a pipe; on a terminal, control characters are spelt out."""
    return cast(BinaryIO, _Screen()) if sys.stdout.isatty() else sys.stdout.buffer


@contextmanager
def progress(
    paths: Sequence[FoundPath], *, prints_data: bool
) -> Iterator[Callable[[int], Any] | None]:
    """A bar of bytes read, if standard error is a terminal that data does not go to."""
    if not sys.stderr.isatty() or (prints_data and sys.stdout.isatty()):
        yield None
        return
    from tqdm import tqdm

    total = None if any(path.is_pipe() for path in paths) else sum(p.size() or 0 for p in paths)
    with tqdm(total=total, unit="B", unit_scale=True, leave=False) as bar:
        yield bar.update
