"""What the fuzzer has found, each with others of its kind."""

import json

import pytest

import wordspan as ws
from every_transform import MODEL_FILE

UNIGRAM = {"type": "Unigram", "unk_id": 0, "vocab": [["?", -1.0], ["a", -1.0]]}


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"post_processor": "x"}, "post_processor 'x' is not a step"),
        ({"post_processor": {"type": "Sequence"}}, "is not a step"),
        ({"post_processor": {"type": "Sequence", "processors": [1]}}, "1 is not a step"),
        ({"normalizer": {"type": "Prepend", "prepend": "\ud800"}}, "lone surrogate"),
        ({"model": UNIGRAM | {"vocab": [["\udc00", -1.0]]}}, "lone surrogate"),
        ({"model": UNIGRAM | {"vocab": [["?", 10**400]]}}, "too large"),
        ({"model": UNIGRAM | {"unk_id": 0.5}}, "unk_id is 0.5"),
        ({"model": UNIGRAM | {"unk_id": True}}, "unk_id is True"),
        ({"model": MODEL_FILE["model"] | {"max_input_chars_per_word": -1}}, "word is -1"),
    ],
)
@pytest.mark.parametrize("escapes", [False, True])
def test_a_wrong_value_in_a_tokenizer_json_is_refused_at_once(changes, problem, escapes):
    with pytest.raises(ws.DataError, match=problem):
        ws.HuggingFaceTokenizer(json.dumps(MODEL_FILE | changes, ensure_ascii=escapes))


def test_a_pretrained_bert_is_checked_alike(here):
    (here / "tokenizer.json").write_text(json.dumps(MODEL_FILE | {"post_processor": "x"}))
    with pytest.raises(ws.DataError, match="is not a step"):
        ws.BertTokenizer.from_pretrained(here)


def test_a_pair_of_escaped_surrogates_is_a_character():
    model = UNIGRAM | {"vocab": [["?", -1.0], ["😀", -1.0]]}
    assert ws.HuggingFaceTokenizer(json.dumps({"model": model}), "int")("😀") == [1]


@pytest.mark.parametrize("number", [2**31, -1, 1.5, float("inf")])
def test_model_inputs_refuse_an_id_that_a_column_cannot_hold(number):
    for changes in (
        {"post_processor": MODEL_FILE["post_processor"] | {"cls": ["[CLS]", number]}},
        {"padding": {"direction": "Right", "pad_id": number, "pad_type_id": 0}},
    ):
        model = ws.HuggingFaceTokenizer(json.dumps(MODEL_FILE | changes))
        with pytest.raises(ws.DataError, match="is not an id"):
            ws.ModelInputs(model, max_length=4, pad=True)("a")
