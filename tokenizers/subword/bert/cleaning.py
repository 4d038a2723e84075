"""How BERT's two lineages normalize a text and split it into words. This is the reference."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

import regex
import unicodedata2

from wordspan.columns.alignment import Part
from wordspan.columns.items import Item
from wordspan.core.forking import cached_property
from wordspan.transforms.text import unicode_forms
from wordspan.transforms.text.plans import parts_by_character

PART, SPACE, ALONE, MAY_COMPOSE = range(4)  # a character's role, as in kernels/words/bert.h

_CHINESE = (
    r"\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df\U0002a700-\U0002ceaf"
    r"\U0002f800-\U0002fa1f"
)
_CONTROL = regex.compile(r"[\p{Cc}\p{Cf}]")
COMPOSING = r"\p{NFC_QC=Maybe}"


class Cleaning:
    composes = False
    reorders = False

    def normalize(self, text: str) -> str:
        raise NotImplementedError

    def classes(self) -> tuple[str, str]:
        """The insides of two sets: the spaces, and the characters that stand alone."""
        raise NotImplementedError

    def source(self) -> bytes:
        """All that the results depend on."""
        return f"{self!r} {regex.__version__} {unicodedata2.unidata_version}".encode()

    @cached_property
    def _words(self) -> "regex.Pattern[str]":
        spaces, alone = self.classes()
        return regex.compile(f"([{spaces}]+)|[{alone}]|[^{spaces}{alone}]+")

    def words(self, text: Item, keep_spaces: bool) -> Iterator[Item]:
        for match in self._words.finditer(text.value):
            if keep_spaces or not match[1]:
                yield text.slice(*match.span())

    def normalized(self, text: Item) -> Item:
        """Aligned character by character, except where neighbours are reordered or composed."""
        result = self.normalize(text.value)
        return text.edited(result, self._parts(text.value, result))

    def _parts(self, text: str, result: str) -> Iterator[Part]:
        characters = [_normalize_one(self, character) for character in text]
        if "".join(characters) == result:
            yield from parts_by_character(characters)
            return
        start = 0
        for cluster in self._clusters(text):
            end = start + len(cluster)
            result = characters[start] if len(cluster) == 1 else self.normalize(cluster)
            if "".join(characters[start:end]) == result:
                yield from parts_by_character(characters[start:end], start)
            else:
                yield start, end, len(result)
            start = end

    def _clusters(self, text: str) -> list[str]:
        number = 0

        def cluster_of(character: str) -> int:
            nonlocal number
            number += _starts_cluster(self, character)
            return number

        return ["".join(group) for _, group in groupby(text, cluster_of)]


@lru_cache(maxsize=2**16)
def _normalize_one(cleaning: Cleaning, character: str) -> str:
    return cleaning.normalize(character)


@lru_cache(maxsize=2**16)
def _starts_cluster(cleaning: Cleaning, character: str) -> bool:
    first = unicodedata2.normalize("NFD", _normalize_one(cleaning, character))[:1]
    return bool(first and not unicodedata2.combining(first) and not regex.match(COMPOSING, first))


@dataclass(frozen=True)
class MindSporeCleaning(Cleaning):
    lower_case: bool
    form: str | None

    def __post_init__(self) -> None:
        composes = not self.lower_case and self.form in ("NFC", "NFKC")
        vars(self).update(composes=composes, reorders=self.lower_case or bool(self.form))

    def normalize(self, text: str) -> str:
        if self.lower_case:
            decomposed = unicode_forms.normalize("NFD", unicode_forms.casefold(text))
            text = unicode_forms.strip_marks(decomposed)
        elif self.form:
            text = unicode_forms.normalize(self.form, text)
        return _CONTROL.sub(" ", text)

    def classes(self) -> tuple[str, str]:
        return r"\s", rf"!-/:-@\[-`{{-~\p{{P}}{_CHINESE}"


@cache
def hub_file() -> bytes:
    """Made by tools/probe_hub_classes.py, which says why."""
    return Path(__file__).with_name("hub_classes.json").read_bytes()


@cache
def _hub_class(name: str) -> str:
    edges = json.loads(hub_file())[name]
    return "".join(
        rf"\U{a:08x}-\U{b - 1:08x}" for a, b in zip(edges[::2], edges[1::2], strict=True)
    )


@cache
def _hub_pattern(name: str, negated: bool = False) -> Any:
    import re  # its sets are much faster than regex's when they hold hundreds of ranges

    return re.compile(f"[^{_hub_class(name)}]+" if negated else f"[{_hub_class(name)}]")


@cache
def _hub_lower() -> dict[int, Any]:
    table = json.loads(hub_file())
    return {**str.maketrans(table["upper"], table["lower"]), **str.maketrans(table["longer"])}


@dataclass(frozen=True)
class HubCleaning(Cleaning):
    """Hugging Face's BertNormalizer and BertPreTokenizer."""

    clean_text: bool
    handle_chinese_chars: bool
    strip_accents: bool
    lowercase: bool

    def __post_init__(self) -> None:
        vars(self).update(reorders=self.strip_accents)

    def normalize(self, text: str) -> str:
        if self.clean_text:
            text = _hub_pattern("spaces").sub(" ", _hub_pattern("dropped").sub("", text))
        if self.handle_chinese_chars:
            text = _hub_pattern("chinese").sub(r" \g<0> ", text)
        if self.strip_accents:
            known = _hub_pattern("not_normalized", negated=True)
            text = known.sub(lambda match: unicode_forms.normalize("NFD", match[0]), text)
            text = _hub_pattern("marks").sub("", text)
        return text.translate(_hub_lower()) if self.lowercase else text

    def classes(self) -> tuple[str, str]:
        return _hub_class("spaces"), _hub_class("punctuation")

    def source(self) -> bytes:
        return super().source() + hub_file()
