"""The base of transforms that turn a text into a text, or each token into a token."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar

from wordspan.core.backend import has_kernels
from wordspan.core.errors import InputTypeError, show
from wordspan.core.kinds import Kind, Kinds
from wordspan.core.rows import as_text, is_null, name_of, to_plain
from wordspan.core.tracing import Traced
from wordspan.core.transform import ColumnTransform, RowByRow

if TYPE_CHECKING:
    from wordspan.core.columns import Texts


class TextTransform(ColumnTransform):
    """Write the hooks for plain texts; this class takes them through lists and nulls."""

    _tracks: ClassVar[bool] = True
    _kernel_name = "vector"

    def _text(self, text: str) -> str:
        """The definition."""
        raise NotImplementedError

    def _text_quickly(self, text: str) -> str:
        return self._text(text)

    def _texts(self, texts: "Texts") -> "Texts":
        raise NotImplementedError

    def _trace_text(self, row: Traced) -> Traced:
        raise NotImplementedError

    def apply(self, text: Any) -> Any:
        return self._each(self._text, text)

    def _row(self, text: Any) -> Any:
        return self._each(self._text_quickly, text)

    def _each(self, function: Callable[[str], str], value: Any) -> Any:
        if type(value) is str:
            return function(value)
        value = to_plain(value)
        if isinstance(value, list | tuple):
            return [self._each(function, item) for item in value]
        return None if is_null(value) else function(self._checked(value))

    def _checked(self, value: Any) -> str:
        if not isinstance(value, str | bytes | bytearray):
            raise InputTypeError(
                f"{name_of(self)} takes a text or a list of tokens, not the "
                f"{type(value).__name__} {show(value)}. Convert it to text first."
            )
        return as_text(value, self)

    def _trace(self, row: Traced) -> Traced:
        if isinstance(row.value, list):
            tokens = [self._trace(Traced(*token)) for token in zip(*row, strict=True)]
            return Traced([token.value for token in tokens], [token.source for token in tokens])
        if is_null(row.value):
            return row
        return self._trace_text(Traced(self._checked(row.value), row.source))

    def _outputs(self, *inputs: Kind | None) -> Kinds:
        kind = inputs[0] if inputs else None
        return (kind and Kind("string", kind.depth),)

    def _path(self) -> str:
        return (
            super()._path() + ", and Python on each distinct stretch that changes" * has_kernels()
        )

    def _column(self, piece: Any) -> Any:
        from wordspan.core.columns import Lists, Slices, Texts, kind_of

        kind = kind_of(piece)
        if kind is None:
            return _without_text(piece)
        if kind.item != "string" or not self._is_columnar():
            raise RowByRow
        if isinstance(piece, Slices):
            return self._texts(piece.gather()).slices()
        if kind.depth == 0:
            return self._texts(Texts.of(piece))
        lists = piece if isinstance(piece, Lists) else Lists.of(piece)
        return replace(lists, items=self._column(lists.items))


def _without_text(piece: Any) -> Any:
    """Arrow gives nulls and empty lists the item type ``null``; the result is still text."""
    import pyarrow as pa

    if isinstance(piece, pa.Array):
        if pa.types.is_null(piece.type):
            return pa.nulls(len(piece), pa.string())
        if piece.type in (pa.list_(pa.null()), pa.large_list(pa.null())):
            return piece.cast(pa.list_(pa.string()))
    raise RowByRow
