"""The normalizers of a tokenizer.json, in all three forms, against Hugging Face's own."""

import json
import runpy
import subprocess
import sys
from base64 import b64encode
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from support import ROOT
from wordspan.columns.alignment import ColumnAlignment
from wordspan.columns.lists import Column
from wordspan.columns.strings import Strings, Texts
from wordspan.tokenizers.subword.normalizers.from_json import normalizer_from
from wordspan.tokenizers.subword.steps import Uncovered
from wordspan.transforms.text.plans import as_source

hub = pytest.importorskip("tokenizers")


@cache
def probe():
    return runpy.run_path(str(ROOT / "tools" / "probe_hub_classes.py"))


def precompiled(replacements):
    charsmap = b64encode(probe()["charsmap"](replacements)).decode()
    return {"type": "Precompiled", "precompiled_charsmap": charsmap}


def replacing(kind, pattern, content):
    return {"type": "Replace", "pattern": {kind: pattern}, "content": content}


def in_turn(*steps):
    return {"type": "Sequence", "normalizers": list(steps)}


def bert(clean=True, chinese=True, strip=None, lower=True):
    names = "type", "clean_text", "handle_chinese_chars", "strip_accents", "lowercase"
    return dict(zip(names, ("BertNormalizer", clean, chinese, strip, lower), strict=True))


def reference(settings):
    """A tokenizer whose tokens are the characters of the normalized text."""
    model = {"type": "WordLevel", "vocab": {"?": 0}, "unk_token": "?"}
    tokenizer = hub.Tokenizer.from_str(json.dumps({"normalizer": settings, "model": model}))
    tokenizer.pre_tokenizer = hub.pre_tokenizers.FixedLength(1)
    return tokenizer


def character_starts(data):
    return np.append(np.flatnonzero(data & 0xC0 != 0x80), len(data)).astype(np.int32)


def by_column(normalizer, rows):
    """Each row's text and offsets, or None if it is left to the reference."""
    padded = Texts.pack([part for row in rows for part in ("\u0301e", row)])
    old = Strings(padded.data, padded.starts[1::2].copy(), padded.ends[1::2].copy())
    new = normalizer.column(Column(old, (old.starts, old.ends), None, ColumnAlignment.unchanged))
    assert new.spans[0].tolist() == old.starts.tolist()
    old_edges, edges = character_starts(old.data), character_starts(new.strings.data)
    spans = np.searchsorted(old_edges, new.alignment().locate(edges[:-1], edges[1:])).T
    bases = np.searchsorted(old_edges, old.starts)
    firsts = np.searchsorted(edges, new.strings.starts)
    for n, text in enumerate(new.strings.tolist()):
        own = spans[firsts[n] : firsts[n] + len(text)] - bases[n]
        is_left = new.fallback is not None and new.fallback[n]
        yield None if is_left else (text, list(map(tuple, own.tolist())))


def check(settings, rows):
    """Returns how many rows the column left to the reference."""
    ours, theirs = normalizer_from(settings), reference(settings)
    plain = ours.column(Column(Texts.pack(rows)))
    results = list(by_column(ours, rows))
    for n, (row, text, result) in enumerate(
        zip(rows, plain.strings.tolist(), results, strict=True)
    ):
        expected = theirs.normalizer.normalize_str(row), theirs.encode(row).offsets
        item = ours.item(as_source(row))
        assert ours.text(row) == expected[0], ascii(row)
        places = [item.place(at, at + 1) for at in range(len(item.value))]
        assert (item.value, places) == expected, ascii(row)
        assert result in (None, expected), ascii(row)
        assert text == expected[0] or (plain.fallback is not None and plain.fallback[n]), ascii(row)
    return results.count(None)


FORMS = [{"type": form} for form in ("NFC", "NFD", "NFKC", "NFKD")]
STRIP = {"type": "Strip", "strip_left": True, "strip_right": True}
PREPEND = {"type": "Prepend", "prepend": "▁"}
MARKS = "\u0301\u0307\u0316\u0323\u0327\u0338\u0344\u0345\u0f71\u0f73\u093c\u09be\u3099\uff9e"
LETTERS = "aeAsΣİéṩÅǅﬁ™½中豈😀かেक़가각\u1100\u1161\u11a8ㄱㅏ\U0002f800"
NEWER = "\u07fd\u32ff\U00011935\U00011930\U00011938\U000105d2"
SPACES = "  \t\r\n\0\x01\x1e\x85\xa0\u3000\u200b\ufffd"
JOINED = (
    "ab\r\n\x01\u0301\u0338\u0340\u200d\u200c\u0600©™↔😀🇳क\u094d\u093e\u0e33가\u1100\u1161\u11a8"
)

PLAIN_STEPS = [
    *FORMS,
    {"type": "Lowercase"},
    {"type": "StripAccents"},
    STRIP,
    {**STRIP, "strip_left": False},
    {**STRIP, "strip_right": False},
    PREPEND,
    {"type": "Prepend", "prepend": " e"},
    replacing("String", " ", "▁"),
    replacing("String", "a", ""),
    replacing("String", "é", "e."),
    replacing("Regex", " {2,}", " "),
    replacing("Regex", "[aeé中]+", "\\1"),
    bert(),
    bert(strip=False),
    bert(False, False, True, False),
]


