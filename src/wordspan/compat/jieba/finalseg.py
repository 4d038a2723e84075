"""``jieba.finalseg``: the hidden Markov model on its own, which runs on jieba's code."""

import re
import sys
from collections.abc import Iterator

from wordspan.compat.jieba._changes import jiebas, watch_module

__all__ = ["add_force_split", "cut"]

re_han: re.Pattern[str]  # It is fetched from jieba, like the other names at the end.


def cut(sentence: str | bytes) -> Iterator[str]:
    """Cut a text by the hidden Markov model alone, without a dictionary.

    Args:
        sentence: The text, as a ``str``, or as bytes in UTF-8 or GBK.

    Returns:
        An iterator of words.

    Example:
        >>> from wordspan.compat.jieba import finalseg
        >>> list(finalseg.cut("他来到了杭研"))
        ['他来', '到', '了', '杭研']
    """
    viterbi = jiebas("jieba.finalseg", "viterbi")
    cut_block = jiebas("jieba.finalseg", "__cut", viterbi=viterbi)
    yield from jiebas("jieba.finalseg", "cut", __cut=cut_block)(sentence)


def add_force_split(word: str) -> None:
    """Keep the model from guessing a word, in all tokenizers. They then run on jieba's code.

    Args:
        word: The word. ``del_word`` does the same for one tokenizer, at the kernels' speed.

    Example:
        >>> from wordspan.compat.jieba import finalseg
        >>> finalseg.add_force_split("杭研")  # doctest: +SKIP
    """
    sys.modules[__name__].Force_Split_Words.add(word)


watch_module(
    __name__,
    "jieba.finalseg",
    values=("re_han", "re_skip", "MIN_FLOAT", "viterbi", "cut"),
    tables=("Force_Split_Words", "PrevStatus", "start_P", "trans_P", "emit_P"),
)
