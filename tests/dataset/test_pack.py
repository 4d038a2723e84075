import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws
from wordspan.dataset import pack_whole

LENGTHS = st.lists(st.none() | st.integers(0, 9), min_size=1, max_size=30)


def examples(lengths):
    return [
        None if n is None else [100 * (row + 1) + k for k in range(n)]
        for row, n in enumerate(lengths)
    ]


def dataset(rows, step=99):
    first, *rest = (
        ws.Dataset.from_columns({"a": part, "b": [row and [-n for n in row] for row in part]})
        for part in (rows[start : start + step] for start in range(0, len(rows), step))
    )
    return first.concat(rest)


@given(LENGTHS, st.integers(1, 9), st.integers(1, 4))
def test_columns_are_packed_alike(lengths, length, step):
    rows = examples(lengths)
    packed = list(dataset(rows, step).pack(["a", "b"], length, separator=0))
    assert [row["a"] for row in packed] == [[-n for n in row["b"]] for row in packed]
    joined = [n for row in rows if row is not None for n in (*row, 0)]
    assert [n for row in packed for n in row["a"]] == joined


@pytest.mark.filterwarnings("ignore:pack (cut|dropped)")
@given(
    LENGTHS, st.integers(1, 9), st.integers(1, 4), st.sampled_from(["truncate", "drop"]), st.data()
)
def test_each_list_comes_once_and_whole(lengths, length, step, too_long, data):
    rows = examples(lengths)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pack_whole, "_WINDOW_ITEMS", 20)
        patch.setattr(pack_whole, "_FEWEST_ROWS", 2)
        whole, cut = (
            dataset(rows, n).pack(["a", "b"], length, whole=True, too_long=too_long)
            for n in (99, step)
        )
        packed, resumed = list(whole), cut.iterator()
        position = data.draw(st.integers(0, len(packed)))
        resumed.load_state_dict(resumed.state_dict() | {"position": position})
        assert list(resumed) == packed[position:]
    found = []
    for row in packed:
        assert 0 < len(row["a"]) <= length
        assert row["b"] == [-n for n in row["a"]]
        assert row["position_ids"] == [n % 100 for n in row["a"]]
        starts = [place for place, n in enumerate(row["position_ids"]) if not n]
        found += [row["a"][a:b] for a, b in zip(starts, [*starts[1:], None], strict=True)]
    kept = [row[:length] for row in rows if row and (too_long == "truncate" or len(row) <= length)]
    assert sorted(found) == kept


def test_rows_are_full():
    dice = random.Random(0)
    lengths = [min(int(dice.lognormvariate(3.5, 0.8)), 256) for _ in range(3000)]
    rows = ws.Dataset.from_columns({"a": [[1] * n for n in lengths]}).pack("a", 256, whole=True)
    assert sum(lengths) > 0.99 * 256 * len(list(rows))


def test_what_is_too_long_is_an_error_or_is_counted():
    rows = dataset(examples([2, 5, 9]), 1)
    with pytest.raises(ws.DataError, match=r"row 1: its 5 items .* too_long='truncate'"):
        list(rows.pack("a", 4, whole=True))
    with pytest.warns(ws.WordspanWarning, match=r"cut 2 of 3 rows.* 6 items"):
        list(rows.pack("a", 4, whole=True, too_long="truncate"))
    with pytest.warns(ws.WordspanWarning, match=r"dropped 2 of 3 rows.* 14 items"):
        list(rows.pack("a", 4, whole=True, too_long="drop"))
    with pytest.raises(ws.OptionError, match="too_long has no effect with whole=False"):
        rows.pack("a", 4, too_long="drop")
    with pytest.raises(ws.DataError, match="row 1: column 'a' has 1 items, but 'b' has 2"):
        list(ws.Dataset.from_columns({"a": [[], [1]], "b": [[], [1, 2]]}).pack(["a", "b"], 4))
