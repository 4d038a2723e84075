import json
from base64 import b64encode
from pathlib import Path

import pytest

import wordspan as ws
from wordspan.tokenizers.subword.model_tokenizer import Library

MODEL = Path(__file__).parents[2] / "corpora" / "tokenizer.json"
TOKENS = [*(bytes([byte]) for byte in range(256)), b"ab"]
RANKS = "".join(f"{b64encode(token).decode()} {rank}\n" for rank, token in enumerate(TOKENS))


@pytest.mark.parametrize(
    ("flags", "other"),
    [
        (["--model", MODEL], "tokenizers 0."),
        (["--model", "r.tiktoken", "--pattern", "o200k"], "tiktoken "),
        (["-t", "word"], "the reference"),
    ],
)
def test_equal_tokens(run, write, flags, other):
    write("r.tiktoken", RANKS)
    rows = "".join(json.dumps({"text": text}) + "\n" for text in ["ab ba", "", None, " a  b"])
    done = run("verify", write("in.jsonl", rows), *flags)
    assert done.status == 0
    assert done.out.startswith(f"0 of 4 rows differ from {other}")
    assert done.out.count("MB/s") == 2


def test_a_difference_is_shown_and_fails(run, write, monkeypatch):
    faulty = Library("other", lambda text: text.replace("\x1b", " ").split())
    monkeypatch.setattr(ws.SimpleSpaceSplit, "__wordspan_library__", lambda _: faulty, False)
    done = run("verify", write("in.txt", "a b\nc d\x1be\nf\x1bg\n"), "--show", "1")
    assert done.status == 1
    assert done.out.splitlines()[:4] == [
        r"row 2, from token 2 on: 'c d\x1be'",
        r"  wordspan: ['d\x1be']",
        "  other: ['d', 'e']",
        "2 of 3 rows differ from other.",
    ]


def test_no_rows_prove_nothing(run, write):
    done = run("verify", write("in.txt", ""))
    assert done.status == 1
    assert "no rows" in done.err
