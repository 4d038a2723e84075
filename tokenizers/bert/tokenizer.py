"""BERT's tokenizer: words, then their pieces."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from wordspan.kernels import native
from wordspan.tokenizers.bert.basic import BasicTokenizer
from wordspan.tokenizers.bert.pieces import Located, PieceTokenizer
from wordspan.tokenizers.bert.wordpiece import WordpieceTokenizer
from wordspan.transforms.vocabulary import Vocab


@dataclass(frozen=True)
class BertTokenizer(PieceTokenizer):
    """``BasicTokenizer``, then ``WordpieceTokenizer``. It adds no special tokens.

    >>> BertTokenizer(ws.Vocab.from_list(["tide", "##s", "!"]), lower_case=True)("Tides!")
    ['tide', '##s', '!']
    """

    vocab: Vocab
    suffix_indicator: str = "##"
    max_bytes_per_token: int = 100
    unknown_token: str = "[UNK]"
    lower_case: bool = False
    keep_whitespace: bool = False
    normalization_form: str | None = None
    preserve_unused_token: bool = True

    def __post_init__(self) -> None:
        self._set(**self._basic._options(), **self._wordpiece._options())

    @staticmethod
    def from_pretrained(name_or_path: str | os.PathLike[str]) -> "BertTokenizer":
        """Follow a Hugging Face ``tokenizer.json``, given by hub name, folder or path."""
        from wordspan.tokenizers.bert.pretrained import read_pretrained

        return read_pretrained(name_or_path)

    @cached_property
    def _basic(self) -> BasicTokenizer:
        return BasicTokenizer(
            self.lower_case,
            self.keep_whitespace,
            self.normalization_form,
            self.preserve_unused_token,
        )

    @cached_property
    def _wordpiece(self) -> WordpieceTokenizer:
        return WordpieceTokenizer(
            self.vocab, self.suffix_indicator, self.max_bytes_per_token, self.unknown_token
        )

    def _define(self, text: str) -> Iterator[Located]:
        for word in self._basic._words(text):
            for token, start, end in self._wordpiece._define(word.text):
                yield token, word.starts[start], word.ends[end - 1]

    def _make_scanner(self) -> "native.BertScanner | None":
        return self._wordpiece._make_scanner(**self._basic._settings())

    def _token_list(self) -> list[str]:
        return self._wordpiece._token_list()

    def _code_table(self) -> Any:
        return self._wordpiece._code_table()
