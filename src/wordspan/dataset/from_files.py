"""``from_files``: rows from files, as partitions that tasks read."""

import dataclasses
import sys
from collections.abc import Iterator, Sequence
from typing import Any

from wordspan.core.errors import (
    ExhaustedError,
)
from wordspan.core.values import changed_options
from wordspan.core.windows import with_slashes
from wordspan.dataset.node import Batches, Run, Source
from wordspan.io.archives import ARCHIVE_NAME
from wordspan.io.listing import side_files_of
from wordspan.io.options import ReadOptions, check_all_used, format_for
from wordspan.io.paths import STANDARD_STREAM, FoundPath, display_name
from wordspan.io.reading import partitions
from wordspan.io.side_files import report_side_files
from wordspan.io.tasks import Partition, PartitionSize, Tasks


class Files(Source):
    is_announced = False  # whether the options have been checked, and side files reported
    _has_begun = False

    def __init__(
        self, paths: Sequence[str], options: ReadOptions, is_announced: bool = False
    ) -> None:
        self.paths, self.options = list(map(FoundPath.of, paths)), options
        self.is_announced = is_announced
        self.streams = [path for path in self.paths if path.is_pipe()]

    def _options(self) -> dict[str, object]:
        return {"paths": self.paths, "options": self.options, "is_announced": self.is_announced}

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
        return [Files([path.anchored()], self.options, is_announced=True) for path in self.paths]

    def batches(self, run: Run) -> Batches:
        return super().batches(run) if self.streams else self._read(run)

    def pipeline(self, run: Run) -> Tasks:
        if self.streams and (run.is_peek or self._peeked):
            is_typed = STANDARD_STREAM in self.streams and sys.stdin.isatty()
            return super().pipeline(run.on_threads(1) if is_typed else run)
        return self._pipeline(run)

    def _read(self, run: Run) -> Batches:
        # Without threads, a forked child can go on with a pipe, which could not start again.
        return self._pipeline(run.on_threads(1) if self.streams else run).results()

    def _pipeline(self, run: Run) -> Tasks:
        options = dataclasses.replace(self.options, keeps_json=run.keeps_json)

        def all_partitions(cut: PartitionSize) -> Iterator[Partition]:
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
        return Tasks(all_partitions, (), 1 if is_typed else run.thread_count(), size, run.on_bytes)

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
