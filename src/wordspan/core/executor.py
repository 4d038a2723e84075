"""The one way in which work runs on threads: in order, and a bounded amount ahead."""

import os
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor
from functools import cache, partial
from itertools import chain, islice
from queue import Empty, SimpleQueue
from typing import Any, Generic, TypeVar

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
    pool = _ThreadPool(threads, caller_helps=threads <= _FEW_THREADS)
    yield from map_on(pool, function, items, ahead or 2 * threads)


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
    pool: "Executor | _ThreadPool",
    function: Callable[[Item], Result],
    items: Iterator[Item],
    ahead: int,
) -> Iterator[Result]:
    """Results in order, and the first error in that order. Shuts the pool down at the end."""
    pending: deque[Callable[[], Result]] = deque()
    failure = None
    try:
        while True:
            try:
                item = next(items)
            except StopIteration:
                break
            except Exception as error:
                failure = error
                break
            pending.append(pool.submit(function, item).result)
            del item
            if len(pending) > ahead:
                yield pending.popleft()()
        while pending:
            yield pending.popleft()()
        if failure:
            raise failure
    finally:
        pool.shutdown()


class _Job(Generic[Result]):
    def __init__(self, work: Callable[[], Result], take_over: Callable[[], bool]) -> None:
        self._work, self._take_over = [work], take_over
        self._outcome: list[Result] = []
        self._error: BaseException | None = None
        self._unfinished = threading.Lock()
        self._unfinished.acquire()

    def run(self, catches: type[BaseException]) -> None:
        try:
            self._outcome.append(self._work.pop()())
        except catches as error:
            self._error = error
        self._unfinished.release()

    def result(self) -> Result:
        while self._unfinished.locked() and self._take_over():
            pass
        while not self._unfinished.acquire(timeout=0.2):  # on Windows, Ctrl-C ends no wait
            pass
        if self._error:
            raise self._error
        return self._outcome.pop()


class _ThreadPool:
    """``ThreadPoolExecutor`` will not do: Ctrl-C in its ``submit`` can leave a lock held for ever.

    The queue and the locks here are written in C, so no interrupt falls into the middle of them.
    """

    def __init__(self, threads: int, caller_helps: bool) -> None:
        self._most, self._caller_helps = threads - caller_helps, caller_helps
        self._jobs: SimpleQueue[_Job[Any] | None] = SimpleQueue()
        self._threads: list[threading.Thread] = []
        self._stop = threading.Event()
        # This also runs at exit, so that no thread is still at work when Python ends.
        self.shutdown = weakref.finalize(self, _end_threads, self._threads, self._jobs, self._stop)

    def submit(self, function: Callable[[Item], Result], item: Item) -> _Job[Result]:
        self._jobs.put(job := _Job(partial(function, item), self._take_over))
        if len(self._threads) < self._most:
            arguments = self._jobs, self._stop
            thread = threading.Thread(None, _work, "wordspan_worker", arguments, daemon=True)
            self._threads.append(thread)
            thread.start()
        return job

    def _take_over(self) -> bool:
        """Run a job that no thread has begun, if the caller helps and there is one."""
        try:
            job = self._jobs.get_nowait() if self._caller_helps else None
        except Empty:
            return False
        if job:
            job.run(Exception)
        return job is not None


def _work(jobs: "SimpleQueue[_Job[Any] | None]", stop: threading.Event) -> None:
    _worker.stop, _worker.scratch = stop, native and native.Scratch()
    while (job := jobs.get()) and not stop.is_set():
        job.run(BaseException)
        del job


def _end_threads(
    threads: list[threading.Thread], jobs: "SimpleQueue[_Job[Any] | None]", stop: threading.Event
) -> None:
    stop.set()
    for _ in threads:
        jobs.put(None)
    for thread in threads:
        if thread.is_alive() and thread is not threading.current_thread():
            thread.join()
    # Jobs refer to their pool, so those that never ran would stay until a garbage collection.
    while not jobs.empty() and threading.current_thread() not in threads:
        jobs.get()


def stop_if_cancelled() -> None:
    """A long task calls this now and then, so that it ends soon after an error or Ctrl-C."""
    if hasattr(_worker, "stop") and _worker.stop.is_set():
        raise CancelledError
