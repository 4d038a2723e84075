"""The parts of ``jieba.Tokenizer`` that programs reach into: its tables and its inner steps."""

from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any, BinaryIO

from wordspan.compat.jieba import finalseg
from wordspan.compat.jieba._changes import Table, Watchful, jiebas
from wordspan.core.backend import has_kernels
from wordspan.tokenizers.chinese.interface import Cutter, Dictionary
from wordspan.tokenizers.chinese.plans import new_dictionary
from wordspan.tokenizers.lexicon.entries import MainDictionary
from wordspan.tokenizers.lexicon.installed_jieba import path_of, read_file


def _enter(table: dict[str, int], word: str, frequency: int) -> None:
    """As jieba enters a word: each start of it is there too, with 0 if it is no word."""
    kind = dict if isinstance(table, Table) else type(table)
    kind.__setitem__(table, word, frequency)
    for end in range(1, len(word)):
        kind.setdefault(table, word[:end], 0)


class Internals(Watchful):
    """The kernels hold the words. jieba's tables are built when asked for, then kept in step."""

    dictionary: str | None
    _main: MainDictionary | None = None
    _loaded: Dictionary | None = None
    _frequencies: dict[str, int] | None = None
    _total: int | None = None  # only if the program has set it

    def __init__(self) -> None:
        self.tmp_dir = self.cache_file = None  # jieba's cache file is never written.
        self._cutters: dict[tuple[str, bool], Cutter] = {}
        self._added: dict[str, str | None] = {}  # each with its latest tag
        self._deleted: set[str] = set()
        self._user_tags: dict[str, str] = Table(partial(self._note_edit, "user_word_tag_tab"))

    def check_initialized(self) -> None:
        raise NotImplementedError

    def _load(self, main: MainDictionary | None) -> None:
        self._main, self._loaded = main, new_dictionary(main, has_kernels())
        for word in self._added:
            dict.pop(self._user_tags, word, None)
        self._cutters, self._added, self._deleted = {}, {}, set()
        self._frequencies = self._total = None
        self._edited -= {"FREQ", "total"}

    @property
    def _words(self) -> Dictionary:
        self.check_initialized()
        if self._loaded is None:  # The program has set FREQ and initialized by hand.
            self._loaded = new_dictionary(None, has_kernels())
        return self._loaded

    def _main_entries(self) -> list[tuple[str, int, str | None]]:
        self.check_initialized()
        return (self._main or MainDictionary(read_file("dict.txt").decode())).parse()[0]

    def _add(self, word: str, frequency: int | None, tag: str | None) -> None:
        words = self._words
        words.add([(word, frequency, tag)])
        self._added[word] = tag or self._added.get(word)
        if tag:
            dict.__setitem__(self._user_tags, word, tag)
        if frequency == 0:
            self._deleted.add(word)
        if self._frequencies is not None:
            _enter(self._frequencies, word, words.frequency(word, 0))
        if self._total is not None:
            self._total += words.frequency(word, 0)

    @property
    def FREQ(self) -> dict[str, int]:
        """The frequency of each word, and 0 for each start of a word.

        Returns:
            A dict, built at the first use. Once it is edited, jieba's own code does the cutting.

        Example:
            >>> from wordspan.compat import jieba
            >>> "北京" in jieba.Tokenizer().FREQ
            True
        """
        if self._frequencies is None:
            plain: dict[str, int] = {}
            for word, frequency, _ in self._main_entries():
                _enter(plain, word, frequency)
            for word in list(self._added):
                _enter(plain, word, self._words.frequency(word, 0))
            table = Table(partial(self._note_edit, "FREQ"))
            dict.update(table, plain)
            self._frequencies = table
        return self._frequencies

    @FREQ.setter
    def FREQ(self, frequencies: dict[str, int]) -> None:
        self._frequencies = frequencies
        self._note_edit("FREQ")

    @property
    def total(self) -> int:
        """The sum of the frequencies that were loaded or added.

        Returns:
            The number by which a word's frequency is divided to give its probability.

        Example:
            >>> from wordspan.compat import jieba
            >>> jieba.Tokenizer().total > 1_000_000
            True
        """
        return self._words.total if self._total is None else self._total

    @total.setter
    def total(self, total: int) -> None:
        self._total = total
        self._note_edit("total")

    @property
    def user_word_tag_tab(self) -> dict[str, str]:
        """The tags of added words, until ``posseg`` takes them into its ``word_tag_tab``.

        Returns:
            A dict. Once it is edited, jieba's own code does the tagging.

        Example:
            >>> from wordspan.compat import jieba
            >>> jieba.Tokenizer().user_word_tag_tab
            {}
        """
        return self._user_tags

    @user_word_tag_tab.setter
    def user_word_tag_tab(self, tags: dict[str, str]) -> None:
        self._user_tags = tags
        self._note_edit("user_word_tag_tab")

    def get_dict_file(self) -> BinaryIO:
        """Open the main dictionary's file, for the caller to read and close.

        Returns:
            The file, open for bytes.

        Example:
            >>> from wordspan.compat import jieba
            >>> jieba.Tokenizer().get_dict_file().close()
        """
        return open(self.dictionary or path_of("dict.txt"), "rb")

    @staticmethod
    def gen_pfdict(f: BinaryIO) -> Any:
        """Read an open dictionary file into a ``FREQ`` and a ``total``, and close it.

        Args:
            f: The file, open for bytes.

        Returns:
            The frequencies and their sum.

        Example:
            >>> from wordspan.compat import jieba
            >>> import io
            >>> jieba.Tokenizer.gen_pfdict(io.BytesIO(b"ab 5"))
            ({'ab': 5, 'a': 0}, 5)
        """
        return jiebas("jieba", "Tokenizer.gen_pfdict")(f)

    def get_DAG(self, sentence: str) -> Any:
        """Map each position in a text to the last positions of the words that start there.

        Args:
            sentence: The text.

        Returns:
            A dict of lists. A position where no word starts has only itself.

        Example:
            >>> from wordspan.compat import jieba
            >>> jieba.Tokenizer().get_DAG("北京")
            {0: [0, 1], 1: [1]}
        """
        return jiebas("jieba", "Tokenizer.get_DAG")(self, sentence)

    def calc(self, sentence: str, DAG: dict[int, list[int]], route: dict[int, Any]) -> None:
        """Fill ``route`` with the best score from each position, and the end of its first word.

        Args:
            sentence: The text.
            DAG: What ``get_DAG`` gives for it.
            route: The dict to fill.

        Example:
            >>> from wordspan.compat import jieba
            >>> route = {}
            >>> jieba.Tokenizer().calc("北京", {0: [0, 1], 1: [1]}, route)
            >>> route[0][1]
            1
        """
        jiebas("jieba", "Tokenizer.calc")(self, sentence, DAG, route)

    # jieba's code calls its private steps by these names.

    def _Tokenizer__cut_all(self, sentence: str) -> Any:
        return jiebas("jieba", "Tokenizer._Tokenizer__cut_all")(self, sentence)

    def _Tokenizer__cut_DAG_NO_HMM(self, sentence: str) -> Any:
        return jiebas("jieba", "Tokenizer._Tokenizer__cut_DAG_NO_HMM")(self, sentence)

    def _Tokenizer__cut_DAG(self, sentence: str) -> Any:
        model = SimpleNamespace(cut=self._guess_words)
        return jiebas("jieba", "Tokenizer._Tokenizer__cut_DAG", finalseg=model)(self, sentence)

    def _guess_words(self, text: str) -> Iterator[str]:
        for word in finalseg.cut(text):
            is_deleted = word in self._deleted and finalseg.re_han.match(word)
            yield from word if is_deleted else [word]
