import gzip

import numpy as np
import pyarrow as pa
import pytest

import wordspan as ws
from support import fresh, rows_of

GLOVE = "the 0.1 -2\n. . . 3 4e0\n7 5 6\n\xa0 7 8\n"
VECTORS = ws.Vectors(["the", ". . .", "7", "\xa0"], [[0.1, -2], [3, 4], [5, 6], [7, 8]])


def read(folder, content, *arguments):
    path = folder / "words.vec"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return ws.Vectors.from_file(path, *arguments)


@pytest.mark.parametrize(
    "content",
    [
        GLOVE,
        "4 2\n" + GLOVE.replace("\n", " \n"),
        "\ufeff\n" + GLOVE.replace("\n", "\r\n\r\n"),
        GLOVE.replace("the ", "the\t").replace(" -2", "  -2").rstrip("\n"),
        GLOVE + "the 9 9\n",
        GLOVE.encode("utf-16"),
        gzip.compress(GLOVE.encode()),
    ],
    ids=["glove", "fasttext", "windows", "typed", "repeated", "utf-16", "gzip"],
)
def test_files(tmp_path, content):
    assert read(tmp_path, content) == VECTORS


def test_odd_first_lines_and_tokens(tmp_path):
    assert read(tmp_path, "7 3\na 1\n").tokens == ["7", "a"]
    assert read(tmp_path, "1 1\na 1\n").tokens == ["a"]
    assert read(tmp_path, "at home 1 2\n  3 4\n").tokens == ["at home", " "]


def test_max_vectors_stops_reading(tmp_path):
    assert read(tmp_path, "9 2\n" + GLOVE + "broken\n", 2).tokens == ["the", ". . ."]


def test_a_file_cut_short_warns(tmp_path):
    with pytest.raises(ws.DataError, match="has 4 vectors, but its header says 9"):
        assert read(tmp_path, "9 2\n" + GLOVE) == VECTORS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("5 300\n", "line 1: no vectors"),
        ("a,1,2\n", "line 1: .* no vector"),
        ("a 1 2\n\nb 1\n", "line 3: 'b' has 1 value"),
        ("a 1 2\nb 1 2 3\n", "line 2: 'b' has 3 value"),
        ("1 3\na 1 2\n", "line 2: 'a' has 2 value"),
        ("a 1 2\nb 1,5 2\n", "line 2: '1,5'"),
        ("a 1 nan\n", "line 1: 'nan'"),
        ("a 1 1e39\n", "line 1: '1e39'"),
    ],
)
def test_bad_files_name_the_line(tmp_path, content, message):
    with pytest.raises(ws.DataError, match=f"words.vec.*{message}"):
        read(tmp_path, content)


def test_vectors_are_a_value():
    assert fresh(VECTORS) == VECTORS != ws.Vectors(VECTORS.tokens, VECTORS.matrix + 1)
    assert hash(fresh(VECTORS)) == hash(VECTORS)
    assert (len(VECTORS), VECTORS.dimension, "7" in VECTORS) == (4, 2, True)
    assert not VECTORS.matrix.flags.writeable
    with pytest.raises(KeyError, match="'cat' has no vector"):
        VECTORS["cat"]


def test_to_vectors(backend):
    the = [float(np.float32(0.1)), -2]
    for transform, expected in [
        (ws.ToVectors(VECTORS), [the, [0, 0], [0, 0]]),
        (ws.ToVectors(VECTORS, [0.1, 9], lower_case_backup=True), [the, the, [the[0], 9]]),
        (ws.ToVectors(ws.Vectors([], [], 1)), [[0], [0], [0]]),
    ]:
        row = ["the", "The", "cat"]
        column = transform.batch(pa.array([[], None, row]))
        assert rows_of(column) == [transform([]), None, transform(row)] == [[], None, expected]
        assert column.type == pa.list_(pa.list_(pa.float32()))


def test_vectors_keep_their_tokens_offsets(backend):
    located = ws.Compose([ws.SimpleSpaceSplit(), ws.ToVectors(VECTORS)]).with_offsets()
    expected = ([[0, 0], [5, 6]], [0, 2], [1, 3])
    assert [located("é 7")] == rows_of(located.batch(pa.array(["é 7"]))) == [expected]


def test_bad_arguments():
    with pytest.raises(ws.InputTypeError, match="Tokenize it first"):
        ws.ToVectors(VECTORS)("the")
    with pytest.raises(ws.OptionError, match="pass 2 numbers"):
        ws.ToVectors(VECTORS, [1])
    with pytest.raises(ws.InputTypeError, match="from_file"):
        ws.ToVectors("glove.txt")
    with pytest.raises(ws.OptionError, match="a row per token"):
        ws.Vectors(["a"], [[1], [2]])
    with pytest.raises(ws.OptionError, match="'a' 2 times"):
        ws.Vectors(["a", "a"], [[1], [2]])
