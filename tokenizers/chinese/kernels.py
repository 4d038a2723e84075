"""A dictionary and its cutters, on the kernels."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from wordspan.columns.strings import (
    Bytes,
    ColumnScan,
    Ints,
)
from wordspan.kernels import native
from wordspan.tokenizers.chinese import dictionary_tables
from wordspan.tokenizers.chinese.interface import Style, Token
from wordspan.tokenizers.lexicon.dictionary_lines import Entry
from wordspan.tokenizers.lexicon.entries import MainDictionary


class KernelDictionary:
    """Shares the main dictionary's mapped table, and copies it at the first change."""

    def __init__(self, main: MainDictionary | None) -> None:
        compiled = dictionary_tables.compiled_dictionary(main)
        self._lexicon = native.Lexicon(compiled.buffer, compiled.total)
        self.tags = list(compiled.tags)
        self._tag_numbers = {tag: number for number, tag in enumerate(self.tags)}
        self._plain_cut = self.cutter(Style("precise", hmm=False)).tokens

    @property
    def total(self) -> int:
        return self._lexicon.total

    def frequency(self, word: str, default: Any) -> Any:
        return self._lexicon.get(word, default)

    def tag(self, word: str) -> str:
        return self.tags[self._lexicon.tag(word)]

    def add(self, entries: Iterable[Entry]) -> None:
        add = self._lexicon.add
        try:
            for word, frequency, tag in entries:
                if frequency is None:
                    frequency = self.suggest(word)
                add(word, frequency, self._tag_number(tag) if tag else 0)
                if not frequency:
                    self._lexicon.delete(word)
        except OverflowError:
            raise dictionary_tables.lexicon_full() from None

    def _tag_number(self, tag: str) -> int:
        if tag not in self._tag_numbers:
            self._tag_numbers[tag] = len(self.tags)
            self.tags.append(tag)
        return self._tag_numbers[tag]

    def suggest(self, segment: str | tuple[str, ...]) -> int:
        get, total = self._lexicon.get, self._lexicon.total
        chance = 1.0
        for part in self._plain_cut(segment) if isinstance(segment, str) else segment:
            chance *= get(part, 1) / float(total)
        if isinstance(segment, str):
            return max(int(chance * total) + 1, get(segment, 1))
        return min(int(chance * total), get("".join(segment), 0))

    def cutter(self, style: Style) -> KernelCutter:
        model = None
        if style.hmm and style.mode != "full":
            model = (
                dictionary_tables.tagger_table()
                if style.mode == "tagged"
                else dictionary_tables.hmm_table()
            )
        scanner = native.Segmenter(
            self._lexicon, style.mode, model, style.keep_runs, style.keep_empty
        )
        return KernelCutter(scanner, style.mode, self.tags)


class KernelCutter:
    def __init__(self, scanner: native.Segmenter, mode: str, tags: list[str]) -> None:
        self._scanner, self._mode, self._tags = scanner, mode, tags
        self.tokens = scanner.tokens

    def locate(self, text: str) -> list[Token]:
        starts, ends, labels = self._scanner.row(text)
        tags = [self._tags[n] for n in labels] if self._mode == "tagged" else [""] * len(starts)
        found = [(text[s:e], s, e, tag) for s, e, tag in zip(starts, ends, tags, strict=True)]
        if self._mode != "full":
            return found
        glued: list[Token] = []
        for (word, start, end, _), continues in zip(found, labels, strict=True):
            if continues:
                head, start, _, _ = glued.pop()
                word = head + word
            glued.append((word, start, end, ""))
        return glued

    def column(self, data: Bytes, offsets: Ints) -> ColumnScan:
        return self._scanner.column(data, offsets)
