"""Tokenizers: transforms that find spans in a text."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import chain

from wordspan.columns.items import Item
from wordspan.columns.kinds import TOKENS, Kind
from wordspan.columns.lists import Column, Lists
from wordspan.columns.strings import (
    Array,
    ColumnScanner,
    Found,
    Mask,
    PythonScanner,
    Scanner,
    Span,
    Strings,
    Texts,
    as_ints,
    offsets_from,
)
from wordspan.core.base_transform import Transform
from wordspan.core.errors import DataError, show
from wordspan.core.imports import np, pa
from wordspan.core.plan import ColumnPath, Cut, Plan, Request, RowPath, on_one
from wordspan.core.rows import Cell, as_text, name_of, row_too_large
from wordspan.core.type_hints import GivesTokens
from wordspan.kernels import native


class Tokenizer(GivesTokens, Transform):
    """Base of tokenizers whose tokens are slices of the text. Write ``spans``.

    A subclass gets all that a ``Transform`` gets, and offsets too.

    Example:
        >>> import wordspan as ws
        >>> class Halves(ws.Tokenizer):
        ...     def spans(self, text):
        ...         yield 0, len(text) // 2
        ...         yield len(text) // 2, len(text)
        >>> Halves().with_offsets()("word")
        (['wo', 'rd'], [0, 2], [2, 4])
    """

    def spans(self, text: str) -> Iterable[Span]:
        """Yield each token's ``(start, end)``, in characters. Empty spans are left out.

        Args:
            text: One row's text.

        Returns:
            Half-open spans, in the order of the tokens. They may overlap.

        Example:
            >>> import wordspan as ws
            >>> list(ws.SimpleSpaceSplit().spans("to be"))
            [(0, 2), (3, 5)]
        """
        raise NotImplementedError(f"{type(self).__name__} must define spans(self, text).")

    def apply(self, text: str) -> list[str]:
        text = as_text(text, self)
        return [text[start:end] for start, end in self.__checked_spans(text)]

    def __checked_spans(self, text: str) -> list[Span]:
        spans = []
        for start, end in self.spans(text):
            if not 0 <= start <= end <= len(text):
                raise DataError(
                    f"{type(self).__name__}.spans gave ({start}, {end}) for {show(text)}; "
                    f"a span needs 0 <= start <= end <= {len(text)}."
                )
            if start < end:
                spans.append((start.__index__(), end.__index__()))
        return spans

    def __wordspan_plan__(self, request: Request) -> Plan:
        def cut(text: str) -> Cut:
            spans = self.__checked_spans(text)
            return sliced(text, [start for start, _ in spans], [end for _, end in spans])

        path = ColumnPath(
            on_one(lambda column: scan_column(column, PythonScanner(self.__checked_spans))),
            lambda: "Python, row by row (it is defined in Python)",
            is_compiled=False,
        )
        return cutting_plan(self, request, lambda text: Tokenizer.apply(self, text), cut, path)


def sliced(text: str, starts: list[int], ends: list[int]) -> Cut:
    return Cut([text[start:end] for start, end in zip(starts, ends, strict=True)], starts, ends)


def cutting_plan(
    tokenizer: Transform,
    request: Request,
    tokens: Callable[[str], list[Cell]],
    cut: Callable[[str], Cut],
    path: ColumnPath | RowPath,
    *,
    output: Kind = TOKENS,
    are_slices: bool = True,
) -> Plan:
    """The plan of any step from a text to tokens. ``tokens`` is ``cut`` without the spans."""
    kind, name = request.expect("string", deeper=False), name_of(tokenizer)

    def row(text: Cell) -> list[Cell]:
        try:
            return tokens(text if type(text) is str else as_text(text, name))
        except OverflowError:
            raise row_too_large() from None

    def checked_cut(text: Cell) -> Cut:
        return cut(as_text(text, name))

    def item(text: Item) -> Item:
        found, items = checked_cut(text.value), []
        tags = [text.tag] * len(found.tokens) if found.tags is None else found.tags
        for token, start, end, tag in zip(*found[:3], tags, strict=True):
            alignment = text.alignment if are_slices and len(token) == end - start else None
            items.append(Item(token, text.place(start, end), tag, alignment, text.at + start))
        return Item(items)

    output = output._replace(tagged=output.tagged or kind.tagged)
    plan = Plan((output,), row, path, item, finds_spans=True)
    return plan if kind.tagged else replace(plan, tokens=tokens, cut=checked_cut)


def scanning_plan(
    tokenizer: Tokenizer, request: Request, scanner: Callable[[], Scanner], path: ColumnPath
) -> Plan:
    """The plan of a tokenizer whose ``spans`` has a compiled twin."""
    if not request.kernels:
        return replace(Tokenizer.__wordspan_plan__(tokenizer, request), column=path)
    twin = scanner()
    return cutting_plan(
        tokenizer, request, twin.tokens, lambda t: sliced(t, *twin.row(t)[:2]), path
    )


def cut_column(
    texts: Column,
    found: Found,
    tokens: Strings | Array | None = None,
    tags: Strings | None = None,
    fallback: Mask | None = None,
) -> Column:
    """The lists of tokens at the spans that were found. ``tokens`` default to the slices there."""
    spans = texts.spans and texts.places(found.rows, found.starts, found.ends)
    if tags is None and texts.tags is not None:
        tags = texts.tags.take(np.repeat(np.arange(len(texts)), found.counts()))
    if tokens is None:
        items = Column(texts.strings.at(found), spans, tags, texts.alignment)
    else:
        items = Column(tokens, spans, tags)
    return Column(Lists(found.rows, items), fallback=fallback)


def scan_column(texts: Column, scanner: ColumnScanner) -> Column:
    return cut_column(texts, texts.strings.scan(scanner))


def scan_and_copy(texts: Column, scanner: native.PackingScanner) -> Column:
    """As ``scan_column``, copying the tokens end to end in the same pass, as Arrow wants them."""
    if texts.tags is not None:
        return scan_column(texts, scanner)
    source = texts.strings.packed()
    rows, offsets, data = scanner.pack(source.data, source.offsets, pa.allocate_buffer)
    tokens = Texts.of_buffers(offsets, data)
    if len(tokens.data) < len(source.data) // 2:  # few tokens must not hold a text-sized buffer
        tokens = Texts(tokens.data.copy(), tokens.offsets)
    return Column(Lists(as_ints(rows), Column(tokens)))


def python_path(
    tokens: Callable[[str], list[Cell]], cut: Callable[[str], Cut], how: str, item: str = "string"
) -> ColumnPath:
    """A loop over the texts, after which the next steps still get a column."""

    def run(column: Column) -> Column:
        texts = column.strings.tolist()
        if column.spans:
            cuts = list(map(cut, texts))
            lists, spans = [c.tokens for c in cuts], ([*zip(*c[1:3], strict=True)] for c in cuts)
            found = column.strings.scan(PythonScanner(lambda _: next(spans)))
        else:
            lists = list(map(tokens, texts))
            rows = offsets_from(np.fromiter(map(len, lists), np.int64, len(lists)))
            found = Found(rows, rows[:0], rows[:0], rows[:0])
        flat = list(chain.from_iterable(lists))
        return cut_column(
            column, found, Texts.pack(flat) if item == "string" else np.array(flat, item)
        )

    return ColumnPath(on_one(run), lambda: how, is_compiled=False)
