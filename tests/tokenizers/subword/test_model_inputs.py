"""``ModelInputs`` gives what Hugging Face's ``tokenizers`` gives."""

import json
from functools import cache

import numpy as np
import pyarrow as pa
import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import AddedToken, models, pre_tokenizers, processors

import wordspan as ws
from every_transform import BERT, MODEL, MODEL_FILE
from support import SAMPLES, fresh, python, rows_of
from wordspan.columns.alignment import byte_edges
from wordspan.columns.strings import Texts
from wordspan.tokenizers.subword.loaders.hub import read_model

STRATEGIES = ["longest_first", "only_first", "only_second"]
CLS, SEP = ("<s>", 0), ("</s>", 1)
SPECIALS = [CLS, SEP, {"id": "both", "ids": [1, 0], "tokens": ["</s>", "<s>"]}]


def template(single, pair):
    return processors.TemplateProcessing(single=single, pair=pair, special_tokens=SPECIALS)


def post_processors(trims, keeps_prefix):
    spaces = {"trim_offsets": trims, "add_prefix_space": keeps_prefix}
    byte_level = processors.ByteLevel(**spaces)
    adding = [
        template("<s> $A </s>", "<s> $A </s> $B:1 </s>:1"),
        template("$A:2 both:3", "$B:0 both $A:4"),
        processors.BertProcessing(SEP, CLS),
        processors.RobertaProcessing(SEP, CLS, **spaces),
    ]
    pairs = [order for step in adding for order in ([byte_level, step], [step, byte_level])]
    return [None, byte_level, *adding, *map(processors.Sequence, pairs)]


@cache
def small_file(which, trims, keeps_prefix, adds_space, side):
    merges = [("Ġ", "a"), ("a", "b"), ("Ġ", "Ġ"), ("b", "Ġ")]
    tokens = ["<s>", "</s>", "<pad>", *sorted(pre_tokenizers.ByteLevel.alphabet())]
    ids = {token: n for n, token in enumerate(tokens + list(map("".join, merges)))}
    library = tokenizers.Tokenizer(models.BPE(ids, merges))
    library.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=adds_space)
    # The last two trim twice, and the library then takes a stripped space off the span twice.
    library.add_special_tokens([*tokens[:3], AddedToken("<m>", lstrip=which < 12)])
    library.post_processor = post_processors(trims, keeps_prefix)[which]
    if side:
        library.enable_padding(direction=side, pad_id=7, pad_type_id=5)
    return library.to_str()


def oracle(file, pad_id, max_length, truncation, overlap, pad, words):
    library = tokenizers.Tokenizer.from_str(file)
    padding = library.padding or {"pad_id": pad_id}
    library.no_truncation()
    library.no_padding()
    if max_length:
        library.enable_truncation(max_length, stride=overlap or 0, strategy=truncation)
    if pad:
        library.enable_padding(**{**padding, "length": max_length})
    return library


def expected_row(library, texts, max_length, overlap, words, **_):
    """The library's windows, or None if it fails or makes one that is too long."""
    try:
        first = library.encode(*texts, is_pretokenized=words)
    except BaseException as error:  # a panic in Rust is no Exception
        if "Truncation error" not in str(error) and "stride" not in str(error):
            raise
        return None
    windows = [first] if overlap is None else [first, *first.overflowing]
    if max_length and any(len(window) > max_length for window in windows):
        return None
    return windows


def check_window(ours, theirs, texts, unit, words):
    ids, type_ids, mask, *word_ids, starts, ends, sequence_ids = ours
    assert (ids, type_ids, mask) == (theirs.ids, theirs.type_ids, theirs.attention_mask)
    assert word_ids == [[-1 if n is None else n for n in theirs.word_ids]] * words
    assert [n == -1 for n in sequence_ids] == list(map(bool, theirs.special_tokens_mask))
    spans = []
    for span, text, word in zip(theirs.offsets, sequence_ids, theirs.word_ids, strict=True):
        if unit == "byte" and text >= 0:
            edges = byte_edges(texts[text][word] if words else texts[text])
            span = edges[span[0]], edges[span[1]]
        spans.append(span)
    assert list(zip(starts, ends, strict=True)) == spans


