"""Subword models, run by the libraries that own them."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from wordspan.core.annotating import Unit
from wordspan.core.errors import DataError, InputTypeError, OptionError, check_choice, show
from wordspan.core.kinds import IDS, TOKENS
from wordspan.core.plan import Cut, Plan, Request
from wordspan.core.rows import Cell, as_text
from wordspan.core.strings import (
    Span,
)
from wordspan.core.tokenizer import (
    cutting_plan,
    python_path,
)
from wordspan.core.transform import Transform, WithOffsets
from wordspan.core.values import set_options
from wordspan.files import streams
from wordspan.files.decoding import SURROGATE
from wordspan.files.paths import StrPath, path_text
from wordspan.tokenizers.hub import import_extra, read_tokenizer_json

OutType = Literal["string", "int"]


def _checked_text(value: Cell, adapter: Transform) -> str:
    text = as_text(value, adapter)
    if found := SURROGATE.search(text):
        raise DataError(
            f"{show(text)} holds the lone surrogate U+{ord(found[0]):04X}, which "
            f"{type(adapter).__name__} cannot take. Repair or drop the row."
        )
    return text


def _adapter_plan(
    adapter: "SentencePieceTokenizer | HuggingFaceTokenizer",
    request: Request,
    spans: Callable[[str], list[Span]],
    how: str,
) -> Plan:
    def cut(text: str) -> Cut:
        pieces, found = adapter.apply(text), spans(text)
        return Cut(pieces, [start for start, _ in found], [end for _, end in found])

    output = IDS if adapter.out_type == "int" else TOKENS
    path = python_path(adapter.apply, cut, how, output.item or "string")
    return cutting_plan(adapter, request, adapter.apply, cut, path, output=output, are_slices=False)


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
            with streams.open_source(name := path_text(self.model)) as source:
                set_options(
                    self, model=b"".join(iter(lambda: source.read(streams.BATCH_BYTES), b""))
                )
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
        return list(self.__processor.encode(_checked_text(text, self), out_type=out_type))

    def __spans(self, text: str) -> list[tuple[int, int]]:
        try:
            return list(self.__processor.encode(text, out_type="offset_mapping")["offsets"])
        except (RuntimeError, ValueError):  # older releases have only the form that it replaced
            pieces = self.__processor.encode(text, out_type="immutable_proto").pieces
            return [(piece.begin, piece.end) for piece in pieces]

    def __wordspan_plan__(self, request: Request) -> Plan:
        return _adapter_plan(self, request, self.__spans, "the sentencepiece library, row by row")

    def __repr__(self) -> str:
        pieces = self.__processor.get_piece_size()
        return f"SentencePieceTokenizer(<{pieces:,} pieces>, out_type={self.out_type!r})"


@dataclass(frozen=True, repr=False)
class HuggingFaceTokenizer(Transform):
    """The tokens or the ids of a ``tokenizer.json``, with no special tokens, padding or cut.

    Args:
        name_or_path: A hub name, a folder, the file or its text. The transform holds the text.
        out_type: ``"string"`` for pieces, or ``"int"`` for ``int32`` ids.

    Returns:
        A transform from a text to a list, with offsets. It needs the extra ``huggingface``.

    Example:
        >>> HuggingFaceTokenizer("openai-community/gpt2")("Tides turn")  # doctest: +SKIP
        ['T', 'ides', 'Ġturn']
    """

    name_or_path: StrPath
    out_type: OutType = "string"

    def __post_init__(self) -> None:
        check_choice("out_type", self.out_type, ("string", "int"))
        library, given = self.__library, self.name_or_path
        if not (isinstance(given, str) and given.lstrip().startswith("{")):
            set_options(self, name_or_path=read_tokenizer_json(given))
        try:
            self.__encoder  # noqa: B018 (a bad model fails here, not on the first row)
        except Exception as error:  # 0.2x raises plain Exception
            raise DataError(
                f"tokenizers {library.__version__} cannot load {show(os.fspath(given), 200)} "
                f"({error}). Pass a whole tokenizer.json, or upgrade that library."
            ) from error

    @property
    def __library(self) -> Any:
        return import_extra("tokenizers", "huggingface", "HuggingFaceTokenizer")

    @cached_property
    def __encoder(self) -> Any:
        content = json.loads(str(self.name_or_path))
        content.update(padding=None, truncation=None)
        if content["model"].get("dropout"):  # it would give other tokens on each call
            content["model"]["dropout"] = None
        tokenizer = self.__library.Tokenizer.from_str(json.dumps(content))
        return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer

    @property
    def __tracks(self) -> bool:
        return hasattr(self.__library.Encoding, "offsets")

    def with_offsets(self, unit: Unit = "char") -> WithOffsets:
        if not self.__tracks:
            raise OptionError(
                f"tokenizers {self.__library.__version__} gives no offsets. Run pip install "
                '"tokenizers<1", or use BertTokenizer.from_pretrained for a BERT model.'
            )
        return super().with_offsets(unit)

    def __encode(self, text: str) -> Any:
        try:
            return self.__encoder.encode(text, add_special_tokens=False)
        except Exception as error:
            raise DataError(
                f"tokenizers cannot encode {show(text)} ({error}). Check the tokenizer.json."
            ) from error

    def apply(self, text: str) -> list[Any]:
        ids = list(self.__encode(_checked_text(text, self)).ids)
        if self.out_type == "int":
            return ids
        # By id and not from Encoding.tokens, which 1.0 lacks, so that all releases agree.
        if hasattr(self.__encoder, "decode_tokens"):
            return list(self.__encoder.decode_tokens(ids))
        return list(map(self.__encoder.id_to_token, ids))

    def __spans(self, text: str) -> list[tuple[int, int]]:
        return list(self.__encode(text).offsets)

    def __wordspan_plan__(self, request: Request) -> Plan:
        how = f"the tokenizers library ({self.__library.__version__}), row by row"
        plan = _adapter_plan(self, request, self.__spans, how)
        return plan if self.__tracks else replace(plan, item=None)

    def __repr__(self) -> str:
        tokens = self.__encoder.get_vocab_size()
        return f"HuggingFaceTokenizer(<{tokens:,} tokens>, out_type={self.out_type!r})"
