"""Reading ahead on a background thread."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from wordspan.core.errors import ExhaustedError
from wordspan.dataset.node import Batches, Run
from wordspan.dataset.take_skip_shard import OneToOne

Item = TypeVar("Item")

MOST_BYTES = 2 * 10**9
_JOIN_SECONDS = 5  # a producer that is stuck in the user's code ends when that returns


class Prefetcher(Generic[Item]):
    """An iterator whose items, or error, come from a thread. ``close`` stops that."""

    def __init__(self, items: Iterator[Item], most: int, size_of: Callable[[Item], int]) -> None:
        self._ready: deque[tuple[Item, int]] = deque()
        self._bytes = 0
        self._process = os.getpid()
        self._end: BaseException | None = None
        self._changed = threading.Condition()
        self._thread = threading.Thread(
            target=self._produce, args=(items, most, size_of), name="wordspan-prefetch", daemon=True
        )
        self._thread.start()

    def _produce(self, items: Iterator[Item], most: int, size_of: Callable[[Item], int]) -> None:
        def may_go_on() -> bool:
            return bool(self._end) or (len(self._ready) < most and self._bytes < MOST_BYTES)

        try:
            while not self._end:
                item = next(items)
                with self._changed:
                    self._ready.append((item, size_of(item)))
                    self._bytes += self._ready[-1][1]
                    self._changed.notify_all()
                    self._changed.wait_for(may_go_on)
        except BaseException as error:
            self._finish(error)
        finally:
            getattr(items, "close", tuple)()

    def _finish(self, end: BaseException) -> None:
        with self._changed:
            self._end = self._end or end
            self._changed.notify_all()

    def __iter__(self) -> Iterator[Item]:
        return self

    def __next__(self) -> Item:
        if self._process != os.getpid():
            raise ExhaustedError(
                "this was started before a fork, and the thread that reads ahead for it stayed in "
                "the parent process. Make a new sink or iterator in this process."
            )
        with self._changed:
            self._changed.wait_for(lambda: self._ready or self._end)
            if not self._ready:
                assert self._end is not None
                raise self._end
            item, size = self._ready.popleft()
            self._bytes -= size
            self._changed.notify_all()
            return item

    def close(self) -> None:
        if self._process != os.getpid():
            return  # the thread is in the parent, and may have held the lock at the fork
        self._finish(StopIteration())
        if self._thread is not threading.current_thread():
            self._thread.join(_JOIN_SECONDS)
        self._ready.clear()


@dataclass(frozen=True, eq=False)
class Prefetch(OneToOne):
    size: int

    def batches(self, run: Run) -> Batches:
        if run.is_peek:
            yield from self.source.batches(run)
            return
        ahead = Prefetcher(self.source.batches(run), self.size, lambda batch: batch.nbytes)
        try:
            yield from ahead
        finally:
            ahead.close()

    def describe(self) -> Any:
        return self.source.describe()
