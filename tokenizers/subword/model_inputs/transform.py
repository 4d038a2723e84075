"""From one text or two to what a model takes."""

from __future__ import annotations

from dataclasses import KW_ONLY, dataclass
from functools import cache
from typing import Literal, get_args

from wordspan.columns.kinds import UNKNOWN, Kind, plain_lists
from wordspan.columns.lists import Columns
from wordspan.core.base_transform import Transform, WithOffsets
from wordspan.core.errors import (
    InputTypeError,
    OptionError,
    check_choice,
    check_count,
    check_flag,
    keyword,
    option,
    show,
)
from wordspan.core.forking import cached_property
from wordspan.core.limits import MAX_ROW_ITEMS
from wordspan.core.offsets import Unit
from wordspan.core.plan import ColumnPath, Mismatch, Plan, Request
from wordspan.core.rows import Cell, name_of
from wordspan.core.type_hints import SeveralOutputs
from wordspan.core.values import set_options
from wordspan.tokenizers.subword.encoder import Encoder
from wordspan.tokenizers.subword.model_inputs.row_inputs import row_inputs
from wordspan.tokenizers.subword.model_inputs.templates import (
    Layout,
    PadSettings,
    Side,
    Slot,
    output_names,
    padding_id,
    padding_of,
    side_of,
    special_count,
    template_of,
)
from wordspan.tokenizers.subword.model_inputs.windows import Strategy, Windowing
from wordspan.tokenizers.subword.trimming import trimmers_of


@dataclass(frozen=True)
class ModelInputs(SeveralOutputs, Transform):
    """One text or two as a model takes them, with the special tokens of the tokenizer's file.

    Args:
        tokenizer: A ``HuggingFaceTokenizer``, a ``TiktokenTokenizer``, or what
            ``BertTokenizer.from_pretrained`` gives.
        max_length: The most tokens in a row or a window, special ones included.
        truncation: Which text is cut if a row is too long: ``"longest_first"``,
            ``"only_first"`` or ``"only_second"``. With False or None, such a row is an error.
        overlap: If given, nothing is cut off. Each output is a list of windows, and neighbours
            share this many tokens. Hugging Face calls it ``stride``.
        pad: Whether to fill each row or window up to ``max_length``.
        words: Whether each text comes as a list of words. A byte-level model gets a space before
            each, unless the tokenizer has ``add_prefix_space=False``.
        padding_side: ``"left"`` or ``"right"``. ``None`` follows the model.
        truncation_side: The end that is cut off: ``"left"`` or ``"right"``. ``None`` follows the
            model.

    Returns:
        A transform that gives ``(input_ids, token_type_ids, attention_mask)`` as ``int32``.
        ``words`` adds ``word_ids``, and ``with_offsets()`` adds ``starts``, ``ends`` and
        ``sequence_ids``. Special tokens and padding have the span (0, 0), and -1 for their word
        and their sequence.

    Example:
        >>> import wordspan as ws
        >>> bert = ws.HuggingFaceTokenizer("google-bert/bert-base-uncased")  # doctest: +SKIP
        >>> ws.ModelInputs(bert, max_length=6, pad=True)("Why", "So")  # doctest: +SKIP
        ([101, 2339, 102, 2061, 102, 0], [0, 0, 0, 1, 1, 0], [1, 1, 1, 1, 1, 0])
    """

    tokenizer: Transform
    _: KW_ONLY
    max_length: int | None = None
    truncation: Strategy | Literal[False] | None = "longest_first"
    overlap: int | None = None
    pad: bool = False
    words: bool = False
    padding_side: Side | None = None
    truncation_side: Side | None = None

    def __post_init__(self) -> None:
        specials = special_count(template_of(_encoder_of(self.tokenizer).facts, 1))
        check_choice("truncation", self.truncation, (*get_args(Strategy), False, None))
        set_options(self, truncation=self.truncation or False)
        check_flag("pad", self.pad)
        check_flag("words", self.words)
        for name in ("padding_side", "truncation_side"):
            check_choice(name, getattr(self, name), (*get_args(Side), None))
        if self.max_length is not None:
            length = check_count("max_length", self.max_length, max(specials, 1), MAX_ROW_ITEMS)
            set_options(self, max_length=length)
        elif self.pad or self.overlap is not None:
            raise OptionError(
                option("pad" if self.pad else "overlap")
                + " needs a length. Pass the model's, such as "
                + keyword("max_length", 512)
                + "."
            )
        if self.max_length and self.overlap is not None:
            self.__check_overlap(self.max_length - specials)
        self.__padding  # noqa: B018 (its error comes here, not on the first row)

    def __check_overlap(self, room: int) -> None:
        set_options(self, overlap=(overlap := check_count("overlap", self.overlap, 0)))
        if not self.truncation:
            raise OptionError(
                option("overlap")
                + " cuts a long row into windows, but truncation is off. Leave it out, or pass "
                + keyword("truncation", "longest_first")
                + "."
            )
        if overlap >= room:
            raise OptionError(
                option("overlap") + f" is {show(overlap)}, but must be less than the {room} tokens "
                "of text that a window holds. Pass a larger " + option("max_length") + "."
            )

    @cached_property
    def __padding(self) -> PadSettings | None:
        facts = _encoder_of(self.tokenizer).facts
        return padding_of(facts, self.padding_side) if self.pad else None

    @cached_property
    def __encoder(self) -> Encoder:
        for_words = getattr(self.tokenizer, "__wordspan_for_words__", None)
        return _encoder_of(for_words() if self.words and for_words else self.tokenizer)

    @property
    def __wordspan_outputs__(self) -> list[str]:
        return output_names(self.words, None)

    def __wordspan_highest_id__(self) -> int:
        return _encoder_of(self.tokenizer).facts.vocab._highest_id

    def __wordspan_pad_id__(self) -> int | None:
        return padding_id(_encoder_of(self.tokenizer).facts)

    def apply(self, *texts: Cell) -> tuple[Cell, ...]:
        return tuple(self.__wordspan_inputs__(Request((UNKNOWN,), False), None).row(*texts))

    def with_offsets(self, unit: Unit = "char") -> WithOffsets:
        """A transform that gives ``starts``, ``ends`` and ``sequence_ids`` as well.

        Args:
            unit: Whether positions count characters or bytes of UTF-8.

        Returns:
            A transform whose spans index the text that ``sequence_ids`` names, 0 or 1. With
            ``words``, they index the word that ``word_ids`` names.

        Example:
            >>> import wordspan as ws
            >>> ws.ModelInputs(bert).with_offsets()("Why", "So")[3:]  # doctest: +SKIP
            ([0, 0, 0, 0, 0], [0, 3, 0, 2, 0], [-1, 0, -1, 1, -1])
        """
        return ModelInputsWithOffsets(self, unit)

    def __wordspan_plan__(self, request: Request) -> Plan:
        return self.__wordspan_inputs__(request, None)

    def __wordspan_inputs__(self, request: Request, unit: Unit | None) -> Plan:
        """The plan, with offsets if there is a ``unit``."""
        _check_count_of_texts(len(request.inputs))
        for kind in request.inputs:
            self.__check_kind(kind)
        encoder = self.__encoder
        trimmers = trimmers_of(encoder)
        side = self.truncation_side or side_of(encoder.facts, "truncation")

        # A function before this step may give two texts where one was planned for.
        @cache
        def layout(texts: int) -> Layout:
            _check_count_of_texts(texts)
            template = template_of(encoder.facts, texts)
            is_swapped = next(part.text for part in template if isinstance(part, Slot)) == 1
            options = self.max_length, self.truncation or None, self.overlap
            windowing = Windowing(*options, special_count(template), is_swapped, side == "left")
            return Layout(encoder, trimmers, template, windowing, self.__padding, self.words, unit)

        def row(*texts: Cell) -> tuple[Cell, ...]:
            return row_inputs(layout(len(texts)), texts, request.kernels)

        def run(columns: Columns) -> Columns:
            from wordspan.tokenizers.subword.model_inputs.column_inputs import column_inputs

            return column_inputs(layout(len(columns)), columns)

        levels = plain_lists(1 if self.overlap is None else 2)
        outputs = tuple(
            Kind("int64" if name in ("starts", "ends") else "int32", levels)
            for name in output_names(self.words, unit)
        )
        path = ColumnPath(
            run, lambda: f"{encoder.describe()}, then whole arrays", encoder.fallback_for
        )
        return Plan(outputs, row, path)

    def __check_kind(self, kind: Kind) -> None:
        if kind.tagged:
            raise Mismatch("takes no tags. Leave with_tags() out.")
        if kind.depth and not self.words:
            raise Mismatch("takes a text. For a list of words, pass words=True.")
        Request((kind,), kernels=False).expect("string", int(self.words), deeper=False)