def check(file, pad_id, rows, unit, **options):
    library, words = oracle(file, pad_id, **options), options["words"]
    # The library leaves words as the file has them, where by default each would get its space.
    prefix = (json.loads(file)["pre_tokenizer"] or {}).get("add_prefix_space") and None
    plain = ws.ModelInputs(
        ws.HuggingFaceTokenizer(file, special_tokens="match", add_prefix_space=prefix), **options
    )
    located, good, results = plain.with_offsets(unit), [], []
    type_ = pa.list_(pa.string()) if words else pa.string()
    # With any other post-processor, the library's sequence ids count special tokens or are lost.
    has_sequences = (json.loads(file)["post_processor"] or {}).get("type", "").endswith("ing")

    def columns(chosen):
        return [pa.array([row[n] for row in chosen], type_) for n in range(len(rows[0]))]

    for row in rows:
        if (windows := expected_row(library, row, **options)) is None:
            with pytest.raises(ws.DataError, match=rf"row {len(good)}: .*max_length"):
                plain.batch(*columns([*good, row]))
            continue
        result = located(*row)
        assert result == located.reference(*row)
        assert result[:-3] == plain(*row)
        found = [result] if options["overlap"] is None else zip(*result, strict=True)
        for ours, theirs in zip(found, windows, strict=True):
            check_window(ours, theirs, row, unit, words)
            if has_sequences:
                assert ours[-1] == [-1 if n is None else n for n in theirs.sequence_ids]
        good.append(row)
        results.append(result)
    assert rows_of(located.batch(*columns(good))) == results
    assert rows_of(plain.batch(*columns(good))) == [result[:-3] for result in results]


def fragments(most):
    parts = st.sampled_from(["a", "b", " ", " a", " b", "  ", "é", "我", "<m>", "</s>"])
    return st.lists(parts, max_size=most).map("".join)


@given(data=st.data(), words=st.booleans(), unit=st.sampled_from(["char", "byte"]))
@pytest.mark.parametrize("count", [1, 2])
def test_small_files_equal_the_library(count, data, words, unit):
    flags = data.draw(st.tuples(*[st.booleans()] * 3))
    side = data.draw(st.sampled_from([None, "left", "right"]))
    file = small_file(data.draw(st.integers(0, 13)), *flags, side)
    length = data.draw(st.sampled_from([*range(4, 15), None]))
    text = st.lists(fragments(3), max_size=6) if words else fragments(16)
    options = {
        "max_length": length,
        "truncation": data.draw(st.sampled_from(STRATEGIES)),
        "overlap": length and data.draw(st.none() | st.integers(0, min(length - 3, 3))),
        "pad": bool(length) and data.draw(st.booleans()),
    }
    rows = data.draw(st.lists(st.tuples(*[text] * count), min_size=1, max_size=4))
    check(file, 2, rows, unit, words=words, **options)


@pytest.mark.heavy
@pytest.mark.filterwarnings("ignore:the tokenizer has no pad token")
@pytest.mark.parametrize(
    ("name", "pad_id"),
    [
        ("google-bert/bert-base-uncased", 0),
        ("FacebookAI/roberta-base", 1),
        ("FacebookAI/xlm-roberta-base", 1),
        ("openai-community/gpt2", 50256),
        ("google-t5/t5-small", 0),
    ],
)
def test_hub_models_equal_the_library(name, pad_id):
    file = read_model(name).text
    lines = (SAMPLES / "english.txt").read_text("utf-8").splitlines()[:30]
    lines += ["", " Héllo  <mask> [MASK] 我爱北京 😀 " * 5]
    pairs = [(line[:20], other) for line, other in zip(lines, reversed(lines), strict=True)]
    split = [(first.split(), second.split(" ")) for first, second in pairs]
    for rows, truncation, overlap, pad in [
        ([(line,) for line in lines], "longest_first", 3, False),
        (pairs, "only_second", 4, True),
        (split, "longest_first", None, True),
        (split, "longest_first", 1, False),
    ]:
        options = {"truncation": truncation, "overlap": overlap, "pad": pad, "words": rows is split}
        check(file, pad_id, rows, "char", max_length=24, **options)


