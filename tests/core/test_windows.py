"""Where Windows differs. ``make test-windows`` runs these under Wine."""

import ast
import os
import shutil
import subprocess
import sys

import pytest

import wordspan as ws
from support import ROOT
from wordspan.core import windows
from wordspan.core.table_cache import cached
from wordspan.io import atomic

COMMAND = [sys.executable, "-m", "wordspan"]


def printed(*arguments, encoding="", given=b""):
    """Standard output and error as bytes, with Python's UTF-8 mode off, as users have it."""
    environment = {**os.environ, "PYTHONUTF8": "0", "PYTHONIOENCODING": encoding}
    done = subprocess.run([*COMMAND, *arguments], input=given, env=environment, capture_output=True)
    return done.stdout, done.stderr


def test_help_survives_a_narrow_code_page():
    assert rb"\u5317\u4eac" in printed("--help", encoding="cp1252")[0]


@pytest.mark.windows
def test_piped_help_and_messages_are_utf8(here):
    assert "北京烤鸭".encode() in printed("--help")[0]
    assert "'北京.txt'".encode() in printed("count", "北京.txt")[1]


@pytest.mark.windows
def test_rows_keep_their_bytes_in_pipes():
    given = "北京 é\r\na\x1ab\nc\n".encode()  # in text mode, Ctrl-Z would end the input
    assert printed("tokenize", given=given) == ("北京 é\na\x1ab\nc\n".encode(), b"")


@pytest.mark.windows
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("arguments", ["--help", "count", "tokenize -f jsonl"])
def test_a_pipe_without_a_reader_is_quiet(arguments, unbuffered):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = subprocess.run(
            [*COMMAND, *arguments.split()],
            input=b"a b\n",
            stdout=pipe,
            stderr=subprocess.PIPE,
            env={**os.environ, "PYTHONUNBUFFERED": unbuffered},
        )
    assert (done.returncode, done.stderr) == (0, b"")


def test_the_cache_can_be_replaced_and_deleted_while_in_use(tmp_path, monkeypatch):
    monkeypatch.setenv("WORDSPAN_CACHE_DIR", str(tmp_path / "cache"))
    [table] = cached("table", [b"source"], lambda: [b"abc"])
    [path] = (tmp_path / "cache").iterdir()
    (tmp_path / "other").write_bytes(b"other")
    os.replace(tmp_path / "other", path)
    shutil.rmtree(tmp_path / "cache")
    assert (bytes(table), table.readonly) == (b"abc", True)


def test_rows_and_their_paths_are_the_same_on_every_system(here):
    names = ["d/a/x.txt", "d/a1/x.txt", "d/aB.txt"]  # a backslash would sort after 1 and B
    for name in names:
        (here / name).parent.mkdir(parents=True, exist_ok=True)
        (here / name).write_bytes(b"row\n")
    for source in ("d", "d/**/*.txt", os.path.join("d", "*")):
        assert [row["file"] for row in ws.Dataset.from_files(source, path_column="file")] == names


def test_a_file_can_be_written_over_its_own_source(here):
    (here / "a.txt").write_bytes(b"a\nb\nc\n")
    ws.Dataset.from_files("a.txt").take(2).write("a.txt")
    assert (here / "a.txt").read_bytes() == b"a\nb\n"


@pytest.mark.windows
def test_a_file_that_is_open_elsewhere_is_waited_for(here, monkeypatch):
    (here / "out.txt").write_bytes(b"old")
    with open("out.txt", "rb") as other:
        monkeypatch.setattr(atomic.time, "sleep", lambda _: None)
        with pytest.raises(ws.FileError, match=r"out\.txt: it is open in .* is kept as"):
            ws.Vocab.from_list(["a"]).save("out.txt")
        (kept,) = set(here.iterdir()) - {here / "out.txt"}
        assert b'"wordspan-vocab"' in kept.read_bytes()
        assert (here / "out.txt").read_bytes() == b"old"
        monkeypatch.setattr(atomic.time, "sleep", lambda _: other.close())
        with atomic.atomic_write("out.txt") as file:
            file.write(b"new")
    assert (here / "out.txt").read_bytes() == b"new"


@pytest.mark.windows
def test_outputs_that_differ_only_in_case_are_refused(here):
    for name in ("one/a.txt", "two/A.txt"):
        (here / name).parent.mkdir()
        (here / name).write_bytes(b"row\n")
    assert b"over the output of" in printed("tokenize", "one", "two", "-o", "out/")[1]


@pytest.mark.parametrize(
    ("name", "fault"),
    [
        ("nul.txt", "'nul' for a device"),
        ("COM1.tar.gz", "'COM1' for a device"),
        ("10:30.txt", "no ':'"),
        ("why?.txt", r"no '\?'"),
        ("out.txt.", "drops a dot"),
    ],
)
def test_names_that_windows_would_not_keep_are_refused(here, monkeypatch, name, fault):
    monkeypatch.setattr(windows, "IS_WINDOWS", True)
    with pytest.raises(ws.FileError, match=fault), atomic.atomic_write(name):
        pass
    assert not any(map(windows.fault_in_name, ["NUL", "null.txt", "com10.txt", "a.aux.txt"]))


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        (r"C:\data\北京.txt", r"C:\data\北京.txt"),
        (";", '";"'),
        ("", '""'),
        ("my data\\", r'"my data\\"'),
        ('a"b', r'"a\"b"'),
    ],
)
def test_suggested_commands_use_double_quotes(monkeypatch, word, typed):
    monkeypatch.setattr(windows, "IS_WINDOWS", True)
    assert windows.shell_quote(word) == typed


def test_no_file_is_opened_in_the_systems_code_page():
    found = []
    for folder in ("src/wordspan", "tokenizers", "transforms"):
        for path in (ROOT / folder).rglob("*.py"):
            source = path.read_text("utf-8")
            if "open(" not in source and "_text(" not in source:
                continue
            for call in ast.walk(ast.parse(source)):
                if not isinstance(call, ast.Call) or "encoding" in [k.arg for k in call.keywords]:
                    continue
                is_binary = any("b" in str(getattr(mode, "value", "")) for mode in call.args[1:2])
                opens_text = getattr(call.func, "id", None) == "open" and not is_binary
                if opens_text or getattr(call.func, "attr", None) in ("read_text", "write_text"):
                    found.append(f"{path.name}:{call.lineno}")
    assert found == []
