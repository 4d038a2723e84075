import dataclasses
import gzip
import json
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws
from oracles import jieba
from support import ROOT
from wordspan.tokenizers.segmenter.training.gold_sentences import half_width, joined, read_sentences

SEGMENTED = ROOT.parent / "shared" / "segmented"
GOLD = [["我", "爱", "北京", "大学"], ["他", "的", "书", "。"]]
TEXT = "我 爱 北京 大学\n他 的 书 。\n"


def conllu(*rows):
    return "".join("\t".join([*row, *"_" * 8]) + "\n" if row else "\n" for row in rows)


@pytest.fixture
def file(here):
    def file(content, name="gold.txt"):
        (here / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return file


def test_joining_keeps_only_the_spaces_that_writing_needs():
    assert joined(["用", "Mac", "OS", "10", "ｘ", "，", "a", "去"]) == "用Mac OS10 ｘ，a去"
    assert half_width("Ａｚ０９，＿［") == "Az09，＿［"


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        "\ufeff我  爱\u3000北京\t大学  \r\n\r\n\ufeff他 的 书 。",
        "我\t爱\t北京\t大学\r他\t的\t书\t。\r",
        TEXT.encode("utf-16"),
        gzip.compress(TEXT.encode(), mtime=0),
    ],
)
def test_spaced_text(file, content):
    assert read_sentences(file(content)) == GOLD


def test_gbk_and_several_files(file):
    name = file((TEXT * 20).encode("gbk"), "gbk.txt")
    assert read_sentences([Path(name), Path(file(TEXT))]) == GOLD * 21
    assert read_sentences(name, encoding="gbk") == GOLD * 20


def test_conllu_gives_the_words_as_they_are_written(file):
    rows = [("1-2", "del"), ("1", "de"), ("2", "el"), ("2.1", "es"), ("3", "10 000"), ("4", "#")]
    content = "# text = 这是一句话，不是词\n" + conllu(*rows, (), ("1", "_"), ("2", "好"))
    assert read_sentences(file(content)) == [["del", "10 000", "#"], ["_", "好"]]


@pytest.mark.parametrize(
    "content",
    [
        "19980101-01-001-001/m  我/r  爱{ai4}/v  [北京/ns  大学/n]nt\n他/r 的/v 书/y 。/w\n",
        "我_PN 爱_VV 北京_NR 大学_NN\n他_PN 的_VV 书_AS 。_PU\n",
        "我/S 爱/S 北/B 京/E 大/B 学/E\n他/S 的/S 书/S 。/S\n",
        "我\tS\n爱\tS\n北\tB\n京\tE\n大\tB\n学\tE\n\n他\tS\n的\tS\n书\tS\n。\tS\n",
        "我 B-r\n爱 B-v\n北 B-n\n京 I-n\n大 B-n\n学 I-n\n\n他 B-r\n的 B-v\n书 B-y\n。 B-w",
        "".join(json.dumps({"id": 1, "tokens": words}) + "\n" for words in GOLD),
        "".join(json.dumps(words) + "\n" for words in GOLD),
        json.dumps(GOLD, indent=1),
        "".join("|".join(words) + "\n" for words in GOLD),
    ],
)
def test_other_forms_are_read(file, content):
    assert read_sentences(file(content)) == GOLD


