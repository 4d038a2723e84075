"""``jieba.Tokenizer``: changeable, and strict about jieba's results."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any, Literal

from wordspan.compat.jieba._changes import Methods, jiebas, replaced, replaced_in, warn_of_changes
from wordspan.compat.jieba._internals import Internals
from wordspan.core.errors import DataError, InputTypeError, OptionError, show
from wordspan.core.forking import ForkSafeLock
from wordspan.core.limits import MAX_FREQUENCY
from wordspan.io.words.word_files import WordReader
from wordspan.tokenizers.chinese.interface import Cutter, Style, Token
from wordspan.tokenizers.lexicon.entries import StrPath, checked_word, main_dictionary

_FREQUENCY, _TAG = re.compile("[0-9]+"), re.compile("[a-z]+")
_IN_JIEBA, _IN_FINALSEG = replaced["jieba"], replaced["jieba.finalseg"]

# Changes that cutting does not depend on, and those that a search for parts does not depend on.
_BESIDE_SEARCH = {"cut_for_search", "suggest_freq", "user_word_tag_tab", "jieba.re_userdict"}
_BESIDE_CUT = {"cut", *_BESIDE_SEARCH}


def decode(sentence: Any) -> str:
    if isinstance(sentence, str):
        return sentence
    if not isinstance(sentence, bytes | bytearray):
        raise InputTypeError(f"{show(sentence)} is not a text; pass a str or bytes.")
    try:
        return sentence.decode()
    except UnicodeDecodeError:
        return sentence.decode("gbk", "ignore")


def refuse_paddle(wanted: bool = True) -> None:
    if wanted:
        raise OptionError(
            "wordspan has no paddle mode. Leave use_paddle out, or use jieba itself for it."
        )


def _split_line(line: str) -> tuple[str, str | None, str | None]:
    """As jieba reads it: any lower-case ending is a tag, and only one space separates."""
    if pattern := _IN_JIEBA.get("re_userdict"):
        word, frequency, tag = pattern.match(line).groups()
        return word, frequency and frequency.strip(), tag and tag.strip()
    endings = []
    for field in (_TAG, _FREQUENCY):
        head, _, last = line.rpartition(" ")
        is_field = head and field.fullmatch(last)
        endings.append(last if is_field else None)
        line = head if is_field else line
    return line, endings[1], endings[0]


def given(**options: tuple[Any, Any]) -> dict[str, Any]:
    """The options that differ from their defaults, since an override may not take the others."""
    return {name: value for name, (value, default) in options.items() if value != default}


class Tokenizer(Internals):
    """A Chinese tokenizer with a dictionary of its own, which can be changed.

    Functions such as ``jieba.lcut`` and ``jieba.add_word`` are the methods of one shared instance,
    ``jieba.dt``.

    Args:
        dictionary: The path of a main dictionary to use in place of jieba's. Each line has a word,
            a frequency and, if wanted, a tag.

    Example:
        >>> from wordspan.compat import jieba
        >>> jieba.Tokenizer().lcut("我爱北京")
        ['我', '爱', '北京']
    """

    def __init__(self, dictionary: StrPath | None = None) -> None:
        super().__init__()
        self.dictionary = os.path.abspath(dictionary) if dictionary else None
        self.initialized = False
        self.lock = ForkSafeLock()

    def __repr__(self) -> str:
        return f"<Tokenizer dictionary={self.dictionary!r}>"

    def initialize(self, dictionary: StrPath | None = None) -> None:
        """Load the dictionary now, rather than at the first use.

        Args:
            dictionary: The path of a main dictionary to switch to. By default the current one
                stays.

        Example:
            >>> from wordspan.compat import jieba
            >>> tokenizer = jieba.Tokenizer()
            >>> tokenizer.initialize()
            >>> tokenizer.initialized
            True
        """
        with self.lock:
            if dictionary and os.path.abspath(dictionary) != self.dictionary:
                self.set_dictionary(dictionary)
            if not self.initialized:
                self._load(main_dictionary(self.dictionary, WordReader(has_options=False)))
                if _LOADERS.overridden(self):
                    self.FREQ, self.total = self.gen_pfdict(self.get_dict_file())
                self.initialized = True

    def check_initialized(self) -> None:
        """Load the dictionary, unless it is loaded already.

        Example:
            >>> from wordspan.compat import jieba
            >>> jieba.Tokenizer().check_initialized()
        """
        if not self.initialized:
            self.initialize()

    def set_dictionary(self, dictionary_path: StrPath) -> None:
        """Switch to another main dictionary, and forget the words added so far.

        Args:
            dictionary_path: The file, which is read at the next use. Each line has a word, a
                frequency and, if wanted, a tag.

        Example:
            >>> from wordspan.compat import jieba
            >>> from pathlib import Path
            >>> _ = Path("words.txt").write_text("我爱 5\\n北京 5\\n", encoding="utf-8")
            >>> tokenizer = jieba.Tokenizer()
            >>> tokenizer.set_dictionary("words.txt")
            >>> tokenizer.lcut("我爱北京")
            ['我爱', '北京']
        """
        from wordspan.io.paths import missing_file

        if not os.path.isfile(dictionary_path):
            raise missing_file(os.fspath(dictionary_path))
        with self.lock:
            self.dictionary, self.initialized = os.path.abspath(dictionary_path), False
            self._frequencies = self._total = None

    def _is_untouched(self) -> bool:
        methods = self._methods
        if self._is_touched or _IN_JIEBA or _IN_FINALSEG:
            return False
        return bool(methods.of(type(self)) == methods.originals)

    def _needs_jieba(self, harmless: set[str]) -> bool:
        """Whether the program has changed something else than ``harmless``."""
        self.check_initialized()
        if self._is_untouched():
            return False
        if changes := (self._own_changes() | replaced_in("jieba", "jieba.finalseg")) - harmless:
            warn_of_changes(changes)
        return bool(changes)

    def _cutter(self, mode: str, hmm: Any) -> Cutter:
        key = (mode, bool(hmm))
        if not self.initialized or key not in self._cutters:
            cutter = self._words.cutter(Style(*key, keep_empty=True))
            self._cutters[key] = cutter
        return self._cutters[key]

    def _tokens(self, sentence: Any, mode: str, hmm: Any) -> list[str]:
        text = sentence if type(sentence) is str else decode(sentence)
        with self.lock:
            return self._cutter(mode, hmm).tokens(text)

    def _locate(self, sentence: Any, mode: str, hmm: Any) -> list[Token]:
        with self.lock:
            return self._cutter(mode, hmm).locate(decode(sentence))

    def lcut(
        self, sentence: Any, cut_all: bool = False, HMM: bool = True, use_paddle: bool = False
    ) -> list[str]:
        """Cut a text into a list of words.

        Args:
            sentence: The text, as a ``str``, or as bytes in UTF-8 or GBK.
            cut_all: Whether to give every dictionary word in the text, even where they overlap.
                This is jieba's full mode, which ignores ``HMM``.
            HMM: Whether to guess words that the dictionary lacks, with a hidden Markov model.
            use_paddle: It must stay false, since there is no paddle mode.

        Returns:
            The words in order. Without ``cut_all`` they add up to the text, spaces included.

        Example:
            >>> from wordspan.compat import jieba
            >>> jieba.Tokenizer().lcut("来到北京大学", cut_all=True)
            ['来到', '北京', '北京大学', '大学']
        """
        if use_paddle:
            refuse_paddle()
        if self.initialized and self._is_untouched():
            return self._tokens(sentence, "full" if cut_all else "precise", HMM)
        return list(self.cut(sentence, **given(cut_all=(cut_all, False), HMM=(HMM, True))))

    def cut(
        self, sentence: Any, cut_all: bool = False, HMM: bool = True, use_paddle: bool = False
    ) -> Iterator[str]:
        """As ``lcut``, giving the words one by one.

        Args:
            sentence: The text, as a ``str``, or as bytes in UTF-8 or GBK.
            cut_all: Whether to give every dictionary word in the text, even where they overlap.
                This is jieba's full mode, which ignores ``HMM``.
            HMM: Whether to guess words that the dictionary lacks, with a hidden Markov model.
            use_paddle: It must stay false, since there is no paddle mode.

        Returns:
            An iterator of words.

        Example:
            >>> from wordspan.compat import jieba
            >>> "/".join(jieba.Tokenizer().cut("来到北京大学"))
            '来到/北京大学'
        """
        if use_paddle:
            refuse_paddle()
        if (self.initialized and self._is_untouched()) or not self._needs_jieba(_BESIDE_CUT):
            yield from self._tokens(sentence, "full" if cut_all else "precise", HMM)
        else:
            yield from jiebas("jieba", "Tokenizer.cut")(self, decode(sentence), cut_all, HMM)

    def lcut_for_search(self, sentence: Any, HMM: bool = True) -> list[str]:
        """Cut a text for a search index, where a long word should be found by its parts too.

        Args:
            sentence: The text, as a ``str``, or as bytes in UTF-8 or GBK.
            HMM: Whether to guess words that the dictionary lacks, with a hidden Markov model.

        Returns:
            A list of words, each after the shorter dictionary words of two or three characters in
            it.

        Example:
            >>> from wordspan.compat import jieba
            >>> jieba.Tokenizer().lcut_for_search("来到北京大学")
            ['来到', '北京', '大学', '北京大学']
        """
        if self.initialized and self._is_untouched():
            return self._tokens(sentence, "search", HMM)
        return list(self.cut_for_search(sentence, **given(HMM=(HMM, True))))

    def cut_for_search(self, sentence: Any, HMM: bool = True) -> Iterator[str]:
        """As ``lcut_for_search``, giving the words one by one.

        Args:
            sentence: The text, as a ``str``, or as bytes in UTF-8 or GBK.
            HMM: Whether to guess words that the dictionary lacks, with a hidden Markov model.

        Returns:
            An iterator of words.

        Example:
            >>> from wordspan.compat import jieba
            >>> "/".join(jieba.Tokenizer().cut_for_search("北京大学"))
            '北京/大学/北京大学'
        """
        if self._needs_jieba(_BESIDE_SEARCH):
            yield from jiebas("jieba", "Tokenizer.cut_for_search")(self, sentence, HMM)
        else:
            yield from self._tokens(sentence, "search", HMM)

    def tokenize(
        self,
        unicode_sentence: str,
        mode: Literal["default", "search"] = "default",
        HMM: bool = True,
    ) -> Iterator[tuple[str, int, int]]:
        """Cut a text into words, and tell where each one is.

        Args:
            unicode_sentence: The text, which must be a ``str``.
            mode: ``"default"`` cuts as ``cut`` does, and ``"search"`` as ``cut_for_search`` does.
            HMM: Whether to guess words that the dictionary lacks, with a hidden Markov model.

        Returns:
            An iterator of ``(word, start, end)``, counted in characters, with the end excluded.

        Example:
            >>> from wordspan.compat import jieba
            >>> list(jieba.Tokenizer().tokenize("我爱北京"))
            [('我', 0, 1), ('爱', 1, 2), ('北京', 2, 4)]
        """
        if not isinstance(unicode_sentence, str):
            raise DataError(f"tokenize takes a str, not {show(unicode_sentence)}; decode it first.")
        if self._needs_jieba(_BESIDE_SEARCH):
            yield from jiebas("jieba", "Tokenizer.tokenize")(self, unicode_sentence, mode, HMM)
            return
        for token in self._locate(
            unicode_sentence, "precise" if mode == "default" else "search", HMM
        ):
            yield token[:3]

    def load_userdict(self, f: StrPath | Iterable[str | bytes]) -> None:
        """Add the words of a user dictionary.

        Args:
            f: The path of a UTF-8 file, an open file, or a list of lines. A line has a word, then
                if wanted a frequency, then if wanted a lower-case tag, each after one space.

        Example:
            >>> from wordspan.compat import jieba
            >>> tokenizer = jieba.Tokenizer()
            >>> tokenizer.load_userdict(["蓝莓星球 50 nz"])
            >>> tokenizer.lcut("去蓝莓星球")
            ['去', '蓝莓星球']
        """
        with ExitStack() as stack:
            lines = stack.enter_context(open(f, "rb")) if isinstance(f, str | os.PathLike) else f
            for number, raw in enumerate(lines, 1):
                try:
                    line = (
                        raw.strip()
                        if isinstance(raw, str)
                        else raw.strip().decode().lstrip("\ufeff")
                    )
                    if line:
                        self.add_word(*_split_line(line))
                except (UnicodeDecodeError, OptionError) as error:
                    raise DataError(
                        f"{getattr(lines, 'name', 'the user dictionary')}, line {number}: {error} "
                        "jieba needs UTF-8 with LF or CRLF line ends; "
                        "wordspan.JiebaTokenizer(user_dict=...) reads other layouts too."
                    ) from None

    def add_word(self, word: Any, freq: Any = None, tag: str | None = None) -> None:
        """Add a word to the dictionary, or change its frequency.

        Args:
            word: The word. As in jieba, one with a space or most symbols never matches; the first
                such word gives a warning.
            freq: How common the word is; a higher number wins more often against other cuts. The
                default is just high enough to keep the word whole.
            tag: The part of speech that ``posseg`` gives it, such as ``"n"`` for a noun.

        Example:
            >>> from wordspan.compat import jieba
            >>> tokenizer = jieba.Tokenizer()
            >>> tokenizer.add_word("蓝莓星球")
            >>> tokenizer.lcut("去蓝莓星球")
            ['去', '蓝莓星球']
        """
        word, frequency = decode(word), None if freq is None else int(freq)
        if not 0 <= (frequency or 0) <= MAX_FREQUENCY:
            raise OptionError(
                f"the frequency of {show(word)} is {freq}; pass 0 to {MAX_FREQUENCY}."
            )
        if not word:  # a blank line of someone's word list
            return
        with self.lock:
            word = checked_word(word)
            if frequency is None and not (self.initialized and self._is_untouched()):
                frequency = self.suggest_freq(word, False)
            self._add(word, frequency, tag)

    def del_word(self, word: Any) -> None:
        """Stop giving a word as one token, by setting its frequency to 0.

        Args:
            word: The word. Other tokenizers keep it.

        Example:
            >>> from wordspan.compat import jieba
            >>> tokenizer = jieba.Tokenizer()
            >>> tokenizer.del_word("北京大学")
            >>> tokenizer.lcut("北京大学")
            ['北京', '大学']
        """
        self.add_word(word, 0)

    def suggest_freq(self, segment: Any, tune: bool = False) -> int:
        """Find the frequency at which a word stays whole, or falls into given parts.

        Args:
            segment: A ``str`` that should stay whole, or a tuple of the parts that it should fall
                into.
            tune: Whether to give the word that frequency now.

        Returns:
            The frequency for the whole word. The HMM may still join parts that it keeps apart.

        Example:
            >>> from wordspan.compat import jieba
            >>> tokenizer = jieba.Tokenizer()
            >>> tokenizer.suggest_freq("蓝莓星球", tune=True)
            1
            >>> tokenizer.lcut("蓝莓星球")
            ['蓝莓星球']
        """
        parts = segment if isinstance(segment, str) else tuple(map(decode, segment))
        with self.lock:
            if self._needs_jieba(_BESIDE_SEARCH):
                frequency: int = jiebas("jieba", "Tokenizer.suggest_freq")(self, parts)
            else:
                frequency = self._words.suggest(parts)
            if tune:
                self.add_word("".join(parts), frequency)
        return frequency


Tokenizer._methods = Methods(
    Tokenizer,
    *("cut", "cut_for_search", "suggest_freq", "get_DAG", "calc"),
    *("_Tokenizer__cut_all", "_Tokenizer__cut_DAG", "_Tokenizer__cut_DAG_NO_HMM"),
)
_LOADERS = Methods(Tokenizer, "get_dict_file", "gen_pfdict")
