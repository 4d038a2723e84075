"""The stretches of a text that must stay whole. Each finder searches what the earlier ones left."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Protocol

from wordspan.core.errors import InputTypeError, option, refuse_mapping_of_texts, show
from wordspan.core.strings import Bytes, ColumnScan, Ints, RowScan, Span, Strings, Texts
from wordspan.core.support.lazy import np
from wordspan.tokenizers.lexicon.finders import PRESETS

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
    from wordspan.automata.regex_module import checked_pattern

    return tuple(checked_pattern("keep_patterns", pattern) for pattern in patterns)


def pattern_finder(pattern: str) -> Finder:
    from wordspan.automata.matcher import matcher_for

    return matcher_for(pattern, "matches", _KEEP_PATTERN_SECONDS)


def pattern_finders(patterns: Sequence[str]) -> list[Finder]:
    """For the user's own patterns, and then for those that go by a name."""
    own = [pattern for pattern in patterns if pattern not in PRESETS]
    presets = [pattern for name, pattern in PRESETS.items() if name in patterns]
    return [pattern_finder(pattern) for pattern in own + presets]


def slow_patterns(finders: Sequence[Finder]) -> str:
    """What ``explain()`` says of the patterns that have no kernel."""
    paths = (finder.path() for finder in finders if hasattr(finder, "path"))
    return "".join(f"; a kept pattern on {path}" for path in paths if "regex" in path)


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
    """As ``kept_spans``, on a column, with the stretches between them, which may be empty."""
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
