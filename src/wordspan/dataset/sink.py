"""Feeding a function from a dataset, without end."""

import importlib.util
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from wordspan.core.errors import (
    ExhaustedError,
    InputTypeError,
    MissingExtraError,
    check_count,
    option,
    show,
)
from wordspan.dataset.dataset import Dataset
from wordspan.dataset.elements import Element
from wordspan.dataset.iterator import DatasetIterator
from wordspan.dataset.node import Node
from wordspan.dataset.prefetch import Prefetcher
from wordspan.dataset.repeat import nothing_from
from wordspan.io.schema.column_choice import listed

Signature = Mapping[str, tuple[Any, tuple[int | None, ...]]]

_MOST_ELEMENTS, _MOST_ON_DEVICE = 100, 8

# Starts to copy an element to a device. The function that it gives waits for the copies.
Mover = Callable[[Element], Callable[[], Iterable[Any]]]


class _Ready(NamedTuple):
    element: Element
    arguments: Callable[[], Iterable[Any]]
    place: dict[str, int]


class DataSink:
    """What ``data_sink`` gives. Closing it, or dropping it, stops its thread."""

    def __init__(
        self, fn: Callable[..., Any], node: Node, size: int, signature: Signature, device: Any
    ) -> None:
        self._fn, self._node, self._size, self._signature = fn, node, size, signature
        self._mover = None if device is None else _mover_to(device)
        self._first = DatasetIterator(node, 0, as_arrays=True)
        self._place: dict[str, int] = {}  # of the last element that ``fn`` was given
        self._ahead: Prefetcher[_Ready] | None = None
        self._closer: Callable[[], object] = tuple
        self._is_closed = False

    def __call__(self) -> Any:
        if self._is_closed:
            raise ExhaustedError("the sink is closed; make a new one with data_sink.")
        if self._ahead is None:  # not sooner, so that a state can be loaded before any row is read
            most = _MOST_ON_DEVICE if self._mover else _MOST_ELEMENTS
            self._place = self._first._place
            ready = _endlessly(self._node, self._first, self._mover)
            self._ahead = Prefetcher(ready, most, _size_of)
            self._closer = weakref.finalize(self, self._ahead.close)
        for _ in range(self._size):
            element, arguments, self._place = next(self._ahead)
            for name, (dtype, shape) in self._signature.items():
                _check(element, name, dtype, shape)
            result = self._fn(*arguments())
        return result

    def state_dict(self) -> dict[str, Any]:
        """Note how far ``fn`` has been fed. What was read ahead does not count.

        Returns:
            A small dict that JSON can hold, as an iterator's ``state_dict`` gives.

        Example:
            >>> import wordspan as ws
            >>> with ws.data_sink(int, ws.Dataset.from_columns({"n": [1, 2]}), 3) as step:
            ...     step(), step.state_dict()
            (1, {'version': 3, 'pipeline': '...', 'epoch': 1, 'position': 1})
        """
        return self._first.state_dict() | self._place

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        """Go on from where another sink over the same dataset was.

        Args:
            state: What ``state_dict`` gave.

        Example:
            >>> import wordspan as ws
            >>> rows = ws.Dataset.from_columns({"n": [1, 2]})
            >>> with ws.data_sink(int, rows) as first, ws.data_sink(int, rows) as second:
            ...     first(), second.load_state_dict(first.state_dict()), second()
            (1, None, 2)
        """
        first = DatasetIterator(self._node, 0, as_arrays=True)
        first.load_state_dict(state)
        self._closer()
        self._first, self._place, self._ahead = first, {}, None

    def close(self) -> None:
        self._is_closed = True
        self._closer()

    def __enter__(self) -> "DataSink":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def data_sink(
    fn: Callable[..., Any],
    dataset: Dataset,
    sink_size: int = 1,
    input_signature: Signature | None = None,
    *,
    device: Any = None,
) -> DataSink:
    """Make a callable that feeds a function with the next elements of a dataset.

    The dataset loops without end, epoch after epoch, and is read ahead on a thread.

    Args:
        fn: The function to feed, such as a training step. It gets one NumPy array for each column,
            as positional arguments in column order.
        dataset: The dataset to read, usually a batched one.
        sink_size: How many elements each call of the sink passes to ``fn``, one at a time.
        input_signature: The ``(dtype, shape)`` that columns must have, by name, with ``None`` for
            an axis of any size: ``{"ids": ("int32", (32, None))}``. An element that differs raises
            ``InputTypeError``.
        device: A PyTorch device, such as ``"cuda"``. ``fn`` then gets tensors that were copied
            there ahead of its call. Strings come as lists.

    Returns:
        The sink. Calling it with no arguments runs ``fn`` ``sink_size`` times and gives the last
        result. ``close()``, the end of a ``with`` block, or dropping it stops its thread. It
        has ``state_dict`` and ``load_state_dict``.

    Example:
        >>> import wordspan as ws
        >>> pairs = ws.Dataset.from_columns({"x": [1, 2], "y": [10, 20]})
        >>> with ws.data_sink(lambda x, y: x + y, pairs) as step:
        ...     print(step(), step(), step())
        11 22 11
    """
    size = check_count("sink_size", sink_size)
    if not callable(fn) or not isinstance(dataset, Dataset):
        raise InputTypeError(
            f"data_sink takes a function and a Dataset, not {show((fn, dataset))}."
        )
    try:
        signature = {
            name: (np.dtype(str if dtype in ("string", "str") else dtype), tuple(shape))
            for name, (dtype, shape) in ({} if input_signature is None else input_signature).items()
        }
    except (AttributeError, TypeError, ValueError):
        raise InputTypeError(
            f"input_signature is {show(input_signature)}; pass a dict such as "
            "{'ids': ('int32', (32, None))}."
        ) from None
    return DataSink(fn, dataset._node, size, signature, device)


def _mover_to(device: Any) -> Mover:
    if importlib.util.find_spec("torch") is None:
        raise MissingExtraError(option("device") + " needs PyTorch; run pip install torch.")
    from wordspan.integrations.pytorch_devices import DeviceMover

    return DeviceMover(device)


def _endlessly(node: Node, rows: DatasetIterator, mover: Mover | None) -> Iterator[_Ready]:
    while True:
        try:
            for element in rows:
                yield _Ready(element, mover(element) if mover else element.values, rows._place)
        finally:
            rows._stop()
        if not rows._place["position"]:
            raise nothing_from(node, "feed the sink")
        rows = DatasetIterator(node, rows._place["epoch"] + 1, as_arrays=True)


def _size_of(ready: _Ready) -> int:
    element = ready.element
    texts = (
        t
        for a in element.values()
        if a.dtype == object
        for t in a.flat
        if isinstance(t, str | bytes)
    )
    return sum(array.nbytes for array in element.values()) + sum(map(len, texts))


def _check(element: Element, name: str, dtype: Any, shape: tuple[int | None, ...]) -> None:
    if name not in element:
        raise InputTypeError(
            f"the signature names {name!r}, but the columns are {listed(list(element))}."
        )
    array = element[name]
    sizes = zip(array.shape, shape, strict=False)
    fits = array.ndim == len(shape) and all(wanted in (None, -1, size) for size, wanted in sizes)
    if not fits or array.dtype != (object if dtype.kind == "U" else dtype):
        raise InputTypeError(
            f"column {name!r} is {array.dtype} of shape {array.shape}, but the signature asks for "
            f"{dtype.name} of shape {shape}. Change either; drop_remainder=True "
            "drops a short last batch."
        )
