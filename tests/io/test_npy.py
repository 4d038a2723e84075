import gzip
from pathlib import Path

import numpy as np
import pytest

import wordspan as ws

MATRIX = np.arange(24).reshape(6, 4)


@pytest.mark.parametrize(
    "array",
    [
        MATRIX.astype("uint16"),
        MATRIX.astype(">i4"),
        MATRIX.T,
        MATRIX.reshape(2, 3, 4) / 2,
        MATRIX[0],
        MATRIX[:0],
        np.arange(600_000).reshape(-1, 1000),
    ],
    ids=lambda array: f"{array.dtype}{array.shape}",
)
def test_rows(here, array):
    np.save("a.npy", array)
    Path("b.npy.gz").write_bytes(gzip.compress(Path("a.npy").read_bytes(), 1))
    for name in ("a.npy", "b.npy.gz"):
        assert ws.Dataset.from_files(name).to_arrow().to_pydict() == {"ids": array.tolist()}
    assert ws.Dataset.from_files("a.npy", column_names=["x"]).column_names == ["x"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data[:-1], "ends before its 6 rows"),
        (lambda data: data * 2, "goes on after its array"),
        (lambda data: data[:20], "not a .npy file"),
        (lambda data: data.replace(b"'<i8'", b"'|O' "), "not rows of numbers"),
        (
            lambda data: data.replace(b"(6, 4), }" + b" " * 12, b"(6, 4000000000000), }"),
            "ends before",
        ),
    ],
)
def test_damage(here, change, message):
    np.save("a.npy", MATRIX.astype("<i8"))
    Path("a.npy").write_bytes(change(Path("a.npy").read_bytes()))
    with pytest.raises(ws.DataError, match=message):
        list(ws.Dataset.from_files("a.npy"))
