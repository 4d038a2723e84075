"""Byte-pair encoding (BPE), with Hugging Face's tie-breaks and spans.

A word starts as its characters or bytes. The pair of neighbours with the lowest rank is merged, the
leftmost first, until no pair has a rank. ``reference`` does that with a heap, and the kernel must
give the same ids and spans, or give up on the word.
"""

from __future__ import annotations

import heapq
import json
from array import array
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

from wordspan.columns.strings import RowScan
from wordspan.core.forking import cached_property
from wordspan.core.table_cache import Section
from wordspan.kernels import native
from wordspan.tokenizers.subword.byte_level import bytes_of, spelt
from wordspan.tokenizers.subword.model import GIVE_UP, Model, byte_token

Symbol = tuple[str, int]  # a token, and how many bytes of UTF-8 it stands for, as the model spells


@dataclass(eq=False, repr=False)
class Bpe(Model):
    """A vocabulary and its merges.

    Attributes:
        merges: By rank. Without them, as in a rank file, any two tokens merge that together make
            a token, and its id is the rank.
        ignore_merges: A word that is a token is never cut.
        byte_fallback: A character with no token becomes tokens such as ``<0xE6>``.
        unknown: Stands for any other character with no token. Without it, those are dropped.
        fuse_unknown: One unknown token stands for a whole run of such characters.
    """

    ids_of: Mapping[str, int]
    merges: Sequence[Sequence[str]] | None
    is_byte_level: bool
    ignore_merges: bool = False
    byte_fallback: bool = False
    unknown: str | None = None
    fuse_unknown: bool = False

    name = "BPE"

    def __post_init__(self) -> None:
        spell = (lambda byte: spelt(bytes([byte]))) if self.is_byte_level else byte_token
        has_bytes = self.is_byte_level or self.byte_fallback
        self._byte_tokens = [spell(byte) if has_bytes else None for byte in range(256)]
        # The other bytes never occur in UTF-8.
        occurring = self._byte_tokens[:0xC0] + self._byte_tokens[0xC2:0xF5]
        self._knows_all = all(token in self.ids_of for token in occurring)
        # The kernel leaves out the cases in which Hugging Face's order or offsets go astray.
        self._kernel_unknown = None if has_bytes else self.unknown
        if not self._knows_all and self._kernel_unknown is None:
            self.fallback_for = "with a character for which the model has no token"

    @cached_property
    def _ranks(self) -> dict[tuple[str, ...], int]:
        return {tuple(pair): rank for rank, pair in enumerate(self.merges or ())}

    def _rank(self, left: str, right: str) -> int | None:
        return (
            self.ids_of.get(left + right) if self.merges is None else self._ranks.get((left, right))
        )

    def reference(self, word: str) -> RowScan:
        text = self._spelt(word)
        if self.ignore_merges and text in self.ids_of:
            return [0], [len(word)], [self.ids_of[text]]
        symbols = self._merged(list(self._symbols(text)))
        edges = list(accumulate((size for _, size in symbols), initial=0))
        # As in Hugging Face, the spans after a dropped character lag behind by its size.
        owners = [at for at, character in enumerate(word) for _ in self._spelt(character).encode()]
        starts, ends = [owners[n] for n in edges[:-1]], [owners[n - 1] + 1 for n in edges[1:]]
        return starts, ends, [self.ids_of[token] for token, _ in symbols]

    def _spelt(self, text: str) -> str:
        return spelt(text.encode()) if self.is_byte_level else text

    def _symbols(self, text: str) -> Iterator[Symbol]:
        """As Hugging Face gives them: an unknown token waits for the next known character."""
        waiting: list[Symbol] = []
        for character in text:
            size = len(character.encode())
            as_bytes = [byte_token(byte) for byte in character.encode() if self.byte_fallback]
            if character in self.ids_of:
                yield from [*waiting, (character, size)]
                waiting = []
            elif as_bytes and all(token in self.ids_of for token in as_bytes):
                yield from ((token, 1) for token in as_bytes)
            elif self.unknown is None:
                continue  # the model's own tokenizer drops it too
            elif waiting and self.fuse_unknown:
                waiting = [(self.unknown, waiting[0][1] + size)]
            else:
                yield from waiting
                waiting = [(self.unknown, size)]
        yield from waiting

    def _merged(self, symbols: list[Symbol]) -> list[Symbol]:
        alive: dict[int, Symbol] = dict(enumerate(symbols))
        following = {at: at + 1 for at in alive}
        preceding = {at + 1: at for at in alive}
        queue: list[tuple[int, int, Symbol, Symbol]] = []

        def offer(at: int) -> None:
            left, right = alive.get(at), alive.get(following.get(at, -1))
            if left and right and (rank := self._rank(left[0], right[0])) is not None:
                heapq.heappush(queue, (rank, at, left, right))

        for at in alive:
            offer(at)
        while queue:
            _, at, left, right = heapq.heappop(queue)
            if (alive.get(at), alive.get(following[at])) == (left, right):
                alive[at] = left[0] + right[0], left[1] + right[1]
                del alive[following[at]]
                following[at] = following[following[at]]
                preceding[following[at]] = at
                offer(preceding.get(at, -1))
                offer(at)
        return list(alive.values())

    @cached_property
    def kernel(self) -> native.SubwordScanner:
        return self.kernel_from(self._inputs())

    def tables(self) -> Sequence[Section]:
        inputs = self._inputs()
        return [*inputs[:4], *self.kernel_from(inputs).prepared()]

    @staticmethod
    def kernel_from(tables: Sequence[Section]) -> native.BpeScanner:
        options, data = json.loads(bytes(tables[0])), tables[1]
        offsets, ids, *merges = (memoryview(table).cast("i") for table in tables[2:5])
        is_reached = bytes(tables[5]) if len(tables) > 5 else None
        return native.BpeScanner(data, offsets, ids, (*merges, None)[0], is_reached, **options)

    def _inputs(self) -> list[Section]:
        """The kernel knows a token by its bytes, and numbers them by their place in this list."""
        as_bytes = bytes_of if self.is_byte_level else str.encode
        by_id = sorted(self.ids_of, key=self.ids_of.__getitem__)
        known = {token: data for token in by_id if (data := as_bytes(token))}
        place = {token: number for number, token in enumerate(known)}
        merges = array("i")  # each is its two parts, its rank and what it makes
        for rank, (left, right) in enumerate(self.merges or ()):
            if left in place and right in place:
                merges.extend((place[left], place[right], rank, place[left + right]))
        # A word may be cut in advance only if no merge has a token that stands in for text.
        stand_ins = {
            place.get(token or "") for token in self._byte_tokens if not self.is_byte_level
        }
        stand_ins.add(place.get(self._kernel_unknown or ""))
        may_cut = stand_ins.isdisjoint(merges[0::4]) and stand_ins.isdisjoint(merges[1::4])
        options = {
            "byte_tokens": [place.get(token or "", GIVE_UP) for token in self._byte_tokens],
            "unknown": place.get(self._kernel_unknown or "", GIVE_UP),
            "is_byte_level": self.is_byte_level,
            "ignore_merges": self.ignore_merges,
            "fuse_unknown": self.fuse_unknown,
            "may_cut": may_cut and (self._knows_all or not self.fuse_unknown),
        }
        return [
            json.dumps(options).encode(),
            b"".join(known.values()),
            array("i", accumulate(map(len, known.values()), initial=0)).tobytes(),
            array("i", map(self.ids_of.__getitem__, known)).tobytes(),
            *([] if self.merges is None else [merges.tobytes()]),
        ]
