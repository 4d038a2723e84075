"""The forward DFA, which reads the reverse DFA's states and flags where tokens start and end.

At each fork of the NFA it takes the first path that can still succeed. That is the path which a
backtracking search ends up with, so the matches are leftmost-first, as those of ``regex``.
"""

from typing import NamedTuple

from wordspan.patterns.alphabet import EDGE
from wordspan.patterns.backward_dfa import Outlook
from wordspan.patterns.nfa import ACCEPT
from wordspan.patterns.program import Numbering, Program

STARTS, ENDS = 0x80, 0x40  # as in scan.h

_SEARCHING, _IN_GAP = -1, -2


class Place(NamedTuple):
    state: int  # inside a match; else _SEARCHING, or _IN_GAP once a token between matches is open
    behind: int


_ROW_START = Place(_SEARCHING, EDGE)


def build_forward(
    program: Program, outlooks: list[Outlook], *, gaps: bool
) -> list[list[tuple[int, int]]]:
    """For each place and outlook, the next place and the flags.

    Tokens are the non-empty matches or, with ``gaps``, the non-empty gaps between matches.
    """
    aheads = sorted({outlook.context for outlook in outlooks})
    numbering = Numbering(_ROW_START, len(outlooks) + 1)
    alike: dict[object, Place] = {}
    numbers: dict[Place, int] = {}

    def number(place: Place) -> int:
        """Places that offer the same paths are one row of the table."""
        if place not in numbers:
            offers = min(place.state, 0), tuple(_paths(program, place, ahead) for ahead in aheads)
            numbers[place] = numbering.number(alike.setdefault(offers, place))
        return numbers[place]

    number(_ROW_START)
    table = []
    for place in numbering.states:
        program.spend(len(outlooks))
        paths = {ahead: _paths(program, place, ahead) for ahead in aheads}
        relevant = {ahead: sum(1 << n for n in {*a, *b}) for ahead, (a, b) in paths.items()}
        decided: dict[tuple[int, int], tuple[int, int]] = {}
        row = []
        for ahead, live in outlooks:
            key = ahead, live & relevant[ahead]
            if key not in decided:
                program.spend(sum(map(len, paths[ahead])))
                following, flags = _step(program, place, paths[ahead], Outlook(*key), gaps)
                decided[key] = number(following), flags
            row.append(decided[key])
        table.append(row)
    return table


def _paths(program: Program, place: Place, ahead: int) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The paths to go on with the current match, and to begin one if there is none or it ends."""
    onward = program.reach(place.state, place.behind, ahead) if place.state >= 0 else ()
    if place.state >= 0 and ACCEPT not in onward:
        return onward, ()
    return onward, program.reach(program.start, place.behind, ahead)


def _step(
    program: Program, place: Place, paths: tuple[tuple[int, ...], ...], outlook: Outlook, gaps: bool
) -> tuple[Place, int]:
    onward, beginnings = ([n for n in some if (outlook.live | 1) >> n & 1] for some in paths)
    behind = program.alphabet.seen_from_behind(outlook.context)
    if onward and onward[0] != ACCEPT:
        return Place(program.consumers[onward[0]].then, behind), 0

    # After an empty match, the search tries once more here for one that is not empty.
    first = next((state for state in beginnings if state != ACCEPT), None)
    if first is not None:
        following = Place(program.consumers[first].then, behind)
    elif outlook.context == EDGE:
        following = _ROW_START
    else:
        following = Place(_IN_GAP if gaps else _SEARCHING, behind)

    if not gaps:
        return following, ENDS * (place.state >= 0) | STARTS * (first is not None)
    was_in_gap, is_in_gap = place.state == _IN_GAP, following.state == _IN_GAP
    if was_in_gap and is_in_gap and not beginnings:
        return following, 0
    return following, ENDS * was_in_gap | STARTS * is_in_gap
