"""Equivalence classes of code points, here called letters.

Two code points are one letter if no class of the pattern tells them apart. The automata have a
column for each letter and not for each code point, which keeps their tables small.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from wordspan.columns.code_points import CODE_POINTS
from wordspan.patterns.classes import few_members, members_of
from wordspan.patterns.syntax import (
    NEWLINE,
    AnyOf,
    Chars,
    Condition,
    FinalNewline,
    Neighbour,
    Not,
    Unsupported,
    walk,
)

# A context is what conditions can see on one side of a position: one bit for each class that
# they name and the neighbour is in, or one of these.
EDGE = 0
_PRESENT, _FINAL = 1, 2

_MOST_LETTERS = (
    60_000  # a letter has 16 bits in the kernels, which also need some numbers of their own
)


class Alphabet:
    def __init__(self, consumed: Iterable[Chars], conditions: Iterable[Condition]) -> None:
        leaves = [leaf for condition in conditions for leaf in walk(condition)]
        watched = [leaf.chars for leaf in leaves if isinstance(leaf, Neighbour)]
        self._sees_final_newline = FinalNewline() in leaves
        watched += [NEWLINE] * self._sees_final_newline
        self._bits = {c: 4 << n for n, c in enumerate(dict.fromkeys([*watched, *consumed]))}
        self._watched = sum(self._bits[chars] for chars in set(watched))
        self.letter_of, self._memberships = self._partition()

    def _partition(self) -> tuple["array[int]", list[int]]:
        toggles = defaultdict(int, {0: 0, CODE_POINTS: 0})
        for chars, bit in self._bits.items():
            for start, end in members_of(chars):
                toggles[start] ^= bit
                toggles[end] ^= bit
        letters: dict[int, int] = {}
        letter_of, membership = array("H"), 0
        for start, end in pairwise(sorted(toggles)):
            if len(letters) > _MOST_LETTERS:
                raise Unsupported(f"its size, more than {_MOST_LETTERS:,} different characters")
            membership ^= toggles[start]
            letter_of += array("H", [letters.setdefault(membership, len(letters))]) * (end - start)
        return letter_of, list(letters)

    def __len__(self) -> int:
        return len(self._memberships)

    def is_in(self, letter: int, chars: Chars) -> bool:
        return bool(self._memberships[letter] & self._bits[chars])

    def letters_in(self, chars: Chars) -> int:
        """A bit for each letter of the class."""
        if (points := few_members(chars)) is not None:
            return sum({1 << self.letter_of[point] for point in points})
        return sum(1 << letter for letter in range(len(self)) if self.is_in(letter, chars))

    def context(self, letter: int, *, is_last: bool = False) -> int:
        is_final = is_last and self._sees_final_newline and self.is_in(letter, NEWLINE)
        return self._memberships[letter] & self._watched | _PRESENT | _FINAL * is_final

    @property
    def context_bits(self) -> int:
        return (self._watched | _PRESENT | _FINAL).bit_length()

    def seen_from_behind(self, context: int) -> int:
        return context & (self._watched | _PRESENT)

    def holds(self, condition: Condition, behind: int, ahead: int) -> bool:
        match condition:
            case Neighbour(chars, looks_ahead):
                return bool((ahead if looks_ahead else behind) & self._bits[chars])
            case Not(inner):
                return not self.holds(inner, behind, ahead)
            case AnyOf(conditions):
                return any(self.holds(inner, behind, ahead) for inner in conditions)
        return bool(ahead & _FINAL)
