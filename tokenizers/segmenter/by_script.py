"""Choosing among the package's models by the scripts that a row is written in.

Thai goes to the Thai model. Han goes to the Japanese model in a row that has kana, and otherwise
to the Chinese one, which also takes all other text.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise

import regex

from wordspan.columns.strings import (
    Bytes,
    ColumnScan,
    Ints,
    PythonScanner,
    RowScan,
    Span,
    Texts,
    having,
    row_scan,
)
from wordspan.core.errors import OneWarning, phrase, show
from wordspan.core.forking import cached_property
from wordspan.core.imports import np
from wordspan.patterns.compiled import CompiledPattern, compiled_pattern
from wordspan.tokenizers.lexicon.kept_spans import kept_spans, pattern_finders
from wordspan.tokenizers.segmenter.model import packaged
from wordspan.tokenizers.segmenter.plans import ModelCutter, scan_by_rows

# Each of these is the inside of a set of characters.
KANA = r"\p{sc=Hiragana}\p{sc=Katakana}"
HAN_OR_KANA = rf"\p{{sc=Han}}{KANA}ーｰ〆"
THAI = "\u0e01-\u0e30\u0e32\u0e33\u0e40-\u0e46"  # its letters
# The letters of Khmer, Lao, Burmese and the other scripts that have neither spaces nor a model.
UNLEARNT = r"[^\P{Line_Break=SA}\P{L}\p{sc=Thai}]"


def warn_of_unlearnt(warning: OneWarning, run: str) -> None:
    warning(
        f"there is no model for the script of {show(run, 20)}, so its runs of letters stay whole. "
        "To get its words, make a model from segmented sentences with "
        + phrase(python="WordSegmenter.train.", command_line="wordspan train.")
    )


def model_loader(
    user_words: tuple[str, ...] = (), patterns: Sequence[str] = ()
) -> Callable[[str], ModelCutter]:
    """A model is loaded when a text first needs it."""
    return cache(lambda name: ModelCutter(packaged(name), user_words, patterns))


class ScriptCutter:
    """A ``Scanner``, with its reference in ``spans``."""

    def __init__(self, user_words: tuple[str, ...], patterns: Sequence[str]) -> None:
        self._user_words, self.finders = user_words, pattern_finders(patterns)
        self._model, self._warning = model_loader(user_words, patterns), OneWarning()
        # One search tells that a Chinese row has none of the others.
        self._other = compiled_pattern(f"(?:[{KANA}{THAI}]|{UNLEARNT})+")
        self._regions = regex.compile(rf"[{THAI}][^{HAN_OR_KANA}]*|[{HAN_OR_KANA}][^{THAI}]*")
        self._kana, self._thai = compiled_pattern(f"[{KANA}]+"), compiled_pattern(f"[{THAI}]+")
        self._han, self._unlearnt = (
            compiled_pattern(f"[{HAN_OR_KANA}]+"),
            compiled_pattern(f"{UNLEARNT}+"),
        )

    def _parts(self, text: str, kernels: bool) -> list[tuple[int, int, ModelCutter]]:
        """The spans of a text, each with its model."""

        def found(matcher: CompiledPattern, part: str = text) -> Sequence[Span]:
            return [*zip(*matcher.row(part)[:2], strict=True)] if kernels else matcher.spans(part)

        if not found(self._other):
            return [(0, len(text), self._model("zh"))]
        if self._warning and (runs := found(self._unlearnt)):
            warn_of_unlearnt(self._warning, text[slice(*runs[0])])
        for_han = "ja" if found(self._kana) else "zh"
        edges = self._changes_of_script(text, kernels) if found(self._thai) else []
        parts = []
        for start, end in pairwise([0, *edges, len(text)]):
            is_thai = found(self._thai, text[start:end])
            parts.append((start, end, self._model("th" if is_thai else for_han)))
        return parts

    def _changes_of_script(self, text: str, kernels: bool) -> list[int]:
        """Where Thai gives way to Han or kana, or the reverse, but not inside what stays whole."""
        edges = [region.start() for region in self._regions.finditer(text)][1:]
        if not edges:
            return []
        whole = kept_spans(text, self.finders, on_kernels=kernels)
        for word in self._words_of_both_scripts:
            whole += (found.span() for found in regex.finditer(regex.escape(word), text))
        inside = {at for start, end in whole for at in range(start + 1, end)}
        return [edge for edge in edges if edge not in inside]

    @cached_property
    def _words_of_both_scripts(self) -> list[str]:
        return [word for word in self._user_words if len(self._regions.findall(word)) > 1]

    def spans(self, text: str) -> list[Span]:
        return [
            (start + first, start + last)
            for start, end, model in self._parts(text, kernels=False)
            for first, last in model.spans(text[start:end])
        ]

    def _row_spans(self, text: str) -> list[Span]:
        return [
            (start + first, start + last)
            for start, end, model in self._parts(text, kernels=True)
            for first, last in zip(*model.row(text[start:end])[:2], strict=True)
        ]

    def row(self, text: str) -> RowScan:
        return row_scan(self._row_spans(text))

    def tokens(self, text: str) -> list[str]:
        if not self._other.tokens(text):
            return self._model("zh").tokens(text)
        parts = self._parts(text, kernels=True)
        return [token for start, end, model in parts for token in model.tokens(text[start:end])]

    def column(self, data: Bytes, offsets: Ints) -> ColumnScan:
        texts = Texts(data, offsets)
        if not len((others := texts.scan(self._other)).starts):
            return self._model("zh").column(data, offsets)
        runs = texts.at(others)
        if self._warning and len((unlearnt := runs.scan(self._unlearnt)).starts):
            warn_of_unlearnt(self._warning, texts.at(unlearnt).take(np.arange(1)).tolist()[0])
        has_kana, has_thai = (
            having(others.rows, runs.scan(script).counts() > 0)
            for script in (self._kana, self._thai)
        )
        is_mixed = has_thai & (texts.scan(self._han).counts() > 0) if has_thai.any() else has_thai
        rows = {"zh": ~has_kana & ~has_thai, "ja": has_kana & ~has_thai, "th": has_thai & ~is_mixed}
        scanners = [(mask, self._model(name)) for name, mask in rows.items() if mask.any()]
        return scan_by_rows(texts, [*scanners, (is_mixed, PythonScanner(self._row_spans))])
