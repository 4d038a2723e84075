import hashlib
import json
import pickle
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws
from wordspan.dataset.node import Run, Stream
from wordspan.dataset.randomness import Permutation
from wordspan.dataset.shards import source
from wordspan.dataset.shards.options import ShardOptions
from wordspan.dataset.shards.writer import ShardWriter

DOCUMENTS = st.lists(st.none() | st.lists(st.integers(1, 9), max_size=7), max_size=14)


class Killed(BaseException):
    pass


def rows_of(documents):
    return ws.Dataset.from_columns({"ids": pa.array(documents, pa.list_(pa.int32()))})


def write(folder, documents, options, step=100, killed_at=None, threads=1, is_described=True):
    """As the command does it, with the rows in batches of ``step``."""

    def batches():
        table = rows_of(documents).to_arrow()
        for start in range(0, len(documents), step):
            if killed_at is not None and start >= killed_at:
                raise Killed
            yield from table.slice(start, step).to_batches()

    writer = ShardWriter(str(folder), options.settings(rows_of(documents)._node), None)
    return writer.write(Stream(batches()), Run(threads=threads), None, is_described)


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def stored(folder, manifest, split):
    files = [Path(folder, shard["name"]) for shard in manifest["shards"][split]]
    return [np.memmap(file, manifest["dtype"], "r").tolist() for file in files]


OPTIONS = st.builds(
    ShardOptions,
    st.none(),
    st.sampled_from([0, None]),
    st.sampled_from(["bin", "megatron"]),
    st.integers(3, 20),
    st.sampled_from([None, "uint16"]),
    st.sampled_from([0, 0, 0.4]),
    st.integers(0, 2),
    st.sampled_from([False, False, True]),
)


@given(DOCUMENTS, OPTIONS, st.integers(1, 4), st.integers(0, 14), st.integers(1, 3), st.booleans())
def test_each_id_is_written_once_whatever_the_batches_and_kills(
    documents, options, step, killed_at, threads, is_described
):
    with tempfile.TemporaryDirectory() as whole, tempfile.TemporaryDirectory() as resumed:
        manifest = write(whole, documents, options)
        try:
            write(resumed, documents, options, step, killed_at, threads)
        except Killed:
            assert not json.loads(contents(resumed)["_manifest.json"])["complete"]
        assert write(resumed, documents, options, step + 1, None, 2, is_described) == manifest
        assert contents(resumed) == contents(whole)

        kept = [tuple(d) for d in documents if d is not None and len(d) >= options.min_tokens]
        kept = list(dict.fromkeys(kept)) if options.unique else kept
        assert sum(manifest["documents"].values()) == len(kept)
        assert sum(manifest["left_out"].values()) == len(documents) - len(kept)
        train, validation = (stored(whole, manifest, split) for split in manifest["shards"])
        ids = [n for document in kept for n in (*document, options.separator) if n is not None]
        found = [n for shard in train + validation for n in shard]
        assert sorted(found) == sorted(ids) if options.validation else found == ids
        assert manifest["tokens"]["train"] == sum(map(len, train))
        if options.layout == "bin":
            assert all(len(shard) == options.tokens_per_shard for shard in train[:-1])
        elif options.separator == 0:
            assert all(shard[-1] == 0 for shard in train)
            assert all(len(s) <= options.tokens_per_shard or s.count(0) == 1 for s in train)


def test_equal_documents_land_together(here):
    documents = [[n % 500 + 1, 7] for n in range(1500)]
    manifest = rows_of(documents).write_shards("s", separator=0, validation=0.2)
    [train], [held] = (stored("s", manifest, split) for split in manifest["shards"])
    assert not set(train[::3]) & set(held[::3])
    assert 70 < len(set(held[::3])) < 130
    wide = ws.Dataset.from_columns({"ids": documents})
    assert wide.write_shards("w", separator=0, validation=0.2)["shards"] == manifest["shards"]
    checksum = hashlib.sha256(Path("s/train-00000.bin").read_bytes()).hexdigest()
    assert manifest["shards"]["train"][0]["sha256"] == checksum


