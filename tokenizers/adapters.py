"""Subword models from the files of SentencePiece and of Hugging Face."""

import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from wordspan.core.annotating import Unit
from wordspan.core.errors import (
    DataError,
    InputTypeError,
    OptionError,
    check_choice,
    message_of,
    show,
)
from wordspan.core.kinds import IDS, TOKENS
from wordspan.core.plan import Cut, Plan, Request
from wordspan.core.rows import as_text
from wordspan.core.tokenizer import (
    cutting_plan,
    python_path,
)
from wordspan.core.transform import Transform, WithOffsets
from wordspan.core.values import set_options
from wordspan.files.storage import streams
from wordspan.files.storage.paths import StrPath, path_text
from wordspan.tokenizers.hub import import_extra, read_tokenizer_json
from wordspan.tokenizers.subwords.encoders import (
    Encoder,
    ModelTokenizer,
    OutType,
    SpecialTokens,
    checked_text,
)


@dataclass(frozen=True, repr=False)
class SentencePieceTokenizer(Transform):
    """The pieces or the ids of a SentencePiece model: a ``.model`` file, or its bytes.

    Args:
        model: The file or its bytes. The transform holds the model itself.
        out_type: ``"string"`` for pieces, or ``"int"`` for ``int32`` ids.

    Returns:
        A transform from a text to a list, with offsets. It needs the extra ``sentencepiece``.

    Example:
        >>> SentencePieceTokenizer("spiece.model")("Tides turn")  # doctest: +SKIP
        ['▁T', 'ides', '▁turn']
    """

    model: StrPath | bytes
    out_type: OutType = "string"

    def __post_init__(self) -> None:
        check_choice("out_type", self.out_type, ("string", "int"))
        name = "model"
        if isinstance(self.model, str | os.PathLike):
            set_options(self, model=streams.read_bytes(name := path_text(self.model)))
        elif not isinstance(self.model, bytes):
            raise InputTypeError(f"model is {show(self.model)}; pass a .model file or its bytes.")
        try:
            self.__processor  # noqa: B018 (a bad model fails here, not on the first row)
        except (RuntimeError, ValueError, OSError) as error:
            raise DataError(
                f"{name} is not a SentencePiece model. Pass the .model file that training wrote."
            ) from error

    @cached_property
    def __processor(self) -> Any:
        library = import_extra("sentencepiece", "sentencepiece", "SentencePieceTokenizer")
        processor = library.SentencePieceProcessor()
        processor.LoadFromSerializedProto(self.model)
        return processor

    def apply(self, text: str) -> list[Any]:
        out_type = int if self.out_type == "int" else str
        return list(
            self.__processor.encode(checked_text(as_text(text, self), self), out_type=out_type)
        )

    def __spans(self, text: str) -> list[tuple[int, int]]:
        try:
            return list(self.__processor.encode(text, out_type="offset_mapping")["offsets"])
        except (RuntimeError, ValueError):  # older releases have only the form that it replaced
            pieces = self.__processor.encode(text, out_type="immutable_proto").pieces
            return [(piece.begin, piece.end) for piece in pieces]

    def __wordspan_plan__(self, request: Request) -> Plan:
        def cut(text: str) -> Cut:
            pieces, found = self.apply(text), self.__spans(text)
            return Cut(pieces, [start for start, _ in found], [end for _, end in found])

        output, how = IDS if self.out_type == "int" else TOKENS, "the sentencepiece library"
        path = python_path(self.apply, cut, f"{how}, row by row", output.item or "string")
        return cutting_plan(self, request, self.apply, cut, path, output=output, are_slices=False)

    def __repr__(self) -> str:
        pieces = self.__processor.get_piece_size()
        return f"SentencePieceTokenizer(<{pieces:,} pieces>, out_type={self.out_type!r})"


@dataclass(frozen=True, repr=False)
class HuggingFaceTokenizer(ModelTokenizer):
    """The tokens or the ids of a ``tokenizer.json``, with no special tokens, padding or cut.

    BPE, Unigram and BERT's models run on our kernels. Any other file needs the extra
    ``huggingface``, as a hub name does, and ``explain()`` says why.

    Args:
        name_or_path: A hub name, a folder, the file or its text. The transform holds the text.
        out_type: ``"string"`` for pieces, or ``"int"`` for ``int32`` ids.
        special_tokens: With ``"match"``, a special token's spelling in the input gives that token.
            With ``"text"`` it is ordinary text, so that a document cannot forge one.

    Returns:
        A transform from a text to a list, with offsets. Its ``vocab`` is a ``Vocab``.

    Example:
        >>> HuggingFaceTokenizer("openai-community/gpt2")("Tides turn")  # doctest: +SKIP
        ['T', 'ides', 'Ġturn']
    """

    name_or_path: StrPath
    out_type: OutType = "string"
    special_tokens: SpecialTokens = field(default="match", kw_only=True)

    def __post_init__(self) -> None:
        self.__wordspan_check__()
        given = self.name_or_path
        if not (isinstance(given, str) and given.lstrip().startswith("{")):
            set_options(self, name_or_path=read_tokenizer_json(given))
        try:
            self.__wordspan_encoder__  # noqa: B018 (a bad model fails here, not on the first row)
        except (
            ValueError,
            LookupError,
            TypeError,
            AttributeError,
            OverflowError,
            RecursionError,
        ) as error:
            fault = f"it has no {error}" if isinstance(error, KeyError) else message_of(error)
            raise DataError(
                f"wordspan cannot load {show(os.fspath(given), 200)}: "
                + fault.rstrip(".")
                + ". Pass a whole tokenizer.json."
            ) from error

    @cached_property
    def __wordspan_encoder__(self) -> Encoder:
        from wordspan.tokenizers.subwords.tokenizer_json import (
            encoder_from_json,
        )  # SentencePiece needs none

        return encoder_from_json(str(self.name_or_path), self.special_tokens == "text")

    def with_offsets(self, unit: Unit = "char") -> WithOffsets:
        if not self.__wordspan_encoder__.has_offsets:
            raise OptionError(
                f"this file runs on {self.__wordspan_encoder__.describe()}, and that release gives "
                'no offsets. Run pip install "tokenizers<1".'
            )
        return super().with_offsets(unit)
