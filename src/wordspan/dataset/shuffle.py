"""``shuffle``: a buffer shuffle, in a new order each epoch."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from wordspan.dataset.concat import Concat
from wordspan.dataset.node import ENDLESS, Batches, Node, Positions, Run, Step, all_positions
from wordspan.dataset.randomness import Permutation, Rng
from wordspan.dataset.repeat import Repeat
from wordspan.dataset.row_pool import Indexes, Pool, in_groups
from wordspan.dataset.shards.source import Shards
from wordspan.dataset.split import Part

_FEWEST_SHUFFLED = 16  # batches; a smaller buffer would hardly change their order
_MIXED_ROWS = 4096  # of shards, where their whole order cannot be drawn anew


@dataclass(frozen=True, eq=False)
class Shuffle(Step):
    """Each row that comes takes a random place in a buffer, and the row that was there goes out.

    That is done for many rows at once, but gives the same order however they are batched.
    """

    size: int
    seed: int

    def batches(self, run: Run) -> Batches:
        rng = Rng(self.seed, run.epoch, *run.rounds)
        return _shuffled(self.source.batches(run), self.size, rng, run.wants_only_columns)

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
        return _shuffled(
            batches, self.size, Rng(self.seed, run.epoch, *run.rounds), run.wants_only_columns
        )

    def settings(self) -> list[Any]:
        return ["reshuffle", self.size, self.seed]


@dataclass(frozen=True, eq=False)
class Permute(Step):
    """As ``Reshuffle``, for a source that seeks. Each run of ``size`` elements gets a new order."""

    size: int
    seed: int

    @property
    def element_count(self) -> int | None:
        return self.source.element_count

    def batches(self, run: Run) -> Batches:
        return self.at(run, all_positions(self.element_count or 0))

    def at(self, run: Run, positions: Positions) -> Batches:
        order = Permutation(self.seed, run.epoch, *run.rounds)
        count = (self.element_count or 0) - self.is_batched  # a short batch must stay the last
        whole = count - count % self.size

        def moved(some: Indexes) -> Indexes:
            places = some % self.size
            starts = some - places
            for chosen, size in (some < whole, self.size), (some >= whole, count - whole):
                if (chosen := chosen & (some < count)).any():
                    places[chosen] = order(places[chosen], size)
            return starts + places

        is_first = not run.epoch and not any(run.rounds)
        first = replace(run, epoch=0, rounds=())
        return self.source.at(first, positions if is_first else map(moved, positions))

    def settings(self) -> list[Any]:
        return ["permute", self.size, self.seed]


def with_fixed_elements(choice: Step, across_repeat: bool) -> Node:
    """``choice`` takes elements by their positions. With this, it takes the same in each epoch.

    Unless ``across_repeat``, a ``repeat`` in between shows that the user wants fresh elements.
    """
    waiting, repeats = [(choice.source, 1)], False
    while waiting:
        node, batch_size = waiting.pop()
        if isinstance(node, Shuffle):
            return Reshuffle(choice, max(node.size // batch_size, _FEWEST_SHUFFLED), node.seed)
        if isinstance(node, Shards) and node.seed is not None:
            size = max(_MIXED_ROWS // batch_size, _FEWEST_SHUFFLED)
            if choice.element_count is None:
                return Reshuffle(choice, size, node.seed)
            return Permute(choice, size if repeats else ENDLESS, node.seed)
        repeats |= isinstance(node, Repeat)
        if isinstance(node, Concat):
            waiting.append((node.other, batch_size))
        stops = isinstance(node, Part) or (isinstance(node, Repeat) and not across_repeat)
        if isinstance(node, Step) and not stops:
            waiting.append((node.source, batch_size * node.rows_per_element))
    return choice


def _shuffled(batches: Batches, size: int, rng: Rng, is_peek: bool) -> Batches:
    buffer: list[pa.RecordBatch] = []
    for group in in_groups(batches, 1 if is_peek else size):
        pool = Pool(buffer + group)
        if is_peek or len(pool) <= size:
            buffer = list(pool.stream(np.arange(len(pool))))
            if is_peek and len(pool):
                break
            continue
        leaving, staying = _exchange(size, rng.below(size, len(pool) - size))
        yield from pool.stream(leaving)
        buffer = list(pool.stream(staying))
    pool = Pool(buffer)
    yield from pool.stream(rng.order(len(pool)))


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
