"""What the three BERT tokenizers share: running a kernel that labels spans with tokens."""

from array import array
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cached_property
from itertools import accumulate
from typing import Any

from wordspan.core.backend import has_kernels
from wordspan.core.kinds import TOKENS, Kind, Kinds
from wordspan.core.rows import as_text
from wordspan.core.tracing import Traced
from wordspan.core.transform import ColumnTransform, RowByRow
from wordspan.kernels import native

GIVE_UP, AS_WORD = -1, -2  # labels, as in kernels/bert.h
PREFIX_ROOM = 64

Located = tuple[str, int, int]


def cut_word(word: str, known: Container[str], prefix: str) -> list[Located] | None:
    """The longest known piece, again and again; None if some part of the word has none."""
    pieces, start = [], 0
    while start < len(word):
        lead = prefix if start else ""
        end = next((e for e in range(len(word), start, -1) if lead + word[start:e] in known), 0)
        if not end:
            return None
        pieces.append((lead + word[start:end], start, end))
        start = end
    return pieces


def pack_specials(labels: Mapping[str, int]) -> tuple[bytes, Any, Any] | None:
    texts = sorted(labels, key=lambda text: -len(text.encode()))
    offsets = array("i", accumulate((len(text.encode()) for text in texts), initial=0))
    return (
        ("".join(texts).encode(), offsets, array("i", map(labels.__getitem__, texts)))
        if texts
        else None
    )


class PieceTokenizer(ColumnTransform):
    """A tokenizer whose tokens need not be slices of the text."""

    _tracks = True
    _finds_spans = True
    _kernel_name = "BERT"

    def _define(self, text: str) -> Iterator[Located]:
        raise NotImplementedError

    def _make_scanner(self) -> "native.BertScanner | None":
        raise NotImplementedError

    def _token_list(self) -> Iterable[str]:
        """What the scanner's labels stand for."""
        raise NotImplementedError

    def _code_table(self) -> Any:
        """A table whose positions the labels are, if there is one."""

    @cached_property
    def _scanner(self) -> "native.BertScanner | None":
        return self._make_scanner() if has_kernels() else None

    @cached_property
    def _names(self) -> tuple[str, ...]:
        return tuple(self._token_list())

    @cached_property
    def _packed_names(self) -> Any:
        from wordspan.core.columns import Texts

        return Texts.pack(self._names).slices()

    def _locate(self, text: str) -> list[Located]:
        if self._scanner is not None:
            starts, ends, labels = self._scanner.row(text)
            if GIVE_UP not in labels:
                return list(zip(map(self._names.__getitem__, labels), starts, ends, strict=True))
        return list(self._define(text))

    def apply(self, text: str) -> list[str]:
        return [token for token, _, _ in self._define(as_text(text, self))]

    def _row(self, text: Any) -> list[str]:
        return [token for token, _, _ in self._locate(as_text(text, self))]

    def _trace(self, row: Traced) -> Traced:
        located = self._locate(as_text(row.value, self))
        return Traced(
            [t for t, _, _ in located], [row.source.slice(s, e).whole() for _, s, e in located]
        )

    def _outputs(self, *inputs: Kind | None) -> Kinds:
        return (TOKENS,)

    def _scan(self, texts: Any, scanner: Any) -> tuple[Any, Any]:
        """The spans, as lists, and their labels."""
        from wordspan.core.columns import Lists, Slices, as_ints

        if scanner is None:
            raise RowByRow
        rows, starts, ends, labels = map(as_ints, scanner.column(texts.data, texts.offsets))
        if labels.min(initial=0) == GIVE_UP:
            raise RowByRow
        spans = Slices(texts.data, starts, ends)
        return Lists(rows, spans, texts.valid, origin=spans), labels

    def _column(self, piece: Any) -> Any:
        from dataclasses import replace

        from wordspan.core.columns import Coded, Texts

        spans, labels = self._scan(Texts.of(piece), self._scanner)
        return replace(spans, items=Coded(self._packed_names, labels, self._code_table()))
