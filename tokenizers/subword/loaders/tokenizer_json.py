"""From the text of a ``tokenizer.json`` to our own steps, or else to Hugging Face's library."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from wordspan.core.errors import show
from wordspan.core.limits import MAX_WORD_CHARACTERS
from wordspan.tokenizers.subword.added_tokens import AddedToken
from wordspan.tokenizers.subword.bpe import Bpe
from wordspan.tokenizers.subword.encoder import Encoder, Facts
from wordspan.tokenizers.subword.library_encoder import LibraryEncoder
from wordspan.tokenizers.subword.loaders.compiled import Parsed, compiled
from wordspan.tokenizers.subword.loaders.model_settings import (
    apply_settings,
    set_prefix_space,
    steps_in,
)
from wordspan.tokenizers.subword.model import MAX_TOKENS, Model
from wordspan.tokenizers.subword.normalizers.from_json import normalizer_from
from wordspan.tokenizers.subword.pipeline import Pipeline
from wordspan.tokenizers.subword.pretokenizers.from_json import pretokenizer_from
from wordspan.tokenizers.subword.special_tokens import with_special_tokens_hidden
from wordspan.tokenizers.subword.steps import Normalizer, PreTokenizer, Settings, Uncovered
from wordspan.tokenizers.subword.unigram import Unigram
from wordspan.transforms.vocab.vocabulary import Vocab


@lru_cache(maxsize=4)
def encoder_from_json(
    text: str, settings: str, skips_special: bool, prefix_space: bool | None
) -> Encoder:
    """Equal tokenizers share it, so a copy that a worker unpickles is ready at once.

    A malformed file raises ValueError, LookupError, TypeError, AttributeError or OverflowError.
    """

    def parse() -> Parsed:
        content = content_of(text, settings, prefix_space)
        try:
            encoder = _pipeline(content, skips_special)
        except Uncovered as part:
            encoder = LibraryEncoder(content, str(part), skips_special, _trims_by_text(content))
        return encoder, {name: content.get(name) for name in ("normalizer", "pre_tokenizer")}

    def assemble(facts: Facts, model: Model, steps: Settings) -> Encoder:
        return Pipeline(facts, *_text_steps(steps), model, skips_special)

    options = ascii((settings, skips_special, prefix_space))
    return compiled([text.encode(errors="surrogatepass"), options.encode()], parse, assemble)


def content_of(text: str, settings: str, prefix_space: bool | None) -> Settings:
    """The parsed file, with the settings applied."""
    content: dict[str, Any] = json.loads(text)
    check_file(text, content)
    apply_settings(content, json.loads(settings or "{}"))
    if prefix_space is not None:
        set_prefix_space(content, prefix_space)
    return content


def _text_steps(content: Settings) -> tuple[Normalizer | None, PreTokenizer]:
    normalizer, words = normalizer_from(content.get("normalizer")), content.get("pre_tokenizer")
    return normalizer, pretokenizer_from(words, has_normalizer=bool(normalizer))


def model_type(model: Settings) -> str:
    """Older files do not say."""
    tells = {"merges": "BPE", "max_input_chars_per_word": "WordPiece", "unk_id": "Unigram"}
    return str(
        model.get("type") or next((tells[key] for key in tells if key in model), "WordLevel")
    )


def _trims_by_text(content: Settings) -> bool:
    """A Unigram's unknown token is trimmed by the text that it stands for, which we do not keep."""
    steps = steps_in(content.get("post_processor"), "processors")
    return model_type(content["model"]) == "Unigram" and any(s.get("trim_offsets") for s in steps)


def _pipeline(content: Settings, skips_special: bool) -> Encoder:
    settings, kind = content["model"], model_type(content["model"])
    if kind not in ("BPE", "Unigram", "WordPiece"):
        raise Uncovered(f"its model {kind}")
    if _trims_by_text(content):
        raise Uncovered("its post-processor, which trims the offsets of a Unigram model")
    ids = settings["vocab"]
    if kind == "Unigram":
        ids = {piece: number for number, (piece, _) in enumerate(ids)}
    facts = _facts(content, ids, len(settings["vocab"]))
    if kind == "WordPiece":
        from wordspan.tokenizers.subword.wordpiece import bert_pipeline

        return bert_pipeline(facts, content, skips_special)
    normalizer, pretokenizer = _text_steps(content)
    steps = steps_in(content.get("pre_tokenizer"), "pretokenizers")
    if normalizer and any(step.get("prepend_scheme") == "first" for step in steps):
        raise Uncovered("its Metaspace for the first word only, after a normalizer")
    read = _bpe if kind == "BPE" else _unigram
    cutting = with_special_tokens_hidden(content) if skips_special else content
    model = read(cutting["model"], pretokenizer.is_byte_level)
    return Pipeline(facts, normalizer, pretokenizer, model, skips_special)


