"""Keywords of texts, by jieba's two methods."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import cast

from wordspan.columns.kinds import TEXT, TOKENS, Kind
from wordspan.columns.lists import Columns, Lists
from wordspan.core.base_transform import Transform, as_transform
from wordspan.core.context import in_context, unwrapped, with_options, with_respellings
from wordspan.core.errors import InputTypeError, OptionError, check_count, check_flag, show
from wordspan.core.forking import cached_property
from wordspan.core.plan import Plan, Request
from wordspan.core.rows import Cell, RowFunction
from wordspan.core.values import check_wrapping, set_options
from wordspan.io.words.stop_lists import Words, read_words
from wordspan.io.words.word_files import Errors, WordReader
from wordspan.tokenizers.chinese.allowed_tags import AllowedTags, checked_tags
from wordspan.tokenizers.chinese.tokenizer import JiebaTokenizer
from wordspan.tokenizers.keywords import ranking
from wordspan.tokenizers.keywords.candidates import after_words, unknown_tags_of, words_plan
from wordspan.tokenizers.keywords.idf import DistinctWords, idf_from_counts, read_idf
from wordspan.tokenizers.keywords.tfidf_columns import best_by_tfidf, with_allowed_tags
from wordspan.tokenizers.lexicon.entries import StrPath

_RankLists = Callable[[Lists], Columns]  # from each row's tokens to its keywords and their weights


@dataclass(frozen=True, kw_only=True)
class _Keywords(Transform):
    top_k: int | None = 20
    with_weights: bool = False
    allow_pos: Iterable[str] = ()
    stop_words: Words = ()
    tokenizer: Transform = field(default_factory=JiebaTokenizer)
    # The words are stored, so these two go back to their defaults once the files are read.
    encoding: str | None = field(default=None, repr=False)
    errors: Errors = field(default="strict", repr=False)

    def __post_init__(self) -> None:
        reader = WordReader(self.encoding, self.errors)
        check_flag("with_weights", self.with_weights)
        if not callable(self.tokenizer):
            raise InputTypeError(
                f"tokenizer is {show(self.tokenizer)}; pass a tokenizer or a Compose."
            )
        tags = checked_tags(self.allow_pos)
        set_options(
            self,
            top_k=None if self.top_k is None else check_count("top_k", self.top_k),
            allow_pos=tags,
            tokenizer=as_transform(self.tokenizer),
            stop_words=read_words("stop_words", self.stop_words, reader),
            encoding=None,
            errors="strict",
        )
        check_wrapping(self)
        words_plan(self.tokenizer, needs_tags=bool(tags), kernels=False)  # refuses what cannot work
        if message := unknown_tags_of(self.tokenizer, tags):
            raise OptionError(message)

    def __wordspan_after__(self, earlier: Sequence[Transform]) -> "_Keywords":
        [tokenizer] = in_context([self.tokenizer], earlier)
        stop_words = with_respellings(earlier, cast("tuple[str, ...]", self.stop_words))
        return with_options(self, tokenizer=tokenizer, stop_words=stop_words)

    def __wordspan_weigh__(self, candidates: list[str | None]) -> dict[str, float]:
        raise NotImplementedError

    def __wordspan_on_columns__(self, is_candidate: Callable[[str], bool]) -> _RankLists | None:
        """The twin of weighing and choosing, for a whole chunk, if there is one."""
        return None

    def __wordspan_plan__(self, request: Request) -> Plan:
        request.expect("string", deeper=False)
        # Tokens are lowered before they are looked up, so the stop words must be too.
        listed = cast("tuple[str, ...]", self.stop_words)
        own = map(str.lower, with_respellings(unwrapped([self.tokenizer]), listed))
        is_candidate = partial(
            ranking.is_candidate, stop_words=ranking.default_stop_words().union(own)
        )
        allowed = AllowedTags(self.allow_pos)
        outputs = (TOKENS, Kind("float64").listed()) if self.with_weights else (TOKENS,)
        rank_lists = self.__wordspan_on_columns__(is_candidate)

        def row(words: list[str], tags: list[str]) -> Cell:
            if self.allow_pos:
                words = [w if tag in allowed else "" for w, tag in zip(words, tags, strict=True)]
            candidates = [word if is_candidate(word) else None for word in words]
            ranked = ranking.best(self.__wordspan_weigh__(candidates), self.top_k)
            keywords = [word for word, _ in ranked]
            return (keywords, [weight for _, weight in ranked]) if self.with_weights else keywords

        def column(columns: Columns) -> Columns:
            assert rank_lists
            tokens = columns[0].lists
            if self.allow_pos:
                tokens = with_allowed_tags(columns[0], columns[1], allowed)
            return rank_lists(tokens)[: len(outputs)]

        words = words_plan(self.tokenizer, needs_tags=bool(self.allow_pos), kernels=request.kernels)
        return after_words(words, self, request, outputs, row, column if rank_lists else None)

    def apply(self, text: str) -> Cell:
        return self.__by_reference(text)

    @cached_property
    def __by_reference(self) -> RowFunction:
        return _Keywords.__wordspan_plan__(self, Request((TEXT,), kernels=False)).row


@dataclass(frozen=True, kw_only=True)
class TfidfKeywords(_Keywords):
    """A text's keywords by TF-IDF, best first, as ``jieba.analyse.extract_tags`` gives them.

    Args:
        top_k: The most keywords that a text gives; ``None`` for all.
        with_weights: Give the keywords' weights as a second output.
        allow_pos: Only words with one of these tags count. If it is empty, all do.
            ``"n*"`` is every tag that starts with ``n``.
        stop_words: Words to leave out besides jieba's own, or a file of them. Case is ignored.
        tokenizer: Any tokenizer, or a ``Compose`` that gives tokens. For ``allow_pos`` it must
            be or hold a ``JiebaTokenizer``.
        encoding: The encoding of the files. By default it is detected.
        errors: For a line with invalid bytes: ``"strict"`` raises, ``"replace"`` puts U+FFFD
            in their place, and ``"skip"`` leaves the line out.
        idf: A file with a word and its inverse document frequency on each line, or a dict.

    Returns:
        A transform from a text to its keywords, or to (keywords, weights).

    Example:
        >>> import wordspan as ws
        >>> ws.TfidfKeywords(top_k=2)("港口旁边的小店有豆浆和油条")
        ['油条', '小店']
    """

    idf: StrPath | Mapping[str, float] | Iterable[tuple[str, float]] | ranking.IdfTable | None = (
        None
    )

    def __post_init__(self) -> None:
        if self.idf is not None and not isinstance(self.idf, ranking.IdfTable):
            set_options(self, idf=read_idf(self.idf, WordReader(self.encoding, self.errors)))
        super().__post_init__()

    def fit(self, column: object, *, threads: int | None = None) -> "TfidfKeywords":
        """A new transform with the IDF of your own texts.

        A word that ``d`` of the ``n`` texts have gets ``ln((1 + n) / (1 + d)) + 1``, as in
        scikit-learn. A word that none has gets the median, as with any table.

        Args:
            column: The texts: anything that ``batch`` takes, or a ``Dataset`` of one column.
                Nulls are not counted.
            threads: How many threads may work. The default is all cores.

        Returns:
            The new transform, which ``save`` and ``load`` carry with its table. This one does
            not change.

        Example:
            >>> import wordspan as ws
            >>> ws.TfidfKeywords(top_k=1).fit(["豆浆和油条", "油条和包子"])("豆浆和油条")
            ['豆浆']
        """
        from wordspan.transforms.vocab.counting import count_tokens  # it imports NumPy and pyarrow

        if isinstance(column, str | bytes | os.PathLike):
            raise InputTypeError(
                f"fit takes a column of texts, not {show(column)}. Pass a list of texts, or a "
                "Dataset that reads the file."
            )
        words = DistinctWords(self.tokenizer, bool(self.allow_pos))
        return replace(self, idf=idf_from_counts(count_tokens(column, words, threads=threads)))

    @property
    def __table(self) -> ranking.IdfTable:
        return self.idf if isinstance(self.idf, ranking.IdfTable) else ranking.default_idf()

    def __wordspan_weigh__(self, candidates: list[str | None]) -> dict[str, float]:
        return ranking.tfidf([word for word in candidates if word], self.__table)

    def __wordspan_on_columns__(self, is_candidate: Callable[[str], bool]) -> _RankLists:
        return lambda tokens: best_by_tfidf(tokens, is_candidate, self.__table, self.top_k)


@dataclass(frozen=True, kw_only=True)
class TextRankKeywords(_Keywords):
    """A text's keywords by TextRank, best first, as ``jieba.analyse.textrank`` gives them.

    Args:
        top_k: The most keywords that a text gives; ``None`` for all.
        with_weights: Give the keywords' weights as a second output.
        allow_pos: Only words with one of these tags count. If it is empty, all do.
            ``"n*"`` is every tag that starts with ``n``.
        stop_words: Words to leave out besides jieba's own, or a file of them. Case is ignored.
        tokenizer: Any tokenizer, or a ``Compose`` that gives tokens. For ``allow_pos`` it must
            be or hold a ``JiebaTokenizer``.
        encoding: The encoding of the files. By default it is detected.
        errors: For a line with invalid bytes: ``"strict"`` raises, ``"replace"`` puts U+FFFD
            in their place, and ``"skip"`` leaves the line out.

    Returns:
        A transform from a text to its keywords, or to (keywords, weights).

    Example:
        >>> import wordspan as ws
        >>> ws.TextRankKeywords(top_k=2)("港口旁边的小店有豆浆和油条")
        ['小店', '豆浆']
    """

    allow_pos: Iterable[str] = ranking.TEXTRANK_TAGS

    def __wordspan_weigh__(self, candidates: list[str | None]) -> dict[str, float]:
        return ranking.textrank(candidates)
