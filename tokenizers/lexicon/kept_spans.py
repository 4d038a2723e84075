"""Finds the spans of a text that must stay whole. Each finder searches what earlier ones left."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Protocol

from wordspan.columns.code_points import bitmap
from wordspan.columns.strings import (
    Bytes,
    ColumnScan,
    Ints,
    RowScan,
    Span,
    Strings,
    Texts,
)
from wordspan.core.errors import InputTypeError, option, refuse_mapping_of_texts, show
from wordspan.core.forking import cached_property
from wordspan.core.imports import np
from wordspan.kernels import native
from wordspan.patterns.presets import PATTERNS

_RUN = r"(?:[^\P{L}\p{Han}]|[\p{M}\p{Nd}\u200c\u200d])"
_PICTURE = r"\p{Extended_Pictographic}\p{GCB=Extend}*+"
# Emoji sequences, and words that are not all ASCII. Those that are, the segmenter itself guards.
RUNS = rf"""(?x)
    \p{{RI}}{{2}} | [\#*0-9] \ufe0f? \u20e3 | {_PICTURE} (?: \u200d {_PICTURE} )*
  | (?: (?<![A-Za-z0-9]) [A-Za-z0-9]++ (?![\0-\x7f]) {_RUN}
      | (?![\0-\x7f]) (?: [^\P{{L}}\p{{Han}}] | \p{{Nd}} ) ) {_RUN}*
"""


class WordFinder:
    """Literal words: the leftmost first, and there the longest.

    With ``keep_runs``, a word does not begin or end inside a run of letters.
    """

    def __init__(self, words: Sequence[str], keep_runs: bool) -> None:
        self._words, self._joining = frozenset(words), None
        self._lengths = sorted(set(map(len, words)), reverse=True)
        if keep_runs:
            from wordspan.patterns.classes import members

            self._joining = bitmap(members(_RUN))

    def _joins(self, text: str, at: int) -> bool:
        bits, pair = self._joining, [ord(c) for c in text[at - 1 : at + 1]] if at else []
        return bits is not None and len(pair) == 2 and all(bits[c >> 3] >> c % 8 & 1 for c in pair)

    def spans(self, text: str) -> list[Span]:
        """The reference."""
        found, start = [], 0
        while start < len(text):
            ends = (start + length for length in self._lengths if start + length <= len(text))
            ends = (e for e in ends if text[start:e] in self._words and not self._joins(text, e))
            if end := 0 if self._joins(text, start) else next(ends, 0):
                found.append((start, end))
            start = end or start + 1
        return found

    @cached_property
    def _kernel(self) -> native.WordFinder:
        return native.WordFinder([list(self._words)], self._joining)

    def row(self, text: str) -> RowScan:
        return self._kernel.row(text)

    def column(self, data: Bytes, offsets: Ints) -> ColumnScan:
        return self._kernel.column(data, offsets)


_KEEP_PATTERN_SECONDS = 10.0


class Finder(Protocol):
    def spans(self, text: str) -> list[Span]: ...

    def row(self, text: str) -> RowScan: ...

    def column(self, data: Bytes, offsets: Ints) -> ColumnScan: ...


def checked_patterns(patterns: Iterable[str]) -> tuple[str, ...]:
    if isinstance(patterns, str) or not isinstance(patterns, Iterable):
        raise InputTypeError(
            option("keep_patterns") + f" is {show(patterns)}; pass a list of patterns."
        )
    refuse_mapping_of_texts("keep_patterns", patterns)
    if not (patterns := sorted(patterns, key=str) if isinstance(patterns, set) else list(patterns)):
        return ()
    from wordspan.patterns.regex_module import checked_pattern

    return tuple(checked_pattern("keep_patterns", pattern) for pattern in patterns)


def pattern_finder(pattern: str) -> Finder:
    from wordspan.patterns.compiled import compiled_pattern

    return compiled_pattern(pattern, "matches", _KEEP_PATTERN_SECONDS)


def pattern_finders(patterns: Sequence[str]) -> list[Finder]:
    """For the user's own patterns, and then for those that go by a name."""
    own = [pattern for pattern in patterns if pattern not in PATTERNS]
    presets = [pattern for name, pattern in PATTERNS.items() if name in patterns]
    return [pattern_finder(pattern) for pattern in own + presets]


def slow_patterns(finders: Sequence[Finder]) -> str:
    """What ``explain()`` says of the patterns that have no kernel."""
    patterns = (
        finder for finder in finders if hasattr(finder, "kernel") and hasattr(finder, "path")
    )
    return "".join(f"; a kept pattern on {p.path()}" for p in patterns if not p.kernel())


def kept_spans(text: str, finders: Sequence[Finder], *, on_kernels: bool) -> list[Span]:
    if not finders or not text:
        return []
    finder, kept, at = finders[0], [], 0
    spans = zip(*finder.row(text)[:2], strict=True) if on_kernels else finder.spans(text)
    for start, end in [*spans, (len(text), len(text))]:
        before = kept_spans(text[at:start], finders[1:], on_kernels=on_kernels)
        kept += [*((at + first, at + last) for first, last in before), (start, end)]
        at = end
    return kept[:-1]


def kept_and_rest(texts: Texts, finders: Sequence[Finder]) -> tuple[Strings, Strings]:
    """As ``kept_spans``, on a column, with the spans between them, which may be empty."""
    rest: Strings = texts
    kept = Strings(texts.data, texts.offsets[:0], texts.offsets[:0])
    for finder in finders:
        if len((found := rest.scan(finder)).starts):
            rest = Strings(
                texts.data, merged(rest.starts, found.ends), merged(rest.ends, found.starts)
            )
            kept = Strings(
                texts.data, merged(kept.starts, found.starts), merged(kept.ends, found.ends)
            )
    return kept, rest


def merged(*sorted_edges: Ints) -> Ints:
    """Where no spans overlap, their starts and their ends sort alike, and so stay in pairs."""
    return np.sort(np.concatenate(sorted_edges), kind="stable")
