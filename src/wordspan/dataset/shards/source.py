"""``from_shards``: the ids of a split as one long run, cut into rows that are found by index."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from wordspan.columns import arrow
from wordspan.columns.strings import Array
from wordspan.core import limits
from wordspan.core.errors import DataError, MissingFileError, keyword, option
from wordspan.core.forking import cached_property
from wordspan.dataset.node import Batches, Node, Positions, Run, all_positions
from wordspan.dataset.padding import nest
from wordspan.dataset.randomness import Permutation
from wordspan.dataset.row_pool import Indexes
from wordspan.dataset.shards import manifest as manifests
from wordspan.io.atomic import StorageOptions, file_system, is_url, on_store
from wordspan.io.manifest import in_folder
from wordspan.io.side_files import MANIFEST


@dataclass(frozen=True, eq=False)
class Shards(Node):
    """With no ``seed``, the rows come as they are stored."""

    folder: str
    length: int
    split: str
    seed: int | None
    storage_options: StorageOptions

    def check(self) -> None:
        self._check_files()
        if not self.element_count:
            tokens = sum(self._tokens)
            fix = "pass a smaller " + option("length")
            if not tokens:
                fix = "write it with text, and with a larger " + keyword("validation")
            raise DataError(
                f"the {self.split} split of {self.folder} has {tokens:,} ids, too few for a row of "
                f"{self.length:,}; " + fix + "."
            )

    @cached_property
    def _manifest(self) -> manifests.Manifest:
        if MANIFEST not in manifests.sizes_in(self.folder, self.storage_options):
            raise MissingFileError(
                f"there is no {in_folder(self.folder, MANIFEST)}. Pass a folder that write_shards "
                "or wordspan shard wrote."
            )
        manifest = manifests.load(self.folder, self.storage_options)
        if not manifest.get("complete"):
            raise DataError(f"{self.folder} is not finished. Run the job that writes it again.")
        return manifest

    @cached_property
    def _tokens(self) -> list[int]:
        return [shard["tokens"] for shard in self._manifest["shards"][self.split]]

    def _check_files(self) -> None:
        sizes = manifests.sizes_in(self.folder, self.storage_options)
        for number, tokens in enumerate(self._tokens):
            name = manifests.shard_name(self.split, number)
            wanted = tokens * manifests.stored_type(self._manifest).itemsize
            if (size := sizes.get(name)) != wanted:
                fault = "is missing" if size is None else f"has {size:,} bytes, not {wanted:,}"
                raise DataError(
                    f"{in_folder(self.folder, name)} {fault}. Copy it again, or run the job that "
                    "wrote it, which writes what is lacking."
                )
        if manifests.load(self.folder, self.storage_options) != self._manifest:
            raise DataError(f"{self.folder} was written anew. Call from_shards again.")

    @property
    def element_count(self) -> int:
        return sum(self._tokens) // self.length

    def batches(self, run: Run) -> Batches:
        return self.at(run, all_positions(self.element_count))

    def at(self, run: Run, positions: Positions) -> Batches:
        self._check_files()
        count, length = self.element_count, self.length
        order = Permutation(self.seed or 0, run.epoch, *run.rounds)
        reader = _Reader(self, manifests.stored_type(self._manifest), self._tokens)
        # A power of two, so that a usual batch does not straddle two blocks.
        step, is_empty = 1 << (limits.CHUNK_BYTES // (4 * length)).bit_length(), True
        for some in positions:
            starts = (some if self.seed is None else order(some, count)) * length
            for first in range(0, len(starts), step):
                yield _as_batch(reader.rows(starts[first : first + step]))
                is_empty = False
        if is_empty:
            yield _as_batch(reader.rows(np.zeros(0, np.int64)))

    def describe(self) -> Any:
        checksums = [shard.get("sha256") for shard in self._manifest["shards"][self.split]]
        return ["shards", checksums, self.length, self.seed]

    @property
    def name(self) -> str:
        return self.folder


def _as_batch(rows: Array) -> pa.RecordBatch:
    lists = nest(arrow.from_numbers(rows.reshape(-1)), np.full(len(rows), rows.shape[1]))
    return pa.RecordBatch.from_arrays([lists], ["input_ids"])


class _Reader:
    """Local shards are mapped. Of remote ones, only the ranges of the rows are fetched."""

    def __init__(self, shards: Shards, dtype: np.dtype[Any], tokens: list[int]) -> None:
        self._shards, self._dtype, self._edges = shards, dtype, np.cumsum([0, *tokens])
        self._type = np.int32 if np.can_cast(dtype, np.int32) else np.int64
        self._mapped: dict[int, Array] = {}

    def rows(self, starts: Indexes) -> Array:
        length, edges = self._shards.length, self._edges
        numbers = edges.searchsorted(starts, "right") - 1
        crosses = starts + length > edges[numbers + 1]
        sources = set(numbers[~crosses].tolist())
        if len(sources) == 1 and not crosses.any():
            return self._runs(numbers[0], starts - edges[numbers[0]], length).astype(self._type)
        rows = np.empty((len(starts), length), self._type)
        for number in sources:
            chosen = np.flatnonzero((numbers == number) & ~crosses)
            rows[chosen] = self._runs(number, starts[chosen] - edges[number], length)
        for row in np.flatnonzero(crosses):
            rows[row] = np.concatenate(list(self._parts(int(numbers[row]), int(starts[row]))))
        return rows

    def _parts(self, number: int, start: int) -> Iterator[Array]:
        """Of a row that goes on into the next shards."""
        end = start + self._shards.length
        while start < end:
            stop = min(end, int(self._edges[number + 1]))
            yield self._runs(number, np.array([start - self._edges[number]]), stop - start)[0]
            number, start = number + 1, stop

    def _runs(self, number: int, starts: Indexes, length: int) -> Array:
        path = in_folder(self._shards.folder, manifests.shard_name(self._shards.split, number))
        if is_url(path):
            system, inner = file_system(path, self._shards.storage_options)
            firsts, lasts = (((starts + n) * self._dtype.itemsize).tolist() for n in (0, length))
            with on_store(f"read {path}"):
                runs = system.cat_ranges([inner] * len(firsts), firsts, lasts, on_error="raise")
                return np.frombuffer(b"".join(runs), self._dtype).reshape(len(starts), length)
        if number not in self._mapped:
            # Unlike NumPy's, this map keeps no file open, of which a process may have few.
            with on_store(f"read {path}"), pa.memory_map(os.fspath(path)) as file:
                self._mapped[number] = np.frombuffer(file.read_buffer(), self._dtype)
        ids = self._mapped[number]
        every_run: Array = np.ndarray(
            (len(ids) - length + 1, length), ids.dtype, ids, 0, ids.strides * 2
        )
        return every_run[starts]
