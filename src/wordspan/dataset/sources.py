"""Where rows come from: files, and columns in memory."""

import dataclasses
import hashlib
import os
import re
from itertools import tee
from typing import Any

import pyarrow as pa

from wordspan.core.arrays.chunks import cut_columns
from wordspan.core.errors import (
    ExhaustedError,
    show,
)
from wordspan.core.support.forking import ForkSafeLock, cached_property
from wordspan.core.support.windows import with_slashes
from wordspan.core.values import changed_options
from wordspan.dataset.flow.moving_rows import empty_batch
from wordspan.dataset.node import Batches, Node, Run
from wordspan.files.options import ReadOptions, format_for
from wordspan.files.reading import read_batches
from wordspan.files.storage.paths import FoundPath, display_name
from wordspan.files.storage.set_notices import announce

_peeking = ForkSafeLock()


class Source(Node):
    """It may be unable to start again, so what a peek reads is kept for the next pass."""

    _peeked: Batches | None = None

    def _read(self, run: Run) -> Batches:
        raise NotImplementedError

    def batches(self, run: Run) -> Batches:
        with _peeking:
            batches, self._peeked = self._peeked or self._read(run), None
            if run.is_peek:
                batches, self._peeked = tee(batches)
        return batches

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}


class Files(Source):
    is_announced = False  # whether the notices on the paths and the options have been given
    _has_begun = False

    def __init__(self, paths: list[str], options: ReadOptions) -> None:
        self.paths, self.options = paths, options
        self.streams = [path for path in paths if not os.path.isfile(path)]

    @property
    def may_hold_json(self) -> bool:
        """Parquet and Arrow have a JSON type of their own, which steps must still see as text."""
        return any(
            format_for(path, self.options) not in ("parquet", "arrow") for path in self.paths
        )

    def announce(self) -> None:
        """Give the notices that concern the files together, unless that has been done."""
        if not self.is_announced:
            announce(self.paths, self.options)
            self.is_announced = True

    def each(self) -> list["Files"]:
        """A source for each file alone, which can be pickled and read from any working folder.

        The notices that concern the files together are given now, and not by those sources.
        """
        self.announce()
        parts = [Files([FoundPath.of(path).anchored()], self.options) for path in self.paths]
        for part in parts:
            part.is_announced = True
        return parts

    def batches(self, run: Run) -> Batches:
        return super().batches(run) if self.streams else self._read(run)

    def _read(self, run: Run) -> Batches:
        if self.streams and self._has_begun:
            raise ExhaustedError(
                f"{display_name(self.streams[0])} is exhausted: a pipe can be read only once. "
                "Save it to a file, which can restart."
            )
        self.announce()
        self._has_begun = True
        options = dataclasses.replace(self.options, keeps_json=run.keeps_json)
        for path in self.paths:
            yield from read_batches(path, options, run.on_bytes)

    def describe(self) -> Any:
        stated = dataclasses.asdict(self.options)
        del stated["keeps_json"]
        options = changed_options(ReadOptions, stated)
        formats = [format_for(path, self.options) for path in self.paths]
        description = ["files", formats, options]
        # A file may move, unless its path is part of its rows.
        if self.options.path_column:
            description.append([with_slashes(FoundPath.of(path).shown) for path in self.paths])
        if self.options.partitions:
            description.append([FoundPath.of(path).partition_folders() for path in self.paths])
        return description

    @property
    def name(self) -> str:
        more = f" and {len(self.paths) - 1} more files" if len(self.paths) > 1 else ""
        return display_name(self.paths[0]) + more


@dataclasses.dataclass(frozen=True, eq=False)
class Memory(Node):
    table: pa.Table

    def batches(self, run: Run) -> Batches:
        if not len(self.table):
            yield empty_batch(self.table.schema)
            return
        for _, arrays in cut_columns(self.table.columns):
            yield pa.RecordBatch.from_arrays(arrays, self.table.column_names)

    @cached_property
    def _digest(self) -> str:
        """Of the values, since their layout in memory depends on the libraries' versions."""
        hashed = [hashlib.sha256() for _ in self.table.columns]
        for batch in self.batches(Run()):
            for column_hash, column in zip(hashed, batch.columns, strict=True):
                column_hash.update("".join(f"{v!a}," for v in column.to_pylist()).encode())
        return "".join(column_hash.hexdigest() for column_hash in hashed)

    def describe(self) -> Any:
        # Libraries differ in the layout that they choose for the same texts and lists.
        types = [re.sub(r"large_|_view|\b(item|element): ", "", str(c.type)) for c in self.table]
        return ["columns", self.table.column_names, types, self._digest]

    @property
    def name(self) -> str:
        return f"the columns {show(self.table.column_names)}"


@dataclasses.dataclass(frozen=True, eq=False)
class Stream(Node):
    """Batches that are already under way, for one pass."""

    rest: Batches

    def batches(self, run: Run) -> Batches:
        return self.rest
