"""Putting neighbouring tokens together."""

from collections.abc import Iterable, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from typing import Literal

from wordspan.columns.items import Item, covering
from wordspan.columns.lists import Column, Lists
from wordspan.columns.strings import (
    offsets_from,
    ranges,
)
from wordspan.core.base_transform import Transform
from wordspan.core.errors import (
    InputTypeError,
    OptionError,
    check_choice,
    check_count,
    check_flag,
    option,
    show,
)
from wordspan.core.imports import np
from wordspan.core.limits import MAX_ROW_BYTES, MAX_ROW_ITEMS
from wordspan.core.plan import Mismatch, Plan, Request, innermost, kernel
from wordspan.core.rows import Cell, to_plain
from wordspan.core.values import set_options
from wordspan.transforms.sequences import filling
from wordspan.transforms.sequences.plans import (
    ARRAYS,
    as_list,
    as_tokens,
    check_text,
    list_plan,
    on_lists,
)

_NO_LISTS = "cannot slide along the last axis of lists. Pass axis=0, or wrap it in Each(...)."


def _windows(items: list[Cell], width: int) -> Iterator[list[Cell]]:
    return (items[start : start + width] for start in range(len(items) - width + 1))


def _joined_items(tokens: list[Item], separator: str) -> Item:
    """One token that covers these. Their tags are joined as they are."""
    text = separator.join([token.value for token in tokens])
    tag = separator.join([token.tag for token in tokens])
    return Item(text, covering([token.span for token in tokens]), tag)


def _joined_lists(lists: Lists, separator: str) -> Column:
    tokens = lists.items
    tags = None if tokens.tags is None else tokens.tags.join(lists.rows, separator)
    return Column(tokens.strings.join(lists.rows, separator), Column(lists).extent(), tags)


def _check_pad(name: str, pad: Cell) -> tuple[str, int]:
    if not isinstance(pad, list | tuple) or len(pad) != 2:
        raise InputTypeError(
            option(name) + f" is {show(pad)}; pass (token, count), such as ('<s>', 1)."
        )
    return check_text(f"{name}'s token", pad[0]), check_count(f"{name}'s count", pad[1], 0)


@dataclass(frozen=True)
class Ngram(Transform):
    """Each run of ``n`` tokens as one string, size by size. A pad is (token, count).

    Args:
        n: A size, or several.
        left_pad: A token, and how many of it stand before the row; at most ``n - 1`` are used.
        right_pad: The same, after the row.
        separator: What stands between the tokens of an n-gram.

    Returns:
        A transform of a list of tokens. An n-gram's span covers its real tokens.

    Example:
        >>> import wordspan as ws
        >>> ws.Ngram([1, 2])(["to", "be"])
        ['to', 'be', 'to be']
    """

    n: int | Iterable[int]
    left_pad: tuple[str, int] = ("", 0)
    right_pad: tuple[str, int] = ("", 0)
    separator: str = " "

    def __post_init__(self) -> None:
        given = to_plain(self.n)
        sizes = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        set_options(
            self,
            n=tuple(check_count("n", size) for size in sizes),
            left_pad=_check_pad("left_pad", self.left_pad),
            right_pad=_check_pad("right_pad", self.right_pad),
            separator=check_text("separator", self.separator),
        )
        if not self.n:
            raise OptionError("n is empty; give at least one size, such as [1, 2].")
        for size, before, after in self.__shapes():
            # Padding makes n-grams even of an empty row.
            if max(before + after, (before + after - size + 1) * size) > MAX_ROW_ITEMS:
                raise OptionError(
                    option("n") + f" is {show(size)}, and its padding alone makes more than the "
                    f"{MAX_ROW_ITEMS:,} tokens that a row holds. Pad less."
                )

    def __shapes(self) -> list[tuple[int, int, int]]:
        """Each size with its left and right pad counts, which stay below it."""
        assert isinstance(self.n, tuple)
        return [(n, min(self.left_pad[1], n - 1), min(self.right_pad[1], n - 1)) for n in self.n]

    def __runs(self, items: list[Cell], left: Cell, right: Cell) -> Iterator[list[Cell]]:
        for size, before, after in self.__shapes():
            yield from _windows([left] * before + items + [right] * after, size)

    def apply(self, tokens: list[str]) -> list[str]:
        grams: list[str] = on_lists(self.__grams)(tokens)
        return grams

    def __grams(self, tokens: Cell) -> list[str]:
        runs = self.__runs(as_tokens(tokens, self), self.left_pad[0], self.right_pad[0])
        return list(map(self.separator.join, runs))

    def __wordspan_plan__(self, request: Request) -> Plan:
        def items(tokens: list[Item]) -> list[Item]:
            runs = self.__runs(tokens, Item(self.left_pad[0]), Item(self.right_pad[0]))
            return [_joined_items(run, self.separator) for run in runs]

        kind = request.expect("string", 1)
        return list_plan(kind, kind._replace(item="string"), self.__grams, items, self.__of_lists)

    def __of_lists(self, lists: Lists) -> Lists:
        sizes, before, after = np.array([[*map(filling.wide, s)] for s in self.__shapes()]).T
        lengths, tokens = lists.lengths(), lists.items
        # These have an entry for each list and size, the next ones for each n-gram.
        counts = np.maximum(lengths[:, None] + before + after - sizes + 1, 0).ravel()
        groups = offsets_from(counts)
        firsts = ranges((lists.rows[:-1, None] - before).ravel(), groups)
        grams = offsets_from(np.repeat(np.tile(sizes, len(lengths)), counts))
        chosen, rows = ranges(firsts, grams), groups[:: len(sizes)].copy()
        if before.any() or after.any():
            per_list = np.diff(grams.take(rows))
            is_left = chosen < np.repeat(lists.rows[:-1], per_list)
            is_right = chosen >= np.repeat(lists.rows[1:], per_list)
            chosen = np.select([is_left, is_right], [len(tokens), len(tokens) + 1], chosen)
            tokens = filling.followed_by(tokens, [self.left_pad[0], self.right_pad[0]])
        return Lists(rows, _joined_lists(Lists(grams, tokens.take(chosen)), self.separator))


