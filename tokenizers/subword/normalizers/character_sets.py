"""Hugging Face's classes of characters, as tools/probe_hub_classes.py found them."""

from __future__ import annotations

import json
import re
from functools import cache, lru_cache

from wordspan.columns.code_points import CODE_POINTS, Ranges, class_table, merged, ranges_of
from wordspan.kernels import native
from wordspan.tokenizers.subword.bert.cleaning import hub_file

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


_LEADS = ((0x1100, 0x1160), (0xA960, 0xA97D))
_VOWELS = ((0x1160, 0x11A8), (0xD7B0, 0xD7C7), (0x16D63, 0x16D64), (0x16D67, 0x16D6B))
_TRAILS = ((0x11A8, 0x1200), (0xD7CB, 0xD7FC))
_SYLLABLES = ((0xAC00, 0xD7A4),)
_OPEN_SYLLABLES = tuple((point, point + 1) for point in range(*_SYLLABLES[0], 28))
HANGUL: Ranges = tuple(sorted(_LEADS + _VOWELS + _TRAILS + _SYLLABLES))


@cache
def graphemes() -> re.Pattern[str]:
    """Comments give the rule numbers of UAX #29."""
    control, prepended, joining, pictograph, in_emoji, consonant, linker, in_conjunct = (
        as_set(hub_ranges(name))
        for name in [
            "controls",
            "prepended",
            "joining",
            "pictographs",
            "within_emoji",
            "consonants",
            "linkers",
            "within_conjuncts",
        ]
    )
    lead, vowel, trail, syllable, open_syllable = map(
        as_set, (_LEADS, _VOWELS, _TRAILS, _SYLLABLES, _OPEN_SYLLABLES)
    )
    return re.compile(
        rf"""(?xs)
        \r\n | {control}                                                    # GB3 to GB5
      | {prepended}*                                                        # GB9b
        (?: {lead}*+ (?: {vowel}+ | {open_syllable} {vowel}* | {syllable} ) {trail}*
          | {lead}+ | {trail}+                                              # GB6 to GB8
          | [\U0001f1e6-\U0001f1ff]{{2}}                                    # GB12, GB13
          | {pictograph} (?: {in_emoji}*+ \u200d {pictograph} )*            # GB11
          | {consonant} (?: (?={in_conjunct}*?{linker}) {in_conjunct}*+ {consonant} )*  # GB9c
          | (?!{control}) . )
        {joining}*                                                          # GB9, GB9a
        """
    )
