"""What every match of a pattern must hold, so that the rest of a text can be skipped.

A need is up to three bytes in a row, each from a set. A set of bytes is an integer, a bit for each.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache, reduce
from itertools import accumulate
from math import prod
from operator import or_
from typing import NamedTuple

from wordspan.patterns.backward_dfa import set_bits
from wordspan.patterns.classes import members_of
from wordspan.patterns.syntax import (
    Atomic,
    Chain,
    Chars,
    Choice,
    FinalNewline,
    Group,
    Look,
    Node,
    Opaque,
    Repetition,
    can_be_empty,
    in_a_row,
    walk,
)

_WIDTH, _BUCKETS = 3, 8  # as in ws_filter
_ANY = 2**256 - 1
_MOST_OPTIONS, _MOST_PARTS = 64, 200
_COMMONEST = 0.01  # the kernel gives up soon on a need that is common, so this can be generous

# The code points that UTF-8 gives one to four bytes, and the mark on the first byte.
_ENCODINGS = [(0, 0x80, 0), (0x80, 0x800, 0xC0), (0x800, 0x10000, 0xE0), (0x10000, 0x110000, 0xF0)]

# A rough guess at each byte's share of a text. It only chooses among needs that are all right.
_USUAL_SHARES = {
    b" ": 0.15,
    b"etaoinshr": 0.06,
    b"dlcumwfgypb": 0.02,
    b"vk,.\"'-": 0.008,
    b"\xd0\xd1\xe3\xe4\xe5\xe6\xe7\xe8\xe9": 0.03,
    bytes(range(0x80, 0xC0)): 0.005,
}
_SHARES = {byte: share for group, share in _USUAL_SHARES.items() for byte in group}
_RARE = 0.001

Need = tuple[int, ...]


class Edge(NamedTuple):
    """The first bytes of what a node matches, or its last ones from the end inwards."""

    sets: tuple[int, ...]
    lengths: frozenset[int]  # that a match may have; _WIDTH stands for that and more

    def then(self, other: "Edge") -> "Edge":
        sets = tuple(
            reduce(or_, (other.sets[at - n] for n in self.lengths if n <= at), own)
            for at, own in enumerate(self.sets)
        )
        lengths = (min(one + two, _WIDTH) for one in self.lengths for two in other.lengths)
        return Edge(sets, frozenset(lengths))

    def either(self, other: "Edge") -> "Edge":
        return Edge(tuple(map(or_, self.sets, other.sets)), self.lengths | other.lengths)

    def certain(self) -> Need:
        return self.sets[: min(self.lengths, default=0)]


_NOTHING = Edge((0,) * _WIDTH, frozenset([0]))
_UNKNOWN = Edge((_ANY,) * _WIDTH, frozenset(range(_WIDTH + 1)))


def prefilter_table(tree: Node) -> bytes | None:
    """A ``ws_prefilter``, if the pattern has needs that may be rare."""
    if can_be_empty(tree) or _share(needs := _needs(tree)) > _COMMONEST:
        return None
    return _filter(needs) + _barriers(tree)


def class_prefilter_table(chars: Chars) -> bytes:
    """A ``ws_prefilter`` that gives the rows which may hold a member of a class beyond ASCII.

    Each first byte has its own second bytes, so a script is told from its neighbours in Unicode.
    """
    seconds: dict[int, int] = defaultdict(int)
    for start, end in members_of(chars):
        for point in (*range(start, end, 64), end - 1):
            first, second = chr(point).encode(errors="surrogatepass")[:2]
            seconds[first] |= 1 << second
    firsts: dict[int, int] = defaultdict(int)
    for first, following in seconds.items():
        # The buckets are few, and a first byte that most second bytes follow needs no own one.
        firsts[_ANY if following.bit_count() > 32 else following] |= 1 << first
    return _filter([(first, second) for second, first in firsts.items()]) + bytes(256)


def _filter(needs: list[Need]) -> bytes:
    table = bytearray(16 + 32 * _WIDTH + 1)
    for number, need in enumerate(sorted(set(needs))):
        bucket = 1 << number * _BUCKETS // max(len(set(needs)), _BUCKETS)
        for at, members in enumerate([*need, _ANY, _ANY][:_WIDTH]):
            for byte in set_bits(members):
                table[16 + 32 * at + (byte & 15)] |= bucket
                table[32 + 32 * at + (byte >> 4)] |= bucket
    return bytes(table)


def _barriers(tree: Node) -> bytes:
    crossed = 0
    for node in {id(node): node for node in walk(tree)}.values():
        if isinstance(node, Chars | Opaque):
            crossed |= _edge(node, False).sets[0]
        elif isinstance(node, FinalNewline):  # a span that ended in one would seem to be the end
            crossed |= 1 << ord("\n")
    return bytes(byte < 0x80 and not crossed >> byte & 1 for byte in range(256))


def _needs(node: Node) -> list[Need]:
    """Every match, with what it looks at, has one of these. The empty need is always met."""
    match node:
        case Choice(options) if len(options) <= _MOST_OPTIONS:
            return [need for option in options for need in _needs(option)]
        case Chain() | Group():
            parts = in_a_row(node)
            parts[_MOST_PARTS:] = [Opaque()] * (len(parts) > _MOST_PARTS)
            inner = map(_needs, (part for part in parts if not isinstance(part, Chars)))
            return min([*inner, *([need] for need in _across(parts))], key=_share)
        case Repetition(body, least) if least:
            return min(_needs(body), [_edge(node, False).certain()], key=_share)
        case Atomic(body) | Look(body, wanted=True):
            return _needs(body)
    return [_edge(node, False).certain()]


def _across(parts: Sequence[Node]) -> Iterator[Need]:
    """The bytes around each place between two parts."""

    def edges(ordered: Sequence[Node], from_end: bool) -> list[Edge]:
        own = (_edge(part, from_end) for part in ordered)
        return list(accumulate(own, lambda outer, edge: edge.then(outer), initial=_NOTHING))

    for before, after in zip(edges(parts, True), edges(parts[::-1], False)[::-1], strict=True):
        for taken in range(len(before.certain()) + 1):
            yield (*reversed(before.certain()[:taken]), *after.certain()[: _WIDTH - taken])


def _edge(node: Node, from_end: bool) -> Edge:
    match node:
        case Chars():
            return _edge_of_class(node, from_end)
        case Chain(parts):
            edge = _NOTHING
            for part in reversed(parts) if from_end else parts:
                if (
                    min((edge := edge.then(_edge(part, from_end))).lengths, default=_WIDTH)
                    == _WIDTH
                ):
                    break
            return edge
        case Choice(options) if len(options) <= _MOST_OPTIONS**2:
            return reduce(Edge.either, (_edge(option, from_end) for option in options))
        case Repetition(body, least, most):
            once, rounds = _edge(body, from_end), _WIDTH if most is None else min(most, _WIDTH)
            edges = (once if n < least else once.either(_NOTHING) for n in range(rounds))
            return reduce(Edge.then, edges, _NOTHING)
        case Group(body=body) | Atomic(body):
            return _edge(body, from_end)
        case Opaque() | Choice():
            return _UNKNOWN
    return _NOTHING


@lru_cache(maxsize=4096)
def _edge_of_class(chars: Chars, from_end: bool) -> Edge:
    sets, lengths = [0] * 4, set()
    for start, end in members_of(chars):
        for later, (low, high, mark) in enumerate(_ENCODINGS):
            if (first := max(start, low)) > (last := min(end, high) - 1):
                continue
            lengths.add(min(later + 1, _WIDTH))
            for left in range(later + 1):  # the bytes that come after this one
                lowest, count = first >> 6 * left, (last >> 6 * left) - (first >> 6 * left) + 1
                if left == later:
                    members = (1 << count) - 1 << (mark | lowest)
                else:
                    wrapping = (1 << min(count, 64)) - 1 << lowest % 64
                    members = (wrapping | wrapping >> 64) % 2**64 << 0x80
                sets[left if from_end else later - left] |= members
    return Edge(tuple(sets[:_WIDTH]), frozenset(lengths))


@lru_cache(maxsize=4096)
def _share_of_set(members: int) -> float:
    return min(sum(_SHARES.get(byte, _RARE) for byte in set_bits(members)), 1.0)


def _share(needs: list[Need]) -> float:
    return sum(prod(map(_share_of_set, need)) for need in needs)
