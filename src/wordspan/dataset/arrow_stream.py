"""Arrow streams, whose schema is fixed before their first row is read."""

from collections.abc import Iterable
from itertools import chain, islice

import pyarrow as pa

from wordspan.dataset.concat import upstream
from wordspan.dataset.node import Batches, Node, Run
from wordspan.dataset.shuffle import Shuffle
from wordspan.io.schema.schemas import align, concat, null_as_text, settle


def conform(batches: Iterable[pa.RecordBatch], schema: pa.Schema) -> Batches:
    return (align(batch, schema) for batch in batches)


def reader_of(node: Node) -> pa.RecordBatchReader:
    """Epoch 0. Only a peek is read now, since DuckDB opens streams just for their schema."""

    def rows() -> Batches:
        yield from node.batches(Run())

    schema = concat(islice(settle(node.batches(Run(is_peek=True))), 1)).schema
    batches = rows()
    is_shuffled = any(isinstance(step, Shuffle) for step in upstream(node))
    if is_shuffled and any(null_as_text(type_) != type_ for type_ in schema.types):
        # A peek stops at a shuffle's first rows; the real pass reads on until the types show.
        batches = settle(batches)
        first = list(islice(batches, 1))
        schema, batches = concat(first).schema, chain(first, batches)
    return pa.RecordBatchReader.from_batches(schema, conform(batches, schema))
