"""Feeding a function from a dataset, without end."""

import weakref
from collections.abc import Callable, Iterator, Mapping
from itertools import count
from typing import Any

import numpy as np

from wordspan.core.errors import ExhaustedError, InputTypeError, check_count, show
from wordspan.dataset.dataset import Dataset
from wordspan.dataset.elements import Element, elements
from wordspan.dataset.node import Node, Run
from wordspan.dataset.prefetch import Prefetcher
from wordspan.dataset.repeat import at_least_one
from wordspan.io.schema.column_choice import listed

Signature = Mapping[str, tuple[Any, tuple[int | None, ...]]]

_MOST_ELEMENTS = 100


class DataSink:
    """What ``data_sink`` gives. Closing it, or dropping it, stops its thread."""

    def __init__(self, fn: Callable[..., Any], node: Node, size: int, signature: Signature) -> None:
        self._fn, self._size, self._signature = fn, size, signature
        self._elements = Prefetcher(_endlessly(node), _MOST_ELEMENTS, _size_of)
        self._closer = weakref.finalize(self, self._elements.close)

    def __call__(self) -> Any:
        if not self._closer.alive:
            raise ExhaustedError("the sink is closed; make a new one with data_sink.")
        for _ in range(self._size):
            element = next(self._elements)
            for name, (dtype, shape) in self._signature.items():
                _check(element, name, dtype, shape)
            result = self._fn(*element.values())
        return result

    def close(self) -> None:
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

    Returns:
        The sink. Calling it with no arguments runs ``fn`` ``sink_size`` times and gives the last
        result. ``close()``, the end of a ``with`` block, or dropping it stops its thread.

    Example:
        >>> pairs = ws.Dataset.from_columns({"x": [1, 2], "y": [10, 20]})
        >>> with data_sink(lambda x, y: x + y, pairs) as step:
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
    return DataSink(fn, dataset._node, size, signature)


def _endlessly(node: Node) -> Iterator[Element]:
    for epoch in count():
        yield from elements(at_least_one(node, Run(epoch), "feed the sink"), as_arrays=True)


def _size_of(element: Element) -> int:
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
