"""Partitions as tasks: each is read, put through the row-wise steps and encoded on one worker.

A task does not know how many lines and rows come before it, so it counts its own from the start.
The caller takes the results in order and adds the counts up. If a task fails, the caller runs it
once more with the true numbers, and that error, which names the file's own line, is raised.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from typing import Any, ClassVar, NamedTuple

import pyarrow as pa

from wordspan.core.executor import ordered_flat_map, stop_if_cancelled
from wordspan.io import streams
from wordspan.io.faults import Faults

Batches = Iterator[pa.RecordBatch]
# What comes of a batch, given the number of its first row. Only the last step may give no batches.
Step = Callable[[pa.RecordBatch, int], Iterable[Any]]
# What comes of all of a task's batches together, given the task's number.
Finish = Callable[[int, Batches], Iterable[Any]]
# Runs a function on tasks, anywhere, and gives all that it yields, in order.
Execute = Callable[[Callable[[Any], Iterator[Any]], Iterator[Any]], Iterator[Any]]

_MOST_BUFFERED = 16  # batches of input that wait in memory for one task


class PartitionSize(NamedTuple):
    """How large partitions should be, in bytes.

    Attributes:
        largest: Up to this size, one task takes a file or a row group that cannot be cut.
        is_portable: Whether they go to other processes, and so should hold no data.
    """

    size: int
    largest: int
    is_portable: bool = False


@dataclass
class Partition:
    """
    Attributes:
        size: Its bytes.
        stored: How many bytes of the input files it accounts for, which measures progress.
        begins: For the first partition of a file, where in the file its rows begin.
    """

    size: int
    stored: int
    begins: Faults | None = None
    holds_data: ClassVar[bool] = False

    def batches(self, faults: Faults) -> Batches:
        return iter(())


@dataclass(kw_only=True)
class Loaded(Partition):
    batch: pa.RecordBatch
    holds_data = True

    @classmethod
    def of(cls, batch: pa.RecordBatch) -> "Loaded":
        return cls(min(batch.nbytes, _MOST_BUFFERED * streams.BATCH_BYTES), 0, batch=batch)

    def batches(self, faults: Faults) -> Batches:
        yield self.batch


@dataclass
class _Position:
    """The state of the file that is being read, and how many rows have gone into each step."""

    rows: list[int]
    faults: Faults = field(default_factory=lambda: Faults(""))

    def follow(self, partition: Partition, later: Faults, first_line: int) -> None:
        if partition.begins:
            self.faults.report()
            self.faults = later
        else:
            self.faults.absorb(later, self.faults.line - first_line)


class _Task(NamedTuple):
    number: int
    partitions: list[Partition]
    start: _Position  # true only if no earlier task is under way


class _Done(NamedTuple):
    rows: list[int]
    lines: list[tuple[Faults, int]]  # for each partition, its faults and its supposed first line


class _Failed(NamedTuple):
    error: Exception


def _read(
    partitions: Iterable[Partition], last: Faults, lines: list[tuple[Faults, int]]
) -> Batches:
    for partition in partitions:
        last = replace(partition.begins or last, counts={}, places={})
        lines.append((last, last.line))
        for batch in partition.batches(last):
            stop_if_cancelled()
            yield batch


def _run(steps: tuple[Step, ...], finish: Finish | None, task: _Task) -> Iterator[Any]:
    done = _Done([0] * len(steps), [])

    def through(number: int, batches: Batches) -> Batches:
        for batch in batches:
            yield from steps[number](batch, task.start.rows[number] + done.rows[number])
            done.rows[number] += len(batch)

    try:
        batches = _read(task.partitions, task.start.faults, done.lines)
        for number in range(len(steps)):
            batches = through(number, batches)
        yield from finish(task.number, batches) if finish else batches
    except Exception as error:
        yield _Failed(error)
    else:
        yield done


def _bytes_of(result: Any) -> int:
    if isinstance(result, pa.RecordBatch):
        return int(result.get_total_buffer_size())
    return int(getattr(result, "size", 0))


@dataclass(frozen=True)
class Tasks:
    """Partitions, and the steps that each goes through.

    Attributes:
        size: The bytes of the input files, as far as that is known.
        on_bytes: Is told of each part of them that has been dealt with.
    """

    partitions: Callable[[PartitionSize], Iterable[Partition]]
    steps: tuple[Step, ...] = ()
    threads: int = 1
    size: int = 0
    on_bytes: Callable[[int], object] | None = None

    @classmethod
    def of(cls, batches: Iterable[pa.RecordBatch], threads: int = 1) -> "Tasks":
        return cls(lambda _: map(Loaded.of, batches), threads=threads)

    def then(self, step: Step) -> "Tasks":
        return replace(self, steps=(*self.steps, step))

    def __iter__(self) -> Iterator[Any]:
        return self.results()

    def results(
        self,
        cut: PartitionSize | None = None,
        finish: Finish | None = None,
        execute: Execute | None = None,
    ) -> Iterator[Any]:
        """What the last step gives, or ``finish``, in the order of the rows."""
        position, under_way = _Position([0] * len(self.steps)), deque[tuple[_Task, bool]]()
        run = partial(_run, self.steps, finish)
        partitions = self.partitions(
            cut or PartitionSize(2 * streams.BATCH_BYTES, 4 * streams.BATCH_BYTES)
        )

        def tasks() -> Iterator[_Task]:
            groups = _grouped(partitions, cut) if cut else ([partition] for partition in partitions)
            file = position.faults  # of the latest file, whose name and options a task needs
            for number, group in enumerate(groups):
                start = _Position(
                    list(position.rows), replace(file if under_way else position.faults)
                )
                under_way.append((_Task(number, group, start), not under_way))
                file = next((p.begins for p in reversed(group) if p.begins), file)
                yield under_way[-1][0]

        for result in (execute or partial(self._on_threads, cut is None))(run, tasks()):
            if isinstance(result, _Failed):
                task, is_exact = under_way[0]
                again = () if is_exact else run(task._replace(start=position))
                raise next((r for r in again if isinstance(r, _Failed)), result).error
            if not isinstance(result, _Done):
                yield result
                continue
            task, _ = under_way.popleft()
            position.rows = list(map(int.__add__, position.rows, result.rows))
            for partition, (faults, first_line) in zip(task.partitions, result.lines, strict=False):
                position.follow(partition, faults, first_line)
                if self.on_bytes:
                    self.on_bytes(partition.stored)
        position.faults.report()

    def _on_threads(
        self, starts_here: bool, run: Callable[[_Task], Iterator[Any]], tasks: Iterator[_Task]
    ) -> Iterator[Any]:
        # With the first task here, a small job starts no thread, and lazy tables are built once.
        for task in islice(tasks, int(starts_here)):
            yield from run(task)
        for second in tasks:
            yield from ordered_flat_map(run, chain([second], tasks), self.threads, _bytes_of)


def _grouped(partitions: Iterable[Partition], cut: PartitionSize) -> Iterator[list[Partition]]:
    group: list[Partition] = []
    size = buffered = 0
    for partition in partitions:
        is_full = (
            size + partition.size > cut.size * 5 // 4
            or buffered >= _MOST_BUFFERED * streams.BATCH_BYTES
        )
        if is_full and size and partition.size:
            yield group
            group, size, buffered = [], 0, 0
        group.append(partition)
        size += partition.size
        buffered += partition.size * partition.holds_data
    yield group


def in_order(partitions: Iterable[Partition]) -> Batches:
    return Tasks(lambda _: partitions).results()
