"""A model's inputs for a chunk.

Each window is a few segments: one for each part of the template, and one of padding. An output
either repeats a value through each segment, or copies each segment from the tokens in one go.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from wordspan.columns.lists import Column, Columns, Lists
from wordspan.columns.strings import (
    Array,
    Found,
    Ints,
    Mask,
    Strings,
    Texts,
    having,
    offsets_from,
    ranges,
)
from wordspan.core.imports import np, pa
from wordspan.core.limits import MAX_ROW_BYTES
from wordspan.kernels import native
from wordspan.tokenizers.subword.model_inputs.templates import (
    NO_TEXT,
    Layout,
    Slot,
    Special,
    output_names,
)
from wordspan.tokenizers.subword.model_inputs.windows import Windows


class _Text(NamedTuple):
    """One input column. A text that was not given as words is one word."""

    words: Texts
    word_rows: Ints  # where each row's words begin
    found: Found  # a list for each word
    rows: Ints  # where each row's tokens begin
    fallback: Mask | None

    def word_ids(self) -> Ints:
        numbers = ranges(np.zeros(len(self.rows) - 1, np.int32), self.word_rows)
        return np.repeat(numbers, self.found.counts())


class _Segments:
    """The tables have a row for each window and a column for each part."""

    def __init__(self, layout: Layout, texts: Sequence[_Text], windows: Windows) -> None:
        self.parts, self.pad_at = list(layout.template), None
        if padding := layout.padding:
            self.pad_at = 0 if padding.is_left else len(self.parts)
            filler = Special([padding.id] * (layout.windowing.max_length or 0), padding.type_id)
            self.parts.insert(self.pad_at, filler)
        self.firsts, self.counts = np.zeros((2, len(windows.owners), len(self.parts)), np.int64)
        self.type_ids = np.empty(self.counts.shape, np.int32)
        for at, part in enumerate(self.parts):
            if isinstance(part, Slot):
                skipped = windows.starts[part.text]
                self.firsts[:, at] = texts[part.text].rows.take(windows.owners) + skipped
                self.counts[:, at] = windows.counts[part.text]
                self.type_ids[:, at] = np.where(
                    windows.is_later[part.text], part.later_type_id, part.type_id
                )
            else:
                self.counts[:, at] = 0 if at == self.pad_at else len(part.ids)
                self.type_ids[:, at] = part.type_id
        if self.pad_at is not None:
            self.counts[:, self.pad_at] = len(filler.ids) - self.counts.sum(axis=1)
        self.edges = offsets_from(self.counts.ravel())

    def repeated(self, values: Array | list[int]) -> Array:
        """``values`` has one for each part, or for each segment."""
        table = np.broadcast_to(np.asarray(values, np.int32), self.counts.shape)
        return np.repeat(table.ravel(), self.counts.ravel())

    def copied(self, tokens: Sequence[Array], added: Callable[[list[int]], list[int]]) -> Array:
        """``tokens`` has the values of each text. ``added`` gives those of special tokens."""
        sources = [
            tokens[part.text]
            if isinstance(part, Slot)
            else np.array(added(part.ids), tokens[0].dtype)
            for part in self.parts
        ]
        pool = np.concatenate(sources)
        firsts = self.firsts + offsets_from(np.array(list(map(len, sources))))[:-1]
        if max(len(pool), int(self.edges[-1])) * pool.itemsize > MAX_ROW_BYTES:
            return pool.take(ranges(firsts.ravel(), self.edges))
        # Seen as strings of bytes, the segments are copied whole and not number by number.
        starts, ends = (
            (side.ravel() * pool.itemsize).astype(np.int32)
            for side in (firsts, firsts + self.counts)
        )
        return Strings(pool.view(np.uint8), starts, ends).packed().data.view(pool.dtype)


def column_inputs(layout: Layout, columns: Columns) -> Columns:
    texts = [_encoded(layout, column) for column in columns]
    lengths = [np.diff(text.rows).astype(np.int64) for text in texts]
    marks = [text.fallback for text in texts if text.fallback is not None]
    fallback = reduce(or_, marks) if marks else None
    if fallback is not None:  # their tokens mean nothing, so they must not be found too long
        lengths = [np.where(fallback, 0, length) for length in lengths]
    windows = layout.windowing.column(lengths)
    segments = _Segments(layout, texts, windows)
    parts = segments.parts
    outputs = {
        "input_ids": segments.copied([text.found.labels for text in texts], lambda ids: ids),
        "token_type_ids": segments.repeated(segments.type_ids),
        "attention_mask": segments.repeated([at != segments.pad_at for at in range(len(parts))]),
    }
    if layout.words:
        word_ids = [text.word_ids() for text in texts]
        outputs["word_ids"] = segments.copied(word_ids, lambda ids: [NO_TEXT] * len(ids))
    if layout.unit:
        outputs["starts"], outputs["ends"] = _offsets(layout, texts, segments)
        numbers = [part.text if isinstance(part, Slot) else NO_TEXT for part in parts]
        outputs["sequence_ids"] = segments.repeated(numbers)

    edges = segments.edges[:: len(parts)].copy()
    results: list[Column] = []
    for name in output_names(layout.words, layout.unit):
        lists = Lists(edges, Column(outputs[name]))
        if layout.windowing.overlap is not None:
            lists = Lists(windows.rows, Column(lists))
        results.append(Column(lists, fallback=None if results else fallback))
    return results


def _encoded(layout: Layout, column: Column) -> _Text:
    rows, items = column.lists if layout.words else (np.arange(len(column) + 1), column)
    words, rows = items.strings.packed(), rows.astype(np.int32, copy=False)
    found, fallback = layout.encoder.column(words, located=layout.unit is not None)
    fallback = None if fallback is None else having(rows, fallback)
    return _Text(words, rows, found, found.rows.take(rows), fallback)


def _offsets(layout: Layout, texts: Sequence[_Text], segments: _Segments) -> list[Array]:
    spans = [_positions(layout, t.words, _trimmed(layout, t.found, t.words, 0)) for t in texts]
    sides = [segments.copied(side, lambda ids: [0] * len(ids)) for side in zip(*spans, strict=True)]
    if not layout.trimmers:
        return sides
    sides = [np.require(side, requirements="W") for side in sides]
    for at, part in enumerate(segments.parts):
        if isinstance(part, Slot):
            filled = np.flatnonzero(segments.counts[:, at])
            firsts, choices = np.unique(segments.firsts[filled, at], return_inverse=True)
            places = segments.edges[filled * len(segments.parts) + at]
            heads = _opening_offsets(layout, texts[part.text], firsts, part.opens)
            for side, head in zip(sides, heads, strict=True):
                side[places] = head[choices]
    return sides


def _opening_offsets(layout: Layout, text: _Text, chosen: Array, opens: int | None) -> list[Array]:
    """The offsets that these tokens, in rising order, have when they open a window."""
    rows, starts, ends, ids = text.found
    each = np.arange(len(chosen) + 1, dtype=np.int32)
    words = text.words.take(np.searchsorted(rows, chosen, "right") - 1)
    found = _trimmed(layout, Found(each, starts[chosen], ends[chosen], ids[chosen]), words, opens)
    by_word = np.searchsorted(chosen, rows).astype(np.int32)
    return _positions(layout, text.words, found._replace(rows=by_word))


def _trimmed(layout: Layout, found: Found, words: Strings, opens: int | None) -> Found:
    """As ``rows._trimmed``."""
    for number, trimmer in enumerate(layout.trimmers if len(found.labels) else ()):
        if opens is None or number < opens:
            found = trimmer.column(found, words)
            continue
        places, rows = found.rows[:-1], offsets_from(found.counts() + 1)
        starts, ends = (np.insert(side, places, words.starts) for side in found[1:3])
        ids = np.insert(found.labels, places, found.labels[0])
        longer = trimmer.column(Found(rows, starts, ends, ids), words)
        starts, ends = (np.delete(side, rows[:-1]) for side in longer[1:3])
        found = found._replace(starts=starts, ends=ends)
    return found


def _positions(layout: Layout, words: Texts, found: Found) -> list[Array]:
    spans, in_characters = found[:3], layout.unit == "char"
    sides = native.positions(words.data, words.offsets, *spans, in_characters, pa.allocate_buffer)
    return [np.frombuffer(side, np.int64) for side in sides]
