"""Steps that change the order of elements, or how often they come."""

from dataclasses import dataclass, replace
from functools import reduce
from itertools import count
from typing import Any, SupportsIndex

import numpy as np
import pyarrow as pa

from wordspan.core.errors import ColumnError, DataError
from wordspan.core.support.forking import cached_property
from wordspan.dataset.choosing import Part
from wordspan.dataset.flow.moving_rows import Indexes, Pool, in_groups
from wordspan.dataset.node import Batches, Node, Run, Step
from wordspan.dataset.randomness import Dice
from wordspan.io.schema.column_choice import listed

_FEWEST_SHUFFLED = 16  # batches; a smaller buffer would hardly change their order
_MOST_NESTED_IN_PICKLE = 30  # pickle calls itself for each level


@dataclass(frozen=True, eq=False)
class Shuffle(Step):
    """Each row that comes takes a random place in a buffer, and the row that was there goes out.

    That is done for many rows at once, but gives the same order however they are batched.
    """

    size: int
    seed: int

    def batches(self, run: Run) -> Batches:
        dice = Dice(self.seed, run.epoch, *run.rounds)
        return _shuffled(self.source.batches(run), self.size, dice, run.is_peek)

    def settings(self) -> list[Any]:
        return ["shuffle", self.size, self.seed]


class Reshuffle(Shuffle):
    """The elements that its source has in epoch 0, in a new order in each later one.

    It follows a step that chooses by position among shuffled elements. Otherwise that step would
    choose others in each epoch, and a test set that ``skip`` made would be trained on.
    """

    def batches(self, run: Run) -> Batches:
        batches = self.source.batches(replace(run, epoch=0, rounds=()))
        if not run.epoch and not any(run.rounds):
            return batches
        return _shuffled(batches, self.size, Dice(self.seed, run.epoch, *run.rounds), run.is_peek)

    def settings(self) -> list[Any]:
        return ["reshuffle", self.size, self.seed]


def with_fixed_elements(choice: Step, across_repeat: bool) -> Node:
    """``choice`` takes elements by their positions. With this, it takes the same in each epoch.

    Unless ``across_repeat``, a ``repeat`` in between shows that the user wants fresh elements.
    """
    waiting = [(choice.source, 1)]
    while waiting:
        node, batch_size = waiting.pop()
        if isinstance(node, Shuffle):
            return Reshuffle(choice, max(node.size // batch_size, _FEWEST_SHUFFLED), node.seed)
        if isinstance(node, Concat):
            waiting.append((node.other, batch_size))
        stops = isinstance(node, Part) or (isinstance(node, Repeat) and not across_repeat)
        if isinstance(node, Step) and not stops:
            waiting.append((node.source, batch_size * node.rows_per_element))
    return choice


def _shuffled(batches: Batches, size: int, dice: Dice, is_peek: bool) -> Batches:
    buffer: list[pa.RecordBatch] = []
    for group in in_groups(batches, 1 if is_peek else size):
        pool = Pool(buffer + group)
        if is_peek or len(pool) <= size:
            buffer = list(pool.stream(np.arange(len(pool))))
            if is_peek and len(pool):
                break
            continue
        leaving, staying = _exchange(size, dice.below(size, len(pool) - size))
        yield from pool.stream(leaving)
        buffer = list(pool.stream(staying))
    pool = Pool(buffer)
    yield from pool.stream(dice.order(len(pool)))


def _exchange(size: int, places: Indexes) -> tuple[Indexes, Indexes]:
    """Row ``size + k`` takes ``places[k]``. Gives the row that each pushes out, and what stays."""
    by_place = np.argsort(places, kind="stable")
    sorted_places, rows = places[by_place], by_place + size
    is_first = np.diff(sorted_places, prepend=-1) != 0
    leaving, staying = np.empty_like(places), np.arange(size)
    leaving[by_place] = np.where(is_first, sorted_places, np.roll(rows, 1))
    is_last = np.roll(is_first, -1)
    staying[sorted_places[is_last]] = rows[is_last]
    return leaving, staying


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

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        parts = self.parts()
        if len(parts) > _MOST_NESTED_IN_PICKLE:
            return reduce, (Concat, parts)
        return Concat, (self.source, self.other)
