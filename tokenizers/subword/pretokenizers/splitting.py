"""The pre-tokenizer that cuts a text at the matches of a pattern, and edits nothing."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from wordspan.columns.items import Item
from wordspan.columns.lists import Column, Lists
from wordspan.columns.strings import Found, Ints, Mask, Span, Strings
from wordspan.core.backend import has_kernels
from wordspan.core.forking import cached_property
from wordspan.core.imports import np
from wordspan.kernels import native
from wordspan.patterns.compiled import CompiledPattern, compiled_pattern
from wordspan.tokenizers.subword.pretokenizers.known_patterns import splitter_for

# Whether two neighbouring spans are one word, given which of them are delimiters.
# Each rule takes two booleans, or two masks.
JOINS: dict[str, Callable[[Any, Any], Any]] = {
    "Contiguous": lambda left, right: left == right,
    "MergedWithPrevious": lambda left, right: left < right,
    "MergedWithNext": lambda left, right: left > right,
}
BEHAVIORS = ("Removed", "Isolated", *JOINS)


def slow_path_of(matcher: CompiledPattern) -> str:
    return "" if matcher.kernel() else matcher.path()


class Split:
    """The matches are the delimiters; with ``invert``, the gaps between them are.

    The pattern must not match an empty string.
    """

    is_byte_level = False

    def __init__(self, pattern: str, behavior: str, invert: bool = False) -> None:
        self._keeps_both = behavior != "Removed"
        self._joins, self._invert = JOINS.get(behavior), invert
        self._pattern = pattern

    @cached_property
    def _matcher(self) -> CompiledPattern:
        gives_matches = self._keeps_both or self._invert
        return compiled_pattern(self._pattern, "matches" if gives_matches else "gaps")

    @cached_property
    def splitter(self) -> native.WordSplitter | None:
        """A quicker kernel than the automaton, if the words are the matches of a known pattern."""
        are_matches = not self._joins and (self._keeps_both or self._invert)
        return splitter_for(self._pattern) if are_matches and has_kernels() else None

    def words(self, text: str, is_first: bool) -> list[str]:
        if self.splitter:
            return self.splitter.tokens(text)
        if not self._joins:
            words = self._matcher.tokens(text)
            if not self._keeps_both or len("".join(words)) == len(text):
                return words
        matches = list(zip(*self._matcher.row(text)[:2], strict=True))
        return [text[start:end] for start, end in self._spans(matches, len(text))]

    def items(self, text: Item, is_first: bool) -> list[Item]:
        spans = self._spans(self._matcher.spans(text.value), len(text.value))
        return [text.slice(start, end) for start, end in spans]

    def _spans(self, matches: list[Span], size: int) -> list[Span]:
        if not self._keeps_both:
            return matches
        edges = [0, *(edge for match in matches for edge in match), size]
        spans: list[Span] = []
        was_delimiter = False
        for n in range(len(edges) - 1):  # gaps and matches take turns
            start, end, is_delimiter = edges[n], edges[n + 1], n % 2 != self._invert
            if start < end:
                if spans and self._joins and self._joins(was_delimiter, is_delimiter):
                    start = spans.pop()[0]
                spans.append((start, end))
                was_delimiter = is_delimiter
        return spans

    def column(self, texts: Column, is_first: Mask) -> Column:
        strings = texts.strings
        found = strings.scan(self.splitter or self._matcher)
        if self._joins or (self._keeps_both and _size(found) != _size(strings)):
            found, is_match = _with_gaps(strings, found)
            if self._joins and len(is_match):
                is_delimiter = is_match != self._invert
                found = _joined(found, self._joins(is_delimiter[:-1], is_delimiter[1:]))
        return Column(Lists(found.rows, Column(strings.at(found), alignment=texts.alignment)))

    def slow_path(self) -> str:
        return "" if self.splitter else slow_path_of(self._matcher)


def matches_of(pattern: str) -> Split:
    """The words are the matches."""
    return Split(pattern, "Removed", invert=True)


def _size(spans: Found | Strings) -> int:
    """The bytes in all. Sums that wrap around are quicker, and their difference is still right."""
    return (int(spans.ends.sum(dtype=np.int32)) - int(spans.starts.sum(dtype=np.int32))) % 2**32


def _with_gaps(texts: Strings, matches: Found) -> tuple[Found, Mask]:
    """The matches and the gaps in order, and which are matches."""
    # A text gets a gap before each match and one at its end. Empty ones are dropped afterwards.
    numbers = np.arange(len(texts) + 1, dtype=np.int32)
    rows: Ints = 2 * matches.rows + numbers
    places = 2 * np.arange(len(matches.starts)) + np.repeat(numbers[:-1], matches.counts()) + 1
    starts, ends = np.empty((2, rows[-1]), np.int32)
    starts[rows[:-1]], starts[places], starts[places + 1] = texts.starts, *matches[1:3]
    ends[:-1] = starts[1:]
    ends[rows[1:] - 1] = texts.ends
    is_match, is_kept = np.zeros(len(starts), np.bool_), starts < ends
    is_match[places] = True
    return Found(rows, starts, ends, rows[:0]).keep(is_kept), is_match[is_kept]


def _joined(found: Found, joins_next: Mask) -> Found:
    is_edge = np.ones(len(found.starts) + 1, np.bool_)
    is_edge[1:-1] = ~joins_next
    is_edge[found.rows] = True
    return found.keep(is_edge[:-1])._replace(ends=found.ends[is_edge[1:]])
