"""Reads and writes gzip, bzip2, xz and Zstandard."""

import io
import re
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, Protocol, cast

from wordspan.core.errors import DataError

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


class _AllStreams(io.RawIOBase):
    """The content of every stream in a compressed file.

    The readers that fsspec has for xz, bzip2 and Zstandard stop without a word at zeros or other
    data after a stream, and so lose the streams that follow.
    """

    def __init__(self, read: Callable[[int], bytes], name: str, codec: str) -> None:
        self._read, self._name, self._codec = read, name, codec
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
        while True:  # tapes and some writers fill up with zeros
            rest = rest.lstrip(b"\0")
            if len(rest) >= _SIGNATURE_BYTES or not (more := self._read(_PACKED_BYTES)):
                break
            rest += more
        if not rest:
            return None
        if codec_of(rest) != self._codec:
            raise damaged(self._name, f"other data follows it, from {rest[:12]!r} on")
        self._pending = rest
        return _decompressor(self._codec)


def unpacked(file: Any, name: str, codec: str) -> Any:
    return (
        _library_file(file, codec, "rb") if codec == ".gz" else _AllStreams(file.read, name, codec)
    )


def _decompressor(codec: str) -> _Decompressor:
    if codec == ".bz2":
        import bz2

        return bz2.BZ2Decompressor()
    if codec == ".xz":
        import lzma

        return lzma.LZMADecompressor(lzma.FORMAT_XZ)
    zstd = _zstd()
    options = {zstd.DecompressionParameter.window_log_max: _LARGEST_ZSTD_WINDOW}
    return cast(_Decompressor, zstd.ZstdDecompressor(options=options))


def compressor(file: Any, codec: str) -> Any:
    if codec == ".gz":  # with no name and no time in the header, equal rows give equal files
        return _library_file(file, codec, "wb", filename="", mtime=0, compresslevel=6)
    if codec == ".zst":
        setting = _zstd().CompressionParameter
        options = {setting.compression_level: 1, setting.checksum_flag: 1}
        return _zstd().ZstdFile(file, "wb", options=options)  # older fsspec takes no options
    return _library_file(file, codec, "wb")


def _library_file(file: Any, codec: str, mode: str, **options: object) -> Any:
    from fsspec.compression import compr
    from fsspec.utils import infer_compression

    return compr[infer_compression("file" + codec)](file, mode=mode, **options)


def _zstd() -> ModuleType:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    module: ModuleType = zstd
    return module
