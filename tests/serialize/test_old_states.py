"""States of version 1, saved after one row of each of these folders."""

import bz2
import io
import json
import sys
import tarfile
from base64 import b64decode

import pytest

import wordspan as ws
from support import ROOT

STATES = json.loads((ROOT / "tests" / "stored" / "iterator-files-1.json").read_text())


def xz(padding):
    """The lines a and b."""
    first = "/Td6WFoAAATm1rRGAgAhARYAAAB0L+WjAQABYQoAAAATRz+4k51F1AABGgLcLqV+H7bzfQEAAAAABFla"
    second = "/Td6WFoAAATm1rRGAgAhARYAAAB0L+WjAQABYgoAAAAEVE5dJRd+KQABGgLcLqV+H7bzfQEAAAAABFla"
    return b64decode(first) + padding + b64decode(second)


def tar():
    info = tarfile.TarInfo("a.txt")
    info.size = 4
    return info.tobuf(tarfile.USTAR_FORMAT) + b"a\nb\n".ljust(1536, b"\0")


CASES = {
    "text": {"a.txt": b"a\nb\n"},
    "table": {"a.csv": b"text\na\n", "b.jsonl": b'{"text": "b"}\n'},
    "streams": {"a.xz": xz(b"")},
    "padded-xz": {"a.txt": b"a\n", "b.xz": xz(bytes(4))},
    "padded-bz2": {"a.bz2": (bz2.compress(b"a\n") + bytes(4)) * 2},
    "side": {"README": b"r\n", "a.txt": b"a\nb\n"},
    "archive": {"a.tar": tar()},
}


@pytest.mark.filterwarnings("ignore:Left out 1 side file")
@pytest.mark.parametrize("case", CASES)
def test_a_state_resumes_at_its_position_with_one_warning(tmp_path, case):
    for name, content in CASES[case].items():
        (tmp_path / name).write_bytes(content)
    dataset = ws.Dataset.from_files(tmp_path)
    rows = dataset.iterator()
    with pytest.warns(ws.WordspanWarning, match="could not be checked") as seen:
        rows.load_state_dict(STATES[case])
    assert list(rows) == list(dataset)[1:]
    assert sum("could not be checked" in str(warning.message) for warning in seen) == 1


def test_a_pipe(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(xz(b""))))
    rows = ws.Dataset.from_files("-").iterator()
    with pytest.warns(ws.WordspanWarning, match="could not be checked"):
        rows.load_state_dict(STATES["pipe"])
    assert list(rows) == [{"text": "b"}]
