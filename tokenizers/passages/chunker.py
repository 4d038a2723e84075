"""Cutting texts into passages of a limited size."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, replace
from functools import cache
from itertools import chain, pairwise

import regex

from wordspan.columns.code_points import bitmap, ranges_of
from wordspan.columns.strings import (
    Bytes,
    ColumnScan,
    Found,
    Ints,
    RowScan,
    Span,
    Texts,
    as_ints,
    offsets_from,
    row_scan,
)
from wordspan.core.errors import InputTypeError, OptionError, check_count, option, show
from wordspan.core.forking import cached_property
from wordspan.core.imports import np, pa
from wordspan.core.limits import MAX_ROW_BYTES
from wordspan.core.plan import ColumnPath, Plan, Request, on_one
from wordspan.core.rows import RowFunction
from wordspan.core.tokenizer import Tokenizer, scan_column, scanning_plan
from wordspan.core.values import check_wrapping, set_options
from wordspan.kernels import native
from wordspan.patterns.compiled import compiled_pattern
from wordspan.tokenizers.passages.cuts import PassageCutter, Places, TokenPlaces
from wordspan.tokenizers.passages.sizes import TokenCounter
from wordspan.tokenizers.patterns import PatternScanner
from wordspan.tokenizers.segmenter.mixed_scripts import MixedWords
from wordspan.tokenizers.sentence_rules import sentence_scanner
from wordspan.tokenizers.space import SPLIT_SPACES
from wordspan.tokenizers.uax29 import grapheme_pattern, word_pattern

_BLANK_LINE = r"\n[^\S\n]*\n|\r[^\S\r\n]*\r|\u2029"
_CLAUSE_END = r"(?:[，、；：､\u060c\u104a]|[,;](?!\d))+[\p{Pe}\p{Pf}]*(?![\p{M}\u200d])"
_CLINGS = regex.compile(r"[\p{Terminal_Punctuation}\p{Pe}\p{Pf}]")  # these begin no passage


@dataclass(frozen=True)
class Chunker(Tokenizer):
    """Passages of at most ``size`` characters, or tokens of ``tokenizer``.

    Each is a slice of the text, and ends at the last of the strongest boundaries that fit: of a
    paragraph, a sentence, a line, a space, a comma, a word or a grapheme. Only white space is
    left out.

    Args:
        size: The most that a passage may hold.
        overlap: How much of a passage's end the next may repeat, in the unit of ``size``.
        tokenizer: A transform or a function that gives a text's tokens, or their number. A passage
            that is tokenized alone is then within ``size``, with the special tokens that a model
            adds to it.

    Returns:
        A tokenizer, from a text to a list of passages.

    Example:
        >>> import wordspan as ws
        >>> ws.Chunker(24)("Rain at last. The river is rising fast.")
        ['Rain at last.', 'The river is rising', 'fast.']
        >>> ws.Chunker(3, overlap=1, tokenizer=str.split)("to be or not to")
        ['to be or', 'or not to']
    """

    size: int
    _: KW_ONLY
    overlap: int = 0
    tokenizer: RowFunction | None = None

    def __post_init__(self) -> None:
        size, overlap = check_count("size", self.size), check_count("overlap", self.overlap, 0)
        set_options(self, size=size, overlap=overlap)
        if overlap >= size:
            raise OptionError(
                option("overlap")
                + f" is {overlap}; make it less than "
                + option("size")
                + f", which is {size}."
            )
        if self.tokenizer is None:
            return
        if not callable(self.tokenizer):
            raise InputTypeError(
                option("tokenizer") + f" is {show(self.tokenizer)}; pass a function or a "
                "transform, such as HuggingFaceTokenizer(name)."
            )
        check_wrapping(self)
        counter = TokenCounter(self.tokenizer, kernels=False)  # refuses what gives no tokens
        if size <= counter.special_tokens:
            raise OptionError(
                option("size") + f" is {size}, but the model's special tokens alone are "
                f"{counter.special_tokens}. Pass the model's length, such as 512."
            )

    @cached_property
    def __by_reference(self) -> _Passages:
        return _Passages(self, kernels=False)

    def spans(self, text: str) -> list[Span]:
        return self.__by_reference.spans(text)

    def __wordspan_plan__(self, request: Request) -> Plan:
        passages = _Passages(self, request.kernels)
        run = on_one(lambda column: scan_column(column, passages))
        path = ColumnPath(run, passages.describe, is_compiled=self.tokenizer is None)
        return scanning_plan(self, request, lambda: passages, path)


class _Passages:
    """A ``Scanner``. It finds what ``PassageCutter`` needs, for one text or for a chunk at once."""

    def __init__(self, chunker: Chunker, kernels: bool) -> None:
        self._size, self._overlap, self._kernels = chunker.size, chunker.overlap, kernels
        tokenizer = chunker.tokenizer
        self._counter = None if tokenizer is None else TokenCounter(tokenizer, kernels)
        self._strong: list[PatternScanner] = [
            compiled_pattern(_BLANK_LINE),
            sentence_scanner("auto"),
        ]
        self._weak = [self._clause_starts, self._word_starts, self._grapheme_starts]

    def describe(self) -> str:
        path = f"{self._strong[-1].column_path(list).describe()} for sentences, then "
        if self._counter is None:
            return path + "the passage kernel, or Python for a row that needs a cut with no space"
        path += "a Python step for each passage"
        if self._counter.takes_columns():
            return f"{path}; counted by {self._counter.plan.name}: {self._counter.plan.describe()}"
        return f"{path}; counted row by row (the tokenizer has no offsets for a column)"

    def _scan(self, matcher: PatternScanner, text: str) -> RowScan:
        return matcher.row(text) if self._kernels else row_scan(matcher.spans(text))

    def _clause_starts(self, text: str) -> Places:
        return [0, *self._scan(compiled_pattern(_CLAUSE_END), text)[1]]

    @cached_property
    def _words(self) -> MixedWords:
        return MixedWords(compiled_pattern(word_pattern(keep_whitespace=True)), warns=False)

    def _word_starts(self, text: str) -> Places:
        starts = self._scan(self._words, text)[0]
        return [at for at in starts if not (at and _CLINGS.match(text, at))]

    def _grapheme_starts(self, text: str) -> Places:
        return self._scan(compiled_pattern(grapheme_pattern()), text)[0]

    def _cutter(self, text: str, strong: list[Places], tokens: TokenPlaces | None) -> PassageCutter:
        count = _counting(self._counter, text, {}) if self._counter else None
        return PassageCutter(text, self._size, self._overlap, strong, self._weak, count, tokens)

    def spans(self, text: str) -> list[Span]:
        fits = self._counter is None and len(text) <= self._size
        strong: list[Places] = [] if fits else [self._scan(m, text)[1] for m in self._strong]
        tokens = self._counter.places(text) if self._counter else None
        return self._cutter(text, strong, tokens).passages()

    def row(self, text: str) -> RowScan:
        return row_scan(self.spans(text))

    def tokens(self, text: str) -> list[str]:
        return [text[start:end] for start, end in self.spans(text)]

    def column(self, data: Bytes, offsets: Ints) -> ColumnScan:
        texts, counter = Texts(data, offsets), self._counter
        if counter is None:
            return self._by_characters(texts)
        if not counter.takes_columns():
            return _in_bytes(texts, list(map(self.spans, texts.tolist())))
        strings = texts.tolist()
        cutters = self._cutters(texts, strings, counter.column_places(texts, strings))
        return self._checked(texts, cutters, counter)

    def _cutters(
        self, texts: Texts, strings: list[str], places: Iterable[TokenPlaces | None]
    ) -> list[PassageCutter]:
        ends = [_ends(texts, matcher) for matcher in self._strong]
        return [
            self._cutter(text, strong, tokens)
            for text, tokens, *strong in zip(strings, places, *ends, strict=True)
        ]

    def _by_characters(self, texts: Texts) -> Found:
        size = min(self._size, MAX_ROW_BYTES)
        limits = size, min(self._overlap, size - 1)
        paragraphs, sentences = ((f.rows, f.ends) for f in map(texts.scan, self._strong))
        left_out = np.zeros(len(texts), np.uint8)
        scan = native.cut_passages(
            texts.data, texts.offsets, *limits, _spaces(), paragraphs, sentences, left_out
        )
        found = Found(*map(as_ints, scan))
        if not len(rows := np.flatnonzero(left_out)):
            return found
        rest = texts.take(rows).packed()
        cutters = self._cutters(rest, rest.tolist(), [None] * len(rest))
        more = _in_bytes(rest, [cutter.passages() for cutter in cutters])
        shifts = np.repeat(texts.starts.take(rows) - rest.starts, more.counts())
        counts, places = found.counts(), np.repeat(found.rows.take(rows), more.counts())
        counts[rows] = more.counts()
        starts = np.insert(found.starts, places, more.starts + shifts)
        ends = np.insert(found.ends, places, more.ends + shifts)
        return Found(offsets_from(counts), starts, ends, found.labels)

    def _checked(self, texts: Texts, cutters: list[PassageCutter], counter: TokenCounter) -> Found:
        """Cut as if every estimate held, and count all those passages in one batch.

        A text with one that is over is cut again, and only its new passages are counted singly.
        """
        drafts = [_draft(cutter) for cutter in cutters]
        found = _in_bytes(texts, [spans for spans, _ in drafts])
        counts = counter.column_counts(texts.at(found))
        results = []
        for cutter, (spans, is_final), (first, last) in zip(
            cutters, drafts, pairwise(found.rows.tolist()), strict=True
        ):
            if is_final and max(counts[first:last], default=0) <= self._size:
                results.append(spans)
            else:
                known = dict(zip(spans, counts[first:last], strict=True))
                count = _counting(counter, cutter.text, known)
                results.append(replace(cutter, count=count).passages())
        is_same = all(spans is draft for spans, (draft, _) in zip(results, drafts, strict=True))
        return found if is_same else _in_bytes(texts, results)


def _draft(cutter: PassageCutter) -> tuple[list[Span], bool]:
    """The passages if all that is asked about fits, and whether nothing else was asked about."""
    asked: list[Span] = []

    def count(start: int, end: int) -> int:
        if len(asked) > 1 and start == asked[-1][0] == asked[-2][0]:
            raise _NeedsCounts  # a search, which would run to the end of the text
        asked.append((start, end))
        return 0

    try:
        spans = replace(cutter, count=count).passages()
    except _NeedsCounts:
        return [], False
    return spans, spans == asked


class _NeedsCounts(Exception):
    """The places of a text's tokens are not enough to cut it."""