@pytest.mark.parametrize(("highest", "dtype"), [(65535, "uint16"), (65536, "int32")])
def test_the_narrowest_type_for_the_vocabulary(here, highest, dtype):
    lookup = ws.Lookup(ws.Vocab.from_dict({"a": 1, "b": highest}))
    rows = ws.Dataset.from_columns({"text": ["a", "a b"]}).map([ws.simple_space_split, lookup])
    manifest = rows.write_shards("s", separator=0)
    assert (manifest["dtype"], stored("s", manifest, "train")) == (dtype, [[1, 0, 1, highest, 0]])


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ([[1], [70000]], {"dtype": "uint16"}, "row 1: column 'ids' holds 70000, .* wider dtype"),
        ([[1], [-1]], {"dtype": "uint16"}, "row 1: column 'ids' holds -1"),
        ([[1], [2, None]], {}, "row 1: .* a null"),
        ([["a"]], {}, "shards hold ids"),
        (["a"], {}, "tokenize it first"),
        ([[1]], {"dtype": "float32"}, "dtype is 'float32'"),
        ([[1]], {"dtype": "uint32", "layout": "megatron"}, "megatron layout cannot"),
        ([[1]], {"dtype": "uint8", "separator": 256}, "separator 256 does not fit"),
        ([[1]], {"validation": 5}, "a share below 1"),
    ],
)
def test_refusals_do_not_stand_in_the_way_of_the_mended_job(here, values, options, message):
    with pytest.raises(ws.WordspanError, match=message):
        ws.Dataset.from_columns({"ids": values}).write_shards("s", **{"separator": 0, **options})
    assert rows_of([[1]]).write_shards("s", separator=5)["tokens"]["train"] == 2


@pytest.mark.parametrize("folder", ["s", "s/", pytest.param("s/below", marks=pytest.mark.posix)])
def test_a_file_is_not_taken_for_the_folder(here, folder):
    Path("s").write_text("kept")
    with pytest.raises(ws.FileError, match="Name a folder"):
        rows_of([[1]]).write_shards(folder, separator=0)
    assert Path("s").read_text() == "kept"


def test_other_settings_and_other_ids_are_refused(here):
    def shifted(by, count=3):
        return ws.Dataset.from_generator(lambda: (([n + by],) for n in range(count)), "ids")

    shifted(0).write_shards("s", separator=0, tokens_per_shard=2)
    before = contents("s")
    with pytest.raises(ws.OptionError, match="with separator 0, not 1"):
        shifted(0).write_shards("s", separator=1, tokens_per_shard=2)
    for other in (shifted(1), shifted(0, 2), shifted(0, 4)):
        with pytest.raises(ws.DataError, match="other ids"):
            other.write_shards("s", separator=0, tokens_per_shard=2)
    for use in (lambda: ws.Dataset.from_files("s"), lambda: rows_of([[1]]).write("s/")):
        with pytest.raises(ws.DataError, match="from_shards"):
            use()
    assert contents("s") == before
    Path("s/_manifest.json").unlink()
    with pytest.raises(ws.FileError, match="no manifest lists"):
        shifted(0).write_shards("s", separator=0)


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(b"12")])
def test_a_missing_or_short_shard_is_an_error_and_is_written_again(here, damage):
    rows = rows_of([[1, 2, 3]] * 5)
    rows.write_shards("s", separator=0, tokens_per_shard=6)
    before, opened = contents("s"), ws.Dataset.from_shards("s", 4)
    damage(Path("s/train-00001.bin"))
    for read in (lambda: ws.Dataset.from_shards("s", 4), lambda: list(opened)):
        with pytest.raises(ws.DataError, match=r"train-00001.bin (is missing|has 2 bytes, not 24)"):
            read()
    rows.write_shards("s", separator=0, tokens_per_shard=6)
    assert contents("s") == before


@pytest.fixture(scope="module")
def counting(tmp_path_factory):
    """The ids from 0 to 202, in shards of 7."""
    folder = tmp_path_factory.mktemp("shards")
    rows_of([list(range(203))]).write_shards(folder, separator=None, tokens_per_shard=7)
    return folder


def values(elements):
    return [np.asarray(element["input_ids"]).tolist() for element in elements]


