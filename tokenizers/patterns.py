"""Tokenizers that a regular expression defines."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from wordspan.automata.matcher import Matcher, matcher_for
from wordspan.automata.patterns import checked_pattern, checked_timeout
from wordspan.core.errors import OptionError
from wordspan.core.scanning import Row, Scanner, row_of
from wordspan.core.tokenizer import KernelTokenizer, Span


class KeptDelimiters:
    """The pieces between delimiters, and the delimiters that match a second pattern whole."""

    def __init__(self, delimiter: str, keep: str, timeout: float | None) -> None:
        self._pieces = matcher_for(delimiter, "gaps", timeout)
        self._delimiters = matcher_for(delimiter, "matches", timeout)
        self._keep = matcher_for(keep, "whole", timeout)

    def spans(self, text: str) -> list[Span]:
        kept = [(s, e) for s, e in self._delimiters.spans(text) if self._keep.spans(text[s:e])]
        return sorted(self._pieces.spans(text) + kept)

    def row(self, text: str) -> Row:
        pieces, delimiters = (
            zip(*matcher.row(text)[:2], strict=True) for matcher in (self._pieces, self._delimiters)
        )
        return row_of(
            sorted([*pieces, *((s, e) for s, e in delimiters if self._keep.tokens(text[s:e]))])
        )

    def tokens(self, text: str) -> list[str]:
        return [text[start:end] for start, end in zip(*self.row(text)[:2], strict=True)]

    def column(self, data: Any, offsets: Any) -> tuple[Any, ...]:
        import numpy as np

        from wordspan.core.columns import Texts

        texts = Texts(data, offsets)
        pieces, delimiters = texts.scan(self._pieces), texts.scan(self._delimiters)
        kept = delimiters.keep(delimiters.items.gather().scan(self._keep).lengths() > 0)
        # Spans never overlap, so starts and ends sort alike.
        starts = np.sort(np.concatenate([pieces.items.starts, kept.items.starts]), kind="stable")
        ends = np.sort(np.concatenate([pieces.items.ends, kept.items.ends]), kind="stable")
        return pieces.rows + kept.rows, starts, ends, b""

    def may_compile(self) -> bool:
        return self._pieces.may_compile() and self._keep.may_compile()

    def path(self) -> str:
        return (self._keep if self._pieces.kernel() else self._pieces).path()


class PatternTokenizer(KernelTokenizer):
    def _make_matcher(self) -> Matcher | KeptDelimiters:
        raise NotImplementedError

    @cached_property
    def _matcher(self) -> Matcher | KeptDelimiters:
        return self._make_matcher()

    def spans(self, text: str) -> list[Span]:
        return self._matcher.spans(text)

    def _make_scanner(self) -> Scanner:
        return self._matcher

    def _last_column(self, piece: Any) -> Any:
        from wordspan.core.columns import Texts

        if not isinstance(self._matcher, Matcher):
            return self._column(piece)
        texts = Texts.of(piece)
        return texts.scan_to_arrow(self._matcher.kernel_for(texts.data, texts.offsets))

    def _is_columnar(self) -> bool:
        return self._matcher.may_compile()

    def _path(self) -> str:
        return self._matcher.path()


@dataclass(frozen=True, kw_only=True)
class RegexTokenizer(PatternTokenizer):
    r"""The non-empty matches of ``pattern``, or the pieces between those of ``delim_pattern``.

    A delimiter that ``keep_delim_pattern`` matches whole is a token too. ``timeout`` is in
    seconds per row, for patterns that cannot run on the kernel.

    >>> RegexTokenizer(pattern=r"\w+")("tide, 7:45")
    ['tide', '7', '45']
    >>> RegexTokenizer(delim_pattern=r"[,:]|\s+", keep_delim_pattern=":")("tide, 7:45")
    ['tide', '7', ':', '45']
    """

    pattern: str | None = None
    delim_pattern: str | None = None
    keep_delim_pattern: str | None = None
    timeout: float | None = 10.0

    def __post_init__(self) -> None:
        self._set(
            timeout=checked_timeout(self.timeout),
            keep_delim_pattern=self.keep_delim_pattern or None,
        )
        if (self.pattern is None) == (self.delim_pattern is None):
            raise OptionError(
                "pass either pattern=, to match the tokens, or delim_pattern=, to match what "
                "lies between them."
            )
        if self.keep_delim_pattern and self.delim_pattern is None:
            raise OptionError("keep_delim_pattern= chooses among delimiters; pass delim_pattern=.")
        for option in ("pattern", "delim_pattern", "keep_delim_pattern"):
            if getattr(self, option) is not None:
                self._set(**{option: checked_pattern(option, getattr(self, option))})

    def _make_matcher(self) -> Matcher | KeptDelimiters:
        if self.delim_pattern is None:
            return matcher_for(self.pattern or "", "matches", self.timeout)
        if self.keep_delim_pattern is None:
            return matcher_for(self.delim_pattern, "gaps", self.timeout)
        return KeptDelimiters(self.delim_pattern, self.keep_delim_pattern, self.timeout)
