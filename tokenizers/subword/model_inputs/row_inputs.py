"""A model's inputs for one row. This is the reference, and it needs no NumPy."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from wordspan.columns.alignment import byte_edges
from wordspan.columns.strings import Span
from wordspan.core.errors import InputTypeError, keyword, show
from wordspan.core.rows import Cell, as_text, to_plain
from wordspan.tokenizers.subword.encoder import Pieces
from wordspan.tokenizers.subword.model_inputs.templates import (
    NO_TEXT,
    Layout,
    Slot,
    Special,
    output_names,
)
from wordspan.tokenizers.subword.model_tokenizer import checked_text

_NAME = "ModelInputs"

Fields = Mapping[str, list[int]]  # a span of a window, by the names of the outputs


class _Text(NamedTuple):
    """A text that was not given as words is one word."""

    words: list[str]
    edges: list[Sequence[int]]  # for each word, where its characters begin in the offsets' unit
    owners: list[int]  # each token's word
    untrimmed: Pieces
    starts: list[int]
    ends: list[int]


def row_inputs(layout: Layout, cells: Sequence[Cell], kernels: bool) -> tuple[Cell, ...]:
    texts = [_encoded(layout, _words_of(cell, layout.words), kernels) for cell in cells]
    spans = layout.windowing.row([len(text.owners) for text in texts])
    windows = [_window(layout, texts, chosen) for chosen in spans]
    if layout.windowing.overlap is None:
        return tuple(windows[0])
    return tuple(map(list, zip(*windows, strict=True)))


def _words_of(cell: Cell, are_words: bool) -> list[str]:
    if isinstance(cell, list | tuple) != are_words:
        given = f"not the {type(cell).__name__} {show(cell)}."
        if are_words:
            raise InputTypeError(
                f"{_NAME} takes a list of words, {given} For a text, pass "
                + keyword("words", False)
                + "."
            )
        raise InputTypeError(
            f"{_NAME} takes a text, {given} For many texts use .batch(texts), and for a list of "
            "words pass " + keyword("words", True) + "."
        )
    words = map(to_plain, cell) if are_words else [cell]
    return [checked_text(as_text(word, _NAME), _NAME) for word in words]


def _encoded(layout: Layout, words: list[str], kernels: bool) -> _Text:
    text = _Text(words, [], [], Pieces([], [], []), [], [])
    for number, word in enumerate(words):
        if layout.unit is None:
            pieces = Pieces(layout.encoder.ids(word, kernels), [], [])
        else:
            pieces = layout.encoder.pieces(word, kernels)
            edges = byte_edges(word) if layout.unit == "byte" else range(len(word) + 1)
            _, starts, ends = _trimmed(layout, pieces, word, opens=0)
            text.edges.append(edges)
            text.starts.extend(map(edges.__getitem__, starts))
            text.ends.extend(map(edges.__getitem__, ends))
        text.owners.extend([number] * len(pieces.ids))
        for field, more in zip(text.untrimmed, pieces, strict=True):
            field.extend(more)
    return text


def _trimmed(layout: Layout, pieces: Pieces, word: str, opens: int | None) -> Pieces:
    """A trimmer may spare the first token. But for the first ``opens``, a dummy takes that role."""
    for number, trimmer in enumerate(layout.trimmers if pieces.ids else ()):
        if opens is None or number < opens:
            pieces = trimmer.row(pieces, word)
        else:
            ids, starts, ends = pieces
            longer = trimmer.row(Pieces([ids[0], *ids], [0, *starts], [0, *ends]), word)
            pieces = Pieces(ids, longer.starts[1:], longer.ends[1:])
    return pieces


def _window(layout: Layout, texts: list[_Text], spans: Sequence[Span]) -> list[list[int]]:
    parts = [
        _taken(layout, part, texts[part.text], *spans[part.text])
        if isinstance(part, Slot)
        else _added(part, mask=1)
        for part in layout.template
    ]
    if padding := layout.padding:
        missing = (layout.windowing.max_length or 0) - sum(len(p["input_ids"]) for p in parts)
        filler = _added(Special([padding.id] * missing, padding.type_id), mask=0)
        parts.insert(0 if padding.is_left else len(parts), filler)
    names = output_names(layout.words, layout.unit)
    return [list(chain.from_iterable(part[name] for part in parts)) for name in names]


def _added(special: Special, mask: int) -> Fields:
    count = len(special.ids)
    return {
        "input_ids": special.ids,
        "token_type_ids": [special.type_id] * count,
        "attention_mask": [mask] * count,
        **dict.fromkeys(["word_ids", "sequence_ids"], [NO_TEXT] * count),
        **dict.fromkeys(["starts", "ends"], [0] * count),
    }


def _taken(layout: Layout, slot: Slot, text: _Text, first: int, last: int) -> Fields:
    count, starts, ends = last - first, text.starts[first:last], text.ends[first:last]
    if starts and layout.trimmers:
        owner, token = text.owners[first], Pieces(*([field[first]] for field in text.untrimmed))
        _, [start], [end] = _trimmed(layout, token, text.words[owner], slot.opens)
        starts[0], ends[0] = text.edges[owner][start], text.edges[owner][end]
    is_later = last < len(text.owners) if layout.windowing.keeps_end else first > 0
    return {
        "input_ids": text.untrimmed.ids[first:last],
        "token_type_ids": [slot.later_type_id if is_later else slot.type_id] * count,
        "attention_mask": [1] * count,
        "word_ids": text.owners[first:last],
        "sequence_ids": [slot.text] * count,
        "starts": starts,
        "ends": ends,
    }
