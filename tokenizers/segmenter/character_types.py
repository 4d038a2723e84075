"""How a segmenter's model sees a character: its type, and the one that stands for it."""

from __future__ import annotations

from bisect import bisect_right
from enum import IntEnum
from functools import cache
from itertools import chain

import regex

from wordspan.columns.code_points import Ranges


class Type(IntEnum):
    """Saved models hold these numbers."""

    SPACE = 0
    DIGIT = 1
    FOREIGN_LETTER = 2  # Latin, or of another script that the model has not learnt to cut
    HAN_NUMERAL = 3
    TRAILING = 4  # hiragana, and the vowels and marks that follow a consonant
    LEADING = 5  # katakana, and the vowels that Thai and Lao write before a consonant
    LETTER = 6
    OTHER = 7


_SPACE, _DIGIT, _LETTER, _UPPER = r"\s", r"\p{Nd}", r"[\p{L}_]", r"[\p{Lu}\p{Lt}]"
_OF_LEARNT_SCRIPTS = {
    Type.HAN_NUMERAL: "[〇○零一二三四五六七八九十百千万亿两萬億兩]",
    Type.TRAILING: r"[\p{sc=Hiragana}\p{M}ะาำๅະາຳ]",
    Type.LEADING: r"[\p{sc=Katakana}\p{Logical_Order_Exception}ーｰ]",
    Type.LETTER: r"\p{L}",
}
CLASSES = (_SPACE, _DIGIT, _LETTER, _UPPER, *_OF_LEARNT_SCRIPTS.values())
_HALF_WIDTH = {chr(point + 0xFEE0): chr(point) for point in range(0x21, 0x7F)}
_compiled = cache(regex.compile)


def is_in(members: str, character: str) -> bool:
    return _compiled(members).match(character) is not None


class CharacterTable:
    """A model's view of characters. Folding is for look-up only, and never changes a token.

    Args:
        scripts: The characters of the scripts that the model has learnt to cut.
        folds: Characters that are looked up as others: traditional ones as simplified.
    """

    def __init__(self, scripts: Ranges, folds: dict[str, str]) -> None:
        self.edges = list(chain.from_iterable(scripts))
        self.folds = _HALF_WIDTH | folds
        # Half of a text's time in the reference would go to these two.
        self.type_of, self.fold = cache(self._type_of), cache(self._fold)

    def _type_of(self, character: str) -> Type:
        if is_in(_SPACE, character):
            return Type.SPACE
        if is_in(_DIGIT, character):
            return Type.DIGIT
        if is_in(_LETTER, character) and not bisect_right(self.edges, ord(character)) % 2:
            return Type.FOREIGN_LETTER
        kinds = (kind for kind, members in _OF_LEARNT_SCRIPTS.items() if is_in(members, character))
        return next(kinds, Type.OTHER)

    def stand_in(self, character: str) -> str | None:
        """The one character that stands for this one's whole type, if there is one."""
        match self.type_of(character):
            case Type.SPACE:
                return " "
            case Type.DIGIT:
                return "0"
            case Type.FOREIGN_LETTER:
                return "A" if is_in(_UPPER, character) else "a"
        return None

    def _fold(self, character: str) -> str:
        return self.stand_in(character) or self.folds.get(character, character)

    def folded(self, text: str) -> str:
        return "".join(map(self.fold, text))
