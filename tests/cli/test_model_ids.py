"""--ids, --length and --pack."""

import base64
import json

import numpy as np
import pyarrow.parquet as pq
import pytest
import tokenizers

from support import SAMPLES

MODEL = ["-t", "huggingface", "--model", SAMPLES / "tokenizer.json"]
THEIRS = tokenizers.Tokenizer.from_file(str(SAMPLES / "tokenizer.json"))
BERT = ["-t", "bert", "--model", "vocab.txt"]
TIKTOKEN = ["-t", "tiktoken", "--model", "m.tiktoken", "--pattern", "gpt2"]


@pytest.fixture(autouse=True)
def files(write, here):
    (here / "in").mkdir()
    write("vocab.txt", "[UNK]\n[SEP]\na\nb\n##b\n!\n")
    write("in.txt", "ab b!\n\nc\n")
    write("in/1.jsonl", '{"text": "a b a", "n": 1}\n{"text": null, "n": "x"}\n')
    write("in/2.jsonl", '{"text": ""}\n{"text": "b b b b b b", "n": []}\n')


def line(ids):
    return " ".join(map(str, ids)) + "\n"


def test_hugging_face(run, write):
    source = write("one.txt", "The gate<|endoftext|>\n")
    ids = THEIRS.encode("The gate").ids
    assert run("tokenize", source, *MODEL, "--ids") == (0, line([*ids, 0]), "")
    as_text = run("tokenize", source, *MODEL, "--ids", "--special-tokens", "text").out
    assert THEIRS.decode(list(map(int, as_text.split()))) == "The gate<|endoftext|>"
    lower = THEIRS.encode("the gate<|endoftext|>")
    row = json.loads(
        run("tokenize", source, *MODEL, "--ids", "--lower", "--offsets", "-f", "jsonl").out
    )
    spans = list(zip(row["starts"], row["ends"], strict=True))
    assert (row["ids"], spans) == (lower.ids, lower.offsets)
    stops = ["--stop-words", write("stop.txt", "<|endoftext|>\n")]
    assert run("tokenize", source, *MODEL, "--ids", *stops).out == line(ids)


def test_bert_and_saved_pipelines(run):
    expected = (0, "2 4 3 5\n\n0\n", "")
    assert run("tokenize", "in.txt", *BERT, "--ids", "--save-pipeline", "ids.json") == expected
    assert run("tokenize", "in.txt", *BERT, "--length", "--save-pipeline", "p.json").status == 0
    for flags in ["ids.json"], ["ids.json", "--ids"], ["p.json", "--ids"]:
        assert run("tokenize", "in.txt", "--pipeline", *flags) == expected
    packed = run(
        "tokenize", "in.txt", *["--pipeline", "ids.json", "--pack", "4", "--separator", "[SEP]"]
    )
    assert packed == (0, "2 4 3 5\n1 1 0 1\n", "")


@pytest.mark.heavy
def test_sentencepiece(run, write):
    library = pytest.importorskip("sentencepiece")
    library.SentencePieceTrainer.train(
        input=SAMPLES / "english.txt", model_prefix="m", vocab_size=80, minloglevel=2
    )
    ids = library.SentencePieceProcessor(model_file="m.model").encode("the 海")
    command = [
        "tokenize",
        write("one.txt", "the 海\n"),
        "-t",
        "sentencepiece",
        "--model",
        "m.model",
    ]
    assert run(*command, "--ids").out == run(*command, "--ids", "--drop", "digits").out == line(ids)
    packed = run(*command, "--ids", "--pack", len(ids) + 1, "--separator", "</s>")
    assert packed.out == line([*ids, 2])


def test_tiktoken(run, write):
    write(
        "m.tiktoken", "".join(f"{base64.b64encode(bytes([n])).decode()} {n}\n" for n in range(256))
    )
    added = ["--added-token", "<=>=300", "--added-token", "<z>=301"]
    command = ["tokenize", write("one.txt", "a <=>\n"), *TIKTOKEN, *added]
    assert run(*command).out == "a Ġ < = >\n"
    assert run(*command, "--ids", "--special-tokens", "match").out == "97 32 300\n"
    assert run(*command, "--ids", "--pack", "6", "--separator", "<z>").out == "97 32 60 61 62 301\n"


