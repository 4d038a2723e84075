"""The fast reader of JSON Lines: values stay spans of the block until they become columns.

It takes only what is surely valid and plain. For all else it gives None, and the careful reader,
which is its reference, decides.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from wordspan.columns import arrow, python_values
from wordspan.columns.python_values import Shape
from wordspan.columns.strings import Array, Texts, as_ints
from wordspan.core.forking import cached_property
from wordspan.kernels import native

_LONGEST_BLOCK = 2**26  # the kernel reserves 13 bytes for each byte of the block


class Is:
    """What a value is, numbered as in kernels/files/json.h. NumPy is slow to take an enum."""

    BLANK, NULL, BOOL, INTEGER, ODD_INTEGER, FLOAT, STRING, ARRAY, OBJECT = range(9)


@dataclass(frozen=True)
class Spans:
    """Valid JSON values in a block. One that is missing counts as null."""

    data: Array
    starts: Array
    ends: Array
    kinds: Array

    def __len__(self) -> int:
        return len(self.kinds)

    @cached_property
    def valid(self) -> Array:
        return self.kinds > Is.NULL

    @cached_property
    def kinds_present(self) -> set[int]:
        return self.all_kinds - {Is.BLANK, Is.NULL}

    @cached_property
    def all_kinds(self) -> set[int]:
        kinds = self.kinds.tobytes()
        return {kind for kind in range(Is.OBJECT + 1) if kind in kinds}

    def take(self, rows: "Array | slice") -> "Spans":
        parts = (np.ascontiguousarray(part[rows]) for part in (self.starts, self.ends, self.kinds))
        return Spans(self.data, *parts)

    def spread(self, rows: Array, count: int) -> "Spans":
        """These values at ``rows``, which rise, among ``count`` values that are otherwise null."""
        if len(rows) == count:
            return self
        starts, ends = np.zeros((2, count), np.int32)
        kinds = np.zeros(count, np.uint8)
        starts[rows], ends[rows], kinds[rows] = self.starts, self.ends, self.kinds
        return Spans(self.data, starts, ends, kinds)

    def otherwise(self, other: "Spans") -> "Spans":
        pairs = (self.starts, other.starts), (self.ends, other.ends), (self.kinds, other.kinds)
        return Spans(self.data, *(np.where(self.kinds != Is.BLANK, *pair) for pair in pairs))

    def texts(self, unquote: bool = False, spells_null: bool = False) -> pa.Array:
        """The values as compact JSON, or the text of strings."""
        ends, validity = self.ends, None
        if self.all_kinds != self.kinds_present:
            valid = self.kinds != Is.BLANK if spells_null else self.valid
            ends, validity = np.where(valid, ends, self.starts), arrow.validity_buffer(valid)
        buffers = native.json_texts(self.data, self.starts, ends, unquote, pa.allocate_buffer)
        return pa.Array.from_buffers(pa.string(), len(self), [validity, *buffers])

    def children(self, kind: int) -> "Children":
        """The members or elements of those values that are of this kind."""
        found = split(self.data, self.starts, np.where(self.kinds == kind, self.ends, self.starts))
        assert found is not None  # they were checked as a part of their line
        return found[1]


@dataclass(frozen=True)
class Children:
    offsets: Array
    keys: Spans
    values: Spans

    @cached_property
    def _encoded_keys(self) -> tuple[Texts, Array]:
        """The distinct keys, and each member's position among them."""
        keys = self.keys
        buffers = native.json_texts(keys.data, keys.starts, keys.ends, True, pa.allocate_buffer)
        return Texts.of_buffers(*buffers).distinct()

    @cached_property
    def names(self) -> dict[str, int]:
        """The distinct keys, numbered as they first appear."""
        return {name: n for n, name in enumerate(self._encoded_keys[0].tolist())}

    @cached_property
    def _by_key(self) -> tuple[Array, Array, Array] | None:
        """The members in order of key, their rows, and where each key's begin.

        None if all rows have the same keys in the same order, which needs no sorting.
        """
        numbers = self._encoded_keys[1]
        rows, width = len(self.offsets) - 1, len(self.names)
        if len(numbers) == rows * width and (numbers.reshape(rows, -1) == np.arange(width)).all():
            return None
        # NumPy sorts narrow integers in linear time.
        order = np.argsort(numbers.astype(np.min_scalar_type(width)), kind="stable")
        owners = np.repeat(np.arange(rows), np.diff(self.offsets))[order]
        return order, owners, np.append(0, np.cumsum(np.bincount(numbers)))

    def member(self, name: str) -> Spans:
        """Each row's value for a key."""
        if name not in self.names:
            return self.values.take(slice(0)).spread(self.offsets[:0], len(self.offsets) - 1)
        number = self.names[name]
        if self._by_key is None:
            return self.values.take(slice(number, None, len(self.names)))
        order, owners, firsts = self._by_key
        part = slice(firsts[number], firsts[number + 1])
        return self.values.take(order[part]).spread(owners[part], len(self.offsets) - 1)


