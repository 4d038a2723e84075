import json
import os
import pickle
from itertools import islice

import numpy as np
import pytest

import wordspan as ws
from support import SAMPLES, python


def numbers(count):
    return ws.Dataset.from_columns({"n": list(range(count))})


def values(rows):
    return [row["n"] for row in rows]


class Spent:
    def __init__(self):
        self.rows = iter([(1,), (2,)])

    def __iter__(self):
        return self

    def __next__(self):
        return next(self.rows)


class Rewinding(Spent):
    def __iter__(self):
        self.__init__()
        return self


class Indexable:
    def __len__(self):
        return 2

    def __getitem__(self, index):
        return {"n": np.int8(index + 1)}


def generate():
    yield from (1, 2)


@pytest.mark.parametrize("source", [generate, Rewinding, Rewinding(), Indexable(), [(1,), (2,)]])
def test_sources_that_restart(source):
    dataset = ws.Dataset.from_generator(source, ["n"])
    assert dataset.column_names == ["n"]
    assert values(dataset) == values(dataset) == values(dataset.repeat(2))[2:] == [1, 2]


@pytest.mark.parametrize("make", [generate, Spent, lambda: iter([1, 2])])
def test_sources_that_do_not(make):
    dataset = ws.Dataset.from_generator(make(), ["n"])
    assert dataset.schema.names == dataset.shuffle(5).column_names == ["n"]
    assert values(dataset) == [1, 2]
    with pytest.raises(ws.ExhaustedError, match=r"exhausted.*restart.*generator function"):
        list(dataset)


def test_an_iterator_is_not_silently_read_from_its_middle():
    dataset = ws.Dataset.from_generator(iter(range(5000)), "n")
    next(iter(dataset))
    with pytest.raises(ws.ExhaustedError):
        next(iter(dataset))


def test_a_pipe_serves_one_epoch():
    code = "import wordspan as ws; d = ws.Dataset.from_files('-');"
    code += "print(d.column_names, list(d)); list(d)"
    done = python("-c", code, input="a\n")
    assert done.stdout == "['text'] [{'text': 'a'}]\n"
    assert "is exhausted" in done.stderr


def test_a_bad_row_is_named_after_the_good_ones_came():
    rows = iter(ws.Dataset.from_generator([("a", 1), ("b", 2), ("c",)], ["text", "label"]))
    assert len(list(islice(rows, 2))) == 2
    for _ in range(2):  # asking again must not look like the end
        with pytest.raises(ws.DataError, match=r"row 2: .*'text', 'label'"):
            next(rows)


def test_an_error_in_the_source_keeps_its_traceback():
    def source():
        yield from (1 / n for n in (1, 0))

    with pytest.raises(ZeroDivisionError, match="row 1") as raised:
        list(ws.Dataset.from_generator(source, "n"))
    assert "source" in [entry.name for entry in raised.traceback]


def test_a_reused_buffer_and_late_types(tmp_path):
    def source():
        buffer = np.zeros((1, 2), np.float32)
        for n in (1, 2.5, None):
            buffer += 1
            yield buffer, n

    ws.Dataset.from_generator(source, ["x", "n"]).write(tmp_path / "out.parquet")
    table = ws.Dataset.from_files(tmp_path / "out.parquet").to_arrow()
    assert table.to_pydict() == {"x": [[[n, n]] for n in (1, 2, 3)], "n": [1, 2.5, None]}


def test_each_loop_is_a_new_epoch():
    dataset = numbers(50).shuffle(50, seed=1)
    first, second = values(dataset), values(dataset)
    assert first != second
    assert sorted(first) == sorted(second) == list(range(50))
    assert first == values(dataset.iterator()) == dataset.to_arrow()["n"].to_pylist()
    assert values(pickle.loads(pickle.dumps(dataset)).iterator(epoch=1)) == second


def test_mindspore_iterators():
    dicts = numbers(2).create_dict_iterator(num_epochs=2)
    assert values(dicts) == values(dicts) == [0, 1]
    with pytest.raises(ws.ExhaustedError, match="2 epoch"):
        list(dicts)
    [[value]] = numbers(1).create_tuple_iterator(output_numpy=True)
    assert (value.shape, value.item()) == ((), 0)


def test_nothing_to_loop_over(tmp_path):
    (tmp_path / "empty.txt").touch()
    empty = ws.Dataset.from_files(tmp_path / "empty.txt")
    uses = [lambda: list(empty.repeat()), lambda: empty.episodes("text", 1, 1, 1)]
    for use in [*uses, ws.data_sink(print, empty)]:
        with pytest.raises(ws.DataError, match=r"empty\.txt"):
            use()
    with pytest.raises(ws.OptionError, match="without end"):
        numbers(1).repeat().to_arrow()


def test_split_never_mixes_its_parts():
    train, test = numbers(11).shuffle(4).split([0.8, 0.2])
    for _ in range(2):
        assert sorted(values(train) + values(test)) == list(range(11))
    assert len(values(test)) == 2
    assert list(map(values, numbers(3).split([1, 2], randomize=False))) == [[0], [1, 2]]
    for sizes in ([1, 1], [0.5, 0.4], [0.99, 0.01]):
        with pytest.raises(ws.OptionError):
            numbers(3).split(sizes)


BUILD = """
import json, sys, wordspan as ws
rows = ws.Dataset.from_files(sys.argv[1]).map(ws.simple_space_split).filter(lambda t: len(t) > 0)
it = rows.shuffle(10).repeat(2).bucket_batch_by_length("text", [2], [3, 2]).prefetch().iterator(1)
"""


def test_resuming_in_a_new_process(tmp_path):
    path = tmp_path / "rows.txt"
    path.write_text("".join(f"{n} " * (n % 3) + "\n" for n in range(100)))
    rest = "print([batch['text'].tolist() for batch in it])"
    saving = f"[next(it) for _ in range(30)]; print(json.dumps(it.state_dict())); {rest}"
    state, expected = python("-c", BUILD + saving, path).stdout.splitlines()
    resuming = f"{BUILD}it.load_state_dict({json.loads(state)}); {rest}"
    assert python("-c", resuming, path).stdout.strip() == expected != "[]"
    path.write_text(path.read_text().replace("50", "51"))
    assert "has changed since" in python("-c", resuming, path).stderr


def test_a_state_from_another_pipeline_is_refused():
    def build(count=9, seed=0, function=abs):
        return numbers(count).map(function).shuffle(3, seed).iterator()

    state = build().state_dict()
    build().load_state_dict(state)
    for other in (build(count=8), build(seed=1), build(function=int)):
        with pytest.raises(ws.DataError, match="another pipeline"):
            other.load_state_dict(state)
    for wrong, message in [({"version": 4}, "Upgrade"), ({"position": -1}, "not an iterator's")]:
        with pytest.raises(ws.DataError, match=message):
            build().load_state_dict(state | wrong)


def test_workers_keep_order_and_report_errors_and_deaths():
    assert values(numbers(3000).map(lambda n: -n, workers=2)) == list(range(0, -3000, -1))
    with pytest.raises(ZeroDivisionError, match="row 2500"):
        list(numbers(3000).map(lambda n: 1 // (n - 2500), workers=2))
    with pytest.raises(ws.WorkerError):
        list(numbers(3).map(lambda n: os._exit(1), workers=2))


def test_rename_and_concat():
    reviews = ws.Dataset.from_files(SAMPLES / "reviews.csv")
    assert reviews.rename({"review": "text"}).column_names == ["label", "text"]
    for wrong in (reviews.rename("review", "label"), reviews + reviews.select("label")):
        with pytest.raises(ws.ColumnError):
            list(wrong)
