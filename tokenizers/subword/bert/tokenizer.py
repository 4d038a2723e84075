"""``BertTokenizer``: by MindSpore's options, or as a Hugging Face ``tokenizer.json`` says."""

import json
import os
from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, field
from typing import Literal, get_args

from wordspan.columns.items import Item
from wordspan.core.base_transform import Transform
from wordspan.core.errors import OptionError, check_choice, show
from wordspan.core.forking import cached_property
from wordspan.core.plan import Plan, Request
from wordspan.core.rows import as_text
from wordspan.core.type_hints import GivesTokens
from wordspan.core.values import options_of, set_options
from wordspan.serialize import files
from wordspan.tokenizers.subword.added_tokens import AddedToken
from wordspan.tokenizers.subword.bert.basic import BasicModel, BasicTokenizer
from wordspan.tokenizers.subword.bert.model import BertModel
from wordspan.tokenizers.subword.bert.wordpiece_tokenizer import WordpieceModel, WordpieceTokenizer
from wordspan.tokenizers.subword.encoder import Encoder, Facts
from wordspan.tokenizers.subword.loaders.hub import read_model
from wordspan.tokenizers.subword.loaders.model_settings import apply_settings
from wordspan.tokenizers.subword.loaders.tokenizer_json import check_file
from wordspan.tokenizers.subword.model_tokenizer import HasSpecialIds, SpecialTokens, encoding_plan
from wordspan.tokenizers.subword.special_tokens import WatchedEncoder
from wordspan.tokenizers.subword.wordpiece import bert_pipeline, cleaning_of
from wordspan.transforms.text.unicode_forms import Form
from wordspan.transforms.vocab.vocabulary import Vocab


@dataclass(frozen=True)
class BertTokenizer(GivesTokens, Transform):
    """``BasicTokenizer``, then ``WordpieceTokenizer``. It adds no special tokens.

    Args:
        vocab: The pieces.
        suffix_indicator: What marks a piece that goes on from the one before.
        max_bytes_per_token: A longer word is unknown.
        unknown_token: Stands for a word that cannot be cut. If it is empty, the word stays.
        lower_case: Fold case and remove accents, in place of ``normalization_form``.
        keep_whitespace: Whether each run of spaces is a token too.
        normalization_form: A Unicode normal form to apply first.
        preserve_unused_token: Keep ``[CLS]``, ``[unused1]`` and the like whole and unchanged.

    Returns:
        A tokenizer, from a text to a list of tokens.

    Example:
        >>> import wordspan as ws
        >>> ws.BertTokenizer(ws.Vocab.from_list(["tide", "##s", "!"]), lower_case=True)("Tides!")
        ['tide', '##s', '!']
    """

    vocab: Vocab
    suffix_indicator: str = "##"
    max_bytes_per_token: int = 100
    unknown_token: str = "[UNK]"
    lower_case: bool = False
    keep_whitespace: bool = False
    normalization_form: Form | None = None
    preserve_unused_token: bool = True

    def __post_init__(self) -> None:
        set_options(self, **options_of(self.__basic()), **options_of(self.__wordpiece()))

    @staticmethod
    def from_pretrained(
        name_or_path: str | os.PathLike[str],
        *,
        special_tokens: Literal["match", "text"] = "text",
        revision: str | None = None,
        subfolder: str | None = None,
    ) -> "BertTokenizer":
        """Follow a Hugging Face ``tokenizer.json``, given by hub name, folder or path.

        Args:
            name_or_path: A BERT model's file or folder, or its name on the hub, which needs the
                extra ``huggingface``.
            special_tokens: With ``"text"``, a spelling such as ``[SEP]`` in the input is ordinary
                text, so that a document cannot forge one. With ``"match"``, it gives that token.
            revision: The branch, tag or commit of a model on the hub.
            subfolder: The folder within the model that has the tokenizer.

        Returns:
            A tokenizer that gives that library's tokens. ``Lookup(bert.vocab)`` gives its ids.

        Example:
            >>> import wordspan as ws
            >>> bert = ws.BertTokenizer.from_pretrained("bert-base-uncased")  # doctest: +SKIP
            >>> bert("Tides!")  # doctest: +SKIP
            ['tides', '!']
        """

        return read_pretrained(name_or_path, special_tokens, revision, subfolder)

    def __basic(self) -> BasicTokenizer:
        return BasicTokenizer(
            self.lower_case,
            self.keep_whitespace,
            self.normalization_form,
            self.preserve_unused_token,
        )

    def __wordpiece(self) -> WordpieceTokenizer:
        return WordpieceTokenizer(
            self.vocab, self.suffix_indicator, self.max_bytes_per_token, self.unknown_token
        )

    @cached_property
    def __model(self) -> BertModel:
        return _WordsThenPieces(self.__basic(), self.__wordpiece())

    def apply(self, text: str) -> list[str]:
        return self.__model.tokens(as_text(text, self))

    def __wordspan_respell__(self, word: str) -> str:
        return self.__basic().__wordspan_respell__(word)

    def __wordspan_plan__(self, request: Request) -> Plan:
        return self.__model.plan(self, request)


class _WordsThenPieces(WordpieceModel):
    def __init__(self, basic: BasicTokenizer, wordpiece: WordpieceTokenizer) -> None:
        super().__init__(wordpiece)
        self._words = BasicModel(basic)
        self.fallback_for = f"whose marks must be reordered or composed, or {self.fallback_for}"

    def reference(self, text: Item) -> Iterator[Item]:
        for word in self._words.reference(text):
            yield from super().reference(word)

    def settings(self) -> dict[str, object]:
        return self._words.settings()


