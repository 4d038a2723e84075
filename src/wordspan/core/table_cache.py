"""Built tables, kept in a per-user folder and mapped into memory.

A file is named by the digest of everything that it was built from, and checked whole before
use. The folder is a convenience: if it is missing, read-only or damaged, tables are rebuilt.
"""

import contextlib
import hashlib
import io
import mmap
import os
import struct
import sys
import zlib
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

from wordspan import __version__
from wordspan.core.windows import IS_WINDOWS

Section = bytes | bytearray | memoryview

_LAYOUT_VERSION = 9  # raise it when a table's layout or meaning changes
_HEADER = struct.Struct("<32sII")  # key, checksum of all that follows, number of sections


def cache_folder() -> str:
    if folder := os.environ.get("WORDSPAN_CACHE_DIR"):
        return folder
    from platformdirs import user_cache_dir

    return user_cache_dir("wordspan", appauthor=False)


def cached(
    name: str, sources: Iterable[bytes], build: Callable[[], Sequence[Section]]
) -> list[memoryview]:
    """The sections that ``build`` makes from ``sources``, each aligned to a cache line."""
    digest = hashlib.sha256(f"{name} {__version__} {_LAYOUT_VERSION} {sys.byteorder}".encode())
    for source in sources:
        digest.update(hashlib.sha256(source).digest())
    key = digest.digest()
    path = os.path.join(cache_folder(), f"{name}-{key.hex()[:32]}.bin")
    if (content := _open(path, key)) is None:
        built = _pack(key, build())
        _store(path, key, built)
        content = _open(path, key) or memoryview(built)
    return _unpack(content)


def _padded(size: int) -> int:
    return -(-size // 64) * 64


def _pack(key: bytes, sections: Sequence[Section]) -> bytes:
    sizes = struct.pack(f"<{len(sections)}Q", *map(len, sections))
    sizes = sizes.ljust(_padded(_HEADER.size + len(sizes)) - _HEADER.size, b"\0")
    body = sizes + b"".join(bytes(part).ljust(_padded(len(part)), b"\0") for part in sections)
    return _HEADER.pack(key, zlib.crc32(body, len(sections)), len(sections)) + body


def _unpack(content: memoryview) -> list[memoryview]:
    count = _HEADER.unpack_from(content)[2]
    sizes = struct.unpack_from(f"<{count}Q", content, _HEADER.size)
    starts = accumulate(map(_padded, sizes), initial=_padded(_HEADER.size + 8 * count))
    return [content[start : start + size] for start, size in zip(starts, sizes, strict=False)]


def _in_memory(file: io.BufferedReader) -> memoryview:
    if not IS_WINDOWS:
        return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    # There, nobody could replace or delete a mapped file. Whole pages keep the sections aligned.
    pages = memoryview(mmap.mmap(-1, os.fstat(file.fileno()).st_size))
    return pages[: file.readinto(pages)].toreadonly()


def _open(path: str, key: bytes) -> memoryview | None:
    try:
        with open(path, "rb") as file:
            content = _in_memory(file)
        stored_key, checksum, count = _HEADER.unpack_from(content)
    except (OSError, ValueError, struct.error):
        return None
    intact = stored_key == key and checksum == zlib.crc32(content[_HEADER.size :], count)
    return content if intact else None


def _store(path: str, key: bytes, content: bytes) -> None:
    """Publish a finished file, so that no process ever maps half of one.

    A sound file is never replaced: on NFS, another machine that has mapped it would crash.
    """
    partial = f"{path}.{os.urandom(6).hex()}.tmp"
    with contextlib.suppress(OSError):
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        with open(partial, "xb") as file:
            file.write(content)
        try:
            os.link(partial, path)
        except OSError:  # it exists, or the file system has no links
            if _open(path, key) is None:
                os.replace(partial, path)
    with contextlib.suppress(OSError):
        os.remove(partial)
