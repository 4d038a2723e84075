"""Decoding a column: each id's bytes are worked out once, and a row is those bytes joined."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from wordspan.columns.lists import Lists
from wordspan.columns.strings import Mask, Strings, Texts, having, offsets_from
from wordspan.core.forking import cached_property
from wordspan.core.imports import np
from wordspan.kernels import native
from wordspan.tokenizers.subword.decoding import decoders
from wordspan.tokenizers.subword.decoding.decoders import Decoder, Respell, StripEnds

_MOST_IDS = 2**22  # the tables have a place for every id below the largest, used or not


class Recipe(NamedTuple):
    """Decoders in the order that tables can follow."""

    respellings: Sequence[Respell | StripEnds]  # of single tokens
    joiner: Decoder
    strips: Sequence[StripEnds]  # of the joined text

    @staticmethod
    def of(chain: Sequence[Decoder]) -> Recipe | None:
        rest, respellings = list(chain), []
        while rest and isinstance(step := rest[0], Respell | StripEnds):
            respellings.append(step)
            del rest[0]
        joiner, *rest = rest or [decoders.fuse]
        if joiner is decoders.byte_fallback and rest and rest[0] is not decoders.fuse:
            return None
        strips = [step for step in rest if isinstance(step, StripEnds)]
        is_plain = len(strips) + rest.count(decoders.fuse) == len(rest)
        return Recipe(respellings, joiner, strips) if is_plain else None

    def bytes_of(self, token: str, is_first: bool) -> bytes:
        for step in self.respellings:
            token = step.spell(token, is_first)
        if self.joiner is decoders.byte_level:
            return decoders.byte_level_bytes(token)
        if self.joiner is decoders.byte_fallback:
            # An empty token ends a run of bytes. What is not UTF-8 sends its row to the reference.
            return decoders.fallback_byte(token) or token.encode() or b"\xff"
        return token.encode()


class DecodingTables:
    """The tables are built on first use, so that a call on one row needs no NumPy."""

    fallback_for = "that has an id beyond its table, or byte fallback that is not UTF-8"

    def __init__(
        self, recipe: Recipe, token_of: Mapping[int, str], skipped: Collection[int]
    ) -> None:
        self._recipe, self._token_of, self._skipped = recipe, token_of, skipped

    @cached_property
    def _size(self) -> int:
        """The last place stands for every id that the tables lack."""
        return max((number for number in self._token_of if number < _MOST_IDS), default=-1) + 2

    def _mask(self, ids: Collection[int]) -> Mask:
        mask = np.zeros(self._size, np.bool_)
        mask[[number for number in ids if number < _MOST_IDS]] = True
        return mask

    @cached_property
    def _is_missing(self) -> Mask:
        return ~self._mask(self._token_of)

    @cached_property
    def _is_kept(self) -> Mask:
        return ~self._mask(self._skipped)

    @cached_property
    def _spellings(self) -> Strings:
        """By id, and then once more by id for a row's first token, if that can differ."""
        tokens = [self._token_of.get(number, "") for number in range(self._size)]
        places = (False, True) if self._recipe.respellings else (False,)
        parts = [self._recipe.bytes_of(token, is_first) for is_first in places for token in tokens]
        lengths = np.fromiter(map(len, parts), np.int64, len(parts))
        return Texts(np.frombuffer(b"".join(parts), np.uint8), offsets_from(lengths))

    def texts(self, lists: Lists) -> tuple[Strings, Mask | None]:
        """Each list's text, and the lists that are left to the reference."""
        rows, ids, fallback = lists.rows, lists.items.numbers, None
        # A negative id becomes a huge one, so one comparison finds both.
        codes = ids.astype(np.uint64, casting="unsafe" if ids.dtype.kind == "i" else "safe")
        places = np.minimum(codes, np.uint64(self._size - 1), out=codes).view(np.int64)
        if (is_missing := self._is_missing.take(places)).any():
            fallback = having(rows, is_missing)
        if self._skipped:
            kept = np.flatnonzero(self._is_kept.take(places))
            rows, places = np.searchsorted(kept, rows).astype(np.int32), places.take(kept)
        if self._recipe.respellings:
            places[rows[:-1][np.diff(rows) > 0]] += self._size
        texts: Strings = (joined := self._spellings.take(places).join(rows, ""))
        if not native.is_utf8(joined.data, joined.offsets):
            data, edges = joined.data.tobytes(), pairwise(joined.offsets.tolist())
            mended = [data[start:end].decode(errors="replace") for start, end in edges]
            texts = Texts.pack(mended)
            if self._recipe.joiner is decoders.byte_fallback:  # it mends in another way
                is_odd = np.array(["\ufffd" in text for text in mended])
                fallback = is_odd if fallback is None else fallback | is_odd
        for strip in self._recipe.strips:
            texts = _stripped(texts, strip)
        return texts, fallback


def _stripped(texts: Strings, strip: StripEnds) -> Strings:
    mark = np.frombuffer(strip.content.encode(), np.uint8)
    starts, ends, size = texts.starts.copy(), texts.ends.copy(), len(mark)
    for times, edges, shift in (strip.start, starts, size), (strip.stop, ends, -size):
        beside_edge = np.arange(size) + min(shift, 0)
        for _ in range(times):
            rows = np.flatnonzero(ends - starts >= size)
            rows = rows[(texts.data[edges[rows, None] + beside_edge] == mark).all(axis=1)]
            if not len(rows):
                break
            edges[rows] += shift
    return Strings(texts.data, starts, ends)
