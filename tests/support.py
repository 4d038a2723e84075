"""Paths and helpers that several test files use."""

import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pytest

from wordspan.testing import generated_texts

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "corpora"

texts = generated_texts


def shared(name):
    """The path of a file in the shared material beside the checkout; skips if it is absent."""
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"../shared/{name} is not present")
    return path


def corpus(name):
    return shared(f"corpora/{name}.txt").read_bytes().decode().split("\n")[:-1]


def mindspore_cases(*ops):
    lines = shared("cases/mindspore.jsonl").read_bytes().splitlines()
    cases = [case for case in map(json.loads, lines) if case["op"] in ops]
    assert {case["op"] for case in cases} == set(ops)
    return cases


def check_mindspore_case(transform, case):
    """One recorded case, by the row, the reference and the column, with offsets if it has them."""
    column = pa.array([case["input"]])
    assert transform(case["input"]) == transform.reference(case["input"]) == case["output"], case
    assert transform.batch(column).to_pylist() == [case["output"]], case
    if "byte_starts" in case:
        expected = (case["output"], case["byte_starts"], case["byte_ends"])
        located = transform.with_offsets("byte")
        assert located(case["input"]) == located.reference(case["input"]) == expected, case
        assert rows_of(located.batch(column)) == [expected], case


def rows_of(result):
    """The rows of an Arrow column, or of a tuple of them."""
    if isinstance(result, tuple):
        return list(zip(*map(rows_of, result), strict=True))
    result.validate(full=True)
    return result.to_pylist()


def fresh(transform):
    """An equal transform that has not yet chosen its path."""
    return pickle.loads(pickle.dumps(transform))


def python(*arguments, env=None, **options):
    """Run a new interpreter, with text in and out."""
    environment = {**os.environ, "PYTHONUTF8": "1", **(env or {})}
    options = {"capture_output": True, "encoding": "utf-8", "timeout": 120, **options}
    return subprocess.run([sys.executable, *map(str, arguments)], env=environment, **options)


def cli(*arguments, **options):
    return python("-m", "wordspan", *arguments, **options)


def write_batches(batches, destination, format=None, threads=1, **options):
    from wordspan.io.options import WriteOptions
    from wordspan.io.tasks import Tasks
    from wordspan.io.writing import default_format, write_rows

    stated = WriteOptions(format or default_format(destination), **options)
    return write_rows(Tasks.of(batches, threads), destination, stated)


def bytes_reported(path):
    """What a progress bar is told while the path is read."""
    from wordspan import Dataset
    from wordspan.dataset.node import Run

    sizes = []
    list(Dataset.from_files(path)._node.batches(Run(on_bytes=sizes.append)))
    return sum(sizes)
