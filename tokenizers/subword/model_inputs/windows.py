"""Which tokens of a row's texts go into each window, for one row and for a chunk."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import Literal, NamedTuple

from wordspan.columns.strings import Array, Ints, Span, offsets_from, ranges
from wordspan.core.errors import DataError, keyword, option
from wordspan.core.imports import np

Strategy = Literal["longest_first", "only_first", "only_second"]


class Windows(NamedTuple):
    """Row ``n`` has the windows from ``rows[n]`` to ``rows[n + 1]``."""

    rows: Ints
    owners: Array  # each window's row
    starts: list[Array]  # for each text, how many of its tokens come before each window
    counts: list[Array]
    is_later: list[Array]  # for each text, whether a window is not the first that was cut from it


class Windowing(NamedTuple):
    max_length: int | None
    truncation: Strategy | None
    overlap: int | None
    specials: int  # how many special tokens each window gets
    is_swapped: bool  # whether the template puts text 1 before text 0
    keeps_end: bool  # whether a text loses its start, and windows go from its end backwards

    def row(self, lengths: Sequence[int]) -> list[tuple[Span, ...]]:
        """The reference. For each window, the range of tokens that it takes from each text."""
        windows = self._from_start(lengths)
        if not self.keeps_end:
            return windows
        return [
            tuple((n - end, n - start) for n, (start, end) in zip(lengths, spans, strict=True))
            for spans in windows
        ]

    def _from_start(self, lengths: Sequence[int]) -> list[tuple[Span, ...]]:
        sizes = self._sizes(lengths)
        if self.overlap is None:
            return [tuple((0, size) for size in sizes)]
        cuts = [self._cut(n, size, self.overlap) for n, size in zip(lengths, sizes, strict=True)]
        if len(cuts) == 1:
            return [(span,) for span in cuts[0]]
        # Hugging Face's order: the pairs that hold the leading text's first window come last,
        # but for the very first.
        way = -1 if self.is_swapped else 1
        pairs, lap = [pair[::way] for pair in product(*cuts[::way])], len(cuts[::way][1])
        return [pairs[0], *pairs[lap:], *pairs[1:lap]]

    def _sizes(self, lengths: Sequence[int]) -> list[int]:
        """How many tokens of each text a window holds."""
        total = sum(lengths) + self.specials
        if self.max_length is None or total <= self.max_length:
            return list(lengths)
        room, sizes = self.max_length - self.specials, list(lengths)
        if self.truncation is None:
            raise self._too_long(total, "truncation is off")
        if room < 0:
            raise DataError(
                f"the special tokens alone are {self.specials}, but "
                + option("max_length")
                + f" is {self.max_length}. Pass a larger one."
            )
        if room == 0:
            return [0] * len(lengths)
        if self.truncation == "longest_first":
            if len(lengths) == 1:
                return [room]
            shorter = min(*lengths, room // 2)
            return [shorter, room - shorter][:: -1 if lengths[0] > lengths[1] else 1]
        target = int(self.truncation == "only_second")
        if target == len(lengths):
            raise self._too_long(total, "there is no second text to cut")
        sizes[target] -= total - self.max_length
        if sizes[target] <= 0:
            raise self._too_long(total, "the text that may not be cut leaves no room for the other")
        return sizes

    def _too_long(self, total: int, reason: str) -> DataError:
        return DataError(
            f"the row has {total:,} tokens, special ones included, but "
            + option("max_length")
            + f" is {self.max_length}, and {reason}. Pass a larger one, or "
            + keyword("truncation", "longest_first")
            + "."
        )

    def _cut(self, length: int, size: int, overlap: int) -> list[Span]:
        if length <= size:
            return [(0, length)]
        if size <= overlap:
            raise DataError(
                f"a window has room for {size} of a text's {length:,} tokens, which must be more "
                "than the "
                + option("overlap")
                + f" of {overlap}. Pass a larger "
                + option("max_length")
                + (", or a smaller overlap." if size else ".")
            )
        return [(at, min(at + size, length)) for at in range(0, length - overlap, size - overlap)]

    def column(self, lengths: Sequence[Array]) -> Windows:
        """As ``row``, on int64. If a row is at fault this raises, and ``row`` then says why."""
        rows, owners, skipped, counts = self._column_from_start(lengths)
        starts = [
            length[owners] - before - count if self.keeps_end else before
            for length, before, count in zip(lengths, skipped, counts, strict=True)
        ]
        return Windows(rows, owners, starts, counts, [before > 0 for before in skipped])

    def _column_from_start(
        self, lengths: Sequence[Array]
    ) -> tuple[Ints, Array, list[Array], list[Array]]:
        sizes, numbers = self._column_sizes(lengths), np.arange(len(lengths[0]) + 1, dtype=np.int32)
        if self.overlap is None:
            return numbers, numbers[:-1], [np.zeros_like(size) for size in sizes], sizes
        steps, laps = [], []
        for length, size in zip(lengths, sizes, strict=True):
            if ((size < length) & (size <= self.overlap)).any():
                raise DataError("a window is no longer than the overlap")
            steps.append(step := np.maximum(size - self.overlap, 1))
            laps.append(1 + (length - size + step - 1) // step)
        totals = laps[0] if len(laps) == 1 else laps[0] * laps[1]
        rows = offsets_from(totals)
        owners = np.repeat(numbers[:-1], totals)
        places = [ranges(np.zeros_like(totals), rows)]
        if len(laps) == 2:
            way = -1 if self.is_swapped else 1
            [place], lap, total = places, laps[::way][1][owners], totals[owners]
            pair = np.where(place <= total - lap, place - 1 + lap, place - total + lap)
            places = list(np.divmod(np.where(place == 0, 0, pair), lap))[::way]
        starts = [place * step[owners] for place, step in zip(places, steps, strict=True)]
        counts = [
            np.minimum(size[owners], length[owners] - start)
            for length, size, start in zip(lengths, sizes, starts, strict=True)
        ]
        return rows, owners, starts, counts

    def _column_sizes(self, lengths: Sequence[Array]) -> list[Array]:
        sizes = list(lengths)
        if self.max_length is None:
            return sizes
        room = self.max_length - self.specials
        excess = np.maximum(sum(lengths[1:], lengths[0]) - room, 0)
        if not excess.any():
            return sizes
        if self.truncation is None or room < 0:
            raise DataError("a row is too long")
        if room == 0 or (self.truncation == "longest_first" and len(lengths) == 1):
            return [np.minimum(length, room) for length in lengths]
        if self.truncation == "longest_first":
            first, second = lengths
            half = np.where(first > second, room - room // 2, room // 2)
            kept = np.minimum(first, np.maximum(room - second, half))
            return [kept, np.minimum(second, room - kept)]
        target = int(self.truncation == "only_second")
        if target == len(lengths) or ((excess > 0) & (lengths[target] <= excess)).any():
            raise DataError("a row cannot be cut enough")
        sizes[target] = lengths[target] - excess
        return sizes
