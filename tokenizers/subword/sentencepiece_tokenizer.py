"""``SentencePieceTokenizer``, which runs on that library."""

import os
from dataclasses import dataclass
from typing import Any

from wordspan.columns.kinds import IDS, TOKENS
from wordspan.core.base_transform import Transform
from wordspan.core.errors import (
    DataError,
    InputTypeError,
    check_choice,
    show,
)
from wordspan.core.forking import cached_property
from wordspan.core.imports import import_extra
from wordspan.core.plan import Cut, Plan, Request
from wordspan.core.rows import as_text
from wordspan.core.tokenizer import (
    cutting_plan,
    python_path,
)
from wordspan.core.values import set_options
from wordspan.io import streams
from wordspan.io.paths import StrPath, path_text
from wordspan.tokenizers.subword.model_tokenizer import OutType, checked_text


@dataclass(frozen=True, repr=False)
class SentencePieceTokenizer(Transform):
    """The pieces or the ids of a SentencePiece model: a ``.model`` file, or its bytes.

    Args:
        model: The file or its bytes. The transform holds the model itself.
        out_type: ``"string"`` for pieces, or ``"int"`` for ``int32`` ids.

    Returns:
        A transform from a text to a list, with offsets. It needs the extra ``sentencepiece``.

    Example:
        >>> import wordspan as ws
        >>> ws.SentencePieceTokenizer("spiece.model")("Tides turn")  # doctest: +SKIP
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

    def __wordspan_highest_id__(self) -> int:
        return int(self.__processor.get_piece_size()) - 1

    def __wordspan_pad_id__(self) -> int | None:
        return None if (number := self.__processor.pad_id()) < 0 else int(number)

    @property
    def eos_id(self) -> int | None:
        """The id of the token that ends a text, or ``None`` if the model has none."""
        return None if (number := self.__processor.eos_id()) < 0 else int(number)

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
