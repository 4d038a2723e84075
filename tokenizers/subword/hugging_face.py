"""``HuggingFaceTokenizer``: a model's ``tokenizer.json``."""

import os
from dataclasses import KW_ONLY, dataclass

from wordspan.core.base_transform import WithOffsets
from wordspan.core.context import with_options
from wordspan.core.errors import (
    DataError,
    OptionError,
    check_flag,
    message_of,
    option,
    show,
)
from wordspan.core.forking import cached_property
from wordspan.core.offsets import Unit
from wordspan.core.values import set_options
from wordspan.io.paths import StrPath
from wordspan.tokenizers.subword.encoder import Encoder
from wordspan.tokenizers.subword.loaders.hub import read_model
from wordspan.tokenizers.subword.model_tokenizer import (
    Library,
    ModelTokenizer,
    OutType,
    SpecialTokens,
)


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
        >>> import wordspan as ws
        >>> ws.HuggingFaceTokenizer("openai-community/gpt2")("Tides turn")  # doctest: +SKIP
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
        given, files = self.name_or_path, None
        if not (isinstance(given, str) and given.lstrip().startswith("{")):
            text, settings, _ = files = read_model(given, self.revision, self.subfolder)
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
            if files and not isinstance(error, RecursionError):
                files.check()
            fault = f"it has no {error}" if isinstance(error, KeyError) else message_of(error)
            raise DataError(
                f"wordspan cannot load {show(os.fspath(given), 200)}: "
                + fault.rstrip(".")
                + ". Pass a whole tokenizer.json."
            ) from error

    @cached_property
    def __wordspan_encoder__(self) -> Encoder:
        # SentencePiece needs neither.
        from wordspan.tokenizers.subword.loaders.tokenizer_json import encoder_from_json
        from wordspan.tokenizers.subword.special_tokens import WatchedEncoder

        as_text, file = self.special_tokens == "text", str(self.name_or_path)
        encoder = encoder_from_json(file, self.settings, as_text, self.add_prefix_space)
        return WatchedEncoder(encoder) if as_text else encoder

    def __wordspan_library__(self) -> Library:
        from wordspan.tokenizers.subword.library_encoder import LibraryEncoder
        from wordspan.tokenizers.subword.loaders.tokenizer_json import content_of

        content = content_of(str(self.name_or_path), self.settings, self.add_prefix_space)
        own = LibraryEncoder(content, "the comparison", self.special_tokens == "text", False)
        return Library(f"tokenizers {own.version}", lambda text: own.ids(text, False))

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
