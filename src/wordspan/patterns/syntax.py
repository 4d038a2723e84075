"""The tree that a pattern is parsed into."""

from collections.abc import Container, Iterator
from dataclasses import dataclass


class Unsupported(Exception):
    """The pattern is valid, but no kernel can run it. The message names the construct."""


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
class Repetition:
    body: "Node"
    least: int
    most: int | None
    lazy: bool = False
    possessive: bool = False  # only if the body is one class; otherwise it is inside an Atomic


@dataclass(frozen=True)
class Group:
    number: int
    body: "Node"


@dataclass(frozen=True)
class Atomic:
    """Only the first path in which the body matches counts."""

    body: "Node"


@dataclass(frozen=True)
class Look:
    """A lookaround that sees more than a neighbour."""

    body: "Node"
    ahead: bool
    wanted: bool


@dataclass(frozen=True)
class Opaque:
    """A part that only ``regex`` can run, such as a back-reference. It may match any text."""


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
Node = Chars | Chain | Choice | Repetition | Group | Atomic | Look | Opaque | Condition

ANY = Chars(".", "(?s).", "s")
NEWLINE = Chars("\\n", "\\n", literal="\n")
TEXT_START = Not(Neighbour(ANY, ahead=False))
TEXT_END = Not(Neighbour(ANY, ahead=True))


def both(first: Condition, second: Condition) -> Condition:
    return Not(AnyOf((Not(first), Not(second))))


def word_edges(word: Chars) -> tuple[Condition, Condition, Condition]:
    """Either edge of a word, its beginning, and its end."""
    behind, ahead = Neighbour(word, False), Neighbour(word, True)
    begins, ends = both(Not(behind), ahead), both(behind, Not(ahead))
    return AnyOf((begins, ends)), begins, ends


def word_edge_of(node: Node) -> Chars | None:
    """The class of word characters, if the node is ``\\b``."""
    if not isinstance(node, AnyOf):
        return None
    word = next((inner.chars for inner in walk(node) if isinstance(inner, Neighbour)), None)
    return word if word and node == word_edges(word)[0] else None


def shortest_match(node: Node) -> int:
    """In characters, and at the least."""
    match node:
        case Chars():
            return 1
        case Chain(parts):
            return sum(map(shortest_match, parts))
        case Choice(options):
            return min(map(shortest_match, options))
        case Repetition(body, least):
            return least and least * shortest_match(body)
        case Group(body=body) | Atomic(body):
            return shortest_match(body)
    return 0


def can_be_empty(node: Node) -> bool:
    return not shortest_match(node)


def written_out(node: Node) -> int:
    """About how many states its NFA has. An atomic group needs its body twice."""
    inside = sum(map(written_out, children(node))) + 1
    if isinstance(node, Repetition):
        return inside * (node.most or node.least + 1)
    return inside * (2 if isinstance(node, Atomic) else 1)


def children(node: Node) -> tuple[Node, ...]:
    match node:
        case Chain(inner) | Choice(inner) | AnyOf(inner):
            return inner
        case Repetition() | Group() | Atomic() | Look():
            return (node.body,)
        case Not(condition):
            return (condition,)
    return ()


def walk(node: Node) -> Iterator[Node]:
    """The node and all inside it."""
    stack = [node]
    while stack:
        yield (node := stack.pop())
        stack += children(node)


def in_a_row(node: Node, keeps: Container[int] = ()) -> list[Node]:
    """The node's parts from left to right, with no group around them but those in ``keeps``."""
    if isinstance(node, Group) and node.number not in keeps:
        return in_a_row(node.body, keeps)
    if not isinstance(node, Chain):
        return [node]
    parts: list[Node] = []
    for part in node.parts:
        parts += [part] if isinstance(part, Chars) else in_a_row(part, keeps)
    return parts
