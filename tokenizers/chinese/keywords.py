"""Keywords of Chinese texts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import cast

from wordspan.core.errors import InputTypeError, check_count, check_flag, show
from wordspan.core.kinds import TEXT, TOKENS, Kind
from wordspan.core.plan import Plan, Request
from wordspan.core.rows import Cell, RowFunction
from wordspan.core.transform import Transform, planner
from wordspan.core.values import set_options
from wordspan.files.word_files import Errors, WordReader
from wordspan.files.wordlists import Words, read_words
from wordspan.tokenizers.chinese import ranking
from wordspan.tokenizers.chinese.idf_files import read_idf
from wordspan.tokenizers.chinese.tokenizer import JiebaTokenizer
from wordspan.tokenizers.lexicon.entries import StrPath, checked_words


@dataclass(frozen=True, kw_only=True)
class _Keywords(Transform):
    top_k: int | None = 20
    with_weights: bool = False
    allow_pos: Iterable[str] = ()
    stop_words: Words = ()
    tokenizer: JiebaTokenizer = field(default_factory=JiebaTokenizer)
    # The words are stored, so these two go back to their defaults once the files are read.
    encoding: str | None = field(default=None, repr=False)
    errors: Errors = field(default="strict", repr=False)

    def __post_init__(self) -> None:
        reader = WordReader(self.encoding, self.errors)
        check_flag("with_weights", self.with_weights)
        if not isinstance(self.tokenizer, JiebaTokenizer):
            raise InputTypeError(f"tokenizer is {show(self.tokenizer)}; pass a JiebaTokenizer.")
        set_options(
            self,
            top_k=None if self.top_k is None else check_count("top_k", self.top_k),
            allow_pos=checked_words("allow_pos", self.allow_pos),
            stop_words=read_words("stop_words", self.stop_words, reader),
            encoding=None,
            errors="strict",
        )

    def __wordspan_weigh__(self, candidates: list[str | None]) -> dict[str, float]:
        raise NotImplementedError

    @cached_property
    def __stop_words(self) -> frozenset[str]:
        return ranking.default_stop_words().union(cast("tuple[str, ...]", self.stop_words))

    @cached_property
    def __cutter(self) -> Transform:
        return self.tokenizer.with_tags() if self.allow_pos else self.tokenizer

    def __rank(self, cut: RowFunction, text: Cell) -> Cell:
        words = cut(text)
        if self.allow_pos:
            words = [w if tag in self.allow_pos else "" for w, tag in zip(*words, strict=True)]
        candidates = [w if ranking.is_candidate(w, self.__stop_words) else None for w in words]
        ranked = ranking.best(self.__wordspan_weigh__(candidates), self.top_k)
        keywords = [word for word, _ in ranked]
        return (keywords, [weight for _, weight in ranked]) if self.with_weights else keywords

    def apply(self, text: str) -> Cell:
        return self.__rank(planner(self.__cutter, kernels=False)((TEXT,)).row, text)

    def __wordspan_plan__(self, request: Request) -> Plan:
        request.expect("string", deeper=False)
        cutting = planner(self.__cutter, kernels=request.kernels)((TEXT,))
        outputs = (TOKENS, Kind("float64").listed()) if self.with_weights else (TOKENS,)
        how = f"ranked in Python, row by row, after {cutting.flat()[0].explain()}"
        return Plan(outputs, partial(self.__rank, cutting.row), how)


@dataclass(frozen=True, kw_only=True)
class TfidfKeywords(_Keywords):
    """A text's keywords by TF-IDF, best first, as ``jieba.analyse.extract_tags`` gives them.

    Args:
        top_k: The most keywords that a text gives; ``None`` for all.
        with_weights: Give the keywords' weights as a second output.
        allow_pos: Only words with one of these tags count. If it is empty, all do.
        stop_words: Words to leave out besides jieba's own, or a file of them.
        tokenizer: Cuts the text, with your own words if it has any.
        encoding: The encoding of the files. By default it is detected.
        errors: For a line with invalid bytes: ``"strict"`` raises, ``"replace"`` puts U+FFFD
            in their place, and ``"skip"`` leaves the line out.
        idf: A file with a word and its inverse document frequency on each line, or a dict.

    Returns:
        A transform from a text to its keywords, or to (keywords, weights).

    Example:
        >>> TfidfKeywords(top_k=2)("港口旁边的小店有豆浆和油条")
        ['油条', '小店']
    """

    idf: StrPath | Mapping[str, float] | Iterable[tuple[str, float]] | ranking.IdfTable | None = (
        None
    )

    def __post_init__(self) -> None:
        if self.idf is not None and not isinstance(self.idf, ranking.IdfTable):
            set_options(self, idf=read_idf(self.idf, WordReader(self.encoding, self.errors)))
        super().__post_init__()

    def __wordspan_weigh__(self, candidates: list[str | None]) -> dict[str, float]:
        idf = self.idf if isinstance(self.idf, ranking.IdfTable) else ranking.default_idf()
        return ranking.tfidf([word for word in candidates if word], idf)


@dataclass(frozen=True, kw_only=True)
class TextRankKeywords(_Keywords):
    """A text's keywords by TextRank, best first, as ``jieba.analyse.textrank`` gives them.

    Args:
        top_k: The most keywords that a text gives; ``None`` for all.
        with_weights: Give the keywords' weights as a second output.
        allow_pos: Only words with one of these tags count. If it is empty, all do.
        stop_words: Words to leave out besides jieba's own, or a file of them.
        tokenizer: Cuts the text, with your own words if it has any.
        encoding: The encoding of the files. By default it is detected.
        errors: For a line with invalid bytes: ``"strict"`` raises, ``"replace"`` puts U+FFFD
            in their place, and ``"skip"`` leaves the line out.

    Returns:
        A transform from a text to its keywords, or to (keywords, weights).

    Example:
        >>> TextRankKeywords(top_k=2)("港口旁边的小店有豆浆和油条")
        ['小店', '豆浆']
    """

    allow_pos: Iterable[str] = ranking.TEXTRANK_TAGS

    def __wordspan_weigh__(self, candidates: list[str | None]) -> dict[str, float]:
        return ranking.textrank(candidates)
