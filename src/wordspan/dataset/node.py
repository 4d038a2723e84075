"""One step of a dataset's description."""

import dataclasses
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import tee
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from wordspan.core.errors import (
    OptionError,
)
from wordspan.core.executor import thread_count
from wordspan.core.forking import ForkSafeLock, cached_property
from wordspan.core.values import PickledByName
from wordspan.io import tasks
from wordspan.io.tasks import Tasks

Batches = Iterator[pa.RecordBatch]
Positions = Iterator[NDArray[np.int64]]  # the numbers of elements, some at a time

ENDLESS = 2**62  # stands for the count of elements of a dataset that has no end

_FRAMES_PER_STEP = 3
_FRAMES_ELSEWHERE = 130  # for the caller, the source's reader and the user's functions


@dataclass(frozen=True)
class Run:
    """What one pass over a dataset depends on."""

    epoch: int = 0
    rounds: tuple[int, ...] = ()  # which round of each enclosing `repeat` this is
    is_peek: bool = False  # only the first elements are wanted, and no source may be used up
    needs_order: bool = False  # whether those must be the true first, though a buffer has to fill
    keeps_json: bool = False  # the rows are bound for JSON, so JSON files may give JSON text
    on_bytes: Callable[[int], object] | None = None  # told of each part of a file that is read
    threads: int | None = None  # the fewest that a later step has asked for
    is_remote: bool = False  # the tasks go to other processes, where Python code runs in parallel

    @property
    def wants_only_columns(self) -> bool:
        return self.is_peek and not self.needs_order

    def thread_count(self) -> int:
        return 1 if self.is_peek else thread_count(self.threads)

    def on_threads(self, threads: int | None) -> "Run":
        return replace(self, threads=min(filter(None, [threads, self.threads]), default=None))


class Node(PickledByName):
    """Immutable, so that one node can feed any number of pipelines.

    An element of the dataset is one Arrow row. After batching, that row's cells are lists.
    """

    def batches(self, run: Run) -> Batches:
        """The elements, in order. With none, an empty batch still shows the columns."""
        raise NotImplementedError

    def pipeline(self, run: Run) -> Tasks:
        """The same elements as tasks, to which a later row-wise step or an encoder can be added."""
        return Tasks.of(self.batches(run), run.thread_count())

    def describe(self) -> Any:
        """All that decides the elements, as JSON. Saved iterator states hold its digest."""
        raise NotImplementedError

    @property
    def name(self) -> str:
        """The source, for messages."""
        raise NotImplementedError

    @property
    def is_batched(self) -> bool:
        return False

    @property
    def is_endless(self) -> bool:
        return False

    @cached_property
    def depth(self) -> int:
        """How many steps call one another during a pass."""
        return 0

    def check_depth(self) -> None:
        most = (sys.getrecursionlimit() - _FRAMES_ELSEWHERE) // _FRAMES_PER_STEP
        if self.depth > most:
            raise OptionError(
                f"the dataset has {self.depth} steps in a row, and Python's stack has room for "
                f"{most}. Give one map a list of transforms, or raise sys.setrecursionlimit."
            )

    @property
    def element_count(self) -> int | None:
        """How many elements each epoch has, if this node can find them by their positions."""
        return None

    def at(self, run: Run, positions: Positions) -> Batches:
        """Those elements, and no other is made. Only a node with an ``element_count`` has this."""
        raise NotImplementedError

    def skipping(self, count: int) -> "Node | None":
        """Without the first elements, if this node can do better than make and drop them."""
        return None

    def sharded(self, count: int, index: int, block: int) -> "Node | None":
        """Every ``count``-th block of elements; likewise."""
        return None


@dataclass(frozen=True, eq=False)
class Step(Node):
    source: Node

    @property
    def rows_per_element(self) -> int:
        """About how many of the source's elements make one of this step's."""
        return 1

    def settings(self) -> list[Any]:
        """The step's name and options. Changing these for a step makes saved states useless."""
        raise NotImplementedError

    def describe(self) -> Any:
        return [self.source.describe(), self.settings()]

    @cached_property
    def depth(self) -> int:
        return self.source.depth + 1

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def is_batched(self) -> bool:
        return self.source.is_batched

    @property
    def is_endless(self) -> bool:
        return self.source.is_endless


class RowWise(Step):
    """A step that needs nothing but the batch at hand. Neighbours of this kind run in one task."""

    def step(self, run: Run) -> tasks.Step:
        """It must be safe to call on any thread, and to call again with the same batch."""
        raise NotImplementedError

    def pipeline(self, run: Run) -> Tasks:
        return self.source.pipeline(run).then(self.step(run))

    def batches(self, run: Run) -> Batches:
        return self.pipeline(run).results()


def numbered(batches: Batches) -> Iterator[tuple[int, pa.RecordBatch]]:
    """Each batch with the number of its first row."""
    first_row = 0
    for batch in batches:
        yield first_row, batch
        first_row += len(batch)


def all_positions(count: int) -> Positions:
    """Few at first, so that the first element comes soon."""
    start, step = 0, 16
    while start < count:
        yield np.arange(start, min(start + step, count))
        start, step = start + step, min(4 * step, 1024)


_peeking = ForkSafeLock()


class Source(Node):
    """It may be unable to start again, so what a peek reads is kept for the next pass."""

    _peeked: Batches | None = None

    def _read(self, run: Run) -> Batches:
        raise NotImplementedError

    def batches(self, run: Run) -> Batches:
        with _peeking:
            batches, self._peeked = self._peeked or self._read(run), None
            if run.is_peek:
                batches, self._peeked = tee(batches)
        return batches


@dataclasses.dataclass(frozen=True, eq=False)
class Stream(Node):
    """Batches that are already under way, for one pass."""

    rest: Batches

    def batches(self, run: Run) -> Batches:
        return self.rest
