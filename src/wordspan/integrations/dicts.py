"""Columns held by name, each in a container that ``batch`` takes and gives back."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from wordspan.columns.kinds import UNKNOWN
from wordspan.core.base_transform import outputs_of
from wordspan.core.containers import to_list
from wordspan.core.errors import ColumnError
from wordspan.core.rows import as_outputs
from wordspan.dataset.map import Mapper
from wordspan.io.schema.naming import find_inputs


def map_dict(data: Mapping[Any, Any], mapper: Mapper, threads: int | None) -> dict[Any, Any]:
    return {**data, **output_columns(data, data.__getitem__, mapper, threads)}


def distinct_inputs(mapper: Mapper, present: list[str]) -> list[str]:
    """The columns to read. Only the others may share a name, since they stay in their places."""
    inputs = find_inputs(mapper.inputs, present)
    for name in inputs:
        if present.count(name) > 1:
            raise ColumnError(f"{present.count(name)} columns are named {name!r}; rename them.")
    return inputs


def output_columns(
    keys: Iterable[Any], column_at: Callable[[Any], Any], mapper: Mapper, threads: int | None
) -> dict[Any, Any]:
    """The transform's results by key. Keys need not be strings, and other columns are not read."""
    keys = list(keys)
    present = list(map(str, keys))
    key_of = dict(zip(present, keys, strict=True))
    inputs = distinct_inputs(mapper, present)
    columns = [column_at(key_of[name]) for name in inputs]
    results = as_outputs(mapper.transform.batch(*columns, threads=threads))
    wanted = len(mapper.outputs or inputs)
    if len(results) == 1 < wanted and all(row is None for row in to_list(results[0])):
        # Null rows do not show how many outputs a plain function has.
        results *= wanted if outputs_of(mapper.transform, *[UNKNOWN] * len(inputs)) is None else 1
    names = mapper.output_names(inputs, len(results), present)
    return {key_of.get(name, name): result for name, result in zip(names, results, strict=True)}
