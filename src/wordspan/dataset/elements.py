"""From record batches to the dicts that a loop sees."""

from collections.abc import Iterator
from typing import Any

from wordspan.core.arrow import to_values
from wordspan.dataset.node import Batches, numbered


def python_rows(batches: Batches) -> Iterator[dict[str, Any]]:
    for first_row, batch in numbered(batches):
        names = batch.schema.names
        columns = [to_values(column, first_row) for column in batch.columns]
        for values in zip(*columns, strict=True):
            yield dict(zip(names, values, strict=True))
