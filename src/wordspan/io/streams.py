"""Opens files as streams of bytes, through any compression."""

import io
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from wordspan.core.errors import WordspanError
from wordspan.io import compression
from wordspan.io.atomic import file_system, is_url, on_store
from wordspan.io.paths import STANDARD_STREAM, FoundPath, display_name, missing_file

BATCH_BYTES = 2**20

_HEAD_BYTES = 512  # the first header of a tar archive


class ByteSource(io.RawIOBase):
    """A stream whose first bytes are known, and whose reads are short only at its end.

    A terminal is the exception: it gives a line at a time.

    Attributes:
        stored: The stream out of which these bytes are unpacked, or else this one.
        bytes_read: How many have come from the stream, which is a measure of progress.
    """

    def __init__(self, stream: Any, name: str, packed_in: "ByteSource | None" = None) -> None:
        self.name, self._stream, self._ended, self.bytes_read = name, stream, False, 0
        self.stored: ByteSource = packed_in.stored if packed_in else self
        self.packed = packed_in is not None
        self.typed = isinstance(stream, io.BufferedReader) and not self.packed and stream.isatty()
        self.head = self._unread = self._fill(_HEAD_BYTES)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return not self.packed and bool(self._stream.seekable())

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position: int = self._stream.seek(
            offset - len(self._unread) * (whence == io.SEEK_CUR), whence
        )
        self._unread, self._ended = b"", False
        return position

    def read(self, size: int | None = -1) -> bytes:
        if size is None or size < 0:
            return b"".join(iter(lambda: self.read(BATCH_BYTES), b""))
        data, self._unread = self._unread[:size], self._unread[size:]
        if not (self.typed and data):
            data += self._fill(size - len(data))  # adding to no bytes copies nothing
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
        if self.seekable():
            self.seek(0)
            yield self
            return
        import shutil
        import tempfile

        with tempfile.TemporaryFile() as copy:
            with on_store(f"copy {self.name} to TMPDIR, {tempfile.gettempdir()}"):
                shutil.copyfileobj(self, copy, BATCH_BYTES)
                copy.seek(0)
            yield copy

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
                more = read(min(size, 64 * BATCH_BYTES))  # a damaged index may ask for any size
            except (WordspanError, MemoryError):
                raise
            except Exception as error:  # each decompressor and each store has its own classes
                if self.packed:
                    raise compression.damaged(self.name, error) from error
                with on_store(f"read {self.name}"):
                    raise
            self._ended = not more
            parts.append(more)
            size, self.bytes_read = size - len(more), self.bytes_read + len(more)
        return b"".join(parts)


def open_file(path: str, read_ahead: int | None = None) -> Any:
    """The bytes of a file as they are stored."""
    with on_store(f"read {display_name(path)}"):
        if is_url(path):
            system, inner = file_system(path, FoundPath.of(path).storage_options)
            if system.protocol == "memory":  # it hands all readers one object, with one position
                return io.BytesIO(system.open(inner, "rb").getvalue())
            # Not every web server can send a range.
            is_web = path.startswith(("http://", "https://"))
            return system.open(inner, "rb", block_size=0 if is_web else read_ahead or 2**23)
        try:
            return open(path, "rb")
        except FileNotFoundError:
            raise missing_file(path) from None


@contextmanager
def open_source(path: str) -> Iterator[ByteSource]:
    """The decompressed bytes of a file or of standard input."""
    with ExitStack() as stack:
        file = sys.stdin.buffer if path == STANDARD_STREAM else stack.enter_context(open_file(path))
        yield decompressed(ByteSource(file, display_name(path)))


def read_bytes(path: str) -> bytes:
    """A whole file, decompressed."""
    with open_source(path) as source:
        return source.read()


def decompressed(source: ByteSource) -> ByteSource:
    if (codec := compression.codec_of(source.head)) is None:
        compression.check_signature(source.name, source.head)
        return source
    return ByteSource(compression.unpacked(source, source.name, codec), source.name, source)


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
def compressing(file: Any, suffix: str | None) -> Iterator[Any]:
    if suffix is None:
        yield file
    else:
        with compression.compressor(Borrowed(file), suffix) as stream:
            yield stream
