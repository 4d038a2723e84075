"""Older BERT models have a ``vocab.txt`` and settings in the place of a ``tokenizer.json``."""

import json
import os
from typing import Any

from wordspan.core.errors import OptionError, show, warn
from wordspan.files import saved_documents
from wordspan.files.words.word_files import WordReader
from wordspan.transforms.support.vocabulary_files import ids_by_place, tokens_in

_READER = WordReader("utf-8", has_options=False)
# Other models have a vocab.txt too, and cut text by other rules.
_FAMILIES = ("bert", "convbert", "distilbert", "electra", "layoutlm", "mobilebert", "squeezebert")
_SPECIAL_TOKENS = {f"{n}_token": f"[{n.upper()}]" for n in ("unk", "sep", "pad", "cls", "mask")}
_CONFIGURATIONS = ("tokenizer_config.json", "config.json")  # either tells whose vocabulary it is
SETTINGS_FILES = (*_CONFIGURATIONS, "special_tokens_map.json", "added_tokens.json")
_TRAITS = ("single_word", "lstrip", "rstrip", "normalized", "special")

Json = dict[str, Any]


def is_vocab_folder(path: str) -> bool:
    names = set(os.listdir(path)) if os.path.isdir(path) else set()
    is_configured = not names.isdisjoint(_CONFIGURATIONS)
    return "tokenizer.json" not in names and "vocab.txt" in names and is_configured


def as_tokenizer_json(folder: str) -> str:
    """The ``tokenizer.json`` that the folder stands for."""
    path = os.path.join(folder, "vocab.txt")
    ids = ids_by_place(path, tokens_in(path, _READER.lines(path), ""))
    with saved_documents.reading(folder):
        settings = _read(folder, "special_tokens_map.json") | _read(folder, "tokenizer_config.json")
        _check_is_bert(folder, settings)
        if "do_lower_case" not in settings:
            warn(
                f"{folder} does not say whether the model is cased, so text is lower-cased. Set "
                '"do_lower_case" in a tokenizer_config.json there.'
            )
        specials = {key: settings.get(key) or token for key, token in _SPECIAL_TOKENS.items()}
        more = settings.get("additional_special_tokens") or []
        named = [_added(token, is_special=True) for token in [*specials.values(), *more]]
        content = {
            "version": "1.0",
            "added_tokens": _added_tokens(folder, settings, named, ids),
            "normalizer": {
                "type": "BertNormalizer",
                "clean_text": True,
                "handle_chinese_chars": settings.get("tokenize_chinese_chars", True),
                "strip_accents": settings.get("strip_accents"),
                "lowercase": settings.get("do_lower_case", True),
            },
            "pre_tokenizer": {"type": "BertPreTokenizer"},
            "post_processor": usual_post_processor(named[3]["content"], named[1]["content"], ids),
            "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": True},
            "model": {
                "type": "WordPiece",
                "unk_token": named[0]["content"],
                "continuing_subword_prefix": "##",
                "max_input_chars_per_word": 100,
                "vocab": ids,
            },
        }
    return json.dumps(content, ensure_ascii=False)


def _read(folder: str, name: str) -> Json:
    path = os.path.join(folder, name)
    return (
        dict(saved_documents.parse_json(_READER.text(path), path)) if os.path.exists(path) else {}
    )


def _check_is_bert(folder: str, settings: Json) -> None:
    model = _read(folder, "config.json")
    kind = settings.get("tokenizer_class") or model.get("tokenizer_class")
    kind = kind or model.get("model_type", "bert")
    family = kind.removesuffix("Fast").removesuffix("Tokenizer").lower()
    has_own_rules = settings.get("never_split") or settings.get("do_basic_tokenize") is False
    if family not in _FAMILIES or has_own_rules:
        raise OptionError(
            f"{folder} has no tokenizer.json, and its settings for {show(kind)} are not BERT's "
            "usual rules. Save a fast tokenizer there with save_pretrained."
        )


def _added(token: str | Json, *, is_special: bool) -> Json:
    given = {"content": token} if isinstance(token, str) else token
    usual = {"special": is_special, "normalized": not is_special}
    traits = {trait: given.get(trait, usual.get(trait, False)) for trait in _TRAITS}
    return {"content": given["content"], **traits}


def _added_tokens(
    folder: str, settings: Json, specials: list[Json], ids: dict[str, int]
) -> list[Json]:
    by_text = {token["content"]: token for token in specials}
    numbers = ids | _read(folder, "added_tokens.json")
    for text in numbers.keys() - ids.keys():
        by_text.setdefault(text, _added(text, is_special=False))
    for number, token in settings.get("added_tokens_decoder", {}).items():
        by_text[token["content"]] = _added(token, is_special=token.get("special", False))
        numbers[token["content"]] = int(number)
    for text in by_text:
        if text not in numbers:
            numbers[text] = max(numbers.values()) + 1
    return [
        {"id": numbers[text], **by_text[text]} for text in sorted(by_text, key=numbers.__getitem__)
    ]


def usual_post_processor(first: str, last: str, ids: dict[str, int]) -> Json | None:
    if first not in ids or last not in ids:
        return None
    return {"type": "BertProcessing", "cls": [first, ids[first]], "sep": [last, ids[last]]}
