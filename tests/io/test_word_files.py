"""Word files and word values, in the forms that people have them."""

import json
import pickle
import warnings
import zipfile
from collections import Counter
from pathlib import Path

import pytest

import wordspan as ws
from support import cli
from wordspan.cli.commands.tokenize import tokenize
from wordspan.cli.display.wording import with_flags

pytestmark = pytest.mark.filterwarnings("error")

READERS = {
    "stop": lambda p, **o: list(ws.StopWords(p, **o).words_or_path),
    "vocab": lambda p, **o: ws.Vocab.from_file(p, " ", **o).tokens,
    "vectors": lambda p, **o: ws.Vectors.from_file(p, **o).tokens,
    "user": lambda p, **o: [e[0] for e in ws.JiebaTokenizer(user_dict=p, **o).user_dict.entries],
    "main": lambda p, **o: ws.JiebaTokenizer(dictionary=p, **o).dictionary.text.split()[::2],
    "idf": lambda p, **o: list(ws.TfidfKeywords(idf=p, **o).idf.weights),
}


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(content, name="words.txt"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


@pytest.mark.parametrize("kind", READERS)
def test_every_reader_takes_encoding_and_errors(kind):
    read, end = READERS[kind], b"\n" if kind == "stop" else b" 5\n"
    assert read(saved("蓝莓星".encode("gbk") + end), encoding="gbk") == ["蓝莓星"]
    path = saved(b"aa" + end + "蓝莓".encode()[:-1] + end + "蓝莓星".encode() + end)
    with pytest.raises(ws.DataError, match=r"line 2.*errors='replace'") as caught:
        read(path, encoding="utf-8")
    assert "--word-encoding" in with_flags(caught.value, tokenize)
    with pytest.warns(ws.WordspanWarning, match="skipped 1 bad row, at line 2"):
        assert read(path, errors="skip") == ["aa", "蓝莓星"]
    with pytest.warns(ws.WordspanWarning, match="U.FFFD"):
        assert set(read(path, errors="replace")) == {"aa", "蓝\ufffd", "蓝莓星"}


@pytest.mark.parametrize("kind", READERS)
def test_a_zip_is_to_be_unpacked(kind):
    with zipfile.ZipFile("words.zip", "w") as archive:
        archive.writestr("words.txt", "a 5\n")
    with pytest.raises(ws.DataError, match=r"a zip archive.*unpack it"):
        READERS[kind]("words.zip")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (" | A list.\n |\ni  | first person\nme\n", ["i", "me"]),
        ("# A list\ni # first person\nme\n", ["i", "me"]),
        ('["me",\n "i"]', ["i", "me"]),
        ("i\t50\tr\nme\t7\n", ["i", "me"]),
        ("i,50\nme,7\n", ["i", "me"]),
        ("i 50\nme 7\n", ["i", "me"]),
        ('"i"\n"me"\n', ["i", "me"]),
        ('"i",\n"me",\n', ["i", "me"]),
        ('"i";5\n"me";7\n', ["i", "me"]),
        ("i,\nme,\n", ["i", "me"]),
        ("\"\n'\n,\nWindows 10\n", ['"', "'", ",", "Windows 10"]),
        ("#\n//\n;\n|\nas well\n[]\n", ["#", "//", ";", "[]", "as well", "|"]),
    ],
)
def test_forms_of_a_stop_list(text, words):
    assert READERS["stop"](saved(text)) == words


@pytest.mark.parametrize("text", ["i\t5\nme\n", "a,an,the\n", "i 5\nme 7\nwe\n", '"i"\n"me"\nwe'])
def test_a_stop_list_that_will_not_match(text):
    with pytest.raises(ws.DataError, match=r"line 1.*alone on its line"):
        ws.StopWords(saved(text))


def test_the_lines_of_readlines():
    assert ws.StopWords(["the\n", "\n", "a"]) == ws.StopWords(["the", "a"])
    assert ws.StopWords(["\n", "a"])(["\n", "a", "b"]) == ["b"]
    with pytest.raises(ws.DataError, match="has a line end"):
        ws.StopWords(["the", "a\n"])


def test_file_names_in_a_list():
    for make in (ws.StopWords, lambda words: ws.JiebaTokenizer(user_dict=words)):
        with pytest.raises(ws.OptionError, match=r"Path\('a.txt'\)"):
            make([saved("i", "a.txt"), "the"])
        stored = make(("a.txt", "the"))
        assert pickle.loads(pickle.dumps(stored)) == stored


