"""Cutting words into the pieces of a vocabulary."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from wordspan.core.errors import InputTypeError, OptionError, check_count, show
from wordspan.core.kinds import TEXT
from wordspan.core.rows import as_text
from wordspan.core.tracing import Traced
from wordspan.core.transform import RowByRow
from wordspan.kernels import native
from wordspan.tokenizers.bert.pieces import GIVE_UP, PREFIX_ROOM, Located, PieceTokenizer, cut_word
from wordspan.transforms.vocabulary import Vocab, checked_vocab


@dataclass(frozen=True)
class WordpieceTokenizer(PieceTokenizer):
    """Cut a word, or each word of a list, into the longest pieces that the vocabulary has.

    A word that is too long or cannot be covered becomes ``unknown_token``, or stays if that is
    empty. Offsets count within each word, unless a tokenizer comes before in a ``Compose``.

    >>> WordpieceTokenizer(ws.Vocab.from_list(["tide", "##s"]))(["tides", "ebb"])
    ['tide', '##s', '[UNK]']
    """

    vocab: Vocab
    suffix_indicator: str = "##"
    max_bytes_per_token: int = 100
    unknown_token: str = "[UNK]"

    def __post_init__(self) -> None:
        checked_vocab(self.vocab)
        self._set(
            max_bytes_per_token=check_count("max_bytes_per_token", self.max_bytes_per_token, 0)
        )
        for option in ("suffix_indicator", "unknown_token"):
            if not isinstance(getattr(self, option), str):
                raise InputTypeError(f"{option} is {show(getattr(self, option))}; pass a string.")
        if len(self.suffix_indicator.encode()) > PREFIX_ROOM:
            raise OptionError(f"suffix_indicator has more than {PREFIX_ROOM} bytes; shorten it.")

    def _define(self, text: str) -> Iterator[Located]:
        fits = len(text.encode(errors="surrogatepass")) <= self.max_bytes_per_token
        pieces = cut_word(text, self.vocab, self.suffix_indicator) if fits else None
        return iter([(self.unknown_token or text, 0, len(text))] if pieces is None else pieces)

    def _token_list(self) -> list[str]:
        return [*self.vocab, self.unknown_token]

    def _code_table(self) -> Any:
        return self.vocab._table if self.unknown_token in self.vocab else None

    def _make_scanner(self, **settings: Any) -> "native.BertScanner":
        return native.BertScanner(
            self.vocab._table,
            prefix=self.suffix_indicator.encode(),
            limit=min(self.max_bytes_per_token, 2**31),
            unknown=self._names.index(self.unknown_token) if self.unknown_token else GIVE_UP,
            **settings,
        )

    def _each(self, words: Any) -> list[str]:
        return [as_text(w, self) for w in (words if isinstance(words, list | tuple) else [words])]

    def apply(self, words: str | list[str]) -> list[str]:
        return [token for word in self._each(words) for token, _, _ in self._define(word)]

    def _row(self, words: Any) -> list[str]:
        return [token for word in self._each(words) for token, _, _ in self._locate(word)]

    def _trace(self, row: Traced) -> Traced:
        if not isinstance(row.value, list):
            return super()._trace(row)
        words = [PieceTokenizer._trace(self, Traced(*pair)) for pair in zip(*row, strict=True)]
        return Traced([t for w in words for t in w.value], [s for w in words for s in w.source])

    def _column(self, piece: Any) -> Any:
        from wordspan.core.columns import Lists, Slices, kind_of

        if kind_of(piece) == TEXT:
            return super()._column(piece)
        words = Lists.of(piece)
        if not isinstance(words.items, Slices):
            raise RowByRow
        pieces = super()._column(words.items.gather())
        return Lists(pieces.rows[words.rows], pieces.items, words.valid)
