"""The keys of a block of JSON rows, and the ones that ``columns`` asks for."""

from collections.abc import Collection, Iterator, Sequence
from functools import reduce
from itertools import chain, islice

from wordspan.core.errors import ColumnError, did_you_mean, message_of, option, show, warn
from wordspan.core.rows import Cell
from wordspan.core.support.forking import cached_property
from wordspan.files.json_formats.json_columns import Cells
from wordspan.files.json_formats.json_spans import Children, Is, Spans
from wordspan.files.schema.column_choice import find_column, listed, matching_columns

_KEYS_REMEMBERED = 1000


class Objects:
    """The objects at one place in each row of a block, from either reader."""

    def __init__(self, source: list[Cell] | Children) -> None:
        self._source = source
        self._inner: dict[str, Objects] = {}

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
        return [row.get(name) for row in self._dicts]

    def inner(self, name: str) -> "Objects":
        if name not in self._inner:
            cells = self.member(name)
            source = cells.children(Is.OBJECT) if isinstance(cells, Spans) else cells
            self._inner[name] = Objects(source)
        return self._inner[name]


class Selection:
    """Finds the wanted columns in block after block."""

    def __init__(self, wanted: Sequence[str], file_name: str) -> None:
        self._file_name = file_name
        self._missing = dict.fromkeys(wanted)
        self._wanted = wanted
        self._seen: dict[str, None] = {}
        self._spellings: dict[tuple[str, str], list[str]] = {}

    def cells(self, name: str, rows: Objects) -> Cells | None:
        """In each row, a key that is literally so named wins over a nested one."""
        found = list(self._matches(name, rows, ""))
        if not found:
            return None
        self._missing.pop(name, None)
        return reduce(_first_of, found)

    def report(self) -> None:
        if not self._missing or not self._seen:
            return
        keys = list(self._seen)
        problem = (
            f"{self._file_name}: there is no column {listed(list(self._missing))} in any row; "
            f"the columns are {listed(keys)}.{did_you_mean(next(iter(self._missing)), keys)}"
        )
        if len(self._missing) == len(self._wanted):
            raise ColumnError(problem)
        warn(problem + " It is read as null; correct " + option("columns") + " if that is wrong.")

    def _matches(self, name: str, objects: Objects, prefix: str) -> Iterator[Cells]:
        if self._missing and len(self._seen) < _KEYS_REMEMBERED:
            keys = islice(objects.names, _KEYS_REMEMBERED)
            self._seen.update(dict.fromkeys(prefix + key for key in keys))
        if (key := self._key(name, objects, prefix)) is not None:
            yield objects.member(key)
        for dot in reversed([at for at, character in enumerate(name) if character == "."]):
            if (key := self._key(name[:dot], objects, prefix)) is not None:
                yield from self._matches(name[dot + 1 :], objects.inner(key), f"{prefix}{key}.")

    def _key(self, name: str, objects: Objects, prefix: str) -> str | None:
        """The key that ``name`` means, judged by all blocks so far, if this block has it."""
        earlier = self._spellings.get((prefix, name), [])
        found = [name] if name in objects.names else matching_columns(name, list(objects.names))
        spellings = self._spellings[prefix, name] = list(dict.fromkeys(earlier + found))
        if not found:
            return None
        try:
            key = find_column(name, spellings)
        except ColumnError as error:
            raise ColumnError(f"{self._file_name}: " + message_of(error)) from None
        if earlier and key not in earlier:
            warn(
                f"{self._file_name}: read {show(prefix + earlier[0])} as {show(prefix + name)} "
                "until a key of exactly that name appeared. Give the rows one spelling."
            )
        return key if key in objects.names else None


def _first_of(first: Cells, second: Cells) -> Cells:
    if isinstance(first, Spans):
        assert isinstance(second, Spans)
        return first.otherwise(second)
    assert isinstance(second, list)
    return [other if cell is None else cell for cell, other in zip(first, second, strict=True)]
