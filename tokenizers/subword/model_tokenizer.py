"""What the tokenizers of models share: their plan, and the ids of their special tokens."""

from __future__ import annotations

from dataclasses import replace
from typing import Literal, NamedTuple, Protocol, get_args, runtime_checkable

from wordspan.columns.kinds import IDS, TOKENS
from wordspan.columns.lists import Column
from wordspan.columns.strings import Coded
from wordspan.core.base_transform import Transform
from wordspan.core.errors import DataError, check_choice, show
from wordspan.core.forking import cached_property
from wordspan.core.plan import ColumnPath, Cut, Plan, Request, on_one
from wordspan.core.rows import Cell, as_text, name_of
from wordspan.core.tokenizer import cut_column, cutting_plan
from wordspan.io.decoding import SURROGATE
from wordspan.tokenizers.subword.encoder import Encoder, IdsOf
from wordspan.transforms.vocab.vocabulary import Vocab

OutType = Literal["string", "int"]
SpecialTokens = Literal["match", "text"]


class Library(NamedTuple):
    """What ``wordspan verify`` compares a model's ids with."""

    name: str
    ids_of: IdsOf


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
    from wordspan.tokenizers.subword.trimming import trimmers_of

    trimmers = trimmers_of(encoder)

    def named(ids: list[int]) -> list[int] | list[str]:
        return ids if gives_ids else list(map(encoder.token_of.__getitem__, ids))

    def checked_ids(text: str) -> list[int]:
        return encoder.ids(checked_text(text, step) if is_strict else text, request.kernels)

    ids_of = encoder.quicker(checked_ids) if request.kernels else checked_ids

    def tokens(text: str) -> list[int] | list[str]:
        return named(ids_of(text))

    def cut(text: str) -> Cut:
        pieces = encoder.pieces(checked_text(text, step) if is_strict else text, request.kernels)
        for trimmer in trimmers:
            pieces = trimmer.row(pieces, text)
        return Cut(named(pieces.ids), pieces.starts, pieces.ends)

    def run(column: Column) -> Column:
        from wordspan.columns.edits import packed

        column = packed(column)
        found, fallback = encoder.column(column.strings.packed(), located=column.spans is not None)
        for trimmer in trimmers if column.spans else ():
            found = trimmer.column(found, column.strings)
        if gives_ids:
            return cut_column(column, found, found.labels, fallback=fallback)
        codes = encoder.positions(found.labels)
        names = Coded(
            encoder.packed_tokens, codes, None if encoder.respelt else encoder.facts.vocab._table
        )
        return cut_column(column, found, names, fallback=fallback)

    path = ColumnPath(on_one(run), encoder.describe, encoder.fallback_for)
    output = IDS if gives_ids else TOKENS
    row = ids_of if gives_ids else tokens
    plan = cutting_plan(step, request, row, cut, path, output=output, are_slices=False)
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

    def __wordspan_highest_id__(self) -> int:
        return self.vocab._highest_id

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
