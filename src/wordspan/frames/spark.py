"""Maps a transform over a Spark DataFrame."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from wordspan.core.errors import DataError, InputTypeError
from wordspan.core.transform import Function
from wordspan.dataset.mapping import Mapper
from wordspan.files.naming import find_inputs
from wordspan.files.schemas import _keeps_meaning

_SAMPLE_ROWS = 1000

# Spark has no unsigned integers and no half floats.
_WIDER = {
    pa.uint8(): pa.int16(),
    pa.uint16(): pa.int32(),
    pa.uint32(): pa.int64(),
    pa.uint64(): pa.int64(),
    pa.float16(): pa.float32(),
}


def map_spark(data: Any, mapper: Mapper) -> Any:
    """A lazy DataFrame. Only a step written in Python makes Spark read a sample now."""
    from pyspark.sql.pandas.types import from_arrow_type
    from pyspark.sql.types import StructField, StructType

    types = _output_types(data, mapper)
    fields = {field.name: field for field in data.schema}
    fields |= {name: StructField(name, from_arrow_type(type_)) for name, type_ in types.items()}

    def wordspan(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            table = mapper.map_table(pa.Table.from_batches([batch]))
            for name, type_ in types.items():
                column = _as_declared(name, table[name], type_)
                table = table.set_column(table.column_names.index(name), name, column)
            yield from table.to_batches()

    return data.mapInArrow(wordspan, StructType(list(fields.values())))


def _output_types(data: Any, mapper: Mapper) -> dict[str, pa.DataType]:
    from pyspark.sql.pandas.types import to_arrow_schema

    inputs = find_inputs(mapper.inputs, data.columns)
    names = mapper.outputs or inputs
    schema = mapper.map_table(to_arrow_schema(data.schema).empty_table()).schema
    # After a plain function, a step cannot know whether it will get lists or single values.
    has_function = any(isinstance(step, Function) for step in mapper.transform._steps())
    if has_function or any(_is_unknown(schema.field(name).type) for name in names):
        columns = [data["`{}`".format(name.replace("`", "``"))] for name in dict.fromkeys(inputs)]
        sample = data.select(columns).dropna(how="all").limit(_SAMPLE_ROWS).toArrow()
        schema = mapper.map_table(sample).schema
    for name in names:
        if _is_unknown(schema.field(name).type):
            raise InputTypeError(
                f"Spark needs the type of column {name!r} in advance, and the first "
                f"{_SAMPLE_ROWS:,} rows gave only nulls or empty lists. If the function gives "
                "tokens, wrap it in PythonTokenizer; otherwise filter such rows out first."
            )
    return {name: _for_spark(schema.field(name).type) for name in names}


def _is_unknown(type_: pa.DataType) -> bool:
    parts = (type_.field(n).type for n in range(type_.num_fields))
    return pa.types.is_null(type_) or any(map(_is_unknown, parts))


def _for_spark(type_: pa.DataType) -> pa.DataType:
    if isinstance(type_, pa.ListType | pa.LargeListType | pa.FixedSizeListType):
        return pa.list_(_for_spark(type_.value_type))
    if pa.types.is_struct(type_):
        return pa.struct([field.with_type(_for_spark(field.type)) for field in type_])
    return _WIDER.get(type_, type_)


def _as_declared(name: str, column: pa.ChunkedArray, type_: pa.DataType) -> Any:
    if column.type == type_:
        return column
    if column.null_count == len(column):
        return pa.nulls(len(column), type_)
    problem = DataError(
        f"column {name!r} was declared to Spark as {type_}, and later rows gave {column.type} "
        "values that do not fit. Make the function return one type for every row."
    )
    if not _keeps_meaning(_for_spark(column.type), type_):
        raise problem
    try:
        return column.cast(type_)
    except pa.ArrowException as error:
        raise problem from error
