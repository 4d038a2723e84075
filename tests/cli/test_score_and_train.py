import re
import sys
from itertools import product

import pytest

import wordspan as ws

GOLD = "我 爱 北京 大学\n他 的 书 。\n"
SENTENCES = [
    [who, verb, what, "。"]
    for who, verb, what in product(
        ["我们", "他", "老师", "小朋友"], ["喜欢", "买", "需要"], ["苹果", "书", "自行车", "咖啡"]
    )
]
TRAINING = "".join(" ".join(words) + "\n" for words in SENTENCES)


def test_scores_and_mistakes_side_by_side(run, write):
    ws.UnicodeCharTokenizer().save("chars.json")
    flags = ["--pipeline", "chars.json", "--known-words", write("known.txt", "我\n爱\n北京\n他\n")]
    done = run("score", write("gold.txt", GOLD), "-t", "jieba", *flags, "--mistakes", 1)
    assert (done.status, done.err) == (0, "")
    assert done.out.splitlines() == [
        "2 sentences, 8 words",
        "",
        "tokenizer   precision  recall     F1  unknown recall",
        "----------  ---------  ------  -----  --------------",
        "jieba           85.7%   75.0%  80.0%           75.0%",
        "chars.json      60.0%   75.0%  66.7%           75.0%",
        "",
        "Commonest mistakes of jieba",
        "count  gold       found",
        "-----  ---------  --------",
        "    1  北京 大学  北京大学",
        "",
        "Commonest mistakes of chars.json",
        "count  gold  found",
        "-----  ----  -----",
        "    1  北京  北 京",
    ]


def test_the_segmenter_and_jieba_are_the_default(run, write):
    lines = run("score", write("gold.txt", GOLD), "--mistakes", 0).out.splitlines()
    assert [line.split()[0] for line in lines[4:]] == ["segment", "jieba"]


def test_control_characters_are_spelt_out(run, write):
    out = run("score", write("gold.txt", "好 \x1b[2J\n"), "-t", "space").out
    assert "好\\x1b[2J" in out
    assert "\x1b" not in out


def test_another_encoding(run, here):
    (here / "gbk.txt").write_bytes((GOLD * 20).encode("gbk"))
    assert run("score", "gbk.txt", "-t", "char").out.startswith("40 sentences, 160 words")
    done = run("score", "gbk.txt", "-t", "char", "--encoding", "gbk")
    assert (done.err, done.out.splitlines()[0]) == ("", "40 sentences, 160 words")


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("score raw.txt -t char", 1, "raw.txt, line 1: the text is not segmented"),
        ("score absent.txt -t char", 2, "No file matches 'absent.txt'"),
        ("score gold.txt --pipeline p.json --no-hmm", 2, "--no-hmm would have no effect"),
        ("train gold.txt", 2, "--output"),
        ("train gold.txt -o gold.txt", 2, "would replace the input 'gold.txt'"),
        ("train gold.txt -o -", 2, "saved to a file"),
        ("train raw.txt -o absent/model.json", 1, "Cannot write absent/model.json"),
        ("train raw.txt -o .", 1, "Cannot write ."),
        ("train raw.txt -o model.json", 1, "raw.txt, line 1: the text is not segmented"),
        ("train gold.txt --test raw.txt -o model.json", 1, "raw.txt, line 1"),
    ],
)
def test_failures_leave_the_files_as_they_were(run, write, here, command, status, message):
    files = {"gold.txt": GOLD, "raw.txt": "我爱北京大学\n", "model.json": "old"}
    for name, text in files.items():
        write(name, text)
    done = run(*command.split())
    assert (done.status, done.out) == (status, "")
    assert message in done.err
    assert {path.name: path.read_text() for path in here.iterdir()} == files


def test_a_trained_model_is_used_as_the_last_line_says(run, write):
    test = write("test.txt", "老师 买 书 。 他 喜欢 咖啡 。\n")
    done = run("train", write("train.txt", TRAINING), "--test", test, "-o", "model.json")
    assert (done.status, done.out) == (0, "")
    assert "F1 100.0% on 1 held-out sentence (precision 100.0%, recall 100.0%)." in done.err
    write("FILE", "小朋友需要自行车。\n")
    advised = done.err.splitlines()[-1].partition("Use it with: wordspan ")[2].split()
    assert run(*advised).out == "小朋友 需要 自行车 。\n"
    assert run("tokenize", "FILE", "--pipeline", "model.json").out == "小朋友 需要 自行车 。\n"


def test_the_same_seed_gives_the_same_model(run, write, here):
    write("train.txt", TRAINING * 3)
    for name in ("a.json", "b.json"):
        done = run("train", "train.txt", "--seed", 7, "-o", name)
        assert re.search(r"F1 [\d.]+% on \d+ held-out sentences", done.err)
    assert (here / "a.json").read_bytes() == (here / "b.json").read_bytes()


def test_too_few_sentences_for_a_score(run, write):
    dictionary = write("words.txt", "北京 30\n大学 20\n")
    done = run("train", write("train.txt", GOLD), "--dictionary", dictionary, "-o", "model.json")
    assert "too few sentences to hold any out" in done.err
    assert "".join(ws.load("model.json")("我爱北京")) == "我爱北京"


def test_a_terminal_gets_a_progress_bar(run, write, monkeypatch):
    arguments = ["train", write("train.txt", TRAINING), "-o", "model.json"]
    assert "%|" not in run(*arguments).err
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert re.search(r"training: +\d+%\|", run(*arguments).err)
