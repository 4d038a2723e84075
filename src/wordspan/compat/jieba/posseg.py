"""``jieba.posseg``."""

from collections.abc import Iterator
from typing import Any

from wordspan.compat import jieba
from wordspan.compat.jieba._tokenizer import Tokenizer, refuse_paddle

__all__ = ["POSTokenizer", "cut", "dt", "initialize", "lcut", "pair"]


class pair:
    """A word and its tag. As in jieba, pairs sort by the word alone.

    Args:
        word: The word.
        flag: Its part of speech, such as ``"n"`` for a noun or ``"v"`` for a verb.

    Example:
        >>> word, flag = pair("北京", "ns")
        >>> str(pair(word, flag))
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
            >>> pair("tide", "eng").encode("utf-8")
            b'tide/eng'
        """
        return str(self).encode(arg)


class POSTokenizer:
    """A tokenizer that gives each word with its part of speech.

    ``posseg.cut`` and ``posseg.lcut`` are the methods of one that shares ``jieba.dt``'s words.

    Args:
        tokenizer: The ``jieba.Tokenizer`` whose dictionary to use. The default is a new one. Its
            other methods, such as ``add_word``, can be called on this object.

    Example:
        >>> POSTokenizer().lcut("北京")
        [pair('北京', 'ns')]
    """

    def __init__(self, tokenizer: Tokenizer | None = None) -> None:
        self.tokenizer = tokenizer or Tokenizer()

    def __getattr__(self, name: str) -> Any:
        if name == "tokenizer":
            raise AttributeError(name)
        return getattr(self.tokenizer, name)

    def lcut(self, sentence: Any, HMM: bool = True, use_paddle: bool = False) -> list[pair]:
        """Cut a text into a list of tagged words.

        Args:
            sentence: The text, as a ``str``, or as bytes in UTF-8 or GBK.
            HMM: Whether to guess words that the dictionary lacks, with a hidden Markov model.
            use_paddle: It must stay false, since there is no paddle mode.

        Returns:
            A ``pair`` of ``word`` and ``flag`` for each word, in order.

        Example:
            >>> lcut("我爱北京")
            [pair('我', 'r'), pair('爱', 'v'), pair('北京', 'ns')]
        """
        refuse_paddle(use_paddle)
        return [pair(t[0], t[3]) for t in self.tokenizer._locate(sentence, "tagged", HMM)]

    def cut(self, sentence: Any, HMM: bool = True, use_paddle: bool = False) -> Iterator[pair]:
        """As ``lcut``, giving the tagged words one by one.

        Args:
            sentence: The text, as a ``str``, or as bytes in UTF-8 or GBK.
            HMM: Whether to guess words that the dictionary lacks, with a hidden Markov model.
            use_paddle: It must stay false, since there is no paddle mode.

        Returns:
            An iterator of ``pair``.

        Example:
            >>> [flag for word, flag in cut("我爱北京")]
            ['r', 'v', 'ns']
        """
        yield from self.lcut(sentence, HMM, use_paddle)


dt = POSTokenizer(jieba.dt)
cut, lcut, initialize = dt.cut, dt.lcut, jieba.initialize
