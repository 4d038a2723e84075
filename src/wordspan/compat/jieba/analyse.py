"""``jieba.analyse``."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from wordspan.compat import jieba
from wordspan.compat.jieba import posseg
from wordspan.files.decoding import read_text
from wordspan.tokenizers.chinese import ranking
from wordspan.tokenizers.chinese.tokenizer import StrPath

__all__ = [
    *("TFIDF", "TextRank", "default_textrank", "default_tfidf", "extract_tags"),
    *("set_idf_path", "set_stop_words", "textrank", "tfidf"),
]


class _Extractor:
    def __init__(self) -> None:
        self.stop_words = set(ranking.default_stop_words())

    def set_stop_words(self, stop_words_path: StrPath) -> None:
        self.stop_words.update(read_text(stop_words_path).splitlines())

    def _candidates(self, pairs: Iterable[posseg.pair], tags: Any, with_tags: bool) -> list[Any]:
        allowed = frozenset(tags)
        return [
            (pair if with_tags else pair.word)
            if pair.flag in allowed and ranking.is_candidate(pair.word, self.stop_words)
            else None
            for pair in pairs
        ]


def _best(weights: Mapping[Any, float], count: int | None, with_weights: bool) -> list[Any]:
    ranked = ranking.best(weights, count)
    return ranked if with_weights else [key for key, _ in ranked]


class TFIDF(_Extractor):
    def __init__(self, idf_path: StrPath | None = None) -> None:
        super().__init__()
        self.tokenizer, self.postokenizer = jieba.dt, posseg.dt
        self._idf: ranking.IdfTable | None = None
        if idf_path:
            self.set_idf_path(idf_path)

    def set_idf_path(self, idf_path: StrPath) -> None:
        self._idf = ranking.IdfTable(read_text(idf_path), os.fspath(idf_path))

    def extract_tags(
        self,
        sentence: Any,
        topK: int | None = 20,
        withWeight: bool = False,
        allowPOS: Any = (),
        withFlag: bool = False,
    ) -> list[Any]:
        if allowPOS:
            keys = self._candidates(self.postokenizer.cut(sentence), allowPOS, withFlag)
        else:
            keys = [
                w for w in self.tokenizer.cut(sentence) if ranking.is_candidate(w, self.stop_words)
            ]
        weights = ranking.tfidf([key for key in keys if key], self._idf or ranking.default_idf())
        return _best(weights, topK, withWeight)


class TextRank(_Extractor):
    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = self.postokenizer = posseg.dt
        self.span = 5

    def textrank(
        self,
        sentence: Any,
        topK: int | None = 20,
        withWeight: bool = False,
        allowPOS: Any = ranking.TEXTRANK_TAGS,
        withFlag: bool = False,
    ) -> list[Any]:
        keys = self._candidates(self.tokenizer.cut(sentence), allowPOS, withFlag)
        return _best(ranking.textrank(keys, self.span), topK, withWeight)

    extract_tags = textrank


default_tfidf, default_textrank = TFIDF(), TextRank()
extract_tags = tfidf = default_tfidf.extract_tags
set_idf_path, textrank = default_tfidf.set_idf_path, default_textrank.textrank


def set_stop_words(stop_words_path: StrPath) -> None:
    for extractor in (default_tfidf, default_textrank):
        extractor.set_stop_words(stop_words_path)
