"""A state resumes the same steps on the same data, in any process, and nothing else."""

import functools
import json
import operator
import warnings

import numpy as np
import pytest

import wordspan as ws
from support import ROOT, python

WORDS = ws.Dataset.from_columns({"text": ["a", "b", "ab", "ba", "aa"]})


class Has(ws.Transform):
    def __init__(self, word):
        self.word = word

    def apply(self, text):
        return self.word in text


def has_a(text):
    return "a" in text


def has_b(text):
    return "b" in text


PREDICATES = {
    "function": {"a": has_a, "b": has_b}.get,
    "transform": Has,
    "partial": lambda word: functools.partial(operator.contains, [word]),
}


def assert_only_the_same_resumes(build):
    first = build("a").iterator()
    next(first)
    state, same = first.state_dict(), build("a").iterator()
    same.load_state_dict(state)
    assert list(same) == list(first)
    with pytest.raises(ws.DataError, match="another pipeline"):
        build("b").iterator().load_state_dict(state)


@pytest.mark.parametrize("make", PREDICATES.values(), ids=PREDICATES)
def test_a_functions_name_and_a_transforms_options_count(make):
    assert_only_the_same_resumes(lambda word: WORDS.filter(make(word)))


def rows(word):
    yield from ({"text": word * n} for n in range(4))


@pytest.mark.parametrize(
    "source",
    [
        lambda word: list(rows(word)),
        lambda word: functools.partial(rows, word),
    ],
)
def test_what_a_source_holds_counts(source):
    assert_only_the_same_resumes(lambda word: ws.Dataset.from_generator(source(word)))


def test_the_types_of_columns_count():
    types = {"a": "int32", "b": "int64"}
    assert_only_the_same_resumes(
        lambda word: ws.Dataset.from_columns({"n": np.arange(3, dtype=types[word])})
    )


def test_the_format_that_a_name_implies_counts(tmp_path):
    def build(word):
        path = tmp_path / {"a": "rows.txt", "b": "rows.csv"}[word]
        path.write_text("text\none\ntwo\n")
        return ws.Dataset.from_files(path)

    assert_only_the_same_resumes(build)


PROGRAM = """
import collections, json, logging, random, sys, threading, wordspan as ws
STOP, SEEN, COUNTS, total = {"b", "c", "d", "e"}, [], collections.Counter(), 0
log, lock, rng = logging.getLogger("job"), threading.Lock(), random.Random()
class Lazy:
    table = None
    def __call__(self, text):
        if self.table is None:
            self.table = {word: word.upper() for word in STOP | {"a"}}
        return self.table.get(text, text)
def keep(text, cache={}):
    global total
    with lock:
        total += 1
    SEEN.append(text); COUNTS[text[:1]] += 1; cache[text] = rng.random(); log.debug(text)
    return text not in STOP
it = ws.Dataset.from_columns({"text": list("abxcy")}).filter(keep).map(Lazy()).iterator()
if sys.argv[1:]:
    it.load_state_dict(json.loads(sys.argv[1]))
    print([row["text"] for row in it])
else:
    next(it); print(json.dumps(it.state_dict()))
"""


def test_counters_and_caches_do_not_stop_a_new_process():
    state = python("-c", PROGRAM, env={"PYTHONHASHSEED": "1"}).stdout
    resumed = python("-c", PROGRAM, state, env={"PYTHONHASHSEED": "2"})
    assert resumed.stdout == "['x', 'y']\n", resumed.stderr


@pytest.fixture
def started(tmp_path):
    path = tmp_path / "rows.txt"
    path.write_text("a\nb\nc\n")

    def start():
        iterator = ws.Dataset.from_files(path).iterator()
        assert [next(iterator), next(iterator)] == [{"text": "a"}, {"text": "b"}]
        return iterator

    return path, start


def test_a_file_counts_as_it_was_when_opened(started):
    path, start = started
    first = start()
    path.write_text("x\ny\nz\n")
    state, resumed = first.state_dict(), ws.Dataset.from_files(path).iterator()
    with pytest.raises(ws.DataError, match="has changed since"):
        resumed.load_state_dict(state)
    path.write_text("a\nb\nc\n")
    resumed.load_state_dict(state)
    assert list(resumed) == [{"text": "c"}]


def test_a_file_that_changes_after_loading_is_refused(started):
    path, start = started
    resumed = ws.Dataset.from_files(path).iterator()
    resumed.load_state_dict(start().state_dict())
    path.write_text("x\ny\nz\n")
    with pytest.raises(ws.DataError, match="has changed since"):
        next(resumed)


def stored_dataset(folder):
    (folder / "rows.txt").write_bytes(b"1 2\n3\n4 5 6\n7\n")
    memory = ws.Dataset.from_columns({"text": ["8 9", "10", "11"]})
    listed = ws.Dataset.from_generator([{"text": "12"}, {"text": "13 14"}])
    texts = ws.Dataset.from_files(folder / "rows.txt") + memory + listed
    ids = texts.map([ws.simple_space_split, ws.ToNumber("int32")])
    return ids.skip(1).shuffle(4, seed=5).repeat(2).padded_batch(3).take(5)


@pytest.mark.parametrize("version", [2, 3])
def test_a_stored_state(tmp_path, version):
    sample = json.loads((ROOT / f"tests/stored/iterator-{version}.json").read_text())
    resumed = stored_dataset(tmp_path).iterator()
    with warnings.catch_warnings(record=True, action="always") as seen:
        resumed.load_state_dict(sample["state"])
    assert len(seen) == (version < 3)
    assert [batch["text"].tolist() for batch in resumed] == sample["rest"] != []


@pytest.mark.parametrize("calls", [0, 1, 2, 5])
def test_a_sink_goes_on_where_another_was(calls):
    rows = ws.Dataset.from_columns({"n": list(range(6))}).shuffle(6)
    with ws.data_sink(int, rows, 3) as first, ws.data_sink(int, rows, 3) as second:
        for _ in range(calls):
            first()
        second()
        second.load_state_dict(state := json.loads(json.dumps(first.state_dict())))
        assert second.state_dict() == state
        assert [second() for _ in range(9)] == [first() for _ in range(9)]
        with pytest.raises(ws.DataError, match="another pipeline"):
            ws.data_sink(int, rows.skip(1)).load_state_dict(state)
