"""A dataset as PyTorch's ``DataLoader`` wants it."""

import os
import sys
from collections.abc import Iterator, Mapping
from typing import Any

import cloudpickle
import numpy as np
import torch
from torch.utils.data import IterableDataset, get_worker_info

from wordspan.core.errors import DataError, OptionError, check_count, keyword, option, show
from wordspan.core.limits import MAX_WORKERS
from wordspan.dataset.concat import upstream
from wordspan.dataset.elements import Element
from wordspan.dataset.from_files import Files
from wordspan.dataset.iterator import DatasetIterator
from wordspan.dataset.node import Node
from wordspan.dataset.shuffle import with_fixed_elements
from wordspan.dataset.take_skip_shard import Shard, sharded
from wordspan.io.paths import display_name

Share = tuple[int, int]  # how many take part, and which of them this is


_UNSET = -1
_NO_STATE_HERE = (
    "a DataLoader's workers each have their own place, which this process does not know. Use "
    "torchdata's StatefulDataLoader, and its state_dict and load_state_dict."
)
_LOADERS = 17  # that may run at once and not share a row of the table


class _LoopCounter:
    """Numbers the loops over a dataset, so that all workers of one loop get the same number.

    Workers are copies in other processes, and a loader tells the original nothing. But the workers
    of a loop share a seed. Each notes its seed and its number in shared memory, in one 64-bit cell,
    so that no lock is needed: the first to come takes the next number, and the others follow it.
    """

    def __init__(self) -> None:
        self._cells = torch.zeros((_LOADERS, MAX_WORKERS), dtype=torch.int64, device="cpu")
        self._cells.share_memory_()

    def next(self, workers: int, worker: int, seed: int, resumed: int | None) -> int:
        """A loop that is ``resumed`` keeps its number, and later loops count on from it."""
        key, column = hash((seed, workers)) % 2**31, worker % MAX_WORKERS
        cells = self._cells.numpy()
        keys, begun = np.divmod(cells.copy(), 2**32)
        of_loader = np.where(keys == key, begun, 0)[key % _LOADERS]
        # Persistent workers keep their seed, so a loop that this one has begun is an earlier one.
        count = of_loader.max() if of_loader.max() > of_loader[column] else begun.max() + 1
        if resumed is not None:
            count = resumed + 1
            cells[begun > count] = 0
        cells[key % _LOADERS, column] = key * 2**32 + count
        return int(count) - 1

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._cells = state["_cells"].share_memory_()


