"""Patterns whose tokens are only runs of classes, which bit masks find without a table walk."""

from array import array
from typing import NamedTuple

from wordspan.columns.code_points import (
    CODE_POINTS,
    Ranges,
    class_table,
    complement,
    merged,
    two_level,
)
from wordspan.core.table_cache import Section
from wordspan.patterns.classes import members_of
from wordspan.patterns.syntax import (
    Chars,
    Choice,
    Node,
    Repetition,
    in_a_row,
    word_edge_of,
)

_MOST_RUN_CLASSES, _SINGLE, _LONGEST_LEAST = 3, 4, 16  # as in ws_classes


class _Option(NamedTuple):
    members: Ranges
    least: int  # 0 for a single character


def run_tables(tree: Node, mode: str) -> list[Section] | None:
    """The name of a scanner and its tables, if the pattern is that simple."""
    parts = in_a_row(tree)
    match parts, mode:
        case [(Chars() as chars) | Repetition(Chars() as chars, 1, None)], "gaps":
            return [b"runs", class_table(complement(members_of(chars)))]
        case [Choice(nodes)], "matches" if len(nodes) <= 16:
            options = [_as_option(in_a_row(node)) for node in nodes]
        case _, "matches":
            options = [_as_option(parts)]
        case _:
            return None
    known = [option for option in options if option]
    if len(known) == len(options) == 1 and known[0].least == 1:
        return [b"runs", class_table(known[0].members)]
    return _class_tables(known) if len(known) == len(options) else None


def _as_option(parts: list[Node]) -> _Option | None:
    """A longest run has a word's edges on both sides if its class is that of words."""
    edges = [word_edge_of(parts[at]) for at in (0, -1)] if parts else [None, None]
    parts = parts[bool(edges[0]) : len(parts) - bool(edges[1])]
    classes, least, is_open = {edge for edge in edges if edge}, 0, False
    for part in parts:
        match part:
            case Chars() as chars:
                least += 1
            case Repetition(Chars() as chars, count, None, False, possessive):
                if possessive and part is not parts[-1]:
                    return None
                least, is_open = least + count, True
            case _:
                return None
        classes.add(chars)
    if not 1 <= least <= (_LONGEST_LEAST if is_open else 1) or (any(edges) and not is_open):
        return None
    if len(classes) > 3 or len(members := set(map(members_of, classes))) > 1:
        return None
    return _Option(members.pop(), least * is_open)


def _class_tables(options: list[_Option]) -> list[Section] | None:
    least = max(option.least for option in options)
    if least > 1 and len(options) > 1:
        return None
    numbers, runs = array("H", bytes(2 * CODE_POINTS)), 0
    taken: Ranges = ()
    for members, is_run in options:
        free = complement(merged([*complement(members), *taken]))
        runs += bool(is_run)
        # A run would go on into the characters that an earlier option takes at a token's start.
        if (is_run and free != members) or runs > _MOST_RUN_CLASSES:
            return None
        for start, end in free:
            numbers[start:end] = array("H", [runs if is_run else _SINGLE]) * (end - start)
        taken = merged([*taken, *free])
    ascii_ = bytearray(48)
    for bit in range(3):
        for point in range(128):
            ascii_[16 * bit + (point & 15)] |= (numbers[point] >> bit & 1) << (point >> 4)
    return [b"classes", ascii_, *two_level(numbers), bytes([max(least, 1)])]
