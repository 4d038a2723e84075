"""Tells data from the other files that folders and archives hold."""

import os
import re
from collections.abc import Sequence

from wordspan.core.errors import warn
from wordspan.files.notices import first_few

_PROSE = r"(\.(txt|md|markdown|rst|html?|pdf))?"
_LANGUAGE = r"([._-](?!gz$|xz$|pq$)[a-z]{2}([_-][a-z]{2,4})?)?"
_SIDE_FILE = re.compile(
    "|".join(
        [
            rf"(?i:(read_?me|licen[cs]e|copying|copyright|changelog){_LANGUAGE}{_PROSE})",
            # In small letters these are likely names for data.
            rf"(LICEN[CS]E[_-][A-Z][A-Za-z0-9-]*(\.\d)?|NOTICE|AUTHORS|CITATION|CHANGES){_PROSE}",
            r"(?i:citation\.(cff|bib)|(md5|sha\d+)sums?(\.txt)?|.+\.(md5|sha1|sha256|sha512))",
            r"(dataset_(info|infos|dict)|dataset-metadata|datapackage|croissant)\.json",
        ]
    )
)
# Among JSON documents, these may be more of the same.
_METADATA = re.compile(r"_?(state|metadata|manifest|schema)\.json")


def is_marker(name: str) -> bool:
    """Hidden files, and what Spark, Excel and file managers leave beside data."""
    if name.startswith("_"):
        return "." not in name or name.endswith(".crc")
    return name.startswith((".", "~$")) or name.lower() in ("thumbs.db", "desktop.ini")


def set_aside(paths: Sequence[str]) -> list[str]:
    """The files that only describe the others; none if there are no others."""
    names = set(map(os.path.basename, paths))
    data = {name for name in names if not _SIDE_FILE.fullmatch(name)}
    others = {name for name in data if not _METADATA.fullmatch(name)}
    if others and not any(name.endswith(".json") for name in others):
        data = others
    return [path for path in paths if os.path.basename(path) not in data] if data else []


def report_side_files(paths: Sequence[str], advice: str) -> None:
    if paths:
        plural = "s" if len(paths) > 1 else ""
        warn(
            f"Left out {len(paths)} side file{plural} beside the data: {first_few(paths)}. {advice}"
        )
