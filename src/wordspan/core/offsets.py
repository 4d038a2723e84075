"""The two ends of a chain whose tokens travel with spans or tags.

Going in, the caller's text gets its alignment. Coming out, tags and offsets become columns.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Literal

from wordspan.columns.alignment import UNCHANGED, ColumnAlignment, byte_edges
from wordspan.columns.items import Item
from wordspan.columns.kinds import Kind, Kinds
from wordspan.columns.lists import Column, Columns, Lists
from wordspan.columns.strings import Array, Ints, Strings, Texts
from wordspan.core.imports import np, pa
from wordspan.core.plan import ColumnPath, Plan, chain
from wordspan.core.rows import Cell, as_text
from wordspan.kernels import native

Unit = Literal["char", "byte"]


def untagging(kind: Kind) -> Plan:
    """The step from tagged tokens to two columns."""
    tags = Kind("string", kind.lists_around("vector"))

    def row(item: Item) -> Cell:
        return item.plain(), item.collect(lambda token: token.tag, tags.depth)

    def run(columns: Columns) -> Columns:
        return [_without_tags(columns[0]), _tags_of(columns[0])]

    return Plan((kind._replace(tagged=False), tags), row, ColumnPath(run, lambda: ""))


def _tags_of(column: Column) -> Column:
    if column.tags is not None:
        return Column(column.tags)
    return Column(Lists(column.lists.rows, _tags_of(column.lists.items)))


def _without_tags(column: Column) -> Column:
    if column.tags is not None:
        return replace(column, tags=None)
    return column.with_items(_without_tags(column.lists.items))


def with_plain_outputs(plan: Plan) -> Plan:
    """As the caller wants them: tags in a column of their own."""
    if not plan.outputs or not plan.outputs[0].tagged:
        return plan
    whole = chain([*plan.flat(), untagging(plan.outputs[0])])
    if cut := plan.cut:
        whole = replace(whole, row=lambda text: ((found := cut(text)).tokens, found.tags))
    return whole


def offset_kinds(kind: Kind) -> Kinds:
    positions = Kind("int64", kind.lists_around("window", "vector"))
    return (*((untagging(kind).outputs or ()) if kind.tagged else (kind,)), positions, positions)


def locate_row(plan: Plan, unit: Unit, value: Cell) -> tuple[Cell, ...]:
    """One row's outputs with their starts and ends. In a list, each text counts from its own."""
    assert plan.item
    assert plan.outputs
    if plan.cut:
        text = as_text(value, plan.name)
        tokens, starts, ends, tags = plan.cut(text)
        if unit == "byte":
            edges = byte_edges(text)
            starts, ends = [edges[at] for at in starts], [edges[at] for at in ends]
        return (tokens, starts, ends) if tags is None else (tokens, tags, starts, ends)

    # The texts lie one after the other, with a gap that tells one's end from the next one's start.
    texts, firsts = [], [0]

    def as_item(value: Cell) -> Item:
        if isinstance(value, list | tuple):
            return Item(list(map(as_item, value)))
        texts.append(text := as_text(value, plan.name))
        firsts.append((at := firsts[-1]) + len(text) + 1)
        return Item(text, (at, at + len(text)), "", UNCHANGED, at)

    item, kind = plan.item(as_item(value)), plan.outputs[0]
    joined = "\n".join(texts)
    edges = byte_edges(joined) if unit == "byte" else range(len(joined) + 1)

    def position(at: int) -> int:
        return edges[at] - edges[firsts[bisect_right(firsts, at) - 1]] if at >= 0 else at

    depth = len(kind.lists_around("window", "vector"))
    return (
        *(untagging(kind).row(item) if kind.tagged else [item.plain()]),
        item.collect(lambda token: position(token.span[0]), depth),
        item.collect(lambda token: position(token.span[1]), depth),
    )


def locate_column(plan: Plan, unit: Unit, column: Column) -> Columns:
    """As ``locate_row``, for a chunk."""
    assert isinstance(plan.column, ColumnPath)
    assert plan.outputs
    is_list = isinstance(column.values, Lists)
    if is_list:
        texts = _innermost(column).strings
        buffer = texts.join(np.arange(len(texts) + 1, dtype=np.int32), "", newline=True)
        origin = Strings(buffer.data, buffer.starts, buffer.ends - 1)
    else:
        origin = buffer = column.strings.packed()
    aligned = Column(origin, (origin.starts, origin.ends), None, cache(ColumnAlignment.unchanged))
    [result] = plan.column([_around(column, lambda level: level is _innermost(column), aligned)])

    spanned, rows = result.lists.items, result.lists.rows
    while spanned.spans is None:
        spanned, rows = spanned.lists.items, spanned.lists.rows.take(rows)
    if is_list:
        positions = _positions_in_own_text(buffer, unit, *spanned.spans)
    else:
        positions = _positions(buffer, unit, rows, *spanned.spans)
    outputs = [result, _tags_of(result)] if plan.outputs[0].tagged else [result]
    return outputs + [_around(result, lambda at: at is spanned, Column(side)) for side in positions]


def _innermost(column: Column) -> Column:
    return _innermost(column.values.items) if isinstance(column.values, Lists) else column


def _around(model: Column, is_replaced: Callable[[Column], bool], new: Column) -> Column:
    """The lists of ``model``, with ``new`` in the place of one of its levels."""
    if is_replaced(model):
        return new
    return Column(Lists(model.lists.rows, _around(model.lists.items, is_replaced, new)))


def _positions(texts: Texts, unit: Unit, rows: Ints, starts: Ints, ends: Ints) -> list[Array]:
    arguments = texts.data, texts.offsets, rows, starts, ends
    sides = native.positions(*arguments, unit == "char", pa.allocate_buffer)
    return [np.frombuffer(side, np.int64) for side in sides]


def _positions_in_own_text(texts: Texts, unit: Unit, starts: Ints, ends: Ints) -> list[Array]:
    """A span may belong to any text of its row, so first count from the buffer's start."""
    whole = Texts(texts.data, texts.offsets[[0, -1]])

    def in_whole(starts: Ints, ends: Ints) -> list[Array]:
        return _positions(whole, unit, np.array([0, len(starts)], np.int32), starts, ends)

    firsts = np.append(0, in_whole(texts.starts, texts.starts)[0])  # a 0 for "nowhere" to take off
    return [at - firsts[np.searchsorted(firsts[1:], at, "right")] for at in in_whole(starts, ends)]
