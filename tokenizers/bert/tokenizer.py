"""BERT's tokenizer: words, then their pieces."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from wordspan.core.hints import GivesTokens
from wordspan.core.items import Item
from wordspan.core.plan import Plan, Request
from wordspan.core.rows import as_text
from wordspan.core.support.forking import cached_property
from wordspan.core.transform import Transform
from wordspan.core.values import options_of, set_options
from wordspan.tokenizers.bert.basic import BasicModel, BasicTokenizer
from wordspan.tokenizers.bert.pieces import BertModel
from wordspan.tokenizers.bert.wordpiece import WordpieceModel, WordpieceTokenizer
from wordspan.transforms.support.unicode_forms import Form
from wordspan.transforms.vocabulary import Vocab


@dataclass(frozen=True)
class BertTokenizer(GivesTokens, Transform):
    """``BasicTokenizer``, then ``WordpieceTokenizer``. It adds no special tokens.

    Args:
        vocab: The pieces.
        suffix_indicator: What marks a piece that goes on from the one before.
        max_bytes_per_token: A longer word is unknown.
        unknown_token: Stands for a word that cannot be cut. If it is empty, the word stays.
        lower_case: Fold case and remove accents, in place of ``normalization_form``.
        keep_whitespace: Whether each run of spaces is a token too.
        normalization_form: A Unicode normal form to apply first.
        preserve_unused_token: Keep ``[CLS]``, ``[unused1]`` and the like whole and unchanged.

    Returns:
        A tokenizer, from a text to a list of tokens.

    Example:
        >>> BertTokenizer(ws.Vocab.from_list(["tide", "##s", "!"]), lower_case=True)("Tides!")
        ['tide', '##s', '!']
    """

    vocab: Vocab
    suffix_indicator: str = "##"
    max_bytes_per_token: int = 100
    unknown_token: str = "[UNK]"
    lower_case: bool = False
    keep_whitespace: bool = False
    normalization_form: Form | None = None
    preserve_unused_token: bool = True

    def __post_init__(self) -> None:
        set_options(self, **options_of(self.__basic()), **options_of(self.__wordpiece()))

    @staticmethod
    def from_pretrained(
        name_or_path: str | os.PathLike[str],
        *,
        special_tokens: Literal["match", "text"] = "text",
        revision: str | None = None,
        subfolder: str | None = None,
    ) -> "BertTokenizer":
        """Follow a Hugging Face ``tokenizer.json``, given by hub name, folder or path.

        Args:
            name_or_path: A BERT model's file or folder, or its name on the hub, which needs the
                extra ``huggingface``.
            special_tokens: With ``"text"``, a spelling such as ``[SEP]`` in the input is ordinary
                text, so that a document cannot forge one. With ``"match"``, it gives that token.
            revision: The branch, tag or commit of a model on the hub.
            subfolder: The folder within the model that has the tokenizer.

        Returns:
            A tokenizer that gives that library's tokens. ``Lookup(bert.vocab)`` gives its ids.

        Example:
            >>> bert = BertTokenizer.from_pretrained("bert-base-uncased")  # doctest: +SKIP
            >>> bert("Tides!")  # doctest: +SKIP
            ['tides', '!']
        """
        from wordspan.tokenizers.bert.pretrained import read_pretrained

        return read_pretrained(name_or_path, special_tokens, revision, subfolder)

    def __basic(self) -> BasicTokenizer:
        return BasicTokenizer(
            self.lower_case,
            self.keep_whitespace,
            self.normalization_form,
            self.preserve_unused_token,
        )

    def __wordpiece(self) -> WordpieceTokenizer:
        return WordpieceTokenizer(
            self.vocab, self.suffix_indicator, self.max_bytes_per_token, self.unknown_token
        )

    @cached_property
    def __model(self) -> BertModel:
        return _WordsThenPieces(self.__basic(), self.__wordpiece())

    def apply(self, text: str) -> list[str]:
        return self.__model.tokens(as_text(text, self))

    def __wordspan_respell__(self, word: str) -> str:
        return self.__basic().__wordspan_respell__(word)

    def __wordspan_plan__(self, request: Request) -> Plan:
        return self.__model.plan(self, request)


class _WordsThenPieces(WordpieceModel):
    def __init__(self, basic: BasicTokenizer, wordpiece: WordpieceTokenizer) -> None:
        super().__init__(wordpiece)
        self._words = BasicModel(basic)
        self.redoes = f"whose marks must be reordered or composed, or {self.redoes}"

    def define(self, text: Item) -> Iterator[Item]:
        for word in self._words.define(text):
            yield from super().define(word)

    def settings(self) -> dict[str, object]:
        return self._words.settings()