def rows_of(*alphabets):
    texts = st.one_of([st.text(alphabet, min_size=1, max_size=9) for alphabet in alphabets])
    return st.lists(texts, min_size=1, max_size=8)


@given(st.sampled_from(FORMS), rows_of(MARKS + LETTERS + NEWER, MARKS + "aesṩé"))
def test_normal_forms(form, rows):
    assert check(form, rows) == 0


@given(
    st.lists(st.sampled_from(PLAIN_STEPS), min_size=1, max_size=4),
    rows_of(MARKS + LETTERS + NEWER + SPACES, "aé中 \u0301"),
)
def test_steps_in_turn(steps, rows):
    assert check(in_turn(*steps), rows) == 0


@given(st.data(), st.lists(st.sampled_from(PLAIN_STEPS), max_size=2))
def test_any_map_of_characters(data, others):
    alphabet = data.draw(st.lists(st.sampled_from(JOINED), min_size=2, max_size=6))
    keys, values = st.text(alphabet, min_size=1, max_size=2), st.text("xé中", max_size=3)
    step = precompiled(data.draw(st.dictionaries(keys, values, max_size=6)))
    check(in_turn(*others[:1], step, *others[1:]), data.draw(rows_of(alphabet, JOINED)))


def test_the_quirks_of_a_map():
    settings = precompiled({"\x01": "", "™": "TM", "e\u0301": "é", "ﬁ": "fi", "\r": " "})
    rows = ["a™\x01b", "ﬁ\u0301e\u0301e\u0301\u0301\u0301", "a\r\nb", "\x01ab"]
    assert list(by_column(normalizer_from(settings), rows)) == [
        ("aTMb", [(0, 1), (1, 2), (2, 3), (3, 4)]),
        ("fiée\u0301\u0301\u0301", [(0, 1), (1, 2), (2, 3), (4, 5), (5, 6), (6, 7), (7, 8)]),
        ("a b", [(0, 1), (1, 2), (3, 4)]),
        None,
    ]
    assert check(settings, rows) == 1


@pytest.mark.parametrize(
    "settings", [None, in_turn(), in_turn(in_turn()), bert(False, False, None, False)]
)
def test_what_does_nothing_is_none(settings):
    assert normalizer_from(settings) is None


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        (in_turn(FORMS[0], {"type": "Nmt"}), "Nmt"),
        ({"type": "Prepend", "prepend": ""}, "Prepend"),
        (replacing("String", "", "x"), "Replace"),
        ({"type": "Precompiled", "precompiled_charsmap": None}, "Precompiled"),
        ({"type": "Precompiled", "precompiled_charsmap": "AAEAAA=="}, "Precompiled"),
        ({"lowercase": True}, "of no known type"),
    ],
)
def test_what_is_not_covered_is_named(settings, name):
    with pytest.raises(Uncovered, match=f"its normalizer {name}"):
        normalizer_from(settings)


def test_one_text_needs_no_numpy():
    settings = in_turn(precompiled({"e\u0301": "é"}), *PLAIN_STEPS)
    program = (
        "import json, sys\n"
        "from wordspan.tokenizers.subword.normalizers.from_json import normalizer_from\n"
        "assert normalizer_from(json.load(sys.stdin)).text('Cafe\\u0301 \\u4e2d')\n"
        "assert not {'numpy', 'tokenizers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], input=json.dumps(settings).encode(), check=True)


def every_character_in(context):
    """All that is assigned, and a sample of the rest and of the large blocks that are alike."""

    dull = regex.compile(r"[\p{Cn}\p{Co}\p{Unified_Ideograph}\p{Tangut}]")
    chosen = [c for c in probe()["CHARACTERS"] if ord(c) % 97 == 0 or not dull.match(c)]
    texts = [context.replace("_", c) for c in chosen]
    return [" ".join(texts[n : n + 50]) for n in range(0, len(texts), 50)]


@pytest.mark.heavy
@pytest.mark.parametrize("settings", [*PLAIN_STEPS[:6], bert()], ids=lambda step: step["type"])
def test_every_character(settings):
    ours, theirs = normalizer_from(settings), reference(settings).normalizer
    text = "\u0345".join(probe()["CHARACTERS"])
    assert ours.text(text).split("\u0345") == theirs.normalize_str(text).split("\u0345")
    assert check(settings, every_character_in("é_\u0323")) == 0


@pytest.mark.heavy
def test_every_character_in_a_grapheme():
    settings = precompiled({"a": "1", "\u0300": "2", "™": "3", "क": "4", "\u1161": "5"})
    ours, theirs = normalizer_from(settings), reference(settings).normalizer
    context = "a_a\u0301 _\u0300\u0301 _\u200d™\u0301 क_क\u0301 _\u094dक\u0301 _\u1161\u0301"
    for row in every_character_in(context):
        assert ours.text(row) == theirs.normalize_str(row)


@pytest.mark.heavy
def test_every_character_in_a_real_map():
    path = pytest.importorskip("huggingface_hub").hf_hub_download(
        "google-t5/t5-small", "tokenizer.json"
    )
    check(json.loads(Path(path).read_bytes())["normalizer"], every_character_in("a_\u0301_"))


def test_a_replacement_of_nothing_is_not_covered():
    with pytest.raises(Uncovered, match="can match an empty string"):
        normalizer_from(replacing("Regex", "a*", "x"))
