"""Older BERT models have a ``vocab.txt`` and settings in the place of a ``tokenizer.json``."""

import json
import os
import re
from collections.abc import Iterable

from wordspan.core.errors import OptionError, show
from wordspan.io.words.word_files import WordReader
from wordspan.tokenizers.subword.loaders.model_settings import (
    BERT_FAMILIES,
    CONFIGURATIONS,
    Json,
    apply_settings,
    family_of,
    read_json,
    read_settings,
)
from wordspan.transforms.vocab.vocabulary_files import ids_by_place

_USUAL_ROLES = {role: f"[{role.upper()}]" for role in ("unk", "sep", "pad", "cls", "mask")}
_MARKER = re.compile(r"\[.*\]|<.*>")


def is_vocab_folder(path: str) -> bool:
    names = set(os.listdir(path)) if os.path.isdir(path) else set()
    is_configured = not names.isdisjoint(CONFIGURATIONS)
    return "tokenizer.json" not in names and "vocab.txt" in names and is_configured


def is_uncased(tokens: Iterable[str]) -> bool:
    """Whether a vocabulary was made of lower-cased text. Markers such as [CLS] tell nothing."""
    return not any(t != t.lower() and not _MARKER.fullmatch(t) for t in tokens if t.isascii())


def as_model_files(folder: str) -> tuple[str, str]:
    """The ``tokenizer.json`` that the folder stands for, and its settings."""
    path = os.path.join(folder, "vocab.txt")
    lines = WordReader("utf-8", has_options=False).lines(path)
    while lines and not lines[-1]:
        lines.pop()
    ids = ids_by_place(path, lines)  # each line is a token as it stands, as in transformers
    config, model = (read_json(folder, name) for name in CONFIGURATIONS)
    family = family_of(config, model) or "bert"
    # Other models have a vocab.txt too, and cut text by other rules.
    has_own_rules = config.get("never_split") or config.get("do_basic_tokenize") is False
    if family not in BERT_FAMILIES or has_own_rules:
        raise OptionError(
            f"{folder} has no tokenizer.json, and its settings for {show(family)} are not BERT's "
            "usual rules. Save a fast tokenizer there with save_pretrained."
        )
    usual = {f"{role}_token": token for role, token in _USUAL_ROLES.items()}
    usual_case = {"tokenizer_class": family, "do_lower_case": is_uncased(ids)}
    settings = json.loads(stored := read_settings(folder, usual | usual_case))
    roles = _USUAL_ROLES | {role: token for role, token in settings["roles"].items() if token}
    content = {
        "version": "1.0",
        "normalizer": {"type": "BertNormalizer", "clean_text": True},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": usual_post_processor(roles["cls"], roles["sep"], ids),
        "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": True},
        "model": {
            "type": "WordPiece",
            "unk_token": roles["unk"],
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": ids,
        },
    }
    apply_settings(content, settings)
    del content["settings"]
    return json.dumps(content, ensure_ascii=False), stored


def usual_post_processor(first: str, last: str, ids: dict[str, int]) -> Json | None:
    if first not in ids or last not in ids:
        return None
    return {"type": "BertProcessing", "cls": [first, ids[first]], "sep": [last, ids[last]]}
