"""``jieba.posseg``."""

from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any, BinaryIO

from wordspan.compat import jieba
from wordspan.compat.jieba._changes import (
    Methods,
    Table,
    Watchful,
    jiebas,
    replaced,
    replaced_in,
    warn_of_changes,
    watch_module,
)
from wordspan.compat.jieba._tokenizer import Tokenizer, decode, given, refuse_paddle

__all__ = ["POSTokenizer", "cut", "dt", "initialize", "lcut", "pair"]

_READ_FROM_TOKENIZER = {"get_DAG", "calc", "FREQ", "total", "user_word_tag_tab"}
_STEPS = [
    f"_POSTokenizer__{step}"
    for step in ("cut", "cut_detail", "cut_DAG", "cut_DAG_NO_HMM", "cut_internal")
]


class pair:
    """A word and its tag. As in jieba, pairs sort by the word alone.

    Args:
        word: The word.
        flag: Its part of speech, such as ``"n"`` for a noun or ``"v"`` for a verb.

    Example:
        >>> from wordspan.compat.jieba import posseg
        >>> word, flag = posseg.pair("北京", "ns")
        >>> str(posseg.pair(word, flag))
        '北京/ns'
    """

    def __init__(self, word: str, flag: str) -> None:
        self.word, self.flag = word, flag

    def __iter__(self) -> Iterator[str]:
        yield from (self.word, self.flag)

    def __str__(self) -> str:
        return "/".join(self)

    def __repr__(self) -> str:
        return f"pair{tuple(self)!r}"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, pair) and tuple(self) == tuple(other)

    def __hash__(self) -> int:
        return hash(self.word)

    def __lt__(self, other: "pair") -> bool:
        return self.word < other.word

    def encode(self, arg: str) -> bytes:
        """Give ``word/flag`` as bytes.

        Args:
            arg: The name of the encoding.

        Returns:
            The encoded text.

        Example:
            >>> from wordspan.compat.jieba import posseg
            >>> posseg.pair("tide", "eng").encode("utf-8")
            b'tide/eng'
        """
        return str(self).encode(arg)


