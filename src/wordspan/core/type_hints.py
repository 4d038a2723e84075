"""What a type checker sees of a transform's call and of ``batch``. Nothing here runs.

``Transform`` is not generic in its result, since that would forbid some orders of base classes.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeVar, overload

from wordspan.core.rows import Cell

if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa
    from numpy.typing import NDArray

    class _Series(Protocol):
        """A pandas or Polars series. Neither library need be installed."""

        @property
        def name(self) -> object: ...
        def to_list(self) -> object: ...

    class _Arrow(Protocol):
        def to_pylist(self) -> object: ...

    Series = TypeVar("Series", bound=_Series)
    Objects = NDArray[np.object_]
    Threads = int | None


class AnyOutputs:
    if TYPE_CHECKING:

        def __call__(self, *values: Cell) -> Cell: ...

        @overload
        def batch(self, column: Series, /, *, threads: Threads = None) -> Series: ...
        @overload
        def batch(self, column: NDArray[Any], /, *, threads: Threads = None) -> Objects: ...
        @overload
        def batch(self, column: _Arrow, /, *, threads: Threads = None) -> pa.ChunkedArray: ...
        @overload
        def batch(self, column: Sequence[Cell], /, *, threads: Threads = None) -> list[Cell]: ...
        @overload
        def batch(self, *columns: object, threads: Threads = None) -> Cell: ...
        def batch(self, *columns: object, threads: Threads = None) -> Cell: ...


class GivesTokens(AnyOutputs):
    if TYPE_CHECKING:

        @overload
        def __call__(self, text: str | bytes, /) -> list[str]: ...
        @overload
        def __call__(self, *values: Cell) -> Cell: ...
        def __call__(self, *values: Cell) -> Cell: ...

        @overload  # type: ignore[override]
        def batch(self, column: Series, /, *, threads: Threads = None) -> Series: ...
        @overload
        def batch(self, column: NDArray[Any], /, *, threads: Threads = None) -> Objects: ...
        @overload
        def batch(self, column: _Arrow, /, *, threads: Threads = None) -> pa.ChunkedArray: ...
        @overload
        def batch(
            self, column: Sequence[str], /, *, threads: Threads = None
        ) -> list[list[str]]: ...
        @overload
        def batch(
            self, column: Iterable[str | None], /, *, threads: Threads = None
        ) -> list[list[str] | None]: ...
        @overload
        def batch(self, *columns: object, threads: Threads = None) -> Cell: ...
        def batch(self, *columns: object, threads: Threads = None) -> Cell: ...


class SeveralOutputs(AnyOutputs):
    if TYPE_CHECKING:

        def __call__(self, *values: Cell) -> tuple[Cell, ...]: ...
        def batch(self, *columns: object, threads: Threads = None) -> tuple[Cell, ...]: ...  # type: ignore[override]
