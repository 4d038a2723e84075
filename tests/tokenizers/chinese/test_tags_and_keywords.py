"""``allow_pos``, keywords on one's own corpus, and options that must hold on every path."""

import json
import math
import pickle
import subprocess
import sys

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws

J, SPLIT = ws.JiebaTokenizer, ws.SimpleSpaceSplit()
TEXT = "小明在北京大学学习Python和数学"
MENU = ["豆浆和油条", "油条和包子，油条", None, ""]


def on_every_path(transform, text):
    result, column = transform(text), transform.batch(pa.array([text]))
    if isinstance(column, tuple):
        assert tuple(part.to_pylist()[0] for part in column) == result
    else:
        assert column.to_pylist() == [result]
    assert transform.reference(text) == result
    return result


def test_allow_pos():
    nouns = J(allow_pos=["n*"])
    assert on_every_path(nouns, TEXT) == ["小明", "北京大学", "数学"]
    assert on_every_path(J(allow_pos=["n", "eng"]), TEXT) == ["Python", "数学"]
    assert on_every_path(nouns.with_tags().with_offsets(), TEXT) == (
        ["小明", "北京大学", "数学"],
        ["nr", "nt", "n"],
        [0, 3, 16],
        [2, 7, 18],
    )
    assert J(allow_pos=["br*"], user_dict=["蓝莓星球 brand"])("去蓝莓星球") == ["蓝莓星球"]
    assert J(allow_pos=["own"], dictionary=["星球 5 own"])("去星球") == ["星球"]


def test_tags_that_cannot_match():
    for tag in ("noun", "N", "xy*"):
        with pytest.raises(ws.OptionError, match="no word is tagged"):
            J(allow_pos=[tag])
    for keywords in ws.TfidfKeywords, ws.TextRankKeywords:
        with pytest.raises(ws.OptionError, match="'noun'"):
            keywords(allow_pos=["noun", "nt"])
    with pytest.raises(ws.OptionError, match="precise"):
        J(allow_pos=["n"], mode="search")
    with pytest.raises(ws.OptionError, match=r"allow_pos=\(\)"):
        ws.TextRankKeywords(tokenizer=SPLIT)


def test_options_hold_with_tags_and_in_keywords():
    tagger = J(user_dict=["Wi-Fi nz", "100%棉"]).with_tags()
    assert on_every_path(tagger, "连Wi-Fi买100%棉")[0] == ["连", "Wi-Fi", "买", "100%棉"]
    assert on_every_path(ws.TfidfKeywords(stop_words=["P4"]), "P4手机") == ["手机"]


@pytest.mark.parametrize(
    "kept",
    [
        "３．５％",
        "－１，２００．５",
        "3．5",
        "２０３１－０４－０９",
        "２０３１／４／９",
        "２０３１年４月",
    ],
)
def test_full_width_numbers_and_dates(kept):
    assert on_every_path(J(keep_patterns=["number", "date"]), f"是{kept}吗") == ["是", kept, "吗"]


def test_the_comma_of_prose_joins_no_numbers():
    assert J(keep_patterns=["number"])("100，200") == ["100", "，", "200"]


@pytest.mark.parametrize("kind", [list, iter, pa.array])
def test_fit(kind, tmp_path):
    fitted = ws.TfidfKeywords(with_weights=True).fit(kind(MENU))
    rare, common = math.log(4 / 2) + 1, math.log(4 / 3) + 1
    assert fitted.idf.weights == {"豆浆": rare, "包子": rare, "油条": common}
    assert on_every_path(fitted, MENU[0]) == (["豆浆", "油条"], [rare / 2, common / 2])
    fitted.save(tmp_path / "fitted.json")
    assert ws.load(tmp_path / "fitted.json") == fitted == pickle.loads(pickle.dumps(fitted))


def test_fit_keeps_words_with_white_space(tmp_path):
    fitted = ws.TfidfKeywords(tokenizer=ws.RegexTokenizer(pattern="[^,]+")).fit(["ab, ab,c\nd"])
    fitted.save(tmp_path / "fitted.json")
    assert ws.load(tmp_path / "fitted.json").idf.weights == {"ab": 1, " ab": 1, "c\nd": 1}
    with pytest.raises(ws.DataError, match="no word"):
        fitted.fit([None, "a"])


def test_any_tokenizer():
    lowered = ws.Compose([J(), ws.Lowercase()])
    assert on_every_path(ws.TfidfKeywords(tokenizer=lowered, allow_pos=["e*"]), TEXT) == ["python"]
    fitted = ws.TfidfKeywords(tokenizer=str.split).fit(["ebb tide", "tide"])
    assert on_every_path(fitted, "tide ebb") == ["ebb", "tide"]
    ranker = ws.TextRankKeywords(tokenizer=ws.WordSegmenter(), allow_pos=())
    assert sorted(on_every_path(ranker, "北京的苹果")) == ["北京", "苹果"]
    with pytest.raises(ws.InputTypeError, match="one list of tokens"):
        ws.TfidfKeywords(tokenizer=ws.Lowercase())


@given(
    st.lists(st.lists(st.sampled_from(["aa", "bb", "cc", "Dd", "e", "The"])).map(" ".join)),
    st.sampled_from([1, 2, None]),
)
def test_the_column_path_equals_the_definition(texts, top_k):
    texts = [*texts, "aa"]
    fitted = ws.TfidfKeywords(tokenizer=SPLIT, top_k=top_k, with_weights=True).fit(pa.array(texts))
    assert fitted.idf == ws.TfidfKeywords(tokenizer=str.split).fit(texts).idf
    words, weights = (column.to_pylist() for column in fitted.batch(pa.array(texts)))
    assert list(zip(words, weights, strict=True)) == list(map(fitted.reference, texts))


def test_the_command(tmp_path):
    def run(*arguments, text=""):
        command = [sys.executable, "-m", "wordspan", "keywords", *arguments]
        return subprocess.run(
            command, input=text, capture_output=True, encoding="utf-8", cwd=tmp_path, check=False
        )

    (tmp_path / "menu.txt").write_text("豆浆和油条\n油条和包子\n", encoding="utf-8")
    done = run(
        "menu.txt", "--fit", "--top", "1", "--allow-pos", "n*,v", "--save-pipeline", "k.json"
    )
    assert done.stdout == "豆浆\n包子\n"
    done = run("--pipeline", "k.json", "--weights", "-f", "jsonl", text="油条\n")
    assert json.loads(done.stdout) == {"text": "油条", "keywords": ["油条"], "weights": [1.0]}
    assert "reads the input twice" in run("--fit", text="油条\n").stderr
