"""Hugging Face's classes of characters, as tools/probe_hub_classes.py found them."""

from __future__ import annotations

import json
import re
from functools import cache, lru_cache

from wordspan.core.support.charsets import CODE_POINTS, Ranges, class_table, merged, ranges_of
from wordspan.kernels import native
from wordspan.tokenizers.bert.cleaning import hub_file

_BASIC_PLANE = 0x10000


@cache
def hub_ranges(name: str) -> Ranges:
    found = json.loads(hub_file())[name]
    if isinstance(found, str | dict):
        return ranges_of(found)
    return tuple(zip(found[::2], found[1::2], strict=True))


def as_set(ranges: Ranges) -> str:
    """A pattern for one of these characters."""
    inside = "".join(rf"\U{start:08x}-\U{end - 1:08x}" for start, end in ranges)
    return f"[{inside}]" if inside else "(?!)"


def as_wide_set(ranges: Ranges) -> str:
    """As ``as_set``, with all that lies past the basic plane if any of it is a member.

    ``re`` has a bitmap for the basic plane, but tries the other ranges one by one at every place.
    """
    if ranges and ranges[-1][1] > _BASIC_PLANE:
        ranges = merged([*ranges, (_BASIC_PLANE, CODE_POINTS)])
    return as_set(ranges)


@cache
def hub_pattern(name: str) -> re.Pattern[str]:
    return re.compile(as_set(hub_ranges(name)))


@lru_cache(maxsize=64)
def run_scanner(ranges: Ranges) -> native.RunScanner:
    return native.RunScanner(class_table(ranges))