def with_sections(**sections):
    return ws.HuggingFaceTokenizer(json.dumps(MODEL_FILE | sections))


def test_a_pair_in_windows():
    inputs = ws.ModelInputs(MODEL, max_length=6, truncation="only_second", overlap=0, pad=True)
    ids, *rest = inputs.with_offsets("byte")("a", "我 b the")
    assert [" ".join(MODEL.vocab.tokens[n] for n in window) for window in ids] == [
        "[CLS] a [SEP] 我 b [SEP]",
        "[CLS] a [SEP] the [SEP] [PAD]",
    ]
    assert rest == [
        [[0, 0, 0, 1, 1, 1], [0, 0, 0, 1, 1, 0]],
        [[1, 1, 1, 1, 1, 1], [1, 1, 1, 1, 1, 0]],
        [[0, 0, 0, 0, 4, 0], [0, 0, 0, 6, 0, 0]],
        [[0, 1, 0, 3, 5, 0], [0, 1, 0, 9, 0, 0]],
        [[-1, 0, -1, 1, 1, -1], [-1, 0, -1, 1, -1, -1]],
    ]


def test_sequence_ids_need_no_post_processor():
    inputs = ws.ModelInputs(with_sections(post_processor=None), max_length=3, overlap=0, pad=True)
    assert inputs.with_offsets()("a", "b a b")[-1] == [[0, 1, 1], [0, 1, -1]]


def test_the_interface(here):
    inputs = ws.ModelInputs(MODEL, max_length=8, overlap=1).with_offsets()
    table = pa.table({"q": ["a", None, "b"], "p": ["the a b " * 3, "a", None]})
    expected = [inputs("a", b"the a b " * 3), (None,) * 6, (None,) * 6]
    outputs = inputs.batch(*table.columns)
    assert rows_of(outputs) == expected
    items = ["int32"] * 3 + ["int64"] * 2 + ["int32"]
    assert [str(output.type.value_type.value_type) for output in outputs] == items
    names = list("uvwxyz")
    for mapped in (
        ws.map_columns(table, inputs, ["q", "p"], names),
        ws.Dataset.from_columns(table).map(inputs, ["q", "p"], names).to_arrow(),
    ):
        assert mapped.select(names).equals(pa.table(dict(zip(names, outputs, strict=True))))
    inputs.save("inputs.json")
    assert ws.load("inputs.json") == fresh(inputs) == inputs
    assert inputs.apply("a", "b") == inputs("a", "b")
    assert inputs.explain().startswith("ModelInputs: ")


def test_rows_that_the_encoder_leaves_are_redone(monkeypatch):
    encoder = MODEL.__wordspan_encoder__
    usual = encoder.column

    def column(texts, located):
        is_left = np.array([word == "b" for word in texts.tolist()])
        wrong = Texts.pack([word.replace("b", "a a a a a a") for word in texts.tolist()])
        return usual(wrong, located)[0], is_left

    monkeypatch.setattr(encoder, "column", column)
    monkeypatch.setattr(encoder, "fallback_for", "with a b")
    inputs = ws.ModelInputs(MODEL, max_length=6, truncation=False, words=True)
    firsts, seconds = [["a"], ["a", "b"], []], [["the"], ["a"], ["b"]]
    outputs = inputs.batch(pa.array(firsts), pa.array(seconds))
    assert rows_of(outputs) == list(map(inputs, firsts, seconds))


def test_a_row_call_needs_no_numpy(here):
    ws.ModelInputs(MODEL, max_length=5, overlap=1, pad=True).with_offsets().save("inputs.json")
    code = (
        "import sys, wordspan; wordspan.load('inputs.json')('a b'); print('numpy' in sys.modules)"
    )
    assert python("-c", code).stdout == "False\n"


