import io
import json
import sys

import numpy as np
import pyarrow as pa
import pytest

import wordspan as ws
from support import SAMPLES, fresh, rows_of
from wordspan.tokenizers.subword.loaders.hub import read_model

TEXT = "Héllo  the 我 tokenizers"


def check_contract(transform, expected):
    item = pa.int32() if transform.out_type == "int" else pa.string()
    rows = [TEXT, "", None]
    assert transform(TEXT) == transform(TEXT.encode()) == transform.reference(TEXT) == expected
    assert transform(np.array(TEXT)).tolist() == expected
    assert transform.batch(rows) == rows_of(transform.batch(pa.array(rows))) == [expected, [], None]
    assert transform.batch(pa.array([""])).type == pa.list_(item)
    assert fresh(transform) == transform
    assert hash(fresh(transform)) == hash(transform)
    assert len(repr(transform)) < 80
    is_ours = isinstance(transform, ws.HuggingFaceTokenizer)
    assert ("kernel" if is_ours else "library") in transform.explain()
    with pytest.raises(TypeError, match="row 1"):
        transform.batch(["a", 7])
    with pytest.raises(ws.DataError, match="lone surrogate"):
        transform("a\ud83d")


def test_a_missing_library_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentencepiece", None)
    with pytest.raises(ImportError, match=r'pip install "wordspan\[sentencepiece\]"'):
        ws.SentencePieceTokenizer(SAMPLES / "english.txt")


def test_finding_a_tokenizer_json(here, monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    for missing in (here, "./absent", "absent/tokenizer.json"):
        with pytest.raises(ws.MissingFileError):
            read_model(missing)
    with pytest.raises(ImportError, match="huggingface"):
        read_model("owner/model")
    path = here / "tokenizer.json"
    for content, message in [("\n{", "line 2: not JSON"), ("{}", "not a tokenizer")]:
        path.write_text(content)
        with pytest.raises(ws.DataError, match=message):
            ws.HuggingFaceTokenizer(path)
    path.write_text('{"model": {}}')
    assert read_model(here).text == read_model("tokenizer.json").text == '{"model": {}}'


@pytest.mark.heavy
def test_sentencepiece(tmp_path):
    import sentencepiece

    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        input=SAMPLES / "english.txt",
        model_writer=model,
        vocab_size=200,
        hard_vocab_limit=False,
        minloglevel=2,
    )
    oracle = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    path = tmp_path / "tiny.model"
    path.write_bytes(model.getvalue())
    pieces, ids = ws.SentencePieceTokenizer(path), ws.SentencePieceTokenizer(str(path), "int")
    path.unlink()
    check_contract(pieces, oracle.encode(TEXT, out_type=str))
    check_contract(ids, oracle.encode(TEXT))
    for unit, encode in [("char", str), ("byte", str.encode)]:
        for token, start, end in zip(*pieces.with_offsets(unit)(TEXT), strict=True):
            assert encode(TEXT)[start:end].strip() == encode(token.strip("▁"))
    for damaged in (b"", b"not a model"):
        with pytest.raises(ws.DataError, match="not a SentencePiece model"):
            ws.SentencePieceTokenizer(damaged)


@pytest.mark.heavy
def test_hugging_face_adds_and_cuts_nothing(tmp_path):
    content = json.loads(read_model("google-bert/bert-base-uncased").text)
    content["truncation"] = {"max_length": 2, "strategy": "LongestFirst", "stride": 0}
    (tmp_path / "tokenizer.json").write_text(json.dumps(content))
    tokens, ids = ws.HuggingFaceTokenizer(tmp_path), ws.HuggingFaceTokenizer(tmp_path, "int")
    (tmp_path / "tokenizer.json").unlink()
    expected = ["hello", "the", "我", "token", "##izer", "##s"]
    check_contract(tokens, expected)
    check_contract(ids, [content["model"]["vocab"][token] for token in expected])
    with pytest.raises(ws.DataError, match="cannot load"):
        ws.HuggingFaceTokenizer('{"model": {"type": "Unknown"}}')


@pytest.mark.heavy
def test_hugging_face_offsets():
    import tokenizers

    gpt2 = ws.HuggingFaceTokenizer("openai-community/gpt2")
    assert gpt2("Hello world") == ["Hello", "Ġworld"]
    if tokenizers.__version__.startswith("0."):
        assert gpt2.with_offsets()("é world") == (["Ã©", "Ġworld"], [0, 1], [1, 7])
        assert gpt2.with_offsets("byte")("é world")[1:] == ([0, 2], [2, 8])
    else:
        with pytest.raises(ws.OptionError, match="gives no offsets"):
            gpt2.with_offsets()
