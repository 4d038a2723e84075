"""The prefilter: byte sequences that every match holds, so that the rest of a text can be skipped.

A needle is up to three bytes in a row, each from a set, and a set is an integer with a bit for each
byte. A choice is a list of needles, one of which every match has. This module finds several choices
and deals each into the eight buckets of a Teddy search. The kernel then measures which choice is
rarest in the text at hand, so no result and little speed rests on the guesses here.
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
    shortest_match,
    walk,
)

_WIDTH, _BUCKETS, _CHOICES = 3, 8, 6  # as in ws_prefilter
_ANY = 2**256 - 1
_MOST_OPTIONS, _MOST_PARTS = 64, 200
_MOST_LEADS = 16
_FAR = 255  # bytes, or more
_COMMONEST = 0.03  # the kernel gives up soon on a choice that is common, so this can be generous

# The code points that UTF-8 gives one to four bytes, and the mark on the first byte.
_ENCODINGS = [(0, 0x80, 0), (0x80, 0x800, 0xC0), (0x800, 0x10000, 0xE0), (0x10000, 0x110000, 0xF0)]

# A rough guess at each byte's share of a text. It puts the choices in their first order.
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

Needle = tuple[int, ...]
_ASCII = 2**128 - 1
_ROWS = [0xFFFF << 16 * high for high in range(16)]  # the bytes with one high half
_COLUMNS = [sum(1 << byte for byte in range(low, 256, 16)) for low in range(16)]


class Needles(NamedTuple):
    """A choice. ``before`` has the bytes that a match may have before its needle."""

    needles: tuple[Needle, ...]
    before: int = 0
    reach: int = 0  # how many of them, up to _FAR

    def after(self, earlier: int, reach: int) -> "Needles":
        return Needles(self.needles, self.before | earlier, min(self.reach + reach, _FAR))

    def cost(self) -> float:
        """From each hit, the kernel goes back over the bytes that may come before it."""
        return _share(self.needles) * (
            1 + min(_share_of_set(self.before), 0.99) ** 8 * min(self.reach, 8)
        )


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

    def certain(self) -> Needle:
        return self.sets[: min(self.lengths, default=0)]


_NOTHING = Edge((0,) * _WIDTH, frozenset([0]))
_UNKNOWN = Edge((_ANY,) * _WIDTH, frozenset(range(_WIDTH + 1)))


def prefilter_table(tree: Node) -> bytes | None:
    """A ``ws_prefilter``, if the pattern has needles that may be rare."""
    if can_be_empty(tree):
        return None
    choices = [choice for choice in _choices(tree) if _share(choice.needles) <= _COMMONEST]
    return _table(_barriers(tree), shortest_match(tree), choices) if choices else None


def class_prefilter_table(chars: Chars) -> bytes:
    """A ``ws_prefilter`` that gives the rows which may hold a member of a class beyond ASCII."""
    return _table(bytes(256), 1, [Needles(_wide_needles(chars))])


def _table(barriers: bytes, shortest: int, choices: list[Needles]) -> bytes:
    tables = list(map(_needles_table, choices))
    unused = bytes(len(tables[0]) * (_CHOICES - len(tables)))
    return barriers + bytes([len(tables), min(shortest, 255)]) + b"".join(tables) + unused


def _needles_table(choice: Needles) -> bytes:
    """A ``ws_needles``. Of its ``ws_filter``, only the buckets count."""
    halves, exact = bytearray(32 * _WIDTH), bytearray(256 * _WIDTH)
    for number, bucket in enumerate(_in_buckets(choice.needles)):
        for at, members in enumerate(_united(bucket)):
            for byte in set_bits(members):
                halves[32 * at + (byte & 15)] |= 1 << number
                halves[32 * at + 16 + (byte >> 4)] |= 1 << number
                exact[256 * at + byte] |= 1 << number
    precedes = bytes(choice.before >> byte & 1 for byte in range(256))
    return bytes(16) + halves + bytes(1) + exact + precedes + bytes([choice.reach])


def _in_buckets(needles: Sequence[Needle]) -> list[list[Needle]]:
    """The search knows a byte by its halves, so a bucket also finds each mix of its bytes' halves.

    Again and again, this cuts in two the bucket for which that spares the most false hits.
    """

    def with_best_cut(bucket: list[Needle]) -> tuple[float, list[Needle], list[list[Needle]]]:
        share, united = _share_found(bucket), _united(bucket)
        if share <= _share(bucket) * 1.01:
            return 0, bucket, []
        cuts = [
            [_narrowed(bucket, at, mask), _narrowed(bucket, at, ~mask)]
            for at in range(_WIDTH)
            for mask in (_ASCII, *_ROWS, *_COLUMNS)
            if united[at] != _ANY and 0 != united[at] & mask != united[at]
        ]
        best = min(cuts, key=lambda cut: sum(map(_share_found, cut)), default=[bucket])
        return share - sum(map(_share_found, best)), bucket, best

    buckets = [with_best_cut([(*needle, _ANY, _ANY, _ANY)[:_WIDTH] for needle in needles])]
    while len(buckets) < _BUCKETS and (chosen := max(buckets))[0] > 0:
        buckets.remove(chosen)
        buckets += map(with_best_cut, chosen[2])
    return [bucket for _, bucket, _ in buckets]


def _narrowed(bucket: list[Needle], at: int, mask: int) -> list[Needle]:
    return [(*n[:at], n[at] & mask, *n[at + 1 :]) for n in bucket if n[at] & mask]


def _united(bucket: list[Needle]) -> Needle:
    return tuple(reduce(or_, sets) for sets in zip(*bucket, strict=True))


def _share_found(bucket: list[Needle]) -> float:
    return prod(map(_share_by_halves, _united(bucket)))


@lru_cache(maxsize=4096)
def _share_by_halves(members: int) -> float:
    rows, columns = (sum(line for line in lines if line & members) for lines in (_ROWS, _COLUMNS))
    return _share_of_set(rows & columns)


def _bytes_in(tree: Node) -> int:
    """All the bytes that the node may consume or look at, but for a neighbour."""
    nodes = {id(node): node for node in walk(tree)}.values()
    edges = (_edge(node, False) for node in nodes if isinstance(node, Chars | Opaque))
    firsts = reduce(or_, (edge.sets[0] for edge in edges), 0)
    return firsts | ((2**64 - 1) << 0x80 if firsts > _ASCII else 0)


def _longest(node: Node) -> int:
    """The most bytes that it may match. Beyond ``_FAR`` the number does not matter."""
    match node:
        case Chars():
            return 4 if (length := max(_edge(node, False).lengths, default=0)) == _WIDTH else length
        case Chain(parts):
            return sum(map(_longest, parts))
        case Choice(options):
            return max(map(_longest, options))
        case Repetition(body, _, most):
            return (2 * _FAR if most is None else most) * _longest(body)
        case Group(body=body) | Atomic(body):
            return _longest(body)
    return 2 * _FAR * isinstance(node, Opaque)


def _barriers(tree: Node) -> bytes:
    # A region that ended in a line feed would seem to be the end of the text.
    crossed = _bytes_in(tree) | any(isinstance(n, FinalNewline) for n in walk(tree)) << ord("\n")
    return bytes(byte < 0x80 and not crossed >> byte & 1 for byte in range(256))


def _choices(node: Node) -> list[Needles]:
    """The best few, and at least one. They hold for what a match looks at, too."""
    found = [Needles((_edge(node, False).certain(),))]  # the empty needle is everywhere
    match node:
        case Choice(options) if len(options) <= _MOST_OPTIONS:
            each = list(map(_choices, options))
            for rank in range(max(map(len, each))):
                chosen = [choices[rank % len(choices)] for choices in each]
                needles = {needle for choice in chosen for needle in choice.needles}
                before, reach = (
                    reduce(or_, (c.before for c in chosen)),
                    max(c.reach for c in chosen),
                )
                found.append(Needles(tuple(sorted(needles)), before, reach))
        case Chain() | Group() | Chars():
            found += _choices_in_a_row(in_a_row(node))
        case Repetition(body, least) if least:
            found += _choices(body)
            found += _by_first_class([node])
        case Atomic(body) | Look(body, wanted=True):
            found += _choices(body)
    small = (choice for choice in dict.fromkeys(found) if len(choice.needles) <= 2 * _MOST_OPTIONS)
    ranked = sorted(small, key=Needles.cost)
    # A choice that is a part of a better one would only take the place of something else.
    return [
        c for n, c in enumerate(ranked) if not any(_is_part(c, b) for b in ranked[:n][:_CHOICES])
    ][:_CHOICES]


def _is_part(choice: Needles, better: Needles) -> bool:
    if len(choice.needles) != 1 or len(better.needles) != 1 or better.reach > choice.reach:
        return False
    [part], [whole] = choice.needles, better.needles
    return any(whole[at : at + len(part)] == part for at in range(_WIDTH))


def _choices_in_a_row(parts: list[Node]) -> Iterator[Needles]:
    """Those inside each part, and the bytes around each place between two parts."""
    parts[_MOST_PARTS:] = [Opaque()] * (len(parts) > _MOST_PARTS)

    def edges(ordered: Sequence[Node], from_end: bool) -> list[Edge]:
        own = (_edge(part, from_end) for part in ordered)
        return list(accumulate(own, lambda outer, edge: edge.then(outer), initial=_NOTHING))

    earlier = accumulate(map(_bytes_in, parts), or_, initial=0)
    reaches = accumulate(map(_longest, parts), initial=0)
    places = zip(earlier, reaches, edges(parts, True), edges(parts[::-1], False)[::-1], strict=True)
    for at, (seen, reach, before, after) in enumerate(places):
        for taken in range(len(before.certain()) + 1):
            needle = (*reversed(before.certain()[:taken]), *after.certain()[: _WIDTH - taken])
            yield Needles((needle,)).after(seen, reach - taken)
        if at < len(parts):
            inner = [] if isinstance(parts[at], Chars) else _choices(parts[at])
            yield from (choice.after(seen, reach) for choice in inner + _by_first_class(parts[at:]))


def _by_first_class(parts: list[Node]) -> list[Needles]:
    """A needle for the first class's ASCII members, and others for the rest.

    One for them all would mix their bytes, and find a full-width comma for a full-width digit.
    """
    first = parts[0].body if isinstance(parts[0], Repetition) and parts[0].least else parts[0]
    if not isinstance(first, Chars) or not 0 < len(wide := _wide_needles(first)) <= _MOST_LEADS:
        return []
    if isinstance(repeat := parts[0], Repetition):
        most = repeat.most and repeat.most - 1
        parts = [first, Repetition(first, repeat.least - 1, most), *parts[1:]]
    narrow = _edge(first, False).sets[0] & _ASCII
    plain = Edge((narrow, 0, 0), frozenset([1])).then(_edge(Chain(tuple(parts[1:])), False))
    return [Needles((*wide, *[plain.certain()] * bool(narrow)))]


@lru_cache(maxsize=4096)
def _wide_needles(chars: Chars) -> tuple[Needle, ...]:
    """For the members beyond ASCII. Each first byte has its own later ones."""
    later: dict[int, list[int]] = {}
    for start, end in members_of(chars):
        point = max(start, 0x80)
        while point < end:
            first, *rest = chr(point).encode(errors="surrogatepass")
            step = 64 if len(rest) < 3 else 64**2  # so many share all that is not the set `varied`
            count = min(end, (point // step + 1) * step) - point
            varied = (1 << count) - 1 << rest[-1] if len(rest) < 3 else (2**64 - 1) << 0x80
            sets = [varied] if len(rest) == 1 else [1 << rest[0], varied]
            later[first] = list(map(or_, later.get(first, sets), sets))
            point += count
    firsts: dict[Needle, int] = defaultdict(int)
    for first, sets in later.items():
        firsts[tuple(sets)] |= 1 << first
    return tuple((first, *sets) for sets, first in firsts.items())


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


def _share(needles: Sequence[Needle]) -> float:
    return sum(prod(map(_share_of_set, needle)) for needle in needles)
