"""Tells data from the other files that folders and archives hold."""

import os
import re
from collections.abc import Sequence

from wordspan.core.errors import warn

MANIFEST = "_manifest.json"

_NAMES_SHOWN = 5
_SUFFIX = r"(\.(txt|md|markdown|rst|html?|pdf))?"
_LANGUAGE = r"([._-](?!gz$|xz$|pq$)[a-z]{2}([_-][a-z]{2,4})?)?"
_PROSE = re.compile(
    rf"(?i:(read_?me|licen[cs]e|copying|copyright|changelog){_LANGUAGE}{_SUFFIX})"
    # In small letters these are likely names for data.
    rf"|(LICEN[CS]E[_-][A-Z][A-Za-z0-9-]*(\.\d)?|NOTICE|AUTHORS|CITATION|CHANGES){_SUFFIX}"
    r"|_?(state|metadata|manifest|schema)\.json"
)
_NEVER_DATA = re.compile(
    r"(?i:citation\.(cff|bib)|(md5|sha\d+)sums?(\.txt)?|.+\.(md5|sha1|sha256|sha512))"
    r"|(dataset_(info|infos|dict)|dataset-metadata|datapackage|croissant)\.json"
)


def is_marker(name: str) -> bool:
    """Hidden files, and what we, Spark, Excel and file managers leave beside data."""
    if name.startswith("_"):
        return "." not in name or name.endswith(".crc") or name == MANIFEST
    return name.startswith((".", "~$")) or name.lower() in ("thumbs.db", "desktop.ini")


def set_aside(paths: Sequence[str]) -> list[str]:
    """The files that only describe the others; none if there are no others.

    Among files of its own kind, one that is named copyright.txt may be more of the same.
    """
    names = {name for name in map(os.path.basename, paths) if not _NEVER_DATA.fullmatch(name)}
    kinds = {_kind(name) for name in names if not _PROSE.fullmatch(name)}
    data = {name for name in names if _kind(name) in kinds}
    return [path for path in paths if os.path.basename(path) not in data] if data else []


def _kind(name: str) -> str:
    return os.path.splitext(name)[1].lower()


def report_side_files(paths: Sequence[str], advice: str) -> None:
    if paths:
        more = f" and {len(paths) - _NAMES_SHOWN} more" * (len(paths) > _NAMES_SHOWN)
        names, plural = ", ".join(paths[:_NAMES_SHOWN]) + more, "s" * (len(paths) > 1)
        warn(f"Left out {len(paths)} side file{plural} beside the data: {names}. {advice}")
