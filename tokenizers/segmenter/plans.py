"""A segmenter's options at work: its model, on the kernel or in Python, and what it keeps."""

from __future__ import annotations

import re
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import accumulate, chain, pairwise
from typing import TYPE_CHECKING

import regex

from wordspan.columns.strings import (
    Bytes,
    ColumnScan,
    ColumnScanner,
    Ints,
    Mask,
    PythonScanner,
    RowScan,
    Span,
    Texts,
    row_scan,
)
from wordspan.core.forking import cached_property
from wordspan.core.imports import np
from wordspan.core.table_cache import Section, cached
from wordspan.kernels import native
from wordspan.patterns.compiled import compiled_pattern
from wordspan.tokenizers.lexicon.installed_jieba import JIEBA_RELEASE
from wordspan.tokenizers.lexicon.kept_spans import (
    kept_and_rest,
    kept_spans,
    merged,
    pattern_finders,
)
from wordspan.tokenizers.segmenter.kana_forms import OTHER_FORMS, usual_form
from wordspan.tokenizers.segmenter.model import SegmenterModel

if TYPE_CHECKING:
    from wordspan.tokenizers.segmenter.guards import UserWordSet
    from wordspan.tokenizers.segmenter.reference import Reference


_find_other_kana = re.compile(OTHER_FORMS).search


# With its tables in the cache, a new process imports neither the builder nor the reference.
@lru_cache(maxsize=8)
def _tables(model: SegmenterModel) -> list[memoryview]:
    def build() -> list[Section]:
        from wordspan.tokenizers.segmenter.kernel_tables import build_tables

        return build_tables(model.weights)

    sources = [model.content, regex.__version__.encode(), JIEBA_RELEASE.encode()]
    return cached("segmenter", sources, build)


@lru_cache(maxsize=4)
def _by_reference(model: SegmenterModel) -> Reference:
    from wordspan.tokenizers.segmenter.reference import Reference

    return Reference(model.weights)


@lru_cache(maxsize=8)
def _scanner(model: SegmenterModel, user_words: tuple[str, ...]) -> native.LinearScanner:
    """Equal segmenters share it, so a copy that a worker unpickles is ready at once."""
    return native.LinearScanner(_tables(model), user_words)


class ModelCutter:
    """A ``Scanner``, with its reference in ``spans``."""

    def __init__(
        self, model: SegmenterModel, user_words: tuple[str, ...] = (), patterns: Sequence[str] = ()
    ) -> None:
        self._model, self._user_words, self.finders = model, user_words, pattern_finders(patterns)

    @cached_property
    def _folds_kana(self) -> bool:
        """Whether the model has learnt katakana, but only in its usual form."""
        letters = "".join(self._model.weights.grams)
        return "ン" in letters and "ﾝ" not in letters

    def _has_other_kana(self, text: str) -> bool:
        return bool(_find_other_kana(text)) and self._folds_kana

    @cached_property
    def _words(self) -> tuple[str, ...]:
        usual = [usual_form(word)[0] for word in self._user_words if self._has_other_kana(word)]
        return tuple(dict.fromkeys([*self._user_words, *usual]))

    @cached_property
    def _word_set(self) -> UserWordSet:
        from wordspan.tokenizers.segmenter.guards import UserWordSet

        return UserWordSet(self._words)

    @cached_property
    def _kernel(self) -> native.LinearScanner:
        return _scanner(self._model, self._words)

    def _spans(self, text: str, kernels: bool) -> list[Span]:
        kept = kept_spans(text, self.finders, on_kernels=kernels)
        if not self._has_other_kana(text):
            return self._cut(text, kept, kernels)
        usual, origins = usual_form(text)
        kept = [(bisect_left(origins, start), bisect_left(origins, end)) for start, end in kept]
        spans = self._cut(usual, [(start, end) for start, end in kept if start < end], kernels)
        return [(origins[start], origins[end]) for start, end in spans]

    def _cut(self, text: str, kept: list[Span], kernels: bool) -> list[Span]:
        if not kernels:
            return _by_reference(self._model).spans(text, self._word_set, kept)
        return [*zip(*self._keeping(text, kept).row(text)[:2], strict=True)]

    def _keeping(self, text: str, kept: list[Span]) -> native.LinearScanner:
        if not kept:
            return self._kernel
        parts = (text[start:end] for start, end in pairwise(chain([0], *kept)))
        sizes = (len(part.encode(errors="surrogatepass")) for part in parts)
        return self._kernel.keeping(array("i", accumulate(sizes)))

    def spans(self, text: str) -> list[Span]:
        return self._spans(text, kernels=False)

    def tokens(self, text: str) -> list[str]:
        if self._has_other_kana(text):
            return [text[start:end] for start, end in self._spans(text, kernels=True)]
        return self._keeping(text, kept_spans(text, self.finders, on_kernels=True)).tokens(text)

    def row(self, text: str) -> RowScan:
        return row_scan(self._spans(text, kernels=True))

    def column(self, data: Bytes, offsets: Ints) -> ColumnScan:
        texts = Texts(data, offsets)
        has_other_kana = texts.scan(compiled_pattern(OTHER_FORMS)).counts() > 0
        if has_other_kana.any() and self._folds_kana:
            in_python = PythonScanner(partial(self._spans, kernels=True))
            return scan_by_rows(texts, [(has_other_kana, in_python), (~has_other_kana, self)])
        kept, _ = kept_and_rest(texts, self.finders)
        edges = np.stack([kept.starts, kept.ends], axis=1).ravel()
        return self._kernel.keeping(edges).column(data, offsets)


def scan_by_rows(texts: Texts, scanners: Sequence[tuple[Mask, ColumnScanner]]) -> ColumnScan:
    """Each scanner on the rows of its mask. No two spans may overlap."""
    parts = [texts.take(np.flatnonzero(rows)).scan(one) for rows, one in scanners if rows.any()]
    starts, ends = merged(*(p.starts for p in parts)), merged(*(p.ends for p in parts))
    return np.searchsorted(starts, texts.offsets).astype(np.int32), starts, ends, b""
