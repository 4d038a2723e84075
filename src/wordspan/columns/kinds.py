"""The types of rows, known without importing NumPy or pyarrow."""

from typing import Literal, NamedTuple

# What a level of lists is. A window has one span for all of its tokens. A vector stands for a
# single token, so it has that token's span and tag.
Level = Literal["list", "window", "vector"]


def plain_lists(depth: int) -> tuple[Level, ...]:
    level: Level = "list"
    return (level,) * depth


class Kind(NamedTuple):
    """Items of one type inside some levels of lists, outermost first."""

    item: str | None  # "string", or NumPy's name of a number type; None if only the data can tell
    levels: tuple[Level, ...] = ()
    is_open: bool = False  # whether the data may have more levels than these
    tagged: bool = False  # whether each token travels with a tag

    @property
    def depth(self) -> int:
        return len(self.levels)

    def inner(self) -> "Kind":
        """The kind of the outermost list's items."""
        return self._replace(levels=self.levels[1:])

    def listed(self, level: Level = "list") -> "Kind":
        return self._replace(levels=(level, *self.levels))

    def lists_around(self, *stops: Level) -> tuple[Level, ...]:
        """Plain lists, as many as lie around the first level that is one of ``stops``."""
        depth = next((n for n, level in enumerate(self.levels) if n and level in stops), self.depth)
        return plain_lists(depth)

    def __str__(self) -> str:
        items = "items" if self.item is None else "tokens" if self.item == "string" else "numbers"
        if not self.depth:
            return {"items": "one value", "tokens": "a text", "numbers": "a number"}[items]
        return "a list of " + "lists of " * (self.depth - 1) + items


Kinds = tuple[Kind, ...]  # one for each column

UNKNOWN = Kind(None, is_open=True)
TEXT = Kind("string")
TOKENS = TEXT.listed()
IDS = Kind("int32").listed()
