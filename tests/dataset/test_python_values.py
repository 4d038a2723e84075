"""Python's values arrive equal, or are refused: as columns, from generators and from functions."""

from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws

DAY, MOMENT = date(2024, 1, 1), datetime(2024, 1, 2, 3, 4)


def from_columns(values):
    return ws.Dataset.from_columns({"x": values})


def from_generator(values):
    return ws.Dataset.from_generator([{"x": value} for value in values])


def from_function(values):
    return from_columns(list(range(len(values)))).map(lambda n: values[n])


each_way = pytest.mark.parametrize("way", [from_columns, from_generator, from_function])


def arrived(dataset):
    return dataset.to_arrow()["x"].to_pylist()


def comparable(value):
    """``True`` is not 1, and a key that a record lacks is null."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list):
        return list(map(comparable, value))
    if isinstance(value, dict):
        return {key: comparable(item) for key, item in value.items() if item is not None}
    return isinstance(value, bool), value


LEAVES = st.sampled_from(
    [
        *[None, True, 0, 1, -1, 2**53 + 1, 2**63, 2**64, 1.5, 0.1, Decimal("0.1"), 1j, "", "ab"],
        *[b"ab", DAY, MOMENT, MOMENT.replace(tzinfo=UTC), time(1), time(1, tzinfo=UTC)],
        *[timedelta(1), np.float32(0.1), np.float16(1), np.int8(-1), np.uint64(2**63 + 1)],
        *[np.True_, np.datetime64(MOMENT), np.array([True]), np.array([0.1]), np.array([])],
        *[np.array([2**53 + 1]), np.array([1], np.uint64), np.array(["a"])],
    ]
)
VALUES = st.recursive(
    LEAVES,
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["a", "b", b"a", 1]), inner, max_size=2)
    ),
    max_leaves=3,
)
WRAPPERS = st.sampled_from([lambda v: v, lambda v: [v], lambda v: {"a": v}])


@each_way
@given(
    st.lists(LEAVES, min_size=1, max_size=3) | st.lists(VALUES, min_size=1, max_size=3), WRAPPERS
)
def test_mixed_values_are_equal_or_refused(way, values, wrap):
    values = list(map(wrap, values))
    with suppress(ws.WordspanError):
        assert comparable(arrived(way(values))) == comparable(values)


@each_way
@pytest.mark.parametrize("wrap", [lambda v: v, lambda v: [v], lambda v: {"a": v}])
@pytest.mark.parametrize(
    "values",
    [
        [DAY, MOMENT],
        [1.5, True],
        ["a", b"a"],
        [MOMENT, MOMENT.replace(tzinfo=UTC)],
        [MOMENT, 1],
        [["a"], "bc"],
        [Decimal("0.1"), 0.5],
        [time(1), time(1, tzinfo=UTC)],
        [np.array([True]), np.array([0.5])],
    ],
    ids=repr,
)
def test_values_that_would_change_are_refused(way, wrap, values):
    with pytest.raises(ws.WordspanError, match=r"row 1: |Column 'x' is "):
        arrived(way(list(map(wrap, values))))


@each_way
@pytest.mark.parametrize(
    "values", [[1, 0.5, None], [DAY, None], [[], [MOMENT]], [{"a": [True]}, None], [b"a", b""]]
)
def test_values_of_one_sort_are_kept(way, values):
    assert comparable(arrived(way(values))) == comparable(values)


def test_numpy_keeps_masks_byte_order_and_units():
    masked = np.ma.array([1, 2], mask=[False, True])
    assert arrived(from_columns([masked, masked])) == [[1, None], [1, None]]
    assert arrived(from_columns(np.array([1, 2], ">i4"))) == [1, 2]
    assert str(from_columns(np.array([1], "m8[ns]")).schema.types[0]) == "duration[ns]"
    assert str(from_columns([np.array([]), np.array([1])]).schema.types[0]) == "list<item: int64>"


def test_a_list_that_holds_itself_is_refused():
    loop = []
    loop.append(loop)
    with pytest.raises(ws.InputTypeError, match="levels deep"):
        from_columns([loop])


def test_counting_still_takes_texts_beside_bytes():
    assert ws.count_tokens(["a b", b"a"], ws.simple_space_split) == {"a": 2, "b": 1}
