"""Grouping the code points that a pattern cannot tell apart into letters."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from wordspan.automata.classes import members_of
from wordspan.automata.syntax import NEWLINE, AnyOf, Chars, Condition, FinalNewline, Neighbour, Not
from wordspan.core.charsets import CODE_POINTS

# A context is what conditions can see on one side of a position: one bit for each class that
# they name and the neighbour is in, or one of these.
EDGE = 0
_PRESENT, _FINAL = 1, 2


class Alphabet:
    def __init__(self, consumed: Iterable[Chars], conditions: Iterable[Condition]) -> None:
        leaves = [leaf for condition in conditions for leaf in _leaves(condition)]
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
            membership ^= toggles[start]
            letter_of += array("H", [letters.setdefault(membership, len(letters))]) * (end - start)
        return letter_of, list(letters)

    def __len__(self) -> int:
        return len(self._memberships)

    def is_in(self, letter: int, chars: Chars) -> bool:
        return bool(self._memberships[letter] & self._bits[chars])

    def context(self, letter: int, *, is_last: bool = False) -> int:
        is_final = is_last and self._sees_final_newline and self.is_in(letter, NEWLINE)
        return self._memberships[letter] & self._watched | _PRESENT | _FINAL * is_final

    @staticmethod
    def seen_from_behind(context: int) -> int:
        return context & ~_FINAL

    def holds(self, condition: Condition, behind: int, ahead: int) -> bool:
        match condition:
            case Neighbour(chars, looks_ahead):
                return bool((ahead if looks_ahead else behind) & self._bits[chars])
            case Not(inner):
                return not self.holds(inner, behind, ahead)
            case AnyOf(conditions):
                return any(self.holds(inner, behind, ahead) for inner in conditions)
        return bool(ahead & _FINAL)


def _leaves(condition: Condition) -> Iterator[Condition]:
    match condition:
        case Not(inner):
            yield from _leaves(inner)
        case AnyOf(conditions):
            for inner in conditions:
                yield from _leaves(inner)
        case _:
            yield condition
