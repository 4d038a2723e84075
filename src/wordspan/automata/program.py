"""A pattern's states over its alphabet: what both machines are built from."""

from collections.abc import Hashable
from typing import Generic, TypeVar

from wordspan.automata.alphabet import Alphabet
from wordspan.automata.nfa import Check, Consume, Nfa
from wordspan.automata.quirks import check_first_classes
from wordspan.automata.syntax import Node, Unsupported
from wordspan.core.limits import MAX_BUILD_STEPS, MAX_TABLE_CELLS

State = TypeVar("State", bound=Hashable)


class Program:
    def __init__(self, tree: Node) -> None:
        self._nfa = nfa = Nfa(tree)
        self.start = nfa.start
        self.consumers = {n: s for n, s in enumerate(nfa.states) if isinstance(s, Consume)}
        firsts = (self.consumers.get(n) for n in nfa.reach(nfa.start, lambda _: True))
        check_first_classes(dict.fromkeys(state.chars for state in firsts if state))
        conditions = dict.fromkeys(s.condition for s in nfa.states if isinstance(s, Check))
        self.alphabet = Alphabet((state.chars for state in self.consumers.values()), conditions)
        self._reached: dict[tuple[int, int, int], tuple[int, ...]] = {}
        self._steps = 0

    def reach(self, state: int, behind: int, ahead: int) -> tuple[int, ...]:
        """What ``state`` may do next between two contexts, best first."""
        key = state, behind, ahead
        if key not in self._reached:
            ways = self._nfa.reach(state, lambda c: self.alphabet.holds(c, behind, ahead))
            self._reached[key] = ways
            self.spend(10 * len(ways) + 30)
        return self._reached[key]

    def spend(self, steps: int) -> None:
        """Count work, so that a pattern that explodes is given up soon."""
        self._steps += steps
        if self._steps > MAX_BUILD_STEPS:
            raise Unsupported(f"its size, tables that take more than {MAX_BUILD_STEPS:,} steps")


class Numbering(Generic[State]):
    """The states of a table, numbered as they are found. A loop over ``states`` sees them all."""

    def __init__(self, first: State, width: int) -> None:
        self.states, self._numbers = [first], {first: 0}
        self._most = min(MAX_TABLE_CELLS // width, 2**16 - 2)

    def number(self, state: State) -> int:
        if state not in self._numbers:
            if len(self.states) >= self._most:
                raise Unsupported(f"its size, a table of more than {MAX_TABLE_CELLS:,} cells")
            self._numbers[state] = len(self.states)
            self.states.append(state)
        return self._numbers[state]
