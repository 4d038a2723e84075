"""Looping over a dataset: one epoch that can be saved and resumed, or several."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from wordspan.core.errors import DataError, ExhaustedError, keyword, show
from wordspan.dataset.checkpoint import digest, file_digest
from wordspan.dataset.concat import upstream
from wordspan.dataset.elements import Element, elements
from wordspan.dataset.from_files import Files
from wordspan.dataset.from_generator import Generated
from wordspan.dataset.map import Map
from wordspan.dataset.node import Node, Run
from wordspan.dataset.prefetch import Prefetch
from wordspan.dataset.take_skip_shard import skipped
from wordspan.io.paths import FoundPath
from wordspan.io.schema.naming import find_inputs
from wordspan.serialize.migrations import STATE_VERSION, can_check_state

# Closing a pass from before a fork would wait for threads that this process does not have.
_passes_of_parent: list[object] = []


class DatasetIterator:
    """One epoch. Its elements depend only on the dataset and the epoch, so a count resumes it."""

    _files: dict[FoundPath, str | None] | None = None  # their digests when the pass began
    _process = 0  # the one that began the pass

    def __init__(self, node: Node, epoch: int, as_arrays: bool = False) -> None:
        self._node, self._as_arrays = node, as_arrays or node.is_batched
        self._pipeline: str | None = None
        self._start(epoch, 0)

    def _start(self, epoch: int, position: int) -> None:
        self._epoch, self._position = epoch, position
        self._elements: Iterator[Element] | None = None

    def __iter__(self) -> "DatasetIterator":
        return self

    def __next__(self) -> Element:
        if self._elements is None or self._process != os.getpid():
            self._elements = self._open()
        try:
            element = next(self._elements)
        except StopIteration:
            raise
        except BaseException:
            self._elements = None  # a failed generator would look like the end of the data
            raise
        self._position += 1
        return element

    def _open(self) -> Iterator[Element]:
        """A pass from the present position: at the start, after an error, or after a fork."""
        if self._elements is not None and _goes_on_after_fork(self._node):
            self._process = os.getpid()
            return self._elements
        if self._elements is not None:
            _passes_of_parent.append(self._elements)
        if self._files is None or not self._position:
            self._files, self._pipeline = _files_of(self._node), None
        elif changed := [path for path, old in self._files.items() if file_digest(path) != old]:
            raise DataError(
                f"{changed[0]} has changed since this iterator counted its rows, so it would go on "
                "at the wrong row. Put the file back as it was, or start afresh."
            )
        self._process = os.getpid()
        batches = skipped(self._node, self._position).batches(Run(self._epoch))
        return elements(batches, self._as_arrays)

    @property
    def _place(self) -> dict[str, int]:
        return {"epoch": self._epoch, "position": self._position}

    def _stop(self) -> None:
        """Stop the pass and its threads."""
        self._elements = None

    def _fingerprint(self) -> str:
        if self._pipeline is None:
            self._pipeline = _fingerprint(self._node, self._files or _files_of(self._node))
        return self._pipeline

    def state_dict(self) -> dict[str, Any]:
        """Note where this iterator is, so that another can go on from there.

        Returns:
            A small dict that JSON can hold: the ``epoch``, the ``position`` (how many elements have
            been given), a fingerprint of the ``pipeline`` and its data, and a ``version``.

        Example:
            >>> import wordspan as ws
            >>> rows = ws.Dataset.from_columns({"n": [1, 2, 3]}).iterator()
            >>> next(rows)
            {'n': 1}
            >>> rows.state_dict()
            {'version': 3, 'pipeline': '...', 'epoch': 0, 'position': 1}
        """
        return {"version": STATE_VERSION, "pipeline": self._fingerprint(), **self._place}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Go on from where another iterator over the same dataset was, in its epoch.

        The source is read again up to that position, so your own sources and functions must give
        the same rows each time.

        Args:
            state: What ``state_dict`` gave.

        Raises:
            DataError: The state is damaged or from a newer release, or the pipeline or its data
                have changed.

        Example:
            >>> import wordspan as ws
            >>> dataset = ws.Dataset.from_columns({"n": [1, 2, 3]})
            >>> first, second = dataset.iterator(), dataset.iterator()
            >>> next(first)
            {'n': 1}
            >>> second.load_state_dict(first.state_dict())
            >>> list(second)
            [{'n': 2}, {'n': 3}]
        """
        keys = ("version", "epoch", "position")
        numbers: list[Any] = [
            state.get(key) if isinstance(state, Mapping) else None for key in keys
        ]
        if type(numbers[0]) is int and numbers[0] > STATE_VERSION:
            raise DataError(f"the state has the newer version {numbers[0]}. Upgrade wordspan.")
        if not all(type(number) is int and number >= 0 for number in numbers):
            raise DataError(f"{show(state)} is not an iterator's state; pass what state_dict gave.")
        files = _files_of(self._node)
        pipeline = _fingerprint(self._node, files)
        if can_check_state(numbers[0]) and state.get("pipeline") != pipeline:
            raise DataError(
                f"the state is from another pipeline, or {self._node.name} has changed since. "
                "Build the dataset as it was, with the same files, functions and seeds, "
                "or start afresh."
            )
        self._start(*numbers[1:])
        self._files, self._pipeline = files, pipeline


def _files_of(node: Node) -> dict[FoundPath, str | None]:
    sources = (source for source in upstream(node) if isinstance(source, Files))
    return {path: file_digest(path) for source in sources for path in source.paths}


def _fingerprint(node: Node, files: dict[FoundPath, str | None]) -> str:
    return digest([node.describe(), list(files.values())])


def _goes_on_after_fork(node: Node) -> bool:
    """A pass without threads can, and must if its source may be unable to start again."""
    steps = list(upstream(node))
    return not any(isinstance(step, Prefetch | Map) for step in steps) and any(
        isinstance(step, Generated) or (isinstance(step, Files) and step.streams) for step in steps
    )


class EpochIterator:
    """MindSpore's kind of iterator: each loop over it is the next epoch."""

    def __init__(
        self,
        node: Node,
        epochs: int | None,
        as_arrays: bool,
        columns: tuple[str, ...] | None,
        as_lists: bool,
    ) -> None:
        self._node, self._epochs, self._as_arrays = node, epochs, as_arrays
        self._columns, self._as_lists = columns, as_lists
        self._begun = 0
        self._current: DatasetIterator | None = None

    def __iter__(self) -> Iterator[Any]:
        self._current = None
        while True:
            try:
                yield next(self)
            except StopIteration:
                return

    def __next__(self) -> Any:
        if self._current is None:
            if self._begun == self._epochs:
                raise ExhaustedError(
                    f"the iterator is exhausted after its {self._epochs} epoch(s); "
                    "make a new one, or pass " + keyword("num_epochs", -1) + "."
                )
            self._current = DatasetIterator(self._node, self._begun, self._as_arrays)
            self._begun += 1
        element = next(self._current, None)
        if element is None:
            self._current = None
            raise StopIteration
        if not self._as_lists:
            return element
        return [
            element[name] for name in find_inputs(self._columns or list(element), list(element))
        ]
