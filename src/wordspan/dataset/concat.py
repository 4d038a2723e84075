"""``concat``: one dataset after another."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any, SupportsIndex

from wordspan.core.errors import ColumnError
from wordspan.core.forking import cached_property
from wordspan.dataset.node import Batches, Node, Run, Step
from wordspan.io.schema.column_choice import listed


@dataclass(frozen=True, eq=False)
class Concat(Step):
    """A loop makes a chain of thousands of these, so nothing here calls itself down the chain."""

    other: Node

    def __post_init__(self) -> None:
        # The two halves know these already, so asking now takes one step.
        _ = self.name, self.is_batched, self.is_endless, self.depth

    def parts(self) -> list[Node]:
        """The datasets that are joined, however they were bracketed."""
        parts: list[Node] = []
        waiting: list[Node] = [self]
        while waiting:
            if isinstance(node := waiting.pop(), Concat):
                waiting += [node.other, node.source]
            else:
                parts.append(node)
        return parts

    def batches(self, run: Run) -> Batches:
        names: list[str] = []
        for part in self.parts():
            sets_names = not names
            for batch in part.batches(run):
                if sets_names:
                    names = list(dict.fromkeys([*names, *batch.schema.names]))
                elif batch.num_columns and set(batch.schema.names) != set(names):
                    raise ColumnError(
                        f"concat got the columns {listed(names)} and then "
                        f"{listed(batch.schema.names)}; select or rename them to match."
                    )
                yield batch.select(names) if batch.num_columns and not sets_names else batch

    @cached_property
    def name(self) -> str:
        return self.source.name

    @cached_property
    def is_batched(self) -> bool:
        return self.source.is_batched

    @cached_property
    def is_endless(self) -> bool:
        return self.source.is_endless or self.other.is_endless

    @cached_property
    def depth(self) -> int:
        halves = (self.source, self.other)
        return max(half.depth + (not isinstance(half, Concat)) for half in halves)

    def describe(self) -> Any:
        return ["concat", *(part.describe() for part in self.parts())]

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        """As a balanced tree, since pickle calls itself for each level."""
        parts = self.parts()
        halves = parts[: len(parts) // 2], parts[len(parts) // 2 :]
        return Step.__reduce_ex__(Concat(*(reduce(Concat, half) for half in halves)), protocol)


def upstream(node: Node) -> Iterator[Node]:
    """The node and all that feed it."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, Concat):
            waiting.append(node.other)
        if isinstance(node, Step):
            waiting.append(node.source)
