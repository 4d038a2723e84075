"""Puts a ``JiebaTokenizer`` together from its dictionary, its kept words and its allowed tags.

It does so twice, on the kernels and on jieba itself, and each only when it is first needed.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from wordspan.columns.kinds import TOKENS
from wordspan.columns.lists import Column
from wordspan.columns.strings import Coded, Mask, Texts, having
from wordspan.core.base_transform import Transform
from wordspan.core.forking import cached_property
from wordspan.core.plan import Cut, Plan, Request, kernel
from wordspan.core.tokenizer import cut_column, cutting_plan
from wordspan.tokenizers.chinese.allowed_tags import AllowedTags, FilteringCutter
from wordspan.tokenizers.chinese.interface import (
    OUTSIDE_BLOCKS,
    OUTSIDE_TAGGED_BLOCKS,
    Cutter,
    Dictionary,
    Style,
    can_match,
)
from wordspan.tokenizers.chinese.kept_words import KeepingCutter
from wordspan.tokenizers.chinese.kernels import KernelDictionary
from wordspan.tokenizers.lexicon.entries import MainDictionary, UserWords
from wordspan.tokenizers.lexicon.kept_spans import (
    RUNS,
    Finder,
    WordFinder,
    pattern_finder,
    pattern_finders,
    slow_patterns,
)


def new_dictionary(main: MainDictionary | None, on_kernels: bool) -> Dictionary:
    if on_kernels:
        return KernelDictionary(main)
    from wordspan.tokenizers.chinese.reference import ReferenceDictionary

    return ReferenceDictionary(main)


@lru_cache(maxsize=4)
def shared_dictionary(
    main: MainDictionary | None, user: UserWords | None, on_kernels: bool
) -> Dictionary:
    """Shared by equal tokenizers, and never changed again."""
    dictionary = new_dictionary(main, on_kernels)
    dictionary.add(user.entries if user else ())
    return dictionary


class Cutters:
    """The kernel's cutter and jieba's own, each made when it is first needed."""

    def __init__(
        self,
        style: Style,
        main: MainDictionary | None,
        user: UserWords | None,
        keep_words: Sequence[str],
        keep_patterns: Sequence[str],
        allow_pos: Sequence[str],
    ) -> None:
        self._gives_tags, self._allow_pos = style.mode == "tagged", allow_pos
        style = style._replace(mode="tagged") if allow_pos else style
        self._style, self._main, self._user = style, main, user
        self._keep_words, self._keep_patterns = keep_words, keep_patterns

    @cached_property
    def finders(self) -> list[Finder]:
        finders: list[Finder] = [WordFinder(self._keep_words, False)] if self._keep_words else []
        finders += pattern_finders(self._keep_patterns)
        if unmatched := _beyond_jieba(self._user, self._style):
            finders.append(WordFinder(unmatched, self._style.keep_runs))
        return [*finders, pattern_finder(RUNS)] if self._style.keep_runs else finders

    def _make(self, on_kernels: bool) -> Cutter:
        words = shared_dictionary(self._main, self._user, on_kernels)
        cutter = words.cutter(self._style)
        tagged_by = words if self._style.mode == "tagged" else None
        if self.finders:
            cutter = KeepingCutter(cutter, self.finders, tagged_by, on_kernels)
        if self._allow_pos:
            cutter = FilteringCutter(cutter, AllowedTags(self._allow_pos), words.tags)
        return cutter

    @cached_property
    def reference(self) -> Cutter:
        return self._make(on_kernels=False)

    @cached_property
    def compiled(self) -> Cutter:
        return self._make(on_kernels=True)

    @cached_property
    def _tags(self) -> Texts:
        return Texts.pack(shared_dictionary(self._main, self._user, True).tags)

    def _column(self, texts: Column) -> Column:
        found = texts.strings.scan(self.compiled)
        if self._gives_tags:
            return cut_column(texts, found, tags=Coded(self._tags, found.labels))
        fallback: Mask | None = None
        if self._style.mode == "full" and found.labels.any():  # see kernels/chinese/full.c
            fallback = having(found.rows, found.labels > 0)
        return cut_column(texts, found, fallback=fallback)

    def _remark(self) -> str:
        return slow_patterns(self.finders) + (", with tags" if self._style.mode == "tagged" else "")

    def plan(self, step: Transform, request: Request) -> Plan:
        is_tagged = self._gives_tags

        def cut(text: str) -> Cut:
            found = (self.compiled if request.kernels else self.reference).locate(text)
            words, starts, ends, tags = [*map(list, zip(*found, strict=True))] or ([], [], [], [])
            return Cut(words, starts, ends, tags if is_tagged else None)

        plain = kernel("dictionary", self._column)
        path = replace(plain, describe=lambda: plain.describe() + self._remark())
        if self._style.mode == "full":
            path = replace(
                path, fallback_for="in which jieba glues letters into a token that is no slice"
            )
        tokens = self.compiled.tokens if request.kernels else lambda t: self.reference.tokens(t)
        output = TOKENS._replace(tagged=is_tagged)
        return cutting_plan(step, request, tokens, cut, path, output=output)


def _beyond_jieba(user: UserWords | None, style: Style) -> list[str]:
    """The user's words that jieba would load and never match."""
    outside = OUTSIDE_TAGGED_BLOCKS if style.mode == "tagged" else OUTSIDE_BLOCKS
    if user is None or not re.search(outside, "".join([entry[0] for entry in user.entries])):
        return []
    latest = {
        word: frequency for word, frequency, _ in user.entries if not can_match(word, outside)
    }
    return [word for word, frequency in latest.items() if frequency != 0]