def _counting(
    counter: TokenCounter, text: str, known: dict[Span, int]
) -> Callable[[int, int], int]:
    return lambda start, end: known.get((start, end)) or counter.count(text[start:end])


@cache
def _spaces() -> bytes:
    return bitmap(ranges_of(SPLIT_SPACES))


def _ends(texts: Texts, matcher: PatternScanner) -> list[Places]:
    """Where each text's matches end, in characters."""
    rows, starts, ends, _ = texts.scan(matcher)
    spans = texts.data, texts.offsets, rows, starts, ends
    places = np.frombuffer(native.positions(*spans, True, pa.allocate_buffer)[1], np.int64).tolist()
    return [places[first:last] for first, last in pairwise(rows.tolist())]


def _in_bytes(texts: Texts, spans: list[list[Span]]) -> Found:
    """From spans in each text's characters. Only the bytes that begin none are looked up."""
    rows = offsets_from(np.fromiter(map(len, spans), np.int64, len(spans)))
    flat = np.fromiter(chain.from_iterable(chain.from_iterable(spans)), np.int64, 2 * int(rows[-1]))
    later_bytes = np.flatnonzero(texts.data.view(np.int8) < -64)
    flat += np.repeat(texts.starts - np.searchsorted(later_bytes, texts.starts), 2 * np.diff(rows))
    flat += np.searchsorted(later_bytes - np.arange(len(later_bytes)), flat, "right")
    return Found(rows, flat[::2].astype(np.int32), flat[1::2].astype(np.int32), rows[:0])
