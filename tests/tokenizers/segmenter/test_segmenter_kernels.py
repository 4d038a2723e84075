"""The segmenter's kernels equal their references, and a damaged model reaches neither."""

import struct
import zlib
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wordspan as ws
from support import rows_of, shared, texts
from wordspan.kernels import native
from wordspan.tokenizers.segmenter.features import SHAPES, shape_name
from wordspan.tokenizers.segmenter.model import (
    LANES,
    MAGIC,
    SegmenterModel,
    Weights,
    encode,
    first_lane,
)
from wordspan.tokenizers.segmenter.training.crf import PLACES, Update, learn_by_reference

LETTERS = "我的爱愛aA0 ,กิ𠮷"
SCRIPTS = ((0xE01, 0xE5C), (0x4E00, 0xA000), (0x20000, 0x2A6E0))
PARTS = [
    *LETTERS,
    *"Z９.．'’_:/\u3000\u0301\u200d\u0600\u1100\u1161\u11a8가क्ष😀🇳ー\xad",
    *["http://", "HTTPS://", "ftp://", "www.", "a.b", "1,2", "我的爱", "我我我"],
]
rich_texts = st.lists(st.sampled_from(PARTS) | texts(max_size=2), max_size=25).map("".join)


def model_of(grams=(), shared=(), dictionary=""):
    return SegmenterModel(
        encode(Weights(SCRIPTS, {"愛": "爱"}, dictionary, dict(grams), dict(shared)))
    )


@st.composite
def models(draw):
    rng = draw(st.randoms(use_true_random=True))

    def row(length):
        return bytes(first_lane(length)) + rng.randbytes(LANES - 1 - first_lane(length)) + b"\0"

    def some_words(count, letters):
        return ["".join(rng.choices(letters, k=rng.randint(1, 4))) for _ in range(count)]

    words = some_words(rng.choice([0, 200]), LETTERS.replace(" ", ""))
    names = [shape_name(number) for number in range(SHAPES)]
    names += [f"{n} {name}" for n in range(1, 5) for name in ("frequency 2", "tag n 0", "tag v 1")]
    return model_of(
        {gram: row(len(gram)) for gram in some_words(rng.choice([0, 30, 3000]), LETTERS)},
        {name: row(int(name[0])) for name in names},
        "\n".join(f"{word} {rng.choice([3, 99])} {rng.choice('nv')}" for word in words),
    )


def check(segmenter, rows):
    located = segmenter.with_offsets()
    expected = list(map(located.reference, rows))
    assert list(map(located, rows)) == expected
    assert rows_of(located.batch(pa.array(rows, pa.string()))) == expected


