"""One pattern at work: on ``regex`` at first, and on tables once there is text enough."""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import lru_cache
from itertools import chain

import regex

from wordspan.automata.parser import parse
from wordspan.automata.patterns import within
from wordspan.automata.syntax import Unsupported
from wordspan.automata.tables import Kernel, Mode, load_kernel
from wordspan.core import limits
from wordspan.core.backend import backend, has_kernels, why_no_kernels
from wordspan.core.columns import Columns
from wordspan.core.plan import ColumnPath
from wordspan.core.strings import (
    Bytes,
    ColumnScan,
    Ints,
    PythonScanner,
    RowScan,
    Span,
    Strings,
    Texts,
    row_scan,
)
from wordspan.kernels import native

_GLANCE_SECONDS = 0.02  # a short row that takes longer is backtracking, and needs the tables
_ROW_COST = 50  # what a call costs, in characters


class Matcher:
    """A ``Scanner``. Its state decides only the speed, never the result."""

    def __init__(self, pattern: str, mode: Mode, timeout: float | None) -> None:
        self._pattern, self._mode, self._timeout = pattern, mode, timeout
        self._compiled = regex.compile(pattern)
        self._kernel: Kernel | None = None
        self._refusal: str | None = None
        self._seen = 0
        self._lock = threading.RLock()
        try:
            parse(pattern)
        except Unsupported as reason:
            self._refusal = str(reason)

    def spans(self, text: str) -> list[Span]:
        """The definition."""
        return within(self._timeout, self._pattern, lambda seconds: self._spans(text, seconds))

    def _spans(self, text: str, seconds: float | None) -> list[Span]:
        if self._mode == "whole":
            found = self._compiled.fullmatch(text, concurrent=False, timeout=seconds)
            return [(0, len(text))] if found and text else []
        spans = [m.span() for m in self._compiled.finditer(text, concurrent=False, timeout=seconds)]
        if self._mode == "gaps":
            edges = [0, *chain.from_iterable(spans), len(text)]
            spans = list(zip(edges[::2], edges[1::2], strict=True))
        return [(start, end) for start, end in spans if start < end]

    def may_compile(self) -> bool:
        return self._refusal is None and has_kernels()

    def kernel(self) -> native.PackingScanner | None:
        if self._kernel is None and self.may_compile():
            with self._lock:
                try:
                    self._kernel = self._kernel or load_kernel(self._pattern, self._mode)
                except Unsupported as reason:
                    self._refusal = str(reason)
        return self._kernel.scanner if self._kernel else None

    def path(self) -> str:
        if not has_kernels():
            return f"the regex module, row by row ({why_no_kernels()})"
        if self.kernel() and self._kernel:
            return f"{self._kernel.name} kernel ({backend()})"
        return f"the regex module, row by row (because of {self._refusal})"

    def _is_little(self, characters: int) -> bool:
        return self._kernel is None and self._seen + characters < limits.CHARACTERS_BEFORE_TABLES

    def row(self, text: str) -> RowScan:
        if self._is_little(len(text)) and self.may_compile():
            self._seen += len(text) + _ROW_COST
            try:
                return row_scan(self._spans(text, _GLANCE_SECONDS))
            except TimeoutError:
                pass
        kernel = self.kernel()
        return kernel.row(text) if kernel else row_scan(self.spans(text))

    def tokens(self, text: str) -> list[str]:
        if self._kernel:
            return self._kernel.scanner.tokens(text)
        starts, ends, _ = self.row(text)
        return [text[start:end] for start, end in zip(starts, ends, strict=True)]

    def kernel_for(self, texts: Strings) -> native.PackingScanner | None:
        """The kernel, unless the pattern has none or this is too little text to build it for."""
        return None if self._is_little(len(texts.data) + _ROW_COST * len(texts)) else self.kernel()

    def column(self, data: Bytes, offsets: Ints) -> ColumnScan:
        scanner = self.kernel_for(Texts(data, offsets)) or PythonScanner(self._row_spans)
        return scanner.column(data, offsets)

    def _row_spans(self, text: str) -> list[Span]:
        if not self.may_compile():
            return self.spans(text)
        return list(zip(*self.row(text)[:2], strict=True))

    def column_path(self, run: Callable[[Columns], Columns]) -> ColumnPath:
        """The path of a step whose speed is this pattern's."""
        return ColumnPath(run, self.path, is_compiled=self.may_compile())


@lru_cache(maxsize=256)
def _shared(pattern: str, mode: Mode, timeout: float | None, _: str) -> Matcher:
    return Matcher(pattern, mode, timeout)


def matcher_for(pattern: str, mode: Mode = "matches", timeout: float | None = None) -> Matcher:
    """Equal transforms share a matcher, so a copy that a worker unpickles is warm at once."""
    return _shared(pattern, mode, timeout, backend())
