"""``take``, ``skip`` and ``shard``: keep elements by their positions."""

import sys
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wordspan.dataset.node import Batches, Node, Run, Step, numbered
from wordspan.dataset.row_pool import kept_rows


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
