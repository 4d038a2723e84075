"""Which code points a class holds. ``regex`` is asked, so the two cannot disagree."""

from __future__ import annotations

import sys
from array import array
from functools import cache, lru_cache

import regex

from wordspan.columns.code_points import CODE_POINTS, Ranges, class_table, ranges_of
from wordspan.kernels import native
from wordspan.patterns.syntax import Chars

_FEW = 4
_CASED = r"[\p{Cased}\p{Changes_When_Casemapped}\p{Changes_When_Casefolded}]"


@cache
def every_character() -> str:
    points = array("I", range(CODE_POINTS)).tobytes()
    return points.decode(f"utf-32-{sys.byteorder[0]}e", "surrogatepass")


@lru_cache(maxsize=1024)
def members(source: str) -> Ranges:
    """The code points that ``source``, a pattern for one character, matches."""
    runs = regex.finditer(source + "++", every_character(), concurrent=False)
    return tuple(run.span() for run in runs)


@cache
def cased_characters() -> str:
    runs = regex.findall(_CASED + "++", every_character(), concurrent=False)
    return "".join(runs)


def has_case(character: str) -> bool:
    if character.isascii():
        return character.isalpha()
    return regex.match(_CASED, character) is not None


@lru_cache(maxsize=4096)
def _in_any_case(source: str) -> Ranges:
    """As ``members``, for one letter. A word list may have hundreds, so only letters are tried."""
    return ranges_of(regex.findall(source, cased_characters(), concurrent=False))


def members_of(chars: Chars) -> Ranges:
    if chars.literal:
        return ((ord(chars.literal), ord(chars.literal) + 1),)
    is_letter = chars.body.startswith("\\U") and has_case(chr(int(chars.body[2:], 16)))
    return _in_any_case(chars.source) if is_letter else members(chars.source)


def few_members(chars: Chars) -> tuple[int, ...] | None:
    """The code points of a class that is one character, in any case or not."""
    ranges = members_of(chars)
    if len(ranges) > _FEW or sum(end - start for start, end in ranges) > _FEW:
        return None
    return tuple(point for start, end in ranges for point in range(start, end))


@cache
def runs_of(character_class: str) -> native.RunScanner:
    return native.RunScanner(class_table(members(character_class)))
