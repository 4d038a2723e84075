"""A pattern's states over its alphabet: what both DFAs are built from."""

from collections.abc import Hashable
from functools import partial
from typing import Generic, TypeVar

from wordspan.core.limits import MAX_BUILD_STEPS, MAX_TABLE_CELLS, MAX_TABLE_STATES
from wordspan.patterns.alphabet import Alphabet
from wordspan.patterns.nfa import ACCEPT, Check, Consume, Nfa, Probe
from wordspan.patterns.syntax import Node, Unsupported

State = TypeVar("State", bound=Hashable)


class Program:
    def __init__(self, tree: Node) -> None:
        self._nfa = nfa = Nfa(tree, MAX_TABLE_STATES)
        probes = [state for state in nfa.states if isinstance(state, Probe)]
        if not all(probe.ahead for probe in probes):
            raise Unsupported("a lookbehind of more than one character")
        self.start, self.has_lookaheads = nfa.start, bool(probes)
        self.consumers = {n: s for n, s in enumerate(nfa.states) if isinstance(s, Consume)}
        conditions = dict.fromkeys(s.condition for s in nfa.states if isinstance(s, Check))
        self.alphabet = Alphabet((state.chars for state in self.consumers.values()), conditions)
        looked_at = {n for probe in probes for n in nfa.reach(probe.start, lambda _: True)}
        self._looked_at = sum(1 << number for number in looked_at - {ACCEPT})
        self._shift = self.alphabet.context_bits
        self._reached: dict[tuple[int, int, int], tuple[int, ...]] = {}
        self._steps = 0

    def with_lookaheads(self, context: int, live: int) -> int:
        """A context ahead also says which of the lookaheads' first states can succeed."""
        return context | (live & self._looked_at) << self._shift

    def _passes(self, behind: int, ahead: int, state: Check | Probe) -> bool:
        if isinstance(state, Check):
            return self.alphabet.holds(state.condition, behind, ahead)
        live = ahead >> self._shift | 1 << ACCEPT
        return any(live >> n & 1 for n in self.reach(state.start, behind, ahead)) == state.wanted

    def reach(self, state: int, behind: int, ahead: int) -> tuple[int, ...]:
        """What ``state`` may do next between two contexts, best first."""
        key = state, behind, ahead
        if key not in self._reached:
            paths = self._nfa.reach(state, partial(self._passes, behind, ahead))
            self._reached[key] = paths
            self.spend(10 * len(paths) + 30)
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
