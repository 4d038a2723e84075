"""jieba itself, as the reference that the kernels are held to.

It is kept from logging, from its shared cache file, and from its module-wide set of deleted words.
"""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import lru_cache
from types import FunctionType, MethodType, SimpleNamespace
from typing import Any

from wordspan.columns.strings import (
    Bytes,
    ColumnScan,
    Ints,
)
from wordspan.core.forking import cached_property
from wordspan.tokenizers.chinese.interface import Style, Token
from wordspan.tokenizers.lexicon.dictionary_lines import Entry
from wordspan.tokenizers.lexicon.entries import MainDictionary
from wordspan.tokenizers.lexicon.installed_jieba import import_quietly, read_file


@lru_cache(maxsize=4)
def _load(main: MainDictionary | None) -> tuple[dict[str, int], int, dict[str, str]]:
    entries, _ = (main or MainDictionary(read_file("dict.txt").decode())).parse()
    # jieba's reader ends a word at its first space. Such a word can never match anyway.
    lines = "".join(f"{word.replace(' ', chr(0))} {frequency}\n" for word, frequency, _ in entries)
    frequencies, total = import_quietly("jieba").Tokenizer.gen_pfdict(io.BytesIO(lines.encode()))
    return frequencies, total, {word: tag for word, _, tag in entries if tag}


def _with_globals(function: Callable[..., Any], **names: Any) -> FunctionType:
    return FunctionType(
        function.__code__, {**function.__globals__, **names}, None, function.__defaults__
    )


class ReferenceDictionary:
    def __init__(self, main: MainDictionary | None) -> None:
        jieba = import_quietly("jieba")
        self.tags: list[str] = []
        self._jieba = tokenizer = jieba.Tokenizer()
        tokenizer.FREQ, tokenizer.total, self._word_tags = _load(main)
        tokenizer.initialized, self._is_shared = True, True
        deleted: set[str] = set()
        own_model = SimpleNamespace(
            cut=_with_globals(jieba.finalseg.cut, Force_Split_Words=deleted),
            add_force_split=deleted.add,
        )
        self._cut_block = _with_globals(jieba.Tokenizer._Tokenizer__cut_DAG, finalseg=own_model)
        self._add_word = _with_globals(jieba.Tokenizer.add_word, finalseg=own_model)

    @property
    def total(self) -> int:
        return int(self._jieba.total)

    def frequency(self, word: str, default: Any) -> Any:
        return self._jieba.FREQ.get(word, default)

    def tag(self, word: str) -> str:
        return self._word_tags.get(word, "x")

    def add(self, entries: Iterable[Entry]) -> None:
        for word, frequency, tag in entries:
            if self._is_shared:
                self._jieba.FREQ, self._word_tags = dict(self._jieba.FREQ), dict(self._word_tags)
                self._is_shared = False
            self._add_word(self._jieba, word, frequency)
            if tag:
                self._word_tags[word] = tag

    def suggest(self, segment: str | tuple[str, ...]) -> int:
        return int(self._jieba.suggest_freq(segment))

    def cutter(self, style: Style) -> ReferenceCutter:
        return ReferenceCutter(self, style)

    def tokenizer(self, keep_runs: bool) -> Any:
        """A ``jieba.Tokenizer`` with the words as they now are."""
        tokenizer = copy(self._jieba)
        tokenizer._Tokenizer__cut_DAG = MethodType(self._cut_block, tokenizer)
        if keep_runs:
            tokenizer.get_DAG = lambda block: _without_cut_runs(block, self._jieba.get_DAG(block))
        return tokenizer

    def tagger(self, keep_runs: bool) -> Any:
        tagger = object.__new__(self._tagger_class)  # its constructor would read the file again
        tagger.tokenizer, tagger.word_tag_tab = self.tokenizer(keep_runs), self._word_tags
        return tagger

    @cached_property
    def _tagger_class(self) -> Any:
        return import_quietly("jieba.posseg").POSTokenizer


def _without_cut_runs(block: str, graph: dict[int, list[int]]) -> dict[int, list[int]]:
    def is_inside_run(at: int) -> bool:
        pair = block[at - 1 : at + 1] if at else ""
        return len(pair) == 2 and pair.isascii() and pair.isalnum()

    return {
        first: [
            n for n in lasts if n == first or not (is_inside_run(first) or is_inside_run(n + 1))
        ]
        or [first]
        for first, lasts in graph.items()
    }


class _Placed(str):
    """A text whose slices and sums know where they lie, since full mode does not say."""

    start: int
    end: int

    @classmethod
    def of(cls, text: str, start: int, end: int) -> _Placed:
        placed = cls(text)
        placed.start, placed.end = start, end
        return placed

    def __getitem__(self, key: Any) -> str:
        text = super().__getitem__(key)
        start = self.start + (key.start if isinstance(key, slice) else key)
        return _Placed.of(text, start, start + len(text))

    def __add__(self, other: Any) -> str:
        return _Placed.of(super().__add__(other), self.start, other.end)


class ReferenceCutter:
    def __init__(self, dictionary: ReferenceDictionary, style: Style) -> None:
        self._dictionary, self._style = dictionary, style

    def tokens(self, text: str) -> list[str]:
        return [token[0] for token in self.locate(text)]

    def locate(self, text: str) -> list[Token]:
        mode, hmm, keep_runs, keep_empty = self._style
        if mode == "tagged":  # the tagger leaves nothing out, so each word starts where one ends
            pairs, at = self._dictionary.tagger(keep_runs).cut(text, hmm), 0
            return [(word, at, (at := at + len(word)), tag) for word, tag in pairs]
        tokenizer = self._dictionary.tokenizer(keep_runs)
        if mode == "full":
            return [token for token in _locate_full(tokenizer, text) if token[0] or keep_empty]
        found = tokenizer.tokenize(text, "search" if mode == "search" else "default", hmm)
        return [(word, start, end, "") for word, start, end in found]

    def column(self, data: Bytes, offsets: Ints) -> ColumnScan:
        raise NotImplementedError("the reference runs row by row")


def _locate_full(tokenizer: Any, text: str) -> Iterator[Token]:
    blocks, at = import_quietly("jieba").re_han_default, 0
    for block in blocks.split(text):
        if blocks.match(block):
            for word in tokenizer._Tokenizer__cut_all(_Placed.of(block, at, at + len(block))):
                yield str(word), word.start, word.end, ""
            at += len(block)
        else:
            for word in tokenizer.cut(block, cut_all=True):
                yield word, at, (at := at + len(word)), ""
