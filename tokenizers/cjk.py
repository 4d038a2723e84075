"""Overlapping pairs of Han, kana and Hangul, as search engines index them."""

from collections.abc import Callable
from dataclasses import dataclass

from wordspan.columns.lists import Columns
from wordspan.columns.strings import (
    Bytes,
    ColumnScan,
    Ints,
    RowScan,
    Span,
    Strings,
    Texts,
    row_scan,
)
from wordspan.core.imports import np
from wordspan.core.plan import ColumnPath
from wordspan.patterns.compiled import compiled_pattern
from wordspan.tokenizers.patterns import PatternScanner, PatternTokenizer
from wordspan.tokenizers.unicode_segments import UnicodeWordTokenizer

# A character takes its marks along, such as a variation selector or a half-width voicing mark.
_CHARACTER = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\u30fc\uff70][\p{M}\uff9e\uff9f]*+"


@dataclass(frozen=True)
class CjkBigramTokenizer(PatternTokenizer):
    """Unicode's words, but a run of Han, kana or Hangul gives its overlapping pairs of characters.

    A run of one character gives that. It needs no dictionary, so a query is cut as a document is.

    Returns:
        A tokenizer, from a text to a list of tokens.

    Example:
        >>> import wordspan as ws
        >>> ws.CjkBigramTokenizer()("北京大学 PhD 班")
        ['北京', '京大', '大学', 'PhD', '班']
    """

    def __wordspan_scanner__(self) -> PatternScanner:
        return _Bigrams()


class _Bigrams:
    def __init__(self) -> None:
        self._characters = compiled_pattern(_CHARACTER)
        self._rest = compiled_pattern(f"(?:{_CHARACTER})+", "gaps")
        self._words = UnicodeWordTokenizer().__wordspan_scanner__()

    def _tokens(self, text: str, find: Callable[[PatternScanner, str], list[Span]]) -> list[Span]:
        tokens = [
            (first + start, first + end)
            for first, last in find(self._rest, text)
            for start, end in find(self._words, text[first:last])
        ]
        characters = [(-1, -1), *find(self._characters, text), (-1, -1)]
        for before, (start, end), after in zip(
            characters, characters[1:], characters[2:], strict=False
        ):
            if after[0] == end:
                tokens.append((start, after[1]))
            elif before[1] != start:
                tokens.append((start, end))
        return sorted(tokens)

    def spans(self, text: str) -> list[Span]:
        return self._tokens(text, lambda scanner, part: scanner.spans(part))

    def row(self, text: str) -> RowScan:
        return row_scan(self._tokens(text, lambda s, part: [*zip(*s.row(part)[:2], strict=True)]))

    def tokens(self, text: str) -> list[str]:
        return [text[start:end] for start, end in zip(*self.row(text)[:2], strict=True)]

    def column(self, data: Bytes, offsets: Ints) -> ColumnScan:
        texts = Texts(data, offsets)
        if not len((characters := texts.scan(self._characters)).starts):
            return self._words.column(data, offsets)
        rest = texts.scan(self._rest)
        words = texts.at(rest).scan(self._words)
        # Whether each character follows another in its run, and once more for the end.
        follows = np.concatenate([[False], characters.starts[1:] == characters.ends[:-1], [False]])
        follows[characters.rows] = False
        ends = np.where(follows[1:], np.roll(characters.ends, -1), characters.ends)
        pairs = characters._replace(ends=ends).keep(follows[1:] | ~follows[:-1])
        # Starts and ends both rise from token to token, so they sort alike.
        starts, ends = (np.sort(np.append(pairs[n], words[n]), kind="stable") for n in (1, 2))
        return pairs.rows + words.rows[rest.rows], starts, ends, b""

    def kernel_for(self, texts: Strings) -> None:
        return None

    def column_path(self, run: Callable[[Columns], Columns]) -> ColumnPath:
        return self._characters.column_path(run)
