"""From the section ``normalizer`` of a ``tokenizer.json`` to our own steps."""

from base64 import b64decode
from collections.abc import Sequence
from functools import cache, lru_cache

from wordspan.columns.items import Item
from wordspan.columns.lists import Column
from wordspan.patterns.parser import parse
from wordspan.patterns.syntax import can_be_empty
from wordspan.tokenizers.subword.normalizers import per_character
from wordspan.tokenizers.subword.normalizers.edges import Prepend, Strip
from wordspan.tokenizers.subword.normalizers.forms import NormalForm
from wordspan.tokenizers.subword.normalizers.precompiled import Precompiled, replacements_in
from wordspan.tokenizers.subword.normalizers.replacing import Replace, ReplaceString
from wordspan.tokenizers.subword.pretokenizers.pattern_dialects import from_oniguruma
from wordspan.tokenizers.subword.steps import Normalizer, Settings, Uncovered

_normal_form = cache(NormalForm)  # shared, so that there is one memory of spans for each form


class InTurn:
    """Several normalizers, one after the other. A text that one of them empties stays empty."""

    def __init__(self, steps: Sequence[Normalizer]) -> None:
        self._steps = steps
        self.fallback_for = ", or ".join(
            dict.fromkeys(step.fallback_for for step in steps if step.fallback_for)
        )

    def text(self, text: str) -> str:
        for step in self._steps:
            text = text and step.text(text)
        return text

    def item(self, text: Item) -> Item:
        for step in self._steps:
            text = step.item(text) if text.value else text
        return text

    def column(self, texts: Column) -> Column:
        for step in self._steps:  # each of ours leaves the empty strings of a column alone
            texts = step.column(texts)
        return texts


def normalizer_from(settings: Settings | None) -> Normalizer | None:
    """The normalizer, or None if it does nothing. Raises Uncovered if we cannot match it."""
    steps = [] if settings is None else _steps(settings)
    return InTurn(steps) if len(steps) > 1 else next(iter(steps), None)


def _steps(settings: object) -> list[Normalizer]:
    # An empty prefix or match gives characters of no width, which Hugging Face's later steps
    # treat in ways of their own. They are left to it.
    match settings:
        case {"type": "Sequence", "normalizers": list(inner)}:
            return [step for each in inner for step in _steps(each)]
        case {"type": "NFC" | "NFD" | "NFKC" | "NFKD" as form}:
            return [_normal_form(form)]
        case {"type": "Lowercase"}:
            return [per_character.HubLowercase()]
        case {"type": "StripAccents"}:
            return [per_character.dropping("all_marks")]
        case {"type": "Strip", "strip_left": bool(left), "strip_right": bool(right)}:
            return [Strip(left, right)] if left or right else []
        case {"type": "Prepend", "prepend": str(prefix)} if prefix:
            return [Prepend(prefix)]
        case {"type": "Replace", "pattern": {"String": str(old)}, "content": str(new)} if old:
            return [ReplaceString(old, new)]
        case {"type": "Replace", "pattern": {"Regex": str(pattern)}, "content": str(new)}:
            if can_be_empty(parse(pattern := from_oniguruma(pattern)).tree):
                raise Uncovered("its normalizer Replace, whose pattern may match nothing")
            return [Replace(pattern, new)]
        case {"type": "Precompiled", "precompiled_charsmap": str(charsmap)}:
            return [_precompiled(charsmap)]
        case {
            "type": "BertNormalizer",
            "clean_text": bool(cleans),
            "handle_chinese_chars": bool(spreads),
            "lowercase": bool(lowers),
            **others,
        } if isinstance(strips := others.get("strip_accents"), bool | None):
            return _bert_steps(cleans, spreads, lowers if strips is None else strips, lowers)
        case {"type": str(name)}:
            raise Uncovered(f"its normalizer {name}")
    raise Uncovered("its normalizer of no known type")


def _bert_steps(cleans: bool, spreads: bool, strips: bool, lowers: bool) -> list[Normalizer]:
    steps: list[Normalizer] = []
    if cleans:
        steps.append(per_character.bert_cleaning())
    if spreads:
        steps.append(per_character.chinese_spacing())
    if strips:
        steps += _normal_form("NFD"), per_character.dropping("marks")
    if lowers:
        steps.append(per_character.HubLowercase())
    return steps


@lru_cache(maxsize=4)  # most models have the same map
def _precompiled(charsmap: str) -> Precompiled:
    try:
        return Precompiled(replacements_in(b64decode(charsmap, validate=True)))
    except ValueError:
        raise Uncovered("its normalizer Precompiled, whose map cannot be read") from None
