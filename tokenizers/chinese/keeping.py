"""Cutting around the stretches that must stay whole."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

from wordspan.core.lazy import np
from wordspan.core.strings import (
    Bytes,
    ColumnScan,
    Ints,
    RowScan,
    Span,
    Strings,
    Texts,
)
from wordspan.tokenizers.chinese.cutting import Cutter, Dictionary, Token


class Finder(Protocol):
    def spans(self, text: str) -> list[Span]: ...

    def row(self, text: str) -> RowScan: ...

    def column(self, data: Bytes, offsets: Ints) -> ColumnScan: ...


class KeepingCutter:
    """Each finder searches what the earlier ones left, and the cutter gets the rest."""

    def __init__(
        self,
        cutter: Cutter,
        finders: Sequence[Finder],
        tagged_by: Dictionary | None,
        on_kernels: bool,
    ) -> None:
        self._cutter, self._finders = cutter, finders
        self._tagged_by, self._on_kernels = tagged_by, on_kernels

    def _split(self, text: str, finders: Sequence[Finder]) -> list[tuple[str, bool]]:
        """The text in parts, each with whether it is kept whole."""
        if not finders or not text:
            return [(text, False)]
        finder, parts, at = finders[0], [], 0
        spans = zip(*finder.row(text)[:2], strict=True) if self._on_kernels else finder.spans(text)
        for start, end in spans:
            parts += [*self._split(text[at:start], finders[1:]), (text[start:end], True)]
            at = end
        return parts + self._split(text[at:], finders[1:])

    def tokens(self, text: str) -> list[str]:
        tokens = []
        for part, is_kept in self._split(text, self._finders):
            tokens += [part] if is_kept else self._cutter.tokens(part)
        return tokens

    def locate(self, text: str) -> list[Token]:
        tokens, at = [], 0
        for part, is_kept in self._split(text, self._finders):
            if is_kept:
                tag = self._tagged_by.tag(part) if self._tagged_by else ""
                tokens.append((part, at, at + len(part), tag))
            else:
                tokens += [(w, at + s, at + e, tag) for w, s, e, tag in self._cutter.locate(part)]
            at += len(part)
        return tokens

    def column(self, data: Bytes, offsets: Ints) -> ColumnScan:
        """The same on arrays: each finder, and then the cutter, cuts again what is left."""
        rest: Strings = Texts(data, offsets)
        kept = Strings(data, offsets[:0], offsets[:0])
        for finder in self._finders:
            if len((found := rest.scan(finder)).starts):
                # Nothing overlaps, so starts and ends sort alike.
                rest = Strings(
                    data, _merged(rest.starts, found.ends), _merged(rest.ends, found.starts)
                )
                kept = Strings(
                    data, _merged(kept.starts, found.starts), _merged(kept.ends, found.ends)
                )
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


def _merged(first: Ints, second: Ints) -> Ints:
    return np.sort(np.concatenate([first, second]), kind="stable")
