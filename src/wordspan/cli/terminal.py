"""Writing to a terminal. Users' text must not be able to send it commands."""

import io
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO, cast

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_CONTROL_BUT_LAYOUT = re.compile(f"(?![\t\n]|\r\n){_CONTROL.pattern}")
_BLANK = re.compile(r"[\s\u200b\ufeff\ud800-\udfff]")


def _escape(match: re.Match[str]) -> str:
    return match[0].encode("unicode_escape").decode()


def printable(text: str) -> str:
    """``text`` on one line, with control characters spelt out."""
    return _CONTROL.sub(_escape, text)


def visible(token: str, limit: int | None = None) -> str:
    """As ``printable``, with blanks made plain too, and cut short after ``limit`` characters."""
    if limit is not None and len(token) > limit:
        token = token[: limit - 1] + "…"
    return _BLANK.sub(_escape, printable(token).replace(" ", "␣"))


def say(message: str) -> None:
    # One write, so that the notes of two threads do not share a line.
    print(f"wordspan: {printable(message)}\n", end="", file=sys.stderr)


class _Screen(io.RawIOBase):
    def write(self, data: Any) -> int:
        text = _CONTROL_BUT_LAYOUT.sub(_escape, bytes(data).decode())
        sys.stdout.buffer.write(text.encode())
        sys.stdout.buffer.flush()
        return len(data)


def standard_output() -> BinaryIO:
    """Exact bytes for a file or a pipe; on a terminal, control characters are spelt out."""
    return cast(BinaryIO, _Screen()) if sys.stdout.isatty() else sys.stdout.buffer


@contextmanager
def progress(paths: Sequence[str], *, prints_data: bool) -> Iterator[Callable[[int], Any] | None]:
    """A bar of bytes read, if standard error is a terminal that data does not go to."""
    if not sys.stderr.isatty() or (prints_data and sys.stdout.isatty()):
        yield None
        return
    from tqdm import tqdm

    total = sum(map(os.path.getsize, paths)) if all(map(os.path.isfile, paths)) else None
    with tqdm(total=total, unit="B", unit_scale=True, leave=False) as bar:
        yield bar.update
