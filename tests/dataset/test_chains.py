"""A chain of operations equals the same chain on a list, and resumes anywhere."""

import json
from bisect import bisect_right
from itertools import pairwise

import numpy as np
import pyarrow as pa
from hypothesis import given, settings
from hypothesis import strategies as st

import wordspan as ws
from wordspan.dataset.randomness import Rng

SIZES = st.integers(1, 6)
STEPS = st.one_of(
    st.tuples(st.sampled_from(["take", "skip", "shuffle", "filter", "shard"]), SIZES),
    st.tuples(st.sampled_from(["map", "prefetch", "concat"]), st.just(1)),
    st.tuples(st.just("repeat"), st.integers(1, 3)),
)
ENDINGS = st.none() | st.tuples(st.sampled_from(["padded", "buckets"]), SIZES, st.booleans())


def source(count, cuts, from_generator):
    rows = [{"n": n, "ids": [n] * (n % 4)} for n in range(count)]
    if from_generator:
        return ws.Dataset.from_generator(rows, ["n", "ids"]), rows
    table = pa.Table.from_pylist(rows, pa.schema({"n": pa.int64(), "ids": pa.list_(pa.int64())}))
    parts = [table[a:b] for a, b in pairwise([0, *sorted(cuts), count])]
    return ws.Dataset.from_columns(pa.concat_tables(parts)), rows


def on_dataset(dataset, name, size):
    return {
        "filter": lambda: dataset.filter(lambda n: n % 7 != size, "n"),
        "shard": lambda: dataset.shard(size, size - 1),
        "map": lambda: dataset.map(lambda n: n + 1, "n"),
        "concat": lambda: dataset.concat(dataset),
    }.get(name, lambda: getattr(dataset, name)(size))()


def buffer_shuffle(rows, size, rng):
    buffer, result = rows[:size], []
    for row, place in zip(rows[size:], rng.below(size, len(rows[size:])), strict=True):
        result.append(buffer[place])
        buffer[place] = row
    return result + [buffer[n] for n in rng.order(len(buffer))]


def shuffle_before(steps, chooser):
    """The buffer of the shuffle whose first order a choice by position keeps to, if any."""
    for name, size in reversed(steps):
        if name == "shuffle":
            return size
        if name == "repeat" and chooser != "shard":
            break
    return None


def on_list(rows, steps, key):
    if not steps:
        return rows
    *earlier, (name, size) = steps
    if name == "repeat":
        return [row for n in range(size) for row in on_list(rows, earlier, (*key, n))]
    if name in ("take", "skip", "shard") and (buffer := shuffle_before(earlier, name)):
        chosen = on_list(on_list(rows, earlier, (0,)), [(name, size)], key)
        return buffer_shuffle(chosen, max(buffer, 16), Rng(0, *key)) if any(key) else chosen
    rows = on_list(rows, earlier, key)
    return {
        "take": lambda: rows[:size],
        "skip": lambda: rows[size:],
        "shuffle": lambda: buffer_shuffle(rows, size, Rng(0, *key)),
        "filter": lambda: [row for row in rows if row["n"] % 7 != size],
        "shard": lambda: rows[size - 1 :: size],
        "map": lambda: [{**row, "n": row["n"] + 1} for row in rows],
        "prefetch": lambda: rows,
        "concat": lambda: rows + rows,
    }[name]()


def padded(rows):
    width = max(len(row["ids"]) for row in rows)
    return {
        "n": [row["n"] for row in rows],
        "ids": [row["ids"] + [-1] * (width - len(row["ids"])) for row in rows],
        "length": [len(row["ids"]) for row in rows],
    }


def in_batches(rows, boundaries, sizes, drop):
    waiting, batches = [[] for _ in sizes], []
    for row in rows:
        bucket = bisect_right(boundaries, len(row["ids"]))
        waiting[bucket].append(row)
        if len(waiting[bucket]) == sizes[bucket]:
            batches.append(waiting[bucket])
            waiting[bucket] = []
    return list(map(padded, batches + [rest for rest in waiting if rest and not drop]))


def plain(elements):
    return [{name: np.asarray(value).tolist() for name, value in e.items()} for e in elements]


@settings(max_examples=settings().max_examples * 6)
@given(st.integers(0, 30), st.booleans(), st.lists(STEPS, max_size=5), ENDINGS, st.data())
def test_chains(count, from_generator, steps, ending, data):
    dataset, rows = source(count, data.draw(st.lists(st.integers(0, count))), from_generator)
    epoch = data.draw(st.integers(0, 2))
    for step in steps:
        dataset = on_dataset(dataset, *step)
    expected = on_list(rows, steps, (epoch,))
    if ending:
        name, size, drop = ending
        options = {"pad_values": {"ids": -1}, "length_columns": {"ids": "length"}}
        if name == "padded":
            dataset = dataset.padded_batch(size, drop, **options)
            expected = in_batches(expected, [], [size], drop)
        else:
            buckets = [1, 3], [2, size, 3]
            dataset = dataset.bucket_batch_by_length(
                "ids", *buckets, drop_remainder=drop, **options
            )
            expected = in_batches(expected, *buckets, drop)

    first, position = dataset.iterator(epoch), data.draw(st.integers(0, len(expected)))
    try:
        assert plain(dataset.iterator(epoch)) == expected
    except ws.DataError as error:
        assert "nothing to repeat" in str(error)  # noqa: PT017
        assert any(name == "repeat" for name, _ in steps)
        return
    assert plain(next(first) for _ in range(position)) == expected[:position]
    resumed = dataset.iterator()
    resumed.load_state_dict(json.loads(json.dumps(first.state_dict())))
    assert plain(resumed) == plain(first) == expected[position:]


@given(
    st.integers(1, 30),
    st.lists(STEPS.filter(lambda step: step[0] not in ("repeat", "concat")), max_size=3),
    st.lists(st.sampled_from(["map", "prefetch", "filter"]), max_size=2),
    st.integers(1, 5),
    st.data(),
)
def test_splits_and_shards_stay_disjoint_and_complete(count, before, after, parts, data):
    dataset = source(count, [], False)[0]
    for step in [*before, ("shuffle", 8), *((name, 1) for name in after)]:
        dataset = on_dataset(dataset, *step)
    everything = sorted(row["n"] for row in dataset.iterator(0))
    shards = [dataset.shard(parts, number) for number in range(parts)]
    for group in [dataset.take(parts * 2), dataset.skip(parts * 2)], shards:
        first = [sorted(row["n"] for row in part.iterator(0)) for part in group]
        assert sorted(n for rows in first for n in rows) == everything
        for _ in range(3):
            for abandoned in data.draw(st.lists(st.sampled_from(group), max_size=3)):
                next(iter(abandoned), None)
            assert [sorted(row["n"] for row in part) for part in group] == first


def test_a_split_comes_in_a_new_order_each_epoch():
    train = source(100, [], False)[0].shuffle(100).take(80)
    assert len({tuple(row["n"] for row in train) for _ in range(3)}) == 3
