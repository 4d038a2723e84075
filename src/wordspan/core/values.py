"""Large option values, such as word lists, that travel inside a transform."""

from functools import cached_property
from typing import Any

import wordspan

FORMAT_VERSION = 1  # of pickles: a class's name, and the options that make it again


class Value:
    """Immutable, and equal, hashed and pickled by ``_options``: content, never a path."""

    def _options(self) -> dict[str, Any]:
        raise NotImplementedError

    @cached_property
    def _hash(self) -> int:
        return hash(tuple(self._options().values()))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and other._options() == self._options()

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        return wordspan._restore, (FORMAT_VERSION, type(self).__name__, self._options())
