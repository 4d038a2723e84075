"""Choosing the few spans of a column that a normalizer has to look at."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from typing import TypeVar

from wordspan.columns.strings import Array, Bytes, Found, Ints, Strings, offsets_from, ranges
from wordspan.core.imports import np

Result = TypeVar("Result")

_REMEMBERED_STRETCHES, _LONG_STRETCH = 2**15, 32


def remembering(function: Callable[[str], Result]) -> Callable[[str], Result]:
    """``function``, with a bounded memory of short spans that threads may share."""
    remembered = lru_cache(_REMEMBERED_STRETCHES)(function)
    return lambda region: (remembered if len(region) < _LONG_STRETCH else function)(region)


def verdicts(texts: Strings, found: Found, judge: Callable[[str], int]) -> Array:
    """A small number for each span. ``judge`` sees each distinct one once."""
    if not len(found.starts):
        return np.zeros(0, np.uint8)
    distinct, choices = texts.at(found).distinct()
    return np.array(list(map(judge, distinct.tolist())), np.uint8).take(choices)


def character_ends(data: Bytes, starts: Ints) -> Ints:
    """Where the characters end that begin at ``starts``."""
    leads = data.take(starts)
    ends: Ints = starts + 1
    for least in (0xC0, 0xE0, 0xF0):
        ends += leads >= least
    return ends


def character_starts(data: Bytes, ends: Ints) -> Ints:
    """Where the characters begin that end at ``ends``."""
    starts: Ints = ends - 1
    while (is_inside := data.take(starts) & 0xC0 == 0x80).any():
        starts -= is_inside
    return starts


def each_character(data: Bytes, runs: Found) -> Found:
    """The characters of these runs, each as a span of its own."""
    if not len(runs.starts):
        return runs
    places = ranges(runs.starts, offsets_from(runs.ends - runs.starts))
    starts = places[data.take(places) & 0xC0 != 0x80]
    firsts = np.append(runs.starts, runs.ends[-1]).take(runs.rows)
    rows = np.searchsorted(starts, firsts).astype(np.int32)
    return Found(rows, starts, character_ends(data, starts), runs.labels)
