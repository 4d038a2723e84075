"""Steps that keep some elements, in their order."""

import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wordspan.core.arrays import arrow
from wordspan.core.errors import DataError, OptionError, option, show
from wordspan.core.rows import locate
from wordspan.dataset.checkpoint import describe
from wordspan.dataset.flow.moving_rows import movable
from wordspan.dataset.node import Batches, Node, Run, Step, numbered
from wordspan.dataset.randomness import Dice
from wordspan.io.json.columns import typed_json
from wordspan.io.schema.naming import find_inputs


def _keep(batch: pa.RecordBatch, mask: Any) -> pa.RecordBatch:
    return movable(batch).take(arrow.from_numbers(np.flatnonzero(mask)))


def call_on_rows(
    function: Callable[..., Any], batch: pa.RecordBatch, names: Sequence[str] | None, first_row: int
) -> list[Any]:
    """Unlike a transform, the function also sees nulls."""
    inputs = [arrow.to_values(batch[n], first_row) for n in find_inputs(names, batch.schema.names)]
    results: list[Any] = []
    try:
        for values in zip(*inputs, strict=True):
            results.append(function(*values))
    except Exception as error:
        locate(error, first_row + len(results))
        raise
    return results


def with_values(batch: pa.RecordBatch, names: Sequence[str] | None) -> pa.RecordBatch:
    """These columns hold values, where the batch may have JSON text."""
    for name in find_inputs(names, batch.schema.names):
        index = batch.schema.get_field_index(name)
        batch = batch.set_column(index, name, typed_json(batch[name], name))
    return batch


@dataclass(frozen=True, eq=False)
class Filter(Step):
    predicate: Callable[..., Any]
    inputs: tuple[str, ...] | None

    def _holds(self, *values: Any) -> bool:
        return bool(self.predicate(*values))

    def batches(self, run: Run) -> Batches:
        for first_row, batch in numbered(self.source.batches(run)):
            if batch.num_columns:
                seen = with_values(batch, self.inputs) if run.keeps_json else batch
                yield _keep(batch, call_on_rows(self._holds, seen, self.inputs, first_row))

    def settings(self) -> list[Any]:
        return ["filter", describe(self.predicate), self.inputs]


@dataclass(frozen=True, eq=False)
class Take(Step):
    count: int

    def batches(self, run: Run) -> Batches:
        for first_row, batch in numbered(self.source.batches(run)):
            yield batch.slice(0, min(self.count - first_row, len(batch)))
            if first_row + len(batch) >= self.count:
                return

    @property
    def is_endless(self) -> bool:
        return False

    def settings(self) -> list[Any]:
        return ["take", self.count]


@dataclass(frozen=True, eq=False)
class Skip(Step):
    count: int

    def batches(self, run: Run) -> Batches:
        for first_row, batch in numbered(self.source.batches(run)):
            yield batch.slice(min(max(self.count - first_row, 0), len(batch)))

    def settings(self) -> list[Any]:
        return ["skip", self.count]


@dataclass(frozen=True, eq=False)
class Shard(Step):
    count: int
    index: int
    block: int = 1

    def batches(self, run: Run) -> Batches:
        # The share is taken as early as it can be. That is done here, and not when the dataset
        # is built, so that the steps keep the order which saved states describe.
        earlier = self.source.sharded(self.count, self.index, self.block)
        if not isinstance(earlier, Shard):
            yield from earlier.batches(run)
            return
        for first_row, batch in numbered(self.source.batches(run)):
            rows = np.arange(first_row, first_row + len(batch))
            yield _keep(
                batch,
                rows // min(self.block, sys.maxsize) % min(self.count, sys.maxsize) == self.index,
            )

    def skipping(self, count: int) -> Node:
        earlier = self.source.sharded(self.count, self.index, self.block)
        return super().skipping(count) if isinstance(earlier, Shard) else earlier.skipping(count)

    def settings(self) -> list[Any]:
        return ["shard", self.count, self.index, self.block]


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
            yield _keep(batch, self.owners[start:rows] == self.index)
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
        owners = owners[Dice(seed).order(total)]
    return [Part(source, owners, index, (counts, seed)) for index in range(len(counts))]