_TRAITS = ("normalized", "single_word", "lstrip", "rstrip")
_FRAMING = ("post_processor", "decoder", "padding", "truncation", "settings")
_STEPS = {"normalizer": "BertNormalizer", "pre_tokenizer": "BertPreTokenizer", "model": "WordPiece"}


@dataclass(frozen=True)
class PretrainedBert(HasSpecialIds, BertTokenizer):
    """What ``BertTokenizer.from_pretrained`` gives."""

    # These are MindSpore's; a tokenizer.json says such things otherwise.
    max_bytes_per_token: int = field(default=100, init=False, repr=False)
    keep_whitespace: bool = field(default=False, init=False, repr=False)
    normalization_form: Form | None = field(default=None, init=False, repr=False)
    preserve_unused_token: bool = field(default=False, init=False, repr=False)

    max_characters: int = 100
    clean_text: bool = True
    handle_chinese_chars: bool = True
    strip_accents: bool = False
    # Each added token, whether it is a piece too, and which of _TRAITS it has.
    added: tuple[tuple[str, bool, tuple[str, ...]], ...] = field(default=(), repr=False)
    # JSON of which tokens are special, and of the sections that only ModelInputs and Decode read.
    framing: str = field(default="", repr=False)
    special_tokens: SpecialTokens = "text"

    __wordspan_name__ = "BertTokenizer"

    @cached_property
    def __wordspan_encoder__(self) -> Encoder:
        ids, framing = self.vocab.vocab(), json.loads(self.framing)
        added = {
            ids[token]: AddedToken(
                token, token in framing["special"], *(t in traits for t in _TRAITS)
            )
            for token, _, traits in self.added
        }
        apart = {token for token, is_piece, _ in self.added if not is_piece}
        content = {
            "normalizer": {
                "type": "BertNormalizer",
                "clean_text": self.clean_text,
                "handle_chinese_chars": self.handle_chinese_chars,
                "strip_accents": self.strip_accents,
                "lowercase": self.lower_case,
            },
            "pre_tokenizer": {"type": "BertPreTokenizer"},
            "model": {
                "vocab": {token: number for token, number in ids.items() if token not in apart},
                "continuing_subword_prefix": self.suffix_indicator,
                "unk_token": self.unknown_token,
                "unk_id": ids[self.unknown_token],
                "max_input_chars_per_word": self.max_characters,
            },
        }
        as_text, vocab = self.special_tokens == "text", self.vocab
        encoder = bert_pipeline(Facts.of(lambda: vocab, added, framing), content, as_text)
        return WatchedEncoder(encoder) if as_text else encoder

    @cached_property
    def __as_in_vocab(self) -> Encoder:
        """Its tokens are those that ``Lookup(self.vocab)`` knows."""
        encoder = copy(self.__wordspan_encoder__)
        encoder.respelt = {}
        for name in ("token_of", "packed_tokens"):
            vars(encoder).pop(name, None)
        return encoder

    def apply(self, text: str) -> list[str]:
        encoder = self.__as_in_vocab
        return [encoder.token_of[n] for n in encoder.ids(as_text(text, self), kernels=False)]

    def __wordspan_plan__(self, request: Request) -> Plan:
        return encoding_plan(self, request, self.__as_in_vocab, gives_ids=False, is_strict=False)


def read_pretrained(
    name_or_path: str | os.PathLike[str],
    special_tokens: SpecialTokens,
    revision: str | None,
    subfolder: str | None,
) -> PretrainedBert:
    check_choice("special_tokens", special_tokens, get_args(SpecialTokens))
    name = os.fspath(name_or_path)
    text, beside, _ = model_files = read_model(name_or_path, revision, subfolder)
    model_files.check()
    content = files.parse_json(text, name)
    with files.reading(name):
        for step, wanted in _STEPS.items():
            settings = content.get(step) or {}
            is_old_wordpiece = "max_input_chars_per_word" in settings  # these have no type
            if (found := settings.get("type", wanted if is_old_wordpiece else None)) != wanted:
                raise OptionError(
                    f"{name} is not a BERT tokenizer: its {step} is {found}, not {wanted}. "
                    "Use HuggingFaceTokenizer for it."
                )
        check_file(text, content)
        apply_settings(content, json.loads(beside or "{}"))
        model, normalizer = content["model"], content["normalizer"]
        ids, added = dict(model["vocab"]), []
        for entry in content.get("added_tokens") or ():
            token = entry["content"]
            added.append((token, token in ids, tuple(t for t in _TRAITS if entry.get(t))))
            ids.setdefault(token, entry["id"])
        if model["unk_token"] not in ids:
            raise ValueError(f"its unknown token {show(model['unk_token'])} has no id.")
        special = [t["content"] for t in content.get("added_tokens") or () if t.get("special")]
        framing = {name: content.get(name) for name in _FRAMING}
        return PretrainedBert(
            vocab=Vocab.from_dict(ids),
            suffix_indicator=model["continuing_subword_prefix"],
            unknown_token=model["unk_token"],
            lower_case=normalizer["lowercase"],
            max_characters=int(model["max_input_chars_per_word"]),
            clean_text=normalizer["clean_text"],
            handle_chinese_chars=normalizer["handle_chinese_chars"],
            strip_accents=cleaning_of(normalizer).strip_accents,
            added=tuple(entry for entry in added if entry[0]),
            framing=json.dumps({**framing, "special": special}),
            special_tokens=special_tokens,
        )
