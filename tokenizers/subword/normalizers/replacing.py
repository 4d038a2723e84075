"""The normalizer that replaces a string, or the matches of a pattern."""

from __future__ import annotations

import regex

from wordspan.columns import edits
from wordspan.columns.alignment import COPIED, Part
from wordspan.columns.items import Item
from wordspan.columns.lists import Column
from wordspan.columns.strings import Found, Ints, Strings, Texts
from wordspan.core.imports import np
from wordspan.patterns.compiled import compiled_pattern
from wordspan.tokenizers.subword.normalizers.prefilter import character_starts
from wordspan.transforms.text.plans import edited


class Replace:
    """No match may be empty. All of ``content`` is aligned to the last character of a match."""

    fallback_for = ""

    def __init__(self, pattern: str, content: str) -> None:
        self._pattern, self._content = pattern, content

    def text(self, text: str) -> str:
        starts, ends, _ = compiled_pattern(self._pattern).row(text)
        return edited(text, ((*span, self._content) for span in zip(starts, ends, strict=True)))

    def item(self, text: Item) -> Item:
        if not (spans := compiled_pattern(self._pattern).spans(text.value)):
            return text
        parts: list[Part] = []
        done = 0
        for start, end in spans:
            parts += (done, start, COPIED), (end - 1, end, len(self._content))
            done = end
        new = edited(text.value, ((*span, self._content) for span in spans))
        return text.edited(new, [*parts, (done, len(text.value), COPIED)])

    def _find(self, texts: Texts) -> Found:
        return texts.scan(compiled_pattern(self._pattern))

    def column(self, texts: Column) -> Column:
        texts = edits.packed(texts)
        found = self._find(texts.strings.packed())
        if not (count := len(found.starts)):
            return texts
        sizes = np.full(count, len(self._content.encode()), np.int32)
        new = Strings(Texts.pack([self._content]).data, np.zeros(count, np.int32), sizes)

        def parts() -> tuple[Ints, Ints, Ints, Ints]:
            lasts = character_starts(texts.strings.data, found.ends)
            return np.arange(count + 1, dtype=np.int32), lasts, found.ends, sizes

        return edits.splice(texts, found, new, parts)


class ReplaceString(Replace):
    def __init__(self, old: str, content: str) -> None:
        super().__init__(regex.escape(old), content)
        self._old = old

    def text(self, text: str) -> str:
        return text.replace(self._old, self._content)

    def _find(self, texts: Texts) -> Found:
        if len(self._old.encode()) > 1:
            return super()._find(texts)
        starts = np.flatnonzero(texts.data == ord(self._old)).astype(np.int32)
        rows = np.searchsorted(starts, texts.offsets).astype(np.int32)
        return Found(rows, starts, starts + 1, rows[:0])
