"""Rewriting spans of a column of strings. Python sees each distinct span once."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache

from wordspan.columns.alignment import COPIED, ColumnAlignment, Part, byte_edges
from wordspan.columns.lists import Column
from wordspan.columns.strings import Found, Ints, Mask, Strings, Texts, offsets_from, ranges
from wordspan.core.imports import np
from wordspan.core.limits import MAX_ROW_BYTES

TextFunction = Callable[[str], str]
# Says how a span's new text is made of the old, in characters.
PartsFunction = Callable[[str], Sequence[Part]]


def packed(column: Column) -> Column:
    """The same strings end to end, as the functions below need them."""
    old, earlier = column.strings, column.alignment
    if (texts := old.packed()) is old or earlier is None:
        return replace(column, values=texts)

    def alignment() -> ColumnAlignment:
        sizes = np.full(len(old), COPIED, np.int32)
        return earlier().edited(old.starts, old.ends, sizes, (old.starts, old.ends))

    return replace(column, values=texts, alignment=cache(alignment))


def lower_ascii(column: Column) -> Column:
    texts = column.strings.packed()
    is_capital = texts.data - np.uint8(ord("A")) < 26
    lowered = texts.data | is_capital.view(np.uint8) * np.uint8(32)
    return replace(column, values=Texts(lowered, texts.offsets))


def whole_strings(texts: Strings, mask: Mask | None = None) -> Found:
    """Each string, or each for which ``mask`` is true, as one span."""
    rows = np.arange(len(texts) + 1, dtype=np.int32)
    found = Found(rows, texts.starts, texts.ends, rows[:0])
    return found if mask is None else found.keep(mask)


def with_character_before(texts: Strings, runs: Found, needs_it: Callable[[str], bool]) -> Found:
    """Widen the runs that ``needs_it`` picks by one character, within their strings."""
    if not len(runs.starts):
        return runs
    distinct, choices = texts.at(runs).distinct()
    starts = runs.starts.copy()
    moving = np.array(list(map(needs_it, distinct.tolist())))[choices]
    moving &= starts > np.repeat(texts.starts, runs.counts())
    while moving.any():
        starts -= moving
        moving &= texts.data[starts] & 0xC0 == 0x80  # still inside a character
    return runs._replace(starts=starts)


def rewrite(column: Column, found: Found, function: TextFunction, parts: PartsFunction) -> Column:
    """Put each span in ``found`` through ``function``."""
    if not len(found.starts):
        return column
    distinct, choices = column.strings.at(found).distinct()
    old = distinct.tolist()
    new = list(map(function, old))

    def all_parts() -> tuple[Ints, Ints, Ints, Ints]:
        tables = [[*_in_bytes(*pair, parts(pair[0]))] for pair in zip(old, new, strict=True)]
        table_rows = offsets_from(np.array([len(table) for table in tables]))
        flat = np.array([part for table in tables for part in table], np.int32).reshape(-1, 3)
        counts = np.diff(table_rows).take(choices)
        rows = offsets_from(counts)
        chosen, bases = ranges(table_rows.take(choices), rows), np.repeat(found.starts, counts)
        starts, ends, sizes = (np.ascontiguousarray(field).take(chosen) for field in flat.T)
        return rows, starts + bases, ends + bases, sizes

    if new == old and column.alignment is None:
        return column
    return splice(column, found, Texts.pack(new).take(choices), all_parts)


def overwrite(column: Column, found: Found, new: str | Strings) -> Column:
    """Put ``new``, or each of its strings, in the place of each span in ``found``."""
    if not (count := len(found.starts)):
        return column
    table = Texts.pack([new]).take(np.zeros(count, np.intp)) if isinstance(new, str) else new
    rows = np.arange(count + 1, dtype=np.int32)
    return splice(
        column, found, table, lambda: (rows, found.starts, found.ends, table.ends - table.starts)
    )


def splice(
    column: Column, found: Found, new: Strings, parts: Callable[[], tuple[Ints, Ints, Ints, Ints]]
) -> Column:
    """``parts`` gives where each span's parts begin, then their starts, ends and sizes."""
    texts = column.strings.packed()
    size = len(texts.data)
    if size + len(new.data) > MAX_ROW_BYTES:
        raise OverflowError("the strings do not fit 32-bit offsets")
    # Kept text and new text take turns; the new lies after the column in one buffer.
    starts, ends = np.empty((2, 2 * len(new) + 1), np.int32)
    starts[0], starts[1::2], starts[2::2] = 0, new.starts + size, found.ends
    ends[:-1:2], ends[1::2], ends[-1] = found.starts, new.ends + size, size
    joined = Strings(np.concatenate([texts.data, new.data]), starts, ends).packed()
    growth = joined.offsets[::2] - starts[::2]  # before each kept span
    result = Texts(joined.data, texts.offsets + growth[found.rows])

    def alignment() -> ColumnAlignment:
        assert column.alignment
        rows, *fields = parts()
        places = column.places(rows.take(found.rows), fields[0], fields[1])
        # The kept spans go between the spans' own parts.
        kept = rows + np.arange(len(rows), dtype=np.int32)
        others = ranges(kept[:-1] + 1, rows)
        merged = np.empty((5, kept[-1] + 1), np.int32)
        for row, between, own in zip(
            merged, (starts[::2], ends[::2], COPIED, 0, 0), (*fields, *places), strict=True
        ):
            row[kept], row[others] = between, own
        return column.alignment().edited(merged[0], merged[1], merged[2], (merged[3], merged[4]))

    return replace(column, values=result, alignment=column.alignment and cache(alignment))


def _in_bytes(old: str, new: str, parts: Sequence[Part]) -> Iterator[Part]:
    """A character that is copied keeps its own place, even if it now has more or fewer bytes."""
    old_edges, new_edges, at = byte_edges(old), byte_edges(new), 0
    for start, end, size in parts:
        if size > 0:
            yield old_edges[start], old_edges[end], new_edges[at + size] - new_edges[at]
        elif size == COPIED:
            done, size = start, end - start
            for n in range(size if old[start:end] != new[at : at + size] else 0):
                first, last = old_edges[start + n], old_edges[start + n + 1]
                if (width := new_edges[at + n + 1] - new_edges[at + n]) != last - first:
                    yield from [(old_edges[done], first, COPIED)] * (done < start + n)
                    yield first, last, width
                    done = start + n + 1
            yield from [(old_edges[done], old_edges[end], COPIED)] * (done < end)
        at += size
