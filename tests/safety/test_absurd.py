"""Huge numbers, deep nesting, long chains and forks end in a result or a clear error."""

import functools
import multiprocessing
import pickle
import warnings

import pytest

import wordspan as ws

ROWS = ws.Dataset.from_columns({"n": [1, 2]})
LOOP = []
LOOP.append(LOOP)
DEEP = functools.reduce(lambda inner, _: [inner], range(20_000), ["a"])


def repeated(step, start, times):
    return functools.reduce(lambda value, _: step(value), range(times), start)


@pytest.mark.parametrize(
    "make",
    [
        lambda: ws.PadEnd(10**30),
        lambda: ws.PadEnd([10**5] * 3),
        lambda: ws.PadEnd([1] * 2000),
        lambda: ws.PadEnd(2, 10**400),
        lambda: ws.AddToken(10**400),
        lambda: ws.OneHot(2**62),
        lambda: ws.OneHot(2, 10**400),
        lambda: ws.Ngram(10**30, ("a", 10**30)),
        lambda: ws.Truncate(-(10**5000)),
        lambda: ws.Truncate(10**5000),
        lambda: ws.ToNumber(DEEP),
        lambda: ws.JiebaTokenizer(mode=DEEP),
        lambda: repeated(ws.Each, ws.Lowercase(), 200),
        lambda: repeated(lambda rows: rows.take(5), ROWS, 1000),
        lambda: ROWS.map(abs, workers=10**6),
    ],
)
def test_absurd_options_are_refused_at_once(make):
    with pytest.raises(ws.OptionError):
        make()


@pytest.mark.parametrize("value", [LOOP, DEEP], ids=["loop", "deep"])
@pytest.mark.parametrize(
    "use",
    [
        ws.Lowercase(),
        ws.Truncate(2),
        lambda value: ws.Join().batch([value]),
        lambda value: ws.Dataset.from_columns({"x": [value]}),
        lambda value: list(ws.Dataset.from_generator([{"x": value}])),
    ],
)
def test_a_value_without_a_bottom_is_refused(use, value):
    with pytest.raises(ws.WordspanError, match="is nested"):
        use(value)


def test_huge_counts_mean_all():
    assert list(ROWS.take(10**30).shuffle(10**30).shard(10**30, 0)) == [next(iter(ROWS.shuffle(9)))]


@pytest.mark.parametrize("join", [lambda rows: rows + ROWS, lambda rows: ROWS + rows])
def test_a_thousand_concats(join):
    dataset = repeated(join, ROWS, 1000)
    first, second = dataset.iterator(), pickle.loads(pickle.dumps(dataset)).iterator()
    next(first)
    second.load_state_dict(first.state_dict())
    assert [row["n"] for row in second] == [2] + [1, 2] * 1000


def test_a_chain_that_is_wrapped_in_a_loop():
    chain = repeated(lambda inner: ws.Compose([inner, abs]), ws.Length(), 300)
    assert pickle.loads(pickle.dumps(chain))("abc") == 3


def in_a_daemonic_fork(function):
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe()

    def run():
        try:
            theirs.send(function())
        except Exception as error:
            theirs.send(error)

    child = context.Process(target=run, daemon=True)
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child.start()
    try:
        assert ours.poll(30)
        return ours.recv()
    finally:
        child.kill()
        child.join()


@pytest.mark.posix
def test_a_started_iterator_goes_on_in_both_processes():
    rows = ws.Dataset.from_generator(lambda: range(3000), "n").prefetch(1).iterator()
    next(rows)
    rest = [{"n": n} for n in range(1, 3000)]
    assert in_a_daemonic_fork(lambda: list(rows)) == rest == list(rows)


@pytest.mark.posix
def test_a_sink_says_that_it_stayed_in_the_parent():
    with ws.data_sink(int, ROWS) as step:
        assert in_a_daemonic_fork(step) == step() == 1
        assert "before a fork" in str(in_a_daemonic_fork(step))
        assert step() == 2


@pytest.mark.posix
def test_workers_in_a_daemonic_process():
    def run():
        with pytest.warns(ws.WordspanWarning, match="daemonic"):
            return list(ROWS.map(lambda n: -n, workers=2))

    assert in_a_daemonic_fork(run) == [{"n": -1}, {"n": -2}]
