"""What earlier releases stored still opens. Never regenerate a sample: add a new one."""

import json
import pickle
import sys

import cloudpickle
import pyarrow as pa
import pytest

import wordspan as ws
from support import ROOT, rows_of

STORED = ROOT / "tests" / "stored"

holds_bytecode = pytest.mark.skipif(
    sys.version_info[:2] != (3, 11), reason="the sample holds functions in Python 3.11's bytecode"
)


def test_pickles_of_version_1():
    """The sample holds (transform, arguments, result) for every class."""
    samples = pickle.loads((STORED / "transforms-1.pickle").read_bytes())
    assert len(samples) > 8
    for transform, arguments, result in samples:
        assert transform(*arguments) == result, transform


@holds_bytecode
def test_pickled_subclasses_of_version_1():
    """cloudpickle stores a class whole, with the names of the private methods that it was given."""
    samples = pickle.loads((STORED / "subclasses-1.pickle").read_bytes())
    assert len(samples) == 14
    for stored, arguments, result in samples:
        for transform in (stored, pickle.loads(cloudpickle.dumps(stored))):
            assert transform(*arguments) == transform.reference(*arguments) == result
            assert rows_of(transform.batch(*(pa.array([value]) for value in arguments))) == [result]


@holds_bytecode
def test_pickled_datasets_of_version_1(monkeypatch):
    """Together they use every source and every operation. Each comes with its elements."""
    monkeypatch.chdir(ROOT)
    samples = pickle.loads((STORED / "datasets-1.pickle").read_bytes())
    assert len(samples) == 6
    for dataset, elements in samples:
        found = [
            {name: cell.tolist() if hasattr(cell, "tolist") else cell for name, cell in row.items()}
            for row in dataset.iterator()
        ]
        assert found == elements != []


def test_a_pickle_from_a_later_release_is_refused():
    restore, (version, *rest) = ws.SimpleSpaceSplit().__reduce_ex__(5)
    with pytest.raises(ws.DataError, match="Upgrade wordspan"):
        restore(version + 1, *rest)


def test_a_vocabulary_and_a_pipeline_of_version_1():
    vocab = ws.Vocab.from_file(STORED / "vocab-1.json")
    assert vocab.vocab() == {"<unk>": 0, "蓝莓星球": 1, "a\nb": 2, "tide": 7}
    assert ws.load(STORED / "pipeline-1.json")("TIDE的蓝莓星球，海") == [7, 1, 0, 0]


def stored_dataset():
    rows = ws.Dataset.from_columns({"text": [f"{n} " * (n % 3 + 1) for n in range(12)]})
    ids = rows.map([ws.simple_space_split, ws.ToNumber("int32")]).skip(1).shuffle(4, seed=5)
    return ids.repeat(2).bucket_batch_by_length("text", [2], [2, 3]).take(6)


def test_an_iterator_state_of_version_1():
    sample = json.loads((STORED / "iterator-1.json").read_text())
    resumed = stored_dataset().iterator()
    with pytest.warns(ws.WordspanWarning, match="could not be checked"):
        resumed.load_state_dict(sample["state"])
    assert [batch["text"].tolist() for batch in resumed] == sample["rest"] != []


def test_models_tokenizers_of_version_1():
    """Each comes with a text, its tokens and offsets, and a state after one of two rows."""
    samples = pickle.loads((STORED / "adapters-1.pickle").read_bytes())
    assert len(samples) == 3
    for located, text, result, state in samples:
        assert located(text) == rows_of(located.batch(pa.array([text])))[0] == result
        rows = ws.Dataset.from_columns({"text": ["the", "tides"]}).map(located.transform).iterator()
        with pytest.warns(ws.WordspanWarning, match="could not be checked"):
            rows.load_state_dict(state)
        assert [list(row["text"]) for row in rows] == [located.transform("tides")]


OLD_DEFAULTS = json.loads((STORED / "defaults-1" / "results.json").read_text(encoding="utf-8"))
# These results were plainly wrong, and no option brings them back.
CORRECTED = {
    "chunker": ["我们今天去了北京大学，", "还参观图书馆和博物馆。"],
    "chunker-tokens": ["the a", "b e", "the a"],
    "user-words": ["华为mate60"],
    "stems": ["harbour", "tide"],
}


def as_json(result):
    return json.loads(json.dumps(result))


@pytest.mark.parametrize("name", OLD_DEFAULTS)
def test_a_transform_stored_with_old_defaults_keeps_its_tokens(name, tmp_path):
    text, expected = OLD_DEFAULTS[name]["input"], CORRECTED.get(name, OLD_DEFAULTS[name]["output"])
    loaded = ws.load(STORED / "defaults-1" / f"{name}.json")
    assert loaded == pickle.loads((STORED / "defaults-1" / f"{name}.pickle").read_bytes())
    assert as_json(loaded(text)) == expected
    loaded.save(tmp_path / "again.json")
    assert ws.load(tmp_path / "again.json") == pickle.loads(pickle.dumps(loaded)) == loaded


@holds_bytecode
def test_a_subclass_stored_with_old_defaults_keeps_its_tokens():
    samples = pickle.loads((STORED / "subclassed-defaults-1.pickle").read_bytes())
    assert len(samples) == 2
    for stored, text, result in samples:
        assert stored(text) == pickle.loads(cloudpickle.dumps(stored))(text) == result


def test_a_pipeline_and_a_pickle_of_version_2():
    loaded = ws.load(STORED / "pipeline-2.json")
    assert loaded == pickle.loads((STORED / "pipeline-2.pickle").read_bytes())
    assert loaded("Café กินข้าว") == [0, 1, 2, 3, 3]


def test_every_public_name_of_the_last_release_opens():
    """Users' subclasses and functions name classes by their modules."""
    stored = pickle.loads((STORED / "names-1.pickle").read_bytes())
    assert len(stored) > 60
    assert stored == {name: getattr(ws, name) for name in stored}


def test_later_datasets_and_iterators_of_version_1(monkeypatch):
    monkeypatch.chdir(ROOT)
    samples = pickle.loads((STORED / "datasets-1-later.pickle").read_bytes())
    assert len(samples) == 5
    for stored, elements in samples:
        assert list(stored) == elements != []


@holds_bytecode
def test_a_dataset_is_pickled_without_the_names_of_modules(monkeypatch):
    monkeypatch.chdir(ROOT)
    for name, count in [("datasets-1.pickle", 6), ("datasets-1-later.pickle", 3)]:
        for dataset, _ in pickle.loads((STORED / name).read_bytes())[:count]:
            pickled = cloudpickle.dumps(dataset)
            assert b"wordspan.dataset" not in pickled
            assert b"wordspan.io" not in pickled
            assert pickle.loads(pickled).to_arrow() == dataset.to_arrow()


@pytest.mark.parametrize("layout", ["bin", "megatron"])
def test_shards_of_version_1(layout):
    rows = ws.Dataset.from_shards(STORED / f"shards-{layout}-1", 3, shuffle=False)
    assert [row["input_ids"] for row in rows] == [[1, 2, 3], [0, 4, 0], [5, 6, 0]]


def test_a_state_in_shards_keeps_its_order():
    """The order of an epoch is part of what a state means."""
    sample = json.loads((STORED / "iterator-shards-3.json").read_text())
    resumed = ws.Dataset.from_shards(STORED / "shards-bin-1", 1, seed=7).shard(2, 0).iterator()
    resumed.load_state_dict(sample["state"])
    assert [row["input_ids"] for row in resumed] == sample["rest"] != []
