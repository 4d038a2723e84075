"""Gathers the options of a choice that begin alike, where that cannot change which one wins."""

from collections.abc import Iterator

from wordspan.patterns.classes import few_members
from wordspan.patterns.syntax import Chars, Condition, Look, Node

Option = list[Node]


def by_first_part(options: list[Option]) -> Iterator[tuple[Option, list[Option]]]:
    """For each group, the parts that its options share, and the rests if there are several."""
    for group in _groups(options):
        first, shared = group[0], 1
        if len(group) == 1:
            yield first, []
            continue
        while all(
            len(option) > shared and _are_alike(option[shared], first[shared]) for option in group
        ):
            shared += 1
        yield first[:shared], [option[shared:] for option in group]


def _are_alike(one: Node, other: Node) -> bool:
    """Only a part that matches in one way at most can be shared."""
    return isinstance(one, Chars | Condition | Look) and (one is other or one == other)


def _groups(options: list[Option]) -> list[list[Option]]:
    """An option moves up to its group only past options that begin with other characters."""
    groups: list[list[Option]] = []
    latest: dict[int, tuple[tuple[int, ...], list[Option]]] = {}  # by a first character
    for option in options:
        points = few_members(option[0]) if option and isinstance(option[0], Chars) else None
        if points:
            known = latest.get(points[0])
            if not (known and known[0] == points and all(latest[p] is known for p in points)):
                groups.append([])
                latest.update(dict.fromkeys(points, known := (points, groups[-1])))
            known[1].append(option)
            continue
        latest.clear()
        if option and groups and groups[-1][0] and _are_alike(option[0], groups[-1][0][0]):
            groups[-1].append(option)
        else:
            groups.append([option])
    return groups
