"""Keywords of Chinese texts."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from wordspan.core.errors import InputTypeError, check_count, check_flag, show
from wordspan.core.kinds import TOKENS, Kind, Kinds
from wordspan.core.transform import Transform
from wordspan.files.decoding import read_text
from wordspan.files.wordlists import read_words
from wordspan.tokenizers.chinese import ranking
from wordspan.tokenizers.chinese.entries import checked_words
from wordspan.tokenizers.chinese.tokenizer import JiebaTokenizer, StrPath


@dataclass(frozen=True, kw_only=True)
class _Keywords(Transform):
    top_k: int | None = 20
    with_weights: bool = False
    allow_pos: Iterable[str] = ()
    stop_words: StrPath | Iterable[str] = ()
    tokenizer: JiebaTokenizer = field(default_factory=JiebaTokenizer)

    def __post_init__(self) -> None:
        check_flag("with_weights", self.with_weights)
        if not isinstance(self.tokenizer, JiebaTokenizer):
            raise InputTypeError(f"tokenizer is {show(self.tokenizer)}; pass a JiebaTokenizer.")
        self._set(
            top_k=None if self.top_k is None else check_count("top_k", self.top_k),
            allow_pos=checked_words("allow_pos", self.allow_pos),
            stop_words=read_words("stop_words", self.stop_words),
        )

    @cached_property
    def _stop_words(self) -> frozenset[str]:
        return ranking.default_stop_words().union(read_words("stop_words", self.stop_words))

    @cached_property
    def _tagger(self) -> Transform:
        return self.tokenizer.with_tags()

    def _weigh(self, candidates: list[str | None]) -> dict[str, float]:
        raise NotImplementedError

    def _rank(self, text: Any, method: str) -> Any:
        if self.allow_pos:
            words, tags = getattr(self._tagger, method)(text)
            words = [w if tag in self.allow_pos else "" for w, tag in zip(words, tags, strict=True)]
        else:
            words = getattr(self.tokenizer, method)(text)
        candidates = [w if ranking.is_candidate(w, self._stop_words) else None for w in words]
        ranked = ranking.best(self._weigh(candidates), self.top_k)
        keywords = [word for word, _ in ranked]
        return (keywords, [weight for _, weight in ranked]) if self.with_weights else keywords

    def apply(self, text: str) -> Any:
        return self._rank(text, "apply")

    def _row(self, text: Any) -> Any:
        return self._rank(text, "_row")

    def _outputs(self, *inputs: Kind | None) -> Kinds:
        return (TOKENS, Kind("float64", 1)) if self.with_weights else (TOKENS,)

    def _path(self) -> str:
        return f"ranked in Python, row by row, after {self.tokenizer.explain()}"


@dataclass(frozen=True, kw_only=True)
class TfidfKeywords(_Keywords):
    """A text's keywords by TF-IDF, best first, as ``jieba.analyse.extract_tags`` gives them.

    >>> TfidfKeywords(top_k=2)("港口旁边的小店有豆浆和油条")
    ['油条', '小店']
    """

    idf: StrPath | ranking.IdfTable | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.idf is not None and not isinstance(self.idf, ranking.IdfTable):
            self._set(idf=ranking.IdfTable(read_text(self.idf), os.fspath(self.idf)))

    def _weigh(self, candidates: list[str | None]) -> dict[str, float]:
        idf = self.idf if isinstance(self.idf, ranking.IdfTable) else ranking.default_idf()
        return ranking.tfidf([word for word in candidates if word], idf)


@dataclass(frozen=True, kw_only=True)
class TextRankKeywords(_Keywords):
    """A text's keywords by TextRank, best first, as ``jieba.analyse.textrank`` gives them."""

    allow_pos: Iterable[str] = ranking.TEXTRANK_TAGS

    def _weigh(self, candidates: list[str | None]) -> dict[str, float]:
        return ranking.textrank(candidates)
