"""``map_columns``: choosing the adapter for a library, without importing any other."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from wordspan.core.base_transform import as_transform
from wordspan.core.compose import Compose
from wordspan.core.containers import is_instance
from wordspan.core.errors import InputTypeError, show
from wordspan.core.executor import thread_count
from wordspan.dataset.dataset import Dataset
from wordspan.dataset.map import Mapper
from wordspan.io.schema.naming import Names, as_names

Data = TypeVar("Data")


def map_columns(
    data: Data,
    transform: Callable[..., Any] | Sequence[Callable[..., Any]],
    input_columns: Names | None = None,
    output_columns: Names | None = None,
    *,
    threads: int | None = None,
) -> Data:
    """As ``Dataset.map``, on another library's table or dataset.

    Args:
        data: A dict of columns, or a table or dataset of Arrow, pandas, Polars, DuckDB,
            Hugging Face, MindSpore, Ray Data, Spark or wordspan.
        transform: A transform, or a function that takes one value from each input column. A list of
            them runs in order. A null input gives null without a call.
        input_columns: The name of the column to read, or a list of names. It may be left out if
            there is only one column.
        output_columns: A name for each result, to add it as a new column. By default the results
            replace the inputs. A column that has one of these names is replaced, so a notebook's
            cell can run again.
        threads: How many threads run compiled transforms. The default is one for each core. Ray and
            Spark share out the work themselves, and ignore it.

    Returns:
        A new table or dataset of the kind that ``data`` is. A lazy one stays lazy, but for
        DuckDB's relation.

    Example:
        >>> import wordspan as ws
        >>> ws.map_columns({"text": ["a b", None]}, ws.simple_space_split, "text", "tokens")
        {'text': ['a b', None], 'tokens': [['a', 'b'], None]}
    """
    step = Compose(transform) if isinstance(transform, Sequence) else as_transform(transform)
    inputs = as_names("input_columns", input_columns)
    mapper = Mapper(step, inputs, as_names("output_columns", output_columns), replaces=True)
    thread_count(threads)
    result: Data = _map(data, mapper, threads)
    return result


def _map(data: Any, mapper: Mapper, threads: int | None) -> Any:
    if isinstance(data, Dataset):
        return data._mapped(mapper, threads, None)
    if type(data).__name__ == "DuckDBPyRelation":
        from wordspan.integrations.duckdb import map_relation

        return map_relation(data, mapper, threads)
    if is_instance(data, "pyarrow", "Table", "RecordBatch", "RecordBatchReader"):
        from wordspan.integrations.arrow import map_arrow_table

        return map_arrow_table(data, mapper, threads)
    if is_instance(data, "pandas", "DataFrame"):
        from wordspan.integrations.pandas import map_pandas

        return map_pandas(data, mapper, threads)
    if is_instance(data, "polars", "DataFrame", "LazyFrame"):
        from wordspan.integrations.polars import map_polars

        return map_polars(data, mapper, threads)
    # By inner modules, since many projects have a `datasets` module of their own.
    if (
        is_instance(data, "datasets.arrow_dataset", "Dataset")
        or is_instance(data, "datasets.iterable_dataset", "IterableDataset")
        or is_instance(data, "datasets.dataset_dict", "DatasetDict", "IterableDatasetDict")
    ):
        from wordspan.integrations.hugging_face import map_hugging_face

        return map_hugging_face(data, mapper, threads)
    if is_instance(data, "mindspore.dataset", "Dataset"):
        from wordspan.integrations.mindspore import map_mindspore

        return map_mindspore(data, mapper, threads)
    if is_instance(data, "ray.data", "Dataset"):
        from wordspan.integrations.ray import map_ray

        return map_ray(data, mapper)
    if is_instance(data, "pyspark.sql", "DataFrame"):
        from wordspan.integrations.spark import map_spark

        return map_spark(data, mapper)
    if isinstance(data, Mapping):
        from wordspan.integrations.dicts import map_dict

        return map_dict(data, mapper, threads)
    raise InputTypeError(
        f"map_columns takes a table, not the {type(data).__name__} {show(data)}. Pass a dict of "
        "columns, or Arrow, pandas, Polars, DuckDB, Hugging Face, MindSpore, Ray or Spark data. "
        "For one column, use transform.batch(column)."
    )
