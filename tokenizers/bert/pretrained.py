"""BERT's tokenizer as Hugging Face's library runs it from a ``tokenizer.json``."""

import json
import os
from copy import copy
from dataclasses import dataclass, field
from typing import get_args

from wordspan.core.errors import OptionError, check_choice, show
from wordspan.core.plan import Plan, Request
from wordspan.core.rows import as_text
from wordspan.core.support.forking import cached_property
from wordspan.serialize import saved_documents
from wordspan.tokenizers.bert.hub_model import bert_pipeline, cleaning_of
from wordspan.tokenizers.bert.tokenizer import BertTokenizer
from wordspan.tokenizers.hub import read_model
from wordspan.tokenizers.subwords.added import AddedToken
from wordspan.tokenizers.subwords.checking import check_file
from wordspan.tokenizers.subwords.encoders import (
    Encoder,
    Facts,
    HasSpecialIds,
    SpecialTokens,
    encoding_plan,
)
from wordspan.tokenizers.subwords.model_settings import apply_settings
from wordspan.tokenizers.subwords.special_tokens import WatchedEncoder
from wordspan.transforms.support.unicode_forms import Form
from wordspan.transforms.vocabulary import Vocab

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
        as_text = self.special_tokens == "text"
        encoder = bert_pipeline(Facts.of(self.vocab, added, framing), content, as_text)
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
    text, beside = read_model(name_or_path, revision, subfolder)
    content = saved_documents.parse_json(text, name)
    with saved_documents.reading(name):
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
