"""``jieba.analyse``."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from wordspan.compat import jieba
from wordspan.compat.jieba import posseg
from wordspan.compat.jieba._changes import (
    PACKAGE,
    jiebas,
    replaced_in,
    warn_of_changes,
    watch_module,
)
from wordspan.core.forking import cached_property
from wordspan.io.words.word_files import WordReader
from wordspan.tokenizers.keywords import ranking
from wordspan.tokenizers.keywords.idf import read_idf
from wordspan.tokenizers.lexicon.entries import StrPath
from wordspan.tokenizers.lexicon.installed_jieba import import_quietly, path_of

__all__ = [
    *("TFIDF", "TextRank", "default_textrank", "default_tfidf", "extract_tags"),
    *("set_idf_path", "set_stop_words", "textrank", "tfidf"),
]
if find_spec("whoosh"):
    __all__ += ["ChineseAnalyzer"]  # noqa: F822
__path__: list[str] = []  # In jieba this is a package, and programs import from its modules.

_TEXTRANK = "jieba.analyse.textrank"


class KeywordExtractor:
    STOP_WORDS = set(ranking.default_stop_words())  # noqa: RUF012

    def __init__(self) -> None:
        self.stop_words = set(self.STOP_WORDS)

    def set_stop_words(self, stop_words_path: StrPath) -> None:
        """Keep more words from being this extractor's keywords.

        Args:
            stop_words_path: A file with one word on each line, in lower case. They are added to the
                stop words that are already in use.

        Example:
            >>> from wordspan.compat.jieba import analyse
            >>> from pathlib import Path
            >>> _ = Path("stop.txt").write_text("油条", encoding="utf-8")
            >>> extractor = analyse.TFIDF()
            >>> extractor.set_stop_words("stop.txt")
            >>> extractor.extract_tags("豆浆和油条")
            ['豆浆']
        """
        self.stop_words.update(WordReader(has_options=False).text(stop_words_path).splitlines())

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


class TFIDF(KeywordExtractor):
    """Finds keywords that are frequent in a text and rare elsewhere.

    ``analyse.extract_tags`` and ``analyse.set_idf_path`` are the methods of one shared instance.

    Args:
        idf_path: A table to use in place of jieba's, as for ``set_idf_path``.

    Example:
        >>> from wordspan.compat.jieba import analyse
        >>> analyse.TFIDF().extract_tags("豆浆和油条", topK=1)
        ['油条']
    """

    _idf: ranking.IdfTable | None = None
    _idf_path: str | None = None

    def __init__(self, idf_path: StrPath | None = None) -> None:
        super().__init__()
        self.tokenizer, self.postokenizer = jieba.dt, posseg.dt
        if idf_path:
            self.set_idf_path(idf_path)

    @cached_property
    def idf_freq(self) -> dict[str, float]:
        """The inverse document frequency of each word, which can be edited or replaced."""
        return dict((self._idf or ranking.default_idf()).weights)

    @cached_property
    def median_idf(self) -> float:
        """What a word gets that ``idf_freq`` lacks. It can be replaced."""
        return (self._idf or ranking.default_idf()).median

    @cached_property
    def idf_loader(self) -> Any:
        """jieba's ``IDFLoader``, holding this extractor's table."""
        loader = import_quietly("jieba.analyse.tfidf").IDFLoader()
        loader.path = self._idf_path or path_of("analyse/idf.txt")
        loader.idf_freq, loader.median_idf = self.idf_freq, self.median_idf
        return loader

    def set_idf_path(self, idf_path: StrPath) -> None:
        """Use another table of how rare each word is.

        Args:
            idf_path: A file with a word and its inverse document frequency on each line. A word
                that it lacks gets the median.

        Example:
            >>> from wordspan.compat.jieba import analyse
            >>> from pathlib import Path
            >>> _ = Path("idf.txt").write_text("豆浆 8\\n油条 2\\n", encoding="utf-8")
            >>> extractor = analyse.TFIDF()
            >>> extractor.set_idf_path("idf.txt")
            >>> extractor.extract_tags("豆浆和油条", withWeight=True)
            [('豆浆', 4.0), ('油条', 1.0)]
        """
        self._idf = read_idf(idf_path, WordReader(has_options=False))
        self._idf_path = (
            os.path.abspath(idf_path) if isinstance(idf_path, str | os.PathLike) else None
        )
        for name in ("idf_freq", "median_idf", "idf_loader"):
            vars(self).pop(name, None)

    def _weights(self) -> Mapping[str, float]:
        # The default table is shared, so it is copied only for a program that asks for it.
        if "idf_freq" in vars(self) or type(self).idf_freq is not _LAZY_IDF:
            return self.idf_freq
        return (self._idf or ranking.default_idf()).weights

    def extract_tags(
        self,
        sentence: Any,
        topK: int | None = 20,
        withWeight: bool = False,
        allowPOS: Any = (),
        withFlag: bool = False,
    ) -> list[Any]:
        """Find a text's keywords by TF-IDF.

        Args:
            sentence: The text, as a ``str``, or as bytes in UTF-8 or GBK.
            topK: How many keywords to give at most. ``None`` or 0 gives all.
            withWeight: Whether to give each keyword as ``(keyword, weight)``.
            allowPOS: The parts of speech that a keyword may have, such as ``("n", "v")``. By
                default any is allowed.
            withFlag: Whether a keyword is a ``pair`` of word and tag, rather than a word. It counts
                only with ``allowPOS``.

        Returns:
            A list of keywords, the heaviest first. Stop words and single characters are left out.

        Example:
            >>> from wordspan.compat.jieba import analyse
            >>> analyse.extract_tags("港口旁边的小店有豆浆和油条", topK=2)
            ['油条', '小店']
        """
        if allowPOS:
            keys = self._candidates(self.postokenizer.cut(sentence), allowPOS, withFlag)
        else:
            keys = [
                w for w in self.tokenizer.cut(sentence) if ranking.is_candidate(w, self.stop_words)
            ]
        counts = Counter(key for key in keys if key)
        idf, median, total = self._weights().get, self.median_idf, counts.total()
        weights = {
            key: count * (idf(getattr(key, "word", key), median) / total)
            for key, count in counts.items()
        }
        return _best(weights, topK, withWeight)


_LAZY_IDF = TFIDF.idf_freq


class TextRank(KeywordExtractor):
    """Finds keywords that stand near many other important words of the same text.

    ``analyse.textrank`` is the method of one shared instance. The attribute ``span``, 5 at first,
    is the width in words of the window in which two words count as near.

    Example:
        >>> from wordspan.compat.jieba import analyse
        >>> analyse.TextRank().textrank("港口旁边的小店有豆浆和油条", topK=1)
        ['小店']
    """

    def __init__(self) -> None:
        super().__init__()
        self.tokenizer = self.postokenizer = posseg.dt
        self.pos_filt = frozenset(ranking.TEXTRANK_TAGS)
        self.span = 5

    def pairfilter(self, wp: posseg.pair) -> bool:
        """Tell whether a word may be a keyword. Override it to choose otherwise.

        Args:
            wp: The word with its tag.

        Returns:
            Whether its tag is allowed, and it is neither a stop word nor a single character.

        Example:
            >>> from wordspan.compat.jieba import analyse, posseg
            >>> analyse.TextRank().pairfilter(posseg.pair("港口", "n"))
            True
        """
        return wp.flag in self.pos_filt and ranking.is_candidate(wp.word, self.stop_words)

    def textrank(
        self,
        sentence: Any,
        topK: int | None = 20,
        withWeight: bool = False,
        allowPOS: Any = ranking.TEXTRANK_TAGS,
        withFlag: bool = False,
    ) -> list[Any]:
        """Find a text's keywords by TextRank.

        Args:
            sentence: The text, as a ``str``, or as bytes in UTF-8 or GBK.
            topK: How many keywords to give at most. ``None`` or 0 gives all.
            withWeight: Whether to give each keyword as ``(keyword, weight)``.
            allowPOS: The parts of speech that a keyword may have, such as ``("n", "v")``. The
                default is nouns, place names, verbs and verbal nouns.
            withFlag: Whether a keyword is a ``pair`` of word and tag, rather than a word.

        Returns:
            A list of keywords, the heaviest first. Stop words and single characters are left out.

        Example:
            >>> from wordspan.compat.jieba import analyse
            >>> analyse.textrank("港口旁边的小店有豆浆和油条", topK=1, withWeight=True)
            [('小店', 1.0)]
        """
        if changes := replaced_in(_TEXTRANK):
            warn_of_changes(changes)
            rank = jiebas(_TEXTRANK, "TextRank.textrank")
            return list(rank(self, sentence, topK, withWeight, allowPOS, withFlag))
        self.pos_filt = frozenset(allowPOS)
        pairs = self.tokenizer.cut(sentence)
        if getattr(self.pairfilter, "__func__", None) is _PAIRFILTER:
            # This does not read pos_filt, which another thread may be setting.
            keys = self._candidates(pairs, allowPOS, withFlag)
        else:
            keys = [
                (pair if allowPOS and withFlag else pair.word) if self.pairfilter(pair) else None
                for pair in pairs
            ]
        return _best(ranking.textrank(keys, self.span), topK, withWeight)

    extract_tags = textrank


_PAIRFILTER = TextRank.pairfilter

default_tfidf, default_textrank = TFIDF(), TextRank()
extract_tags = tfidf = default_tfidf.extract_tags
set_idf_path, textrank = default_tfidf.set_idf_path, default_textrank.textrank


def set_stop_words(stop_words_path: StrPath) -> None:
    """Keep more words from being keywords of ``extract_tags`` and ``textrank``.

    Args:
        stop_words_path: A file with one word on each line, in lower case. They are added to the
            stop words that are already in use.

    Example:
        >>> from wordspan.compat.jieba import analyse
        >>> from pathlib import Path
        >>> _ = Path("stop.txt").write_text("ebbtide")
        >>> analyse.set_stop_words("stop.txt")
        >>> analyse.extract_tags("Ebbtide 豆浆")
        ['豆浆']
    """
    for extractor in (default_tfidf, default_textrank):
        extractor.set_stop_words(stop_words_path)


def __getattr__(name: str) -> Any:
    if name in ("IDFLoader", "DEFAULT_IDF"):
        return getattr(import_quietly("jieba.analyse.tfidf"), name)
    if name in ("ChineseAnalyzer", "analyzer"):
        try:
            analyzer = import_module(f"{PACKAGE}._analyzer")
        except ImportError as error:
            raise AttributeError(f"{name} needs Whoosh; run 'pip install whoosh'.") from error
        return analyzer if name == "analyzer" else analyzer.ChineseAnalyzer
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


watch_module(__name__, _TEXTRANK, tables=("UndirectWeightedGraph",))
