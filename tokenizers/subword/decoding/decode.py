"""From a model's ids back to text."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, NamedTuple

from wordspan.columns.items import Item, covering
from wordspan.columns.kinds import Kind
from wordspan.columns.lists import Column
from wordspan.columns.strings import Texts
from wordspan.core.base_transform import Transform
from wordspan.core.errors import InputTypeError, UnknownTokenError, check_flag, option, show
from wordspan.core.forking import cached_property
from wordspan.core.imports import import_extra
from wordspan.core.plan import ColumnPath, Mismatch, Plan, Request, innermost, kernel, on_one
from wordspan.core.rows import Cell, to_plain
from wordspan.tokenizers.subword.bert.tokenizer import BertTokenizer
from wordspan.tokenizers.subword.byte_level import spelt
from wordspan.tokenizers.subword.decoding.decoders import decoders_from, library_decoder
from wordspan.tokenizers.subword.decoding.tables import DecodingTables, Recipe
from wordspan.tokenizers.subword.encoder import Encoder
from wordspan.tokenizers.subword.model_tokenizer import HasEncoder
from wordspan.tokenizers.subword.sentencepiece_tokenizer import SentencePieceTokenizer
from wordspan.tokenizers.subword.steps import Settings, Uncovered
from wordspan.transforms.sequences.plans import ARRAYS, on_lists

_BERT_SPECIALS = ("[CLS]", "[SEP]", "[PAD]", "[MASK]", "[UNK]")
_IGNORED_LABEL = -100  # what PyTorch's losses leave out


class _Decoding(NamedTuple):
    ids: Collection[int]  # all that the vocabulary has
    skipped: Collection[int]
    text: Callable[[list[int]], str]  # of ids that are known, and not skipped
    tables: DecodingTables | str  # or what runs in their place, and why


def _by_decoder(
    token_of: Mapping[int, str], skipped: Collection[int], settings: Settings | None
) -> _Decoding:
    tables: DecodingTables | str
    try:
        chain = decoders_from(settings)
    except Uncovered as part:
        chain = [library_decoder(settings, str(part))]
        tables = f"the tokenizers library, row by row (because of {part})"
    else:
        tables = "Python, row by row (its decoder edits tokens after it has joined some)"
        if recipe := Recipe.of(chain):
            tables = DecodingTables(recipe, token_of, skipped)

    def text(ids: list[int]) -> str:
        tokens = list(map(token_of.__getitem__, ids))
        for decoder in chain:
            tokens = decoder(tokens)
        return "".join(tokens)

    return _Decoding(token_of, skipped, text, tables)


def _of_encoder(encoder: Encoder, skips: bool) -> _Decoding:
    token_of, added, settings = encoder.token_of, encoder.facts.added, encoder.facts.decoder
    # Hugging Face knows a special token by its text, so one that is normalized may stay.
    skipped = {n for n, t in added.items() if skips and t.special and token_of[n] == t.content}
    # In a rank file's added token, é is that letter, and not the byte that é spells elsewhere.
    if isinstance(settings, Mapping) and settings.get("literal_added_tokens"):
        token_of = token_of | {n: spelt(token.content.encode()) for n, token in added.items()}
    return _by_decoder(token_of, skipped, settings)


def _of_bert(bert: BertTokenizer, skips: bool) -> _Decoding:
    ids = bert.vocab.vocab()
    skipped = {ids[t] for t in (*_BERT_SPECIALS, bert.unknown_token) if skips and t in ids}
    settings = {"type": "WordPiece", "prefix": bert.suffix_indicator, "cleanup": True}
    return _by_decoder({number: token for token, number in ids.items()}, skipped, settings)


def processor_of(tokenizer: SentencePieceTokenizer) -> Any:
    library = import_extra("sentencepiece", "sentencepiece", "SentencePieceTokenizer")
    return library.SentencePieceProcessor(model_proto=tokenizer.model)


def _of_sentencepiece(tokenizer: SentencePieceTokenizer, skips: bool) -> _Decoding:
    processor = processor_of(tokenizer)
    return _Decoding(
        range(processor.get_piece_size()),
        {processor.unk_id()} if skips else (),  # the library never writes a control token
        lambda ids: str(processor.decode(ids)) if ids else "",
        "the sentencepiece library, row by row",
    )


@dataclass(frozen=True)
class Decode(Transform):
    """A list of a model's ids as text, as that model's decoder gives it.

    Bytes that are not UTF-8, as where a row ends inside a character, become U+FFFD. An id that the
    vocabulary lacks is an error.

    Args:
        tokenizer: A ``HuggingFaceTokenizer``, ``TiktokenTokenizer``, ``BertTokenizer`` or
            ``SentencePieceTokenizer``, with either ``out_type``.
        skip_special_tokens: Leave out tokens such as ``[CLS]``, padding and the unknown token.
            SentencePiece leaves its control tokens out in any case.

    Returns:
        A transform of a list of ids of any integer type, or of each innermost list.

    Example:
        >>> import wordspan as ws
        >>> bert = ws.BertTokenizer(ws.Vocab.from_list(["[CLS]", "tide", "##s", "!"]))
        >>> ws.Decode(bert, skip_special_tokens=True)([0, 1, 2, 3])
        'tides!'
    """

    tokenizer: Transform
    _: KW_ONLY
    skip_special_tokens: bool = False

    def __post_init__(self) -> None:
        check_flag("skip_special_tokens", self.skip_special_tokens)
        self.__decoding  # noqa: B018 (a wrong tokenizer fails here, not on the first row)

    @cached_property
    def __decoding(self) -> _Decoding:
        tokenizer, skips = self.tokenizer, self.skip_special_tokens
        if isinstance(tokenizer, Transform) and isinstance(tokenizer, HasEncoder):
            return _of_encoder(tokenizer.__wordspan_encoder__, skips)
        if isinstance(tokenizer, BertTokenizer):
            return _of_bert(tokenizer, skips)
        if isinstance(tokenizer, SentencePieceTokenizer):
            return _of_sentencepiece(tokenizer, skips)
        raise InputTypeError(
            option("tokenizer") + f" is {show(tokenizer)}; pass a HuggingFaceTokenizer, "
            "TiktokenTokenizer, BertTokenizer or SentencePieceTokenizer, with no steps around it. "
            "For the ids of a Lookup, use its vocab.ids_to_tokens."
        )

    def apply(self, ids: list[int]) -> str:
        text: str = on_lists(self.__text)(ids)
        return text

    def __text(self, row: Cell) -> str:
        decoding, ids = self.__decoding, _as_ids(row)
        if not all(map(decoding.ids.__contains__, ids)):
            raise _unknown_id(ids, decoding.ids)
        return decoding.text([n for n in ids if n not in decoding.skipped])

    def __wordspan_plan__(self, request: Request) -> Plan:
        kind, tables = request.expect("int", 1), self.__decoding.tables
        if kind.levels[-1] == "vector":
            raise Mismatch("takes ids, not a vector for each. Put it before the vectors are made.")

        def item(ids: Item) -> Item:
            text = self.__text([number.value for number in ids.value])
            return Item(text, covering([number.span for number in ids.value]))

        def column(ids: Column) -> Column:
            extent = Column(ids.lists).extent()
            if isinstance(tables, str):
                from wordspan.columns.python_lists import ListMaker  # it imports NumPy and pyarrow

                rows = ListMaker().rows_of(ids)
                return Column(Texts.pack(list(map(self.__text, rows))), extent)
            texts, fallback = tables.texts(ids.lists)
            return Column(texts, extent, fallback=fallback)

        if isinstance(tables, str):
            path = ColumnPath(on_one(column), lambda: tables, is_compiled=False)
        else:
            path = replace(kernel(ARRAYS, column), fallback_for=tables.fallback_for)
        output = Kind("string", kind.levels[:-1], kind.is_open)
        return innermost(kind, 1, output, on_lists(self.__text, kind.depth), item, path)


def _as_ids(row: Cell) -> list[int]:
    if not isinstance(row, list | tuple):
        fix = "Put it in a list." if type(row) is int else "Pass a list, or a NumPy array."
        raise InputTypeError(
            f"Decode takes a list of ids, not the {type(row).__name__} {show(row)}. {fix}"
        )
    if set(map(type, row)) <= {int}:
        return list(row)
    ids = list(map(to_plain, row))
    for place, number in enumerate(ids):
        if type(number) is not int:
            fix = "Turn tokens into ids first." if isinstance(number, str) else ""
            raise InputTypeError(
                f"Decode got {show(number)} at position {place}, which is not an id. "
                + (fix or "Remove it, or convert the row to whole numbers.")
            )
    return ids


def _unknown_id(ids: list[int], known: Collection[int]) -> UnknownTokenError:
    place, number = next((place, n) for place, n in enumerate(ids) if n not in known)
    fix = "Decode with the tokenizer that made the ids, or remove this one first."
    if number < 0:
        role = "a label that the loss ignores" if number == _IGNORED_LABEL else "padding"
        fix = f"If it marks {role}, remove it first, as in [n for n in ids if n >= 0]."
    return UnknownTokenError(
        f"the id {number} at position {place} is not in the vocabulary, whose largest id is "
        f"{max(known, default=None)}. {fix}"
    )
