"""The keys of a block of JSON rows, and the ones that ``columns`` asks for."""

from collections.abc import Collection, Iterator
from functools import reduce
from itertools import chain, islice

from wordspan.core.forking import cached_property
from wordspan.core.rows import Cell
from wordspan.io.json.columns import ABSENT, Cells, as_values, presence
from wordspan.io.json.spans import Children, Is, Spans


class Objects:
    """The objects at one place in each row of a block, from either reader."""

    def __init__(self, source: list[Cell] | Children) -> None:
        self._source = source

    @cached_property
    def names(self) -> Collection[str]:
        if isinstance(self._source, Children):
            return self._source.names
        return dict.fromkeys(chain.from_iterable(self._dicts))

    @cached_property
    def _dicts(self) -> list[dict[str, Cell]]:
        assert isinstance(self._source, list)
        return [value if isinstance(value, dict) else {} for value in self._source]

    def count_members(self) -> int:
        source = self._source
        return len(source.values) if isinstance(source, Children) else sum(map(len, self._dicts))

    def member(self, name: str) -> Cells:
        if isinstance(self._source, Children):
            return self._source.member(name)
        return [row.get(name, ABSENT) for row in self._dicts]


def find_cells(name: str, rows: Objects) -> tuple[Cells, bool]:
    """Each row's value for a name of ``columns``, and whether any row has it.

    A key that is literally so named wins; then one in another case; then a nested one.
    """
    found = [(rows.member(key), True) for key in _spellings(name, rows)]
    for dot in reversed([at for at, character in enumerate(name) if character == "."]):
        found += [
            _inside(rows.member(key), name[dot + 1 :]) for key in _spellings(name[:dot], rows)
        ]
    if not found:
        return rows.member(name), False
    return reduce(_first_of, (cells for cells, _ in found)), any(has for _, has in found)


def key_paths(rows: Objects, name: str) -> Iterator[str]:
    """The keys, and those inside the one with which a dotted name begins."""
    yield from rows.names
    first, dot, rest = name.partition(".")
    for key in _spellings(first, rows) if dot else ():
        items = _flattened(as_values(rows.member(key)))
        yield from (f"{key}.{path}" for path in key_paths(Objects(items), rest))


def _spellings(name: str, rows: Objects) -> list[str]:
    folded = name.strip().casefold()
    return sorted((key for key in rows.names if key.strip().casefold() == folded), key=name.__ne__)


def _inside(cells: Cells, name: str) -> tuple[Cells, bool]:
    """A field of each value. A list of objects gives a list, as it does in Parquet."""
    if isinstance(cells, Spans) and Is.ARRAY not in cells.kinds_present:
        return find_cells(name, Objects(cells.children(Is.OBJECT)))
    values = as_values(cells)
    if not any(isinstance(value, list) for value in values):
        return find_cells(name, Objects(values))
    inner, has = _inside(_flattened(values), name)
    fields = iter(as_values(inner))
    return [[*islice(fields, len(v))] if isinstance(v, list) else next(fields) for v in values], has


def _flattened(values: list[Cell]) -> list[Cell]:
    return [item for value in values for item in (value if isinstance(value, list) else [value])]


def _first_of(first: Cells, second: Cells) -> Cells:
    if isinstance(first, Spans) and isinstance(second, Spans):
        return first.otherwise(second)
    rows = zip(presence(first), as_values(first), as_values(second), strict=True)
    return [cell if is_present else other for is_present, cell, other in rows]
