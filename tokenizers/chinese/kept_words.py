"""Cutting as jieba does, around the spans that must stay whole."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, pairwise

from wordspan.columns.strings import Bytes, ColumnScan, Ints, Texts
from wordspan.core.imports import np
from wordspan.tokenizers.chinese.interface import Cutter, Dictionary, Token
from wordspan.tokenizers.lexicon.kept_spans import Finder, kept_and_rest, kept_spans


class KeepingCutter:
    """The cutter gets what the finders leave."""

    def __init__(
        self,
        cutter: Cutter,
        finders: Sequence[Finder],
        tagged_by: Dictionary | None,
        on_kernels: bool,
    ) -> None:
        self._cutter, self._finders = cutter, finders
        self._tagged_by, self._on_kernels = tagged_by, on_kernels

    def _split(self, text: str) -> list[tuple[str, bool]]:
        """The text in parts, each with whether it is kept whole."""
        kept = kept_spans(text, self._finders, on_kernels=self._on_kernels)
        edges = pairwise(chain([0], *kept, [len(text)]))
        return [(text[start:end], number % 2 == 1) for number, (start, end) in enumerate(edges)]

    def tokens(self, text: str) -> list[str]:
        tokens = []
        for part, is_kept in self._split(text):
            tokens += [part] if is_kept else self._cutter.tokens(part)
        return tokens

    def locate(self, text: str) -> list[Token]:
        tokens, at = [], 0
        for part, is_kept in self._split(text):
            if is_kept:
                tag = self._tagged_by.tag(part) if self._tagged_by else ""
                tokens.append((part, at, at + len(part), tag))
            else:
                tokens += [(w, at + s, at + e, tag) for w, s, e, tag in self._cutter.locate(part)]
            at += len(part)
        return tokens

    def column(self, data: Bytes, offsets: Ints) -> ColumnScan:
        kept, rest = kept_and_rest(Texts(data, offsets), self._finders)
        if not len(kept):
            return self._cutter.column(data, offsets)
        rest = rest.take(np.flatnonzero(rest.starts < rest.ends))
        tokens = rest.scan(self._cutter)

        def tokens_before(places: Ints) -> Ints:
            return tokens.rows.take(np.searchsorted(rest.starts, places))

        places, labels = tokens_before(kept.starts), tokens.labels
        if self._tagged_by:
            numbers = {tag: number for number, tag in enumerate(self._tagged_by.tags)}
            tags = [numbers[self._tagged_by.tag(word)] for word in kept.tolist()]
            labels = np.insert(labels, places, tags)
        elif len(labels):
            labels = np.insert(labels, places, 0)
        rows = tokens_before(offsets) + np.searchsorted(kept.starts, offsets).astype(np.int32)
        starts = np.insert(tokens.starts, places, kept.starts)
        return rows, starts, np.insert(tokens.ends, places, kept.ends), labels
