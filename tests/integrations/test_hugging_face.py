import pytest

import wordspan as ws
from support import ROOT, python

pytestmark = pytest.mark.heavy

SPLIT = ws.simple_space_split


@pytest.fixture
def hf():
    import datasets

    return datasets


@pytest.fixture
def data(hf):
    features = hf.Features(text=hf.Value("string"), label=hf.ClassLabel(names=["bad", "good"]))
    return hf.Dataset.from_dict({"text": ["", None, "a b", "c"], "label": [0, 1, 1, 0]}, features)


@pytest.mark.parametrize("transform", [SPLIT, str.split])
@pytest.mark.parametrize("streams", [False, True])
def test_rows_and_features(hf, data, transform, streams):
    data = data.select([2, 0, 1])
    data = data.to_iterable_dataset() if streams else data
    result = ws.map_columns(data, transform, "text")
    assert type(result) is type(data)
    assert result.features == {"text": hf.List(hf.Value("string")), "label": data.features["label"]}
    assert [tuple(row.values()) for row in result] == [(["a", "b"], 1), ([], 0), (None, 1)]

    kind = hf.IterableDatasetDict if streams else hf.DatasetDict
    splits = ws.map_columns(kind(train=data), SPLIT.with_offsets(), "text", ["t", "s", "e"])
    assert type(splits) is kind
    first = {"text": "a b", "label": 1, "t": ["a", "b"], "s": [0, 2], "e": [1, 3]}
    assert next(iter(splits["train"])) == first


def test_shuffled_and_empty(hf, data):
    shuffled = ws.map_columns(data.shuffle(seed=1), ws.UnicodeCharTokenizer(), "text", "chars")
    assert shuffled["text"][:] == data.shuffle(seed=1)["text"][:]
    assert all(row["chars"] == (row["text"] and [*row["text"]]) for row in shuffled if row["text"])
    empty = ws.map_columns(data.select([]), SPLIT, "text", "tokens")
    assert (len(empty), empty.features["tokens"]) == (0, hf.List(hf.Value("string")))


@pytest.mark.parametrize("transform", [SPLIT, str.split])
def test_a_first_batch_of_empty_rows(hf, transform):
    data = hf.Dataset.from_dict({"text": [""] * 10_001 + ["a b"]})
    for source in (data, data.to_iterable_dataset()):
        assert list(ws.map_columns(source, transform))[-2:] == [{"text": []}, {"text": ["a", "b"]}]


def test_a_stream_without_features(hf):
    stream = hf.IterableDataset.from_generator(lambda: ({"text": t} for t in ["", "a b"]))
    assert list(ws.map_columns(stream, SPLIT)) == [{"text": []}, {"text": ["a", "b"]}]


def test_formats_are_kept(data):
    ids = [SPLIT, ws.Lookup(ws.Vocab.from_list(["a", "b", "c"]))]
    data = data.select([2, 3])
    row = ws.map_columns(data.with_format("numpy", ["label"]), ids, "text", "ids")[0]
    assert {name: cell.tolist() for name, cell in row.items()} == {"label": 1, "ids": [0, 1]}
    stream = ws.map_columns(data.to_iterable_dataset().with_format("numpy"), ids, "text")
    assert next(iter(stream))["text"].tolist() == [0, 1]
    counted = data.with_transform(lambda batch: {"n": [len(cell) for cell in batch["text"]]})
    assert ws.map_columns(counted, ids, "text")[0] == {"n": 2}


def test_an_error_names_the_row(hf):
    data = hf.Dataset.from_dict({"text": [b"a"] * 10_005 + [b"\xff"]})
    with pytest.raises(ws.DataError, match="row 10005"):
        ws.map_columns(data, SPLIT)


def by_plain_map(data, cut):
    return data.map(lambda row: {"text": cut(row["text"])})


@pytest.mark.parametrize("run", [ws.map_columns, by_plain_map])
def test_the_cache_follows_options_words_and_release(hf, tmp_path, monkeypatch, run):
    hf.Dataset.from_dict({"text": ["我爱北京"]}).save_to_disk(tmp_path / "data")
    words = tmp_path / "words.txt"

    def tokens_and_cached(word, **options):
        words.write_text(f"{word} 99999999\n", encoding="utf-8")
        cut = ws.JiebaTokenizer(user_dict=words, **options)
        result = run(hf.load_from_disk(tmp_path / "data"), cut)
        return result[0]["text"], len(list((tmp_path / "data").glob("cache-*")))

    assert tokens_and_cached("我爱") == tokens_and_cached("我爱") == (["我爱", "北京"], 1)
    assert tokens_and_cached("爱北京") == (["我", "爱北京"], 2)
    assert tokens_and_cached("爱北京", hmm=False) == (["我", "爱北京"], 3)
    monkeypatch.setattr(ws, "__version__", "99.0")
    assert tokens_and_cached("爱北京") == (["我", "爱北京"], 4)


KEYS = """
import sys, datasets, wordspan as ws
from every_transform import ON_TEXT, ON_TOKENS
from datasets.fingerprint import Hasher

for transform in ON_TEXT + ON_TOKENS:
    if sys.argv[1] == "used":
        transform("a 北京" if transform in ON_TEXT else ["a"])
    print(type(transform).__name__, Hasher.hash(transform))
pipe = [ws.JiebaTokenizer(user_dict={"甲乙", "丙丁", "戊己"}), ws.StopWords({"a", "b", "c"})]
print(ws.map_columns(datasets.Dataset.from_dict({"text": ["a"]}), pipe)._fingerprint)
"""


def test_cache_keys_are_the_same_in_every_process():
    first, second = (
        python("-c", KEYS, state, env={"PYTHONHASHSEED": seed}, cwd=ROOT / "tests")
        for state, seed in [("new", "1"), ("used", "2")]
    )
    assert first.returncode == 0, first.stderr
    assert first.stdout.splitlines() == second.stdout.splitlines()


@pytest.mark.parametrize("transform", [SPLIT, str.split])
@pytest.mark.parametrize("step", ["filter", "map", "generator"])
def test_a_stream_of_python_rows_with_nulls(hf, step, transform):
    rows = [{"text": "a b", "n": None}, {"text": None, "n": 1}, {"text": "", "n": 2}]
    stream = hf.Dataset.from_list(rows).to_iterable_dataset()
    stream = {
        "filter": stream.filter(lambda row: True),
        "map": stream.map(lambda row: row),
        "generator": hf.IterableDataset.from_generator(lambda: iter(rows)),
    }[step]
    tokens = [["a", "b"], None, []]
    added = ws.map_columns(stream, transform, "text", "tokens")
    assert list(added) == [{**row, "tokens": t} for row, t in zip(rows, tokens, strict=True)]
    again = ws.map_columns(ws.map_columns(stream, transform, "text"), len, "text")
    assert [tuple(row.values()) for row in again] == [(2, None), (None, 1), (0, 2)]
    assert [row["n"] for row in ws.map_columns(stream, transform, "text", "n")] == tokens
