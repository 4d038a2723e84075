"""Unicode's words, with the runs of Han, kana and Thai cut by the package's models."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from wordspan.columns.lists import Columns
from wordspan.columns.strings import (
    Bytes,
    ColumnScan,
    Found,
    Ints,
    RowScan,
    Span,
    Strings,
    Texts,
    having,
    row_scan,
)
from wordspan.core.errors import OneWarning
from wordspan.core.imports import np
from wordspan.core.plan import ColumnPath
from wordspan.kernels import native
from wordspan.patterns.compiled import CompiledPattern, compiled_pattern
from wordspan.patterns.kernel_tables import load_class_finder
from wordspan.tokenizers.lexicon.kept_spans import kept_and_rest, merged
from wordspan.tokenizers.segmenter.by_script import (
    HAN_OR_KANA,
    KANA,
    THAI,
    UNLEARNT,
    model_loader,
    warn_of_unlearnt,
)
from wordspan.tokenizers.segmenter.plans import ModelCutter

_MARK = r"[\p{WB=Extend}\p{WB=Format}\u200d]"
_LETTERS = [f"[{HAN_OR_KANA}]", f"[{THAI}]", UNLEARNT]
# A zero-width space stands between words in Khmer and Burmese, and is not among the marks.
_RUNS = "|".join(f"{letter}(?:{letter}|{_MARK})*" for letter in _LETTERS)
# Most texts have none of these letters, and one class tells that much sooner than the runs do.
_ANY_LETTER = rf"[{HAN_OR_KANA}\p{{Line_Break=SA}}]"


class MixedWords:
    """A ``Scanner``, with its reference in ``spans``. A run with no model stays whole."""

    def __init__(self, words: CompiledPattern, warns: bool = True) -> None:
        self._words, self._runs, self._model = words, compiled_pattern(_RUNS), model_loader()
        self._any_letters = compiled_pattern(_ANY_LETTER + "+")
        self._kernels: tuple[native.Scanner, native.Scanner] | None = None
        self._kana, self._thai = compiled_pattern(f"[{KANA}]+"), compiled_pattern(f"[{THAI}]+")
        self._unlearnt, self._warning = (
            compiled_pattern(f"{UNLEARNT}+"),
            OneWarning() if warns else None,
        )

    def _cut(
        self, text: str, spans_of: Callable[[CompiledPattern | ModelCutter, str], Sequence[Span]]
    ) -> list[Span]:
        runs, found, at = spans_of(self._runs, text), list[Span](), 0
        for_han = "ja" if runs and spans_of(self._kana, text) else "zh"
        for start, end in runs:
            found += [(at + s, at + e) for s, e in spans_of(self._words, text[at:start])]
            run, at = text[start:end], end
            if spans_of(self._unlearnt, run[0]):
                self._warn(run)
                found.append((start, end))
            else:
                model = self._model("th" if spans_of(self._thai, run[0]) else for_han)
                found += [(start + s, start + e) for s, e in spans_of(model, run)]
        return found + [(at + s, at + e) for s, e in spans_of(self._words, text[at:])]

    def _warn(self, run: str) -> None:
        if self._warning:
            warn_of_unlearnt(self._warning, run)

    def spans(self, text: str) -> list[Span]:
        return self._cut(text, lambda scanner, part: scanner.spans(part))

    def row(self, text: str) -> RowScan:
        if text.isascii() or not self._any_letters.tokens(text):
            return self._words.row(text)
        return row_scan(self._cut(text, lambda s, part: [*zip(*s.row(part)[:2], strict=True)]))

    def _ready_kernels(self) -> tuple[native.Scanner, native.Scanner] | None:
        """Those for words and for any letter, once there has been text enough for the first."""
        if self._kernels is None and (words := self._words.ready_kernel()):
            self._kernels = words, load_class_finder(_ANY_LETTER)
        return self._kernels

    def tokens(self, text: str) -> list[str]:
        if kernels := self._kernels or self._ready_kernels():
            if (tokens := kernels[0].tokens_unless(text, kernels[1])) is not None:
                return tokens
        elif text.isascii() or not self._any_letters.tokens(text):
            return self._words.tokens(text)
        return [text[start:end] for start, end in zip(*self.row(text)[:2], strict=True)]

    def _has_runs(self, texts: Strings) -> bool:
        kernels = self._ready_kernels()
        return len(texts.scan(kernels[1] if kernels else self._any_letters).starts) > 0

    def kernel_for(self, texts: Strings) -> native.PackingScanner | None:
        return None if self._has_runs(texts) else self._words.kernel_for(texts)

    def column(self, data: Bytes, offsets: Ints) -> ColumnScan:
        if not self._has_runs(texts := Texts(data, offsets)):
            return self._words.column(data, offsets)
        runs, rest = kept_and_rest(texts, [self._runs])
        is_kana, is_thai, is_unlearnt = (
            runs.scan(script).counts() > 0 for script in (self._kana, self._thai, self._unlearnt)
        )
        rows = np.searchsorted(runs.starts, offsets).astype(np.int32)
        has_kana, is_han = np.repeat(having(rows, is_kana), np.diff(rows)), ~is_thai & ~is_unlearnt
        chosen = {"th": is_thai, "ja": is_han & has_kana, "zh": is_han & ~has_kana}
        parts: list[Found | Strings] = [rest.scan(self._words)]
        parts += [
            runs.take(np.flatnonzero(mask)).scan(self._model(name))
            for name, mask in chosen.items()
            if mask.any()
        ]
        if len(whole := runs.take(np.flatnonzero(is_unlearnt))):
            self._warn(whole.take(np.arange(1)).tolist()[0])
            parts.append(whole)
        starts, ends = merged(*(p.starts for p in parts)), merged(*(p.ends for p in parts))
        return np.searchsorted(starts, offsets).astype(np.int32), starts, ends, b""

    def column_path(self, run: Callable[[Columns], Columns]) -> ColumnPath:
        path = self._words.column_path(run)
        return replace(
            path, describe=lambda: f"{path.describe()}, and the segmenter's for Han, kana and Thai"
        )
