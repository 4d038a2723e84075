"""Tokens together with their places in the caller's text."""

from dataclasses import dataclass
from typing import Any

from wordspan.core.errors import OptionError, check_choice
from wordspan.core.kinds import OFFSETS, Kind, Kinds
from wordspan.core.rows import as_text, name_of
from wordspan.core.tokenizer import Tokenizer
from wordspan.core.tracing import Source, Traced, byte_edges
from wordspan.core.transform import RowByRow, Transform

Located = tuple[list[Any], list[int], list[int]]


@dataclass(frozen=True)
class WithOffsets(Transform):
    """What ``transform.with_offsets(unit)`` gives."""

    transform: Transform
    unit: str

    def __post_init__(self) -> None:
        check_choice("unit", self.unit, ("char", "byte"))
        steps = self.transform._steps()
        for step in steps:
            if not step._tracks:
                raise OptionError(
                    f"{name_of(step)} cannot track offsets. Ask for offsets on the steps before "
                    "it, or write it as a subclass of Tokenizer."
                )
        if not any(step._finds_spans for step in steps):
            raise OptionError(
                f"{name_of(self.transform)} has no tokenizer, so there are no offsets. "
                "Compose it with one."
            )

    def apply(self, text: Any) -> Located:
        if isinstance(text, list):  # words, each of which counts from its own start
            words = [as_text(word, self.transform) for word in text]
            row = Traced(words, [Source.of(word, self.unit) for word in words])
        else:
            text = as_text(text, self.transform)
            row = Traced(text, Source.of(text, self.unit))
        for step in self.transform._steps():
            row = step._trace(row)
        return row.value, [s.start for s in row.source], [s.end for s in row.source]

    def _row(self, text: Any) -> Located:
        if not isinstance(self.transform, Tokenizer):
            return self.apply(text)
        text = as_text(text, self.transform)
        tokens, starts, ends = self.transform._locate(text)
        if self.unit == "char":
            return tokens, starts, ends
        edges = byte_edges(text)
        return tokens, [edges[start] for start in starts], [edges[end] for end in ends]

    def _outputs(self, *inputs: Kind | None) -> Kinds:
        return (self.transform._outputs(*inputs) or (None,))[0], OFFSETS, OFFSETS

    def _is_columnar(self) -> bool:
        return self.transform._steps()[0]._finds_spans and self.transform._is_columnar()

    def _column(self, piece: Any) -> Any:
        from wordspan.core.columns import Texts

        if not self._is_columnar():
            raise RowByRow
        texts = tokens = Texts.of(piece)
        for step in self.transform._steps():
            tokens = step._column(tokens)
        return tokens, *texts.locate(tokens, self.unit)

    def explain(self) -> str:
        return f"{self.transform.explain()}\nwith offsets in {self.unit}s"
