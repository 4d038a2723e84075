import os
import pickle

import pytest

from wordspan.core.errors import ColumnError, MissingFileError, WordspanError
from wordspan.io.listing import expand_paths
from wordspan.io.options import ReadOptions, format_of
from wordspan.io.schema.column_choice import find_column


def test_folders_and_globs_are_sorted_and_leave_markers_out(save, tmp_path):
    data = [save(name, "") for name in ("_notes.txt", "a.txt", "b/c.txt", "d.txt")]
    for marker in ("_SUCCESS", ".a.txt.crc", ".git/x.txt", "_temporary/x", "~$a.xlsx"):
        save(marker, "")
    assert expand_paths(tmp_path) == data
    assert expand_paths(tmp_path / "**" / "*.txt") == data
    assert expand_paths([data[3], "-", data[1]]) == [data[3], "-", data[1]]


@pytest.mark.posix
def test_a_link_that_loops_is_not_followed(save, tmp_path):
    data = [save(name, "") for name in ("a.txt", "b/c.txt")]
    os.symlink(tmp_path, tmp_path / "b" / "loop")
    assert expand_paths(tmp_path) == data


def test_an_existing_name_wins_over_a_glob(save):
    save("a1.txt", "")
    literal = save("a[1].txt", "")
    assert expand_paths(literal) == [literal]


def test_no_match(save, tmp_path):
    save("reviews.csv", "")
    with pytest.raises(MissingFileError, match=r"Did you mean 'reviews\.csv'"):
        expand_paths(tmp_path / "review.csv")
    with pytest.raises(MissingFileError):
        expand_paths([])


def test_format_of():
    names = ["a.CSV", "a.jsonl.zst", "a.txt.gz", "a.gz", "a.log"]
    assert [format_of(name) for name in names] == ["csv", "jsonl", "text", None, None]


def test_options_are_values():
    options = ReadOptions(types={"a": "list<int32>"}, column_names=["a"])
    assert {pickle.loads(pickle.dumps(options))} == {options}


@pytest.mark.parametrize(
    "options",
    [
        {"format": "cvs"},
        {"encoding": "hex"},
        {"errors": "ignore"},
        {"types": {"a": int}},
        {"delimiter": "::"},
        {"skip_rows": -1},
        {"column_names": "ab"},
        {"column_names": ["a", "a"]},
    ],
)
def test_bad_options(options):
    with pytest.raises(WordspanError):
        ReadOptions(**options)


def test_find_column():
    assert find_column("review", ["id", " Review "]) == " Review "
    assert find_column("a", ["A", "a"]) == "a"
    with pytest.raises(ColumnError, match="could be 'Ab', 'aB'"):
        find_column("ab", ["Ab", "aB"])
    with pytest.raises(ColumnError, match=r"'id', 'review'\. Did you mean 'review'"):
        find_column("reveiw", ["id", "review"])
