"""The types of a transform's outputs, for libraries that need them before the rows."""

from collections.abc import Iterable, Iterator

import pyarrow as pa

from wordspan.columns import arrow
from wordspan.core.base_transform import outputs_of
from wordspan.dataset.arrow_stream import conform
from wordspan.dataset.map import Mapper
from wordspan.io.schema.naming import find_inputs
from wordspan.io.schema.schemas import settle

SAMPLE_ROWS = 1000

Types = dict[str, pa.DataType]


def output_types(mapper: Mapper, schema: pa.Schema, sample: Iterable[pa.Table]) -> Types:
    """As the steps declare them. Only if one does not is it run on the first rows of ``sample``."""
    names = list(mapper.outputs or find_inputs(mapper.inputs, schema.names))
    empty = pa.Table.from_batches([], schema)
    declared = mapper.map_table(empty).select(names).schema
    inputs = (
        arrow.input_kind(schema.field(n).type) for n in find_inputs(mapper.inputs, schema.names)
    )
    kinds = outputs_of(mapper.transform, *inputs)
    steps_declare = kinds is not None and not any(kind.is_open for kind in kinds)
    if not (steps_declare and all(map(arrow.kind_of, declared.types))):

        def mapped() -> Iterator[pa.RecordBatch]:
            first_row = 0
            for table in sample:
                yield from mapper.map_table(table, first_row).select(names).to_batches()
                first_row += len(table)

        first = next(settle(mapped()), None)
        declared = declared if first is None else first.schema
    # If a user's function gave only empty lists, tokens are the likeliest meaning.
    untyped, tokens = pa.list_(pa.null()), pa.list_(pa.string())
    return {field.name: tokens if field.type == untyped else field.type for field in declared}


def with_types(table: pa.Table, types: Types) -> pa.Table:
    """The table with these columns in these types. A value that would change is an error."""
    for name, type_ in types.items():
        if table[name].type != type_:
            schema = pa.schema({name: type_})
            batches = conform(table.select([name]).to_batches(), schema)
            column = pa.Table.from_batches(batches, schema)[name]
            table = table.set_column(table.column_names.index(name), name, column)
    return table
