"""Graphemes as Hugging Face cuts them. Its classes and its rule GB9c are older than ``regex``'s."""

import re
from functools import cache

from wordspan.core.support.charsets import Ranges
from wordspan.tokenizers.subwords.normalizers.character_sets import as_set, hub_ranges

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