# Each model costs the building of its tables, so few get many texts.
@settings(max_examples=settings.default.max_examples // 20)
@given(
    models(),
    st.lists(st.lists(st.sampled_from(PARTS), min_size=1, max_size=3).map("".join), max_size=8),
    st.lists(st.sampled_from(["number", "我.", r"\s+a", "date"]), max_size=2),
    st.randoms(use_true_random=True),
)
def test_generated_models(backend, model, words, patterns, rng):
    rows = ["".join(rng.choices(PARTS, k=rng.choice([0, 1, 5, 30]))) for _ in range(100)]
    rows.append("".join(rng.choices(LETTERS, k=2100)))  # longer than the kernel's batch
    check(ws.WordSegmenter(model, user_dict=dict.fromkeys(words), keep_patterns=patterns), rows)


# With no weight but one for a cut, it cuts wherever it may.
EAGER = model_of(shared={shape_name(n): bytes(6) + b"\1" + bytes(9) for n in range(SHAPES)})


@given(st.lists(rich_texts, max_size=5), st.lists(rich_texts.filter(len), max_size=3))
def test_any_text(rows, words):
    for model in (EAGER, "th"):
        check(ws.WordSegmenter(model, user_dict=dict.fromkeys(words)), rows + words)


def test_a_lone_surrogate_in_one_text():
    segmenter = ws.WordSegmenter(EAGER, keep_patterns=["我的"])
    assert segmenter("\ud800我的") == segmenter.reference("\ud800我的") == ["\ud800", "我的"]


def test_no_cut_inside_a_grapheme():
    lines = shared("unicode/GraphemeBreakTest.txt").read_text(encoding="utf-8").splitlines()
    cases = [line.partition("#")[0].split()[1::2] for line in lines if line.startswith("÷")]
    rows = ["".join(chr(int(point, 16)) for point in case) for case in cases]
    segmenter = ws.WordSegmenter(EAGER)
    check(segmenter, rows)
    for row in (row for row in rows if len(row.split()) == 1 and row.strip() == row):
        assert {*segmenter.with_offsets()(row)[1]} <= {
            *ws.GraphemeTokenizer().with_offsets()(row)[1]
        }


@pytest.mark.heavy
def test_every_code_point():
    points = [chr(point) for point in range(0x110000) if not 0xD800 <= point < 0xE000]
    assigned = [c for c in points if ord(c) < 0x20000 or 0xE0000 <= ord(c) < 0xE1000]
    rows = [
        "".join(part) for part in np.array_split(np.array(assigned + points[::97], object), 500)
    ]
    check(ws.WordSegmenter("ja"), rows)
    check(ws.WordSegmenter(EAGER), ["a".join(row) for row in rows])


@settings(max_examples=settings.default.max_examples // 3)
@given(st.integers(0, 2**32), st.integers(1, 13), st.sampled_from([0.1, 30]))
def test_the_learner(seed, columns, spread):
    rng = np.random.default_rng(seed)
    edges = np.cumsum([3, *rng.integers(4, 20, 3)])
    learnt = rng.uniform(0.01, 1, (9, 2 * PLACES)).astype(np.float32)
    learnt[:, :PLACES] = rng.normal(0, spread, (9, PLACES))
    step = Update(
        learnt,
        rng.integers(0, 9, (edges[-1], columns), np.int32),
        rng.integers(0, 3, edges[-1], np.uint8),
        rng.integers(0, 16, edges[-1], np.uint8),
        np.array([(first, end - first - 3) for first, end in pairwise(edges)]),
        rng.choice([0, 0.1], (columns, PLACES)).astype(np.float32),
        2.0,
    )
    by_definition = step._replace(learnt=learnt.copy())
    learn_by_reference(by_definition)
    native.learn(*step)
    assert np.array_equal(step.learnt, by_definition.learnt)
    with pytest.raises(ValueError, match="outside its array"):
        native.learn(*step._replace(features=step.features + 9))


SMALL = model_of({"我的": bytes(4) + b"\5" + bytes(11)}, dictionary="我的 3 n").content


@given(st.integers(0, len(SMALL) - 1), st.integers(1, 255))
def test_a_damaged_model_is_refused(at, change):
    for content in (SMALL[:at], SMALL[:at] + bytes([SMALL[at] ^ change]) + SMALL[at + 1 :]):
        with pytest.raises(ws.DataError, match="model"):
            SegmenterModel(content)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"[3585,3676]", b"[3585,9999999]"),
        (b"[3585,3676]", b'["a",3]'),
        ('"爱"'.encode(), b'"ab"'),
        (b" 3 n", b" x n"),
        (b" 3 n", b" 3"),
        ('["我的"]'.encode(), b'["abcde"]'),
        ('["我的"]'.encode(), b'["abcd"]'),
        ('["我的"]'.encode(), b"[[1,2]]"),
        ('["我的"]'.encode(), b"[]"),
        (b'"shared":[]', b'"shared":null'),
    ],
)
def test_a_wrong_model_with_a_right_checksum_is_refused(old, new):
    plain = zlib.decompress(SMALL[len(MAGIC) + 8 :])
    assert old in plain
    body = zlib.compress(plain.replace(old, new))
    with pytest.raises(ws.DataError, match="not a whole segmenter's model"):
        SegmenterModel(MAGIC + struct.pack("<II", 1, zlib.crc32(body)) + body)


def test_a_model_from_a_later_release_is_refused():
    with pytest.raises(ws.DataError, match="Upgrade wordspan"):
        SegmenterModel(MAGIC + b"\2" + SMALL[len(MAGIC) + 1 :])