@dataclass(frozen=True)
class ModelInputsWithOffsets(WithOffsets):
    """What ``ModelInputs.with_offsets(unit)`` gives."""

    transform: ModelInputs

    def __post_init__(self) -> None:
        check_choice("unit", self.unit, get_args(Unit))
        if not (encoder := _encoder_of(self.transform.tokenizer)).has_offsets:
            raise OptionError(
                f"this file runs on {encoder.describe()}, and that release gives no offsets. "
                'Run pip install "tokenizers<1".'
            )

    @property
    def __wordspan_outputs__(self) -> list[str]:
        return output_names(self.transform.words, self.unit)

    def apply(self, *texts: Cell) -> Cell:
        return self.transform.__wordspan_inputs__(Request((UNKNOWN,), False), self.unit).row(*texts)

    def __wordspan_plan__(self, request: Request) -> Plan:
        return self.transform.__wordspan_inputs__(request, self.unit)


def _encoder_of(tokenizer: object) -> Encoder:
    encoder = getattr(tokenizer, "__wordspan_encoder__", None)
    if not isinstance(encoder, Encoder):
        given = f"this {name_of(tokenizer)}" if callable(tokenizer) else show(tokenizer)
        raise InputTypeError(
            f"ModelInputs needs a model's file, which names its special tokens, and {given} has "
            "none. Pass HuggingFaceTokenizer(name_or_path), with a hub name, a model's folder or "
            "a tokenizer.json; or BertTokenizer.from_pretrained(...), or a TiktokenTokenizer."
        )
    return encoder


def _check_count_of_texts(count: int) -> None:
    if count not in (1, 2):
        raise InputTypeError(
            f"ModelInputs takes one text or two, but got {count} inputs. "
            "For many rows, use .batch(texts) or .batch(firsts, seconds)."
        )
