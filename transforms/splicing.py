"""Rewriting stretches of a column of texts. Python sees each distinct stretch once."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from wordspan.automata.classes import members
from wordspan.core import arrow
from wordspan.core.charsets import class_table
from wordspan.core.columns import Lists, Slices, Texts
from wordspan.core.limits import MAX_ROW_BYTES
from wordspan.core.scanning import Scanner
from wordspan.core.transform import RowByRow
from wordspan.kernels import native


@cache
def runs_of(character_class: str) -> Scanner:
    return native.RunScanner(class_table(members(character_class)))


def lower_ascii(texts: Texts) -> Texts:
    is_capital = texts.data - np.uint8(ord("A")) < 26
    return replace(texts, data=texts.data | is_capital.view(np.uint8) * np.uint8(32))


def rewrite(texts: Texts, found: Lists, function: Callable[[str], str]) -> Texts:
    """Put each stretch in ``found`` through ``function``."""
    if not len(found.items):
        return texts
    old, choices = _distinct(found.items)
    new = list(map(function, old))
    return texts if new == old else _splice(texts, found, Texts.pack(new), choices)


def overwrite(texts: Texts, found: Lists, new: str) -> Texts:
    """Put ``new`` in the place of each stretch in ``found``."""
    if not len(found.items):
        return texts
    return _splice(texts, found, Texts.pack([new]), np.zeros(len(found.items), np.intp))


def first_in_each_row(found: Lists) -> Lists:
    is_first = np.zeros(len(found.items), np.bool_)
    is_first[found.rows[:-1][found.lengths() > 0]] = True
    return found.keep(is_first)


def whole_rows(texts: Texts, found: Lists) -> Lists:
    """The rows in which anything was found, each as one stretch."""
    return Lists(np.arange(len(texts) + 1, dtype=np.int32), texts.slices()).keep(
        found.lengths() > 0
    )


def with_character_before(texts: Texts, runs: Lists, needs_it: Callable[[str], bool]) -> Lists:
    """Widen the runs that ``needs_it`` picks by one character, within their rows."""
    if not len(runs.items):
        return runs
    distinct, choices = _distinct(runs.items)
    starts = runs.items.starts.copy()
    moving = np.array(list(map(needs_it, distinct)))[choices]
    moving &= starts > np.repeat(texts.offsets[:-1], runs.lengths())
    while moving.any():
        starts -= moving
        moving &= texts.data[starts] & 0xC0 == 0x80  # still inside a character
    return Lists(runs.rows, Slices(texts.data, starts, runs.items.ends))


def _distinct(stretches: Slices) -> tuple[list[str], NDArray[np.integer]]:
    encoded = stretches.gather().to_arrow().dictionary_encode()
    return Texts.of(encoded.dictionary).to_values(), arrow.numbers_in(encoded.indices, np.int32)


def _splice(texts: Texts, found: Lists, table: Texts, choices: NDArray[np.integer]) -> Texts:
    size, old, new = len(texts.data), found.items, table.slices()[choices]
    if size + len(table.data) > MAX_ROW_BYTES:
        raise RowByRow
    # Kept text and new text take turns; the new lies after the column in one buffer.
    starts, ends = np.empty((2, 2 * len(old) + 1), np.int32)
    starts[0], starts[1::2], starts[2::2] = 0, new.starts + size, old.ends
    ends[:-1:2], ends[1::2], ends[-1] = old.starts, new.ends + size, size
    pieces = Slices(np.concatenate([texts.data, table.data]), starts, ends).gather()
    growth = pieces.offsets[::2] - starts[::2]  # before each kept piece
    return Texts(pieces.data, texts.offsets + growth[found.rows], texts.valid)
