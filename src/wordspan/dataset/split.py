"""``split``: divides the elements into disjoint parts."""

import math
import sys
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wordspan.core.errors import DataError, OptionError, option, show
from wordspan.dataset.node import Batches, Node, Run, Step
from wordspan.dataset.randomness import Rng
from wordspan.dataset.row_pool import kept_rows


@dataclass(frozen=True, eq=False)
class Part(Step):
    """One part of a split. It always reads epoch 0, so no row ever changes parts."""

    owners: NDArray[Any]  # each element's part
    index: int
    recipe: tuple[Any, ...]

    def batches(self, run: Run) -> Batches:
        rows = 0
        for batch in self.source.batches(replace(run, epoch=0, rounds=())):
            start, rows = rows, rows + len(batch)
            if rows > len(self.owners):
                break
            yield kept_rows(batch, self.owners[start:rows] == self.index)
        if rows != len(self.owners) and not run.is_peek:
            raise DataError(
                f"{self.name} no longer has the {len(self.owners):,} rows that were split. "
                "Split it again."
            )

    def settings(self) -> list[Any]:
        return ["split", self.index, *self.recipe]


def split(source: Node, sizes: Any, seed: int | None) -> list[Node]:
    """With no seed, the parts follow one another."""
    numbers = list(sizes) if isinstance(sizes, list | tuple | np.ndarray) else []
    if not numbers or not all(
        isinstance(n, int | float | np.number) and 0 < n <= sys.maxsize for n in numbers
    ):
        raise OptionError(
            option("sizes") + f" is {show(sizes)}; pass a list of counts or fractions above 0."
        )
    total = sum(map(len, source.batches(Run())))
    if all(isinstance(n, int | np.integer) for n in numbers):
        counts = [int(n) for n in numbers]
    elif max(numbers) < 2 and math.isclose(sum(numbers), 1, abs_tol=1e-6):
        counts = [int(n * total + 0.5) for n in numbers]
        # What rounding lost goes to the first part, and what it gained comes off the largest.
        counts[0 if sum(counts) < total else counts.index(max(counts))] += total - sum(counts)
    else:
        raise OptionError(f"the fractions {show(numbers)} must add up to 1.")
    if sum(counts) != total or min(counts) < 1:
        raise OptionError(
            f"{total:,} rows cannot be split into parts of {show(counts)}; "
            "each needs a row, and together they need all."
        )
    owners = np.repeat(np.arange(len(counts), dtype=np.min_scalar_type(len(counts))), counts)
    if seed is not None:
        owners = owners[Rng(seed).order(total)]
    return [Part(source, owners, index, (counts, seed)) for index in range(len(counts))]
