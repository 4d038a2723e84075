"""Seeded orders. They use only the raw bit stream, which NumPy keeps the same in every version."""

from typing import Any

import numpy as np

from wordspan.core.errors import check_count
from wordspan.dataset.row_pool import Indexes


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
