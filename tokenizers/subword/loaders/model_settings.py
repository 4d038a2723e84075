"""The settings beside a ``tokenizer.json``, applied as ``transformers.AutoTokenizer`` does.

``read_settings`` gathers what matters from a model's folder into a small JSON text, which a
transform stores. ``apply_settings`` edits the parsed ``tokenizer.json`` by it.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from typing import Any

from wordspan.core.context import PAD_TOKENS
from wordspan.core.errors import DataError, OptionError, keyword, show
from wordspan.io.words.word_files import WordReader
from wordspan.serialize import files
from wordspan.tokenizers.subword.steps import Settings

Json = dict[str, Any]

CONFIGURATIONS = ("tokenizer_config.json", "config.json")  # either tells the model's family
SETTINGS_FILES = (*CONFIGURATIONS, "special_tokens_map.json", "added_tokens.json")
TEMPLATE_FILE = "chat_template.jinja"

# transformers has a tokenizer class for each family, and these classes act on more settings.
BERT_FAMILIES = (
    *("bert", "convbert", "distilbert", "electra", "layoutlm", "mobilebert", "squeezebert"),
)
_LOWER_CASING = (*BERT_FAMILIES, "funnel", "lxmert", "mpnet")
_TRIMMING = ("bart", "blenderbot", "led", "longformer", "mvp", "roberta")
_NO_PREFIX_SPACE = (*_TRIMMING, "codegen", "gpt2", "gptneox", "whisper")
_LLAMA_LIKE = ("codellama", "cohere", "gemma", "llama")
_PADDING_LEFT = (*_LLAMA_LIKE, "xlnet")
_PLAIN_CLASSES = ("pretrained", "tokenizersbackend")  # these assume no special token
_FAMILY_OF_MODEL = {"gemma2": "gemma", "gemma3": "gemma", "gemma3text": "gemma"}

ROLES = ("bos", "eos", "unk", "sep", "pad", "cls", "mask")
_TRAITS = ("single_word", "lstrip", "rstrip", "normalized", "special")
_FLAGS = (
    *("add_bos_token", "add_eos_token", "add_prefix_space", "do_lower_case", "strip_accents"),
    *("tokenize_chinese_chars", "trim_offsets"),
)


def read_json(folder: str, name: str) -> Json:
    """One of the folder's files, or nothing if it is absent."""
    if not os.path.isfile(path := os.path.join(folder, name)):
        return {}
    content = files.parse_json(WordReader("utf-8", has_options=False).text(path), path)
    if not isinstance(content, dict):
        raise DataError(f"{path} holds {show(content)}, not a JSON object. Mend or remove it.")
    return content


def family_of(config: Settings, model: Settings) -> str:
    """From ``tokenizer_config.json`` and ``config.json``: "bert" for a ``BertTokenizerFast``."""
    name = config.get("tokenizer_class") or model.get("tokenizer_class") or model.get("model_type")
    family = str(name or "").removesuffix("Fast").removesuffix("Tokenizer").lower()
    family = family.replace("_", "").replace("-", "")
    return _FAMILY_OF_MODEL.get(family, family)


def read_settings(folder: str, defaults: Json | None = None) -> str:
    """Empty if the folder has none. ``defaults`` stand in for keys of ``tokenizer_config.json``."""
    config, model, named, added = (read_json(folder, name) for name in SETTINGS_FILES)
    config = (defaults or {}) | config
    if not (config or model or named or added):
        return ""
    with files.reading(os.path.join(folder, "tokenizer_config.json")):
        numbered = config.get("added_tokens_decoder")
        if numbered is None:  # only then does transformers read the two older files
            more = [*_extra_tokens(config), *_extra_tokens(named)]
            config = config | named | {"additional_special_tokens": more}
        family = family_of(config, model)
        settings: Json = _defaults_of(family) | _stated(config) | {"family": family}
        settings["redefined"] = [
            _added_token(token, is_special=False)
            for _, token in sorted((int(key), token) for key, token in (numbered or {}).items())
        ]
        roles = {r: config[f"{r}_token"] for r in ROLES if f"{r}_token" in config}
        special = [
            _added_token(token, is_special=True)
            for token in [*filter(None, roles.values()), *_extra_tokens(config)]
        ]
        older = sorted(added, key=added.__getitem__) if numbered is None else []
        by_text = {token["content"]: token for token in special}
        settings["new"] = [by_text.get(t) or _added_token(t, is_special=False) for t in older]
        settings["new"] += special
        settings["special"] = list(by_text)
        if template := _chat_template(folder, config.get("chat_template")):
            settings["chat_template"] = template
        settings["roles"] = {role: _text_of(token) for role, token in roles.items()}
    return json.dumps(settings, sort_keys=True)


