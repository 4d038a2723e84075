"""The segmenter as a user meets it: the package's models, what stays whole, training and files."""

import hashlib
import pickle
import random
import sys

import pyarrow as pa
import pytest
from hypothesis import given

import wordspan as ws
from support import ROOT, corpus, fresh, python, rows_of, shared, texts
from wordspan.tokenizers.segmenter.model import packaged

ZH, JA, TH = map(ws.WordSegmenter, ("zh", "ja", "th"))
MIXED = ws.UnicodeWordTokenizer(segment=True)
KHMER = ["ខ្ញុំ", "ទៅ", "ផ្សារ", "គាត់", "សាលា", "ស្រឡាញ់", "បាយ", "ញ៉ាំ", "ផ្ទះ", "ទឹក"]


def khmer(count, seed=0):
    rng = random.Random(seed)
    return [rng.choices(KHMER, k=rng.randint(2, 8)) for _ in range(count)]


def on_every_path(tokenizer, text):
    tokens = tokenizer.reference(text)
    assert tokenizer(text) == tokens == rows_of(tokenizer.batch(pa.array(["a", text])))[1]
    return tokens


@pytest.mark.parametrize(
    ("tokenizer", "file", "least"),
    [
        (ZH, "zh_pudsimp", 93.7),
        (ZH, "zh_pud", 93.7),
        (ZH, "zh_gsdsimp", 90.8),
        (ZH, "zh_hksimp", 85.6),
        (ZH, "zh_cfl", 86.6),
        (JA, "ja_gsd", 97.2),
        (MIXED, "ja_gsd", 92),
        (TH, "th_tud", 89.3),
        (TH, "th_pud", 80),
    ],
)
def test_accuracy(tokenizer, file, least):
    assert 100 * ws.score(tokenizer, shared(f"segmented/{file}.test.txt")).f1 >= least


@pytest.mark.parametrize(
    "whole",
    [
        "https://example.org/a,b?c=1&d=(2)#e",
        "WWW.example.org",
        "👩🏽‍🚀",
        "🇳🇴",
        "1,234.5",
        "３．１４",
        "cafe\u0301's",
        "iPhone15",
        "Привет",
        "한국어",
        "مرحبا",
    ],
)
def test_what_is_never_cut(whole):
    for tokenizer, before, after in [
        (ZH, "我说", "很好"),
        (JA, "これは", "です"),
        (TH, "ฉัน", "ไป"),
    ]:
        assert any(whole in token for token in on_every_path(tokenizer, before + whole + after))


def test_white_space_separates_and_is_no_token():
    assert on_every_path(ZH, " 北\u3000京\r\n北京\xa0") == ["北", "京", "北京"]
    assert ZH.batch(["", " ", None]) == [[], [], None]


def test_user_words_come_out_whole():
    cut = ws.WordSegmenter(user_dict=["蓝莓星球 50 nz", "Deep Ocean", "的天", "AI", "3号线"])
    assert on_every_path(cut, "蓝莓星球的天Deep Ocean") == ["蓝莓星球", "的天", "Deep Ocean"]
    assert on_every_path(cut, "PAINT") == ["PAINT"]
    numbers = ws.WordSegmenter(cut, keep_patterns=["number", "《.*?》"])
    assert on_every_path(numbers, "3号线-4%《的天 气》") == ["3号线", "-4%", "《的天 气》"]
    assert on_every_path(numbers, "http://a.b/12/c") == ["http://a.b/12/c"]


def test_a_word_of_frequency_zero_is_left_out():
    assert ws.WordSegmenter("zh", user_dict={"北京": 0}) == ZH


def test_explain_names_a_pattern_without_a_kernel():
    assert "segmenter kernel" in ZH.explain()
    assert "regex module" in ws.WordSegmenter(keep_patterns=[r"(.)\1"]).explain()


def test_mixed_languages():
    assert on_every_path(MIXED, "It's 北京大学, ฉันชอบกินข้าว!") == [
        "It's", *ZH("北京大学"), ",", *TH("ฉันชอบกินข้าว"), "!",
    ]  # fmt: skip
    assert ZH("東京都知事") != JA("東京都知事")
    assert on_every_path(MIXED, "東京都知事、です") == [*JA("東京都知事"), "、", "です"]


@given(texts())
def test_mixed_words_lose_nothing(text):
    words = ws.UnicodeWordTokenizer(keep_whitespace=True, segment=True)
    assert "".join(on_every_path(words, text)) == text


@pytest.mark.heavy
@pytest.mark.parametrize("name", ["zh", "multi"])
def test_real_text_equals_the_definition(name):
    lines = corpus(name)[::100]
    for tokenizer in (ZH, JA, TH, MIXED):
        assert rows_of(tokenizer.batch(pa.array(lines))) == list(map(tokenizer.reference, lines))


