"""Subword models, run by the libraries that own them."""

import json
import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

from wordspan.core.errors import DataError, InputTypeError, OptionError, check_choice, show
from wordspan.core.kinds import IDS, TOKENS, Kind, Kinds
from wordspan.core.rows import as_text
from wordspan.core.tracing import Traced
from wordspan.core.transform import Transform
from wordspan.files import streams
from wordspan.files.decoding import SURROGATE
from wordspan.files.paths import StrPath, path_text
from wordspan.tokenizers.hub import import_extra, read_tokenizer_json


class _Adapter(Transform):
    """Not a ``Tokenizer``, since its pieces are not slices of the text."""

    out_type: str

    _tracks: ClassVar[bool] = True
    _finds_spans: ClassVar[bool] = True

    def _spans(self, text: str) -> list[tuple[int, int]]:
        raise NotImplementedError

    def _text(self, value: Any) -> str:
        text = as_text(value, self)
        if found := SURROGATE.search(text):
            raise DataError(
                f"{show(text)} holds the lone surrogate U+{ord(found[0]):04X}, which "
                f"{type(self).__name__} cannot take. Repair or drop the row."
            )
        return text

    def _trace(self, row: Traced) -> Traced:
        spans = self._spans(self._text(row.value))
        return Traced(self.apply(row.value), [row.source.slice(*span).whole() for span in spans])

    def _outputs(self, *inputs: Kind | None) -> Kinds:
        return (IDS if self.out_type == "int" else TOKENS,)


@dataclass(frozen=True, repr=False)
class SentencePieceTokenizer(_Adapter):
    """The pieces or the ids of a SentencePiece model: a ``.model`` file, or its bytes."""

    model: StrPath | bytes
    out_type: str = "string"

    def __post_init__(self) -> None:
        check_choice("out_type", self.out_type, ("string", "int"))
        name = "model"
        if isinstance(self.model, str | os.PathLike):
            with streams.open_source(name := path_text(self.model)) as source:
                self._set(model=b"".join(iter(lambda: source.read(streams.BATCH_BYTES), b"")))
        elif not isinstance(self.model, bytes):
            raise InputTypeError(f"model is {show(self.model)}; pass a .model file or its bytes.")
        try:
            self._processor  # noqa: B018 (a bad model fails here, not on the first row)
        except (RuntimeError, ValueError, OSError) as error:
            raise DataError(
                f"{name} is not a SentencePiece model. Pass the .model file that training wrote."
            ) from error

    @cached_property
    def _processor(self) -> Any:
        library = import_extra("sentencepiece", "sentencepiece", "SentencePieceTokenizer")
        processor = library.SentencePieceProcessor()
        processor.LoadFromSerializedProto(self.model)
        return processor

    def apply(self, text: str) -> list[Any]:
        out_type = int if self.out_type == "int" else str
        return list(self._processor.encode(self._text(text), out_type=out_type))

    def _spans(self, text: str) -> list[tuple[int, int]]:
        try:
            return list(self._processor.encode(text, out_type="offset_mapping")["offsets"])
        except (RuntimeError, ValueError):  # older releases have only the form that it replaced
            pieces = self._processor.encode(text, out_type="immutable_proto").pieces
            return [(piece.begin, piece.end) for piece in pieces]

    def _path(self) -> str:
        return "the sentencepiece library, row by row"

    def __repr__(self) -> str:
        pieces = self._processor.get_piece_size()
        return f"SentencePieceTokenizer(<{pieces:,} pieces>, out_type={self.out_type!r})"


@dataclass(frozen=True, repr=False)
class HuggingFaceTokenizer(_Adapter):
    """The tokens or the ids of a ``tokenizer.json``, with no special tokens, padding or cut.

    Takes a hub name, a folder, the file or its text, and keeps the text.
    """

    name_or_path: StrPath
    out_type: str = "string"

    def __post_init__(self) -> None:
        check_choice("out_type", self.out_type, ("string", "int"))
        library, given = self._library, self.name_or_path
        if not (isinstance(given, str) and given.lstrip().startswith("{")):
            self._set(name_or_path=read_tokenizer_json(given))
        try:
            self._encoder  # noqa: B018 (a bad model fails here, not on the first row)
        except Exception as error:  # 0.2x raises plain Exception
            raise DataError(
                f"tokenizers {library.__version__} cannot load {show(os.fspath(given), 200)} "
                f"({error}). Pass a whole tokenizer.json, or upgrade that library."
            ) from error

    @property
    def _library(self) -> Any:
        return import_extra("tokenizers", "huggingface", "HuggingFaceTokenizer")

    @cached_property
    def _encoder(self) -> Any:
        content = json.loads(str(self.name_or_path))
        content.update(padding=None, truncation=None)
        if content["model"].get("dropout"):  # it would give other tokens on each call
            content["model"]["dropout"] = None
        tokenizer = self._library.Tokenizer.from_str(json.dumps(content))
        return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer

    @property
    def _tracks(self) -> bool:  # type: ignore[override]
        return hasattr(self._library.Encoding, "offsets")

    def with_offsets(self, unit: str = "char") -> Transform:
        if not self._tracks:
            raise OptionError(
                f"tokenizers {self._library.__version__} gives no offsets. Run pip install "
                '"tokenizers<1", or use BertTokenizer.from_pretrained for a BERT model.'
            )
        return super().with_offsets(unit)

    def _encode(self, text: str) -> Any:
        try:
            return self._encoder.encode(text, add_special_tokens=False)
        except Exception as error:
            raise DataError(
                f"tokenizers cannot encode {show(text)} ({error}). Check the tokenizer.json."
            ) from error

    def apply(self, text: str) -> list[Any]:
        ids = list(self._encode(self._text(text)).ids)
        if self.out_type == "int":
            return ids
        # By id and not from Encoding.tokens, which 1.0 lacks, so that all releases agree.
        if hasattr(self._encoder, "decode_tokens"):
            return list(self._encoder.decode_tokens(ids))
        return list(map(self._encoder.id_to_token, ids))

    def _spans(self, text: str) -> list[tuple[int, int]]:
        return list(self._encode(text).offsets)

    def _path(self) -> str:
        return f"the tokenizers library ({self._library.__version__}), row by row"

    def __repr__(self) -> str:
        tokens = self._encoder.get_vocab_size()
        return f"HuggingFaceTokenizer(<{tokens:,} tokens>, out_type={self.out_type!r})"
