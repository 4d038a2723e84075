"""The one interface: a transform is a value that maps a row, or a column of rows."""

import dataclasses
import os
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from wordspan.core.backend import backend, has_kernels, why_no_kernels
from wordspan.core.errors import InputTypeError, OptionError, show
from wordspan.core.kinds import Kind, Kinds
from wordspan.core.rows import call_row, name_of

if TYPE_CHECKING:
    from wordspan.core.tracing import Traced


def is_built_in(cls: type) -> bool:
    return cls.__module__.startswith("wordspan.")


class RowByRow(Exception):
    """A column path cannot take this piece. The rows then give the result, or the error."""


class Transform:
    """Base of all transforms. Write ``apply``, and make options frozen dataclass fields.

    >>> from dataclasses import dataclass
    >>> @dataclass(frozen=True)
    ... class Repeat(Transform):
    ...     times: int = 2
    ...     def apply(self, text):
    ...         return text * self.times
    >>> Repeat().batch(["ab", None])
    ['abab', None]
    """

    # Whether `_trace` can follow spans through this step, and whether this step finds them.
    _tracks: ClassVar[bool] = False
    _finds_spans: ClassVar[bool] = False

    def apply(self, *values: Any, **_: Any) -> Any:
        """The definition, for one row: plain values in, and a value or a tuple of them out."""
        raise NotImplementedError(f"{type(self).__name__} must define apply(self, *values).")

    def __call__(self, *values: Any) -> Any:
        """Transform one row."""
        if len(values) == 1 and type(values[0]) is str:
            return self._row(values[0])
        return call_row(self, self._row, values)

    def reference(self, *values: Any) -> Any:
        """Transform one row by the plain-Python definition: the same result, slowly."""
        return call_row(self, self.apply, values)

    def batch(self, *columns: Any, threads: int | None = None) -> Any:
        """Transform whole columns, and give back the kind of column that came in.

        Takes lists, NumPy, pandas, Polars and Arrow. ``threads`` defaults to all cores and
        never changes the result.
        """
        from wordspan.core.containers import run_batch

        return run_batch(self, columns, threads)

    def with_offsets(self, unit: str = "char") -> "Transform":
        """A transform that gives ``(tokens, starts, ends)``, in ``"char"`` or ``"byte"``."""
        from wordspan.core.offsets import WithOffsets

        return WithOffsets(self, unit)

    def explain(self) -> str:
        """Say which path runs, and why if it is not a kernel."""
        return f"{name_of(self)}: {self._path()}"

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one JSON file with every option, word and vocabulary. ``load`` reads it."""
        from wordspan.files.pipelines import save

        save(self, path)

    # What built-in transforms override to be fast, typed and traceable.

    def _path(self) -> str:
        return "Python, row by row (it is defined in Python)"

    def _row(self, *values: Any, **_: Any) -> Any:
        """As ``apply``, by the fastest way."""
        return self.apply(*values)

    def _column(self, *pieces: Any, **_: Any) -> Any:
        """As ``apply``, on one piece of each column (see ``columns.py``)."""
        raise RowByRow

    def _last_column(self, *pieces: Any) -> Any:
        """As ``_column``, when the result goes straight to Arrow, so that spans are of no use."""
        return self._column(*pieces)

    def _is_columnar(self) -> bool:
        """Whether ``_column`` takes ordinary input, so that packing and threads pay."""
        return False

    def _outputs(self, *inputs: Kind | None) -> Kinds | None:
        """The outputs' types, or None if even their number depends on the data."""
        return None

    def _for_inputs(self, *inputs: Kind | None) -> "Transform":
        """The step to run where the inputs' types are known, which an empty list does not show."""
        return self

    def _trace(self, row: "Traced") -> "Traced":
        """As ``apply``, keeping track of where each token came from."""
        raise NotImplementedError

    def _steps(self) -> tuple["Transform", ...]:
        return (self,)

    def __init_subclass__(cls) -> None:
        # A user's new definition must not be bypassed by the fast paths that it inherits.
        if not is_built_in(cls) and {"apply", "spans"} & vars(cls).keys():
            for name in ("_path", "_row", "_column", "_last_column", "_is_columnar"):
                setattr(cls, name, vars(Transform)[name])
            cls._forget_definition()

    @classmethod
    def _forget_definition(cls) -> None:
        cls._tracks = False
        cls._outputs = Transform._outputs  # type: ignore[method-assign]

    # A transform is its options. Whatever else it holds is a cached property, rebuilt on use.

    def _options(self) -> dict[str, Any]:
        if dataclasses.is_dataclass(self):
            return {f.name: getattr(self, f.name) for f in dataclasses.fields(self) if f.init}
        return self._attributes()

    def _attributes(self) -> dict[str, Any]:
        return {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }

    def _set(self, **options: Any) -> None:
        """Store options while a frozen instance is being made."""
        vars(self).update(options)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Transform)
            and type(other) is type(self)
            and other._attributes() == self._attributes()
        )

    def __hash__(self) -> int:
        return hash((type(self), *self._options().values()))

    def __reduce_ex__(self, protocol: Any) -> tuple[Any, ...]:
        from wordspan.core.pickling import reduce_transform

        return reduce_transform(self)


class ColumnTransform(Transform):
    """A built-in transform whose column path runs wherever the kernels do."""

    _kernel_name: ClassVar[str]

    def _is_columnar(self) -> bool:
        return has_kernels()

    def _path(self) -> str:
        if has_kernels():
            return f"{self._kernel_name} kernel ({backend()})"
        return f"Python reference, row by row ({why_no_kernels()})"


@dataclasses.dataclass(frozen=True)
class Function(Transform):
    """A plain callable in the place of a transform."""

    function: Callable[..., Any]

    def apply(self, *values: Any) -> Any:
        return self.function(*values)

    @property
    def _name(self) -> str:
        return str(getattr(self.function, "__qualname__", type(self.function).__name__))

    def _path(self) -> str:
        return "Python, row by row (it is a plain callable)"

    def __repr__(self) -> str:
        return repr(self.function)


def as_transform(step: object) -> Transform:
    if isinstance(step, Transform):
        return step
    if isinstance(step, type) and issubclass(step, Transform):
        raise OptionError(f"{step.__name__} is a class; pass an instance: {step.__name__}().")
    if not callable(step):
        raise InputTypeError(f"{show(step)} is not callable; pass a transform or a function.")
    return Function(step)
