import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import wordspan as ws
from support import SAMPLES

MODEL = SAMPLES / "tokenizer.json"


def lines(texts):
    return "".join(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts))


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def test_with_no_other_flag(run, write):
    texts = ["the gate", "", "a <|endoftext|> b"]
    done = run("shard", write("in.jsonl", lines([*texts, None])), "--model", MODEL, "-o", "out")
    model = ws.HuggingFaceTokenizer(MODEL, "int")
    ids = np.memmap("out/train-00000.bin", "<u2", "r").tolist()
    assert ws.Decode(model)(ids) == "".join(text + "<|endoftext|>" for text in texts)
    assert ids.count(model.eos_id) == 3
    assert done.status == 0
    assert ["train", "3", str(len(ids)), "1"] in map(str.split, done.out.splitlines())
    assert "Left out: 1 null." in done.out


def test_documents_that_are_left_out_are_counted(run, write):
    write("in.jsonl", lines(["the gate", "a", "the gate", "the old gate", ""]))
    flags = ["shard", "in.jsonl", "--model", MODEL, "-o", "out", "--unique", "--min-tokens", "2"]
    done = run(*flags)
    assert "Left out: 2 too short, 1 duplicates." in done.out
    assert run(*flags) == done
    refused = run(*flags[:-1], "3")
    assert (refused.status, "with min_tokens 2, not 3" in refused.err) == (2, True)
    write("in.jsonl", lines(["other"]))
    assert "files that have changed" in run(*flags).err


def test_it_needs_ids(run, write):
    assert "pass --model" in run("shard", write("in.txt", "a"), "-o", "out").err
    write("v.txt", "a\n</s>\n")
    assert "--separator" in run("shard", "in.txt", "--vocab", "v.txt", "-o", "out").err
    assert not run("shard", "in.txt", "--vocab", "v.txt", "-o", "out", "--separator", "</s>").status


@pytest.mark.posix
def test_the_same_command_finishes_a_killed_job(run, write):
    write("in.jsonl", lines(f"the gate {n} " * 40 for n in range(8000)))
    flags = ["shard", "in.jsonl", "--model", str(MODEL), "--tokens-per-shard", "9000", "-o"]
    with subprocess.Popen([sys.executable, "-m", "wordspan", *flags, "killed"]) as job:
        while not Path("killed/train-00040.bin").exists() and job.poll() is None:
            time.sleep(0.001)
        job.kill()
    first = Path("killed/train-00000.bin").stat().st_ino
    assert run(*flags, "killed").status == run(*flags, "whole", "--threads", "1").status == 0
    assert contents("killed") == contents("whole")
    assert Path("killed/train-00000.bin").stat().st_ino == first
