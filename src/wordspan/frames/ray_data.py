"""Maps a transform over a Ray Data dataset."""

from typing import Any

import pyarrow as pa

from wordspan.dataset.mapping import Mapper
from wordspan.io.schema.naming import find_inputs


def map_ray(data: Any, mapper: Mapper) -> Any:
    """A lazy dataset. Each block is one task, on the one core that Ray gives it."""
    schema = data.schema(fetch_if_missing=False)
    if schema is not None and schema.names:  # a wrong name then fails here, and not in a task
        find_inputs(mapper.inputs, list(schema.names))

    def wordspan(table: pa.Table) -> pa.Table:  # Ray shows this name in its plans and progress
        # What pandas noted about a column would be wrong once the column is replaced.
        return mapper.map_table(table.replace_schema_metadata())

    return data.map_batches(wordspan, batch_format="pyarrow", batch_size=None, zero_copy_batch=True)
