"""Tokenizers: transforms that find spans in a text."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

from wordspan.core.backend import has_kernels
from wordspan.core.errors import DataError, show
from wordspan.core.kinds import TOKENS, Kind, Kinds
from wordspan.core.rows import as_text, row_too_large
from wordspan.core.tracing import Traced
from wordspan.core.transform import ColumnTransform, RowByRow, Transform

if TYPE_CHECKING:
    from wordspan.core.scanning import Scanner

Span = tuple[int, int]


class Tokenizer(Transform):
    """Base of tokenizers whose tokens are slices of the text. Write ``spans``.

    >>> class Halves(Tokenizer):
    ...     def spans(self, text):
    ...         yield 0, len(text) // 2
    ...         yield len(text) // 2, len(text)
    >>> Halves().with_offsets()("word")
    (['wo', 'rd'], [0, 2], [2, 4])
    """

    _tracks: ClassVar[bool] = True
    _finds_spans: ClassVar[bool] = True

    def spans(self, text: str) -> Iterable[Span]:
        """Yield each token's ``(start, end)``, in characters. Empty spans are left out."""
        raise NotImplementedError(f"{type(self).__name__} must define spans(self, text).")

    def apply(self, text: str) -> list[str]:
        text = as_text(text, self)
        return [text[start:end] for start, end in self._checked_spans(text)]

    def _checked_spans(self, text: str) -> Iterable[Span]:
        for start, end in self.spans(text):
            if not 0 <= start <= end <= len(text):
                raise DataError(
                    f"{type(self).__name__}.spans gave ({start}, {end}) for {show(text)}; "
                    f"a span needs 0 <= start <= end <= {len(text)}."
                )
            if start < end:
                yield start, end

    def _locate(self, text: str) -> tuple[list[str], list[int], list[int]]:
        """Tokens, starts and ends in characters, by the fastest way."""
        spans = list(self._checked_spans(text))
        return [text[s:e] for s, e in spans], [int(s) for s, _ in spans], [int(e) for _, e in spans]

    def _outputs(self, *inputs: Kind | None) -> Kinds:
        return (TOKENS,)

    def _trace(self, row: Traced) -> Traced:
        tokens, starts, ends = self._locate(as_text(row.value, self))
        return Traced(tokens, list(map(row.source.slice, starts, ends)))

    @classmethod
    def _forget_definition(cls) -> None:
        cls._locate = Tokenizer._locate  # type: ignore[method-assign]
        if "apply" in vars(cls):
            super()._forget_definition()
        else:
            cls.apply = Tokenizer.apply  # type: ignore[method-assign]


class KernelTokenizer(Tokenizer, ColumnTransform):
    """A tokenizer whose ``spans`` has a compiled twin."""

    def _make_scanner(self) -> "Scanner | None":
        raise NotImplementedError

    @cached_property
    def _scanner(self) -> "Scanner | None":
        return self._make_scanner() if has_kernels() else None

    def _row(self, text: Any) -> list[str]:
        scanner = self._scanner
        if scanner is None:
            return self.apply(text)
        try:
            return scanner.tokens(text if type(text) is str else as_text(text, self))
        except OverflowError:
            raise row_too_large() from None

    def _locate(self, text: str) -> tuple[list[str], list[int], list[int]]:
        if self._scanner is None:
            return super()._locate(text)
        starts, ends, _ = self._scanner.row(text)
        return [text[s:e] for s, e in zip(starts, ends, strict=True)], starts, ends

    def _is_columnar(self) -> bool:
        return self._scanner is not None

    def _column(self, piece: Any) -> Any:
        from wordspan.core.columns import Texts

        if self._scanner is None:
            raise RowByRow
        return Texts.of(piece).scan(self._scanner)
