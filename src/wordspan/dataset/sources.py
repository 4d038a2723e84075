"""Where rows come from: files, and columns in memory."""

import dataclasses
import hashlib
import re
import sys
from collections.abc import Iterator, Sequence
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
from wordspan.dataset.node import Batches, Node, Run
from wordspan.io.archives import ARCHIVE_NAME
from wordspan.io.listing import side_files_of
from wordspan.io.options import ReadOptions, check_all_used, format_for
from wordspan.io.paths import STANDARD_STREAM, FoundPath, display_name
from wordspan.io.reading import partitions
from wordspan.io.schema.schemas import empty_batch
from wordspan.io.side_files import report_side_files
from wordspan.io.tasks import Cut, Partition, Pipeline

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
    is_announced = False  # whether the options have been checked, and side files reported
    _has_begun = False

    def __init__(self, paths: Sequence[str], options: ReadOptions) -> None:
        self.paths, self.options = list(map(FoundPath.of, paths)), options
        self.streams = [path for path in self.paths if path.is_pipe()]

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, paths=list(map(FoundPath.of, state["paths"])))

    @property
    def may_hold_json(self) -> bool:
        """Parquet and Arrow have a JSON type of their own, which steps must still see as text."""
        return any(
            format_for(path, self.options) not in ("parquet", "arrow") for path in self.paths
        )

    def announce(self) -> None:
        """Say once what concerns the files together."""
        if not self.is_announced:
            if not any(map(ARCHIVE_NAME.search, self.paths)):
                check_all_used(self.options, {format_for(p, self.options) for p in self.paths})
            report_side_files(side_files_of(self.paths), "Name such a file outright to read it.")
            self.is_announced = True

    def each(self) -> list["Files"]:
        """A source for each file alone, which can be pickled and read from any working folder."""
        self.announce()
        parts = [Files([path.anchored()], self.options) for path in self.paths]
        for part in parts:
            part.is_announced = True
        return parts

    def batches(self, run: Run) -> Batches:
        return super().batches(run) if self.streams else self._read(run)

    def pipeline(self, run: Run) -> Pipeline:
        if self.streams and (run.is_peek or self._peeked):
            is_typed = STANDARD_STREAM in self.streams and sys.stdin.isatty()
            return super().pipeline(run.on_threads(1) if is_typed else run)
        return self._pipeline(run)

    def _read(self, run: Run) -> Batches:
        # Without threads, a forked child can go on with a pipe, which could not start again.
        return self._pipeline(run.on_threads(1) if self.streams else run).results()

    def _pipeline(self, run: Run) -> Pipeline:
        options = dataclasses.replace(self.options, keeps_json=run.keeps_json)

        def all_partitions(cut: Cut) -> Iterator[Partition]:
            if self.streams and self._has_begun:
                raise ExhaustedError(
                    f"{display_name(self.streams[0])} is exhausted: a pipe can be read only once. "
                    "Save it to a file, which can restart."
                )
            self.announce()
            self._has_begun = True
            for path in self.paths:
                yield from partitions(path, options, cut)

        is_typed = STANDARD_STREAM in self.streams and sys.stdin.isatty()
        size = sum(path.size() or 0 for path in self.paths)
        return Pipeline(
            all_partitions, (), 1 if is_typed else run.thread_count(), size, run.on_bytes
        )

    def describe(self) -> Any:
        stated = dataclasses.asdict(self.options)
        del stated["keeps_json"], stated["text_column"]
        options = changed_options(ReadOptions, stated)
        formats = [format_for(path, self.options) for path in self.paths]
        description = ["files", formats, options]
        # A file may move, unless its path is part of its rows.
        if self.options.path_column:
            description.append([with_slashes(path.shown) for path in self.paths])
        if self.options.partitions and any(folders := [p.partition_folders() for p in self.paths]):
            description.append(folders)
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
