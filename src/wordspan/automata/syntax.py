"""The tree that a pattern is parsed into."""

from dataclasses import dataclass


class Unsupported(Exception):
    """The pattern is valid, but has no tables. The message names the construct."""


@dataclass(frozen=True)
class Chars:
    """Any one character that ``body`` matches."""

    body: str
    source: str  # a pattern of its own: the body inside the flags and groups that bear on it
    flags: str = ""
    literal: str | None = None  # the only such character, where that needs no asking


@dataclass(frozen=True)
class Chain:
    parts: tuple["Node", ...]


@dataclass(frozen=True)
class Choice:
    """Earlier options win."""

    options: tuple["Node", ...]


@dataclass(frozen=True)
class Repeat:
    body: "Node"
    least: int
    most: int | None
    lazy: bool = False
    possessive: bool = False


# Conditions hold or fail between two characters, and consume none.


@dataclass(frozen=True)
class Neighbour:
    chars: Chars
    ahead: bool


@dataclass(frozen=True)
class FinalNewline:
    """All that is left of the text is one line feed."""


@dataclass(frozen=True)
class Not:
    condition: "Condition"


@dataclass(frozen=True)
class AnyOf:
    conditions: tuple["Condition", ...]


Condition = Neighbour | FinalNewline | Not | AnyOf
Node = Chars | Chain | Choice | Repeat | Condition

ANY = Chars(".", "(?s).", "s")
NEWLINE = Chars("\\n", "\\n", literal="\n")
TEXT_START = Not(Neighbour(ANY, ahead=False))
TEXT_END = Not(Neighbour(ANY, ahead=True))


def both(first: Condition, second: Condition) -> Condition:
    return Not(AnyOf((Not(first), Not(second))))


def can_be_empty(node: Node) -> bool:
    match node:
        case Chars():
            return False
        case Chain(parts):
            return all(map(can_be_empty, parts))
        case Choice(options):
            return any(map(can_be_empty, options))
        case Repeat(body, least):
            return least == 0 or can_be_empty(body)
    return True
