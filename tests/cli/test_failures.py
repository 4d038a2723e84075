import signal
import subprocess
import sys

import pytest

from support import python
from wordspan.cli.wording import with_flags
from wordspan.core.errors import show


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("cuont", 2, "Did you mean 'count'"),
        ("count --lowr", 2, "--lower"),
        ("count -f jsnl", 2, "Did you mean 'jsonl'"),
        ("count in.csv -c reveiw", 2, "Did you mean 'review'"),
        ("count in.csv --drop punctation", 2, "Did you mean 'punctuation'"),
        ("count in.csv --ngrams 2-1", 2, "--ngrams has '2-1'"),
        ("count in.csv --type int64", 2, "COLUMN=TYPE"),
        ("count in.csv --input-delimiter ab", 2, "--input-delimiter is 'ab'"),
        ("count in.csv --type review=int64", 1, "change --type."),
        ("count in.csv -o out.foo", 2, "pass -f"),
        ("count in.csv -t bert", 2, "-t bert needs --model"),
        ("count in.csv --model m", 2, "--model is for"),
        ("count in.csv --pipeline p.json --lower --no-hmm", 2, "--lower, --no-hmm would have no"),
        ("count in.csv --address x", 2, "add --engine ray"),
        ("count --engine ray", 2, "cannot read standard input"),
        ("tokenize in.csv --vocab v.txt", 1, "pass --unknown-token to"),
        ("tokenize in.csv --vocab v.txt --unknown-token x", 2, "--unknown-token 'x' is not"),
        ("tokenize in.csv --offset-unit byte", 2, "add --offsets"),
    ],
)
def test_one_line_with_the_fix(run, write, arguments, status, message):
    write("in.csv", "review\na b\n")
    write("v.txt", "a\n")
    done = run(*arguments.split())
    assert (done.status, done.err.count("\n")) == (status, 1)
    assert message in done.err


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("pass format='csv'.", "pass --input-format csv."),
        ("pass skip_rows=1; skip_rows= too", "pass --skip-rows 1; --skip-rows too"),
        ("the file's encoding= or errors='skip'", "the file's --encoding or --errors skip"),
        ("Pass types={'a b': 'string'} to", "Pass --type 'a b=string' to"),
        ("pass column_names=[...];", "pass --column-names NAME,NAME;"),
        ("escape_formulas=True puts ' before", "--escape-formulas puts ' before"),
    ],
)
def test_keywords_become_flags(message, expected):
    assert with_flags(message) == expected


@pytest.mark.parametrize(
    "text", [show("a unit= b"), show("a errors='skip' b"), show("a sheet= b" * 9), "unit=1/a.csv"]
)
def test_the_users_text_stays(text):
    assert with_flags(f"{text}: pass errors='skip'.") == f"{text}: pass --errors skip."


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_partial_file(here, number):
    (here / "out.txt").write_text("old")
    command = [sys.executable, "-m", "wordspan", "tokenize", "-o", "out.txt", "--threads", "2"]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # background jobs ignore it
    ) as process:
        while not any(path.stat().st_size for path in here.glob(".out.txt*")):
            process.stdin.write(b"a b\n" * 50_000)
        process.send_signal(number)
        process.stdin.close()  # in a shell, the signal ends the writer too
        assert (process.wait(60), process.stderr.read()) == (128 + number, b"")
    assert {path.name: path.read_text() for path in here.iterdir()} == {"out.txt": "old"}


@pytest.mark.parametrize("command", ["", "count", "vocab", "stats", "compare"])
def test_help_has_examples(run, command):
    assert "Examples:" in run(*command.split(), "--help").out


def test_the_version(run):
    assert "Unicode unknown" not in run("--version").out
    assert ", Unicode " in run("--version").out


def test_plain_tokenize_does_not_import_pandas(write):
    done = python("-X", "importtime", "-m", "wordspan", "tokenize", write("in.txt", "a b"))
    assert done.stdout == "a b\n"
    assert "pandas" not in done.stderr
