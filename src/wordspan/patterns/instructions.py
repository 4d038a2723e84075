"""Compiles the NFA into instructions for the backtracking kernel (kernels/patterns/search.h).

That kernel takes the patterns whose DFA would be too large. It memoizes the outcome at each join of
paths, so its time is linear in the text. A set of letters is an integer here, with a bit for each.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, reduce
from operator import or_

from wordspan.columns.code_points import two_level
from wordspan.core.limits import MAX_PATTERN_STATES, MAX_SET_BYTES
from wordspan.core.table_cache import Section
from wordspan.patterns.alphabet import Alphabet
from wordspan.patterns.backward_dfa import set_bits
from wordspan.patterns.nfa import ACCEPT, Check, ClassRun, Consume, Fork, Nfa, Probe, Save, State
from wordspan.patterns.syntax import (
    AnyOf,
    Chars,
    Condition,
    Neighbour,
    Node,
    Not,
    Unsupported,
    walk,
)

Do = IntEnum("Do", "ACCEPT LETTER CLASS SWITCH RUN LAST_RUN FORK CHECK AHEAD BEHIND SAVE", start=0)

_MODES = {"matches": 0, "whole": 0, "gaps": 1, "groups": 2}
_UNBOUNDED = 2**31 - 1
_FEWEST_SWITCHED, _MOST_LETTERS_OF_A_BRANCH = 3, 4
_MOST_KINDS_BEFORE_A_START = 64


@dataclass
class Switch:
    """Paths that each consume other letters, so that one look-up chooses among them."""

    targets: dict[int, int]
    otherwise: int | None = None  # for any other letter, which is not consumed


def build_instructions(tree: Node, mode: str, groups: Sequence[int]) -> list[Section]:
    """The arguments of ``native.SearchScanner``."""
    return _Writer(Nfa(tree, MAX_PATTERN_STATES, groups, has_runs=True)).write(mode, len(groups))


def _next_states(state: State | Switch | None) -> list[int]:
    match state:
        case None:
            return []
        case Fork(paths):
            return paths
        case Switch(targets, otherwise):
            return [*set(targets.values()), *[otherwise or ACCEPT] * (otherwise is not None)]
        case Probe(start=start, then=then):
            return [start, then]
    return [state.then]


def _must_consume(state: State | Switch | None) -> bool:
    return isinstance(state, Consume) or (isinstance(state, ClassRun) and state.least > 0)


class _Writer:
    def __init__(self, nfa: Nfa) -> None:
        self._start, self._reads_ahead = nfa.start, nfa.reads_ahead
        self._states: list[State | Switch | None] = [*nfa.states]
        consumed = dict.fromkeys(s.chars for s in nfa.states if isinstance(s, Consume | ClassRun))
        conditions = dict.fromkeys(s.condition for s in nfa.states if isinstance(s, Check))
        self._alphabet = Alphabet(consumed, conditions)
        self._edge = len(self._alphabet)
        self._last_newline = 1 << self._edge + 1
        self._all = (1 << self._edge + 2) - 1
        self._classes: dict[Chars, int] = {}
        self._sets: dict[int, int] = {}  # the place of each
        self._set_bytes = (self._edge + 1) // 8 + 1
        self._conditions = array("i")
        self._condition_places: dict[Condition, int] = {}
        self._behinds = self._letters_behind()
        self._known: dict[int, int] = {}  # each state's first letters
        for number in range(len(self._states)):
            self._firsts(number, self._known)
        self._may_start = self._start_condition(list(conditions))
        for number, state in enumerate(nfa.states):
            if isinstance(state, Fork):
                self._simplify(number, state.paths)

    def _letters_behind(self) -> dict[int, int]:
        """What may come before each state. After a list of words, ``\\b`` thus means their end."""
        behinds: defaultdict[int, int] = defaultdict(int)
        waiting = [(self._start, self._all)]
        for state in self._states:
            if isinstance(state, Consume | ClassRun):
                waiting.append((state.then, self._letters(state.chars)))
            elif isinstance(state, Probe):
                waiting.append((state.start, self._all))
        kinds = self._kinds_behind([s.condition for s in self._states if isinstance(s, Check)])

        @cache
        def as_kinds(letters: int) -> int:
            return sum({1 << kinds[letter] for letter in set_bits(letters)})

        waiting = [(number, as_kinds(letters)) for number, letters in waiting]
        while waiting:
            number, letters = waiting.pop()
            if letters & ~behinds[number]:
                behinds[number] |= letters
                if not _must_consume(state := self._states[number]):
                    waiting += [(onward, letters) for onward in _next_states(state)]
        return behinds

    def _letters(self, chars: Chars) -> int:
        if chars not in self._classes:
            letters = self._alphabet.letters_in(chars)
            has_newline = letters >> self._alphabet.letter_of[ord("\n")] & 1
            self._classes[chars] = letters | self._last_newline * has_newline
        return self._classes[chars]

    def _simplify(self, number: int, paths: list[int]) -> None:
        """Put switches and forks of two paths in the place of a fork."""

        def add(state: Fork | Switch) -> int:
            self._states.append(state)
            self._reads_ahead.append(self._reads_ahead[number])
            self._known[len(self._states) - 1] = (
                sum(1 << letter for letter in state.targets)
                if isinstance(state, Switch)
                else reduce(or_, map(self._known.__getitem__, state.paths))
            )
            return len(self._states) - 1

        seen = contested = 0
        for path in paths:
            contested |= seen & self._known[path]
            seen |= self._known[path]
        # A path that alone can take its letters needs no turn, and nothing to come back to.
        sure = {
            path for path in paths if not self._known[path] & contested and self._branches(path)
        }
        parts: list[int] = []
        gathered: list[int] = []
        targets: dict[int, int] = {}
        for path in [*(path for path in paths if path not in sure), ACCEPT]:
            branches = self._branches(path)
            if not branches or not targets.keys().isdisjoint(branches):
                parts += [add(Switch(targets))] if len(gathered) >= _FEWEST_SWITCHED else gathered
                gathered, targets = [], {}
            (gathered if branches else parts).append(path)
            targets.update(branches)
        parts.pop()  # the ACCEPT that closed the last switch
        if sure or len(parts) == 1:
            first, branches = (
                None,
                {k: to for path in sure for k, to in self._branches(path).items()},
            )
        else:
            first = parts.pop(0)
        rest = (
            reduce(lambda later, path: add(Fork([path, later])), reversed(parts)) if parts else None
        )
        self._states[number] = (
            Switch(branches, rest) if first is None else Fork([first, rest or ACCEPT])
        )

    def _branches(self, number: int) -> dict[int, int]:
        """Where each letter leads, if the state consumes one of only a few."""
        state = self._states[number]
        if not isinstance(state, Consume):
            return {}
        letters = self._letters(state.chars)
        is_few = letters.bit_count() <= _MOST_LETTERS_OF_A_BRANCH
        return dict.fromkeys(set_bits(letters), state.then) if is_few else {}

    def _may_follow(self, condition: Condition, behind: int) -> int:
        """The letters that may come after the letter ``behind``."""
        match condition:
            case Neighbour(chars, True):
                return self._letters(chars)
            case Neighbour(chars):
                return self._all * (self._letters(chars) >> behind & 1)
            case Not(inner):
                return self._all ^ self._may_follow(inner, behind)
            case AnyOf(conditions):
                return reduce(or_, (self._may_follow(inner, behind) for inner in conditions))
        return self._last_newline

    def _kinds_behind(self, conditions: Sequence[Condition]) -> list[int]:
        """For each letter, the first one that the conditions cannot tell from it on their left."""
        nodes = {node for condition in conditions for node in walk(condition)}
        classes = [
            self._letters(n.chars) for n in nodes if isinstance(n, Neighbour) and not n.ahead
        ]
        first: dict[tuple[int, ...], int] = {}
        return [
            first.setdefault(tuple(letters >> letter & 1 for letters in classes), letter)
            for letter in range(self._edge + 2)
        ]

    def _place_of(self, condition: Condition) -> int:
        if condition not in self._condition_places:
            kinds = self._kinds_behind([condition])
            aheads = {kind: self._may_follow(condition, kind) for kind in set(kinds)}
            self._condition_places[condition] = self._add_condition(kinds, aheads)
        return self._condition_places[condition]

    def _add_condition(self, kinds: list[int], aheads: dict[int, int]) -> int:
        places = {kind: self._set(letters) for kind, letters in aheads.items()}
        self._conditions.extend(map(places.__getitem__, kinds))
        return len(self._conditions) - len(kinds)

    def _set(self, letters: int) -> int:
        size = len(self._sets) * self._set_bytes
        if size + 4 * len(self._conditions) > MAX_SET_BYTES:
            raise Unsupported(f"its size, classes that take more than {MAX_SET_BYTES:,} bytes")
        return self._sets.setdefault(letters, size)

    def _firsts(self, start: int, known: dict[int, int], behind: int | None = None) -> int:
        """All the letters with which a state may lead to a match, after ``behind`` if known."""
        stack = [] if start in known else [start]
        while stack:
            state, ahead = self._states[number := stack[-1]], self._reads_ahead[number]
            onward = [] if _must_consume(state) else _next_states(state)
            if missing := [n for n in onward if n not in known]:
                stack += missing
                continue
            letters = reduce(or_, map(known.__getitem__, onward), 0)
            match state:
                case None:
                    letters = self._all
                case Consume(chars) | ClassRun(chars):
                    letters |= self._letters(chars)
                case Check(condition) if ahead:
                    befores = set_bits(self._behinds[number]) if behind is None else [behind]
                    letters &= reduce(or_, (self._may_follow(condition, n) for n in befores), 0)
                case Probe():
                    narrows = state.wanted and state.ahead == ahead and behind is None
                    letters = known[state.then] & (known[state.start] if narrows else self._all)
            known[stack.pop()] = letters
        return known[start]

    def _start_condition(self, conditions: list[Condition]) -> int:
        """Between which two letters a match may begin."""
        kinds, firsts = self._kinds_behind(conditions), self._known[self._start]
        if len(set(kinds)) > _MOST_KINDS_BEFORE_A_START:
            return self._add_condition([0] * len(kinds), {0: firsts})
        aheads = {kind: firsts & self._firsts(self._start, {}, kind) for kind in set(kinds)}
        return self._add_condition(kinds, aheads)

    def _in_use(self) -> tuple[list[int], Counter[int]]:
        """The states that can be reached, and how many paths lead to each."""
        used, entries = [ACCEPT], Counter({ACCEPT: 1})
        stack = [self._start]
        while stack:
            entries[number := stack.pop()] += 1
            if entries[number] == 1:
                used.append(number)
                state = self._states[number]
                stack += _next_states(state)
                # A run ends at many positions, so what follows it is a join.
                stack += [state.then] if isinstance(state, ClassRun) else []
        return used, entries

    def write(self, mode: str, groups: int) -> list[Section]:
        used, entries = self._in_use()
        places = {number: place for place, number in enumerate(used)}
        guards: defaultdict[int, int] = defaultdict(lambda: self._all)
        for number in used:
            state = self._states[number]
            for path in _next_states(state) if isinstance(state, Fork | ClassRun) else ():
                guards[path] = self._known[path]
        code, branches = array("i"), []
        for place, number in enumerate(used):
            state = self._states[number]
            if isinstance(state, Switch):
                branches += [(place, n, places[target]) for n, target in state.targets.items()]
            fields = self._fields(state, places, guards)
            code.extend([*fields, *[0] * (5 - len(fields)), self._set(guards[number])])
            code.append(number != ACCEPT and entries[number] > 1)
        return [
            *two_level(self._alphabet.letter_of),
            array("i", [places[self._start], self._may_start, _MODES[mode], groups]).tobytes(),
            code.tobytes(),
            b"".join(letters.to_bytes(self._set_bytes, "little") for letters in self._sets),
            self._conditions.tobytes(),
            _hash_table(branches),
        ]

    def _fields(
        self, state: State | Switch | None, places: dict[int, int], guards: dict[int, int]
    ) -> list[int]:
        """A ``ws_instruction`` from its operation on, as far as it is used."""
        match state:
            case Consume(chars, then) if (letters := self._letters(chars)).bit_count() == 1:
                return [Do.LETTER, places[then], letters.bit_length() - 1]
            case Consume(chars, then):
                return [Do.CLASS, places[then], self._set(self._letters(chars))]
            case ClassRun(chars, least, most, then):
                kind = Do.RUN if (letters := self._letters(chars)) & guards[then] else Do.LAST_RUN
                most = _UNBOUNDED if most is None else min(most, _UNBOUNDED)
                return [kind, places[then], self._set(letters), least, most]
            case Fork([first, second]):
                return [Do.FORK, places[first], places[second]]
            case Check(condition, then):
                return [Do.CHECK, places[then], self._place_of(condition)]
            case Probe(start, ahead, wanted, then):
                return [Do.AHEAD if ahead else Do.BEHIND, places[then], places[start], wanted]
            case Save(slot, then):
                return [Do.SAVE, places[then], slot]
            case Switch(_, otherwise):
                return [Do.SWITCH, places[otherwise or ACCEPT], otherwise is not None]
        return [Do.ACCEPT]


def _hash_table(branches: list[tuple[int, int, int]]) -> bytes:
    """As ``branch`` in search.c reads it. At most a quarter is filled."""
    mask = (4 << len(branches).bit_length()) - 1
    table = array("i", bytes(12 * (mask + 1)))
    for instruction, letter, target in branches:
        place = (instruction * 0x9E3779B1 + letter * 0x85EBCA6B) % 2**32 >> 8
        while table[3 * (place & mask)]:
            place += 1
        table[3 * (place & mask) : 3 * (place & mask) + 3] = array(
            "i", [instruction, letter, target]
        )
    return table.tobytes()
