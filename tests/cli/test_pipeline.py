import json
import subprocess

import pytest

import wordspan as ws
from support import cli


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--lower", "the|ﬁn|,|42"),
        ("--normalize nfkc", "The|fin|,|42"),
        ("--drop punctuation,digits", "The|ﬁn"),
        ("--drop punctuation --drop digits", "The|ﬁn"),
        ("--lower --stop-words a.txt --stop-words b.txt", "ﬁn|,"),
        ("--ngrams 3", "The ﬁn ,|ﬁn , 42"),
        ("--ngrams 3-4 --ngram-separator _", "The_ﬁn_,|ﬁn_,_42|The_ﬁn_,_42"),
        ("--ngrams 4,1", "The|ﬁn|,|42|The ﬁn , 42"),
        ("--normalize NFKC --offsets", "The/0/3|fin/4/6|,/7/8|42/9/11"),
        ("--offsets --offset-unit byte", "The/0/3|ﬁn/4/8|,/9/10|42/11/13"),
        ("--vocab v.txt", "2|1|1|3"),
        ("--vocab v.txt --unknown-token [CLS]", "2|0|0|3"),
    ],
)
def test_steps(run, write, flags, expected):
    write("a.txt", "the\n")
    write("b.txt", "42\n")
    write("v.txt", "[CLS]\n[UNK]\nThe\n42\n")
    done = run("tokenize", write("in.txt", "The ﬁn , 42\n"), "-d", "|", *flags.split())
    assert done == (0, f"{expected}\n", "")


def test_a_plain_vocabulary_as_the_model(run, write):
    write("vocab.txt", "[UNK]\n[CLS]\ncafe\n##s\n")
    model = ["tokenize", write("in.txt", "[CLS] Cafés cafes\n"), "--model", "vocab.txt"]
    assert run(*model, "-t", "bert").out == "[UNK] [UNK] [UNK] cafe ##s cafe ##s\n"
    matched = run(*model, "-t", "bert", "--special-tokens", "match")
    assert matched.out == "[CLS] cafe ##s cafe ##s\n"
    assert run(*model, "-t", "wordpiece").out == "[CLS] [UNK] cafe ##s\n"


def test_a_saved_pipeline_needs_no_other_file(run, write, here):
    write("v.txt", "<unk>\nb\n")
    flags = ["--lower", "--vocab", "v.txt", "--save-pipeline", "p.json"]
    done = cli("tokenize", *flags, stdin=subprocess.DEVNULL)
    assert (done.returncode, done.stdout) == (0, "")
    assert "saved the pipeline" in done.stderr
    (here / "v.txt").unlink()
    assert ws.load("p.json")("A B") == [0, 1]
    done = run("tokenize", write("in.txt", "A B"), "--pipeline", "p.json", "--offsets", "-fjsonl")
    assert json.loads(done.out) == {"text": "A B", "ids": [0, 1], "starts": [0, 2], "ends": [1, 3]}
    assert "other than tokens" in run("count", "in.txt", "--pipeline", "p.json").err


def test_saving_goes_on_with_piped_input(here):
    assert cli("tokenize", "--lower", "--save-pipeline", "p.json", input="A").stdout == "a\n"
    assert ws.load("p.json")("B") == ["b"]


@pytest.mark.parametrize("command", ["tokenize", "count", "vocab", "stats"])
def test_explain_reads_no_input(run, command):
    steps = ws.Compose([ws.Lowercase(), ws.UnicodeWordTokenizer()])
    done = run(command, "absent.txt", "--lower", "-t", "word", "--explain")
    assert done == (0, steps.explain() + "\n", "")


def test_explain_shows_what_tokenize_adds(run, write):
    def explained(*flags):
        return run("tokenize", "--explain", *flags).out.removesuffix("\n")

    lookup = ws.Lookup(ws.Vocab.from_file(write("v.txt", "a\n")))
    ids = ws.Compose([ws.SimpleSpaceSplit(), lookup]).with_offsets()
    assert explained("--vocab", "v.txt", "--offsets", "-fjsonl") == ids.explain()
    tagger = ws.JiebaTokenizer().with_tags()
    assert explained("-t", "jieba", "--tags", "-fjsonl") == tagger.explain()
    assert "row by row" in explained("--offsets")


def test_explain_saves_the_pipeline_and_no_output(run, here):
    done = run("count", "--lower", "--explain", "--save-pipeline", "p.json", "-o", "out.txt")
    assert (done.status, done.out) == (0, ws.load("p.json").explain() + "\n")
    assert [path.name for path in here.iterdir()] == ["p.json"]