def test_after_other_steps():
    inputs, by_words = ws.ModelInputs(MODEL), ws.ModelInputs(MODEL, words=True)
    for steps, expected in [
        ([ws.RegexReplace("-", " "), inputs], inputs("a b the")),
        ([lambda text: tuple(text.split("-")), inputs], inputs("a", "b the")),
        ([ws.SimpleSpaceSplit(), by_words], by_words(["a-b", "the"])),
    ]:
        assert ws.Compose(steps)("a-b the") == expected
        assert rows_of(ws.Compose(steps).batch(pa.array(["a-b the"]))) == [expected]
    with pytest.raises(ws.OptionError, match="ModelInputs cannot track offsets"):
        ws.Compose([ws.Lowercase(), inputs]).with_offsets()
    with pytest.raises(ws.InputTypeError, match="words=True"):
        ws.Compose([ws.SimpleSpaceSplit(), inputs])("a")


def test_the_end_of_text_token_pads_if_there_is_no_pad_token():
    tokenizer = with_sections(added_tokens=MODEL_FILE["added_tokens"][:1], post_processor=None)
    inputs = ws.ModelInputs(tokenizer, max_length=2, pad=True)
    assert rows_of(inputs.batch(pa.array(["a"]))) == [([2, len(BERT.vocab)], [0, 0], [1, 0])]
    with pytest.raises(ws.OptionError, match="needs a pad token"):
        ws.ModelInputs(with_sections(added_tokens=[]), max_length=2, pad=True)


@pytest.mark.parametrize(
    ("options", "texts", "message"),
    [
        ({"max_length": 4, "truncation": False}, ["a b a"], "has 5 tokens.*truncation is off"),
        ({"max_length": 4, "truncation": None}, ["a", "b"], "has 5 tokens.*truncation is off"),
        ({"max_length": 4, "truncation": "only_second"}, ["a b a"], "no second text"),
        ({"max_length": 5, "truncation": "only_first"}, ["a", "b b"], "leaves no room"),
        ({"max_length": 6, "overlap": 2}, ["a", "b b b"], "room for 2 of a text's 3 tokens"),
    ],
)
def test_a_row_that_cannot_fit_is_named(options, texts, message):
    with pytest.raises(ws.DataError, match=f"row 1: .*{message}"):
        ws.ModelInputs(MODEL, **options).batch(*(pa.array(["", text]) for text in texts))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ws.ModelInputs(BERT), "this BertTokenizer has none.*from_pretrained"),
        (lambda: ws.ModelInputs("gpt2"), "'gpt2' has none.*HuggingFaceTokenizer"),
        (lambda: ws.ModelInputs(MODEL, pad=True), "pad needs a length"),
        (lambda: ws.ModelInputs(MODEL, overlap=0), "overlap needs a length"),
        (lambda: ws.ModelInputs(MODEL, max_length=1), "at least 2"),
        (lambda: ws.ModelInputs(MODEL, max_length=4, overlap=2), "less than the 2 tokens"),
        (lambda: ws.ModelInputs(MODEL, max_length=4, overlap=1, truncation=None), "is off"),
        (lambda: ws.ModelInputs(MODEL, truncation=True), "choose one of"),
        (lambda: ws.ModelInputs(MODEL, max_length=2)("a", "b"), "special tokens alone are 3"),
        (lambda: ws.ModelInputs(MODEL)("a", "b", "a"), "one text or two"),
        (lambda: ws.ModelInputs(MODEL)(["a"]), "words=True"),
        (lambda: ws.ModelInputs(MODEL, words=True)("a"), "words=False"),
        (lambda: ws.ModelInputs(MODEL, words=True)(["a", None]), "takes a text"),
        (lambda: ws.ModelInputs(MODEL)("a\ud83d"), "lone surrogate"),
        (lambda: ws.ModelInputs(with_sections(post_processor={"type": "New"})), "'New'"),
    ],
)
def test_mistakes_name_a_fix(make, message):
    with pytest.raises(ws.WordspanError, match=message):
        make()
