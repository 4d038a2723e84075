"""Which code points a class holds. ``regex`` is asked, so the two cannot disagree."""

import sys
from array import array
from functools import cache, lru_cache

import regex

from wordspan.automata.syntax import Chars
from wordspan.core.charsets import CODE_POINTS, Ranges, ranges_of


@cache
def every_character() -> str:
    points = array("I", range(CODE_POINTS)).tobytes()
    return points.decode(f"utf-32-{sys.byteorder[0]}e", "surrogatepass")


@lru_cache(maxsize=1024)
def members(source: str) -> Ranges:
    """The code points that ``source``, a pattern for one character, matches."""
    runs = regex.finditer(source + "++", every_character(), concurrent=False)
    return tuple(run.span() for run in runs)


def members_of(chars: Chars) -> Ranges:
    return ranges_of(chars.literal) if chars.literal else members(chars.source)
