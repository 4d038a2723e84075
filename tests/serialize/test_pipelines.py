"""Whole pipelines: fused, saved and loaded."""

import json

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordspan as ws
from every_transform import ON_PAIRS, ON_TEXT, ON_TOKENS, VOCAB, Chunks
from support import rows_of, texts

NORMALIZERS = [
    ws.Lowercase(),
    ws.CaseFold(),
    ws.NormalizeUTF8("NFD"),
    ws.StripAccents(),
    ws.RegexReplace(r"\d+", "0"),
]
TOKENIZERS = [*map(ws.get_tokenizer, ["space", "word", "jieba", "basic"]), ws.BertTokenizer(VOCAB)]
TOKEN_STEPS = [
    *NORMALIZERS,
    ws.StopWords(["a", "the", "的"]),
    ws.DropTokens("space", "punctuation"),
    ws.WordpieceTokenizer(VOCAB),
    ws.Ngram([1, 2]),
    ws.Truncate(5),
    ws.AddToken("[CLS]"),
    ws.PadEnd([4], "-"),
]
ID_STEPS = [ws.Truncate(3), ws.AddToken(1, begin=False), ws.PadEnd([6], 0)]
STEPS = st.tuples(
    st.lists(st.sampled_from(NORMALIZERS), max_size=2),
    st.lists(st.sampled_from(TOKENIZERS), min_size=1, max_size=1),
    st.lists(st.sampled_from(TOKEN_STEPS), max_size=3),
    st.just([])
    | st.lists(st.sampled_from(ID_STEPS), max_size=2).map([ws.Lookup(VOCAB, "[UNK]")].__add__),
).map(lambda parts: [step for part in parts for step in part])


@settings(max_examples=settings().max_examples * 4)
@given(STEPS, st.lists(st.none() | texts(max_size=15) | texts(max_size=15), max_size=5))
def test_fused_equals_step_by_step_and_survives_saving(tmp_path, steps, rows):
    expected = rows
    for step in steps:
        expected = list(map(step.reference, expected))
    ws.Compose(steps).save(tmp_path / "pipe.json")
    pipe, column = ws.load(tmp_path / "pipe.json"), pa.array(rows, pa.string())
    assert pipe == ws.Compose(steps)
    assert rows_of(pipe.batch(column)) == list(map(pipe, rows)) == expected
    located = pipe.with_offsets("byte")
    by_row = list(map(located, rows))
    assert rows_of(located.batch(column)) == by_row
    assert [row[0] for row in by_row] == expected


def holds_python_code(transform):
    return isinstance(transform, Chunks | ws.PythonTokenizer) or "method" in repr(transform)


@pytest.mark.parametrize(
    "transform", [*ON_TEXT, *ON_TOKENS, *ON_PAIRS], ids=lambda t: ascii(t)[:50]
)
def test_every_built_in_transform_is_saved(transform, tmp_path):
    path = tmp_path / "pipe.json"
    if holds_python_code(transform):
        with pytest.raises(TypeError, match="is Python code"):
            transform.save(path)
        assert not path.exists()
    else:
        transform.save(path)
        assert ws.load(path) == transform


def test_the_file_holds_the_words_and_not_their_paths(here):
    (here / "words.txt").write_text("蓝莓星球 50\n")
    ws.Compose([ws.JiebaTokenizer(user_dict="words.txt"), ws.StopWords(["的"])]).save("pipe.json")
    (here / "words.txt").unlink()
    assert ws.load("pipe.json")("我的蓝莓星球") == ["我", "蓝莓星球"]


def step(name, **options):
    return {"sha256": None, "pipeline": {"type": name, "options": options}}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "newer format version 3.*Upgrade"),
        ({"format": "wordspan-vocab"}, "not a wordspan-pipeline file"),
        ({"pipeline": {"type": "Truncate", "options": {"max_seq_len": 4}}}, "checksum"),
        (step("os.system"), "no step 'os.system'"),
        (step("Dataset"), "no step 'Dataset'"),
        (step("Truncate", max_seq_len="x"), "damaged.*max_seq_len"),
        (step("Truncate"), "damaged"),
        ({"sha256": None, "pipeline": 3}, "not a transform"),
    ],
)
def test_a_changed_file_gets_a_clear_error(here, change, message):
    ws.Truncate(3).save("pipe.json")
    path = here / "pipe.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ws.DataError, match=rf"pipe\.json .*{message}"):
        ws.load("pipe.json")


@pytest.mark.parametrize("text", ["", '{"format": "wordspan-pipeline", "vers', "[" * 100_000])
def test_a_broken_file_gets_a_clear_error(here, text):
    (here / "pipe.json").write_text(text)
    with pytest.raises(ws.DataError, match=r"pipe\.json is damaged"):
        ws.load("pipe.json")


def test_an_empty_row_of_ids_is_padded_with_numbers():
    pipe = ws.Compose(
        [ws.simple_space_split, ws.Lookup(ws.Vocab.from_list(["a", "<pad>"])), ws.PadEnd(2)]
    )
    assert pipe("") == pipe.reference("") == rows_of(pipe.batch(pa.array([""])))[0] == [1, 1]