def _chat_template(folder: str, stated: object) -> str | None:
    if os.path.isfile(path := os.path.join(folder, TEMPLATE_FILE)):
        return WordReader("utf-8", has_options=False).text(path).replace("\r\n", "\n")
    if isinstance(stated, list):  # several, by name
        stated = {entry["name"]: entry["template"] for entry in stated}.get("default")
    return stated if isinstance(stated, str) else None


def _defaults_of(family: str) -> Json:
    defaults: Json = {"names_all_roles": family in _PLAIN_CLASSES}
    if family in _LOWER_CASING:
        defaults |= {"do_lower_case": True, "strip_accents": None, "tokenize_chinese_chars": True}
    if family in _NO_PREFIX_SPACE:
        defaults["add_prefix_space"] = False
    if family in _PADDING_LEFT:
        defaults["usual_padding_side"] = "left"
    return defaults


def _stated(config: Settings) -> Json:
    stated = {key: config[key] for key in _FLAGS if config.get(key) is not None}
    for key, value in stated.items():
        if not isinstance(value, bool):
            raise ValueError(f"its {key} is {show(value)}; write true or false.")
    for key in ("padding_side", "truncation_side"):
        if (side := config.get(key)) is not None:
            if side not in ("left", "right"):
                raise ValueError(f'its {key} is {show(side)}; write "left" or "right".')
            stated[key] = side
    return stated


def _extra_tokens(config: Settings) -> Iterator[str | Json]:
    for key in ("additional_special_tokens", "extra_special_tokens"):
        tokens = config.get(key) or ()
        yield from tokens.values() if isinstance(tokens, Mapping) else tokens


def _text_of(token: str | Json | None) -> str | None:
    text = token.get("content") if isinstance(token, dict) else token
    if token is not None and not isinstance(text, str):
        raise ValueError(f"{show(token)} is not a token; write its text.")
    return text


def _added_token(token: str | Json, *, is_special: bool) -> Json:
    given = token if isinstance(token, dict) else {}
    usual = {"special": is_special, "normalized": not (is_special or given.get("special"))}
    traits = {trait: bool(given.get(trait, usual.get(trait))) for trait in _TRAITS}
    return {"content": _text_of(token), **traits}


def apply_settings(content: Json, settings: Settings) -> None:
    """The settings stay in ``content``, for the sides and the roles of tokens."""
    if not settings:
        return
    content["settings"], family = settings, settings["family"]
    ids = _add_tokens(content, settings)
    normalizer = content.get("normalizer") or {}
    if family in _LOWER_CASING and normalizer.get("type") == "BertNormalizer":
        normalizer["lowercase"] = settings["do_lower_case"]
        normalizer["strip_accents"] = settings["strip_accents"]
        normalizer["handle_chinese_chars"] = settings["tokenize_chinese_chars"]
    words, around = content.get("pre_tokenizer") or {}, content.get("post_processor") or {}
    if "add_prefix_space" in settings and words.get("type") == "ByteLevel":
        set_prefix_space(content, settings["add_prefix_space"])
    if family in _TRIMMING and "trim_offsets" in around:
        around["trim_offsets"] = settings.get("trim_offsets", True)
        around["add_prefix_space"] = settings["add_prefix_space"]
    if family in (*_LLAMA_LIKE, "gptneox") and settings.keys() & {"add_bos_token", "add_eos_token"}:
        _add_bos_and_eos(content, settings, ids)


def _add_tokens(content: Json, settings: Settings) -> dict[str, int]:
    """Gives the ids of all added tokens. A new one gets the next id, whatever the settings say."""
    vocab = content["model"]["vocab"]
    known = vocab if isinstance(vocab, dict) else {piece: n for n, (piece, _) in enumerate(vocab)}
    added = {token["content"]: token for token in content.get("added_tokens") or ()}
    taken = [*known.values(), *(token["id"] for token in added.values())]
    following = max(len(vocab), max(taken, default=-1) + 1)
    redefined = {token["content"]: token for token in settings["redefined"]}
    special = set(settings["special"])
    for token in [*redefined.values(), *settings["new"]]:
        if (text := token["content"]) not in added:
            added[text] = {**token, "id": known.get(text, following)}
            following += text not in known
        added[text] |= redefined.get(text, {})
        added[text]["special"] = added[text].get("special", False) or text in special
    content["added_tokens"] = list(added.values())
    return {text: token["id"] for text, token in added.items()}


