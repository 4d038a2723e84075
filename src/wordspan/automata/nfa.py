"""A syntax tree as a graph of states, whose forks keep the pattern's priorities."""

from collections.abc import Callable
from dataclasses import dataclass

from wordspan.automata.syntax import (
    Chain,
    Chars,
    Choice,
    Condition,
    Neighbour,
    Node,
    Not,
    Repeat,
    Unsupported,
    can_be_empty,
)
from wordspan.core.limits import MAX_PATTERN_STATES

ACCEPT = 0


@dataclass
class Consume:
    chars: Chars
    then: int


@dataclass
class Fork:
    ways: list[int]  # best first


@dataclass
class Check:
    condition: Condition
    then: int


class Nfa:
    def __init__(self, tree: Node) -> None:
        self.states: list[Consume | Fork | Check | None] = [None]  # ACCEPT
        self.start = self._build(tree, ACCEPT)

    def reach(self, state: int, holds: Callable[[Condition], bool]) -> tuple[int, ...]:
        """The consuming states and ACCEPT that a backtracker would try from here, in its order."""
        found, seen, stack = [], set(), [state]
        while stack:
            if (number := stack.pop()) in seen:
                continue
            seen.add(number)
            match self.states[number]:
                case Fork(ways):
                    stack.extend(reversed(ways))
                case Check(condition, then):
                    if holds(condition):
                        stack.append(then)
                case _:
                    found.append(number)
        return tuple(found)

    def _add(self, state: Consume | Fork | Check) -> int:
        if len(self.states) > MAX_PATTERN_STATES:
            raise Unsupported(f"its size, more than {MAX_PATTERN_STATES:,} states")
        self.states.append(state)
        return len(self.states) - 1

    def _build(self, node: Node, then: int) -> int:
        """Add states that match ``node`` and go on to ``then``; give the first."""
        match node:
            case Chars():
                return self._add(Consume(node, then))
            case Chain(parts):
                for part in reversed(parts):
                    then = self._build(part, then)
                return then
            case Choice(options):
                return self._add(Fork([self._build(option, then) for option in options]))
            case Repeat():
                return self._repeat(node, then)
        return self._add(Check(node, then))

    def _repeat(self, repeat: Repeat, then: int) -> int:
        body, least, most = repeat.body, repeat.least, repeat.most
        if can_be_empty(body) and (most is None or most > 1):
            # When such a loop stops depends on the bookkeeping of regex's own backtracker.
            raise Unsupported("a repeat of a group that can match nothing")
        stop = first = then
        if repeat.possessive and isinstance(body, Chars):  # it stops early only where it must
            stop = self._add(Check(Not(Neighbour(body, ahead=True)), then))

        def ways(again: int) -> list[int]:
            return [stop, again] if repeat.lazy else [again, stop]

        if most is None:
            loop = Fork([])
            first = self._add(loop)
            again = self._build(body, first)
            loop.ways = ways(again)
            if least:
                first, least = again, least - 1
        else:
            for _ in range(most - least):
                first = self._add(Fork(ways(self._build(body, first))))
        for _ in range(least):
            first = self._build(body, first)
        return first