class Lines(NamedTuple):
    members: Children
    rows: Array  # the lines that are not blank, counted from 0
    total: int


def split(data: Array, starts: Array, ends: Array) -> tuple[Spans, Children] | None:
    """The values with their kinds, and their children; None unless all are surely valid."""
    if len(data) > _LONGEST_BLOCK:
        return None
    buffers = native.json_split(data, starts, ends, pa.allocate_buffer)
    if buffers is None:
        return None
    offsets = np.frombuffer(buffers[1], np.int32, len(starts) + 1)
    count = int(offsets[-1])
    edges = [np.frombuffer(buffer, np.int32, count) for buffer in buffers[2:6]]
    keys = Spans(data, edges[0], edges[1], np.full(count, Is.STRING, np.uint8))
    values = Spans(data, edges[2], edges[3], np.frombuffer(buffers[6], np.uint8, count))
    parents = Spans(data, starts, ends, np.frombuffer(buffers[0], np.uint8, len(starts)))
    return parents, Children(offsets, keys, values)


def split_lines(block: bytes) -> Lines | None:
    """The objects of a block; None if any line is neither blank nor surely a valid object."""
    data = np.frombuffer(block, np.uint8)
    if not block or not native.is_utf8(data, np.array([0, len(data)], np.int32)):
        return None
    found = split(data, *map(as_ints, native.line_spans(block, pa.allocate_buffer)))
    if found is None:
        return None
    lines, members = found
    if not lines.all_kinds <= {Is.BLANK, Is.OBJECT}:
        return None
    rows = lines.kinds.nonzero()[0]
    if len(rows) < len(lines):
        offsets = np.append(members.offsets[rows], members.offsets[-1])
        members = Children(offsets, members.keys, members.values)
    return Lines(members, rows, len(lines))


def typed(spans: Spans, shape: Shape) -> pa.Array | None:
    """The values in their one type; None if they are mixed, or a number needs a closer look."""
    kinds = spans.kinds_present
    if not kinds:
        return pa.nulls(len(spans))
    if kinds == {Is.STRING}:
        return spans.texts(unquote=True)
    if kinds == {Is.ARRAY}:
        elements = spans.children(Is.ARRAY)
        items = typed(elements.values, shape.inner())
        if items is None:
            return None
        return python_values.nested(pa.list_(items.type), spans.valid, elements.offsets, [items])
    if kinds == {Is.OBJECT}:
        return _typed_objects(spans, shape)
    for fitting, type_ in _SCALAR_TYPES:
        if kinds <= fitting:
            try:
                return spans.texts().cast(type_)
            except pa.ArrowInvalid:
                break
    return None


_SCALAR_TYPES = (
    ({Is.BOOL}, pa.bool_()),
    ({Is.INTEGER, Is.ODD_INTEGER}, pa.int64()),
    ({Is.INTEGER, Is.FLOAT}, pa.float64()),
)


def _typed_objects(spans: Spans, shape: Shape) -> pa.Array | None:
    members = spans.children(Is.OBJECT)
    if shape.is_map(members.names):
        items = typed(members.values, shape.inner())
        if items is None:
            return None
        children = [members.keys.texts(unquote=True), items]
        return python_values.nested(
            python_values.map_of(items.type), spans.valid, members.offsets, children
        )
    fields = {}
    for name in members.names:
        if (field := typed(members.member(name), shape.inner(name))) is None:
            return None
        fields[name] = field
    type_ = pa.struct({name: field.type for name, field in fields.items()})
    return python_values.nested(type_, spans.valid, None, list(fields.values()))
