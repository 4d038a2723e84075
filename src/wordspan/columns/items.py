"""One row whose tokens travel with their spans and tags. ``columns.py`` is the same for a chunk."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from wordspan.columns.alignment import NOWHERE, Alignment, Part
from wordspan.columns.kinds import Kind
from wordspan.columns.strings import Span
from wordspan.core.rows import Cell


class Item(NamedTuple):
    """A text, a token or a number, or else a list of items."""

    value: Cell
    span: Span = NOWHERE  # in the caller's text
    tag: str = ""
    # Where each of a string's characters came from, if that is known. Tokens share their text's
    # alignment, so ``at`` says where in that text this one begins.
    alignment: Alignment | None = None
    at: int = 0

    @staticmethod
    def of(value: Cell) -> "Item":
        return Item(list(map(Item.of, value)) if isinstance(value, list | tuple) else value)

    def holding(self, value: Cell) -> "Item":
        """The same span and tag, on a value whose characters do not line up with the old ones."""
        return Item(value, self.span, self.tag)

    def place(self, start: int, end: int) -> Span:
        """Where these characters of this string came from."""
        if self.alignment is None or not self.value:
            return self.span
        return self.alignment.place(self.at + start, self.at + end, self._bounds())

    def edited(self, new: str, parts: Iterable[Part]) -> "Item":
        """This string, rewritten as ``parts`` say. It keeps its span."""
        if self.alignment is None:
            return self.holding(new)
        if not self.value:  # all that there is now stands for all that there once was
            return Item(new, self.span, self.tag, Alignment([0], self.span[:1], self.span[1:]))
        return Item(new, self.span, self.tag, self.alignment.edited(parts, self._bounds()))

    def slice(self, start: int, end: int) -> "Item":
        """These characters of this string, as a token."""
        span = self.place(start, end)
        return Item(self.value[start:end], span, self.tag, self.alignment, self.at + start)

    def _bounds(self) -> Span:
        return self.at, self.at + len(self.value)

    def extent(self, kind: Kind) -> Span:
        """The span; for a plain list, which has none of its own, all that its items cover."""
        if kind.levels[:1] != ("list",):
            return self.span
        return covering([item.extent(kind.inner()) for item in self.value])

    def plain(self) -> Cell:
        is_list = isinstance(self.value, list)
        return [item.plain() for item in self.value] if is_list else self.value

    def collect(self, read: "Callable[[Item], Cell]", depth: int) -> Cell:
        """What ``read`` gives for the items that lie ``depth`` levels down, nested as they are."""
        if self.value is None:
            return None
        if depth <= 1:
            return list(map(read, self.value)) if depth else read(self)
        return [item.collect(read, depth - 1) for item in self.value]


def covering(spans: Sequence[Span]) -> Span:
    # The first token need not start first: jieba's search mode gives overlapping tokens.
    real = [span for span in spans if span != NOWHERE]
    return (min(start for start, _ in real), max(end for _, end in real)) if real else NOWHERE