@pytest.mark.parametrize("length", [1, 5, 16, 203])
def test_rows_go_on_across_shards(counting, length):
    expected = np.arange(203 // length * length).reshape(-1, length).tolist()
    assert values(ws.Dataset.from_shards(counting, length, shuffle=False)) == expected
    shuffled = pickle.loads(pickle.dumps(ws.Dataset.from_shards(counting, length)))
    first, second = values(shuffled), values(shuffled)
    assert sorted(first) == sorted(second) == expected
    assert first != second or length == 203


def test_a_url(counting):
    url = "memory://test-shards/ids"
    rows_of([list(range(203))]).write_shards(url, separator=None, tokens_per_shard=7)
    assert values(ws.Dataset.from_shards(url, 5)) == values(ws.Dataset.from_shards(counting, 5))


def test_what_cannot_be_read(counting, here):
    with pytest.raises(ws.DataError, match="203 ids, too few for a row of 204"):
        ws.Dataset.from_shards(counting, 204)
    with pytest.raises(ws.DataError, match="larger validation"):
        ws.Dataset.from_shards(counting, 4, split="validation")
    with pytest.raises(ws.MissingFileError, match="write_shards"):
        ws.Dataset.from_shards(".", 4)
    with pytest.raises(Killed):
        write("s", [[1]] * 9, ShardOptions(None, 0, "bin", 2, None, 0), 1, killed_at=5)
    with pytest.raises(ws.DataError, match="not finished"):
        ws.Dataset.from_shards("s", 1)
    Path("s/_manifest.json").write_text('{"format": "wordspan-shards", "version": 1}')
    with pytest.raises(ws.DataError, match="damaged"):
        ws.Dataset.from_shards("s", 1)


STEPS = st.one_of(
    st.tuples(st.sampled_from(["skip", "take"]), st.integers(0, 30)),
    st.tuples(st.just("repeat"), st.integers(1, 3)),
    st.integers(1, 4).flatmap(
        lambda n: st.tuples(st.just("shard"), st.just(n), st.integers(0, n - 1))
    ),
    st.tuples(st.just("select"), st.just("input_ids")),
    st.tuples(st.just("prefetch")),
)


@given(st.lists(STEPS, max_size=4), st.integers(0, 4), st.integers(1, 6), st.booleans(), st.data())
def test_seeking_gives_what_reading_everything_gives(counting, steps, place, size, drops, data):
    steps.insert(place, ("batch", size, drops))
    seeking = ws.Dataset.from_shards(counting, 5, shuffle=False)
    reading = ws.Dataset.from_columns(seeking.to_arrow())
    for name, *arguments in steps:
        if name != "repeat" or values(reading):
            seeking, reading = (getattr(rows, name)(*arguments) for rows in (seeking, reading))
    expected = values(reading)
    assert values(seeking) == expected
    first, second = seeking.iterator(), seeking.iterator()
    seen = [next(first) for _ in range(data.draw(st.integers(0, len(expected))))]
    second.load_state_dict(first.state_dict())
    assert values(seen) + values(second) == expected


@given(st.integers(1, 5), st.integers(1, 6), st.integers(1, 3), st.integers(0, 2), st.data())
def test_ranks_read_each_row_once_and_no_other(counting, ranks, size, rounds, epoch, data):
    read, rows = [], source._Reader.rows
    whole = ws.Dataset.from_shards(counting, 5).map(ws.Truncate(1))
    whole = (whole.repeat(rounds) if rounds > 1 else whole).batch(size)
    seen = []
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source._Reader, "rows", lambda *a: read.extend(a[1]) or rows(*a))
        for rank in range(ranks):
            share = whole.shard(ranks, rank)
            expected = values(share.iterator(epoch))
            assert sorted(expected) == sorted(values(share.iterator(0)))
            resumed, position = share.iterator(), data.draw(st.integers(0, len(expected)))
            resumed.load_state_dict(resumed.state_dict() | {"epoch": epoch, "position": position})
            read.clear()
            assert values(resumed) == expected[position:]
            assert len(read) == sum(map(len, expected[position:]))
            seen += [row[0] for batch in expected for row in batch]
    assert sorted(seen) == sorted([*range(0, 200, 5)] * rounds)


def test_take_and_skip_stay_apart_in_every_epoch(counting):
    rows = ws.Dataset.from_shards(counting, 5)
    for source_rows in (rows, rows.filter(bool)):
        test, train = source_rows.take(10), source_rows.skip(10)
        first, second = values(train), values(train)
        assert first != second
        assert sorted(second + values(test.iterator(5))) == sorted(values(rows))


def test_resuming_far_into_an_endless_dataset(counting):
    rows = ws.Dataset.from_shards(counting, 5).repeat().batch(8).shard(2, 1).iterator()
    rows.load_state_dict(rows.state_dict() | {"position": 10**12})
    assert next(rows)["input_ids"].shape == (8, 5)


def test_the_order_is_even():
    """Each item comes to each place about as often, and neighbours do not stay together."""
    orders = np.array([Permutation(seed)(np.arange(10), 10) for seed in range(1000)])
    assert (np.sort(orders) == np.arange(10)).all()
    counts = np.array([(orders == item).sum(0) for item in range(10)])
    assert 60 < counts.min() <= counts.max() < 145
    large = Permutation(0)(np.arange(100_003), 100_003)
    assert len(set(large)) == 100_003
    assert abs(np.corrcoef(large[1:], large[:-1])[0, 1]) < 0.02


@pytest.mark.heavy
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("dtype", ["uint16", "int32"])
def test_megatrons_reader_gives_back_every_document(here, dtype):
    from megatron.core.datasets.indexed_dataset import IndexedDataset

    documents = [list(range(1, 1 + n * 7 % 40)) for n in range(60)]
    options = {"layout": "megatron", "tokens_per_shard": 30, "dtype": dtype}
    manifest = rows_of(documents).write_shards("s", separator=0, **options)
    shards = [IndexedDataset(f"s/{shard['name'][:-4]}") for shard in manifest["shards"]["train"]]
    found = [shard[n].tolist() for shard in shards for n in range(len(shard))]
    assert found == [[*document, 0] for document in documents]
    assert all(s.document_indices.tolist() == list(range(len(s) + 1)) for s in shards)
