"""Tokenizers that a regular expression defines."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Protocol

import regex

from wordspan.columns.lists import Column, Columns
from wordspan.columns.strings import (
    Bytes,
    ColumnScan,
    Ints,
    RowScan,
    Scanner,
    Span,
    Strings,
    Texts,
    row_scan,
)
from wordspan.core.errors import OptionError, check_choice, check_count, keyword, option
from wordspan.core.forking import cached_property
from wordspan.core.imports import np
from wordspan.core.plan import ColumnPath, Plan, Request, on_one
from wordspan.core.tokenizer import (
    Tokenizer,
    scan_and_copy,
    scan_column,
    scanning_plan,
)
from wordspan.core.values import set_options
from wordspan.kernels import native
from wordspan.patterns.compiled import CompiledPattern, compiled_pattern
from wordspan.patterns.regex_module import checked_pattern, checked_timeout


class PatternScanner(Scanner, Protocol):
    """One pattern at work, or several put together."""

    def spans(self, text: str) -> list[Span]:
        """The reference."""

    def column_path(self, run: Callable[[Columns], Columns]) -> ColumnPath: ...

    def kernel_for(self, texts: Strings) -> native.PackingScanner | None:
        """The one kernel that does all the work on these texts, if there is one."""


class KeptDelimiters:
    """The gaps between delimiters, and the delimiters that match a second pattern whole."""

    def __init__(self, delimiter: str, keep: str, timeout: float | None) -> None:
        self._gaps = compiled_pattern(delimiter, "gaps", timeout)
        self._delimiters = compiled_pattern(delimiter, "matches", timeout)
        self._keep = compiled_pattern(keep, "whole", timeout)

    def spans(self, text: str) -> list[Span]:
        kept = [(s, e) for s, e in self._delimiters.spans(text) if self._keep.spans(text[s:e])]
        return sorted(self._gaps.spans(text) + kept)

    def row(self, text: str) -> RowScan:
        gaps, delimiters = (
            zip(*matcher.row(text)[:2], strict=True) for matcher in (self._gaps, self._delimiters)
        )
        return row_scan(
            sorted([*gaps, *((s, e) for s, e in delimiters if self._keep.tokens(text[s:e]))])
        )

    def tokens(self, text: str) -> list[str]:
        return [text[start:end] for start, end in zip(*self.row(text)[:2], strict=True)]

    def column(self, data: Bytes, offsets: Ints) -> ColumnScan:
        texts = Texts(data, offsets)
        gaps, delimiters = texts.scan(self._gaps), texts.scan(self._delimiters)
        kept = delimiters.keep(texts.at(delimiters).scan(self._keep).counts() > 0)
        # Spans never overlap, so starts and ends sort alike.
        starts = np.sort(np.concatenate([gaps.starts, kept.starts]), kind="stable")
        ends = np.sort(np.concatenate([gaps.ends, kept.ends]), kind="stable")
        return gaps.rows + kept.rows, starts, ends, b""

    def kernel_for(self, texts: Strings) -> None:
        return None

    def column_path(self, run: Callable[[Columns], Columns]) -> ColumnPath:
        def describe() -> str:
            return (self._keep if self._gaps.kernel() else self._gaps).path()

        return ColumnPath(
            run, describe, is_compiled=self._gaps.may_compile() and self._keep.may_compile()
        )


class GroupScanner:
    """One group of each match, where it is not empty."""

    def __init__(self, pattern: str, group: int, timeout: float | None) -> None:
        self._pairs = compiled_pattern(pattern, "groups", timeout, (group,))  # a match, its group

    def spans(self, text: str) -> list[Span]:
        return [(start, end) for start, end in self._pairs.spans(text)[1::2] if start < end]

    def row(self, text: str) -> RowScan:
        starts, ends, _ = self._pairs.row(text)
        return row_scan([(s, e) for s, e in zip(starts[1::2], ends[1::2], strict=True) if s < e])

    def tokens(self, text: str) -> list[str]:
        return [text[start:end] for start, end in zip(*self.row(text)[:2], strict=True)]

    def column(self, data: Bytes, offsets: Ints) -> ColumnScan:
        pairs = Texts(data, offsets).scan(self._pairs)
        is_kept = pairs.starts < pairs.ends
        is_kept[::2] = False
        return pairs.keep(is_kept)

    def kernel_for(self, texts: Strings) -> None:
        return None

    def column_path(self, run: Callable[[Columns], Columns]) -> ColumnPath:
        return self._pairs.column_path(run)


def pattern_plan(tokenizer: Tokenizer, request: Request, matcher: PatternScanner) -> Plan:
    def copying(texts: Column) -> Column:
        kernel = matcher.kernel_for(texts.strings)
        return scan_and_copy(texts, kernel) if kernel else scan_column(texts, matcher)

    path = matcher.column_path(on_one(lambda texts: scan_column(texts, matcher)))
    if isinstance(matcher, CompiledPattern):
        path = replace(path, skips_text=matcher.skips_text)
    return scanning_plan(
        tokenizer, request, lambda: matcher, replace(path, run_last=on_one(copying))
    )


class PatternTokenizer(Tokenizer):
    """A tokenizer that its pattern defines."""

    def __wordspan_scanner__(self) -> PatternScanner:
        raise NotImplementedError

    @cached_property
    def __matcher(self) -> PatternScanner:
        return self.__wordspan_scanner__()

    def spans(self, text: str) -> list[Span]:
        return self.__matcher.spans(text)

    def __wordspan_plan__(self, request: Request) -> Plan:
        return pattern_plan(self, request, self.__matcher)


@dataclass(frozen=True, kw_only=True)
class RegexTokenizer(PatternTokenizer):
    r"""The non-empty matches of ``pattern``, or the gaps between those of ``delim_pattern``.

    Args:
        pattern: What a token is, as the ``regex`` module reads it.
        delim_pattern: What lies between tokens. Pass this or ``pattern``.
        keep_delim_pattern: A delimiter that this matches whole is a token too.
        timeout: Seconds for each row, for a pattern that cannot run on the kernel.
        group: The token is this group of each match of ``pattern``, by its number or its name.

    Returns:
        A tokenizer, from a text to a list of tokens.

    Example:
        >>> import wordspan as ws
        >>> ws.RegexTokenizer(pattern=r"\w+")("tide, 7:45")
        ['tide', '7', '45']
        >>> ws.RegexTokenizer(delim_pattern=r"[,:]|\s+", keep_delim_pattern=":")("tide, 7:45")
        ['tide', '7', ':', '45']
    """

    pattern: str | None = None
    delim_pattern: str | None = None
    keep_delim_pattern: str | None = None
    timeout: float | None = 10.0
    group: int | str = 0

    def __post_init__(self) -> None:
        set_options(
            self,
            timeout=checked_timeout(self.timeout),
            keep_delim_pattern=self.keep_delim_pattern or None,
        )
        if (self.pattern is None) == (self.delim_pattern is None):
            raise OptionError(
                "pass either "
                + keyword("pattern")
                + ", to match the tokens, or "
                + keyword("delim_pattern")
                + ", to match what lies between them."
            )
        if self.keep_delim_pattern and self.delim_pattern is None:
            raise OptionError(
                keyword("keep_delim_pattern")
                + " chooses among delimiters; pass "
                + keyword("delim_pattern")
                + "."
            )
        for name in ("pattern", "delim_pattern", "keep_delim_pattern"):
            if getattr(self, name) is not None:
                set_options(self, **{name: checked_pattern(name, getattr(self, name))})
        if not isinstance(self.group, str):
            set_options(self, group=check_count("group", self.group, 0))
        if self.group != 0:
            self.__group_number()

    def __group_number(self) -> int:
        if self.pattern is None:
            raise OptionError(
                option("group") + " is a part of a match; pass " + keyword("pattern") + "."
            )
        compiled = regex.compile(self.pattern)
        check_choice("group", self.group, [*range(compiled.groups + 1), *compiled.groupindex])
        return compiled.groupindex[self.group] if isinstance(self.group, str) else self.group

    def __wordspan_scanner__(self) -> PatternScanner:
        if self.pattern is not None and self.group:
            return GroupScanner(self.pattern, self.__group_number(), self.timeout)
        if self.delim_pattern is None:
            return compiled_pattern(self.pattern or "", "matches", self.timeout)
        if self.keep_delim_pattern is None:
            return compiled_pattern(self.delim_pattern, "gaps", self.timeout)
        return KeptDelimiters(self.delim_pattern, self.keep_delim_pattern, self.timeout)
