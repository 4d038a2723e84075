"""Cuts the ids of one split into files. Where it cuts does not depend on how they are batched."""

import hashlib
import struct
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from typing import Any, BinaryIO

import numpy as np

from wordspan.columns.strings import Array
from wordspan.dataset.shards.manifest import Manifest, shard_name, stored_type

# Megatron's code for each type of id that it reads.
MEGATRON_TYPES = {"uint8": 1, "int8": 2, "int16": 3, "int32": 4, "int64": 5, "uint16": 8}


def megatron_index(lengths: Array, dtype: np.dtype[Any]) -> bytes:
    """The ``.idx`` of a shard in which each document is one sequence."""
    count = len(lengths)
    header = struct.pack("<9sQBQQ", b"MMIDIDX", 1, MEGATRON_TYPES[dtype.name], count, count + 1)
    starts = (np.cumsum(lengths) - lengths) * dtype.itemsize
    arrays = lengths.astype("<i4"), starts.astype("<i8"), np.arange(count + 1, dtype="<i8")
    return header + b"".join(array.tobytes() for array in arrays)


class SplitWriter(ExitStack):
    """Leaving it as a context drops the shard that is not finished.

    Attributes:
        number: Of the next shard.
        written_before: How many of the next ids, and of the documents, an earlier run has written.
    """

    def __init__(
        self,
        split: str,
        manifest: Manifest,
        create: Callable[[str], AbstractContextManager[BinaryIO | None]],
        entering: Callable[[str, int, dict[str, Any]], AbstractContextManager[None]],
    ) -> None:
        """``create`` gives ``None`` for a file that is there already.

        ``entering`` checks a shard before it takes its place, and then lists it in the manifest.
        """
        super().__init__()
        self._split, self._create, self._entering = split, create, entering
        self._size, self._dtype = manifest["tokens_per_shard"], stored_type(manifest)
        self._is_megatron = manifest["layout"] == "megatron"
        self.number, self.written_before = 0, (0, 0)
        self._begin()

    def _begin(self) -> None:
        self._tokens, self._documents, self._checksum = 0, 0, hashlib.sha256()
        self._lengths: list[Array] = []

    def add(self, ids: Array, lengths: Array) -> None:
        ends, (old_ids, old_documents) = np.cumsum(lengths), self.written_before
        start, first = min(old_ids, len(ids)), min(old_documents, len(ends))
        self.written_before = old_ids - start, old_documents - first
        while first < len(ends):
            stop = min(start + max(self._size - self._tokens, 0), len(ids))
            last = int(ends.searchsorted(stop, "right"))
            if self._is_megatron:  # a document that fits no shard gets one to itself
                last = max(last, first + (not self._tokens))
                stop = int(ends[last - 1]) if last > first else start
            if (stop, last) == (start, first):
                self.finish()
            else:
                self._write(ids[start:stop], lengths[first:last])
            start, first = stop, last

    def _write(self, ids: Array, lengths: Array) -> None:
        self._documents += len(lengths)
        self._lengths += [lengths] * self._is_megatron
        if not len(ids):
            return
        if not self._tokens:
            self._file = self.enter_context(self._create(shard_name(self._split, self.number)))
        self._tokens += len(ids)
        self._checksum.update(data := ids.view(np.uint8).data)
        if self._file:
            self._file.write(data)

    def finish(self) -> None:
        if not self._tokens:
            return
        if self._is_megatron:
            index = self.enter_context(self._create(shard_name(self._split, self.number, ".idx")))
            if index:
                index.write(megatron_index(np.concatenate(self._lengths), self._dtype))
        name, checksum = shard_name(self._split, self.number), self._checksum.hexdigest()
        counts = {"tokens": self._tokens, "documents": self._documents}
        shard = {"name": name, **counts, "sha256": checksum}
        with self._entering(self._split, self.number, shard):
            self.close()
        self.number += 1
        self._begin()
