import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from support import cli


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("in/deep").mkdir(parents=True)
    Path("in/a.jsonl").write_text('{"text":"a b","meta":{"y":1}}\n{"text":"c","meta":{"y":"?"}}\n')
    Path("in/deep/b.jsonl").write_text('{"text":"d e","meta":{"z":0.50}}\n')


def files_in(folder):
    found = (
        path for path in Path(folder).rglob("*") if path.is_file() and path.name != "_manifest.json"
    )
    return {path.relative_to(folder).as_posix(): path.read_text() for path in found}


def test_each_input_gives_a_file_and_its_json_stays():
    assert cli("tokenize", "in", "-c", "text", "-o", "out/").returncode == 0
    written = files_in("out")
    assert written.keys() == {"a.jsonl", "deep/b.jsonl"}
    assert list(map(json.loads, written["a.jsonl"].splitlines())) == [
        {"text": "a b", "meta": {"y": 1}, "tokens": ["a", "b"]},
        {"text": "c", "meta": {"y": "?"}, "tokens": ["c"]},
    ]


def test_a_failed_run_is_finished_and_its_outputs_are_no_inputs():
    Path("in/z.jsonl").write_text('{"text":"f"}\n{"text"\n')
    command = "tokenize", "in", "-c", "text", "-f", "text", "-o", "in/out/", "--threads", "1"
    assert "z.jsonl, line 2" in cli(*command).stderr
    assert files_in("in/out") == {"a.txt": "a b\nc\n", "deep/b.txt": "d e\n"}
    Path("in/z.jsonl").write_text('{"text":"f"}\n')
    Path("in/out/a.txt").write_text("kept")
    assert "2 of 3 outputs exist" in cli(*command, "--skip-existing").stderr
    assert files_in("in/out") == {"a.txt": "kept", "deep/b.txt": "d e\n", "z.txt": "f\n"}


def test_no_output_takes_the_place_of_an_input_or_another_output():
    assert f"over the input {Path('in/a.jsonl')}" in cli("tokenize", "in", "-o", "in").stderr
    Path("in/a.csv").write_text("text\nx y\n")
    done = cli("tokenize", "in", "-f", "csv", "-o", "o/")
    assert f"over the output of {Path('in/a.csv')}" in done.stderr
    assert not Path("o").exists()


@pytest.mark.parametrize("column", [["-c", "text"], []])
def test_an_unused_column_does_not_stop_counting(column):
    expected = "a\t1\nb\t1\nc\t1\n"
    assert cli("count", "in/a.jsonl", *column).stdout == expected
    piped = Path("in/a.jsonl").read_text()
    assert cli("count", "--input-format", "jsonl", *column, input=piped).stdout == expected


def test_reading_flags():
    flags = "--columns", "text,meta.z", "--path-column", "file", "-c", "text"
    cli("tokenize", "in/deep", *flags, "-o", "o.parquet")
    assert pq.read_table("o.parquet").to_pylist() == [
        {"text": "d e", "meta.z": 0.5, "file": "in/deep/b.jsonl", "tokens": ["d", "e"]}
    ]
    quoted = cli("tokenize", "--input-format", "csv", "--quote", "none", input='text\n"a\nb"\n')
    assert quoted.stdout == '"a\nb"\n'


def test_skip_existing_checks_the_manifest():
    command = "tokenize", "in", "-c", "text", "-f", "text", "-o", "out/", "--skip-existing"
    cli(*command)
    Path("out/deep/b.txt").write_text("kept")
    Path("in/a.jsonl").write_text('{"text":"New words"}\n')
    assert "1 of 2 outputs exist" in cli(*command).stderr
    assert files_in("out") == {"a.txt": "New words\n", "deep/b.txt": "kept"}
    for changed in ["--lower"], ["-d", "|"], ["--errors", "skip"]:
        done = cli(*command, *changed)
        assert (done.returncode, "made by other steps" in done.stderr) == (2, True)
    assert "2 of 2 outputs exist" in cli(*command, "--threads", "1").stderr
    cli(*command[:-1], "--lower")
    assert files_in("out") == {"a.txt": "new words\n", "deep/b.txt": "d e\n"}
    assert json.loads(Path("out/_manifest.json").read_text())["parts"] == {
        "a.txt": {"rows": 1, "input": str(Path("in/a.jsonl"))},
        "deep/b.txt": {"rows": 1, "input": str(Path("in/deep/b.jsonl"))},
    }


def test_an_output_is_no_input():
    for _ in range(2):
        assert cli("tokenize", "in", "-c", "text", "-o", "in/out.txt").returncode == 0
        assert Path("in/out.txt").read_text() == "a b\nc\nd e\n"
    before = Path("in/a.jsonl").read_text()
    for command in "count", "vocab":
        assert "is an input too" in cli(command, "in/a.jsonl", "-o", "in/a.jsonl").stderr
    assert "is an input too" in cli("tokenize", "in/out.txt", "-o", "in/out.txt").stderr
    assert Path("in/a.jsonl").read_text() == before
    assert cli("tokenize", "in/a.jsonl", "-c", "text", "-o", "in/a.jsonl").returncode == 0
