"""Opens files as streams of bytes, through any compression."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO, cast

from wordspan.core.errors import FileError, WordspanError
from wordspan.files.notices import Faults
from wordspan.files.storage import compression
from wordspan.files.storage.paths import STANDARD_STREAM, display_name, missing_file

BATCH_BYTES = 2**20

OnBytes = Callable[[int], object]

_HEAD_BYTES = 512  # the first header of a tar archive


class Source(io.RawIOBase):
    """A stream whose first bytes are known, and whose reads are short only at its end.

    A terminal is the exception: it gives a line at a time. ``packed`` says that the bytes come
    out of a compressed file or an archive.
    """

    def __init__(
        self, stream: Any, name: str, on_bytes: OnBytes | None = None, packed: bool = False
    ) -> None:
        self.name = name
        self.packed = packed
        self._stream = stream
        self._on_bytes = on_bytes
        self._ended = False
        self.typed = not packed and isinstance(stream, io.BufferedReader) and stream.isatty()
        self.head = self._unread = self._fill(_HEAD_BYTES)

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        if size < 0:
            return b"".join(iter(lambda: self.read(BATCH_BYTES), b""))
        data, self._unread = self._unread[:size], self._unread[size:]
        if not (self.typed and data):
            data += self._fill(size - len(data))  # adding to no bytes copies nothing
        if self._on_bytes and data:
            self._on_bytes(len(data))
        return data

    def peek(self, size: int) -> bytes:
        """The next bytes, which ``read`` will still give."""
        self._unread += self._fill(size - len(self._unread))
        return self._unread[:size]

    def finish(self) -> None:
        """Read on to the checksum at the end, which a reader may have had no need to reach."""
        while self.packed and self.read(BATCH_BYTES):
            pass

    @contextmanager
    def random_access(self) -> Iterator[Any]:
        """A seekable file, for formats that keep their index at the end; a copy if need be."""
        if self.packed or not self._stream.seekable():
            import shutil
            import tempfile

            with tempfile.TemporaryFile() as copy:
                try:
                    shutil.copyfileobj(self, copy, BATCH_BYTES)
                    copy.seek(0)
                except WordspanError:
                    raise
                except OSError as error:
                    raise FileError(
                        f"Cannot copy {self.name} to {tempfile.gettempdir()}: {error.strerror}. "
                        "Set TMPDIR to a folder with more room, or unpack the file."
                    ) from error
                yield copy
        else:
            file = _Metered(self._stream, self._on_bytes or (lambda size: None))
            yield file
            file.report(file.unreported)

    def _fill(self, size: int) -> bytes:
        if self.typed and not self._ended:  # answer each line as it is typed
            line: bytes = self._stream.readline()
            self._ended = not line
            return line
        # One system call at a time, so that Ctrl-C is seen while a pipe is idle.
        read = self._stream.read1 if type(self._stream) is io.BufferedReader else self._stream.read
        parts = []
        while size > 0 and not self._ended:
            try:
                more = read(size)
            except (WordspanError, Warning):
                raise
            except Exception as error:  # each decompressor has its own classes
                if self.packed:
                    raise compression.damaged(self.name, error) from error
                if isinstance(error, OSError):
                    raise FileError(f"Cannot read {self.name}: {error}.") from error
                raise
            self._ended = not more
            parts.append(more)
            size -= len(more)
        return b"".join(parts)


@contextmanager
def open_source(
    path: str, on_bytes: OnBytes | None = None, faults: Faults | None = None
) -> Iterator[Source]:
    """The decompressed bytes of a file or of standard input."""
    name = display_name(path)
    with ExitStack() as stack:
        try:
            file = (
                sys.stdin.buffer
                if path == STANDARD_STREAM
                else stack.enter_context(open(path, "rb"))
            )
        except FileNotFoundError:
            raise missing_file(path) from None
        except OSError as error:
            raise FileError(f"Cannot read {name}: {error.strerror}.") from error
        yield decompressed(Source(file, name, on_bytes), faults or Faults(name, "strict"))


def read_bytes(path: str) -> bytes:
    """A whole file, decompressed."""
    with open_source(path) as source:
        return b"".join(iter(lambda: source.read(BATCH_BYTES), b""))


def decompressed(source: Source, faults: Faults) -> Source:
    if compression.codec_of(source.head) is None:
        compression.check_signature(source.name, source.head)
        return source
    content = compression.Unpacked(source.read, source.name, faults.errors, faults.corrections)
    return Source(content, source.name, packed=True)


class _Metered(io.RawIOBase):
    """Reports progress through a file that is read out of order, and in places twice."""

    def __init__(self, file: BinaryIO, on_bytes: OnBytes) -> None:
        self._file = file
        self._on_bytes = on_bytes
        self.unreported = file.seek(0, io.SEEK_END)
        file.seek(0)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(offset, whence)

    def read(self, size: int = -1) -> bytes:
        data = self._file.read(size)
        self.report(len(data))
        return data

    def report(self, size: int) -> None:
        if size := min(size, self.unreported):
            self.unreported -= size
            self._on_bytes(size)


class Borrowed(io.RawIOBase):
    """Lends a stream to a writer that would close it, or ask a pipe for its position."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self._position = 0

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def write(self, data: Any) -> int:
        rest = memoryview(data)
        size = rest.nbytes
        if self._stream is not None and size:
            rest = rest.cast("B")
            while rest:  # an unbuffered stream may take only a part
                written = self._stream.write(rest)
                rest = rest[len(rest) if written is None else written :]
        self._position += size
        return size

    def abandon(self) -> None:
        """Drop all further bytes, so that a footer cannot make failed output look whole."""
        self._stream = None


@contextmanager
def compressing(file: BinaryIO, suffix: str | None) -> Iterator[Any]:
    if suffix is None:
        yield file
    else:
        with compression.compressor(cast(BinaryIO, Borrowed(file)), suffix) as stream:
            yield stream
