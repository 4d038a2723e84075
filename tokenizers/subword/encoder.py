"""A model's tokenizer at work, whichever code runs it: from a text to ids and their spans."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Literal, NamedTuple

from wordspan.columns.strings import Found, Ints, Mask, Texts
from wordspan.core.forking import cached_property
from wordspan.core.imports import np
from wordspan.tokenizers.subword.loaders.model_settings import lacks_prefix_space, token_in_role
from wordspan.tokenizers.subword.steps import Settings
from wordspan.transforms.vocab.vocabulary import Vocab

if TYPE_CHECKING:
    from wordspan.tokenizers.subword.added_tokens import AddedToken


IdsOf = Callable[[str], list[int]]


class Pieces(NamedTuple):
    """One text's ids, and their spans in characters, before a post-processor trims them."""

    ids: list[int]
    starts: list[int]
    ends: list[int]


class Facts(NamedTuple):
    """What a model's file says beside how to cut text."""

    load_vocab: Callable[[], Vocab]  # ids alone need no vocabulary, which is slow to make
    added: Mapping[int, AddedToken]
    post_processor: Settings | None = None
    decoder: Settings | None = None
    padding: Settings | None = None
    truncation: Settings | None = None
    settings: Settings = MappingProxyType({})  # as ``read_settings`` gives them
    lacks_prefix_space: bool = False
    aliases: Mapping[str, int] = MappingProxyType({})  # further spellings of added tokens

    @property
    def vocab(self) -> Vocab:
        """With the added tokens."""
        return self.load_vocab()

    @staticmethod
    def of(vocab: Callable[[], Vocab], added: Mapping[int, AddedToken], content: Settings) -> Facts:
        sections = map(content.get, ("post_processor", "decoder", "padding", "truncation"))
        return Facts(vocab, added, *sections)._replace(  # type: ignore[arg-type]
            settings=content.get("settings") or {}, lacks_prefix_space=lacks_prefix_space(content)
        )

    def id_in_role(self, role: Literal["bos", "eos", "pad"]) -> int | None:
        if role == "pad" and "pad" not in self.settings.get("roles", ()):
            match self.padding:
                case {"pad_id": int(number)}:
                    return number
        ids = {token.content: number for number, token in self.added.items()} | {**self.aliases}
        return ids.get(token_in_role(role, self.settings, ids) or "")


class Encoder:
    """It adds no special tokens. Its texts hold no lone surrogate, unless it is BERT's."""

    fallback_for = ""  # as in ``ColumnPath``
    has_offsets = True
    trims_offsets = False  # whether the post-processor has already trimmed the spans

    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        # Hugging Face names an added token by its normalized text, if that is what it looks for.
        self.respelt: dict[int, str] = {}

    def describe(self) -> str:
        """For ``explain()``."""
        raise NotImplementedError

    def pieces(self, text: str, kernels: bool) -> Pieces:
        """Without ``kernels``, this is the reference."""
        raise NotImplementedError

    def ids(self, text: str, kernels: bool) -> list[int]:
        return self.pieces(text, kernels).ids

    def quicker(self, ids: IdsOf) -> IdsOf:
        """A function equal to ``ids``, which takes most texts in one call of a kernel if it can."""
        return ids

    def column(self, texts: Texts, located: bool) -> tuple[Found, Mask | None]:
        """The ids as labels, and the rows that are left to ``pieces``, whose ids mean nothing.

        The spans are those of ``pieces``, in bytes of ``texts``. Unless ``located``, there may be
        none.
        """
        raise NotImplementedError

    @cached_property
    def token_of(self) -> dict[int, str]:
        return {number: token for token, number in self.facts.vocab.vocab().items()} | self.respelt

    def positions(self, ids: Ints) -> Ints:
        """Where these ids' tokens stand in the vocabulary, which may have gaps."""
        known = self._ids_with_gaps
        return ids if known is None else np.searchsorted(known, ids).astype(np.int32)

    @cached_property
    def _ids_with_gaps(self) -> Ints | None:
        return None if self.facts.vocab._ids is None else np.array(self.facts.vocab._ids, np.int32)

    @cached_property
    def packed_tokens(self) -> Texts:
        return Texts.pack(list(self.token_of.values()))
