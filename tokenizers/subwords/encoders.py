"""A model's tokenizer at work, whichever code runs it, and the steps that give its tokens."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol, get_args, runtime_checkable

from wordspan.core.columns import Column
from wordspan.core.errors import DataError, check_choice, show
from wordspan.core.kinds import IDS, TOKENS
from wordspan.core.plan import ColumnPath, Cut, Plan, Request, on_one
from wordspan.core.rows import Cell, as_text, name_of
from wordspan.core.strings import Coded, Found, Ints, Mask, Texts
from wordspan.core.support.forking import cached_property
from wordspan.core.support.lazy import np
from wordspan.core.tokenizer import cut_column, cutting_plan
from wordspan.core.transform import Transform
from wordspan.io.decoding import SURROGATE
from wordspan.tokenizers.subwords.model_settings import lacks_prefix_space, token_in_role
from wordspan.tokenizers.subwords.steps import Settings
from wordspan.transforms.vocabulary import Vocab

if TYPE_CHECKING:
    from wordspan.tokenizers.subwords.added import AddedToken

OutType = Literal["string", "int"]
SpecialTokens = Literal["match", "text"]


class Pieces(NamedTuple):
    """One text's ids, and their spans in characters, before a post-processor trims them."""

    ids: list[int]
    starts: list[int]
    ends: list[int]


class Facts(NamedTuple):
    """What a model's file says beside how to cut text."""

    vocab: Vocab  # with the added tokens
    added: Mapping[int, AddedToken]
    post_processor: Settings | None = None
    decoder: Settings | None = None
    padding: Settings | None = None
    truncation: Settings | None = None
    settings: Settings = MappingProxyType({})  # as ``read_settings`` gives them
    lacks_prefix_space: bool = False
    aliases: Mapping[str, int] = MappingProxyType({})  # further spellings of added tokens

    @staticmethod
    def of(vocab: Vocab, added: Mapping[int, AddedToken], content: Settings) -> Facts:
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

    redoes = ""  # as in ``ColumnPath``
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
        """Without ``kernels``, this is the definition."""
        raise NotImplementedError

    def ids(self, text: str, kernels: bool) -> list[int]:
        return self.pieces(text, kernels).ids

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


@runtime_checkable
class HasEncoder(Protocol):
    """``HuggingFaceTokenizer``, ``TiktokenTokenizer``, and BERT from ``from_pretrained``."""

    @property
    def __wordspan_encoder__(self) -> Encoder: ...


def checked_text(text: str, step: object) -> str:
    if not text.isascii() and (found := SURROGATE.search(text)):
        raise DataError(
            f"{show(text)} holds the lone surrogate U+{ord(found[0]):04X}, which "
            f"{name_of(step)} cannot take. Repair or drop the row."
        )
    return text


def encoding_plan(
    step: Transform, request: Request, encoder: Encoder, *, gives_ids: bool, is_strict: bool = True
) -> Plan:
    """``is_strict`` says whether a lone surrogate is refused."""
    from wordspan.tokenizers.subwords.trimming import trimmers_of

    trimmers = trimmers_of(encoder)

    def named(ids: list[int]) -> list[int] | list[str]:
        return ids if gives_ids else list(map(encoder.token_of.__getitem__, ids))

    def tokens(text: str) -> list[int] | list[str]:
        return named(encoder.ids(checked_text(text, step) if is_strict else text, request.kernels))

    def cut(text: str) -> Cut:
        pieces = encoder.pieces(checked_text(text, step) if is_strict else text, request.kernels)
        for trimmer in trimmers:
            pieces = trimmer.row(pieces, text)
        return Cut(named(pieces.ids), pieces.starts, pieces.ends)

    def run(column: Column) -> Column:
        from wordspan.transforms.support.splicing import packed

        column = packed(column)
        found, redo = encoder.column(column.strings.packed(), located=column.spans is not None)
        for trimmer in trimmers if column.spans else ():
            found = trimmer.column(found, column.strings)
        if gives_ids:
            return cut_column(column, found, found.labels, redo=redo)
        codes = encoder.positions(found.labels)
        names = Coded(
            encoder.packed_tokens, codes, None if encoder.respelt else encoder.facts.vocab._table
        )
        return cut_column(column, found, names, redo=redo)

    path = ColumnPath(on_one(run), encoder.describe, encoder.redoes)
    output = IDS if gives_ids else TOKENS
    plan = cutting_plan(step, request, tokens, cut, path, output=output, are_slices=False)
    return plan if encoder.has_offsets else replace(plan, item=None)


class HasSpecialIds:
    """The ids of the tokens that have a role."""

    @cached_property
    def __wordspan_encoder__(self) -> Encoder:
        raise NotImplementedError

    @property
    def pad_id(self) -> int | None:
        """The id of the padding token, or ``None`` if the model has none."""
        return self.__wordspan_encoder__.facts.id_in_role("pad")

    @property
    def bos_id(self) -> int | None:
        """The id of the token that begins a text, or ``None`` if the model has none."""
        return self.__wordspan_encoder__.facts.id_in_role("bos")

    @property
    def eos_id(self) -> int | None:
        """The id of the token that ends a text, or ``None`` if the model has none."""
        return self.__wordspan_encoder__.facts.id_in_role("eos")


class ModelTokenizer(HasSpecialIds, Transform):
    """What ``HuggingFaceTokenizer`` and ``TiktokenTokenizer`` share."""

    out_type: OutType
    special_tokens: SpecialTokens

    def __wordspan_pad_id__(self) -> int | None:
        return self.pad_id

    def __wordspan_check__(self) -> None:
        check_choice("out_type", self.out_type, get_args(OutType))
        check_choice("special_tokens", self.special_tokens, get_args(SpecialTokens))

    @property
    def vocab(self) -> Vocab:
        """The model's tokens and their ids, with the added tokens."""
        return self.__wordspan_encoder__.facts.vocab

    def apply(self, text: str) -> list[Cell]:
        encoder = self.__wordspan_encoder__
        ids = encoder.ids(checked_text(as_text(text, self), self), kernels=False)
        return ids if self.out_type == "int" else [encoder.token_of[number] for number in ids]

    def __wordspan_plan__(self, request: Request) -> Plan:
        gives_ids = self.out_type == "int"
        return encoding_plan(self, request, self.__wordspan_encoder__, gives_ids=gives_ids)

    def __repr__(self) -> str:
        return f"{type(self).__name__}(<{len(self.vocab):,} tokens>, out_type={self.out_type!r})"
