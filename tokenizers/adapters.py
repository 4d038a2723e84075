"""Subword models from the files of SentencePiece and of Hugging Face."""

import os
from dataclasses import KW_ONLY, dataclass
from typing import Any

from wordspan.core.annotating import Unit
from wordspan.core.context import with_options
from wordspan.core.errors import (
    DataError,
    InputTypeError,
    OptionError,
    check_choice,
    check_flag,
    message_of,
    option,
    show,
)
from wordspan.core.kinds import IDS, TOKENS
from wordspan.core.plan import Cut, Plan, Request
from wordspan.core.rows import as_text
from wordspan.core.support.extras import import_extra
from wordspan.core.support.forking import cached_property
from wordspan.core.tokenizer import (
    cutting_plan,
    python_path,
)
from wordspan.core.transform import Transform, WithOffsets
from wordspan.core.values import set_options
from wordspan.io import streams
from wordspan.io.paths import StrPath, path_text
from wordspan.tokenizers.hub import read_model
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


@dataclass(frozen=True, repr=False)
class HuggingFaceTokenizer(ModelTokenizer):
    """The tokens or the ids of a ``tokenizer.json``, with no special tokens, padding or cut.

    BPE, Unigram and BERT's models run on our kernels. Any other file needs the extra
    ``huggingface``, as a hub name does, and ``explain()`` says why.

    Args:
        name_or_path: A hub name, a folder, the file or its text. The transform holds the text, and
            the settings from the files beside it, which it applies as ``AutoTokenizer`` does.
        out_type: ``"string"`` for pieces, or ``"int"`` for ``int32`` ids.
        special_tokens: With ``"text"``, a special token's spelling in the input is ordinary text,
            so that a document cannot forge one. With ``"match"``, it gives that token.
        revision: The branch, tag or commit of a model on the hub.
        subfolder: The folder within the model that has the tokenizer.
        add_prefix_space: Whether a text's first word is cut as if a space stood before it.
            ``None`` follows the model.
        settings: What the transform holds of those other files. Leave it out.

    Returns:
        A transform from a text to a list, with offsets. It has a ``vocab``, and a ``pad_id``, a
        ``bos_id`` and an ``eos_id``.

    Example:
        >>> HuggingFaceTokenizer("openai-community/gpt2")("Tides turn")  # doctest: +SKIP
        ['T', 'ides', 'Ġturn']
    """

    name_or_path: StrPath
    out_type: OutType = "string"
    _: KW_ONLY
    special_tokens: SpecialTokens = "text"
    # The model is stored, so these two go back to their defaults once it is found.
    revision: str | None = None
    subfolder: str | None = None
    add_prefix_space: bool | None = None
    settings: str = ""

    def __post_init__(self) -> None:
        self.__wordspan_check__()
        if self.add_prefix_space is not None:
            check_flag("add_prefix_space", self.add_prefix_space)
        given = self.name_or_path
        if not (isinstance(given, str) and given.lstrip().startswith("{")):
            text, settings = read_model(given, self.revision, self.subfolder)
            set_options(self, name_or_path=text, settings=settings, revision=None, subfolder=None)
        elif name := "revision" if self.revision else self.subfolder and "subfolder":
            raise OptionError(option(name) + " finds a model's file, but its text was passed.")
        try:
            self.__wordspan_encoder__  # noqa: B018 (a bad model fails here, not on the first row)
        except OptionError:
            raise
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
        # SentencePiece needs neither.
        from wordspan.tokenizers.subwords.special_tokens import WatchedEncoder
        from wordspan.tokenizers.subwords.tokenizer_json import encoder_from_json

        as_text, file = self.special_tokens == "text", str(self.name_or_path)
        encoder = encoder_from_json(file, self.settings, as_text, self.add_prefix_space)
        return WatchedEncoder(encoder) if as_text else encoder

    def __wordspan_for_words__(self) -> "HuggingFaceTokenizer":
        """Words that come one by one stood after spaces, which a byte-level model must see."""
        if self.add_prefix_space is None and self.__wordspan_encoder__.facts.lacks_prefix_space:
            return with_options(self, add_prefix_space=True)
        return self

    def with_offsets(self, unit: Unit = "char") -> WithOffsets:
        if not self.__wordspan_encoder__.has_offsets:
            raise OptionError(
                f"this file runs on {self.__wordspan_encoder__.describe()}, and that release gives "
                'no offsets. Run pip install "tokenizers<1".'
            )
        return super().with_offsets(unit)