@pytest.mark.parametrize(
    "content",
    ['[ " 好 " ] 。\n', "1 / 2 和 km/h\n", "# 话题 # 好\n", "1 月\n", "A\t股\n买\tB\t股\n"],
)
def test_plain_sentences_that_resemble_other_forms(file, content):
    assert read_sentences(file(content)) == [line.split() for line in content.splitlines()]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no words"),
        (" \n\u3000\n", "holds no words"),
        (TEXT.encode() * 50 + b"a \xff b\n", "line 101: byte 0xff"),
        (b"PAR1\x15", "is not text but a Parquet file; pass a text file"),
        (conllu(("1", "我"), ("2", "爱")) + "3\t你\n", "line 3: CoNLL-U has 10 fields.* has 2"),
        (conllu(("1", "我"), ("2", "爱")).replace("\t", " "), "line 1: CoNLL-U has 10 fields"),
        (conllu(("1", "我"), ("2", "爱"), ("x", "你")), "line 3: 'x' is no CoNLL-U id"),
        (conllu(("1", "我"), ("1", "爱")), "line 2: the id is 1, where 2 should follow"),
        (conllu(("1", "我"), ("2", "")), "line 2: the second field"),
        ("\n我爱北京\n他的书\n", "line 2: the text is not segmented"),
        ("今天的天气很好，我们去 Apple 商店买东西。\n", "line 1: the text is not segmented"),
        ("วันนี้อากาศดีมากเราจึงไปเดินเล่น ที่สวน\n", "line 1: the text is not segmented"),
        ("我/r 爱/v 你/r\n他/r 的 书/y 。/w\n", "line 2: '的' has no tag"),
        ("北 B-LOC\n京 I-LOC\n好 O\n", "line 3: .*mark names, not words"),
        ("label,text\n1,我 爱 你\n", "line 1: .*table.*wordspan tokenize gold.txt -c COLUMN"),
        ("1\t我 爱 你\n0\t他 的 书\n1\t很 好\n", "line 1: .*table"),
        ("我\tPN\n爱\tVV\n你\tPN\n", "line 1: .*table"),
        ("北京 30 ns\n大学 20 n\n爱 5 v\n", "line 1: .*dictionary"),
        ('{"text": "我 爱 你"}\n{"text": "好"}\n', "line 1: this is JSON.*-c COLUMN"),
        ('["我", "爱"]\n["你", \n', "line 2: .*not valid JSON"),
        ('["我", "爱"]\n["\\ud800"]\n', "line 2: .*lone surrogate"),
    ],
)
def test_bad_files(file, content, message):
    with pytest.raises(ws.DataError, match=message):
        read_sentences(file(content))


def test_files_that_are_not_segmented_are_refused(file):
    with pytest.raises(ws.DataError, match=r"line 21: .*is not segmented"):
        read_sentences(file(TEXT * 10 + "今天天气好，我们出去玩\n"))
    with pytest.raises(ws.DataError, match="cut into characters"):
        read_sentences(file("我 爱 北 京 大 学\n" * 100))


def test_lists_and_columns():
    assert read_sentences(iter([("a b", "", "c\u3000"), [], ["d"]])) == [["a b", "c"], ["d"]]
    assert read_sentences(pa.array(GOLD)) == read_sentences(pa.chunked_array([GOLD])) == GOLD


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_series(library):
    assert read_sentences(pytest.importorskip(library).Series(GOLD)) == GOLD


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        ([], ws.DataError, "holds no words"),
        (7, ws.InputTypeError, "sentences is 7"),
        (pa.table({"words": GOLD}), ws.InputTypeError, "whole table"),
        (["我 爱"], ws.InputTypeError, r"row 0: .*line\.split\(\)"),
        ([__file__], ws.InputTypeError, r"pathlib\.Path"),
        ([["a"], None], ws.InputTypeError, "row 1: None is not a list"),
        ([["a"], ["b", 3]], ws.InputTypeError, "row 1: 3 is not a word"),
        ([["a\ud800"]], ws.DataError, "row 0: .*lone surrogate"),
        ([["今天的天气很好，我们去玩。"]], ws.DataError, "row 0: the text is not segmented"),
        ("absent.txt", ws.MissingFileError, "absent"),
    ],
)
def test_bad_lists(source, error, message):
    with pytest.raises(error, match=message):
        read_sentences(source)


@pytest.mark.parametrize(
    "tokenizer",
    [
        "jieba",
        pytest.param(jieba.cut, marks=pytest.mark.heavy),
        ws.JiebaTokenizer().with_offsets("byte"),
        ws.JiebaTokenizer().with_tags(),
        ws.Compose([ws.CaseFold(), ws.JiebaTokenizer()]),
        ws.Compose([ws.JiebaTokenizer(), list]),
    ],
)
def test_every_kind_of_tokenizer_scores_alike(tokenizer):
    result = ws.score(tokenizer, [*GOLD, ["Ｍac", "OS"], GOLD[0]])
    assert (result.precision, result.recall, result.f1) == (10 / 12, 10 / 14, 20 / 26)
    assert result.mistakes == [(["北京", "大学"], ["北京大学"], 2)]
    assert result.unknown_recall is None


