"""One step of a dataset's description."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import pyarrow as pa

Batches = Iterator[pa.RecordBatch]


@dataclass(frozen=True)
class Run:
    """What one pass over a dataset depends on."""

    epoch: int = 0
    on_bytes: Callable[[int], object] | None = None  # told of each part of a file that is read


class Node:
    """Immutable, so that one node can feed any number of pipelines."""

    def batches(self, run: Run) -> Batches:
        """The rows, in order. With no rows, an empty batch still shows the columns."""
        raise NotImplementedError


def numbered(batches: Batches) -> Iterator[tuple[int, pa.RecordBatch]]:
    """Each batch with the number of its first row."""
    first_row = 0
    for batch in batches:
        yield first_row, batch
        first_row += len(batch)