class POSTokenizer(Watchful):
    """A tokenizer that gives each word with its part of speech.

    ``posseg.cut`` and ``posseg.lcut`` are the methods of one that shares ``jieba.dt``'s words.

    Args:
        tokenizer: The ``jieba.Tokenizer`` whose dictionary to use. The default is a new one. Its
            other methods, such as ``add_word``, can be called on this object.

    Example:
        >>> from wordspan.compat.jieba import posseg
        >>> posseg.POSTokenizer().lcut("北京")
        [pair('北京', 'ns')]
    """

    _tags: dict[str, str] | None = None
    _tags_are_for: object = None

    def __init__(self, tokenizer: Tokenizer | None = None) -> None:
        self.tokenizer = tokenizer or Tokenizer()

    def __getattr__(self, name: str) -> Any:
        if name == "tokenizer":
            raise AttributeError(name)
        return getattr(self.tokenizer, name)

    @property
    def word_tag_tab(self) -> dict[str, str]:
        """The tag of each word.

        Returns:
            A dict, built at the first use. Once it is edited, jieba's own code does the tagging.

        Example:
            >>> from wordspan.compat.jieba import posseg
            >>> posseg.dt.word_tag_tab["北京"]
            'ns'
        """
        tokenizer = self.tokenizer
        if not isinstance(tokenizer, Tokenizer):
            if self._tags is None:
                self.load_word_tag(tokenizer.get_dict_file())
        elif "word_tag_tab" not in self._edited and self._tags_are_for is not tokenizer._words:
            tags = Table(partial(self._note_edit, "word_tag_tab"))
            dict.update(tags, ((word, tag) for word, _, tag in tokenizer._main_entries() if tag))
            dict.update(tags, ((word, tag) for word, tag in tokenizer._added.items() if tag))
            self._tags, self._tags_are_for = tags, tokenizer._words
        assert self._tags is not None
        if waiting := tokenizer.user_word_tag_tab:
            dict.update(self._tags, waiting)
            dict.clear(waiting)
        return self._tags

    @word_tag_tab.setter
    def word_tag_tab(self, tags: dict[str, str]) -> None:
        self._tags = tags
        self._note_edit("word_tag_tab")

    def load_word_tag(self, f: BinaryIO) -> None:
        """Take all tags from another dictionary. jieba's own code then does the tagging.

        Args:
            f: The file, open for bytes. Each line has a word, a frequency and a tag.

        Example:
            >>> from wordspan.compat.jieba import posseg
            >>> import io
            >>> posseg.POSTokenizer().load_word_tag(io.BytesIO(b"tide 5 n"))
        """
        read = SimpleNamespace()
        jiebas("jieba.posseg", "POSTokenizer.load_word_tag")(read, f)
        self.word_tag_tab = read.word_tag_tab

    def makesure_userdict_loaded(self) -> None:
        """Take the tags of added words into ``word_tag_tab``, as reading that does too.

        Example:
            >>> from wordspan.compat.jieba import posseg
            >>> posseg.dt.makesure_userdict_loaded()
        """
        _ = self.word_tag_tab

    def _changes(self) -> set[str]:
        changes, tokenizer = self._own_changes(), self.tokenizer
        if replaced["jieba.posseg"]:
            changes |= replaced_in("jieba.posseg")
        if not isinstance(tokenizer, Tokenizer):
            return {"tokenizer", *changes}
        tokenizer.check_initialized()
        return changes | (tokenizer._own_changes() & _READ_FROM_TOKENIZER)

    def _on_kernels(self, sentence: Any, hmm: bool) -> list[pair]:
        if self._tags is not None:  # The program may hold the table, and expects added words in it.
            self.makesure_userdict_loaded()
        return [pair(t[0], t[3]) for t in self.tokenizer._locate(sentence, "tagged", hmm)]

    def lcut(self, sentence: Any, HMM: bool = True, use_paddle: bool = False) -> list[pair]:
        """Cut a text into a list of tagged words.

        Args:
            sentence: The text, as a ``str``, or as bytes in UTF-8 or GBK.
            HMM: Whether to guess words that the dictionary lacks, with a hidden Markov model.
            use_paddle: It must stay false, since there is no paddle mode.

        Returns:
            A ``pair`` of ``word`` and ``flag`` for each word, in order.

        Example:
            >>> from wordspan.compat.jieba import posseg
            >>> posseg.lcut("我爱北京")
            [pair('我', 'r'), pair('爱', 'v'), pair('北京', 'ns')]
        """
        refuse_paddle(use_paddle)
        if self._changes():
            return list(self.cut(sentence, **given(HMM=(HMM, True))))
        return self._on_kernels(sentence, HMM)

    def cut(self, sentence: Any, HMM: bool = True, use_paddle: bool = False) -> Iterator[pair]:
        """As ``lcut``, giving the tagged words one by one.

        Args:
            sentence: The text, as a ``str``, or as bytes in UTF-8 or GBK.
            HMM: Whether to guess words that the dictionary lacks, with a hidden Markov model.
            use_paddle: It must stay false, since there is no paddle mode.

        Returns:
            An iterator of ``pair``.

        Example:
            >>> from wordspan.compat.jieba import posseg
            >>> [flag for word, flag in posseg.cut("我爱北京")]
            ['r', 'v', 'ns']
        """
        refuse_paddle(use_paddle)
        if changes := self._changes() - {"cut"}:
            warn_of_changes(changes)
            yield from self._POSTokenizer__cut_internal(decode(sentence), HMM=HMM)
        else:
            yield from self._on_kernels(sentence, HMM)


def _jiebas_step(name: str) -> Any:
    def step(self: POSTokenizer, *arguments: Any, **keywords: Any) -> Any:
        function = jiebas("jieba.posseg", f"POSTokenizer.{name}", pair=pair)
        return function(self, *arguments, **keywords)

    return step


for _name in _STEPS:
    setattr(POSTokenizer, _name, _jiebas_step(_name))
POSTokenizer._methods = Methods(POSTokenizer, "cut", "makesure_userdict_loaded", *_STEPS)

dt = POSTokenizer(jieba.dt)
initialize = jieba.initialize


def cut(sentence: Any, HMM: bool = True, use_paddle: bool = False) -> Iterator[pair]:
    """As ``POSTokenizer.cut``, on whatever ``posseg.dt`` now is."""
    refuse_paddle(use_paddle)
    return dt.cut(sentence, HMM=HMM)


def lcut(sentence: Any, HMM: bool = True, use_paddle: bool = False) -> list[pair]:
    """As ``cut``, giving a list."""
    refuse_paddle(use_paddle)
    return list(cut(sentence, HMM))


watch_module(
    __name__,
    "jieba.posseg",
    values=(
        *("re_han_detail", "re_skip_detail", "re_han_internal", "re_skip_internal"),
        *("re_eng", "re_eng1", "re_num", "viterbi", "pair"),
    ),
    tables=("char_state_tab_P", "start_P", "trans_P", "emit_P"),
)
