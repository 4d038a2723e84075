import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws
from wordspan.dataset.row_hashes import SeenHashes

CELLS = [
    st.text("ab\0", max_size=2),
    st.integers(-1, 1),
    st.lists(st.sampled_from([0, 255, -1]), max_size=2),
    st.lists(st.text("a", max_size=1), max_size=2),
]


@given(
    st.sampled_from(CELLS).flatmap(
        lambda cells: st.lists(
            st.lists(st.tuples(*[st.none() | cells] * 2), min_size=1), min_size=1
        )
    ),
    st.sampled_from([["a"], ["a", "b"]]),
)
def test_the_first_of_equal_rows(parts, names):
    first, *rest = (
        ws.Dataset.from_columns({"a": [a for a, _ in part], "b": [b for _, b in part]})
        for part in parts
    )
    rows, expected = first.concat(rest), {}
    for row in rows:
        expected.setdefault(repr([row[name] for name in names]), row)
    assert list(rows.unique(names)) == list(expected.values())


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (pa.array(["a"]), pa.array(["a", "a"], pa.string_view())),
        (pa.array(["a"]).dictionary_encode(), pa.array(["a"], pa.large_string())),
        (pa.array([1]), pa.array([1.0])),
        (pa.array([[1, 2]], pa.list_(pa.int32())), pa.array([[1, 2]])),
        (pa.array([{"a": 1}]), pa.array([{"b": None, "a": 1}])),
    ],
)
def test_equal_values_of_other_types(first, second):
    rows = ws.Dataset.from_columns({"x": first}) + ws.Dataset.from_columns({"x": second})
    assert len(list(rows.unique("x"))) == 1


def test_every_epoch_keeps_the_same_rows():
    rows = ws.Dataset.from_columns({"key": [n % 20 for n in range(99)], "n": list(range(99))})
    firsts = rows.shuffle(99).unique("key")
    first, second = ([row["n"] for row in firsts] for _ in range(2))
    assert first != second
    assert sorted(first) == sorted(second)
    assert len(first) == 20


def test_sixteen_bytes_for_each_hash():
    numbers = np.random.default_rng(0).integers(0, 30_000, (200, 300))
    seen = SeenHashes()
    masks = [seen.add(np.repeat(some, 2).view("S16")) for some in numbers]
    firsts = np.sort(np.unique(numbers, return_index=True)[1])
    assert np.flatnonzero(masks).tolist() == firsts.tolist()
    assert sum(run.nbytes for run in seen._runs) == 16 * len(firsts)
    assert len(seen._runs) <= 3
