"""Locks and cached values that stay usable in the child of a fork.

Only the forking thread lives on in the child, so a lock that another thread held would never be
released there.
"""

import functools
import os
import threading
import weakref
from typing import TYPE_CHECKING


class ForkSafeLock:
    """A reentrant lock that is free again after a fork."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        _locks.add(self)

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        return self._lock.acquire(blocking, timeout)

    def release(self) -> None:
        self._lock.release()

    def __enter__(self) -> None:
        self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()

    def _free_if_orphaned(self) -> None:
        if self.acquire(blocking=False):
            self.release()
        else:
            self._lock = threading.RLock()


_locks: "weakref.WeakSet[ForkSafeLock]" = weakref.WeakSet()


def _free_locks() -> None:
    for lock in _locks:
        lock._free_if_orphaned()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_free_locks)

if TYPE_CHECKING:
    from functools import cached_property
else:

    class cached_property(functools.cached_property):
        """Python 3.11's holds a lock while it works out the value; later versions have none."""

        def __init__(self, function):
            super().__init__(function)
            self.lock = ForkSafeLock()


__all__ = ["ForkSafeLock", "cached_property"]
