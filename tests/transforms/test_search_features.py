"""Stems, emoji and Chinese scripts, each against its library or its standard."""

import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import opencc
import pyarrow as pa
import pytest
import regex
import Stemmer
from hypothesis import given, settings
from hypothesis import strategies as st

import wordspan as ws
from support import rows_of
from wordspan.core import limits
from wordspan.transforms.tokens import stemming

SPLIT, CHARACTERS = ws.SimpleSpaceSplit(), ws.UnicodeCharTokenizer()
CONFIGS = sorted(name.removesuffix(".json") for name in opencc.CONFIGS)
WORDS = ["内存", "記憶體", "U盘", "SQL注入", "出租车", "計程車", "头发", "乾燥", "彼得·杰克逊"]
CHINESE = st.lists(st.sampled_from([*WORDS, *"后干马⿰𠮷豈a 。，\n\r"]), max_size=8).map("".join)


def on_every_path(transform, rows):
    expected = [transform.reference(row) for row in rows]
    assert [transform(row) for row in rows] == expected
    with mock.patch.object(limits, "CHUNK_BYTES", 64):
        assert rows_of(transform.batch(pa.array(rows))) == expected
    return expected


@pytest.mark.parametrize("language", ["english", "de", "russian", "turkish"])
def test_stems_are_snowballs(language):
    rows = [["running", "Häuser", ""], [], ["книгами", "a\0cats", "kitapları", "running"]] * 9
    expected = [Stemmer.Stemmer(language).stemWords(row) for row in rows]
    assert on_every_path(ws.Stem(language), rows) == expected


def test_a_stem_keeps_its_span_and_tag():
    pipe = ws.Compose([ws.JiebaTokenizer().with_tags(), ws.Stem("en")]).with_offsets()
    assert on_every_path(pipe, ["我running"]) == [(["我", "run"], ["r", "eng"], [0, 1], [1, 8])]
    assert ws.Stem("en")(["cats", "\ud800cats"]) == ["cat", "\ud800cats"]


def test_threads_and_forgetting_do_not_change_stems(monkeypatch):
    monkeypatch.setattr(stemming, "_REMEMBERED_STEMS", 20)
    monkeypatch.setattr(limits, "CHUNK_BYTES", 64)
    pipe = ws.Compose([SPLIT, ws.Stem("english")])
    column = pa.array([f"tides {n}-boats" for n in range(100)])
    with ThreadPoolExecutor(3) as pool:
        for stems in pool.map(pipe.batch, [column] * 3):
            assert stems.to_pylist() == [["tide", f"{n}-boat"] for n in range(100)]
    assert pickle.loads(pickle.dumps(pipe)) == pipe


@pytest.mark.parametrize("value", ["englsh", "", "中文", None, 3, ["en"]])
def test_unknown_names_are_refused(value):
    with pytest.raises(ws.OptionError, match="'english'"):
        ws.Stem(value)
    with pytest.raises(ws.OptionError, match="'t2s'"):
        ws.ConvertChinese(value)


def test_a_missing_stemmer_names_its_extra():
    with mock.patch.dict(sys.modules, Stemmer=None):  # noqa: SIM117
        with pytest.raises(ws.MissingExtraError, match=r"wordspan\[stem\]"):
            ws.Stem("basque")


def test_emoji_go_whole_and_in_parts():
    scotland = "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
    emoji = ["❤️", "👨‍👩‍👧", "👍🏽", "🇨🇳", scotland, "1️⃣", "#⃣", "😀*️⃣", *"\u200d\ufe0f\ufe0e\u20e3🏽"]
    emoji += regex.findall(r"\p{Emoji}", "".join(map(chr, range(128, 0x20000))))
    others = ["1", "#", "*", "12", "1😀", "11️⃣", "好😀", "a\ufe0f", "+", "क्\u200dष", ""]
    assert on_every_path(ws.DropTokens("emoji"), [emoji + others]) == [others]
    mixed = ["1️⃣!", "😀。", "1!"]
    assert on_every_path(ws.DropTokens("emoji", "punctuation"), [mixed]) == [["1!"]]
    pipe = ws.Compose([ws.JiebaTokenizer(), ws.DropTokens("emoji")])
    assert on_every_path(pipe, ["好❤️😀"]) == [["好"]]


@pytest.mark.parametrize("config", CONFIGS)
def test_every_config_is_opencc(config):
    rows = ["".join(WORDS), " ".join(WORDS) + "\r\n", "⿰ 马马 ⿰ 馬馬", "", "豈\ufeff学學"]
    convert = opencc.OpenCC(config).convert
    assert on_every_path(ws.ConvertChinese(config), rows) == list(map(convert, rows))
    assert on_every_path(ws.ConvertChinese(config), [rows]) == [list(map(convert, rows))]


@settings(max_examples=settings().max_examples // 4)
@given(st.sampled_from(["t2s", "s2twp", "tw2sp"]), st.lists(CHINESE, min_size=1, max_size=3))
def test_offsets_agree_and_cover_the_text(config, rows):
    pipe = ws.Compose([ws.ConvertChinese(config), CHARACTERS]).with_offsets()
    for row, (tokens, starts, ends) in zip(rows, on_every_path(pipe, rows), strict=True):
        assert "".join(tokens) == ws.ConvertChinese(config)(row)
        spans = sorted(set(zip(starts, ends, strict=True)))
        assert "".join(row[start:end] for start, end in spans) == row


@pytest.mark.parametrize("times", [1, 40])
def test_a_phrase_that_grows_and_one_that_shrinks(times):
    text = "内存和操作系统的人工智能与调制解调器" * times
    pipe = ws.Compose([ws.ConvertChinese("s2twp"), ws.RegexTokenizer(pattern="記憶體|和|數據機")])
    [(_, starts, ends)] = on_every_path(pipe.with_offsets(), [text])
    found = [text[start:end] for start, end in zip(starts, ends, strict=True)]
    assert found == ["内存", "和", "调制解调器"] * times


def test_nothing_is_lost_at_a_nul_or_a_surrogate():
    convert = ws.ConvertChinese("s2twp")
    assert on_every_path(convert, ["内存\0软件"]) == ["記憶體\0軟體"]
    assert convert.batch(["内存\ud800软件"]) == ["記憶體\ud800軟體"]


def test_a_saved_pipeline_is_not_taken_for_a_config(here):
    pipe = ws.Compose([ws.ConvertChinese("t2hk.json"), SPLIT, ws.Stem("english")])
    pipe.save("t2hk.json")
    assert ws.load("t2hk.json") == pipe
    assert pipe("臺 tides") == ["台", "tide"]
