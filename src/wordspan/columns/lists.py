"""A chunk of a column on its way from step to step. It holds no null: the engine takes them out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from wordspan.columns.alignment import ColumnAlignment, Spans
from wordspan.columns.kinds import TEXT, Kind
from wordspan.columns.strings import (
    Array,
    Ints,
    Mask,
    Strings,
    as_ints,
    having,
    offsets_from,
    ranges,
)
from wordspan.core.imports import np, pa
from wordspan.kernels import native

Values: TypeAlias = "Strings | Array | Lists"


class Lists(NamedTuple):
    """List ``n`` holds the items from ``rows[n]`` to ``rows[n + 1]``."""

    rows: Ints
    items: Column

    def lengths(self) -> Ints:
        return np.diff(self.rows)

    def owners(self) -> Ints:
        """The number of each item's list."""
        return np.repeat(np.arange(len(self.rows) - 1, dtype=np.int32), self.lengths())

    def keep(self, mask: Mask) -> Lists:
        chosen = np.flatnonzero(mask)
        return Lists(np.searchsorted(chosen, self.rows).astype(np.int32), self.items.take(chosen))

    def runs(self, firsts: Array, counts: Array) -> Lists:
        """A list for each run of ``counts[n]`` items that begins at item ``firsts[n]``."""
        rows = offsets_from(counts)
        return Lists(rows, self.items.take(ranges(firsts, rows)))


@dataclass(slots=True, eq=False)  # it is never changed, but a frozen one is slower to make
class Column:
    """Strings, numbers or lists, and what travels with each of them."""

    values: Values
    spans: Spans | None = None  # in bytes of the caller's chunk; plain lists have none
    tags: Strings | None = None
    # The map of the strings' buffer. It is worked out only if a later step cuts them again.
    alignment: Callable[[], ColumnAlignment] | None = None
    fallback: Mask | None = None  # the entries that a step has left to its reference

    def __len__(self) -> int:
        return len(self.values.rows) - 1 if isinstance(self.values, Lists) else len(self.values)

    @property
    def strings(self) -> Strings:
        assert isinstance(self.values, Strings)
        return self.values

    @property
    def numbers(self) -> Array:
        assert isinstance(self.values, np.ndarray)
        return self.values

    @property
    def lists(self) -> Lists:
        assert isinstance(self.values, Lists)
        return self.values

    @property
    def kind(self) -> Kind:
        if isinstance(self.values, Lists):
            return self.values.items.kind.listed()
        return TEXT if isinstance(self.values, Strings) else Kind(self.values.dtype.name)

    def holding(self, values: Values) -> Column:
        """The same spans and tags, on values whose bytes do not line up with the old ones."""
        return Column(values, self.spans, self.tags)

    def with_items(self, items: Column) -> Column:
        """The same lists with new items. A list falls back if one of its items does."""
        rows, fallback = self.lists.rows, None
        if items.fallback is not None:
            fallback, items = having(rows, items.fallback), replace(items, fallback=None)
        return Column(Lists(rows, items), self.spans, self.tags, fallback=fallback)

    def take(self, chosen: Array) -> Column:
        old, spans = self.values, self.spans
        new: Values
        if isinstance(old, Lists):
            new = old.runs(old.rows.take(chosen), old.lengths().take(chosen))
        else:
            new = old.take(chosen)
        if spans and type(old) is Strings and spans[0] is old.starts and isinstance(new, Strings):
            spans = new.starts, new.ends  # tokens of an unedited text are their own spans
        elif spans:
            spans = spans[0].take(chosen), spans[1].take(chosen)
        tags = None if self.tags is None else self.tags.take(chosen)
        return Column(new, spans, tags, self.alignment)

    def extent(self) -> Spans | None:
        """The spans; for plain lists, which have none of their own, all that their items cover."""
        if self.spans or not isinstance(self.values, Lists):
            return self.spans
        if (inner := self.values.items.extent()) is None:
            return None
        starts, ends = native.cover(self.values.rows, *inner, pa.allocate_buffer)
        return as_ints(starts), as_ints(ends)

    def places(self, rows: Ints, starts: Ints, ends: Ints) -> Spans:
        """Where spans of these strings came from. String ``n`` has those from ``rows[n]`` on."""
        assert self.spans
        if self.alignment is None:
            return np.repeat(self.spans[0], np.diff(rows)), np.repeat(self.spans[1], np.diff(rows))
        firsts, lasts = self.alignment().locate(starts, ends)
        if len(empty := np.flatnonzero(starts == ends)):
            owners = np.searchsorted(rows, empty, "right") - 1
            bounds = self.strings.starts[owners], self.strings.ends[owners]
            between = self.alignment().place_between(starts[empty], bounds)
            firsts, lasts = firsts.copy(), lasts.copy()
            for side, found, own in zip((firsts, lasts), between, self.spans, strict=True):
                side[empty] = np.where(bounds[0] == bounds[1], own[owners], found)
        return firsts, lasts


Columns = Sequence[Column]
