"""pandas' own types in ``from_columns``. ``make test-pandas`` also runs this under pandas 2."""

from datetime import date, datetime

import pandas as pd
import pytest

import wordspan as ws


def arrived(series):
    return [row["x"] for row in ws.Dataset.from_columns(pd.DataFrame({"x": series}))]


@pytest.mark.parametrize(
    ("values", "dtype"),
    [
        *[(["a", None], t) for t in ("string", "string[pyarrow]", "category", object)],
        *[([2**60 + 1, None], t) for t in ("Int64", "UInt64", "int64[pyarrow]", object)],
        ([True, None], "boolean"),
        ([1.5, None], "Float64"),
        ([1.5, None], "float64"),
        ([1, 0], "Sparse[int]"),
        ([pd.Timestamp("2024-01-01 00:00:00.000000001"), None], "datetime64[ns]"),
        ([pd.Timestamp("2024-01-01", tz="UTC"), None], "datetime64[ns, UTC]"),
    ],
)
def test_types_with_nulls(values, dtype):
    assert arrived(pd.Series(values, dtype=dtype)) == values


@pytest.mark.parametrize("value", [1, True, "a", date(2024, 1, 1), {"a": 1}])
@pytest.mark.parametrize("missing", [pd.NA, pd.NaT])
def test_missing_objects_are_null(value, missing):
    assert arrived(pd.Series([value, missing], dtype=object)) == [value, None]


@pytest.mark.parametrize("dtype", [object, "category"])
@pytest.mark.parametrize("values", [[date(2024, 1, 1), datetime(2024, 1, 2, 3)], ["a", 1]])
def test_mixed_objects_are_refused(values, dtype):
    with pytest.raises(ws.InputTypeError, match="column 'x', row 1"):
        arrived(pd.Series(values, dtype=object).astype(dtype))


def test_names_that_are_alike_as_text_are_refused():
    with pytest.raises(ws.DataError, match="repeats a column name, '1'"):
        ws.Dataset.from_columns(pd.DataFrame({1: ["a"], "1": ["b"]}))
