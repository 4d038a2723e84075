"""Following one row's tokens back to the text that the caller passed."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple


class Source(NamedTuple):
    """Where a text or a token came from, and each of its characters where that is known."""

    start: int
    end: int
    starts: Sequence[int] = ()
    ends: Sequence[int] = ()

    @classmethod
    def of(cls, text: str, unit: str) -> "Source":
        edges = byte_edges(text) if unit == "byte" else range(len(text) + 1)
        return cls(0, edges[-1], edges[:-1], edges[1:])

    def whole(self) -> "Source":
        """For a token whose characters no longer line up with the source's."""
        return Source(self.start, self.end)

    def slice(self, start: int, end: int) -> "Source":
        """The source of the characters from ``start`` to ``end``."""
        if not self.starts:
            return self
        if start == end:
            place = self.starts[start] if start < len(self.starts) else self.end
            return Source(place, place)
        starts, ends = self.starts[start:end], self.ends[start:end]
        return Source(starts[0], ends[-1], starts, ends)


class Traced(NamedTuple):
    """A text with its ``Source``, or a list of tokens with a list of them."""

    value: Any
    source: Any


def byte_edges(text: str) -> Sequence[int]:
    """The UTF-8 position of each character, and of the end."""
    if text.isascii():
        return range(len(text) + 1)
    sizes = (1 + (c > "\x7f") + (c > "\u07ff") + (c > "\uffff") for c in text)
    return list(accumulate(sizes, initial=0))
