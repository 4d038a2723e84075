"""Putting neighbouring tokens together."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from wordspan.core.errors import InputTypeError, OptionError, check_choice, check_count, show
from wordspan.core.kinds import TEXT, TOKENS, Kind, Kinds
from wordspan.core.rows import to_plain
from wordspan.core.tracing import Source, Traced
from wordspan.transforms.sequences import (
    NOWHERE,
    SequenceTransform,
    as_list,
    as_tokens,
    check_text,
)


def _windows(items: list[Any], width: int) -> Iterator[list[Any]]:
    return (items[start : start + width] for start in range(len(items) - width + 1))


def _covering(sources: list[Source]) -> Source:
    # The first token need not start first: jieba's search mode gives overlapping tokens.
    real = [source for source in sources if source.start >= 0]
    return Source(min(s.start for s in real), max(s.end for s in real)) if real else NOWHERE


def _check_pad(option: str, pad: Any) -> tuple[str, int]:
    if not isinstance(pad, list | tuple) or len(pad) != 2:
        raise InputTypeError(f"{option} is {show(pad)}; pass (token, count), such as ('<s>', 1).")
    return check_text(f"{option}'s token", pad[0]), check_count(f"{option}'s count", pad[1], 0)


@dataclass(frozen=True)
class Ngram(SequenceTransform):
    """Each run of ``n`` tokens as one string, size by size. A pad is (token, count).

    >>> Ngram([1, 2])(["to", "be"])
    ['to', 'be', 'to be']
    """

    n: int | Iterable[int]
    left_pad: tuple[str, int] = ("", 0)
    right_pad: tuple[str, int] = ("", 0)
    separator: str = " "

    _tracks: ClassVar[bool] = True

    def __post_init__(self) -> None:
        given = to_plain(self.n)
        sizes = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        self._set(
            n=tuple(check_count("n", size) for size in sizes),
            left_pad=_check_pad("left_pad", self.left_pad),
            right_pad=_check_pad("right_pad", self.right_pad),
            separator=check_text("separator", self.separator),
        )
        if not self.n:
            raise OptionError("n is empty; give at least one size, such as [1, 2].")

    def _shapes(self) -> list[tuple[int, int, int]]:
        """Each size with its left and right pad counts, which stay below it."""
        assert isinstance(self.n, tuple)
        return [(n, min(self.left_pad[1], n - 1), min(self.right_pad[1], n - 1)) for n in self.n]

    def _runs(self, items: list[Any], left: Any, right: Any) -> Iterator[list[Any]]:
        for size, before, after in self._shapes():
            yield from _windows([left] * before + items + [right] * after, size)

    def apply(self, tokens: list[str]) -> list[str]:
        runs = self._runs(as_tokens(tokens, self), self.left_pad[0], self.right_pad[0])
        return list(map(self.separator.join, runs))

    def _trace(self, row: Traced) -> Traced:
        grams = self.apply(row.value)
        return Traced(grams, list(map(_covering, self._runs(row.source, NOWHERE, NOWHERE))))

    def _outputs(self, *inputs: Kind | None) -> Kinds:
        return (TOKENS,)

    def _column(self, piece: Any) -> Any:
        import numpy as np

        from wordspan.core.columns import Lists, offsets_from
        from wordspan.transforms import layout

        lists = layout.token_lists(piece)
        sizes, before, after = np.array([list(map(layout.wide, s)) for s in self._shapes()]).T
        lengths, total = lists.lengths(), len(lists.items)
        counts = np.maximum(lengths + (before + after - sizes + 1)[:, None], 0)
        counts = layout.unless_null(lists, counts).T  # of n-grams, by row and size
        groups = offsets_from(counts.ravel())
        row, shape = np.divmod(np.repeat(np.arange(counts.size), counts.ravel()), len(sizes))

        # From one entry per n-gram to one per token of an n-gram.
        widths = sizes[shape]
        grams = offsets_from(widths)
        place = np.repeat(layout.places(groups) - before[shape], widths) + layout.places(grams)
        chosen = np.repeat(lists.rows[row], widths) + place
        items = lists.items
        if before.any() or after.any():
            items = layout.followed_by(items, [self.left_pad[0], self.right_pad[0]])
            chosen[place < 0] = total
            chosen[place >= np.repeat(lengths[row], widths)] = total + 1
        joined = items[chosen].join(grams, layout.utf8(self.separator))
        return Lists(groups[:: len(sizes)].copy(), joined.slices(), lists.valid)


@dataclass(frozen=True)
class SlidingWindow(SequenceTransform):
    """Each run of ``width`` items as a list. A shorter row has none.

    >>> SlidingWindow(2)([1, 2, 3])
    [[1, 2], [2, 3]]
    """

    width: int
    axis: int = 0

    _tracks: ClassVar[bool] = True

    def __post_init__(self) -> None:
        check_choice("axis", self.axis, (0, -1))
        self._set(width=check_count("width", self.width), axis=int(self.axis))

    def apply(self, items: list[Any]) -> list[list[Any]]:
        windows = _windows(items := as_list(items, self), self.width)
        if items and isinstance(items[0], list):
            if self.axis:
                raise InputTypeError(
                    f"SlidingWindow got the lists {show(items)}, along whose last axis it cannot "
                    "slide. Pass axis=0, or use .batch(rows) for many rows."
                )
            return [as_list(window, self) for window in windows]  # windows share no inner list
        return list(windows)

    def _trace(self, row: Traced) -> Traced:
        return Traced(self.apply(row.value), list(map(_covering, _windows(row.source, self.width))))

    def _outputs(self, *inputs: Kind | None) -> Kinds:
        return (inputs[0] and Kind(inputs[0].item, inputs[0].depth + 1),)

    def _column(self, piece: Any) -> Any:
        import numpy as np

        from wordspan.core.columns import Lists, offsets_from
        from wordspan.transforms import layout

        lists = Lists.of(piece)
        counts = np.maximum(lists.lengths() - layout.wide(self.width) + 1, 0)
        rows = offsets_from(counts)
        windows = layout.even_rows(int(rows[-1]), self.width)
        firsts = np.repeat(lists.rows[:-1], counts) + layout.places(rows)
        chosen = np.repeat(firsts, self.width) + layout.places(windows)
        return Lists(rows, Lists(windows, lists.items[chosen]), lists.valid)


@dataclass(frozen=True)
class Join(SequenceTransform):
    """A row's tokens as one text.

    >>> Join("/")(["to", "be"])
    'to/be'
    """

    separator: str = " "

    def __post_init__(self) -> None:
        self._set(separator=check_text("separator", self.separator))

    def apply(self, tokens: list[str]) -> str:
        return self.separator.join(as_tokens(tokens, self))

    def _outputs(self, *inputs: Kind | None) -> Kinds:
        return (TEXT,)

    def _column(self, piece: Any) -> Any:
        from wordspan.transforms import layout

        lists = layout.token_lists(piece)
        return replace(lists.items.join(lists.rows, layout.utf8(self.separator)), valid=lists.valid)
