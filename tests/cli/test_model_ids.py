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
    matching = ["tokenize", source, *MODEL, "--ids", "--special-tokens", "match"]
    assert run(*matching) == (0, line([*ids, 0]), "")
    as_text = run("tokenize", source, *MODEL, "--ids")
    assert THEIRS.decode(list(map(int, as_text.out.split()))) == "The gate<|endoftext|>"
    assert as_text.err.count("--special-tokens match") == 1
    lower = THEIRS.encode("the gate<|endoftext|>")
    row = json.loads(run(*matching, "--lower", "--offsets", "-f", "jsonl").out)
    spans = list(zip(row["starts"], row["ends"], strict=True))
    assert (row["ids"], spans) == (lower.ids, lower.offsets)
    stops = ["--stop-words", write("stop.txt", "<|endoftext|>\n")]
    assert run(*matching, *stops).out == line(ids)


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


def test_packing_goes_on_across_files_and_keeps_the_short_row(run):
    assert "dropped the last row, which held 2 of 5 ids" in run(*PACK, "-o", "o.npy").err
    assert np.load("o.npy").tolist() == PACKED
    assert run(*PACK, "-o", "o.bin") == run(*PACK, "-o", "o.parquet") == (0, "", "")
    rows = pq.read_table("o.parquet")["ids"].to_pylist()
    assert (rows[:-1], len(rows[-1])) == (PACKED, 2)
    assert np.fromfile("o.bin", "<i4").tolist() == [n for row in rows for n in row]
    named = run(*PACK, "-f", "jsonl", "--output-column", "x").out
    assert [json.loads(row) for row in named.splitlines()] == [{"x": row} for row in rows]


def test_packed_rows_end_with_the_models_end_of_text(run, write):
    source = write("two.txt", "The\ngate\n")
    ids = [*THEIRS.encode("The").ids, 0, *THEIRS.encode("gate").ids, 0]
    assert run("tokenize", source, *MODEL, "--ids", "--pack", "99") == (0, line(ids), "")
    done = run("tokenize", source, *BERT, "--ids", "--pack", "99")
    assert (done.status, "--separator TOKEN" in done.err) == (2, True)


def test_packing_each_file(run):
    done = run(*PACK, "-f", "npy", "-o", "out/")
    assert "1.jsonl: dropped the last row, which held 4 of 5" in done.err
    assert "2.jsonl: dropped the last row, which held 3 of 5" in done.err
    assert (np.load("out/1.npy").shape, np.load("out/1.npy").dtype) == ((0, 5), np.int32)
    assert np.load("out/2.npy").tolist() == [[1, 3, 3, 3, 3]]


def test_packing_nothing_and_a_strange_separator(run, write):
    packing = ["--ids", "--pack", "2", "--separator", "", "-o", "o.npy"]
    done = run("tokenize", write("empty.txt", ""), *BERT, *packing)
    assert (done, np.load("o.npy").shape) == ((0, "", ""), (0, 2))
    done = run("tokenize", "in.txt", "--vocab", "vocab.txt", "--pack", "3", "--separator-id", "9")
    assert done.out.startswith("0 0 9\n9 0 9\n")


@pytest.mark.parametrize(
    ("tokenizer", "flags", "message"),
    [
        ([], "--ids", "pass --vocab"),
        ([], "--special-tokens text", "is for -t bert or -t huggingface or -t tiktoken"),
        (MODEL, "--special-tokens txt", "--special-tokens is 'txt'"),
        (TIKTOKEN, "--added-token a", "'a' is not TEXT=ID"),
        (TIKTOKEN, "--added-token a=1 --added-token a=2", "--added-token gives 'a' two ids"),
        (TIKTOKEN[:-2], "--ids", "pass --pattern"),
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


def test_compare_shows_each_model(run, write):
    first, second = write("a.txt", "[UNK]\nthe\n"), write("b.txt", "[UNK]\nth\n##e\n")
    models = ["-t", "wordpiece", "--model", first, "-t", "wordpiece", "--model", second]
    shown = run("compare", "the", *models).out
    assert shown.count("##e") == 1


@pytest.mark.parametrize("flags", ["-t sentence", "-t chunk --size 9", "--ngrams 2"])
def test_tokens_that_hold_spaces_are_parted_by_tabs(run, write, flags):
    command = ["tokenize", write("in.txt", "Go home. Be well.\n"), *flags.split()]
    assert "\t" in run(*command).out
    assert "\t" not in run(*command, "-d", "|").out
