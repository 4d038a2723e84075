import gc
import threading
from itertools import islice

import numpy as np
import polars as pl
import pytest

import wordspan as ws


def dataset(**columns):
    return ws.Dataset.from_columns(columns)


def test_a_first_batch_of_empty_rows():
    for split in (ws.simple_space_split, str.split):
        batches = dataset(text=["", "", "a b"]).map(split).padded_batch(2)
        assert [batch["text"].tolist() for batch in batches] == [[[], []], [["a", "b"]]]


def test_types_and_shapes_are_kept():
    vectors = [np.ones((n, 2), np.float32) for n in (1, 0, 2)]
    rows = dataset(x=vectors, ok=[True, False, True], text=["a\0", None, "c"])
    [batch] = rows.padded_batch(3, pad_values={"x": 0.5})
    assert (batch["x"].dtype, batch["ok"].dtype) == (np.float32, np.bool_)
    assert batch["x"][:, :, 0].tolist() == [[1, 0.5], [0.5, 0.5], [1, 1]]
    assert batch["text"].tolist() == ["a\0", None, "c"]
    assert batch["x"].flags.writeable


def test_polars_layouts_are_shuffled_and_padded():
    frame = pl.DataFrame({"t": [["a"], []], "c": pl.Series(["x", "y"], dtype=pl.Categorical)})
    [batch] = ws.Dataset.from_columns(frame).shuffle(2).padded_batch(2)
    assert dict(zip(batch["c"], batch["t"].tolist(), strict=True)) == {"x": ["a"], "y": [""]}


def test_fixed_widths():
    rows = dataset(ids=[[1], [1, 2, 3]])
    assert next(iter(rows.padded_batch(1, pad_info={"ids": ([4], 9)})))["ids"].tolist() == [
        [1, 9, 9, 9]
    ]
    buckets = rows.bucket_batch_by_length("ids", [3, 6], [1, 1, 1], pad_to_bucket_boundary=True)
    assert [batch["ids"].shape for batch in buckets] == [(1, 2), (1, 5)]


@pytest.mark.parametrize(
    ("batches", "message"),
    [
        (dataset(ids=[[1], [2], None]).padded_batch(2), "row 2: column 'ids' is null"),
        (dataset(ids=[[1], [2, 3]]).batch(2), "different lengths. Use padded_batch"),
        (dataset(n=[1, None]).batch(2), "column 'n' has a null"),
        (dataset(ids=[[1], []]).padded_batch(2, pad_values={"ids": "x"}), "padded with 'x'"),
        (dataset(ids=[[1], []]).padded_batch(2, pad_values={"ids": 0.5}), "padded with 0.5"),
        (dataset(ids=[[1]]).padded_batch(2, pad_values={"idz": 0}), "Did you mean 'ids'"),
        (dataset(ids=[[1, 2]]).padded_batch(2, pad_info={"ids": ([1], 0)}), "Truncate"),
    ],
)
def test_what_cannot_be_batched(batches, message):
    with pytest.raises(ws.WordspanError, match=message):
        list(batches)


LABELLED = dataset(
    n=list(range(24)), label=list("abcd") * 6, ids=[[1] * (n % 3) for n in range(24)]
)


def test_episodes():
    def sample(seed):
        episodes = LABELLED.episodes("label", ways=3, shots=2, queries=4, seed=seed, pad_values={})
        for episode in islice(episodes, 50):
            support, query = episode["support"], episode["query"]
            assert len({*support["n"], *query["n"]}) == 18
            assert len(set(support["label"])) == 3
            assert np.repeat(support["label"], 2).tolist() == query["label"].tolist()
            yield tuple(support["n"])

    assert list(sample(0)) == list(sample(0)) != list(sample(1))
    assert {n for rows in sample(0) for n in rows} == set(range(24))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("label", 2, 3, 4), "class 'a' .* has 6 row"),
        (("label", 5, 1, 1), "4 class"),
        (("class", 2, 1, 1), "no column 'class'"),
        (("label", 2, 1, 1), "'ids' has rows of different lengths"),
    ],
)
def test_episodes_are_checked_before_the_first(arguments, message):
    with pytest.raises(ws.WordspanError, match=message):
        LABELLED.episodes(*arguments)


def ones():
    yield np.ones((1,), np.int32), np.ones((1,), np.int32)


def prefetching_threads():
    return {thread for thread in threading.enumerate() if thread.name == "wordspan-prefetch"}


def test_a_sink_loops_without_end_and_stops_when_dropped():
    before = prefetching_threads()
    rows = ws.Dataset.from_generator(ones, ["x", "y"])
    step = ws.data_sink(lambda x, y: x + y, rows, 2, {"x": ("int32", (None,))})
    assert [step().tolist() for _ in range(200)] == [[2]] * 200
    [thread] = prefetching_threads() - before
    del step
    gc.collect()
    assert not thread.is_alive()


def test_a_sink_gives_the_last_result():
    with ws.data_sink(int, dataset(n=[0, 1, 2]), sink_size=2) as step:
        assert [step(), step(), step()] == [1, 0, 2]
    with pytest.raises(ws.ExhaustedError, match="closed"):
        step()
    with pytest.raises(ValueError, match="sink_size"):
        ws.data_sink(int, dataset(n=[0]), sink_size=0)


@pytest.mark.parametrize("wanted", [("int64", (1,)), ("int32", (2,)), ("int32", ())])
def test_a_sink_checks_its_signature(wanted):
    rows = ws.Dataset.from_generator(ones, ["x", "y"])
    with ws.data_sink(print, rows, 1, {"y": wanted}) as step, pytest.raises(TypeError, match="'y'"):
        step()


def test_the_producers_error_reaches_the_caller():
    with ws.data_sink(print, dataset(n=[0]).map(lambda n: 1 / n)) as step:
        for _ in range(2):
            with pytest.raises(ZeroDivisionError):
                step()


def test_a_function_may_give_arrays_of_any_rank():
    [batch] = dataset(n=[1, 2]).map(lambda n: np.full((3, 1), n, np.float32)).batch(2)
    assert (batch["n"].dtype, batch["n"].tolist()) == (np.float32, [[[1]] * 3, [[2]] * 3])


def test_empty_rows_take_the_paddings_type():
    rows = ws.Dataset.from_generator([([],), ([1],)], "ids")
    assert [b["ids"].dtype for b in rows.padded_batch(1, pad_values={"ids": 0})] == [np.int64] * 2
