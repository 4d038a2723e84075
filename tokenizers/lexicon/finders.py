"""Finding the stretches of a text that must stay whole."""

from __future__ import annotations

from collections.abc import Sequence

from wordspan.core.strings import (
    Bytes,
    ColumnScan,
    Ints,
    RowScan,
    Span,
)
from wordspan.core.support.charsets import bitmap
from wordspan.core.support.forking import cached_property
from wordspan.kernels import native

# In the order in which they take their turn: a date is no longer there for "number" to cut.
# The escapes from \uff0b on are the full-width forms. The full-width comma is also the comma of
# Chinese prose, so it groups only full-width digits.
PRESETS = {
    "url": r"(?ai)(?:(?:https?|ftp)://|\bwww\.)[\w\-.~:/?#\[\]@!$&'()*+,;=%]*[\w/#=%~-]",
    "email": r"(?a)(?<![\w.%+-])[\w.%+-]+@[a-zA-Z\d-]+(?:\.[a-zA-Z\d-]+)+",
    "date": r"""(?x)(?<!\d)
        (?: (?: \d{4} [-\uff0d] \d\d? [-\uff0d] \d\d? | \d{4} [/\uff0f] \d\d? [/\uff0f] \d\d?
            | \d{4} [.\uff0e] \d\d? [.\uff0e] \d\d? | \d\d? [/\uff0f] \d\d? [/\uff0f] \d{4} ) (?!\d)
          | \d{4}年 \d\d?月 (?: \d\d?[日号] )? | \d\d?月 \d\d?[日号] )""",
    "number": r"""(?x)(?<![A-Za-z\d.]) [-+\uff0d\uff0b]?
        (?: (?: \d{1,3} (?:,\d{3})+ | [\uff10-\uff19]{1,3} (?: \uff0c [\uff10-\uff19]{3} )+ )
            (?!\d) (?: [.\uff0e] \d+ )?
          | \d+ (?: [.\uff0e] \d+ )+ | \d++ (?![A-Za-z]) )
        (?: [eE\uff45\uff25] [-+\uff0d\uff0b]? \d+ )? [%％]?""",
}

_RUN = r"(?:[^\P{L}\p{Han}]|[\p{M}\p{Nd}\u200c\u200d])"
_PICTURE = r"\p{Extended_Pictographic}\p{GCB=Extend}*+"
# Emoji sequences, and words that are not all ASCII. Those that are, the segmenter itself guards.
RUNS = rf"""(?x)
    \p{{RI}}{{2}} | [\#*0-9] \ufe0f? \u20e3 | {_PICTURE} (?: \u200d {_PICTURE} )*
  | (?: (?<![A-Za-z0-9]) [A-Za-z0-9]++ (?![\0-\x7f]) {_RUN}
      | (?![\0-\x7f]) (?: [^\P{{L}}\p{{Han}}] | \p{{Nd}} ) ) {_RUN}*
"""


class WordFinder:
    """Literal words: the leftmost first, and there the longest.

    With ``keep_runs``, a word does not begin or end inside a run of letters.
    """

    def __init__(self, words: Sequence[str], keep_runs: bool) -> None:
        self._words, self._joining = frozenset(words), None
        self._lengths = sorted(set(map(len, words)), reverse=True)
        if keep_runs:
            from wordspan.automata.classes import members

            self._joining = bitmap(members(_RUN))

    def _joins(self, text: str, at: int) -> bool:
        bits, pair = self._joining, [ord(c) for c in text[at - 1 : at + 1]] if at else []
        return bits is not None and len(pair) == 2 and all(bits[c >> 3] >> c % 8 & 1 for c in pair)

    def spans(self, text: str) -> list[Span]:
        """The definition."""
        found, start = [], 0
        while start < len(text):
            ends = (start + length for length in self._lengths if start + length <= len(text))
            ends = (e for e in ends if text[start:e] in self._words and not self._joins(text, e))
            if end := 0 if self._joins(text, start) else next(ends, 0):
                found.append((start, end))
            start = end or start + 1
        return found

    @cached_property
    def _kernel(self) -> native.WordFinder:
        return native.WordFinder(self._words, self._joining)

    def row(self, text: str) -> RowScan:
        return self._kernel.row(text)

    def column(self, data: Bytes, offsets: Ints) -> ColumnScan:
        return self._kernel.column(data, offsets)
