"""Lets a file be written whichever of its rows first show a column, or need a wider type.

The first rows fix a schema, and writing starts. If a later batch does not fit, it and all that
follow wait in a temporary file. The whole is then written once more, under the widest schema.
"""

import pickle
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import chain
from typing import BinaryIO

import pyarrow as pa

from wordspan.io.columnar.writer import deserialized, serialized
from wordspan.io.schema.schemas import align, merge_schemas

Batches = Iterator[pa.RecordBatch]


class Widening:
    def __init__(self, first: list[pa.RecordBatch], rest: Batches) -> None:
        schemas = [batch.schema for batch in first] or [pa.schema([])]
        self.schema: pa.Schema = reduce(merge_schemas, schemas)
        self.is_whole = False
        self._first, self._rest = first, rest

    def fitting(self) -> Batches:
        """The batches up to the first that does not fit ``schema``."""
        while self._first:
            yield self._first.pop(0)
        for batch in self._rest:
            if not merge_schemas(self.schema, batch.schema).equals(self.schema):
                self._first.append(batch)
                return
            yield batch
        self.is_whole = True

    def set_aside(self, spare: BinaryIO) -> Batches:
        """Widen ``schema`` for all the batches that are left, and give them again."""
        count = 0
        for count, batch in enumerate(chain(self._first, self._rest), 1):  # noqa: B007
            self.schema = merge_schemas(self.schema, batch.schema)
            pickle.dump(serialized(batch).to_pybytes(), spare)
        spare.seek(0)
        return (deserialized(pickle.load(spare)) for _ in range(count))

    def aligned(self, batches: Iterable[pa.RecordBatch]) -> Batches:
        return (align(batch, self.schema) for batch in batches)
