"""Splitting at spaces."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, overload

from wordspan.columns.code_points import class_table, complement, ranges_of
from wordspan.columns.strings import (
    Span,
)
from wordspan.core.plan import Plan, Request, kernel, on_one
from wordspan.core.rows import Cell, as_text, is_array, locate
from wordspan.core.tokenizer import (
    Tokenizer,
    scan_and_copy,
    scan_column,
    scanning_plan,
)
from wordspan.kernels import native

WHITE_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(
    map(chr, range(0x2000, 0x200B))
)
SPLIT_SPACES = WHITE_SPACE + "\x1c\x1d\x1e\x1f"  # str.split also takes these four separators


@cache
def _scanner_between(spaces: str) -> "native.RunScanner":
    return native.RunScanner(class_table(complement(ranges_of(spaces))))


def _spans_between(spaces: str, text: str) -> Iterator[Span]:
    return (match.span() for match in re.finditer(f"[^{spaces}]+", text))


def _plan_between(spaces: str, tokenizer: Tokenizer, request: Request) -> Plan:
    scanner = partial(_scanner_between, spaces)
    path = kernel("vector", lambda texts: scan_column(texts, scanner()))
    path = replace(path, run_last=on_one(lambda texts: scan_and_copy(texts, scanner())))
    return scanning_plan(tokenizer, request, scanner, path)


@dataclass(frozen=True)
class WhitespaceTokenizer(Tokenizer):
    """Split at runs of Unicode's 25 White_Space characters.

    Returns:
        A tokenizer, from a text to a list of tokens.

    Example:
        >>> import wordspan as ws
        >>> ws.WhitespaceTokenizer()("one\u3000two three")
        ['one', 'two', 'three']
    """

    def spans(self, text: str) -> Iterator[Span]:
        return _spans_between(WHITE_SPACE, text)

    def __wordspan_plan__(self, request: Request) -> Plan:
        return _plan_between(WHITE_SPACE, self, request)


@dataclass(frozen=True)
class SimpleSpaceSplit(Tokenizer):
    """Split as ``str.split()`` does.

    Returns:
        A tokenizer, from a text to a list of tokens.

    Example:
        >>> import wordspan as ws
        >>> ws.SimpleSpaceSplit().batch([" a  b ", "", None])
        [['a', 'b'], [], None]
    """

    def spans(self, text: str) -> Iterator[Span]:
        return _spans_between(SPLIT_SPACES, text)

    def __wordspan_plan__(self, request: Request) -> Plan:
        def row(text: Cell) -> list[str]:
            return text.split() if type(text) is str else as_text(text, self).split()

        # For one row nothing beats the reference itself.
        return replace(_plan_between(SPLIT_SPACES, self, request), row=row, tokens=str.split)


class SplitLines(SimpleSpaceSplit):
    """``SimpleSpaceSplit``, whose call also takes an iterable of lines, as in torchtext.

    Args:
        *values: One text, or an iterable of lines.

    Returns:
        The text's tokens, or an iterator that gives each line's.

    Example:
        >>> import wordspan as ws
        >>> list(ws.simple_space_split(["a b", "c"]))
        [['a', 'b'], ['c']]
    """

    __wordspan_name__ = "simple_space_split"

    @overload
    def __call__(self, text: str | bytes, /) -> list[str]: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, lines: Iterable[str], /) -> Iterator[list[str]]: ...
    @overload
    def __call__(self, *values: Cell) -> Cell: ...
    def __call__(self, *values: Cell) -> Cell:
        if len(values) == 1 and type(values[0]) is str:
            return values[0].split()
        if len(values) == 1 and _holds_lines(values[0]):
            return self.__split_each(values[0])
        return super().__call__(*values)

    def __split_each(self, lines: Iterable[Any]) -> Iterator[Any]:
        for number, line in enumerate(lines):
            try:
                tokens = super().__call__(line)
            except Exception as error:
                locate(error, number)
                raise
            yield tokens

    def __repr__(self) -> str:
        return self.__wordspan_name__


def _holds_lines(value: Any) -> bool:
    if is_array(value):
        return bool(value.ndim)
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | bytearray)


simple_space_split = SplitLines()
