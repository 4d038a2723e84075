"""Cutting words into the pieces of a vocabulary."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from wordspan.columns.items import Item
from wordspan.columns.kinds import TEXT
from wordspan.columns.lists import Column
from wordspan.core.base_transform import Transform
from wordspan.core.errors import InputTypeError, OptionError, check_count, show
from wordspan.core.forking import cached_property
from wordspan.core.plan import ColumnPath, Plan, Request, innermost, on_one
from wordspan.core.rows import Cell, RowFunction, as_text
from wordspan.core.type_hints import GivesTokens
from wordspan.core.values import set_options
from wordspan.kernels import native
from wordspan.tokenizers.subword.bert.model import GIVE_UP, PREFIX_ROOM, BertModel, cut_word
from wordspan.transforms.sequences.nesting import flattened
from wordspan.transforms.sequences.plans import on_lists
from wordspan.transforms.vocab.vocabulary import Vocab, checked_vocab


@dataclass(frozen=True)
class WordpieceTokenizer(GivesTokens, Transform):
    """Cut a word, or each word of a list, into the longest pieces that the vocabulary has.

    Offsets count within each word, unless a tokenizer comes before in a ``Compose``.

    Args:
        vocab: The pieces.
        suffix_indicator: What marks a piece that goes on from the one before.
        max_bytes_per_token: A longer word is unknown.
        unknown_token: Stands for a word that cannot be cut. If it is empty, the word stays.

    Returns:
        A transform from a word, or a list of words, to one list of pieces.

    Example:
        >>> import wordspan as ws
        >>> ws.WordpieceTokenizer(ws.Vocab.from_list(["tide", "##s"]))(["tides", "ebb"])
        ['tide', '##s', '[UNK]']
    """

    vocab: Vocab
    suffix_indicator: str = "##"
    max_bytes_per_token: int = 100
    unknown_token: str = "[UNK]"

    def __post_init__(self) -> None:
        checked_vocab(self.vocab)
        set_options(
            self,
            max_bytes_per_token=check_count("max_bytes_per_token", self.max_bytes_per_token, 0),
        )
        for option in ("suffix_indicator", "unknown_token"):
            if not isinstance(getattr(self, option), str):
                raise InputTypeError(f"{option} is {show(getattr(self, option))}; pass a string.")
        if len(self.suffix_indicator.encode()) > PREFIX_ROOM:
            raise OptionError(f"suffix_indicator has more than {PREFIX_ROOM} bytes; shorten it.")

    @cached_property
    def __model(self) -> WordpieceModel:
        return WordpieceModel(self)

    def apply(self, words: str | list[str]) -> list[str]:
        pieces: list[str] = on_lists(partial(self.__each, self.__model.tokens))(words)
        return pieces

    def __each(self, cut: RowFunction, words: Cell) -> list[str]:
        words = words if isinstance(words, list | tuple) else [words]
        return [piece for word in words for piece in cut(as_text(word, self))]

    def __wordspan_plan__(self, request: Request) -> Plan:
        kind = request.expect("string")
        word = self.__model.plan(
            self, request._replace(inputs=(TEXT._replace(tagged=kind.tagged),))
        )
        if not kind.depth and not kind.is_open:
            return word
        path, cut = word.column, word.item
        assert isinstance(path, ColumnPath)
        assert cut

        def column(words: Column) -> Column:
            if not words.kind.depth:  # a function before this step gave single words
                return path([words])[0]
            return flattened(words.with_items(path([words.lists.items])[0]))

        plan = innermost(
            kind,
            1,
            kind._replace(item="string", levels=kind.levels or ("list",)),
            on_lists(partial(self.__each, word.row), kind.depth),
            lambda words: words.holding([piece for w in words.value for piece in cut(w).value]),
            replace(path, run=on_one(column)),
        )
        return replace(plan, finds_spans=True)


class WordpieceModel(BertModel):
    fallback_for = "that has a word the kernel cannot hold"

    def __init__(self, options: WordpieceTokenizer) -> None:
        self._vocab, self._unknown = options.vocab, options.unknown_token
        self._prefix, self._limit = options.suffix_indicator, options.max_bytes_per_token
        if not self._unknown:
            self.fallback_for = "that has an unknown word, which stays as it is"

    def reference(self, text: Item) -> Iterator[Item]:
        word = text.value
        fits = len(word.encode(errors="surrogatepass")) <= self._limit
        pieces = cut_word(text, self._vocab, self._prefix) if fits else None
        yield from [text.holding(self._unknown or word)] if pieces is None else pieces

    @cached_property
    def names(self) -> Sequence[str]:
        return (*self._vocab, self._unknown)

    def code_table(self) -> native.Words | None:
        return self._vocab._table if self._unknown in self._vocab else None

    def settings(self) -> dict[str, object]:
        """Those of the scanner that say how a text is split into words."""
        return {}

    @cached_property
    def scanner(self) -> native.BertScanner:
        return native.BertScanner(
            self._vocab._table,
            prefix=self._prefix.encode(),
            limit=min(self._limit, 2**31),
            unknown=self.names.index(self._unknown) if self._unknown else GIVE_UP,
            **self.settings(),
        )
