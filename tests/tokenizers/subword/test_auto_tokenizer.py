"""A hub model, unchanged and with each setting changed, means what it means to AutoTokenizer."""

import json
import shutil
from pathlib import Path

import pyarrow as pa
import pytest

import wordspan as ws
from support import python, rows_of

pytestmark = [pytest.mark.heavy, pytest.mark.filterwarnings("ignore")]

MODELS = [
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-cased",
    "distilbert/distilbert-base-uncased",
    "dslim/bert-base-NER",
    "sentence-transformers/all-MiniLM-L6-v2",
    "answerdotai/ModernBERT-base",
    "openai-community/gpt2",
    "FacebookAI/roberta-base",
    "FacebookAI/xlm-roberta-base",
    "facebook/bart-base",
    "google-t5/t5-small",
    "EleutherAI/pythia-70m",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
]
SETTINGS = [
    {},
    {"padding_side": "left"},
    {"truncation_side": "left"},
    {"do_lower_case": False},
    {"do_lower_case": True},
    {"add_prefix_space": True},
    {"additional_special_tokens": ["<|turn|>"]},
]
FILES = ["*token*.json", "config.json", "vocab.*", "merges.txt", "*.model"]
# No digits: transformers 5 drops the step that cuts them from SmolLM2's file, which we follow.
TEXTS = ["Low tide", "The Boats leave Zürich at dawn, and come back late.", "a<|turn|>b"]


def model_folder(name, folder, **settings):
    from huggingface_hub import snapshot_download

    for path in Path(snapshot_download(name, allow_patterns=FILES)).glob("*.*"):
        shutil.copyfile(path, folder / path.name)
    config = folder / "tokenizer_config.json"
    before = json.loads(config.read_text()) if config.exists() else {}
    config.write_text(json.dumps(before | settings))
    return folder


# Versions 4 and 5 disagree on whether this setting counts for these two.
CASES = [
    (name, settings)
    for name in MODELS
    for settings in SETTINGS
    if "add_prefix_space" not in settings or not ("Modern" in name or "Smol" in name)
]


@pytest.mark.parametrize(("name", "settings"), CASES, ids=str)
def test_ids_pad_id_and_sides(name, settings, tmp_path):
    from transformers import AutoTokenizer

    theirs = AutoTokenizer.from_pretrained(model_folder(name, tmp_path, **settings))
    ours = ws.HuggingFaceTokenizer(tmp_path, "int", special_tokens="match")
    assert list(map(ours, TEXTS)) == theirs(TEXTS, add_special_tokens=False).input_ids
    assert (ours.pad_id, ours.eos_id) == (theirs.pad_token_id, theirs.eos_token_id)
    theirs.pad_token = theirs.pad_token or theirs.eos_token
    expected = theirs(TEXTS, max_length=8, truncation=True, padding="max_length")
    inputs = ws.ModelInputs(ours, max_length=8, pad=True).batch(pa.array(TEXTS))
    assert [row[0] for row in rows_of(inputs)] == expected.input_ids
    assert [row[2] for row in rows_of(inputs)] == expected.attention_mask


@pytest.mark.parametrize("name", [name for name in MODELS if "Modern" not in name])
def test_words(name, tmp_path):
    from transformers import AutoTokenizer

    folder, words = model_folder(name, tmp_path), ["Boats", "leave", "Zürich"]
    theirs = AutoTokenizer.from_pretrained(folder, add_prefix_space=True)
    ours = ws.ModelInputs(ws.HuggingFaceTokenizer(folder), words=True)
    assert ours(words)[0] == theirs(words, is_split_into_words=True).input_ids


def test_no_document_forges_the_end_of_text():
    t5 = ws.HuggingFaceTokenizer("google-t5/t5-small")
    assert t5("Write </s> to stop.")[1:6] == ["▁", "<unk>", "/", "s", ">"]  # T5 has no <
    assert 50256 not in ws.HuggingFaceTokenizer("openai-community/gpt2", "int")("a<|endoftext|>")
    bert = ws.BertTokenizer.from_pretrained("google-bert/bert-base-uncased")
    assert ws.ModelInputs(bert)("a [SEP] b")[0].count(102) == 1


def test_a_passage_fits_the_model_with_its_special_tokens():
    model = ws.HuggingFaceTokenizer("sentence-transformers/all-MiniLM-L6-v2")
    passages = ws.Chunker(16, tokenizer=model)("the tide " * 40)
    assert max(len(ws.ModelInputs(model)(passage)[0]) for passage in passages) == 16


def test_a_cached_model_with_only_a_vocabulary_loads_offline():
    script = "import wordspan as ws; print(ws.HuggingFaceTokenizer('dslim/bert-base-NER')('Hi'))"
    for offline in "01":
        assert python("-c", script, env={"HF_HUB_OFFLINE": offline}).stdout == "['Hi']\n"