def test_a_vocabulary_keeps_its_lines():
    assert ws.Vocab.from_file(saved("the\t50\ncat\t7\n")).tokens == ["the", "cat"]
    assert ws.Vocab.from_file(saved(" \n#\nWindows 10\n")).tokens == [" ", "#", "Windows 10"]
    for text in "the 50\ncat 7\n", "the,50\ncat,7\n", '"the"\n"cat"\n', "cat\t1\nthe\t0\n":
        assert ws.Vocab.from_file(saved(text)).tokens == ["the", "cat"]
    assert ws.Vocab.from_file(saved("the,50\n,,9\ncat,7\n")).tokens == ["the", ",", "cat"]
    for text, fault in [
        ("a\ngood \n", "line 2.*space"),
        ("the 50\ncat 7\n<unk>\n", "delimiter=' '"),
        ("a\t1\nb\t2\n", "a count or an id"),
    ]:
        with pytest.raises(ws.DataError, match=fault):
            ws.Vocab.from_file(saved(text))
    with pytest.warns(ws.WordspanWarning, match="repeats ''"):
        vocab = ws.Vocab.from_file(saved("a\n\n\nb\n"), special_tokens=["<s>"])
    assert vocab.vocab() == {"<s>": 0, "a": 1, "": 3, "b": 4}
    assert pickle.loads(pickle.dumps(vocab)) == vocab


@pytest.mark.parametrize(
    ("line", "entry"),
    [
        ("蓝莓星球 brand", ("蓝莓星球", None, "brand")),
        ("蓝莓星球 nz 50 n 3", ("蓝莓星球", 53, "nz")),
        ("蓝莓星球,nz", ("蓝莓星球", None, "nz")),
        ("蓝莓星球;50;nz", ("蓝莓星球", 50, "nz")),
        ('"蓝莓星球"', ("蓝莓星球", None, None)),
        ('"蓝莓星球",50,', ("蓝莓星球", 50, None)),
    ],
)
def test_dictionary_lines(line, entry):
    assert ws.JiebaTokenizer(user_dict=saved(f"# my brands\n{line}")).user_dict.entries == (entry,)


@pytest.mark.parametrize("form", ["counter", "pairs", "series", "json"])
def test_values_at_hand(form):
    counts = Counter({"星球": 9, "蓝莓": 5})
    value = {
        "counter": lambda: counts,
        "pairs": counts.most_common,
        "series": lambda: pytest.importorskip("pandas").Series(counts),
        "json": lambda: saved(json.dumps(counts)),
    }[form]()
    assert ws.StopWords(value) == ws.StopWords(["星球", "蓝莓"])
    assert ws.JiebaTokenizer(dictionary=value, hmm=False)("蓝莓星球北京") == [
        "蓝莓",
        "星球",
        "北",
        "京",
    ]
    assert ws.TfidfKeywords(idf=value).idf.weights == counts
    if form != "json":
        assert ws.Vocab.from_list(value).tokens == ["星球", "蓝莓"]


def test_reading_options_are_not_stored():
    for make in (ws.JiebaTokenizer, ws.TfidfKeywords, ws.TextRankKeywords):
        assert pickle.dumps(make(encoding="gbk", errors="skip")) == pickle.dumps(make())


def test_a_folder_with_a_vocab_txt():
    saved("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\n\n\nTide\n##s\n", "vocab.txt")
    saved('{"do_lower_case": false}', "tokenizer_config.json")
    saved('{"<new>": 9}', "added_tokens.json")
    with warnings.catch_warnings(action="ignore"):
        bert = ws.BertTokenizer.from_pretrained(".", special_tokens="match")
        assert bert.vocab.tokens_to_ids(bert("[CLS] Tides tide<new>")) == [2, 7, 8, 1, 9]
        saved('{"tokenizer_class": "BertJapaneseTokenizer"}', "tokenizer_config.json")
        with pytest.raises(ws.WordspanError, match="not BERT's usual rules"):
            ws.BertTokenizer.from_pretrained(".")


@pytest.mark.parametrize("line", ["蓝莓星球,nz", '"蓝莓星球"', "蓝莓星球 品牌"])
def test_a_dictionary_line_of_another_form_than_the_rest(line):
    with pytest.raises(ws.DataError, match="line 2"):
        ws.JiebaTokenizer(user_dict=saved(f"北京 5 ns\n{line}\n"))


def test_a_vector_file_whose_first_token_is_a_space():
    assert ws.Vectors.from_file(saved("  0.5 1\nthe 1 2\n")).tokens == [" ", "the"]


def test_the_command_lines_encoding_reaches_word_files():
    saved("蓝莓星球 50\n".encode("gbk"), "gbk.txt"), saved("的\n", "stop.txt")
    flags = (
        "tokenize",
        "in.txt",
        "-t",
        "jieba",
        "--user-dict",
        "gbk.txt",
        "--stop-words",
        "stop.txt",
    )
    saved("蓝莓星球的人\n".encode("gbk"), "in.txt")
    assert cli(*flags, "--encoding", "gbk").stdout == "蓝莓星球 人\n"
    saved("蓝莓星球的人\n", "in.txt")
    assert "--word-encoding gb18030" in cli(*flags).stderr
    assert cli(*flags[:-2], "--word-encoding", "gbk").stdout == "蓝莓星球 的 人\n"
