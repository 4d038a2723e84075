"""Seeded orders. They use only the raw bit stream, which NumPy keeps the same in every version."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordspan.core.errors import check_count
from wordspan.dataset.row_pool import Indexes

_ROUNDS = 6


def checked_seed(seed: Any) -> int:
    """``None`` draws one."""
    return int(np.random.PCG64().random_raw()) if seed is None else check_count("seed", seed, 0)


class Rng:
    def __init__(self, *key: int) -> None:
        self._bits = np.random.PCG64([len(key), *key])

    def below(self, limit: int, count: int) -> Indexes:
        return (self._bits.random_raw(count) % np.uint64(limit)).astype(np.int64)

    def order(self, count: int) -> Indexes:
        return np.argsort(self._bits.random_raw(count), kind="stable")

    def distinct(self, limit: int, count: int) -> list[int]:
        """The start of a random order, in time that does not grow with ``limit``."""
        swapped: dict[int, int] = {}
        chosen = []
        for place, bits in enumerate(self._bits.random_raw(count).tolist()):
            other = place + bits % (limit - place)
            chosen.append(swapped.get(other, other))
            swapped[other] = swapped.get(place, place)
        return chosen


class Permutation:
    """A random order of any count of items, of which each place is computed alone.

    It is a Feistel network over a rectangle that holds the items. A place that falls outside them
    goes through it again.
    """

    def __init__(self, *key: int) -> None:
        self._keys = np.random.PCG64([len(key), *key]).random_raw(_ROUNDS)

    def __call__(self, places: Indexes, count: int) -> Indexes:
        width = np.uint64(math.isqrt(count - 1) + 1)
        height = np.uint64((count - 1) // int(width) + 1)
        items = np.empty(len(places), np.uint64)
        waiting, moved = np.arange(len(places)), places.astype(np.uint64)
        while len(waiting):
            row, column = np.divmod(moved, width)
            for first, second in self._keys.reshape(-1, 2):
                row = (row + _mixed(column + first)) % height
                column = (column + _mixed(row + second)) % width
            items[waiting] = moved = row * width + column
            waiting, moved = waiting[moved >= count], moved[moved >= count]
        return items.astype(np.int64)


def _mixed(numbers: NDArray[np.uint64]) -> NDArray[np.uint64]:
    """A hash of each, short enough that adding to it cannot overflow."""
    numbers = numbers * np.uint64(0x9E3779B97F4A7C15)
    numbers ^= numbers >> np.uint64(32)
    return numbers * np.uint64(0xD6E8FEB86659FD93) >> np.uint64(16)
