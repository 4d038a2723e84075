"""``take``, ``skip`` and ``shard``: keep elements by their positions."""

import sys
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wordspan.dataset.node import (
    ENDLESS,
    Batches,
    Node,
    Positions,
    Run,
    Step,
    Stream,
    all_positions,
    numbered,
)
from wordspan.dataset.row_pool import Indexes, kept_rows


class Choice(Step):
    """It seeks if its source can, and otherwise drops the elements that it does not keep."""

    def chosen_of(self, count: int) -> int:
        """How many it keeps of so many."""
        raise NotImplementedError

    def in_source(self, positions: Indexes) -> Indexes:
        raise NotImplementedError

    def by_dropping(self, run: Run) -> Batches:
        raise NotImplementedError

    @property
    def element_count(self) -> int | None:
        count = self.source.element_count
        return None if count is None else self.chosen_of(count)

    def at(self, run: Run, positions: Positions) -> Batches:
        return self.source.at(run, map(self.in_source, positions))

    def batches(self, run: Run) -> Batches:
        count = self.element_count
        return self.by_dropping(run) if count is None else self.at(run, all_positions(count))


@dataclass(frozen=True, eq=False)
class Take(Choice):
    count: int

    def chosen_of(self, count: int) -> int:
        return min(count, self.count)

    def in_source(self, positions: Indexes) -> Indexes:
        return positions

    def by_dropping(self, run: Run) -> Batches:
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
class Skip(Choice):
    count: int

    def chosen_of(self, count: int) -> int:
        return max(count - self.count, 0)

    def in_source(self, positions: Indexes) -> Indexes:
        return positions + self.count

    def by_dropping(self, run: Run) -> Batches:
        for first_row, batch in numbered(self.source.batches(run)):
            yield batch.slice(min(max(self.count - first_row, 0), len(batch)))

    def settings(self) -> list[Any]:
        return ["skip", self.count]


@dataclass(frozen=True, eq=False)
class Shard(Choice):
    count: int
    index: int
    block: int = 1

    def chosen_of(self, count: int) -> int:
        turns, rest = divmod(count, self.count * self.block)
        return turns * self.block + min(max(rest - self.index * self.block, 0), self.block)

    def in_source(self, positions: Indexes) -> Indexes:
        block, count = min(self.block, ENDLESS), min(self.count, ENDLESS)
        return (positions // block * count + self.index) * block + positions % block

    def by_dropping(self, run: Run) -> Batches:
        # The share is taken as early as it can be. That is done here, and not when the dataset
        # is built, so that the steps keep the order which saved states describe.
        if earlier := self.source.sharded(self.count, self.index, self.block):
            yield from earlier.batches(run)
            return
        for first_row, batch in numbered(self.source.batches(run)):
            rows = np.arange(first_row, first_row + len(batch))
            yield kept_rows(
                batch,
                rows // min(self.block, sys.maxsize) % min(self.count, sys.maxsize) == self.index,
            )

    def skipping(self, count: int) -> Node | None:
        earlier = self.source.sharded(self.count, self.index, self.block)
        return earlier and skipped(earlier, count)

    def settings(self) -> list[Any]:
        return ["shard", self.count, self.index, self.block]


class OneToOne(Step):
    """A step that gives one element for each that it gets."""

    @property
    def element_count(self) -> int | None:
        return self.source.element_count

    def at(self, run: Run, positions: Positions) -> Batches:
        return replace(self, source=Stream(self.source.at(run, positions))).batches(run)

    def skipping(self, count: int) -> Node:
        return replace(self, source=skipped(self.source, count))

    def sharded(self, count: int, index: int, block: int) -> Node:
        return replace(self, source=sharded(self.source, count, index, block))


def skipped(node: Node, count: int) -> Node:
    """Without the first elements, which are left out as early as they can be."""
    return (node.skipping(count) or Skip(node, count)) if count else node


def sharded(node: Node, count: int, index: int, block: int = 1) -> Node:
    """Every ``count``-th block of elements, chosen as early as it can be."""
    return node.sharded(count, index, block) or Shard(node, count, index, block)
