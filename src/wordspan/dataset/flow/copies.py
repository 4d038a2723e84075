"""From each file to a file of its own."""

import os
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from typing import Any

from wordspan.core.errors import FileError, WordspanError, message_of
from wordspan.dataset.dataset import Dataset
from wordspan.dataset.node import Run
from wordspan.dataset.sources import Files
from wordspan.files.writing import write_batches


class _Stopped(BaseException):
    """Unwinds a copy when another has failed, so that it leaves no file."""


@dataclass(frozen=True)
class Copy:
    source: Files
    build: Callable[[Dataset], Dataset]
    output: str
    write_options: Mapping[str, Any]

    def make(self, run: Run) -> None:
        try:
            os.makedirs(os.path.dirname(self.output), exist_ok=True)
        except OSError as error:
            raise FileError(
                f"Cannot make the folder for {self.output}: {error.strerror}."
            ) from error
        try:
            batches = self.build(Dataset(self.source))._node.batches(run)
            write_batches(batches, self.output, **self.write_options)
        except WordspanError as error:
            raise naming(self.source, error) from error.__cause__


def naming(source: Files, error: WordspanError) -> WordspanError:
    """A row's number says little without its file, where each file counts its own."""
    return (
        error if source.name in str(error) else type(error)(f"{source.name}: " + message_of(error))
    )


def copy_on_threads(copies: list[Copy], run: Run, threads: int) -> None:
    """After a failure or an interrupt, the finished outputs stay and no part of another does."""
    stop = threading.Event()

    def on_bytes(count: int) -> None:
        if stop.is_set():
            raise _Stopped
        if run.on_bytes:
            run.on_bytes(count)

    watched, pool = replace(run, on_bytes=on_bytes), ThreadPoolExecutor(threads)
    try:
        for finished in as_completed([pool.submit(copy.make, watched) for copy in copies]):
            finished.result()
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)
