"""BERT's tokenizer as Hugging Face's library runs it from a ``tokenizer.json``."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import regex

from wordspan.core.errors import OptionError, show
from wordspan.core.items import Item
from wordspan.core.plan import Plan, Request
from wordspan.core.rows import as_text
from wordspan.files import documents
from wordspan.kernels import native
from wordspan.tokenizers.bert.cleaning import HubCleaning
from wordspan.tokenizers.bert.pieces import GIVE_UP, BertModel, cut_word, pack_specials
from wordspan.tokenizers.bert.rules import rules_for
from wordspan.tokenizers.bert.tokenizer import BertTokenizer
from wordspan.tokenizers.hub import read_tokenizer_json
from wordspan.transforms.unicode_forms import Form
from wordspan.transforms.vocabulary import Vocab

_TRAITS = ("normalized", "single_word", "lstrip", "rstrip")
_STEPS = {"normalizer": "BertNormalizer", "pre_tokenizer": "BertPreTokenizer", "model": "WordPiece"}


@dataclass(frozen=True)
class PretrainedBert(BertTokenizer):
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

    __wordspan_name__ = "BertTokenizer"

    @cached_property
    def __model(self) -> BertModel:
        return _HubModel(self)

    def apply(self, text: str) -> list[str]:
        return self.__model.tokens(as_text(text, self))

    def __wordspan_plan__(self, request: Request) -> Plan:
        return self.__model.plan(self, request)


class _HubModel(BertModel):
    redoes = (
        "whose marks must be reordered, or that has a word the kernel cannot hold or an added "
        "token that looks at its neighbours"
    )

    def __init__(self, options: PretrainedBert) -> None:
        self._options, self._vocab, self._added = options, options.vocab, options.added
        self._cleaning = HubCleaning(
            options.clean_text,
            options.handle_chinese_chars,
            options.strip_accents,
            options.lower_case,
        )

    @cached_property
    def _pieces(self) -> dict[str, None]:
        apart = {token for token, is_piece, _ in self._added if not is_piece}
        return {token: None for token in self._vocab if token not in apart}

    @cached_property
    def _added_finders(self) -> dict[bool, tuple[Any, dict[str, tuple[str, tuple[str, ...]]]]]:
        """For the raw text and for the normalized one: a pattern, and what its matches are."""
        finders = {}
        for normalized in (False, True):
            found = {
                self._cleaning.normalize(token) if normalized else token: (token, traits)
                for token, _, traits in self._added
                if ("normalized" in traits) == normalized
            }
            texts = sorted(filter(None, found), key=len, reverse=True)
            finders[normalized] = regex.compile("|".join(map(regex.escape, texts)) or "(?!)"), found
        return finders

    def _split(self, whole: Item, normalized: bool) -> Iterator[tuple[Item, bool]]:
        """Added tokens and the stretches between them, each with whether it is such a token."""
        (pattern, found), text, at = self._added_finders[normalized], whole.value, 0
        for match in pattern.finditer(text):
            (token, traits), (start, end) = found[match[0]], match.span()
            neighbours = text[max(start - 1, 0) : start] + text[end : end + 1]
            if "single_word" in traits and regex.search(r"\w", neighbours):
                continue
            while "lstrip" in traits and start > at and regex.match(r"\s", text[start - 1]):
                start -= 1
            while "rstrip" in traits and regex.match(r"\s", text[end : end + 1]):
                end += 1
            yield whole.slice(min(at, start), start), False
            yield Item(token, whole.place(start, end)), True
            at = end
        yield whole.slice(at, len(text)), False

    def define(self, text: Item) -> Iterator[Item]:
        for raw, is_raw_token in self._split(text, normalized=False):
            if is_raw_token:
                yield raw
            elif raw.value:
                for part, is_token in self._split(self._cleaning.normalized(raw), normalized=True):
                    yield from [part] if is_token else self._pieces_of(part)

    def _pieces_of(self, text: Item) -> Iterator[Item]:
        options = self._options
        for word in self._cleaning.words(text, keep_spaces=False):
            fits = len(word.value) <= options.max_characters
            pieces = cut_word(word, self._pieces, options.suffix_indicator) if fits else None
            yield from pieces or [word.holding(options.unknown_token)]

    @cached_property
    def names(self) -> Sequence[str]:
        return (*self._pieces, *(token for token in self._vocab if token not in self._pieces))

    def code_table(self) -> "native.Words | None":
        return self._vocab._table if self.names == self._vocab._tokens else None

    def obstacle(self) -> str | None:
        token = next((token for token, _, traits in self._added if "normalized" in traits), None)
        return token and f"the added token {show(token)} is matched after normalization"

    @cached_property
    def scanner(self) -> "native.BertScanner | None":
        if self.obstacle():
            return None
        numbers = {token: number for number, token in enumerate(self.names)}
        labels = {token: GIVE_UP if traits else numbers[token] for token, _, traits in self._added}
        all_are_pieces = len(self._pieces) == len(self._vocab)
        return native.BertScanner(
            self._vocab._table if all_are_pieces else native.Words(self._pieces),
            rules=rules_for(self._cleaning),
            specials=pack_specials(labels),
            prefix=self._options.suffix_indicator.encode(),
            limit=min(self._options.max_characters, 2**31),
            limit_in_characters=True,
            unknown=numbers[self._options.unknown_token],
        )


def read_pretrained(name_or_path: str | os.PathLike[str]) -> PretrainedBert:
    name = os.fspath(name_or_path)
    content = documents.parse_json(read_tokenizer_json(name_or_path), name)
    with documents.reading(name):
        for step, wanted in _STEPS.items():
            settings = content.get(step) or {}
            is_old_wordpiece = "max_input_chars_per_word" in settings  # these have no type
            if (found := settings.get("type", wanted if is_old_wordpiece else None)) != wanted:
                raise OptionError(
                    f"{name} is not a BERT tokenizer: its {step} is {found}, not {wanted}. "
                    "Use HuggingFaceTokenizer for it."
                )
        model, normalizer = content["model"], content["normalizer"]
        ids, added = dict(model["vocab"]), []
        for entry in content.get("added_tokens") or ():
            token = entry["content"]
            added.append((token, token in ids, tuple(t for t in _TRAITS if entry.get(t))))
            ids.setdefault(token, entry["id"])
        if model["unk_token"] not in ids:
            raise ValueError(f"its unknown token {show(model['unk_token'])} has no id.")
        strip_accents = normalizer.get("strip_accents")
        return PretrainedBert(
            vocab=Vocab.from_dict(ids),
            suffix_indicator=model["continuing_subword_prefix"],
            unknown_token=model["unk_token"],
            lower_case=normalizer["lowercase"],
            max_characters=int(model["max_input_chars_per_word"]),
            clean_text=normalizer["clean_text"],
            handle_chinese_chars=normalizer["handle_chinese_chars"],
            strip_accents=normalizer["lowercase"] if strip_accents is None else strip_accents,
            added=tuple(entry for entry in added if entry[0]),
        )
