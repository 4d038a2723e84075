"""Reads and writes gzip, bzip2, xz and Zstandard."""

import io
import re
import sys
from collections.abc import Callable
from types import ModuleType
from typing import BinaryIO, Protocol, cast

from wordspan.core.errors import DataError, keyword, warn

_PACKED_BYTES = 2**16
_SIGNATURE_BYTES = 10
_LARGEST_ZSTD_WINDOW = 31  # in bits, as `zstd --long=31` writes it

# Content decides, not the suffix: pipes have none, and browsers unpack without renaming.
_SIGNATURES = {
    ".gz": rb"\x1f\x8b\x08",
    ".bz2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
    ".xz": rb"\xfd7zXZ\x00",
    ".zst": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",  # a frame, or one to be skipped
}
_USUAL_STARTS = {
    (".gz", ".tgz"): [b"\x1f\x8b\x08"],
    (".bz2", ".tbz", ".tbz2"): [
        b"BZh%d%b" % (level, mark)
        for level in range(1, 10)
        for mark in (b"1AY&SY", b"\x17rE8P\x90")
    ],
    (".xz", ".txz"): [b"\xfd7zXZ\x00"],
    (".zst", ".tzst"): [b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18"],
    (".zip",): [b"PK\x03\x04"],
}


def codec_of(head: bytes) -> str | None:
    """The suffix of the compression that data with this start has."""
    return next((codec for codec, start in _SIGNATURES.items() if re.match(start, head)), None)


def check_signature(name: str, head: bytes) -> None:
    """Refuse a signature that is one byte off its suffix's: the rest would pass for text."""
    for suffixes, starts in _USUAL_STARTS.items():
        if name.lower().endswith(suffixes):
            for start in starts:
                if len(head) >= len(start) and sum(map(int.__ne__, start, head)) == 1:
                    raise damaged(name, "its first bytes are wrong")


def damaged(name: str, cause: object) -> DataError:
    return DataError(
        f"{name}: the compressed data is damaged or cut short ({cause}); copy the file again."
    )


class _Decompressor(Protocol):
    @property
    def eof(self) -> bool: ...
    @property
    def needs_input(self) -> bool: ...
    @property
    def unused_data(self) -> bytes: ...
    def decompress(self, data: bytes, max_length: int) -> bytes: ...


class Unpacked(io.RawIOBase):
    """The content of every stream in a compressed file.

    Python's own readers of xz and bzip2 stop without a word at anything that follows a stream and
    is not a sound one.
    """

    def __init__(
        self, read: Callable[[int], bytes], name: str, errors: str, corrections: list[str]
    ) -> None:
        self._read, self._name, self._errors, self._corrections = read, name, errors, corrections
        self._codec: str | None = None
        self._pending = b""
        self._stream = self._next_stream(b"")

    def read(self, size: int = -1) -> bytes:
        while self._stream is not None:
            if self._stream.eof:
                self._stream = self._next_stream(self._stream.unused_data)
                continue
            packed, is_starved = b"", False
            if self._stream.needs_input:
                packed, self._pending = self._pending or self._read(_PACKED_BYTES), b""
                is_starved = not packed
            if data := self._stream.decompress(packed, size):
                return data
            if is_starved and not self._stream.eof:
                raise damaged(self._name, "it ends within a stream")
        return b""

    def _next_stream(self, rest: bytes) -> _Decompressor | None:
        is_padded = False
        while True:  # tapes and some writers fill up with zeros
            is_padded = is_padded or rest.startswith(b"\0")
            rest = rest.lstrip(b"\0")
            if len(rest) >= _SIGNATURE_BYTES or not (more := self._read(_PACKED_BYTES)):
                break
            rest += more
        if not rest:
            return None
        codec = codec_of(rest)
        if codec is None:
            self._report_trailing(rest)
            return None
        if self._codec in (".xz", ".bz2") and (is_padded or codec != self._codec):
            self._corrections.append("its later compressed streams are now read")
        self._codec, self._pending = codec, rest
        return _decompressor(codec)

    def _report_trailing(self, rest: bytes) -> None:
        found = f"what follows the compressed data, from {rest[:12]!r} on"
        if self._errors != "skip":
            raise DataError(
                f"{self._name}: {found}, is damaged or is not compressed. Copy the file again; "
                + keyword("errors", "skip")
                + " leaves that part out."
            )
        size = len(rest) + sum(map(len, iter(lambda: self._read(_PACKED_BYTES), b"")))
        warn(f"{self._name}: skipped {found} ({size} bytes).")


class _Gzip:
    """Gives zlib's decompressor the interface that the other three share."""

    def __init__(self) -> None:
        import zlib

        self._zlib = zlib.decompressobj(16 + zlib.MAX_WBITS)  # 16 asks for gzip's header and CRC
        self.eof, self.needs_input, self.unused_data = False, True, b""

    def decompress(self, data: bytes, max_length: int) -> bytes:
        unpacked = self._zlib.decompress(data or self._zlib.unconsumed_tail, max_length)
        self.eof, self.unused_data = self._zlib.eof, self._zlib.unused_data
        self.needs_input = not self._zlib.unconsumed_tail
        return unpacked


def _decompressor(codec: str) -> _Decompressor:
    if codec == ".gz":
        return _Gzip()
    if codec == ".bz2":
        import bz2

        return bz2.BZ2Decompressor()
    if codec == ".xz":
        import lzma

        return lzma.LZMADecompressor(lzma.FORMAT_XZ)
    zstd = _zstd()
    options = {zstd.DecompressionParameter.window_log_max: _LARGEST_ZSTD_WINDOW}
    return cast(_Decompressor, zstd.ZstdDecompressor(options=options))


def compressor(file: BinaryIO, codec: str) -> io.BufferedIOBase:
    if codec == ".gz":
        import gzip

        # No name and no time in the header: equal rows give equal files.
        return gzip.GzipFile("", "wb", compresslevel=6, fileobj=file, mtime=0)
    if codec == ".bz2":
        import bz2

        return bz2.BZ2File(file, "wb")
    if codec == ".xz":
        import lzma

        return lzma.LZMAFile(file, "wb")
    zstd = _zstd()
    setting = zstd.CompressionParameter
    options = {setting.compression_level: 1, setting.checksum_flag: 1}
    return cast(io.BufferedIOBase, zstd.ZstdFile(file, "wb", options=options))


def _zstd() -> ModuleType:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    module: ModuleType = zstd
    return module