def _add_bos_and_eos(content: Json, settings: Settings, ids: Mapping[str, int]) -> None:
    usual = {"bos": settings["family"] in _LLAMA_LIKE, "eos": False}
    chosen = {
        role: text
        for role in usual
        if settings.get(f"add_{role}_token", usual[role])
        and (text := token_in_role(role, settings, ids))
    }

    def framed(text: str, type_id: int) -> list[Json]:
        bos, eos = (
            [{"SpecialToken": {"id": chosen[role], "type_id": type_id}}] if role in chosen else []
            for role in usual
        )
        return [*bos, {"Sequence": {"id": text, "type_id": type_id}}, *eos]

    if not chosen and (content.get("post_processor") or {}).get("type") == "ByteLevel":
        return  # it adds nothing either, and may trim offsets
    content["post_processor"] = {
        "type": "TemplateProcessing",
        "single": framed("A", 0),
        "pair": framed("A", 0) + framed("B", 1),
        "special_tokens": {t: {"id": t, "ids": [ids[t]], "tokens": [t]} for t in chosen.values()},
    }


USUAL_TOKENS = {
    "bos": ("<s>", "<bos>", "<|begin_of_text|>", "[BOS]", "<|endoftext|>"),
    "eos": ("<|endoftext|>", "<|end_of_text|>", "</s>", "<eos>", "[EOS]"),
    "pad": (*PAD_TOKENS, "<|finetune_right_pad_id|>"),
}


def token_in_role(role: str, settings: Settings, added: Mapping[str, int]) -> str | None:
    """The token that the settings name or, as a family's class would assume, the usual one."""
    if role in settings.get("roles", ()) or settings.get("names_all_roles"):
        return settings["roles"].get(role) or None
    return next((token for token in USUAL_TOKENS[role] if token in added), None)


def steps_in(section: Settings | None, key: str) -> list[Any]:
    """A section's steps, out of any ``Sequence``, whose list is under ``key``."""
    if section and section.get("type") == "Sequence":
        return [step for inner in section[key] for step in steps_in(inner, key)]
    return [section] if section else []


# This puts a space before a text that has none, and does nothing else.
_PREFIX_SPACE = {
    "type": "Metaspace",
    "replacement": " ",
    "prepend_scheme": "always",
    "split": False,
}


def lacks_prefix_space(content: Settings) -> bool:
    """Whether it is a byte-level model that takes a text's first word for one with no space."""
    steps = steps_in(content.get("pre_tokenizer"), "pretokenizers")
    byte_level = [step for step in steps if step.get("type") == "ByteLevel"]
    return (
        bool(byte_level) and not byte_level[0].get("add_prefix_space") and steps[0] != _PREFIX_SPACE
    )


def set_prefix_space(content: Json, adds: bool) -> None:
    """Whether a text's first word is cut as one that follows a space."""
    steps = steps_in(content.get("pre_tokenizer"), "pretokenizers")
    kinds = [step.get("type") for step in steps]
    if "ByteLevel" in kinds:
        if not adds or kinds[0] == "ByteLevel":
            steps[kinds.index("ByteLevel")]["add_prefix_space"] = adds
        elif lacks_prefix_space(content):  # ByteLevel would put one before each part that it gets
            steps = [_PREFIX_SPACE, *steps]
            content["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": steps}
        for step in steps_in(content.get("post_processor"), "processors") if adds else ():
            if "trim_offsets" in step:  # the added space has no width to trim
                step["add_prefix_space"] = True
    elif "Metaspace" in kinds:
        _set_prefix_mark(steps[kinds.index("Metaspace")], kinds, adds)
    elif not adds and (normalizers := steps_in(content.get("normalizer"), "normalizers")):
        kept = [step for step in normalizers if step != {"type": "Prepend", "prepend": "▁"}]
        if len(kept) < len(normalizers):
            content["normalizer"] = {"type": "Sequence", "normalizers": kept}


def _set_prefix_mark(metaspace: Json, kinds: list[str], adds: bool) -> None:
    if not adds and "WhitespaceSplit" in kinds:
        raise OptionError(
            keyword("add_prefix_space", False) + " would take the mark from every word of this "
            "model, and not only from the first. Leave it out."
        )
    if metaspace.pop("add_prefix_space", True) is False or not adds:  # the older way to say it
        metaspace["prepend_scheme"] = "never"
    if adds and metaspace.get("prepend_scheme") == "never":
        metaspace["prepend_scheme"] = "always"
