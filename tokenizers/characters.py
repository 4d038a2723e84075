"""One token per code point."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from wordspan.core.rows import as_text
from wordspan.core.scanning import Scanner
from wordspan.core.tokenizer import KernelTokenizer, Span
from wordspan.kernels import native


@dataclass(frozen=True)
class UnicodeCharTokenizer(KernelTokenizer):
    """Split into code points, spaces included.

    >>> UnicodeCharTokenizer()("a 你")
    ['a', ' ', '你']
    """

    _kernel_name = "character"

    def spans(self, text: str) -> Iterator[Span]:
        return pairwise(range(len(text) + 1))

    def _row(self, text: Any) -> list[str]:
        return list(as_text(text, self))

    def _make_scanner(self) -> Scanner:
        return native.CharacterScanner()
