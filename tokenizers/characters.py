"""One token per code point."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from wordspan.columns.strings import (
    Span,
)
from wordspan.core.plan import Cut, Plan, Request, kernel
from wordspan.core.tokenizer import (
    Tokenizer,
    cutting_plan,
    scan_column,
)
from wordspan.kernels import native


@dataclass(frozen=True)
class UnicodeCharTokenizer(Tokenizer):
    """Split into code points, spaces included.

    Returns:
        A tokenizer, from a text to a list of tokens.

    Example:
        >>> import wordspan as ws
        >>> ws.UnicodeCharTokenizer()("a 你")
        ['a', ' ', '你']
    """

    def spans(self, text: str) -> Iterator[Span]:
        return pairwise(range(len(text) + 1))

    def __wordspan_plan__(self, request: Request) -> Plan:
        def cut(text: str) -> Cut:
            return Cut(list(text), list(range(len(text))), list(range(1, len(text) + 1)))

        path = kernel("character", lambda texts: scan_column(texts, native.CharacterScanner()))
        return cutting_plan(self, request, list, cut, path)
