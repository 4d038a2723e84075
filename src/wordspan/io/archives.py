"""Reads zip and tar archives as folders. No member is ever written under its own name.

Python's readers, on which fsspec's rest, take a damaged index or header for the end of the archive
and drop the members after it. So the end is checked here.
"""

import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any

from wordspan.core.errors import DataError, MissingFileError, WordspanError, keyword
from wordspan.io import streams
from wordspan.io.paths import FoundPath, display_name, share_partition_keys
from wordspan.io.side_files import is_marker, report_side_files, set_aside

ARCHIVE_NAME = re.compile(r"\.(zip|tar(\.\w+)?|tgz|tbz2?|txz|tzst)\Z", re.IGNORECASE)

_TAR_SIGNATURES = (b"ustar\x0000", b"ustar  \0")
_TAR_SIGNATURE_AT = 257
_ZIP_END = b"PK\x05\x06"
_ZIP_END_BYTES = 22
_ZIP_SIGNATURES = (b"PK\x03\x04", _ZIP_END)
_ZIP_ENCRYPTED = 1
_DOCUMENT_MEMBERS = {"[Content_Types].xml", "mimetype"}  # of Office and OpenDocument files


def is_archive(source: streams.ByteSource, format: str) -> bool:
    if source.head.startswith(_ZIP_SIGNATURES):  # as a workbook does
        return format != "xlsx" or source.name.lower().endswith(".zip")
    has_signature = source.head.startswith(_TAR_SIGNATURES, _TAR_SIGNATURE_AT)
    return has_signature or (b"\0" in source.head and bool(ARCHIVE_NAME.search(source.name)))


def members(
    source: streams.ByteSource, path: FoundPath
) -> Iterator[tuple[FoundPath, streams.ByteSource]]:
    """Open each data file in turn, in sorted order."""
    with source.random_access() as file:
        with _reporting_damage(source.name):
            is_zip = source.head.startswith(_ZIP_SIGNATURES)
            system, names = _open_zip(file, source.name) if is_zip else _open_tar(file)
            if twice := [name for name, count in Counter(names).items() if count > 1]:
                raise ValueError(f"it holds {twice[0]} more than once")
        found = {}
        for name in names:
            parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]
            if not any(map(is_marker, parts)):
                below = "/".join(parts)
                found[name] = FoundPath.of(
                    f"{display_name(path)}/{below}", f"{path.relative}/{below}"
                )
        if not found:
            raise MissingFileError(f"The archive {source.name!r} holds no data files.")
        side_files = set_aside(sorted(found.values()))
        report_side_files(side_files, "Unpack the archive and name such a file to read it.")
        share_partition_keys(list(found.values()))
        for name in sorted(found, key=found.__getitem__):
            if (member := found[name]) not in side_files:
                keys = (*path.partition_keys, *member.partition_keys)
                member.partition_keys = tuple(dict.fromkeys(keys))
                with _reporting_damage(member):
                    stream = system.open(name)
                with stream:
                    yield (
                        member,
                        streams.decompressed(streams.ByteSource(stream, member.shown, source)),
                    )


@contextmanager
def _reporting_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (WordspanError, MemoryError):
        raise
    except Exception as error:  # zipfile and tarfile let many classes through
        raise DataError(
            f"{name}: the archive is damaged, cut short or of an unknown kind ({error}); "
            "copy it again, or unpack it."
        ) from error


def _open_zip(file: Any, name: str) -> tuple[Any, list[str]]:
    from fsspec.implementations.zip import ZipFileSystem

    system = ZipFileSystem(file)
    listed = system.zip.infolist()
    if not name.lower().endswith(".zip") and _DOCUMENT_MEMBERS & {*system.zip.namelist()}:
        fix = "pass " + keyword("format", "xlsx") + ", or save it as text."
        raise DataError(f"{name} is not text but a workbook or a document; " + fix)
    file.seek(max(0, file.seek(0, io.SEEK_END) - _ZIP_END_BYTES - 2**16))
    end = _ZIP_END + file.read().rpartition(_ZIP_END)[2]
    count, comment_bytes = (int.from_bytes(end[at : at + 2], "little") for at in (10, 20))
    if count not in (len(listed) % 2**16, 0xFFFF):  # the largest number stands for any larger one
        raise ValueError(f"{len(listed)} of its {count} members were found")
    if end[_ZIP_END_BYTES + comment_bytes :].strip(b"\0"):
        raise ValueError("other data follows its end")
    if min((info.header_offset for info in listed), default=0):
        raise ValueError("its index leaves out its first part")
    for info in listed:
        if info.flag_bits & _ZIP_ENCRYPTED:
            raise DataError(f"{name}/{info.filename} needs a password; unpack the archive.")
        system.zip.open(info).close()  # compares the name's two copies, lest damage hide a member
    return system, [info.filename for info in listed if not info.filename.endswith(("/", "\\"))]


def _open_tar(file: Any) -> tuple[Any, list[str]]:
    from fsspec.implementations.tar import TarFileSystem

    # Without the file's name, from which fsspec would guess at a compression that is gone.
    system = TarFileSystem(SimpleNamespace(read=file.read, seek=file.seek, tell=file.tell))
    file.seek(system.tar.offset)
    rest = iter(lambda: file.read(streams.BATCH_BYTES), b"")
    if {bool(block.strip(b"\0")) for block in rest} != {False}:
        raise ValueError(f"neither a header nor the end is at byte {system.tar.offset}")
    return system, [info.name for info in system.tar if not info.isdir()]
