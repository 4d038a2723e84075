"""Keeping special tokens out of the encoding of a text, so that no document can forge one.

It is not enough to stop looking for them as added tokens. Many are in the model's own vocabulary
too, where merges or a Unigram's pieces would reach them.
"""

from __future__ import annotations

import os
from collections.abc import Set
from typing import Any

from wordspan.columns.strings import Found, Mask, Texts
from wordspan.core.errors import OneWarning, OptionError, keyword, show
from wordspan.core.limits import MAX_WORD_CHARACTERS
from wordspan.tokenizers.subword.added_tokens import TEXT, AddedToken, AddedTokens
from wordspan.tokenizers.subword.encoder import Encoder, IdsOf, Pieces
from wordspan.tokenizers.subword.steps import Settings


def with_special_tokens_hidden(content: Settings) -> Settings:
    """A ``tokenizer.json`` whose special tokens keep their ids, under names that no text has."""
    added = content.get("added_tokens") or ()
    special = {token["content"] for token in added if token.get("special") and token["content"]}
    secret = os.urandom(12).hex()
    names = {text: f"{secret}{number}" for number, text in enumerate(sorted(special))}
    model = dict(content["model"])
    if isinstance(vocab := model["vocab"], list):
        model["vocab"] = [[names.get(piece, piece), score] for piece, score in vocab]
    elif in_vocab := special & vocab.keys():
        model["vocab"] = {names.get(token, token): number for token, number in vocab.items()}
        if "merges" in model:
            check_can_be_hidden(in_vocab, model.get("unk_token") or model.get("byte_fallback"))
            model["merges"] = _merges_without(model, in_vocab)
        if model.get("unk_token") in in_vocab:
            model["unk_token"] = names[model["unk_token"]]
    hidden = [
        {**token, "content": names.get(token["content"], token["content"])} for token in added
    ]
    return {**content, "model": model, "added_tokens": hidden}


def _merges_without(model: Settings, tokens: Set[str]) -> list[Any]:
    prefix = len(model.get("continuing_subword_prefix") or "")

    def is_kept(merge: str | list[str]) -> bool:
        left, right = merge.partition(" ")[::2] if isinstance(merge, str) else merge
        return left not in tokens and right not in tokens and left + right[prefix:] not in tokens

    return list(filter(is_kept, model["merges"]))


def check_can_be_hidden(special: Set[str], has_fallback: object) -> None:
    """BPE drops a character for which it has no token, unless something stands in for it."""
    if not has_fallback and (single := [token for token in special if len(token) == 1]):
        raise OptionError(
            f"the special token {show(min(single))} is also the model's only token for that "
            "character, so it cannot be kept out of texts. Pass "
            + keyword("special_tokens", "match")
            + "."
        )


class WatchedEncoder(Encoder):
    """An encoder that takes special tokens for text, and says so the first time that it does."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__(encoder.facts)
        self.unwatched, self.respelt = encoder, encoder.respelt
        self.fallback_for, self.has_offsets = encoder.fallback_for, encoder.has_offsets
        self.trims_offsets = encoder.trims_offsets
        special = {n: token.content for n, token in encoder.facts.added.items() if token.special}
        spellings = {
            text[:MAX_WORD_CHARACTERS]: (n, AddedToken(text)) for n, text in special.items()
        }
        self._special, self._warning = special, OneWarning()
        self._finder = AddedTokens(spellings, skips_special=False)

    def describe(self) -> str:
        return self.unwatched.describe()

    def ids(self, text: str, kernels: bool) -> list[int]:
        self._watch(text, kernels)
        return self.unwatched.ids(text, kernels)

    def quicker(self, ids: IdsOf) -> IdsOf:
        return self.unwatched.quicker(ids)  # it leaves to ``ids`` what spells an added token

    def pieces(self, text: str, kernels: bool) -> Pieces:
        self._watch(text, kernels)
        return self.unwatched.pieces(text, kernels)

    def column(self, texts: Texts, located: bool) -> tuple[Found, Mask | None]:
        if self._warning and (parts := self._finder.split_column(texts)) is not None:
            self._warn(int(parts.labels[parts.labels != TEXT][0]))
        return self.unwatched.column(texts, located)

    def _watch(self, text: str, kernels: bool) -> None:
        for _, _, number in self._finder.split(text, kernels) if self._warning else ():
            if number != TEXT:
                self._warn(number)

    def _warn(self, number: int) -> None:
        self._warning(
            f"a text spells the special token {show(self._special[number])}, which is encoded as "
            "ordinary text. If you put it there to get that token, pass "
            + keyword("special_tokens", "match")
            + "."
        )
