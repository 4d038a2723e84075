"""States that release 0.1.0 saved after one row of each of these folders."""

import bz2
import io
import json
import sys
import tarfile
from base64 import b64decode

import pytest

import wordspan as ws
from support import ROOT
from wordspan.files import reading

STATES = json.loads((ROOT / "tests" / "stored" / "iterator-files-1.json").read_text())


def xz(padding):
    """The lines a and b. A state holds its files' digest, so their bytes must never change."""
    first = "/Td6WFoAAATm1rRGAgAhARYAAAB0L+WjAQABYQoAAAATRz+4k51F1AABGgLcLqV+H7bzfQEAAAAABFla"
    second = "/Td6WFoAAATm1rRGAgAhARYAAAB0L+WjAQABYgoAAAAEVE5dJRd+KQABGgLcLqV+H7bzfQEAAAAABFla"
    return b64decode(first) + padding + b64decode(second)


def tar():
    info = tarfile.TarInfo("a.txt")
    info.size = 4
    return info.tobuf(tarfile.USTAR_FORMAT) + b"a\nb\n".ljust(1536, b"\0")


CASES = {
    "text": ({"a.txt": b"a\nb\n"}, None),
    "table": ({"a.csv": b"text\na\n", "b.jsonl": b'{"text": "b"}\n'}, None),
    "streams": ({"a.xz": xz(b"")}, None),
    "padded-xz": ({"a.txt": b"a\n", "b.xz": xz(bytes(4))}, "b.xz: its later compressed streams"),
    "padded-bz2": ({"a.bz2": (bz2.compress(b"a\n") + bytes(4)) * 2}, "later compressed streams"),
    "side": ({"README": b"r\n", "a.txt": b"a\nb\n"}, "README: it is now left out"),
    "archive": ({"a.tar": tar()}, "read as a folder"),
}


@pytest.fixture
def iterator_over(tmp_path):
    def iterator_over(files):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content)
        return ws.Dataset.from_files(tmp_path).iterator()

    return iterator_over


@pytest.mark.parametrize("case", CASES)
def test_a_state_resumes_at_its_row_or_is_refused(iterator_over, case):
    files, reason = CASES[case]
    rows = iterator_over(files)
    if reason:
        with pytest.raises(ws.DataError, match=reason):
            rows.load_state_dict(STATES[case])
    else:
        rows.load_state_dict(STATES[case])
        assert list(rows) == [{"text": "b"}]


def test_a_correction_at_the_end_of_a_file(iterator_over, monkeypatch):
    original = reading._read_textual

    def corrected(source, format, options, faults):
        yield from original(source, format, options, faults)
        faults.corrections.append("a reason")

    monkeypatch.setattr(reading, "_read_textual", corrected)
    rows = iterator_over(CASES["text"][0])
    with pytest.raises(ws.DataError, match="a reason"):
        rows.load_state_dict(STATES["text"])
    rows.load_state_dict(rows.state_dict() | {"position": 1})
    assert list(rows) == [{"text": "b"}]


def test_a_pipe_is_checked_as_it_is_read(monkeypatch):
    def resumed(content):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
        rows = ws.Dataset.from_files("-").iterator()
        rows.load_state_dict(STATES["pipe"])
        return list(rows)

    assert resumed(xz(b"")) == [{"text": "b"}]
    with pytest.raises(ws.DataError, match="later compressed streams"):
        resumed(xz(bytes(4)))
