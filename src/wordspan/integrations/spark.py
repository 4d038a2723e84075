"""Maps a transform over a Spark DataFrame."""

import inspect
from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from wordspan.dataset.map import Mapper
from wordspan.integrations.dicts import distinct_inputs
from wordspan.integrations.output_types import SAMPLE_ROWS, output_types, with_types

# Spark has no unsigned integers and no half floats.
_WIDER = {
    pa.uint8(): pa.int16(),
    pa.uint16(): pa.int32(),
    pa.uint32(): pa.int64(),
    pa.uint64(): pa.int64(),
    pa.float16(): pa.float32(),
}


def map_spark(data: Any, mapper: Mapper) -> Any:
    """A lazy DataFrame. Only a step that does not declare its types makes Spark read a sample."""
    from pyspark.sql.pandas.types import from_arrow_type
    from pyspark.sql.types import StructField, StructType

    names = data.columns
    # Columns go by position: a join repeats names, and a dot would be a step into a struct.
    numbered = data.toDF(*(f"_{n}" for n in range(len(names))))
    inputs = [f"_{names.index(name)}" for name in distinct_inputs(mapper, names)]

    def sample() -> Iterator[pa.Table]:
        rows = numbered.dropna(how="all", subset=inputs).limit(SAMPLE_ROWS)
        yield rows.toArrow().rename_columns(names)

    found = output_types(mapper, _arrow_schema(data), sample())
    types = {name: _for_spark(type_) for name, type_ in found.items()}
    written = {name: StructField(name, from_arrow_type(type_)) for name, type_ in types.items()}
    fields = [written.pop(field.name, field) for field in data.schema]
    fields += written.values()
    places = [f"_{n}" for n in range(len(fields))]
    schema = StructType(
        [
            StructField(place, f.dataType, f.nullable, f.metadata)
            for place, f in zip(places, fields, strict=True)
        ]
    )

    def wordspan(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            table = pa.Table.from_batches([batch]).rename_columns(names)
            table = with_types(mapper.map_table(table), types)
            yield from table.rename_columns(places).to_batches()

    return numbered.mapInArrow(wordspan, schema).toDF(*(field.name for field in fields))


def _arrow_schema(data: Any) -> pa.Schema:
    from pyspark.sql.pandas.types import to_arrow_schema

    # From 4.2 on, Spark needs a zone for its time stamps, and before that it takes none.
    takes_zone = "timezone" in inspect.signature(to_arrow_schema).parameters
    return to_arrow_schema(data.schema, **{"timezone": "UTC"} if takes_zone else {})


def _for_spark(type_: pa.DataType) -> pa.DataType:
    if isinstance(type_, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        return pa.list_(_for_spark(type_.value_type))
    if pa.types.is_struct(type_):
        return pa.struct([field.with_type(_for_spark(field.type)) for field in type_])
    return _WIDER.get(type_, type_)
