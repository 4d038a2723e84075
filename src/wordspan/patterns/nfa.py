"""Thompson's construction: a syntax tree as an NFA, whose forks keep the pattern's priorities.

No path returns to a state without consuming a character, so every walk over the graph ends. It
raises ``Unsupported`` past a given number of states, or at a part that only ``regex`` can run.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from wordspan.patterns.prefixes import by_first_part
from wordspan.patterns.syntax import (
    Atomic,
    Chain,
    Chars,
    Choice,
    Condition,
    Group,
    Look,
    Neighbour,
    Node,
    Not,
    Opaque,
    Repetition,
    Unsupported,
    can_be_empty,
    in_a_row,
)

ACCEPT = 0

_DEEPEST_SHARING = 60  # options share their prefixes through this many forks, each a Python call


@dataclass
class Consume:
    chars: Chars
    then: int


@dataclass
class ClassRun:
    """A greedy repeat of one class."""

    chars: Chars
    least: int
    most: int | None
    then: int


@dataclass
class Fork:
    paths: list[int]  # best first


@dataclass
class Check:
    condition: Condition
    then: int


@dataclass
class Probe:
    """Goes on if whether ``start`` leads to ACCEPT, reading ahead or backwards, is ``wanted``."""

    start: int
    ahead: bool
    wanted: bool
    then: int


@dataclass
class Save:
    slot: int
    then: int


State = Consume | ClassRun | Fork | Check | Probe | Save


class Nfa:
    """The edges of ``groups`` are saved. Without ``has_runs``, a repeat is always written out."""

    def __init__(
        self, tree: Node, most_states: int, groups: Sequence[int] = (), has_runs: bool = False
    ) -> None:
        self.states: list[State | None] = [None]  # ACCEPT
        self.reads_ahead = [True]  # for each state; false inside a lookbehind
        self._most_states, self._groups, self._has_runs = most_states, groups, has_runs
        self._ahead, self._sharing = True, 0
        self.start = self._build(tree, ACCEPT)

    def reach(self, state: int, passes: Callable[[Check | Probe], bool]) -> tuple[int, ...]:
        """The consuming states and ACCEPT that a backtracker would try from here, in its order."""
        found, seen, stack = [], set(), [state]
        while stack:
            if (number := stack.pop()) in seen:
                continue
            seen.add(number)
            match self.states[number]:
                case Fork(paths):
                    stack.extend(reversed(paths))
                case (Check() | Probe()) as test:
                    stack += [test.then] * passes(test)
                case Save(then=then):
                    stack.append(then)
                case other:
                    found.append(number)
                    if isinstance(other, ClassRun) and not other.least:
                        stack.append(other.then)
        return tuple(found)

    def _add(self, state: State) -> int:
        if len(self.states) > self._most_states:
            raise Unsupported(f"its size, more than {self._most_states:,} states")
        self.states.append(state)
        self.reads_ahead.append(self._ahead)
        return len(self.states) - 1

    def _build(self, node: Node, then: int) -> int:
        """Add states that match ``node`` and go on to ``then``; give the first."""
        match node:
            case Chars():
                return self._add(Consume(node, then))
            case Group(number, body) if number in self._groups:
                slot = 2 * self._groups.index(number)
                inside = self._build(body, self._add(Save(slot + 1, then)))
                return self._add(Save(slot, inside))
            case Chain() | Group():
                return self._chain(self._as_read(node), then)
            case Choice(options):
                return self._choice(list(map(self._as_read, options)), then)
            case Repetition():
                return self._repeat(node, then)
            case Atomic(body):
                return self._atomic(body, then)
            case Look(body, ahead, wanted):
                outer, self._ahead = self._ahead, ahead
                start = self._build(body, ACCEPT)
                self._ahead = outer
                return self._add(Probe(start, ahead, wanted, then))
            case Opaque():
                raise Unsupported("a part that only regex can run")
        return self._add(Check(node, then))

    def _as_read(self, node: Node) -> list[Node]:
        return in_a_row(node, self._groups)[:: 1 if self._ahead else -1]

    def _chain(self, parts: list[Node], then: int) -> int:
        for part in reversed(parts):
            then = self._build(part, then)
        return then

    def _choice(self, options: list[list[Node]], then: int) -> int:
        """Options that begin alike share their first states, which makes a word list a tree."""
        if self._sharing == _DEEPEST_SHARING:
            return self._add(Fork([self._chain(option, then) for option in options]))
        self._sharing += 1
        paths = []
        for prefix, rests in by_first_part(options):
            paths.append(self._chain(prefix, self._choice(rests, then) if rests else then))
        self._sharing -= 1
        paths = list(dict.fromkeys(paths))
        return paths[0] if len(paths) == 1 else self._add(Fork(paths))

    def _repeat(self, repeat: Repetition, then: int) -> int:
        body, least, most = repeat.body, repeat.least, repeat.most
        stop = first = then
        if isinstance(body, Chars):
            if repeat.possessive:  # it stops early only where it must
                stop = self._add(Check(Not(Neighbour(body, self._ahead)), then))
            if self._has_runs and not repeat.lazy and (most is None or not repeat.possessive):
                return self._add(ClassRun(body, least, most, stop))
        may_idle = can_be_empty(body) and most != 1

        def again(onward: int) -> int:
            """A round that matches nothing is the last, as in ``regex``."""
            start = self._build(body, onward)
            return self._until_consumed(start, onward, then) if may_idle else start

        def paths(start: int) -> list[int]:
            return [stop, start] if repeat.lazy else [start, stop]

        if most is None:
            loop = Fork([])
            first = self._add(loop)
            start = again(first)
            loop.paths = paths(start)
            if least and not may_idle:
                first, least = start, least - 1
        else:
            for _ in range(most - least):
                first = self._add(Fork(paths(again(first))))
        for _ in range(least):
            first = self._build(body, first)
        return first

    def _until_consumed(self, start: int, old_end: int, new_end: int) -> int:
        """Copy what comes before the first character, with another end for consuming none."""
        copies = {old_end: new_end}
        waiting: list[State] = []

        def copy_of(number: int) -> int:
            state = self.states[number]
            if number not in copies and isinstance(state, ClassRun) and not state.least:
                some = [self._add(replace(state, least=1))] if state.most != 0 else []
                waiting.append(none := Fork([*some, state.then]))
                copies[number] = self._add(none)
            elif number not in copies and isinstance(state, Fork | Check | Probe | Save):
                waiting.append(copy := replace(state))
                copies[number] = self._add(copy)
            return copies.get(number, number)

        first = copy_of(start)
        for state in waiting:
            if isinstance(state, Fork):
                state.paths = list(map(copy_of, state.paths))
            else:
                state.then = copy_of(state.then)
        return first

    def _atomic(self, body: Node, then: int) -> int:
        """A fork may take a later path only if no earlier one reaches the end of the group.

        A lookahead into a second copy of the body tells that, so nothing needs to be cut off.
        """
        had_runs, self._has_runs = self._has_runs, False
        low = len(self.states)
        first = self._build(body, then)
        high = len(self.states)
        self._build(body, ACCEPT)
        self._has_runs = had_runs
        for number in range(low, high):
            fork = self.states[number]
            if not isinstance(fork, Fork) or self.reads_ahead[number] != self._ahead:
                continue
            later = fork.paths[-1]
            for index in reversed(range(len(fork.paths) - 1)):
                path = fork.paths[index]
                twin = path + high - low if path >= low else ACCEPT
                paths = [path, self._add(Probe(twin, self._ahead, False, later))]
                if index:
                    later = self._add(Fork(paths))
                else:
                    fork.paths = paths
        return first
