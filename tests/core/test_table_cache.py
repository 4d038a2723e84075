import pytest

from wordspan.core.table_cache import cached

SECTIONS = [b"abc", b"", b"0123456789"]


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Loads a table through the cache, and says whether it had to be built."""
    monkeypatch.setenv("WORDSPAN_CACHE_DIR", str(tmp_path / "cache"))

    def load(source=b"source"):
        builds = []
        sections = cached("table", [source], lambda: builds.append(1) or SECTIONS)
        assert list(map(bytes, sections)) == SECTIONS
        return bool(builds)

    return load


def test_a_table_is_built_once_for_each_content(load):
    assert [load(), load(), load(b"other"), load()] == [True, False, True, False]


def test_any_damage_means_a_rebuild(load, tmp_path):
    load()
    [path] = (tmp_path / "cache").iterdir()
    good = path.read_bytes()
    for at in range(len(good)):
        for damaged in (good[:at], good[:at] + bytes([good[at] ^ 1]) + good[at + 1 :]):
            path.write_bytes(damaged)
            assert load()
            assert path.read_bytes() == good


def test_an_unusable_folder_only_costs_time(load, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way")
    assert [load(), load()] == [True, True]
