"""Adding to the lists of a column what was not in the text: special tokens and padding."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from wordspan.columns.lists import Column, Lists, Values
from wordspan.columns.strings import Array, Ints, Mask, Strings, offsets_from, ranges
from wordspan.core.imports import np
from wordspan.core.limits import MAX_ROW_BYTES
from wordspan.core.rows import Cell


def wide(number: int) -> np.int64:
    """An option as a number that arithmetic with 32-bit lengths cannot overflow."""
    if number > MAX_ROW_BYTES:
        raise OverflowError("the result does not fit 32-bit offsets")
    return np.int64(number)


def even_rows(count: int, width: int) -> Ints:
    return offsets_from(np.full(count, wide(width)))


def followed_by(column: Column, fillers: Sequence[Cell]) -> Column:
    """The entries and then the fillers, to be taken by position. After lists come empty lists."""
    old, count, alignment = column.values, len(fillers), column.alignment
    values: Values
    if isinstance(old, Lists):
        values = Lists(np.append(old.rows, np.repeat(old.rows[-1:], count)), old.items)
    elif isinstance(old, Strings):
        values = old.followed_by(fillers)
        if earlier := alignment:
            alignment = cache(lambda: earlier().followed_by_additions(len(old.data)))
    else:
        with np.errstate(over="ignore"):
            values = np.concatenate([old, np.array(fillers, old.dtype)])
    nowhere, spans = np.full(count, -1, np.int32), column.spans
    spans = spans and (np.append(spans[0], nowhere), np.append(spans[1], nowhere))
    tags = None if column.tags is None else column.tags.followed_by([""] * count)
    return Column(values, spans, tags, alignment)


def with_added(lists: Lists, filler: Cell, at_start: bool) -> Lists:
    """Each list with one more item."""
    rows = offsets_from(lists.lengths() + 1)
    chosen = ranges(lists.rows[:-1] - at_start, rows).copy()
    chosen[rows[:-1] if at_start else rows[1:] - 1] = len(lists.items)
    return Lists(rows, followed_by(lists.items, [filler]).take(chosen))


def padded(lists: Lists, shape: Sequence[int | None], filler: Cell) -> Lists:
    """Each list cut or padded to ``shape[0]`` items, and those likewise to the rest of the shape.

    A list that is added takes the shape of the first list in its row, as in ``PadEnd.apply``.
    """
    lengths, last = lists.lengths(), len(lists.items)
    counts: Array = np.full(len(lengths), wide(shape[0])) if shape[0] else lengths
    rows, items = offsets_from(counts), followed_by(lists.items, [filler])
    chosen = ranges(lists.rows[:-1], rows)
    is_added = chosen >= np.repeat(lists.rows[1:], counts)
    if len(shape) == 1:
        return Lists(rows, items.take(np.where(is_added, np.int32(last), chosen)))
    models = np.repeat(np.where(lengths > 0, lists.rows[:-1], last), counts)
    items = items.holding(padded(items.lists, shape[1:], filler))
    return Lists(rows, _blanked(items.take(np.where(is_added, models, chosen)), is_added, filler))


def _blanked(column: Column, mask: Mask, filler: Cell) -> Column:
    """Where ``mask`` is true, the same shape with nothing but the filler in it."""
    chosen = np.where(mask, len(column), np.arange(len(column)))
    if not isinstance(lists := column.values, Lists):
        return followed_by(column, [filler]).take(chosen)
    items = _blanked(lists.items, np.repeat(mask, lists.lengths()), filler)
    # The spans and the tags are blanked on stand-ins, so that the lists keep their lengths.
    labels = followed_by(column.holding(mask), [False]).take(chosen)
    return labels.holding(Lists(lists.rows, items))
