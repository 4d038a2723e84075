"""Ordered, bounded work on threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import chain, islice
from typing import TypeVar

from wordspan.core.errors import check_count

Item = TypeVar("Item")
Result = TypeVar("Result")


def thread_count(threads: int | None) -> int:
    if threads is not None:
        return check_count("threads", threads)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """As ``map``. The threads live for this call only, so a later fork finds none."""
    items = iter(items)
    # The first item runs here: it builds the lazy tables once, and small jobs start no thread.
    yield from map(function, items if threads == 1 else islice(items, 1))
    for second in items:
        yield from map_on(
            ThreadPoolExecutor(threads), function, chain([second], items), 2 * threads
        )


def map_all(
    function: Callable[[Item], Result], items: Sequence[Item], threads: int
) -> list[Result]:
    """As ``list(ordered_map(...))``, but this thread works too, and none waits to be given work."""
    if threads == 1 or len(items) < 3:
        return list(map(function, items))
    results, errors = {0: function(items[0])}, dict[int, BaseException]()
    waiting = deque(range(1, len(items)))

    def work() -> None:
        with suppress(IndexError):  # from the empty queue
            while True:
                number = waiting.popleft()
                try:
                    results[number] = function(items[number])
                except Exception as error:
                    errors[number] = error
                    waiting.clear()

    with ThreadPoolExecutor(threads - 1) as pool:
        try:
            helpers = [pool.submit(work) for _ in range(min(threads, len(waiting)) - 1)]
            work()
        finally:
            waiting.clear()  # after Ctrl-C, the others end with the item that they have
    for helper in helpers:
        helper.result()
    if errors:
        raise errors[min(errors)]  # all earlier items were begun, so this is the first at fault
    return [results[number] for number in range(len(items))]


def map_on(
    pool: Executor, function: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    """Results in order, with at most ``ahead`` under way; shuts the pool down at the end."""
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
