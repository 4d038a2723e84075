"""A cleaning as the kernel's table of what each character becomes."""

from array import array
from functools import cache

import unicodedata2

from wordspan.columns.code_points import CODE_POINTS, two_level
from wordspan.core.table_cache import Section, cached
from wordspan.patterns.classes import every_character, members
from wordspan.tokenizers.subword.bert.cleaning import ALONE, COMPOSING, MAY_COMPOSE, SPACE, Cleaning

_BLOCK = 64


@cache
def rules_for(cleaning: Cleaning) -> list[memoryview]:
    return cached("bert", [cleaning.source()], lambda: _build(cleaning))


def _traits(cleaning: Cleaning) -> "array[int]":
    """For each code point, an output that stands for the character itself."""
    traits = array("I", bytes(4 * CODE_POINTS))
    spaces, alone = cleaning.classes()
    roles = [(alone, ALONE), (spaces, SPACE), *[(COMPOSING, MAY_COMPOSE)] * cleaning.composes]
    for inside, role in roles:
        for start, end in members(f"[{inside}]"):
            traits[start:end] = array("I", [role << 21]) * (end - start)
    for start, end in members(r"\P{ccc=0}") if cleaning.reorders else ():
        for point in range(start, end):
            traits[point] |= unicodedata2.combining(chr(point)) << 24
    return traits


def _build(cleaning: Cleaning) -> list[Section]:
    traits, characters = _traits(cleaning), every_character()
    numbers: dict[tuple[int, ...], int] = {}

    def rule_of(character: str, result: str) -> int:
        outputs = tuple(traits[ord(c)] | (0 if c == character else ord(c)) for c in result)
        return numbers.setdefault(outputs, len(numbers))

    rules = array("H")
    for first in range(0, CODE_POINTS, _BLOCK):
        block = characters[first : first + _BLOCK]
        # Most blocks are of one kind, and stay as they are or go altogether.
        result = cleaning.normalize(block)
        if result in (block, "") and set(traits[first : first + _BLOCK]) == {0}:
            rules += array("H", [rule_of(block[0], result[:1])]) * _BLOCK
        else:
            rules.extend(rule_of(character, cleaning.normalize(character)) for character in block)
    firsts, outputs = array("I", [0]), array("I")
    for rule in numbers:
        outputs.extend(rule)
        firsts.append(len(outputs))
    return [*two_level(rules), firsts.tobytes(), outputs.tobytes()]
