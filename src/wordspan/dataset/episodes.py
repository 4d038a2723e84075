"""N-way, K-shot sampling."""

from collections.abc import Iterator

import numpy as np

from wordspan.columns import arrow
from wordspan.core.errors import DataError, keyword, option, show
from wordspan.dataset.elements import Element, elements
from wordspan.dataset.node import Node, Run
from wordspan.dataset.padding import Padding, list_lengths, stack
from wordspan.dataset.randomness import Rng
from wordspan.dataset.repeat import at_least_one
from wordspan.dataset.row_pool import Indexes, Pool
from wordspan.io.schema.column_choice import find_column


def episodes(
    node: Node, label: str, ways: int, shots: int, queries: int, seed: int, padding: Padding | None
) -> Iterator[dict[str, Element]]:
    """Reads and checks everything now, so that no error waits in a later episode."""
    pool = Pool(at_least_one(node, Run(), "sample"))
    classes = _classes(
        pool, find_column(label, pool.schema.names), node.name, ways, shots + queries
    )
    if padding:
        padding.check(pool.rows, 0)
    for name, column in zip(pool.schema.names, pool.rows.columns, strict=True):
        if not padding and arrow.is_list(column.type) and np.ptp(list_lengths(column)):
            raise DataError(
                f"column {name!r} has rows of different lengths; pass "
                + keyword("pad_values")
                + "."
            )

    def as_batch(indexes: Indexes) -> Element:
        rows, sizes = pool.take(indexes.ravel()), np.array([indexes.size])
        rows = padding.apply(rows, sizes, {}) if padding else rows
        return next(elements(iter([stack(rows, sizes)]), as_arrays=True))

    def sample(rng: Rng) -> Iterator[dict[str, Element]]:
        while True:
            members = [classes[number] for number in rng.distinct(len(classes), ways)]
            rows = np.array([some[rng.distinct(len(some), shots + queries)] for some in members])
            yield {"support": as_batch(rows[:, :shots]), "query": as_batch(rows[:, shots:])}

    return sample(Rng(seed))


def _classes(pool: Pool, label: str, source: str, ways: int, needed: int) -> list[Indexes]:
    rows_of: dict[object, list[int]] = {}
    for row, value in enumerate(arrow.to_values(pool.rows[label], 0)):
        value = value[0] if isinstance(value, list) and len(value) == 1 else value
        if value is None or value != value or isinstance(value, list | dict):
            raise DataError(
                f"row {row}: the label {show(value)} names no class. Filter such rows out."
            )
        rows_of.setdefault(value, []).append(row)
    for value, rows in rows_of.items():
        if len(rows) < needed:
            raise DataError(
                f"class {show(value)} of {source} has {len(rows)} row(s), but "
                + option("shots")
                + " + "
                + option("queries")
                + f" is {show(needed)}. Ask for fewer, or filter the class out."
            )
    if len(rows_of) < ways:
        raise DataError(
            f"column {label!r} of {source} has {len(rows_of)} class(es), {show(list(rows_of))}, "
            "but " + option("ways") + f" is {ways}. Ask for fewer."
        )
    return [np.array(rows) for rows in rows_of.values()]