def _facts(content: Settings, model_ids: Mapping[str, int], size: int) -> Facts:
    """Hugging Face numbers the added tokens afresh, whatever ids the file gives them."""
    ids, added, following = dict(model_ids), dict[int, AddedToken](), size
    for token in map(AddedToken.from_json, content.get("added_tokens") or ()):
        if token.content:
            added[number := ids.setdefault(token.content, following)] = token
            following = max(following, number + 1)
    numbers = sorted(set(ids.values()))
    if len(numbers) < len(ids):
        raise Uncovered("two of its tokens, which share an id")
    if not numbers or numbers[0] < 0 or numbers[-1] >= MAX_TOKENS:
        raise Uncovered("the size of its vocabulary")
    vocab = Vocab(sorted(ids, key=ids.__getitem__), numbers)
    return Facts.of(lambda: vocab, added, content)


def _bpe(settings: Settings, is_byte_level: bool) -> Model:
    for affix in ("continuing_subword_prefix", "end_of_word_suffix"):
        if settings.get(affix):
            raise Uncovered(f"its model's {affix}")
    ids, unknown = settings["vocab"], settings.get("unk_token")
    if unknown is not None and (not unknown or unknown not in ids):
        raise Uncovered("its unknown token, which is empty or has no id")
    if is_byte_level and settings.get("byte_fallback"):
        raise Uncovered("its byte fallback after ByteLevel")
    merges = settings["merges"]
    if merges and isinstance(merges[0], str):
        merges = [line.split(" ") for line in merges if not line.startswith("#version")]
    if len(merges) >= 2 * MAX_TOKENS:
        raise Uncovered("the number of its merges")
    for number, (left, right) in enumerate(merges, 1):
        if left not in ids or right not in ids or left + right not in ids:
            raise ValueError(f"merge {number}, {left!r} and {right!r}, is not in its vocabulary")
        if not left or not right:
            raise Uncovered("a merge with an empty token")
    return Bpe(
        ids,
        merges,
        is_byte_level,
        ignore_merges=bool(settings.get("ignore_merges")),
        byte_fallback=bool(settings.get("byte_fallback")),
        unknown=unknown,
        fuse_unknown=bool(settings.get("fuse_unk")),
    )


def _unigram(settings: Settings, is_byte_level: bool) -> Model:
    pieces, unknown = [piece for piece, _ in settings["vocab"]], settings.get("unk_id")
    if is_byte_level or unknown is None:
        raise Uncovered("its Unigram model " + ("on bytes" if is_byte_level else "with no unk_id"))
    if not 0 <= unknown < len(pieces):
        raise ValueError(f"its unk_id {unknown} is not in its vocabulary")
    if len(set(pieces)) < len(pieces) or max(map(len, pieces)) > MAX_WORD_CHARACTERS:
        raise Uncovered("a piece that is very long or listed twice")
    scores = [_as_rust_reads(score) for _, score in settings["vocab"]]
    return Unigram(pieces, scores, unknown, bool(settings.get("byte_fallback")))


def _as_rust_reads(score: float) -> float:
    """Its JSON parser rounds twice. The last bit then decides between two cuts of equal pieces."""
    digits, _, exponent = repr(score).partition("e")
    whole, _, fraction = digits.partition(".")
    power, number = int(exponent or 0) - len(fraction), float(int(whole + fraction))
    return number * float(f"1e{power}") if power >= 0 else number / float(f"1e{-power}")


_MOST_GROWTH = 1000
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def check_file(text: str, content: Settings) -> None:
    """``content`` is the parsed ``text``. Raises ValueError."""
    try:
        # Two escapes in a row may be one sound character, which only the parsed text shows.
        (
            json.dumps(content, ensure_ascii=False) if _SURROGATE_ESCAPE.search(text) else text
        ).encode()
    except UnicodeEncodeError as error:
        raise ValueError(f"it holds the lone surrogate {error.object[error.start]!r}") from None
    for name in ("unk_id", "max_input_chars_per_word"):
        value = content["model"].get(name)
        if value is not None and (type(value) is not int or value < 0):
            raise ValueError(f"its {name} is {show(value)}, not a whole number from 0")
    _check_post_processor(content.get("post_processor") or {})
    for section in ("normalizer", "decoder"):
        _check_growth(section, steps_in(content.get(section), section + "s"))


def _check_growth(section: str, steps: list[Any]) -> None:
    """A small file must not be able to fill memory."""
    growth = 1.0
    for step in steps:
        match step:
            case {"type": "Replace", "pattern": dict(old), "content": str(new)}:
                growth *= max(len(new) / (len(old.get("String", "")) or 1), 1)
            case {"type": "Precompiled", "precompiled_charsmap": str(charsmap)}:
                declared = int.from_bytes(base64.b64decode(charsmap[:8])[:4], "little")
                if declared > len(charsmap):
                    raise ValueError(f"its Precompiled map is short of its {declared:,} bytes")
        if growth > _MOST_GROWTH:
            raise ValueError(f"its {section} can make a text over {_MOST_GROWTH:,} times as long")


def _check_post_processor(step: object) -> None:
    """Only its outline, which offsets need. ``ModelInputs`` reads the rest, and checks that."""
    match step:
        case {"type": "Sequence", "processors": list(steps)}:
            for inner in steps:
                _check_post_processor(inner)
        case _ if not isinstance(step, dict) or step.get("type") == "Sequence":
            raise ValueError(
                f"its post_processor {show(step)} is not a step or a sequence of steps"
            )
