"""The one way in which work runs on threads: in order, and a bounded amount ahead."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from functools import cache
from itertools import chain, islice
from typing import TypeVar

from wordspan.core.errors import check_count
from wordspan.kernels import native

Item = TypeVar("Item")
Result = TypeVar("Result")

TASK_BYTES = 2**24  # of results that one task may hold until their turn comes

_FEW_THREADS = 4
_worker = threading.local()


def thread_count(threads: int | None) -> int:
    """By default, as many as the affinity, a container's quota and ``OMP_NUM_THREADS`` allow."""
    if threads is not None:
        return check_count("threads", threads)
    visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else None
    cores = _usable_cores(visible, os.environ.get("LOKY_MAX_CPU_COUNT"))
    wanted = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return min(cores, int(wanted) or cores) if wanted.isdecimal() else cores


@cache
def _usable_cores(*_settings: object) -> int:
    """loky reads several files for this, so it is asked again only when the settings change."""
    from loky import cpu_count

    return int(cpu_count())


def ordered_map(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int,
    ahead: int | None = None,
) -> Iterator[Result]:
    """As ``map``, with at most ``ahead`` items under way; by default two for each thread.

    The items are drawn on the calling thread, as users' code may expect. The threads live for this
    call only, so a later fork finds none.
    """
    items = iter(items)
    if threads == 1:
        yield from map(function, items)
        return
    # On few cores, one thread more than there are cores would cost much, so this one works too.
    # On many, it is better kept free for what only it can do: to read ahead, and to write.
    stop, helps = threading.Event(), threads <= _FEW_THREADS
    pool = ThreadPoolExecutor(threads - helps, "wordspan", _start_worker, (stop,))
    yield from map_on(pool, function, items, ahead or 2 * threads, stop, helps)


def ordered_flat_map(
    function: Callable[[Item], Iterator[Result]],
    items: Iterable[Item],
    threads: int,
    size_of: Callable[[Result], int],
) -> Iterator[Result]:
    """All that ``function`` yields for each item, in order, and in bounded memory.

    A task stops once it holds ``TASK_BYTES``. The caller then runs the rest when its turn comes.
    """

    def begun(item: Item) -> tuple[deque[Result], Iterator[Result]]:
        rest, buffered, size = function(item), deque[Result](), 0
        for result in rest:
            buffered.append(result)
            if (size := size + size_of(result)) >= TASK_BYTES:
                break
        return buffered, rest

    if threads == 1:
        yield from chain.from_iterable(map(function, items))
        return
    for buffered, rest in ordered_map(begun, items, threads):
        while buffered:
            yield buffered.popleft()
        yield from rest


def after_first(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int,
    ahead: int | None = None,
) -> Iterator[Result]:
    """As ``ordered_map``, but the first item runs here, so that a small job starts no thread."""
    items = iter(items)
    yield from map(function, islice(items, 1))
    for second in items:
        yield from ordered_map(function, chain([second], items), threads, ahead)


def map_on(
    pool: Executor,
    function: Callable[[Item], Result],
    items: Iterator[Item],
    ahead: int,
    stop: threading.Event | None = None,
    helps: bool = False,
) -> Iterator[Result]:
    """Results in order, and the first error in that order. Shuts the pool down at the end.

    If this thread ``helps``, it takes an item back from the pool instead of waiting.
    """
    pending: deque[Future[Result]] = deque()
    unstarted: deque[tuple[Future[Result], Item]] = deque()

    def first_result() -> Result:
        while not pending[0].done() and unstarted:
            future, item = unstarted.popleft()
            if future.cancel():
                pending[pending.index(future)] = _outcome(function, item)
        if unstarted and unstarted[0][0] is pending[0]:
            unstarted.popleft()
        return pending.popleft().result()

    try:
        while True:
            try:
                item = next(items)
            except StopIteration:
                break
            except Exception as error:
                pending.append(Future())
                pending[-1].set_exception(error)
                break
            pending.append(pool.submit(function, item))
            if helps:
                unstarted.append((pending[-1], item))
            del item
            if len(pending) > ahead:
                yield first_result()
        while pending:
            yield first_result()
    finally:
        if stop:
            stop.set()
        pool.shutdown(cancel_futures=True)


def _outcome(function: Callable[[Item], Result], item: Item) -> Future[Result]:
    future: Future[Result] = Future()
    try:
        future.set_result(function(item))
    except Exception as error:
        future.set_exception(error)
    return future


def _start_worker(stop: threading.Event) -> None:
    _worker.stop, _worker.scratch = stop, native and native.Scratch()


def stop_if_cancelled() -> None:
    """A long task calls this now and then, so that it ends soon after an error or Ctrl-C."""
    if hasattr(_worker, "stop") and _worker.stop.is_set():
        raise CancelledError
