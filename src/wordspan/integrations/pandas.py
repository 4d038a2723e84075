"""pandas. Results are Python lists: pandas cannot read its own Arrow lists back from Parquet."""

from typing import Any

from wordspan.dataset.map import Mapper
from wordspan.integrations.dicts import output_columns


def map_pandas(frame: Any, mapper: Mapper, threads: int | None) -> Any:
    result = frame.copy()
    for key, column in output_columns(frame.columns, frame.__getitem__, mapper, threads).items():
        result[key] = column
    return result