def test_training_on_another_script(here, capsys):
    trained = ws.WordSegmenter.train(khmer(200), seed=3)
    assert "F1 100.0% on 10 held-out" in capsys.readouterr().err
    assert ws.score(trained, khmer(50, seed=1)).f1 > 0.99
    assert (
        trained == ws.WordSegmenter.train(khmer(200), seed=3) != ws.WordSegmenter.train(khmer(200))
    )
    trained.save("khmer.json")
    assert ws.load("khmer.json") == ws.WordSegmenter("khmer.json") == fresh(trained) == trained


def test_a_dictionary_helps_with_words_that_training_never_saw(here):
    rng = random.Random(0)
    letters = [chr(point) for point in range(0x1780, 0x17A2)]
    words = ["".join(rng.choices(letters, k=rng.randint(2, 4))) for _ in range(600)]
    seen, unseen = (
        [rng.choices(part, k=6) for _ in range(150)] for part in (words[:400], words[400:])
    )
    (here / "words.txt").write_text("\n".join(words), encoding="utf-8")
    helped = ws.WordSegmenter.train(seen, dictionary="words.txt")
    (here / "words.txt").unlink()
    assert ws.score(fresh(helped), unseen).f1 > 0.8
    assert ws.score(ws.WordSegmenter.train(seen), unseen).f1 < 0.6


def test_traditional_characters_are_folded_only_with_opencc(monkeypatch):
    sentences = [["电话", "开", "发"], ["发", "电话"], ["开", "开发", "电话"]] * 3
    trained = ws.WordSegmenter.train(sentences)
    monkeypatch.setitem(sys.modules, "opencc", None)
    assert fresh(trained)("發電話") == ["發", "電話"]
    with pytest.warns(ws.WordspanWarning, match="needs the opencc package"):
        assert ws.WordSegmenter.train(sentences)("发电话") == ["发", "电话"]


def test_bad_options(here):
    ws.Lowercase().save("lower.json")
    (here / "notes.txt").write_text("some notes")
    for model, error, words in [
        ("jp", ws.OptionError, "'zh', 'ja', 'th'"),
        ("absent.json", ws.MissingFileError, "no such model or file"),
        (3, ws.InputTypeError, "model is 3"),
        ("lower.json", ws.OptionError, "holds a Lowercase"),
        ("notes.txt", ws.DataError, "notes.txt is not a whole segmenter's model"),
    ]:
        with pytest.raises(error, match=words):
            ws.WordSegmenter(model)
    with pytest.raises(ws.OptionError, match="no word of up to 4"):
        ws.WordSegmenter.train(khmer(5), dictionary=["abcdefg"])
    with pytest.raises(ws.DataError, match="no letters but Latin"):
        ws.WordSegmenter.train([["a", "b"]])


def test_a_model_of_version_1():
    stored = ws.load(ROOT / "tests" / "stored" / "segmenter-1.json")
    assert on_every_path(stored, "គាត់ទៅផ្សារញ៉ាំបាយ") == ["គាត់", "ទៅ", "ផ្សារ", "ញ៉ាំបាយ"]


@pytest.mark.parametrize(
    ("name", "digest"), [("zh", "685725ecd248"), ("ja", "8a9aa93b13a4"), ("th", "0bd4287ec63d")]
)
def test_a_name_keeps_its_model(name, digest):
    """Saved pipelines hold only the name. A better model needs a name of its own."""
    assert len(content := packaged(name).content) < 2_000_000
    assert hashlib.sha256(content).hexdigest().startswith(digest)
    assert len(pickle.dumps(ws.WordSegmenter(name))) < 300


def test_one_text_needs_no_numpy():
    program = (
        "import sys, wordspan; wordspan.WordSegmenter('th')('กิน'); print('numpy' in sys.modules)"
    )
    assert python("-c", program).stdout == "False\n"


@pytest.mark.heavy
def test_the_tool_makes_models_as_good_as_the_packaged_ones(here):
    done = python(ROOT / "tools" / "train_models.py", shared("segmented"), "-o", here)
    assert done.returncode == 0, done.stderr
    for name in ("zh", "ja", "th"):
        # Packaged weights never change, but the rules of what stays whole take part in training.
        dev = next(shared("segmented").glob(f"{name}_*.dev.txt"))
        made, ours = (
            ws.score(ws.WordSegmenter(model), dev).f1 for model in (f"{name}.model", name)
        )
        assert made == pytest.approx(ours, abs=0.002)


@pytest.mark.heavy
def test_training_on_the_treebank():
    trained = ws.WordSegmenter.train(shared("segmented/zh_gsdsimp.train.txt"), dictionary="jieba")
    assert ws.score(trained, shared("segmented/zh_gsdsimp.test.txt")).f1 >= 0.957