def test_dropped_and_overlapping_tokens():
    filtered = ws.Compose([ws.JiebaTokenizer(mode="search"), ws.DropTokens("punctuation")])
    result = ws.score(filtered, GOLD)
    assert (result.precision, result.recall) == (7 / 8, 7 / 8)
    assert result.mistakes == [(["北京", "大学"], ["北京", "北京大学", "大学"], 1), (["。"], [], 1)]
    assert ws.score(lambda text: filtered(text), GOLD) == result


def test_no_tokens_and_no_changes():
    result = ws.score(ws.RegexTokenizer(pattern="x"), GOLD)
    assert repr(result) == "Score(precision=0.000, recall=0.000, f1=0.000, mistakes=<8 distinct>)"
    with pytest.raises(dataclasses.FrozenInstanceError):
        result.f1 = 1


@pytest.mark.parametrize(
    ("tokenizer", "error", "message"),
    [
        (lambda text: text.lower().split(), ws.DataError, "gives 'to' for 'To be'"),
        (ws.Lowercase(), ws.InputTypeError, "gives a list of strings"),
        (ws.JiebaTokenizer, ws.OptionError, "is a class"),
        ("jeiba", ws.OptionError, "Did you mean 'jieba'"),
        (
            ws.Compose([ws.SimpleSpaceSplit(), ws.Each(ws.UnicodeCharTokenizer())]),
            ws.InputTypeError,
            "Flatten",
        ),
    ],
)
def test_what_cannot_be_scored(tokenizer, error, message):
    with pytest.raises(error, match=message):
        ws.score(tokenizer, [["To", "be"]])


def test_known_words(file):
    known = ["我", "爱", "北京", "他", "ａ"]
    ws.Vocab.from_list(known).save("vocab.json")
    for source in [
        iter(known),
        ws.Vocab.from_list(known),
        "vocab.json",
        file("\n".join(known), "list.txt"),
        file("".join(f"{word} 3 n\n" for word in known), "dictionary.txt"),
        file("我 爱 北京\n他 ａ\n", "train.txt"),
        file(conllu(*((str(n), word) for n, word in enumerate(known, 1))), "train.conllu"),
    ]:
        assert ws.score("jieba", [*GOLD, ["a"]], known_words=source).unknown_recall == 3 / 4
    assert ws.score("jieba", GOLD, known_words=[]).unknown_recall == 6 / 8
    assert ws.score("jieba", GOLD[:1], known_words=GOLD[0]).unknown_recall is None


@given(st.lists(st.lists(st.text("aＢ1北の,", min_size=1, max_size=3), min_size=2), min_size=1))
def test_mistakes_account_for_every_miss(sentences):
    tokenizer = ws.UnicodeWordTokenizer(keep_whitespace=True)
    result = ws.score(tokenizer, sentences)
    assert result == ws.score(lambda text: tokenizer(text), sentences)
    missed = sum(len(gold) * count for gold, _, count in result.mistakes)
    assert result.recall == pytest.approx(1 - missed / sum(map(len, sentences)))
    assert all("".join(gold) == "".join(found) for gold, found, _ in result.mistakes)


@pytest.mark.skipif(not SEGMENTED.is_dir(), reason="needs the segmented corpora")
@pytest.mark.parametrize(
    ("name", "f1"),
    {
        "zh_gsdsimp": 79.9,
        "zh_gsd": 74.5,
        "zh_pudsimp": 84.4,
        "zh_pud": 78.1,
        "zh_hksimp": 83.8,
        "zh_cfl": 84.0,
    }.items(),
)
def test_jieba_on_the_treebanks(name, f1):
    assert round(100 * ws.score("jieba", SEGMENTED / f"{name}.test.txt").f1, 1) == f1


def test_a_space_between_bars_is_a_space_of_the_text(file):
    assert read_sentences(file("แมว|นอน| |บน|โต๊ะ\n" * 3)) == [["แมว", "นอน", "บน", "โต๊ะ"]] * 3


def test_conllu_keeps_the_spaces_of_its_text(file):
    korean = conllu(("1", "배가"), ("2", "늦게"), ("3", "왔다"))
    assert ws.score(ws.simple_space_split, file(korean)).f1 == 1
    assert read_sentences(file(conllu(("1", "học sinh"), ("2", "đọc")))) == [["học sinh", "đọc"]]
