import json

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordspan as ws
from every_transform import VOCAB
from support import ROOT, corpus, python, rows_of, texts

_MARKS = st.text("ae \u0301\u0316\u0345\u05b0\u200b\U0001d165\U0001d16d각ｶﾞ½İ漢\ufa6c", max_size=6)
_SPECIALS = st.sampled_from(["[CLS]", "[unused12]", "[unused", " <m> ", "new", "NEW", "a" * 101])
TEXTS = st.lists(texts(max_size=8) | _MARKS | _SPECIALS, max_size=4).map("".join)
FORMS = [(False, form) for form in (None, "NFC", "NFKC", "NFKD")] + [(True, None)]


def tokenizer_json(folder, *, lowercase=True, added=()):
    tokens = [{"content": "[CLS]"}, *added]
    traits = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False)
    normalizer = {"clean_text": True, "handle_chinese_chars": True, "strip_accents": None}
    model = {"unk_token": "[UNK]", "continuing_subword_prefix": "##", "vocab": VOCAB.vocab()}
    content = {
        "version": "1.0",
        "added_tokens": [
            {"id": len(VOCAB) + n - 1 if n else 1, **traits, **t} for n, t in enumerate(tokens)
        ],
        "normalizer": {"type": "BertNormalizer", "lowercase": lowercase, **normalizer},
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "model": {"type": "WordPiece", "max_input_chars_per_word": 100, **model},
    }
    (folder / "tokenizer.json").write_text(json.dumps(content))
    return folder / "tokenizer.json"


def check_kernel(tokenizer, text):
    expected = tokenizer.with_offsets().reference(text)
    assert tokenizer.with_offsets()(text) == expected
    assert rows_of(tokenizer.with_offsets().batch(pa.array(["a", text])))[1] == expected


@settings(max_examples=settings().max_examples * 3)
@given(st.sampled_from(FORMS), st.booleans(), st.booleans(), TEXTS)
def test_the_kernel_equals_the_definition(form, spaces, specials, text):
    options = (form[0], spaces, form[1], specials)
    check_kernel(ws.BasicTokenizer(*options), text)
    check_kernel(ws.BertTokenizer(VOCAB, "##", 100, "[UNK]", *options), text)


@given(st.booleans(), TEXTS)
def test_the_pretrained_kernel_equals_its_definition(tmp_path, lowercase, text):
    path = tokenizer_json(tmp_path, lowercase=lowercase, added=[{"content": "new"}])
    check_kernel(ws.BertTokenizer.from_pretrained(path), text)


@given(st.lists(st.tuples(TEXTS | st.text("ab ,", max_size=18), st.integers(1, 300)), max_size=3))
def test_rows_longer_than_the_kernels_window(parts):
    text = "".join(part * times for part, times in parts)
    check_kernel(ws.BasicTokenizer(True), text)
    check_kernel(ws.BertTokenizer(VOCAB, lower_case=True), text)


def test_a_row_of_more_new_words_than_the_table_has_room_for():
    check_kernel(ws.BasicTokenizer(), " ".join(f"w{n} the," for n in range(5000)))


def test_offsets_index_the_input():
    tokens, starts, ends = ws.BasicTokenizer(True).with_offsets()("Ｓtraße\u00ad ﬁ [MASK]")
    assert (tokens, starts, ends) == (["strasse", "fi", "[MASK]"], [0, 8, 10], [6, 9, 16])


def test_a_very_long_word():
    assert rows_of(ws.BasicTokenizer().batch(pa.array(["é" * 5000]))) == [["é" * 5000]]
    assert ws.BertTokenizer(VOCAB)("a" * 100_000) == ["[UNK]"]


def test_another_kind_of_tokenizer_is_refused(tmp_path):
    path = tokenizer_json(tmp_path)
    path.write_text(path.read_text().replace("WordPiece", "BPE"))
    with pytest.raises(ws.OptionError, match="HuggingFaceTokenizer"):
        ws.BertTokenizer.from_pretrained(tmp_path)


def check_against_the_library(ours, theirs, lines):
    result = ws.Compose([ours, ws.Lookup(ours.vocab)]).with_offsets().batch(pa.array(lines))
    encodings = theirs.encode_batch(lines, add_special_tokens=False)
    for line, (ids, *spans), wanted in zip(lines, rows_of(result), encodings, strict=True):
        assert (ids, list(zip(*spans, strict=True))) == (wanted.ids, wanted.offsets), line


@pytest.mark.heavy
@pytest.mark.parametrize("model", ["bert-base-uncased", "bert-base-multilingual-cased"])
@pytest.mark.parametrize("name", ["en", "zh", "multi"])
def test_corpora_against_hugging_face(model, name):
    from tokenizers import Tokenizer

    ours = ws.get_tokenizer("bert", name_or_path=f"google-bert/{model}", special_tokens="match")
    check_against_the_library(ours, Tokenizer.from_pretrained(f"google-bert/{model}"), corpus(name))


@pytest.mark.heavy
@settings(max_examples=settings().max_examples * 5)
@given(
    st.booleans(),
    st.sets(st.sampled_from(["single_word", "lstrip", "rstrip", "normalized"])),
    TEXTS,
)
def test_generated_text_against_hugging_face(tmp_path, lowercase, traits, text):
    from tokenizers import Tokenizer

    added = [{"content": content, **dict.fromkeys(traits, True)} for content in ("<m>", "NEW")]
    path = tokenizer_json(tmp_path, lowercase=lowercase, added=added)
    ours, theirs = ws.BertTokenizer.from_pretrained(path), Tokenizer.from_file(str(path))
    assert ours.vocab.tokens_to_ids(ours(text)) == theirs.encode(text).ids


@pytest.mark.heavy
def test_the_character_classes_are_the_librarys():
    probed = python(ROOT / "tools" / "probe_hub_classes.py").stdout
    assert probed == (ROOT / "tokenizers/subword/bert/hub_classes.json").read_text()
