"""One pattern at work: on ``regex`` at first, and on a kernel once there is text enough.

Building a kernel's tables takes longer than a few rows do, so it waits. ``spans`` is the reference,
and every other method gives the same spans. A pattern that no kernel can run stays on ``regex``.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import lru_cache
from itertools import chain

import regex

from wordspan.columns.lists import Columns
from wordspan.columns.strings import (
    Bytes,
    ColumnScan,
    Ints,
    Mask,
    PythonScanner,
    RowScan,
    Span,
    Strings,
    Texts,
    offsets_from,
    row_scan,
)
from wordspan.core import limits
from wordspan.core.backend import backend, has_kernels, why_no_kernels
from wordspan.core.forking import ForkSafeLock, cached_property
from wordspan.core.imports import np
from wordspan.core.plan import ColumnPath
from wordspan.kernels import native
from wordspan.patterns.kernel_tables import Kernel, Mode, load_kernel, refusal_of
from wordspan.patterns.parser import parse
from wordspan.patterns.regex_module import within
from wordspan.patterns.syntax import written_out

_GLANCE_SECONDS = 0.02  # a short row that takes longer is backtracking, and needs the tables
_SECONDS_PER_STATE = 2e-5  # to build tables
_SMALL_PATTERN = 1000  # states
_ROW_COST = 50  # what a call costs, in characters


class CompiledPattern:
    """A ``Scanner``. Its state decides only the speed, never the result."""

    def __init__(
        self, pattern: str, mode: Mode, timeout: float | None, groups: tuple[int, ...] = ()
    ) -> None:
        self._groups = groups
        self._pattern, self._mode, self._timeout = pattern, mode, timeout
        self._compiled = regex.compile(pattern)
        self._kernel: Kernel | None = None
        self._refusal = refusal_of(pattern, groups)
        self._seen, self._seconds = 0, 0.0  # the characters and the time that regex has had
        self._lock = ForkSafeLock()

    def spans(self, text: str) -> list[Span]:
        """The reference."""
        return within(self._timeout, self._pattern, lambda seconds: self._spans(text, seconds))

    def _spans(self, text: str, seconds: float | None) -> list[Span]:
        if self._mode == "whole":
            found = self._compiled.fullmatch(text, concurrent=False, timeout=seconds)
            return [(0, len(text))] if found and text else []
        matches = self._compiled.finditer(text, concurrent=False, timeout=seconds)
        if self._mode == "groups":
            unused = (-1, -1)
            return [
                (match.start(),) * 2 if match.span(group) == unused else match.span(group)
                for match in matches
                for group in (0, *self._groups)
            ]
        spans = [match.span() for match in matches]
        if self._mode == "gaps":
            edges = [0, *chain.from_iterable(spans), len(text)]
            spans = list(zip(edges[::2], edges[1::2], strict=True))
        return [(start, end) for start, end in spans if start < end]

    def may_compile(self) -> bool:
        return self._refusal is None and has_kernels()

    def _loaded(self) -> Kernel:
        if self._kernel is None:
            with self._lock:
                self._kernel = self._kernel or load_kernel(self._pattern, self._mode, self._groups)
                self._refusal = None if self._kernel.scanner else self._kernel.name
        return self._kernel

    def kernel(self) -> native.PackingScanner | None:
        return self._loaded().scanner if self.may_compile() else None

    def ready_kernel(self) -> native.PackingScanner | None:
        """The kernel, if enough text has come for it to be loaded."""
        return self._kernel and self._kernel.scanner

    def path(self) -> str:
        if not has_kernels():
            return f"the regex module, row by row ({why_no_kernels()})"
        name, scanner, prefilter = self._loaded()
        if scanner:
            skipping = ", only near bytes that a match needs" if prefilter else ""
            return f"{name} kernel ({backend()}){skipping}"
        skipping = ", only on the rows with bytes that a match needs" if prefilter else ""
        return f"the regex module, row by row (because of {name}){skipping}"

    def _is_little(self, characters: int) -> bool:
        """A large pattern also waits until ``regex`` has taken as long as its tables would."""
        if self._kernel is not None or not limits.CHARACTERS_BEFORE_TABLES:
            return False
        if self._seen + characters < limits.CHARACTERS_BEFORE_TABLES:
            return True
        return self._states > _SMALL_PATTERN and self._seconds < self._states * _SECONDS_PER_STATE

    @cached_property
    def _states(self) -> int:
        return min(written_out(parse(self._pattern).tree), limits.MAX_PATTERN_STATES)

    def row(self, text: str) -> RowScan:
        if self._is_little(len(text)) and self.may_compile():
            self._seen += len(text) + _ROW_COST
            started = time.perf_counter()
            try:
                return row_scan(self._spans(text, _GLANCE_SECONDS))
            except TimeoutError:
                pass
            finally:
                self._seconds += time.perf_counter() - started
        kernel = self.kernel()
        return kernel.row(text) if kernel else row_scan(self.spans(text))

    def tokens(self, text: str) -> list[str]:
        if self._kernel and self._kernel.scanner:
            return self._kernel.scanner.tokens(text)
        starts, ends, _ = self.row(text)
        return [text[start:end] for start, end in zip(starts, ends, strict=True)]

    def kernel_for(self, texts: Strings) -> native.PackingScanner | None:
        """The kernel, unless the pattern has none or this is too little text to build it for."""
        return None if self._is_little(_cost(texts)) else self.kernel()

    def may_match(self, texts: Strings) -> Mask | None:
        """Which texts have the bytes that a match needs, if that is known and rules some out."""
        if (
            not has_kernels()
            or self._is_little(_cost(texts))
            or not (prefilter := self._loaded().prefilter)
        ):
            return None
        chosen = texts.scan(prefilter).counts() > 0
        return None if chosen.all() else chosen

    def column(self, data: Bytes, offsets: Ints) -> ColumnScan:
        texts, in_python = Texts(data, offsets), PythonScanner(self._row_spans)
        if kernel := self.kernel_for(texts):
            return kernel.column(data, offsets)
        if (chosen := self.may_match(texts)) is None:
            return in_python.column(data, offsets)
        found = texts.take(np.flatnonzero(chosen)).scan(in_python)
        # Any other text has no match, and so is one gap.
        is_gap = ~chosen & (texts.starts < texts.ends) & (self._mode == "gaps")
        counts = is_gap.astype(np.int64)
        counts[chosen] = found.counts()
        starts, ends = np.repeat(texts.starts, counts), np.repeat(texts.ends, counts)
        is_found = np.repeat(chosen, counts)
        starts[is_found], ends[is_found] = found.starts, found.ends
        return offsets_from(counts), starts, ends, b""

    def _row_spans(self, text: str) -> list[Span]:
        if not self.may_compile():
            return self.spans(text)
        return list(zip(*self.row(text)[:2], strict=True))

    def column_path(self, run: Callable[[Columns], Columns]) -> ColumnPath:
        """The path of a step whose speed is this pattern's."""
        return ColumnPath(run, self.path, is_compiled=self.may_compile())

    def skips_text(self) -> bool:
        """Whether a kernel with a prefilter is loaded, and gives only the matches."""
        is_filtered = bool(self._kernel and self._kernel.scanner and self._kernel.prefilter)
        return is_filtered and self._mode != "gaps"


def _cost(texts: Strings) -> int:
    return len(texts.data) + _ROW_COST * len(texts)


@lru_cache(maxsize=256)
def _shared(
    pattern: str, mode: Mode, timeout: float | None, groups: tuple[int, ...], _: str
) -> CompiledPattern:
    return CompiledPattern(pattern, mode, timeout, groups)


def compiled_pattern(
    pattern: str, mode: Mode = "matches", timeout: float | None = None, groups: tuple[int, ...] = ()
) -> CompiledPattern:
    """Equal transforms share a matcher, so a copy that a worker unpickles is warm at once."""
    return _shared(pattern, mode, timeout, groups, backend())
