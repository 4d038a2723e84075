import json

import pytest

import wordspan as ws
from chat_templates import model_text, unmarked

CHAT = [{"from": "human", "value": "Hi"}, {"from": "gpt", "value": "ab"}]
FLAGS = ["tokenize", "in.jsonl", "--model", "model.json", "--chat", "--chat-template", "t.jinja"]


@pytest.fixture(autouse=True)
def files(write):
    write("model.json", model_text())
    write("t.jinja", unmarked("llama"))
    rows = ({"source": "a web page", "conversations": CHAT * n} for n in (1, 1, 9))
    write("in.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


def test_ids_and_labels_join_the_columns(run):
    done = run(*FLAGS, "-f", "jsonl", "--save-pipeline", "chat.json")
    first = json.loads(done.out.splitlines()[0])
    assert list(first) == ["source", "conversations", "input_ids", "labels"]
    assert (first["input_ids"], first["labels"]) == ws.load("chat.json")(CHAT)
    assert run("tokenize", "in.jsonl", "--pipeline", "chat.json", "-f", "jsonl").out == done.out


@pytest.mark.parametrize("output", ["out.parquet", "out/"])
def test_packing(run, output):
    flags = [*FLAGS, "--pack", "60", "-f", "parquet", "-o", output]
    assert "--too-long drop" in run(*flags).err
    assert "dropped 1 of 3 rows" in run(*flags, "--too-long", "drop").err
    [row] = ws.Dataset.from_files(output)
    assert (list(row), row["position_ids"].count(0)) == (["input_ids", "labels", "position_ids"], 2)


def test_wrong_calls(run):
    assert "pass -f jsonl" in run(*FLAGS).err
    assert "pass a --chat-template" in run(*FLAGS[:5], "-f", "jsonl").err
    assert "--chat needs --model" in run(*FLAGS, "--lower", "-f", "jsonl").err
    assert "--offsets is not for chats" in run(*FLAGS, "--offsets", "-f", "jsonl").err
