"""What all methods of a dataset share: its last node, and checks of their arguments."""

from collections.abc import Mapping
from typing import Any, Self

import wordspan
from wordspan.core.errors import (
    InputTypeError,
    OptionError,
    check_count,
    show,
)
from wordspan.core.values import FORMAT_VERSION, is_built_in
from wordspan.dataset.node import Batches, Node, Run
from wordspan.io.schema.naming import Names, as_names

ByColumn = Mapping[str, Any] | None


class DatasetBase:
    def __init__(self, _node: Node) -> None:
        if not isinstance(_node, Node):
            raise InputTypeError("make a Dataset with from_files, from_columns or from_generator.")
        _node.check_depth()
        self._node, self._next_epoch = _node, 0

    def _of(self, node: Node) -> Self:
        return type(self)(node)

    def __reduce__(self) -> tuple[Any, ...]:
        named = "Dataset" if is_built_in(type(self)) else type(self)
        return wordspan._restore, (FORMAT_VERSION, named, {"_node": self._node}), vars(self)

    def __repr__(self) -> str:
        return f"<Dataset from {self._node.name}>"

    def _finite(self) -> Node:
        if self._node.is_endless:
            raise OptionError("the dataset repeats without end; give repeat a count, or use take.")
        return self._node

    def _unbatched(self, step: str) -> Node:
        if self._node.is_batched:
            raise InputTypeError(f"{step} takes rows, not batches; put it before the batching.")
        return self._node

    def _batches(self) -> Batches:
        return self._finite().batches(Run())


def count_or_all(option: str, count: int | None, least: int) -> int | None:
    return None if count is None or count == -1 else check_count(option, count, least)


def distinct_names(option: str, names: Names | None) -> tuple[str, ...] | None:
    found = as_names(option, names)
    if found and len(set(found)) < len(found):
        raise OptionError(f"{option} is {show(found)}; name each column once.")
    return found
