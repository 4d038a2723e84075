"""Unicode's words, with the runs of Han, kana and Thai cut by the package's models."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from wordspan.automata.matcher import Matcher, matcher_for
from wordspan.core.columns import Columns
from wordspan.core.plan import ColumnPath
from wordspan.core.strings import Bytes, ColumnScan, Ints, RowScan, Span, Texts, having, row_scan
from wordspan.core.support.lazy import np
from wordspan.tokenizers.lexicon.keeping import kept_and_rest, merged
from wordspan.tokenizers.segmenting.cutter import ModelCutter
from wordspan.tokenizers.segmenting.model import PACKAGED, packaged

_KANA = r"\p{sc=Hiragana}\p{sc=Katakana}"
_HAN_OR_KANA = rf"[\p{{sc=Han}}{_KANA}ーｰ〆]"
_THAI = r"[^\P{sc=Thai}\P{L}]"
_MARK = r"[\p{WB=Extend}\p{WB=Format}\u200d]"
_RUNS = rf"{_HAN_OR_KANA}(?:{_HAN_OR_KANA}|{_MARK})*|{_THAI}(?:{_THAI}|{_MARK})*"
_FIRST_THAI, _LAST_THAI, _THAI_LEAD_BYTE = "\u0e00", "\u0e7f", 0xE0


class MixedWords:
    """A ``Scanner``, with its definition in ``spans``. A model is loaded when a text needs it."""

    def __init__(self, words: Matcher) -> None:
        self._words, self._runs, self._kana = words, matcher_for(_RUNS), matcher_for(f"[{_KANA}]+")
        self._models = {name: ModelCutter(packaged(name)) for name in PACKAGED}

    def _cut(
        self, text: str, spans_of: Callable[[Matcher | ModelCutter, str], Sequence[Span]]
    ) -> list[Span]:
        runs, found, at = spans_of(self._runs, text), list[Span](), 0
        for_han = "ja" if runs and spans_of(self._kana, text) else "zh"
        for start, end in runs:
            model = self._models["th" if _FIRST_THAI <= text[start] <= _LAST_THAI else for_han]
            found += [(at + s, at + e) for s, e in spans_of(self._words, text[at:start])]
            found += [(start + s, start + e) for s, e in spans_of(model, text[start:end])]
            at = end
        return found + [(at + s, at + e) for s, e in spans_of(self._words, text[at:])]

    def spans(self, text: str) -> list[Span]:
        return self._cut(text, lambda scanner, part: scanner.spans(part))

    def row(self, text: str) -> RowScan:
        if text.isascii():
            return self._words.row(text)
        return row_scan(self._cut(text, lambda s, part: [*zip(*s.row(part)[:2], strict=True)]))

    def tokens(self, text: str) -> list[str]:
        return [text[start:end] for start, end in zip(*self.row(text)[:2], strict=True)]

    def column(self, data: Bytes, offsets: Ints) -> ColumnScan:
        runs, rest = kept_and_rest(Texts(data, offsets), [self._runs])
        if not len(runs):
            return self._words.column(data, offsets)
        rows = np.searchsorted(runs.starts, offsets).astype(np.int32)
        has_kana = np.repeat(having(rows, runs.scan(self._kana).counts() > 0), np.diff(rows))
        is_thai = data[runs.starts] == _THAI_LEAD_BYTE  # no Han or kana begins with it
        chosen = {"th": is_thai, "ja": has_kana & ~is_thai, "zh": ~has_kana & ~is_thai}
        parts = [rest.scan(self._words)] + [
            runs.take(np.flatnonzero(mask)).scan(self._models[name])
            for name, mask in chosen.items()
            if mask.any()
        ]
        starts, ends = merged(*(p.starts for p in parts)), merged(*(p.ends for p in parts))
        return np.searchsorted(starts, offsets).astype(np.int32), starts, ends, b""

    def column_path(self, run: Callable[[Columns], Columns]) -> ColumnPath:
        path = self._words.column_path(run)
        return replace(
            path, describe=lambda: f"{path.describe()}, and the segmenter's for Han, kana and Thai"
        )
