"""What the kernels and the reference both offer: a changeable dictionary, and ways to cut by it."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any, NamedTuple, Protocol

from wordspan.columns.strings import (
    Bytes,
    ColumnScan,
    Ints,
)
from wordspan.tokenizers.lexicon.dictionary_lines import Entry

# jieba looks for words only in runs of these characters. Compiling so wide a set takes
# milliseconds, so it waits until there are user words.
OUTSIDE_BLOCKS = "[^\u4e00-\u9fd5a-zA-Z0-9+#&._%-]"
OUTSIDE_TAGGED_BLOCKS = "[^\u4e00-\u9fd5a-zA-Z0-9+#&._]"  # the tagger's runs end at % and - too

Token = tuple[str, int, int, str]  # its text, start, end, and tag if the mode has any


class Style(NamedTuple):
    mode: str  # precise, search, full or tagged
    hmm: bool
    keep_runs: bool = False
    keep_empty: bool = False


class Cutter(Protocol):
    def tokens(self, text: str) -> list[str]: ...

    def locate(self, text: str) -> list[Token]: ...

    def column(self, data: Bytes, offsets: Ints) -> ColumnScan:
        """As ``Scanner.column``; the labels index the dictionary's ``tags``."""


class Dictionary(Protocol):
    tags: list[str]

    @property
    def total(self) -> int: ...

    def frequency(self, word: str, default: Any) -> Any:
        """As ``FREQ.get`` in jieba, where the prefix of a word has 0."""

    def tag(self, word: str) -> str: ...

    def add(self, entries: Iterable[Entry]) -> None:
        """As ``add_word`` for each."""

    def suggest(self, segment: str | tuple[str, ...]) -> int:
        """As ``suggest_freq``."""

    def cutter(self, style: Style) -> Cutter: ...


def can_match(word: str, outside: str = OUTSIDE_BLOCKS) -> bool:
    return len(word) == 1 or not re.search(outside, word)