def test_length(run, here):
    assert run("tokenize", "in.txt", "--length") == (0, "2\n0\n1\n", "")
    assert run("tokenize", "in.txt", *BERT, "--length", "--ids").out == "4\n0\n1\n"
    assert run("tokenize", "in", "-c", "text", "--length").out == "3\n\n0\n6\n"
    assert run("tokenize", "in", "-c", "text", "--length", "-o", "out/").status == 0
    first = (here / "out/1.jsonl").read_text().splitlines()[0]
    assert json.loads(first) == {"text": "a b a", "n": 1, "length": 3}


PACK = ["tokenize", "in", "-c", "text", *BERT, "--ids", "--pack", "5", "--separator-id", "1"]
PACKED = [[2, 3, 2, 1, 1], [3, 3, 3, 3, 3]]


def test_packing_goes_on_across_files(run):
    for name in "o.npy", "o.bin", "o.parquet":
        done = run(*PACK, "-o", name)
        assert done.status == 0
        assert "dropped the last row, which held 2 of 5 ids" in done.err
        assert "1 null row(s) gave no ids" in done.err
    assert (
        np.load("o.npy").tolist() == np.fromfile("o.bin", "<i4").reshape(-1, 5).tolist() == PACKED
    )
    assert pq.read_table("o.parquet").to_pydict() == {"ids": PACKED}
    named = run(*PACK, "-f", "jsonl", "--output-column", "x").out
    assert [json.loads(row) for row in named.splitlines()] == [{"x": row} for row in PACKED]


def test_packing_each_file(run):
    done = run(*PACK, "-f", "npy", "-o", "out/")
    assert "1.jsonl: dropped the last row, which held 4 of 5" in done.err
    assert "2.jsonl: dropped the last row, which held 3 of 5" in done.err
    assert (np.load("out/1.npy").size, np.load("out/1.npy").dtype) == (0, np.int32)
    assert np.load("out/2.npy").tolist() == [[1, 3, 3, 3, 3]]


def test_packing_nothing_and_a_strange_separator(run, write):
    done = run("tokenize", write("empty.txt", ""), *BERT, "--ids", "--pack", "2", "-o", "o.npy")
    assert (done, np.load("o.npy").size) == ((0, "", ""), 0)
    done = run(
        "tokenize", "in.txt", *["--vocab", "vocab.txt", "--pack", "3", "--separator-id", "9"]
    )
    assert (done.out, "no token of the vocabulary has" in done.err) == ("0 0 9\n9 0 9\n", True)


@pytest.mark.parametrize(
    ("tokenizer", "flags", "message"),
    [
        ([], "--ids", "pass --vocab"),
        ([], "--special-tokens text", "is for -t huggingface or -t tiktoken"),
        (MODEL, "--special-tokens txt", "--special-tokens is 'txt'"),
        (TIKTOKEN, "--added-token a", "'a' is not TEXT=ID"),
        (TIKTOKEN, "--added-token a=1 --added-token a=2", "--added-token gives 'a' two ids"),
        (TIKTOKEN[:-2], "--ids", "needs --pattern"),
        (BERT, "--ids --vocab vocab.txt", "one or the other"),
        (BERT, "--ids --ngrams 2", "no ids for n-grams"),
        (BERT, "--pack 2", "add --vocab, or --ids"),
        (BERT, "--ids --pack 0", "--pack"),
        (BERT, "--ids --pack 2 --offsets", "--pack and --offsets"),
        (BERT, "--ids --pack 2 --length", "--length and --pack"),
        (BERT, "--length -o o.npy", "for --length, write text"),
        (BERT, "--ids --separator-id 0", "add --pack"),
        (BERT, "--ids --pack 2 --separator SEP", "Did you mean '[SEP]'"),
        (BERT, "--ids --pack 2 --separator 1", "--separator-id 1"),
        (BERT, "--ids --pack 2 --separator a --separator-id 1", "one or the other"),
        (BERT, "--ids --pack 2 --separator-id 9999999999", "--separator-id"),
    ],
)
def test_wrong_calls(run, tokenizer, flags, message):
    done = run("tokenize", "in.txt", *tokenizer, *flags.split())
    assert (done.status, done.out) == (2, "")
    assert message in done.err
