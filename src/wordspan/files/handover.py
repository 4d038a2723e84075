"""Writing on a thread of its own, while this one reads and transforms."""

import queue
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice

import pyarrow as pa

from wordspan.core.arrays.layouts import size_of

_WAITING_BATCHES = 8  # of a megabyte or two each: most of a row group, which is written at once
_LARGE_BATCH_BYTES = 2**23  # one that is larger goes over alone


class _Abandoned(BaseException):
    """Stops the writer when the rows have failed, so that it does not finish its file."""


def consume_on_thread(
    consume: Callable[[Iterator[pa.RecordBatch]], None], batches: Iterable[pa.RecordBatch]
) -> None:
    """As ``consume(batches)``. The batches are made here, since users' code may expect that."""
    batches = iter(batches)
    first = list(islice(batches, 2))
    if len(first) < 2:
        return consume(iter(first))
    waiting: queue.Queue[pa.RecordBatch | _Abandoned | None] = queue.Queue(_WAITING_BATCHES)
    is_over = has_failed = False

    def received() -> Iterator[pa.RecordBatch]:
        nonlocal is_over
        while isinstance(batch := waiting.get(), pa.RecordBatch):
            waiting.task_done()
            yield batch
        is_over = True
        if batch is not None:
            raise batch

    def work() -> None:
        nonlocal has_failed
        try:
            consume(received())
        except BaseException:
            has_failed = True
            while not is_over and isinstance(waiting.get(), pa.RecordBatch):
                waiting.task_done()  # the other thread must never wait for room in vain
            raise

    with ThreadPoolExecutor(1, "wordspan-writer") as pool:
        writing = pool.submit(work)
        try:
            for batch in chain(first, batches):
                waiting.put(batch)
                if size_of(batch) > _LARGE_BATCH_BYTES:
                    waiting.join()
                if has_failed:
                    break
        except BaseException:
            waiting.put(_Abandoned())
            raise
        waiting.put(None)
        writing.result()
