"""A place in a text file, from which a reader takes blocks or lines, or looks ahead."""

import tempfile
from collections import deque
from collections.abc import Iterator, Sequence

from wordspan.core.errors import FileError
from wordspan.files.plain_text.text_decoding import split_lines

_SPOOL_MEMORY_BYTES = 2**23
_SPLIT_BYTES = 2**16  # a header needs only the first lines of a block, and the rest stays bytes


def as_text(block: bytes) -> str:
    """Bad bytes become surrogates, so that they matter only in a cell that is wanted."""
    return block.decode(errors="surrogateescape")


def as_bytes(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


class Cursor:
    """``line`` is the number of the next line. Blocks hold whole lines."""

    def __init__(self, blocks: Iterator[bytes], name: str, line: int = 1) -> None:
        self.name = name
        self.line = line
        self._blocks = blocks
        # What comes next, in this order: lines, a block, the spool, and the unread blocks.
        self._lines: deque[str] = deque()
        self._block = b""
        self._spool = tempfile.SpooledTemporaryFile(_SPOOL_MEMORY_BYTES)  # noqa: SIM115
        self._spooled: deque[tuple[int, int]] = deque()  # the start and size of each block

    def close(self) -> None:
        self._spool.close()

    def lines(self) -> Iterator[str]:
        while self._lines or self._split(_SPLIT_BYTES):
            self.line += 1
            yield self._lines.popleft()

    def held_lines(self) -> deque[str]:
        """The next lines, up to the end of a block, without taking them."""
        return self._split(None) if self._block or not self._lines else self._lines

    def _split(self, least: int | None) -> deque[str]:
        block = self._block or self._next_block()
        end = len(block) if least is None else block.find(b"\n", least) + 1 or len(block)
        self._lines.extend(split_lines(as_text(block[:end])))
        self._block = block[end:]
        return self._lines

    def put_back(self, lines: Sequence[str]) -> None:
        self._lines.extendleft(reversed(lines))
        self.line -= len(lines)

    def block(self, least: int) -> bytes:
        """The next lines, without taking them; with one more block if they are few bytes."""
        self._block = as_bytes("".join(self._lines)) + self._block
        self._lines.clear()
        if len(self._block) < least:
            self._block += self._next_block()
        return self._block

    def advance(self, size: int, lines: int) -> None:
        """Take the start of what ``block`` gave."""
        self._block = self._block[size:]
        self.line += lines

    def ahead(self) -> Iterator[bytes]:
        """The rest of the file, without taking it.

        What is seen waits in a temporary file, so this works on a pipe, and in flat memory.
        """
        yield from filter(None, [as_bytes("".join(self._lines)), self._block])
        yield from map(self._read_spool, self._spooled)
        for block in self._blocks:
            try:
                self._spooled.append((self._spool.seek(0, 2), len(block)))
                self._spool.write(block)
            except OSError as error:
                raise FileError(
                    f"Cannot keep a part of {self.name} in a temporary file: {error.strerror}. "
                    "Set TMPDIR to a folder with more room."
                ) from error
            yield block

    def lines_ahead(self) -> Iterator[str]:
        return (text for block in self.ahead() for text in split_lines(as_text(block)))

    def _next_block(self) -> bytes:
        if not self._spooled:
            return next(self._blocks, b"")
        block = self._read_spool(self._spooled.popleft())
        if not self._spooled:
            self._spool.truncate(0)
        return block

    def _read_spool(self, part: tuple[int, int]) -> bytes:
        self._spool.seek(part[0])
        return self._spool.read(part[1])
