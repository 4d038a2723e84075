"""``repeat``: reads the source again and again."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count, groupby
from operator import itemgetter
from typing import Any

import numpy as np

from wordspan.core.errors import DataError
from wordspan.dataset.node import ENDLESS, Batches, Node, Positions, Run, Step
from wordspan.dataset.row_pool import Indexes


def at_least_one(node: Node, run: Run, purpose: str) -> Batches:
    """A pass that must not be empty, since a loop around it would spin for ever."""
    rows = 0
    for batch in node.batches(run):
        rows += len(batch)
        yield batch
    if not rows:
        raise nothing_from(node, purpose)


def nothing_from(node: Node, purpose: str) -> DataError:
    return DataError(
        f"nothing comes from {node.name}, so there is nothing to {purpose}. "
        "Check the source, and any filter, skip or drop_remainder after it."
    )


@dataclass(frozen=True, eq=False)
class Repeat(Step):
    times: int | None

    def batches(self, run: Run) -> Batches:
        for number in count() if self.times is None else range(self.times):
            yield from at_least_one(
                self.source, replace(run, rounds=(*run.rounds, number)), "repeat"
            )

    @property
    def element_count(self) -> int | None:
        each = self.source.element_count
        return min(each * (self.times or ENDLESS), ENDLESS) if each else None

    def at(self, run: Run, positions: Positions) -> Batches:
        each = self.source.element_count or 1

        def by_round() -> Iterator[tuple[int, Indexes]]:
            for some in filter(len, positions):
                for part in np.split(some, np.flatnonzero(np.diff(some // each)) + 1):
                    yield int(part[0]) // each, part % each

        number = None
        for number, parts in groupby(by_round(), itemgetter(0)):
            inner = replace(run, rounds=(*run.rounds, number))
            yield from self.source.at(inner, map(itemgetter(1), parts))
        if number is None:
            yield from self.source.at(run, iter(()))

    @property
    def is_endless(self) -> bool:
        return self.times is None or self.source.is_endless

    def settings(self) -> list[Any]:
        return ["repeat", self.times]
