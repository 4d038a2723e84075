"""Splitting at spaces."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar

from wordspan.core.charsets import class_table, complement, ranges_of
from wordspan.core.rows import as_text, is_array, locate
from wordspan.core.scanning import Scanner
from wordspan.core.tokenizer import KernelTokenizer, Span
from wordspan.kernels import native

WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)
SPLIT_SPACES = WHITE_SPACE + "\x1c\x1d\x1e\x1f"  # str.split also takes these four separators


@cache
def _scanner_between(spaces: str) -> "native.RunScanner":
    return native.RunScanner(class_table(complement(ranges_of(spaces))))


class _SpaceTokenizer(KernelTokenizer):
    _kernel_name = "vector"
    _spaces: ClassVar[str]

    def spans(self, text: str) -> Iterator[Span]:
        return (match.span() for match in re.finditer(f"[^{self._spaces}]+", text))

    def _make_scanner(self) -> Scanner:
        return _scanner_between(self._spaces)

    def _last_column(self, piece: Any) -> Any:
        from wordspan.core.columns import Texts

        return Texts.of(piece).scan_to_arrow(_scanner_between(self._spaces))


@dataclass(frozen=True)
class WhitespaceTokenizer(_SpaceTokenizer):
    """Split at runs of Unicode's 25 White_Space characters.

    >>> WhitespaceTokenizer()("one\u3000two three")
    ['one', 'two', 'three']
    """

    _spaces = WHITE_SPACE


@dataclass(frozen=True)
class SimpleSpaceSplit(_SpaceTokenizer):
    """Split as ``str.split()`` does.

    >>> SimpleSpaceSplit().batch([" a  b ", "", None])
    [['a', 'b'], [], None]
    """

    _spaces = SPLIT_SPACES

    def apply(self, text: str) -> list[str]:
        return as_text(text, self).split()

    def _row(self, text: Any) -> list[str]:
        # For one row nothing beats the definition itself.
        return text.split() if type(text) is str else self.apply(text)


class SplitLines(SimpleSpaceSplit):
    """``SimpleSpaceSplit``, whose call also takes an iterable of lines, as in torchtext.

    >>> list(simple_space_split(["a b", "c"]))
    [['a', 'b'], ['c']]
    """

    _name = "simple_space_split"

    def __call__(self, *values: Any) -> Any:
        if len(values) == 1 and type(values[0]) is str:
            return values[0].split()
        if len(values) == 1 and _holds_lines(values[0]):
            return self._split_each(values[0])
        return super().__call__(*values)

    def _split_each(self, lines: Iterable[Any]) -> Iterator[Any]:
        for number, line in enumerate(lines):
            try:
                tokens = super().__call__(line)
            except Exception as error:
                locate(error, number)
                raise
            yield tokens

    def __repr__(self) -> str:
        return self._name


def _holds_lines(value: Any) -> bool:
    if is_array(value):
        return bool(value.ndim)
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | bytearray)


simple_space_split = SplitLines()
