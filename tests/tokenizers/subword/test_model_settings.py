"""The settings beside a tokenizer.json, on a small model."""

import json
import pickle
import shutil

import pyarrow as pa
import pytest

import wordspan as ws
from every_transform import MODEL_FILE
from support import ROOT

BYTE_LEVEL = json.loads((ROOT / "corpora" / "tokenizer.json").read_text(encoding="utf-8"))


@pytest.fixture
def model(tmp_path):
    def model(content, **settings):
        (folder := tmp_path / "model").mkdir()
        (folder / "tokenizer.json").write_text(json.dumps(content))
        (folder / "tokenizer_config.json").write_text(json.dumps(settings))
        tokenizer = ws.HuggingFaceTokenizer(folder, "int", special_tokens="match")
        shutil.rmtree(folder)  # the transform has stored what it needs
        return pickle.loads(pickle.dumps(tokenizer))

    return model


def test_the_sides_follow_the_model_unless_they_are_given(model):
    left = model(BYTE_LEVEL, padding_side="left", truncation_side="left", pad_token="<pad>")
    ids, pad = left("a b c d"), left.pad_id
    assert pad == len(left.vocab) - 1
    assert ws.ModelInputs(left, max_length=2)("a b c d")[0] == ids[-2:]
    assert ws.ModelInputs(left, max_length=2, truncation_side="right")("a b c d")[0] == ids[:2]
    assert ws.ModelInputs(left, max_length=2, pad=True)("a")[0] == [pad, ids[0]]
    assert ws.ModelInputs(left, max_length=2, pad=True, padding_side="right")("a")[0][1] == pad


def test_added_tokens_and_the_beginning_of_text(model):
    size = len(model(BYTE_LEVEL).vocab)
    added = {str(size): {"content": "<|turn|>", "special": True}}
    assert model(BYTE_LEVEL, added_tokens_decoder=added)("a<|turn|>b")[1] == size
    llama = model(BYTE_LEVEL, tokenizer_class="LlamaTokenizer", add_bos_token=True, bos_token="<s>")
    assert ws.ModelInputs(llama)("a")[0] == [llama.bos_id, *llama("a")]


def test_words_keep_their_space_mark(model):
    tokenizer = model(BYTE_LEVEL)
    assert ws.ModelInputs(tokenizer, words=True)(["The", "gate"])[0] == tokenizer(" The gate")
    bare = ws.HuggingFaceTokenizer(json.dumps(BYTE_LEVEL), "int", add_prefix_space=False)
    assert ws.ModelInputs(bare, words=True)(["The", "gate"])[0] == bare("The") + bare("gate")


def test_a_bad_setting_is_named(model):
    with pytest.raises(ws.DataError, match=r"tokenizer_config\.json.*padding_side is 'up'"):
        model(MODEL_FILE, padding_side="up")


def test_a_mistyped_path_does_not_go_to_the_hub(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    (tmp_path / "models").mkdir()
    with pytest.raises(ws.MissingFileError, match="models/my-private-bert"):
        ws.HuggingFaceTokenizer("models/my-private-bert")


def test_two_names_for_one_id():
    ranks = b"YQ== 0\nYg== 1\n"
    names = {"<|end|>": 2, "<|reserved|>": 2}
    both = ws.TiktokenTokenizer(
        ranks, pattern="gpt2", added_tokens=names, out_type="int", special_tokens="match"
    )
    assert both("a<|end|>b<|reserved|>") == [0, 2, 1, 2]


def test_a_small_result_holds_little_memory():
    ids = ws.HuggingFaceTokenizer(json.dumps(BYTE_LEVEL), "int").batch(pa.array(["the gate"] * 9))
    buffer = ids.values.buffers()[1] if isinstance(ids, pa.Array) else ids.chunk(0).buffers()[-1]
    while buffer.parent is not None:
        buffer = buffer.parent
    assert buffer.size < 2**16