@dataclass(frozen=True)
class SlidingWindow(Transform):
    """Each run of ``width`` items as a list. A shorter row has none, unless ``keep_tail`` is set.

    Args:
        width: The number of items in a window.
        axis: 0 slides along the row's own list. On a flat row, -1 means the same.
        stride: How many items lie between the starts of two windows.
        keep_tail: Go on until a window reaches the end of the row. That one may be shorter.

    Returns:
        A transform from a list to a list of windows. Each has one span, which covers its tokens.

    Example:
        >>> import wordspan as ws
        >>> ws.SlidingWindow(2)([1, 2, 3])
        [[1, 2], [2, 3]]
        >>> ws.SlidingWindow(3, stride=2, keep_tail=True)([1, 2, 3, 4])
        [[1, 2, 3], [3, 4]]
    """

    width: int
    axis: Literal[0, -1] = 0
    _: KW_ONLY
    stride: int = 1
    keep_tail: bool = False

    def __post_init__(self) -> None:
        check_choice("axis", self.axis, (0, -1))
        check_flag("keep_tail", self.keep_tail)
        width, stride = check_count("width", self.width), check_count("stride", self.stride)
        set_options(self, width=width, axis=int(self.axis), stride=stride)

    def __windows(self, items: list[Cell]) -> list[list[Cell]]:
        end = len(items) - self.width + 1
        if self.keep_tail:  # the last is the first to reach the end, but is never empty
            end = min(max(end, 1) + self.stride - 1, len(items))
        return [items[start : start + self.width] for start in range(0, end, self.stride)]

    def apply(self, items: list[Cell]) -> list[list[Cell]]:
        windows = self.__windows(items := as_list(items, self))
        if items and isinstance(items[0], list):
            if self.axis:
                raise InputTypeError(f"SlidingWindow got the lists {show(items)}, but {_NO_LISTS}")
            return [as_list(window, self) for window in windows]  # windows share no inner list
        return windows

    def __wordspan_plan__(self, request: Request) -> Plan:
        kind = request.expect("any", 1)
        if self.axis and kind.depth > 1:
            raise Mismatch(_NO_LISTS)

        def item(row: Item) -> Item:
            windows = [Item(window) for window in self.__windows(row.value)]
            inside = kind.inner().listed()
            return row.holding([window._replace(span=window.extent(inside)) for window in windows])

        output = kind.inner().listed("window").listed(kind.levels[0])
        return Plan((output,), self.apply, kernel(ARRAYS, self.__of_column), item)

    def __of_column(self, column: Column) -> Column:
        lists, (width, stride) = (
            column.lists,
            (min(n, MAX_ROW_BYTES) for n in (self.width, self.stride)),
        )
        lengths = lists.lengths().astype(np.int64)
        ends = lengths - width + 1
        if self.keep_tail:
            ends = np.minimum(np.maximum(ends, 1) + stride - 1, lengths)
        counts = np.maximum(-(-ends // stride), 0)
        rows = offsets_from(counts)
        skipped = ranges(np.zeros(len(counts)), rows) * stride
        sizes = np.minimum(np.repeat(lengths, counts) - skipped, width)
        windows = Column(lists.runs(np.repeat(lists.rows[:-1], counts) + skipped, sizes))
        return column.holding(Lists(rows, replace(windows, spans=windows.extent())))


@dataclass(frozen=True)
class Join(Transform):
    """A row's tokens as one text.

    Args:
        separator: What stands between two tokens.

    Returns:
        A transform of a list of tokens, or of each innermost list.

    Example:
        >>> import wordspan as ws
        >>> ws.Join("/")(["to", "be"])
        'to/be'
    """

    separator: str = " "

    def __post_init__(self) -> None:
        set_options(self, separator=check_text("separator", self.separator))

    def apply(self, tokens: list[str]) -> str:
        text: str = on_lists(self.__text)(tokens)
        return text

    def __text(self, tokens: Cell) -> str:
        return self.separator.join(as_tokens(tokens, self))

    def __wordspan_plan__(self, request: Request) -> Plan:
        kind = request.expect("string", 1)
        return innermost(
            kind,
            1,
            kind._replace(item="string", levels=kind.levels[:-1]),
            on_lists(self.__text, kind.depth),
            lambda row: _joined_items(row.value, self.separator),
            kernel(ARRAYS, lambda column: _joined_lists(column.lists, self.separator)),
        )
