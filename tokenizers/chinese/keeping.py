"""Cutting around the stretches that must stay whole."""

from collections.abc import Sequence
from typing import Any, Protocol

from wordspan.core.scanning import Row
from wordspan.core.tokenizer import Span
from wordspan.tokenizers.chinese.cutting import Cutter, Dictionary, Token


class Finder(Protocol):
    def spans(self, text: str) -> list[Span]: ...

    def row(self, text: str) -> Row: ...

    def column(self, data: Any, offsets: Any) -> tuple[Any, ...]: ...


class KeepingCutter:
    """Each finder searches what the earlier ones left, and the cutter gets the rest."""

    def __init__(
        self,
        cutter: Cutter,
        finders: Sequence[Finder],
        tagged_by: Dictionary | None,
        is_reference: bool,
    ) -> None:
        self._cutter, self._finders = cutter, finders
        self._tagged_by, self._is_reference = tagged_by, is_reference

    def _split(self, text: str, finders: Sequence[Finder]) -> list[tuple[str, bool]]:
        """The text in parts, each with whether it is kept whole."""
        if not finders or not text:
            return [(text, False)]
        finder, parts, at = finders[0], [], 0
        spans = (
            finder.spans(text) if self._is_reference else zip(*finder.row(text)[:2], strict=True)
        )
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

    def column(self, data: Any, offsets: Any) -> tuple[Any, ...]:
        """The same on arrays: the parts are scanned as if they were rows."""
        import numpy as np

        from wordspan.core.columns import Slices, as_ints, offsets_from

        first_parts, is_kept = np.arange(len(offsets)), np.zeros(len(offsets) - 1, np.bool_)
        for finder in self._finders:
            rows, starts, ends, _ = map(as_ints, finder.column(data, offsets))
            if not len(starts):
                continue
            owners = np.repeat(np.arange(len(is_kept)), np.diff(rows))
            new = ~is_kept[owners]
            places = np.repeat(owners[new] + 1, 2)
            offsets = np.insert(offsets, places, np.stack([starts[new], ends[new]], 1).ravel())
            is_kept = np.insert(is_kept, places, np.arange(len(places)) % 2 == 0)
            first_parts += np.searchsorted(places, first_parts, "right")

        rows, starts, ends, labels = map(as_ints, self._cutter.column(data, offsets))
        kept = np.flatnonzero(is_kept)
        if not len(kept):
            return rows, starts, ends, labels
        # A kept part was cut too. Its first token becomes the whole, and its others go.
        firsts, wholes = rows[kept], Slices(data, offsets[kept], offsets[kept + 1])
        starts[firsts], ends[firsts] = wholes.starts, wholes.ends
        stays = np.repeat(~is_kept, np.diff(rows))
        stays[firsts] = True
        if self._tagged_by:
            numbers = {tag: number for number, tag in enumerate(self._tagged_by.tags)}
            labels[firsts] = [numbers[self._tagged_by.tag(word)] for word in wholes.tolist()]
            labels = labels[stays]
        counts = offsets_from(np.where(is_kept, 1, np.diff(rows)))
        return counts[first_parts], starts[stays], ends[stays], labels
