import base64
import json

import numpy as np
import pyarrow as pa
import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws
from support import SAMPLES, fresh, python, rows_of, texts

SAMPLE = SAMPLES / "tokenizer.json"
PLAIN = [*"a▁ .'", "", "▁a", "▁▁b▁", "##", "##a", "####", "n't", "do not", "' a", "'s", "é", "我"]
PLAIN += ["Ġ", "Ġa", "æ", "Ī", "ĳ", "ð", "Ł", "í", "ł", "Ģ", "À", "Ã", "©", "é b", "\ufffd"]
PLAIN += [f"<0x{byte}>" for byte in ("20", "E6", "88", "91", "c3", "A9", "FF", "+A", "G0")]

BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": True, "trim_offsets": True}
FALLBACK, FUSE = {"type": "ByteFallback"}, {"type": "Fuse"}


def replace(old, new):
    return {"type": "Replace", "pattern": {"String": old}, "content": new}


def strip(content, start, stop=0):
    return {"type": "Strip", "content": content, "start": start, "stop": stop}


def sequence(*decoders):
    return {"type": "Sequence", "decoders": list(decoders)}


LLAMA = sequence(replace("▁", " "), FALLBACK, FUSE, strip(" ", 1))
PARTS = [
    *[BYTE_LEVEL, FALLBACK, FUSE, replace("▁", " "), replace("a", ""), strip(" ", 1)],
    *[strip("▁", 2), {"type": "Metaspace", "replacement": "▁", "add_prefix_space": True}],
    *[{"type": "Metaspace", "replacement": "▁", "prepend_scheme": s} for s in ("first", "never")],
    *[{"type": "WordPiece", "prefix": "##", "cleanup": cleans} for cleans in (True, False)],
]


def model_file(decoder, tokens=PLAIN, **more):
    vocab = {token: number for number, token in enumerate(tokens)}
    model = {"type": "BPE", "vocab": vocab, "merges": []}
    content = json.dumps({"version": "1.0", "model": model, "decoder": decoder, **more})
    theirs = tokenizers.Tokenizer.from_str(content)
    theirs.add_special_tokens(["<s>"])
    theirs.add_tokens(["Café", "Café au"])
    return theirs


def check(decode, rows, expected):
    assert [decode(row) for row in rows] == [decode.reference(row) for row in rows] == expected
    assert decode.batch(rows) == expected
    column = pa.array([None, *rows], pa.list_(pa.int64()))
    assert rows_of(decode.batch(column)) == [None, *expected]


def check_against(theirs, rows, skips=False):
    decode = ws.Decode(ws.HuggingFaceTokenizer(theirs.to_str()), skip_special_tokens=skips)
    check(decode, rows, [theirs.decode(row, skip_special_tokens=skips) for row in rows])
    return decode


ROWS = st.lists(st.lists(st.integers(0, len(PLAIN) + 2), max_size=8), max_size=12)
SEQUENCES = st.lists(st.sampled_from(PARTS), max_size=4).map(lambda parts: sequence(*parts))


@given(st.sampled_from([None, LLAMA, *PARTS]) | SEQUENCES, ROWS, st.booleans())
def test_equal_to_hugging_face(decoder, rows, skips):
    assert "library" not in check_against(model_file(decoder), rows, skips).explain()


def test_bytes_are_judged_within_their_row_and_their_run():
    def rows(*lists):
        return [[PLAIN.index(token) for token in tokens] for tokens in lists]

    check_against(model_file(BYTE_LEVEL), rows("æĪĳ", "æĪ", "ĳ", "íłĢ", "ðŁa"))
    cut = rows(["<0xc3>", "", "<0xA9>"], ["<0xc3>"], ["<0xA9>", "<0x20>"], ["▁", "▁a"])
    check_against(model_file(LLAMA), cut)


@pytest.mark.parametrize("decoder", [strip("▁", 1, 2), sequence(FUSE, strip("▁", 1, 2))])
def test_stripping_both_ends(decoder):
    theirs = model_file(decoder, ["▁▁a▁▁▁", "▁"])
    decode = check_against(theirs, [[0], [0, 0]])
    check(decode, [[1], []], ["", ""])  # here the library panics


def test_an_added_token_comes_back_normalized():
    theirs = model_file(None, ["a"], normalizer={"type": "Lowercase"})
    theirs.add_special_tokens([tokenizers.AddedToken("<B>", normalized=True)])
    check_against(theirs, [[0, 1, 2, 3, 4]], skips=True)


@pytest.mark.parametrize(
    "decoder",
    [
        {"type": "BPEDecoder", "suffix": "a"},
        sequence(FUSE, {"type": "Replace", "pattern": {"Regex": "▁+"}, "content": "_"}),
    ],
)
def test_other_decoders_run_in_the_library(decoder):
    decode = check_against(model_file(decoder), [[0, 6, 7], []])
    assert ws.backend() == "python" or "library, row by row (because of its" in decode.explain()


@given(st.lists(texts(), max_size=4))
def test_byte_level_ids_give_the_text_back(rows):
    model = ws.HuggingFaceTokenizer(SAMPLE, "int")
    assert rows_of(ws.Compose([model, ws.Decode(model)]).batch(pa.array(rows, pa.string()))) == rows


def test_tiktoken():
    ranks = b"".join(b"%s %d\n" % (base64.b64encode(bytes([n])), n) for n in range(256))
    model = ws.TiktokenTokenizer(ranks, pattern="gpt2", added_tokens={"<é>": 300, "<z>": 2**30})
    rows = [[97, 300, 0xC3, 0xA9], [0xC3], [2**30, 32]]
    check(ws.Decode(model), rows, ["a<é>é", "\ufffd", "<z> "])
    check(ws.Decode(model, skip_special_tokens=True), rows, ["aé", "\ufffd", " "])


