"""Where the model has no say: it cuts at white space, and never inside a grapheme, a number,
a word of a script that it has not learnt, a URL or a user's word.

``marks_of`` is the reference. ``machine`` says the first part of it a character at a time.
"""

from __future__ import annotations

import re
from array import array
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

import regex

from wordspan.columns.strings import Span
from wordspan.patterns.presets import PATTERNS
from wordspan.tokenizers.segmenter.character_types import CharacterTable, Type, is_in

FREE, GLUE, CUT, _GLUE_TWO = range(4)  # as in kernels/segmenter/linear.h

# A character's role in a word is one of these, or L for a foreign letter, or D for a digit.
_MARK = r"[\p{M}\p{GCB=Extend}\u200d\xad]"
_INSIDE = {".": "[.．]", "'": "['’]", ",": "[,:\u066b\u066c]"}
_ROLES_OF_A_WORD = re.compile(r"[LD](?:[LDM]|(?<!D)[.'](?=L)|(?<=D)[.,](?=D))*")

_BREAKS = {
    **{name: rf"\p{{GCB={name}}}" for name in ["Control", "Extend", "ZWJ", "SpacingMark"]},
    **{name: rf"\p{{GCB={name}}}" for name in ["Prepend", "RI", "L", "V", "T", "LV", "LVT"]},
    "Picture": r"\p{Extended_Pictographic}",
}
_CONJUNCTS = {name: rf"\p{{InCB={name}}}" for name in ["Consonant", "Linker", "Extend"]}
_JAMO_AFTER = {"L": "L V LV LVT", "V": "V T", "LV": "V T", "T": "T", "LVT": "T"}
CLASSES = (_MARK, *_INSIDE.values(), *_BREAKS.values(), *_CONJUNCTS.values())


def _first_with(character: str, classes: dict[str, str]) -> str:
    return next((name for name, members in classes.items() if is_in(members, character)), "-")


@cache
def _role(character: str, kind: Type) -> str:
    if kind == Type.SPACE:
        return " "
    if is_in(_MARK, character):
        return "M"
    return {Type.FOREIGN_LETTER: "L", Type.DIGIT: "D"}.get(kind) or _first_with(character, _INSIDE)


def marks_of(
    text: str, alphabet: CharacterTable, words: UserWordSet, kept: Iterable[Span]
) -> list[int]:
    """The verdict on the place before each character, and on the text's end."""
    from wordspan.tokenizers.uax29 import grapheme_pattern

    roles = "".join(_role(character, alphabet.type_of(character)) for character in text)
    marks = [FREE] * (len(text) + 1)
    for match in [*regex.finditer(grapheme_pattern(), text), *_ROLES_OF_A_WORD.finditer(roles)]:
        for at in range(match.start() + 1, match.end()):
            marks[at] = GLUE
    for at in range(len(text) + 1):
        if at in (0, len(text)) or " " in roles[at - 1 : at + 1]:
            marks[at] = CUT
    for url in regex.finditer(PATTERNS["url"], text):
        _protect(marks, *url.span())
    at = 0
    while at < len(text):
        ends = words.ends(text, at) if marks[at] != GLUE else ()
        if end := next((end for end in ends if marks[end] != GLUE), 0):
            _protect(marks, at, end)
        at = end or at + 1
    for start, end in kept:
        _protect(marks, start, end)
    return marks


def _protect(marks: list[int], start: int, end: int) -> None:
    """An edge that lies inside a grapheme or a word stays glued."""
    marks[start + 1 : end] = [GLUE] * (end - start - 1)
    for edge in (start, end):
        marks[edge] = GLUE if marks[edge] == GLUE else CUT


class UserWordSet:
    def __init__(self, words: Iterable[str] = ()) -> None:
        self.words = frozenset(words)
        self._lengths = sorted(set(map(len, self.words)), reverse=True)

    def ends(self, text: str, start: int) -> Iterable[int]:
        """Where the words that begin at ``start`` end, the longest first."""
        ends = (start + length for length in self._lengths if start + length <= len(text))
        return (end for end in ends if text[start:end] in self.words)


class Traits(NamedTuple):
    """All that the machine needs to know of a character."""

    role: str
    grapheme: str
    conjunct: str


def traits_of(character: str, alphabet: CharacterTable) -> Traits:
    role = _role(character, alphabet.type_of(character))
    return Traits(role, _first_with(character, _BREAKS), _first_with(character, _CONJUNCTS))


class _State(NamedTuple):
    word: str = " "  # the last role if it was in a word, followed by a sign that may be inside it
    grapheme: str = "Control"  # the last character's; an RI that ends a flag counts as "-"
    is_picture: bool = False  # a picture, its marks, and perhaps a joiner
    is_linked: bool = False


def _step(state: _State, new: Traits) -> tuple[_State, int]:
    last, this = state.grapheme, new.grapheme
    in_grapheme = "Control" not in (last, this) and (
        this in ("Extend", "ZWJ", "SpacingMark")
        or last == "Prepend"
        or this in _JAMO_AFTER.get(last, "").split()
        or last == this == "RI"
        or (last == "ZWJ" and state.is_picture and this == "Picture")
        or (state.is_linked and new.conjunct == "Consonant")
    )
    verdict, word = GLUE if in_grapheme else FREE, new.role if new.role in "LD " else "-"
    if " " in (state.word, new.role):
        verdict = CUT
    elif state.word in ("L", "D") and new.role in "LDM":
        verdict, word = GLUE, "D" if new.role == "D" else "L"
    elif state.word + new.role in ("L.", "L'", "D.", "D,"):
        word = state.word + "."
    elif state.word == new.role + ".":
        verdict = _GLUE_TWO
    following = _State(
        word,
        "-" if last == this == "RI" else this,
        this == "Picture" or (state.is_picture and last != "ZWJ" and this in ("Extend", "ZWJ")),
        new.conjunct == "Linker" or (state.is_linked and new.conjunct == "Extend"),
    )
    return following, verdict


def machine(classes: Sequence[Traits]) -> array[int]:
    """The ``guards`` of a ``ws_linear``. A state is the index of its row's first cell."""
    states, cells = [_State()], array("H")
    for state in states:  # the list grows as new states are reached
        for following, verdict in (_step(state, traits) for traits in classes):
            if following not in states:
                states.append(following)
            cells.append(states.index(following) * len(classes) << 2 | verdict)
    return cells
