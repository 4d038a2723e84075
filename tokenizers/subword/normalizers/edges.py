"""Normalizers that change the ends of a text."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache

from wordspan.columns import edits
from wordspan.columns.alignment import COPIED
from wordspan.columns.items import Item
from wordspan.columns.lists import Column
from wordspan.columns.strings import Strings, Texts
from wordspan.core.imports import np
from wordspan.tokenizers.subword.normalizers.character_sets import hub_ranges, run_scanner
from wordspan.tokenizers.subword.normalizers.prefilter import character_ends


@cache
def _spaces() -> str:
    return "".join(chr(point) for pair in hub_ranges("spaces") for point in range(*pair))


@dataclass
class Strip:
    left: bool
    right: bool
    fallback_for = ""

    def text(self, text: str) -> str:
        text = text.lstrip(_spaces()) if self.left else text
        return text.rstrip(_spaces()) if self.right else text

    def item(self, text: Item) -> Item:
        new = self.text(text.value)
        start = len(text.value) - len(text.value.lstrip(_spaces())) if self.left else 0
        return text.edited(new, [(start, start + len(new), COPIED)])

    def column(self, texts: Column) -> Column:
        texts = edits.packed(texts)
        old = texts.strings
        runs = old.scan(run_scanner(hub_ranges("spaces")))
        spaced = np.flatnonzero(runs.counts())
        starts, ends = old.starts.copy(), old.ends.copy()
        if self.left:
            first = runs.rows.take(spaced)
            is_leading = runs.starts.take(first) == starts.take(spaced)
            starts[spaced[is_leading]] = runs.ends.take(first[is_leading])
        if self.right:
            last = runs.rows.take(spaced + 1) - 1
            is_trailing = runs.ends.take(last) == ends.take(spaced)
            ends[spaced[is_trailing]] = runs.starts.take(last[is_trailing])
        stripped = Strings(old.data, starts, np.maximum(starts, ends))
        return edits.packed(replace(texts, values=stripped))


@dataclass
class Prepend:
    """The prefix is aligned to the first character. An empty text gets none."""

    prefix: str
    fallback_for = ""

    def text(self, text: str) -> str:
        return text and self.prefix + text

    def item(self, text: Item) -> Item:
        parts = [(0, 1, len(self.prefix)), (0, len(text.value), COPIED)]
        return text.edited(self.prefix + text.value, parts)

    def column(self, texts: Column) -> Column:
        texts = edits.packed(texts)
        old = texts.strings
        found = edits.whole_strings(old, old.starts < old.ends)
        if not (count := len(starts := found.starts)):
            return texts
        new = Texts.pack([self.prefix]).take(np.zeros(count, np.intp))
        rows = np.arange(count + 1, dtype=np.int32)
        parts = rows, starts, character_ends(old.data, starts), new.ends
        return edits.splice(texts, found._replace(ends=starts), new, lambda: parts)
