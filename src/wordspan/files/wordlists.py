"""An option that takes words, or a file of them."""

import os
from collections.abc import Iterable
from typing import Any

from wordspan.core.errors import InputTypeError, show
from wordspan.files.decoding import read_lines


def read_words(option: str, source: Any) -> tuple[str, ...]:
    """Distinct words in sorted order, so that equal sets are equal options in every process.

    A file has a word per line; spaces around it and blank lines do not count.
    """
    if isinstance(source, str | os.PathLike):
        return tuple(sorted({line.strip().lstrip("\ufeff") for line in read_lines(source)} - {""}))
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        raise InputTypeError(f"{option} is {show(source)}; pass a list of words, or a path.")
    words: set[str] = set()
    for item in source:
        if not isinstance(item, str | os.PathLike):
            raise InputTypeError(f"{option} holds {show(item)}; pass strings or Paths.")
        words.update([str(item)] if isinstance(item, str) else read_words(option, item))
    return tuple(sorted(words))
