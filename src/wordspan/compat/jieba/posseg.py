"""``jieba.posseg``."""

from collections.abc import Iterator
from typing import Any

from wordspan.compat import jieba
from wordspan.compat.jieba._tokenizer import Tokenizer, refuse_paddle

__all__ = ["POSTokenizer", "cut", "dt", "initialize", "lcut", "pair"]


class pair:
    """A word and its tag. As in jieba, pairs sort by the word alone."""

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
        return str(self).encode(arg)


class POSTokenizer:
    def __init__(self, tokenizer: Tokenizer | None = None) -> None:
        self.tokenizer = tokenizer or Tokenizer()

    def __getattr__(self, name: str) -> Any:
        if name == "tokenizer":
            raise AttributeError(name)
        return getattr(self.tokenizer, name)

    def lcut(self, sentence: Any, HMM: bool = True, use_paddle: bool = False) -> list[pair]:
        refuse_paddle(use_paddle)
        return [pair(t[0], t[3]) for t in self.tokenizer._locate(sentence, "tagged", HMM)]

    def cut(self, sentence: Any, HMM: bool = True, use_paddle: bool = False) -> Iterator[pair]:
        yield from self.lcut(sentence, HMM, use_paddle)


dt = POSTokenizer(jieba.dt)
cut, lcut, initialize = dt.cut, dt.lcut, jieba.initialize
