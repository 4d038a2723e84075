"""The flags for the steps around the tokenizer."""

import json

import pytest


@pytest.mark.parametrize(
    ("flags", "text", "expected"),
    [
        ("-t word --lower-tokens --stem english --min-length 3", "Tides do TURN", "tide turn"),
        ("-t jieba --drop emoji", "好❤️😀", "好"),
        ("-t jieba --convert t2s --allow-pos n*", "我愛北京的天氣", "北京 天气"),
        ("-t jieba --keep-word 华为Mate60 --lower-tokens", "买华为Mate60", "买 华为mate60"),
        ("-t jieba --tags --normalize NFKC --min-length 2", "我的北京", "北京/ns"),
        ("-t jieba --tags --offsets --drop punctuation", "我，北京", "我/r/0/1 北京/ns/2/4"),
        ("-t jieba --tags --ngrams 2 --ngram-separator _", "我的", "我_的/r_uj"),
        ("-t sentence --language en -d |", "Dr. No ran. Go.", "Dr. No ran. |Go."),
        ("-t word --segment", "去北京", "去 北京"),
    ],
)
def test_steps(run, write, flags, text, expected):
    assert run("tokenize", write("in.txt", text), *flags.split()) == (0, expected + "\n", "")


def test_tags_beside_a_saved_pipeline_and_ids(run, write):
    flags = ["-t", "jieba", "--lower", "--vocab", write("vocab.txt", "我\n北京\n")]
    run("tokenize", write("in.txt", "我北京"), *flags, "--save-pipeline", "pipe.json")
    done = run("tokenize", "in.txt", "--pipeline", "pipe.json", "--tags", "-f", "jsonl")
    assert json.loads(done.out) == {"text": "我北京", "ids": [0, 1], "tags": ["r", "ns"]}
    assert "add -t jieba" in run("tokenize", "in.txt", "--tags").err


def test_count_hints_at_jieba(run, write):
    write("raw.txt", "今天的面条很好吃，送得也快\n等了两个小时 ok\n")
    assert "add -t jieba" in run("count", "raw.txt").err
    assert run("count", "raw.txt", "-t", "jieba").err == ""
    assert run("count", write("cut.txt", "今天 的 面条 很 好吃\n中华人民共和国 万岁 了")).err == ""
