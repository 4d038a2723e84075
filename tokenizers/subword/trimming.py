"""Some post-processors leave the spaces at a token's ends out of its span, as RoBERTa's does."""

from __future__ import annotations

import regex

from wordspan.columns.strings import Found, Ints, Strings
from wordspan.core.forking import cached_property
from wordspan.core.imports import np
from wordspan.tokenizers.subword.encoder import Encoder, Pieces
from wordspan.tokenizers.subword.steps import Settings

_LEADING, _TRAILING = regex.compile(r"[\sĠ]*"), regex.compile(r"(?r)[\sĠ]*")


def _edge_spaces(token: str) -> tuple[int, int]:
    first, last = _LEADING.match(token), _TRAILING.match(token)
    return len(first[0]) if first else 0, len(last[0]) if last else 0


class Trimmer:
    """With ``keeps_prefix``, the first token keeps a single space, which may have been added."""

    def __init__(self, encoder: Encoder, keeps_prefix: bool) -> None:
        self._encoder, self._keeps_prefix = encoder, keeps_prefix
        # These take the spaces around them along, so only their text tells how many there are.
        self._stripping = {n for n, t in encoder.facts.added.items() if t.lstrip or t.rstrip}

    def row(self, pieces: Pieces, text: str) -> Pieces:
        starts, ends = list[int](), list[int]()
        for number, start, end in zip(*pieces, strict=True):
            token = text[start:end] if number in self._stripping else self._encoder.token_of[number]
            leading, trailing = _edge_spaces(token)
            if not (self._keeps_prefix and leading == 1 and (not starts or start == 0)):
                start = min(start + leading, end)
            starts.append(start)
            ends.append(max(end - trailing, start) if end >= trailing else end)
        return Pieces(pieces.ids, starts, ends)

    @cached_property
    def _by_position(self) -> Ints:
        return np.array(list(map(_edge_spaces, self._encoder.token_of.values())), np.int32).T.copy()

    def column(self, found: Found, texts: Strings) -> Found:
        """As ``row``, for spans in bytes. List ``n`` is of string ``n``, or of a part of it."""
        leading, trailing = self._by_position.take(self._encoder.positions(found.labels), axis=1)
        if len(odd := np.flatnonzero(np.isin(found.labels, list(self._stripping)))):
            distinct, choices = texts.at(found).take(odd).distinct()
            spaces = np.array(list(map(_edge_spaces, distinct.tolist())), np.int32)
            leading[odd], trailing[odd] = spaces[choices].T
        is_edge = np.append(texts.data & 0xC0 != 0x80, True)
        edges, counted = (
            np.flatnonzero(is_edge).astype(np.int32),
            np.cumsum(is_edge, dtype=np.int32),
        )
        starts, ends = counted.take(found.starts) - 1, counted.take(found.ends) - 1
        origins = np.repeat(counted.take(texts.starts) - 1, found.counts())
        if self._keeps_prefix:
            is_first = starts == origins
            is_first[found.rows[:-1][found.counts() > 0]] = True
            leading[is_first & (leading == 1)] = 0
        starts = np.minimum(starts + leading, ends)
        ends = np.where(ends - origins >= trailing, np.maximum(ends - trailing, starts), ends)
        return found._replace(starts=edges.take(starts), ends=edges.take(ends))


def trimmers_of(encoder: Encoder) -> list[Trimmer]:
    def walk(step: Settings) -> list[Trimmer]:
        if step.get("type") == "Sequence":
            return [trimmer for inner in step["processors"] for trimmer in walk(inner)]
        trims = step.get("trim_offsets", False)
        return [Trimmer(encoder, step.get("add_prefix_space", True))] if trims else []

    return [] if encoder.trims_offsets else walk(encoder.facts.post_processor or {})
