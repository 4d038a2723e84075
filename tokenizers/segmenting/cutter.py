"""A segmenter's options at work: its model, on the kernel or in Python, and what it keeps."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, chain, pairwise
from typing import TYPE_CHECKING

import regex

from wordspan.core.strings import Bytes, ColumnScan, Ints, RowScan, Span, Texts
from wordspan.core.support.cache import Section, cached
from wordspan.core.support.lazy import np
from wordspan.kernels import native
from wordspan.tokenizers.lexicon.installed import JIEBA_RELEASE
from wordspan.tokenizers.lexicon.keeping import kept_and_rest, kept_spans, pattern_finders
from wordspan.tokenizers.segmenting.model import SegmenterModel

if TYPE_CHECKING:
    from wordspan.tokenizers.segmenting.definition import Definition
    from wordspan.tokenizers.segmenting.guards import UserWordSet


# With its tables in the cache, a new process imports neither the builder nor the definition.
@lru_cache(maxsize=8)
def _tables(model: SegmenterModel) -> list[memoryview]:
    def build() -> list[Section]:
        from wordspan.tokenizers.segmenting.kernel_model import build_tables

        return build_tables(model.weights)

    sources = [model.content, regex.__version__.encode(), JIEBA_RELEASE.encode()]
    return cached("segmenter", sources, build)


@lru_cache(maxsize=4)
def _definition(model: SegmenterModel) -> Definition:
    from wordspan.tokenizers.segmenting.definition import Definition

    return Definition(model.weights)


@lru_cache(maxsize=8)
def _scanner(model: SegmenterModel, user_words: tuple[str, ...]) -> native.LinearScanner:
    """Equal segmenters share it, so a copy that a worker unpickles is ready at once."""
    return native.LinearScanner(_tables(model), user_words)


class ModelCutter:
    """A ``Scanner``, with its definition in ``spans``."""

    def __init__(
        self, model: SegmenterModel, user_words: tuple[str, ...] = (), patterns: Sequence[str] = ()
    ) -> None:
        self._model, self._user_words, self.finders = model, user_words, pattern_finders(patterns)

    @cached_property
    def _word_set(self) -> UserWordSet:
        from wordspan.tokenizers.segmenting.guards import UserWordSet

        return UserWordSet(self._user_words)

    def spans(self, text: str) -> list[Span]:
        kept = kept_spans(text, self.finders, on_kernels=False)
        return _definition(self._model).spans(text, self._word_set, kept)

    @cached_property
    def _kernel(self) -> native.LinearScanner:
        return _scanner(self._model, self._user_words)

    def _kernel_for(self, text: str) -> native.LinearScanner:
        if not self.finders or not (kept := kept_spans(text, self.finders, on_kernels=True)):
            return self._kernel
        parts = (text[start:end] for start, end in pairwise(chain([0], *kept)))
        sizes = (len(part.encode(errors="surrogatepass")) for part in parts)
        return self._kernel.keeping(array("i", accumulate(sizes)))

    def tokens(self, text: str) -> list[str]:
        return self._kernel_for(text).tokens(text)

    def row(self, text: str) -> RowScan:
        return self._kernel_for(text).row(text)

    def column(self, data: Bytes, offsets: Ints) -> ColumnScan:
        kept, _ = kept_and_rest(Texts(data, offsets), self.finders)
        edges = np.stack([kept.starts, kept.ends], axis=1).ravel()
        return self._kernel.keeping(edges).column(data, offsets)