BERT = ws.BertTokenizer(ws.Vocab(["[PAD]", "tide", "@s", "!", "far"], [0, 1, 2, 4, 2**30]), "@")


def test_a_plain_bert():
    rows = [[0, 1, 2, 4], [2, 2**30]]
    check(ws.Decode(BERT), rows, ["[PAD] tides!", "@s far"])
    check(ws.Decode(BERT, skip_special_tokens=True), rows, ["tides!", "@s far"])


@pytest.mark.heavy
def test_sentencepiece(tmp_path):
    library = pytest.importorskip("sentencepiece")
    library.SentencePieceTrainer.train(
        input=SAMPLES / "english.txt", model_prefix=tmp_path / "m", vocab_size=80, minloglevel=2
    )
    model = ws.SentencePieceTokenizer(tmp_path / "m.model", "int")
    rows = [[1, *model("the gate"), 0], []]
    check(ws.Decode(model), rows, ["the gate ⁇ ", ""])
    check(ws.Decode(model, skip_special_tokens=True), rows, ["the gate", ""])
    with pytest.raises(ws.UnknownTokenError, match="row 1: the id 80 "):
        ws.Decode(model).batch(pa.array([[3], [80]]))


@pytest.mark.parametrize(
    ("number", "type_", "fix"),
    [
        (-100, "int8", "label that the loss ignores"),
        (3, "int32", "tokenizer that made"),
        (2**32 + 1, "int64", "tokenizer that made"),
        (2**64 - 1, "uint64", "tokenizer that made"),
    ],
)
def test_an_unknown_id_is_an_error(number, type_, fix):
    rows, decode = [[1], None, [1, number]], ws.Decode(BERT, skip_special_tokens=True)
    for column in rows, pa.array(rows, pa.list_(pa.type_for_alias(type_))):
        with pytest.raises(ws.UnknownTokenError, match=f"row 2: the id {number} at .* 1 .*{fix}"):
            decode.batch(column)


@pytest.mark.parametrize("row", [1, "tide", ["tide"], [1.0], [True], [1, None]], ids=repr)
def test_what_is_no_list_of_ids(row):
    for column in [row], pa.array([row]):
        with pytest.raises(ws.InputTypeError, match="row 0: Decode"):
            ws.Decode(BERT).batch(column)


def test_shapes_and_types():
    decode, windows = ws.Decode(BERT), [[[1, 2], [], None], [], None]
    expected = [["tides", "", None], [], None]
    assert decode.batch(windows) == rows_of(decode.batch(pa.array(windows))) == expected
    for type_ in np.uint8, np.int16, np.uint64:
        matrix = np.array([[1, 2], [1, 4]], type_)
        assert decode(matrix[0]) == decode(list(matrix[0])) == "tides"
        assert decode(matrix).tolist() == list(decode.batch(matrix)) == ["tides", "tide!"]
    fixed = pa.array([[1, 2], [1, 4]], pa.list_(pa.uint16(), 2))
    assert rows_of(decode.batch(fixed[1:])) == ["tide!"]
    assert decode(None) is None


def test_windows_keep_their_spans():
    steps = [BERT, ws.Lookup(BERT.vocab), ws.SlidingWindow(2), ws.Decode(BERT)]
    located, expected = ws.Compose(steps).with_offsets(), (["tides", "@s!"], [1, 5], [6, 8])
    assert located(" tides !") == located.reference(" tides !") == expected
    assert rows_of(located.batch(pa.array([" tides !"]))) == [expected]


def test_it_is_a_value(tmp_path):
    decode = ws.Decode(ws.HuggingFaceTokenizer(SAMPLE), skip_special_tokens=True)
    decode.save(tmp_path / "decode.json")
    for copy in fresh(decode), ws.load(tmp_path / "decode.json"):
        assert (copy, hash(copy), copy([0, 65])) == (decode, hash(decode), "a")
    assert ws.backend() == "python" or "array kernel" in decode.explain()
    with pytest.raises(ws.InputTypeError, match="pass a HuggingFaceTokenizer"):
        ws.Decode(ws.SimpleSpaceSplit())


def test_a_row_needs_no_other_library():
    code = (
        "import sys, wordspan as ws; bert = ws.BertTokenizer(ws.Vocab(['a']));"
        "print(ws.Decode(bert)([0, 0]), {'numpy', 'pyarrow', 'tokenizers'} & set(sys.modules))"
    )
    assert python("-c", code).stdout == "a a set()\n"


@pytest.mark.heavy
@pytest.mark.parametrize(
    "name", ["openai-community/gpt2", "FacebookAI/xlm-roberta-base", "google-bert/bert-base-cased"]
)
def test_published_models(name):
    theirs = tokenizers.Tokenizer.from_pretrained(name)
    ids = np.random.default_rng(0).permutation(theirs.get_vocab_size())
    check_against(theirs, [part.tolist() for part in np.array_split(ids, 5000)], skips=True)


def test_long_lists_of_lists_equal_the_rows():
    decode = ws.Decode(ws.HuggingFaceTokenizer(SAMPLES / "tokenizer.json"))
    rows = [[n % 500, (7 * n) % 500][: n % 3] for n in range(600)]
    for column in (rows, [*rows, None]):
        assert decode.batch(column) == list(map(decode.reference, column))
    with pytest.raises(ws.UnknownTokenError, match="row 600"):
        decode.batch([*rows, [-100]])
