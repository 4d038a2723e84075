"""A dataset as PyTorch's ``DataLoader`` wants it."""

import sys
from collections.abc import Iterator
from typing import Any

import cloudpickle
import torch
from torch.utils.data import IterableDataset, get_worker_info

from wordspan.core.errors import OptionError, check_count, keyword, option, warn
from wordspan.dataset.flow.elements import Element
from wordspan.dataset.flow.streaming import upstream
from wordspan.dataset.iterators import DatasetIterator
from wordspan.dataset.node import Node
from wordspan.dataset.sources import Files
from wordspan.files.storage.paths import display_name

Share = tuple[int, int]  # how many take part, and which of them this is


class TorchDataset(IterableDataset):  # type: ignore[misc]
    """What ``Dataset.to_torch`` gives."""

    def __init__(self, node: Node, rank: int | None, world_size: int | None) -> None:
        self._node, self._given = node, _checked_share(rank, world_size)
        self._parents: Share = (1, 0)
        # In shared memory, so that set_epoch reaches workers that are already running.
        self._epoch = torch.zeros((), dtype=torch.int64, device="cpu").share_memory_()

    def set_epoch(self, epoch: int) -> None:
        """Choose the order of the next loops. Call it on every rank, before each epoch."""
        self._epoch.fill_(check_count("epoch", epoch, 0))

    def __iter__(self) -> Iterator[Element]:
        node, worker = self._node, get_worker_info()
        workers = (1, 0) if worker is None else (worker.num_workers, worker.id)
        if worker is not None:
            _refuse_pipes(node)
        # By rank first, so that ranks may have different numbers of workers.
        for count, index in (self._ranks(), workers):
            node = node.sharded(count, index) if count > 1 else node
        return map(_as_tensors, DatasetIterator(node, int(self._epoch), as_arrays=True))

    def _ranks(self) -> Share:
        if self._given:
            return self._given
        if torch.distributed.is_available() and torch.distributed.is_initialized():
            count, index = torch.distributed.get_world_size(), torch.distributed.get_rank()
            if count > 1:
                _warn_of_accelerate(count)
            return count, index
        return self._parents

    def __getstate__(self) -> dict[str, Any]:
        # A spawned worker is in no process group, and plain pickle refuses lambdas.
        return {**vars(self), "_node": cloudpickle.dumps(self._node), "_parents": self._ranks()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state, _node=cloudpickle.loads(state["_node"]))
        self._epoch.share_memory_()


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


def _warn_of_accelerate(ranks: int) -> None:
    """A dataset cannot tell whether its loader went through ``prepare``, which shards again."""
    if getattr(sys.modules.get("accelerate.state"), "is_initialized", bool)():
        warn(
            f"to_torch gives each of the {ranks} ranks its share, and Accelerate's prepare would "
            "share that out again and lose rows. For a prepared loader, use "
            "to_torch(rank=0, world_size=1). For any other, pass the real rank and world_size."
        )


def _refuse_pipes(node: Node) -> None:
    for source in upstream(node):
        if isinstance(source, Files) and source.streams:
            raise OptionError(
                f"{display_name(source.streams[0])} is a pipe, which DataLoader workers cannot "
                "each read. Save it to a file, or pass " + keyword("num_workers", 0) + "."
            )


def _as_tensors(element: Element) -> Element:
    return {
        name: array.tolist() if array.dtype == object else torch.from_numpy(array)
        for name, array in element.items()
    }