class TorchDataset(IterableDataset):  # type: ignore[misc]
    """What ``Dataset.to_torch`` gives."""

    def __init__(self, node: Node, rank: int | None, world_size: int | None) -> None:
        self._node, self._given = node, _checked_share(rank, world_size)
        self._parents: Share = (1, 0)
        # In shared memory, so that set_epoch reaches workers that are already running.
        self._epoch = torch.full((), _UNSET, dtype=torch.int64, device="cpu").share_memory_()
        self._loops = _LoopCounter()
        self._is_in_workers = torch.zeros((), dtype=torch.bool, device="cpu").share_memory_()
        self._current: tuple[DatasetIterator, bool] | None = None
        self._loaded: tuple[Mapping[str, Any], int] | None = None  # with the process that did it

    def set_epoch(self, epoch: int) -> None:
        """Choose the order of the next loops. Call it on every rank, before each epoch."""
        self._epoch.fill_(check_count("epoch", epoch, 0))

    def __iter__(self) -> Iterator[Element]:
        node, worker, epoch = self._node, get_worker_info(), int(self._epoch)
        workers: Share = (1, 0) if worker is None else (worker.num_workers, worker.id)
        if worker is not None:
            _refuse_pipes(node)
        self._is_in_workers.fill_(worker is not None)
        state = self._state_to_resume(epoch)
        is_counted = state["is_counted"] if state else epoch == _UNSET
        # By rank first, so that ranks may have different numbers of workers.
        if (ranks := self._ranks())[0] > 1:
            share = Shard(node, *ranks)
            # Each rank counts its own loops, so its share must not depend on that count.
            node = with_fixed_elements(share, across_repeat=True) if is_counted else share
        if epoch == _UNSET:
            seed = 0 if worker is None else worker.seed - worker.id
            epoch = self._loops.next(*workers, seed, state["epoch"] if state else None)
        node = sharded(node, *workers) if workers[0] > 1 else node
        rows = DatasetIterator(node, epoch, as_arrays=True)
        if state:
            rows.load_state_dict(state)
        self._current = rows, is_counted
        return map(as_tensors, rows)

    def _state_to_resume(self, epoch: int) -> Mapping[str, Any]:
        (state, process), self._loaded = self._loaded or ({}, 0), None
        if state and process != os.getpid():
            raise OptionError(_NO_STATE_HERE)
        return state if state and state["epoch"] >= epoch else {}

    def state_dict(self) -> dict[str, Any]:
        """Where the present loop is in this process. ``StatefulDataLoader`` asks each worker."""
        if self._loaded:
            return dict(self._loaded[0])
        if get_worker_info() is None and self._is_in_workers:
            raise OptionError(_NO_STATE_HERE)
        if self._current is None:
            return {}
        return self._current[0].state_dict() | {"is_counted": self._current[1]}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Make the next loop go on from there, unless ``set_epoch`` chooses a later epoch."""
        is_state = isinstance(state, Mapping) and (
            not state or ("is_counted" in state and type(state.get("epoch")) is int)
        )
        if not is_state:
            raise DataError(
                f"{show(state)} is not this dataset's state; pass what state_dict gave."
            )
        self._loaded = dict(state), os.getpid()

    def _ranks(self) -> Share:
        if self._given:
            return self._given
        if torch.distributed.is_available() and torch.distributed.is_initialized():
            count, index = torch.distributed.get_world_size(), torch.distributed.get_rank()
            if count > 1:
                _refuse_accelerate(count)
            return count, index
        return self._parents

    def __getstate__(self) -> dict[str, Any]:
        # A spawned worker is in no process group, and plain pickle refuses lambdas.
        return {
            **vars(self),
            "_node": cloudpickle.dumps(self._node),
            "_parents": self._ranks(),
            "_current": None,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _node=cloudpickle.loads(state["_node"]))
        self._epoch.share_memory_()
        self._is_in_workers.share_memory_()


def _checked_share(rank: int | None, world_size: int | None) -> Share | None:
    if rank is None and world_size is None:
        return None
    if rank is None or world_size is None:
        raise OptionError(
            option("rank")
            + f" is {rank} and "
            + option("world_size")
            + f" is {world_size}; pass both or neither."
        )
    count, index = check_count("world_size", world_size), check_count("rank", rank, 0)
    if index >= count:
        raise OptionError(
            option("rank")
            + f" is {index}; it must be below "
            + option("world_size")
            + f", {count}."
        )
    return count, index


def _refuse_accelerate(ranks: int) -> None:
    """A dataset cannot tell whether its loader went through ``prepare``, which shards again."""
    if getattr(sys.modules.get("accelerate.state"), "is_initialized", bool)():
        raise OptionError(
            f"to_torch would give each of the {ranks} ranks its share, and Accelerate's prepare "
            "would share that out again and lose rows. For a prepared loader, use "
            "to_torch(rank=0, world_size=1). For any other, pass the real rank and world_size."
        )


def _refuse_pipes(node: Node) -> None:
    for source in upstream(node):
        if isinstance(source, Files) and source.streams:
            raise OptionError(
                f"{display_name(source.streams[0])} is a pipe, which DataLoader workers cannot "
                "each read. Save it to a file, or pass " + keyword("num_workers", 0) + "."
            )


def as_tensors(element: Element) -> Element:
    return {
        name: array.tolist() if array.dtype == object else torch.from_numpy(array)
        for name, array in element.items()
    }
