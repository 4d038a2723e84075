"""``repeat``: reads the source again and again."""

from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from wordspan.core.errors import DataError
from wordspan.dataset.node import Batches, Node, Run, Step


def at_least_one(node: Node, run: Run, purpose: str) -> Batches:
    """A pass that must not be empty, since a loop around it would spin for ever."""
    rows = 0
    for batch in node.batches(run):
        rows += len(batch)
        yield batch
    if not rows:
        raise DataError(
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
    def is_endless(self) -> bool:
        return self.times is None or self.source.is_endless

    def settings(self) -> list[Any]:
        return ["repeat", self.times]
