"""Where the flag ``i`` makes ``regex`` read a class by its place in the pattern.

No table can follow that from the class alone, so such patterns are left to ``regex``.
"""

import re
from collections.abc import Collection, Iterator

import regex

from wordspan.columns.code_points import CODE_POINTS, Ranges, merged
from wordspan.patterns.classes import cased_characters, members, members_of
from wordspan.patterns.syntax import (
    AnyOf,
    Atomic,
    Chain,
    Chars,
    Choice,
    Group,
    Look,
    Neighbour,
    Node,
    Not,
    Repetition,
    Unsupported,
    can_be_empty,
    children,
    in_a_row,
    walk,
)

_PROPERTY = re.compile(r"\\[pP]|\[:")
_LAST = (CODE_POINTS - 1, CODE_POINTS)


def _as_part_of_a_set(body: str, flags: str) -> Ranges:
    """Ignoring case, ``\\p{Lu}`` alone is any cased letter, but in a set one with an upper case."""
    if _PROPERTY.search(body) and not body.endswith("-]"):
        body = (body[:-1] if body.startswith("[") else "[" + body) + r"\U0010ffff]"
    return merged([*members(f"(?{flags}){body}"), _LAST])


def _classes_in(tree: Node) -> set[Chars]:
    nodes = (node.chars if isinstance(node, Neighbour) else node for node in walk(tree))
    return {node for node in nodes if isinstance(node, Chars)}


def _has_folded_property(chars: Chars) -> bool:
    return "i" in chars.flags and _PROPERTY.search(chars.body) is not None


def _repeats_as_it_reads(chars: Chars) -> bool:
    """``regex`` has one routine for a class alone and others for its repeats and lookbehinds."""
    letters = cased_characters()
    expected = "".join(regex.findall(chars.source + "++", letters))
    text = "".join("\0" + letter for letter in letters)
    forms = [f"\0({chars.body})", f"\0(.)(?<={chars.body})"]
    return all(
        "".join(regex.findall(f"(?{chars.flags}){form}", text)) == expected for form in forms
    )


def _reads_in_two_ways(chars: Chars) -> bool:
    if not _has_folded_property(chars):
        return False
    return merged([*members_of(chars), _LAST]) != _as_part_of_a_set(chars.body, chars.flags)


def _loose_classes(node: Node) -> Iterator[Chars]:
    """The classes that may be all that is left of an option, once regex has simplified it."""
    for part in in_a_row(node):
        match part:
            case Chars() as chars:
                yield chars
            case Neighbour(chars):
                yield chars
            case Repetition(body, 1, 1):
                yield from _loose_classes(body)
            case Choice() | Atomic() | AnyOf() | Not():
                for inner in children(part):
                    yield from _loose_classes(inner)


def check_case(tree: Node) -> None:
    """Raises ``Unsupported`` if a class may mean another thing in the pattern than alone."""
    for chars in _classes_in(tree):
        if _has_folded_property(chars) and not _repeats_as_it_reads(chars):
            raise Unsupported(f"the flag i on {chars.body}, which regex reads in two ways")
    _check_options(tree)
    _check_first_classes(set(_first_classes(tree)))


def _first_classes(node: Node) -> Iterator[Chars]:
    """Those that the first character may meet, lookarounds included."""
    match node:
        case (Chars() as chars) | Neighbour(chars, True):
            yield chars
        case Chain(parts):
            for part in parts:
                yield from _first_classes(part)
                if not can_be_empty(part):
                    break
        case Choice() | Repetition() | Group() | Atomic() | Look(ahead=True, wanted=True):
            for inner in children(node):
                yield from _first_classes(inner)


def _check_options(tree: Node) -> None:
    """``regex`` merges options of one character into a set, or not, as it sees fit."""
    choices = (node for node in walk(tree) if isinstance(node, Choice | AnyOf))
    for chars in {chars for choice in choices for chars in _loose_classes(choice)}:
        if _reads_in_two_ways(chars):
            raise Unsupported(f"the flag i on {chars.body}, which regex reads in two ways")


def _check_first_classes(firsts: Collection[Chars]) -> None:
    """``regex`` skips to a start by one set of them all, which ignores case if any of them does."""
    is_mixed = len({"i" in chars.flags for chars in firsts}) > 1
    if len(firsts) < 2 or not (is_mixed or any(map(_reads_in_two_ways, firsts))):
        return
    # A literal is in any set that it is put in, and a word list has thousands.
    firsts = [chars for chars in firsts if not chars.body.startswith("\\U")]
    found = merged(r for chars in firsts for r in _as_part_of_a_set(chars.body, chars.flags + "i"))
    for chars in firsts:
        if merged([*found, *members_of(chars)]) != found:
            raise Unsupported(f"the flag i beside {chars.body}, which regex then reads in two ways")
