"""Models that have a vocab.txt and no tokenizer.json."""

import sys
from types import SimpleNamespace

import pytest

import wordspan as ws

VOCAB = "[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nTide\ntide\n##s\n"
FILES = {"vocab.txt": VOCAB, "tokenizer_config.json": '{"do_lower_case": false}'}


@pytest.fixture
def serve(here, monkeypatch):
    """A stand-in for the hub's client. A number in the place of a file is an HTTP status."""

    def serve(files, is_offline=False):
        def download(name, file):
            if isinstance(content := files.get(file, 404), int):
                error = OSError()
                error.response = None if is_offline else SimpleNamespace(status_code=content)
                raise error
            (here / file).write_text(content)
            return here / file

        def cached(name, file):
            return None if file in files else object()

        hub = SimpleNamespace(__file__="", hf_hub_download=download, try_to_load_from_cache=cached)
        monkeypatch.setitem(sys.modules, "huggingface_hub", hub)

    return serve


@pytest.mark.parametrize("is_offline", [False, True])
def test_by_hub_name(serve, is_offline):
    serve(FILES, is_offline)
    assert ws.BertTokenizer.from_pretrained("owner/model").reference("Tides") == ["Tide", "##s"]


@pytest.mark.parametrize("is_offline", [False, True])
def test_settings_that_cannot_be_fetched_are_an_error(serve, is_offline):
    serve(FILES | {"added_tokens.json": 503}, is_offline)
    with pytest.raises(ws.FileError, match=r"gave no added_tokens\.json"):
        ws.BertTokenizer.from_pretrained("owner/model")


@pytest.mark.parametrize("files", [{}, {"vocab.txt": VOCAB}])
def test_a_repository_with_too_little(serve, files):
    serve(files)
    with pytest.raises(ws.MissingFileError, match=r"no tokenizer\.json for it, nor a vocab\.txt"):
        ws.BertTokenizer.from_pretrained("owner/model")


def test_a_folder_with_only_the_models_configuration(here):
    (here / "vocab.txt").write_text(VOCAB)
    (here / "config.json").write_text('{"model_type": "distilbert"}')
    assert ws.BertTokenizer.from_pretrained(here).reference("Tides") == ["Tide", "##s"]
    (here / "vocab.txt").write_text(VOCAB.replace("Tide", "ebb"))
    assert ws.BertTokenizer.from_pretrained(here).reference("Tides") == ["tide", "##s"]
    (here / "config.json").write_text('{"model_type": "esm"}')
    with pytest.raises(ws.WordspanError, match="not BERT's usual rules"):
        ws.BertTokenizer.from_pretrained(here)


@pytest.mark.heavy
def test_a_published_model():
    bert = ws.BertTokenizer.from_pretrained("dslim/bert-base-NER")
    assert bert("Tides in Berlin") == ["Tide", "##s", "in", "Berlin"]
