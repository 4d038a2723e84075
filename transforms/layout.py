"""Array arithmetic on columns of lists. Imported on use, since it needs NumPy."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordspan.core.columns import Ints, Lists, Slices, Texts, offsets_from
from wordspan.core.limits import MAX_ROW_BYTES
from wordspan.core.transform import RowByRow

Array = NDArray[Any]


def token_lists(piece: Any) -> Lists:
    lists = Lists.of(piece)
    if not isinstance(lists.items, Slices):
        raise RowByRow
    return lists


def utf8(text: str) -> bytes:
    return Texts.pack([text]).data.tobytes()


def wide(number: int) -> np.int64:
    """An option as a number that arithmetic with 32-bit lengths cannot overflow."""
    if number > MAX_ROW_BYTES:
        raise RowByRow
    return np.int64(number)


def unless_null(lists: Lists, counts: Array) -> Array:
    return counts if lists.valid is None else counts * lists.valid


def places(rows: Ints) -> Array:
    """Each item's position within its row."""
    return np.arange(rows[-1]) - np.repeat(rows[:-1], np.diff(rows))


def heads(lists: Lists, counts: Array) -> Lists:
    """The first ``counts[r]`` items of each row, which has at least that many."""
    rows = offsets_from(counts)
    if rows[-1] == len(lists.items):
        return lists
    chosen = places(rows) + np.repeat(lists.rows[:-1], counts)
    origin = None if lists.origin is None else lists.origin[chosen]
    return Lists(rows, lists.items[chosen], lists.valid, origin)


def followed_by(items: Any, extras: Sequence[Any]) -> Any:
    """The items and then the extras, to be picked from by position."""
    if isinstance(items, Slices):
        added, size = Texts.pack(extras), len(items.data)
        edges = added.offsets + wide(size)
        wide(int(edges[-1]))
        return Slices(
            np.concatenate([items.data, added.data]),
            np.concatenate([items.starts, edges[:-1]], dtype=np.int32),
            np.concatenate([items.ends, edges[1:]], dtype=np.int32),
        )
    allowed = (int, float) if items.dtype.kind == "f" else (int,)
    if not all(type(extra) in allowed for extra in extras):
        raise RowByRow
    try:
        with np.errstate(over="raise"):
            return np.concatenate([items, np.array(extras, items.dtype)])
    except (OverflowError, FloatingPointError):
        raise RowByRow from None


def filled(lists: Lists, counts: Array, filler: Any, shift: int = 0) -> Lists:
    """Rows of ``counts`` items: the old ones from position ``shift``, and ``filler`` elsewhere."""
    counts = unless_null(lists, counts)
    rows = offsets_from(counts)
    place = places(rows) - shift
    is_old = (place >= 0) & (place < np.repeat(lists.lengths(), counts))
    chosen = np.where(is_old, place + np.repeat(lists.rows[:-1], counts), len(lists.items))
    origin = lists.origin
    if origin is not None:
        starts, ends = (np.append(at, np.int32(-1))[chosen] for at in (origin.starts, origin.ends))
        origin = Slices(origin.data, starts, ends)
    return Lists(rows, followed_by(lists.items, [filler])[chosen], lists.valid, origin)


def even_rows(count: int, width: int) -> Ints:
    return offsets_from(np.full(count, wide(width)))
