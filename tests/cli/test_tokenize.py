import contextlib
import json
import os
import struct
import subprocess
import sys

import pytest

from support import SAMPLES, cli, python

COMMAND = [sys.executable, "-m", "wordspan", "tokenize"]


def test_a_line_per_row():
    done = cli("tokenize", "-d", "|", input=" a  b\n\nc\0 d")
    assert (done.returncode, done.stdout, done.stderr) == (0, "a|b\n\nc\0|d\n", "")


def test_the_same_bytes_as_jieba(tmp_path):
    path = SAMPLES / "chinese.txt"
    theirs = python("-m", "jieba", "-d", " ", path, env={"TMPDIR": str(tmp_path)})
    assert cli("tokenize", "-t", "jieba", path).stdout == theirs.stdout != ""


def test_tables_keep_their_columns(here):
    (here / "in.jsonl").write_text('{"id": 7, "body": "a\\nb"}\n{"id": 8, "body": null}\n')
    assert cli("tokenize", "in.jsonl", "-c", "body", "-t", "char").stdout == "a \\n b\n\n"
    cli("tokenize", "in.jsonl", "-c", "body", "-o", "out.jsonl", check=True)
    assert list(map(json.loads, (here / "out.jsonl").read_text().splitlines())) == [
        {"id": 7, "body": "a\nb", "tokens": ["a", "b"]},
        {"id": 8, "body": None, "tokens": None},
    ]


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["bad.txt"], 1, "bad.txt, line 2"),
        (["bad.txt"], 1, "--errors"),
        (["nowhere.txt"], 2, "nowhere.txt"),
        (["-t", "jeiba"], 2, "Did you mean 'jieba'"),
        ([SAMPLES / "reviews.csv", "-c", "text"], 2, "'label', 'review'"),
        (["--threads", "0"], 2, "--threads"),
    ],
)
def test_errors_are_one_line(here, arguments, status, message):
    (here / "bad.txt").write_bytes(b"one two\nbad \xff byte\nthree\n")
    done = cli("tokenize", *arguments, input="")
    assert (done.returncode, done.stderr.count("\n")) == (status, 1)
    assert message in done.stderr


def test_a_closed_pipe_is_quiet(tmp_path):
    (tmp_path / "in.txt").write_text("a b\n" * 2_000_000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, tmp_path / "in.txt"], **pipes) as process:
        assert process.stdout.readline() == b"a b\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def on_terminal(*arguments):
    import fcntl
    import pty
    import termios

    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    subprocess.run([*COMMAND, *arguments], stdout=theirs, stderr=theirs, check=True, timeout=60)
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as screen, contextlib.suppress(OSError):
        while part := screen.read(4096):
            shown += part
    return shown.decode()


@pytest.mark.posix
def test_a_terminal_gets_a_bar_and_no_escape_sequences(here):
    (here / "in.txt").write_text("a \x1b[2J b\n")
    assert on_terminal("in.txt") == "a \\x1b[2J b\r\n"
    assert "%|" in on_terminal("in.txt", "-o", "out.txt")
    assert (here / "out.txt").read_text() == "a \x1b[2J b\n"


def test_help_is_light():
    done = python("-X", "importtime", "-m", "wordspan", "tokenize", "--help")
    assert "Examples:" in done.stdout
    assert "numpy" not in done.stderr
    assert "pyarrow" not in done.stderr
