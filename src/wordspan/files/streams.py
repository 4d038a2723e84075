"""Opens files as streams of bytes, through any compression."""

import io
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, BinaryIO

from wordspan.core.errors import DataError, FileError
from wordspan.files.paths import STANDARD_STREAM, display_name, missing_file

BATCH_BYTES = 2**20

OnBytes = Callable[[int], object]

_HEAD_BYTES = 10
# Content decides, not the suffix: pipes have none, and browsers unpack without renaming.
_SIGNATURES = {
    ".gz": rb"\x1f\x8b\x08",
    ".bz2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
    ".xz": rb"\xfd7zXZ\x00",
    ".zst": rb"\x28\xb5\x2f\xfd|\x50\x2a\x4d\x18",
}


class Source(io.RawIOBase):
    """A stream whose first bytes are known, and whose reads are short only at its end.

    A terminal is the exception: it gives a line at a time.
    """

    def __init__(
        self, stream: Any, name: str, on_bytes: OnBytes | None = None, packed: bool = False
    ) -> None:
        self.name = name
        self.packed = packed
        self._stream = stream
        self._on_bytes = on_bytes
        self._ended = False
        self.typed = isinstance(stream, io.BufferedReader) and stream.isatty()
        self.head = self._unread = self._fill(_HEAD_BYTES)

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        if size < 0:
            return b"".join(iter(lambda: self.read(BATCH_BYTES), b""))
        data, self._unread = self._unread[:size], self._unread[size:]
        if not (self.typed and data):
            data += self._fill(size - len(data))
        if self._on_bytes and data:
            self._on_bytes(len(data))
        return data

    @contextmanager
    def random_access(self) -> Iterator[Any]:
        """A seekable file, for formats that keep their index at the end; a copy if need be."""
        if self.packed or not self._stream.seekable():
            import shutil
            import tempfile

            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(self, copy, BATCH_BYTES)
                copy.seek(0)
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
            except Exception as error:  # each decompressor has its own classes
                if self.packed and not isinstance(error, FileError):
                    raise DataError(
                        f"{self.name}: the compressed data is damaged or cut short ({error}); "
                        "copy the file again."
                    ) from error
                if isinstance(error, OSError):
                    raise FileError(f"Cannot read {self.name}: {error}.") from error
                raise
            self._ended = not more
            parts.append(more)
            size -= len(more)
        return b"".join(parts)


@contextmanager
def open_source(path: str, on_bytes: OnBytes | None = None) -> Iterator[Source]:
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
        source = Source(file, name, on_bytes)
        for suffix, signature in _SIGNATURES.items():
            if re.match(signature, source.head):
                unpacked = stack.enter_context(_codec_stream(source, suffix, "rb"))
                source = Source(unpacked, name, packed=True)
                break
        yield source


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
        with _codec_stream(Borrowed(file), suffix, "wb") as stream:
            yield stream


def _codec_stream(file: Any, suffix: str, mode: str) -> Any:
    if suffix == ".gz":
        import gzip

        # No name and no time in the header: equal rows give equal files.
        return gzip.GzipFile("", mode, compresslevel=6, fileobj=file, mtime=0)
    if suffix == ".bz2":
        import bz2

        return bz2.open(file, mode)
    if suffix == ".xz":
        import lzma

        return lzma.open(file, mode)
    import pyarrow as pa

    wrap = pa.CompressedInputStream if mode == "rb" else pa.CompressedOutputStream
    return wrap(pa.PythonFile(file, mode=mode[0]), "zstd")
