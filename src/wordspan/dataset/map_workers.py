"""Running a user's Python function in several processes."""

import multiprocessing
import os
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor
from pickle import PicklingError
from typing import Any

import cloudpickle
import pyarrow as pa
from loky import ProcessPoolExecutor

from wordspan.core.errors import InputTypeError, WorkerError, keyword, option, warn
from wordspan.core.executor import map_on
from wordspan.dataset.map_pacing import Work
from wordspan.dataset.row_pool import movable

Numbered = tuple[int, pa.RecordBatch]

_TASK_ROWS = 512
_work: list[Work] = []  # in a worker: what it runs


def _start(pickled: bytes) -> None:
    _work.append(cloudpickle.loads(pickled))


def _run(task: Numbered) -> list[pa.RecordBatch]:
    return _work[0](task[1], task[0])


def _tasks(batches: Iterator[Numbered], workers: int) -> Iterator[Numbered]:
    for first_row, batch in batches:
        size = min(len(batch) // workers + 1, _TASK_ROWS)
        for start in range(0, len(batch) or 1, size):
            # A slice would be pickled with all of its parent's buffers.
            yield first_row + start, pa.concat_batches([movable(batch.slice(start, size))])


class _Pool(ProcessPoolExecutor):  # type: ignore[misc]
    def __init__(self, workers: int, pickled: bytes) -> None:
        super().__init__(workers, initializer=_start, initargs=(pickled,))
        self._owner = os.getpid()

    def shutdown(self, wait: bool = True, **_: Any) -> None:
        if self._owner == os.getpid():  # a forked child must leave its parent's workers alone
            super().shutdown(wait, kill_workers=True)  # no result that is still to come is wanted


def map_in_processes(work: Work, batches: Iterator[Numbered], workers: int) -> Iterator[Any]:
    if multiprocessing.current_process().daemon:
        warn(
            option("workers") + " has no effect in a daemonic process, such as a DataLoader's "
            "worker, which may not start others. The transform runs in this process."
        )
        yield from (work(batch, first_row) for first_row, batch in batches)
        return
    try:
        pickled = cloudpickle.dumps(work)
    except (PicklingError, TypeError) as error:
        raise InputTypeError(
            f"the transform cannot be sent to worker processes ({error}). Leave "
            + keyword("workers")
            + " out, or open such things inside the function."
        ) from error
    pool = _Pool(workers, pickled)
    try:
        yield from map_on(pool, _run, _tasks(batches, workers), 2 * workers)
    except BrokenExecutor as error:
        raise WorkerError(
            "a worker process died, perhaps killed for lack of memory. Run without "
            + keyword("workers")
            + " to see the cause."
        ) from error
