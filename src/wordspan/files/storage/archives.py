"""Reads zip and tar archives as folders. No member is ever written under its own name."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from typing import IO, BinaryIO, NamedTuple

from wordspan.core.errors import DataError, MissingFileError, WordspanError, keyword, warn
from wordspan.files.notices import first_few
from wordspan.files.storage import streams
from wordspan.files.storage.paths import FoundPath, display_name, share_partition_keys
from wordspan.files.storage.side_files import is_marker, report_side_files, set_aside

_TAR_NAME = re.compile(r"\.(tar(\.\w+)?|tgz|tbz2?|txz|tzst)\Z", re.IGNORECASE)
_TAR_SIGNATURES = (b"ustar\x0000", b"ustar  \0")
_TAR_SIGNATURE_AT = 257
_TAR_BLOCK = 512
_ZIP_END = b"PK\x05\x06"
_ZIP_END_BYTES = 22
_ZIP_SIGNATURES = (b"PK\x03\x04", _ZIP_END)
_ZIP_ENCRYPTED = 1
_DOCUMENT_MEMBERS = ("[Content_Types].xml", "mimetype")  # of Office and OpenDocument files


class _Entry(NamedTuple):
    name: str
    open: Callable[[], IO[bytes] | None]  # None: a link to no file in the archive, or a device


class Member(NamedTuple):
    path: FoundPath
    open: Callable[[], IO[bytes] | None]


def is_archive(source: streams.Source, format: str) -> bool:
    if source.head.startswith(_ZIP_SIGNATURES):  # as a workbook does
        return format != "xlsx" or source.name.lower().endswith(".zip")
    has_signature = source.head.startswith(_TAR_SIGNATURES, _TAR_SIGNATURE_AT)
    return has_signature or (b"\0" in source.head and bool(_TAR_NAME.search(source.name)))


@contextmanager
def open_archive(
    source: streams.Source, path: FoundPath
) -> Iterator[tuple[list[Member], list[str]]]:
    """The data files in sorted order, and the names of the side files."""
    with source.random_access() as file:
        with _reporting_damage(source.name):
            if source.head.startswith(_ZIP_SIGNATURES):
                entries = _zip_entries(file, source.name)
            else:
                entries = _tar_entries(file)
        members = []
        for entry in entries:
            parts = [part for part in entry.name.split("/") if part not in ("", ".", "..")]
            if not any(map(is_marker, parts)):
                name = "/".join(parts)
                place = FoundPath.of(f"{display_name(path)}/{name}", f"{path.relative}/{name}")
                members.append(Member(place, entry.open))
        if not members:
            raise MissingFileError(f"The archive {source.name!r} holds no data files.")
        members.sort(key=lambda member: member.path)
        side_files = set_aside([member.path for member in members])
        left_out = set(side_files)
        members = [member for member in members if member.path not in left_out]
        share_partition_keys([member.path for member in members])
        for member in members:
            keys = (*path.partition_keys, *member.path.partition_keys)
            member.path.partition_keys = tuple(dict.fromkeys(keys))
        yield members, side_files


def member_sources(
    members: list[Member], side_files: list[str]
) -> Iterator[tuple[FoundPath, streams.Source]]:
    """Open each member in turn, and tell of all that is not as a folder would have it."""
    report_side_files(side_files, "Unpack the archive and name such a file to read it.")
    if twice := [one.path for one, other in pairwise(members) if one.path == other.path]:
        warn(f"The archive holds {first_few(twice)} more than once; every copy is read.")
    unreadable = []
    for path, open_member in members:
        with _reporting_damage(path):
            stream = open_member()
        if stream is None:
            unreadable.append(path)
            continue
        with stream:
            yield path, streams.Source(stream, path.shown, packed=True)
    if unreadable:
        warn(f"Left out {first_few(unreadable)}: neither a file nor a link to one in the archive.")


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


def _zip_entries(file: BinaryIO, name: str) -> list[_Entry]:
    import zipfile

    archive = zipfile.ZipFile(file)
    listed = archive.infolist()
    if not name.lower().endswith(".zip") and any(i.filename in _DOCUMENT_MEMBERS for i in listed):
        raise DataError(
            f"{name} is not text but a workbook or a document; pass "
            + keyword("format", "xlsx")
            + ", or save it as text."
        )
    _check_zip_end(file, len(listed))
    if min((info.header_offset for info in listed), default=0):
        raise zipfile.BadZipFile("its index leaves out its first part")
    for info in listed:
        if info.flag_bits & _ZIP_ENCRYPTED:
            raise DataError(f"{name}/{info.filename} needs a password; unpack the archive.")
        archive.open(info).close()  # compares the name's two copies, lest damage hide a member
    return [
        _Entry(info.filename.replace("\\", "/"), partial(archive.open, info))
        for info in listed
        if not info.filename.endswith(("/", "\\"))
    ]


def _check_zip_end(file: BinaryIO, found: int) -> None:
    """zipfile checks neither the number of members nor what follows the archive."""
    file.seek(max(0, file.seek(0, io.SEEK_END) - _ZIP_END_BYTES - 2**16))
    tail = file.read()
    end = tail[tail.rindex(_ZIP_END) :]
    count, comment_bytes = (int.from_bytes(end[at : at + 2], "little") for at in (10, 20))
    if count not in (found % 2**16, 0xFFFF):  # the largest number stands for any larger one
        raise ValueError(f"{found} of its {count} members were found")
    if end[_ZIP_END_BYTES + comment_bytes :].strip(b"\0"):
        raise ValueError("other data follows its end")


def _tar_entries(file: BinaryIO) -> list[_Entry]:
    """tarfile takes a damaged header for the end, so whatever follows is looked at too."""
    import tarfile

    def open_member(archive: tarfile.TarFile, info: tarfile.TarInfo) -> IO[bytes] | None:
        try:
            return archive.extractfile(info)
        except (KeyError, RecursionError):  # a link that leads nowhere, or in a circle
            return None

    entries: list[_Entry] = []
    while (start := _skip_zero_blocks(file)) is not None:
        archive = tarfile.TarFile(fileobj=file)
        if not (listed := archive.getmembers()):
            raise tarfile.ReadError(f"there is no header at byte {start}")
        entries += [
            _Entry(i.name, partial(open_member, archive, i)) for i in listed if not i.isdir()
        ]
        file.seek(archive.offset)
        if file.read(_TAR_BLOCK) != bytes(_TAR_BLOCK):
            raise tarfile.ReadError(f"neither a header nor the end is at byte {archive.offset}")
    return entries


def _skip_zero_blocks(file: BinaryIO) -> int | None:
    """Move to the next block with content and give its position, if there is one."""
    while block := file.read(_TAR_BLOCK):
        if block.strip(b"\0"):
            return file.seek(-len(block), io.SEEK_CUR)
    return None
