"""The way back from an edited text to the caller's text.

An alignment is a sparse map. It cuts the edited text into segments, and segment ``k`` begins at
``edges[k]``. If ``lasts[k]`` is ``COPIED``, the segment matches the caller's text place by place
from ``firsts[k]`` on. Otherwise each of its places comes from all of ``firsts[k]:lasts[k]``.

A step that edits text says which ``Part``s the new text is made of, and gets the new map. So there
is always just one, however many steps have run. ``Alignment`` counts the characters of one row and
is the reference; ``ColumnAlignment`` counts the bytes of a whole chunk.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import NamedTuple, TypeAlias

from wordspan.columns.strings import Ints, Span, as_ints, offsets_from
from wordspan.core.imports import np, pa
from wordspan.kernels import native

COPIED = -2  # as in kernels/base/layout.h
NOWHERE = (-1, -1)  # the span of a token that was added

# The old text from a start to an end, and the size of what takes its place, or COPIED.
Part = tuple[int, int, int]
Spans: TypeAlias = "tuple[Ints, Ints]"


class Alignment(NamedTuple):
    edges: Sequence[int] = (0,)
    firsts: Sequence[int] = (0,)
    lasts: Sequence[int] = (COPIED,)

    def locate(self, start: int, end: int) -> Span:
        """Where the characters from ``start`` to ``end``, at least one, came from."""
        edges, firsts, lasts = self
        head, tail = bisect_right(edges, start) - 1, bisect_right(edges, end - 1) - 1
        return (
            firsts[head] + (start - edges[head] if lasts[head] == COPIED else 0),
            firsts[tail] + end - edges[tail] if lasts[tail] == COPIED else lasts[tail],
        )

    def place(self, start: int, end: int, bounds: Span) -> Span:
        """As ``locate``, for any span of the text that lies at ``bounds`` and is not empty.

        An empty span clings to the character before it. It has no width, unless it parts two
        characters that came from the same one.
        """
        if start < end:
            return self.locate(start, end)
        after, before = self.locate(min(start, bounds[1] - 1), max(start, bounds[0] + 1))
        if start == bounds[0]:
            return after, after
        return (before if start == bounds[1] else min(before, after)), before

    def edited(self, parts: Iterable[Part], bounds: Span) -> Alignment:
        """The map of a new text, made of these parts of the text that lies at ``bounds``."""
        segments, size_so_far = [], 0
        for start, end, size in parts:
            start, end = start + bounds[0], end + bounds[0]
            if size > 0:
                segments.append((size_so_far, *self.place(start, end, bounds)))
            elif size == COPIED and start < end:
                for k in range(
                    bisect_right(self.edges, start) - 1, bisect_right(self.edges, end - 1)
                ):
                    edge, last = max(start, self.edges[k]), self.lasts[k]
                    first = self.firsts[k] + (edge - self.edges[k] if last == COPIED else 0)
                    segments.append((size_so_far + edge - start, first, last))
            size_so_far += end - start if size == COPIED else size
        return Alignment(*zip(*segments, strict=True))

    def parts(self, size: int) -> list[Part]:
        """The parts that made a text of this size from the caller's."""
        sizes = (end - edge for edge, end in zip(self.edges, [*self.edges[1:], size], strict=True))
        return [
            (first, first + size, COPIED) if last == COPIED else (first, last, size)
            for first, last, size in zip(self.firsts, self.lasts, sizes, strict=True)
        ]


UNCHANGED = Alignment()


class ColumnAlignment(NamedTuple):
    edges: Ints
    firsts: Ints
    lasts: Ints

    @staticmethod
    def unchanged() -> ColumnAlignment:
        return ColumnAlignment(*(np.array(values, np.int32) for values in UNCHANGED))

    def _is_unchanged(self) -> bool:
        return len(self.edges) == 1 and (self.firsts[0], self.lasts[0]) == (0, COPIED)

    def locate(self, starts: Ints, ends: Ints) -> Spans:
        if self._is_unchanged():
            return starts, ends
        firsts, lasts = native.locate(*self, starts, ends, pa.allocate_buffer)
        return as_ints(firsts), as_ints(lasts)

    def place_between(self, places: Ints, bounds: Spans) -> Spans:
        """What ``Alignment.place`` gives for empty spans."""
        low, high = bounds
        after, before = self.locate(np.minimum(places, high - 1), np.maximum(places, low + 1))
        before = np.where(places == low, after, before)
        return np.where(places == high, before, np.minimum(before, after)), before

    def edited(self, starts: Ints, ends: Ints, sizes: Ints, places: Spans) -> ColumnAlignment:
        """The map of a new buffer. ``places`` are the origins of the parts that are not copied."""
        if self._is_unchanged() and len(sizes):
            is_copied, (firsts, lasts) = sizes == COPIED, places
            edges = offsets_from(np.where(is_copied, ends - starts, sizes))[:-1]
            lasts = np.where(is_copied, np.int32(COPIED), lasts)
            return ColumnAlignment(edges, np.where(is_copied, starts, firsts), lasts)
        copies = native.copy_segments(*self, starts, ends, sizes, *places, pa.allocate_buffer)
        return ColumnAlignment(*map(as_ints, copies))

    def followed_by_additions(self, size: int) -> ColumnAlignment:
        """For a buffer that goes on, after ``size`` bytes, with text that came from nowhere."""
        added = np.array([size, *NOWHERE], np.int32)
        return ColumnAlignment(*map(np.append, self, added))


def byte_edges(text: str) -> Sequence[int]:
    """The UTF-8 position of each character, and of the end."""
    if text.isascii():
        return range(len(text) + 1)
    sizes = (1 + (c > "\x7f") + (c > "\u07ff") + (c > "\uffff") for c in text)
    return list(accumulate(sizes, initial=0))
