import os
import sys
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import wordspan as ws
from wordspan.core import engine, limits
from wordspan.core.backend import use_backend
from wordspan.kernels import available

_relaxed = {"deadline": None, "suppress_health_check": list(HealthCheck), "database": None}
settings.register_profile("quick", max_examples=60, derandomize=True, **_relaxed)
settings.register_profile("brief", max_examples=20, derandomize=True, **_relaxed)
settings.register_profile("thorough", max_examples=3000, **_relaxed)
settings.register_profile("fuzz", max_examples=int(os.environ.get("EXAMPLES", 20_000)), **_relaxed)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

# Short test texts must reach the kernels too.
limits.CHARACTERS_BEFORE_TABLES = 0
# A column path that falls back to rows against its plan fails the test.
engine.STRICT = True

_cache = pytest.StashKey[tempfile.TemporaryDirectory]()


def pytest_addoption(parser):
    parser.addoption("--every-row", action="store_true", help="try models on the whole corpora")


def pytest_configure(config):
    """Tables are built afresh for each run, in a folder that its workers share."""
    config.addinivalue_line("markers", "posix: needs fork, signals, links or the like")
    config.addinivalue_line("markers", "windows: runs only there; see make test-windows")
    if not hasattr(config, "workerinput"):
        config.stash[_cache] = tempfile.TemporaryDirectory(prefix="wordspan-tests-")
        os.environ["WORDSPAN_CACHE_DIR"] = config.stash[_cache].name
        config.add_cleanup(config.stash[_cache].cleanup)


def pytest_collection_modifyitems(config, items):
    """Tests for another system are deselected, since a skip fails the run in CI."""
    other = "posix" if sys.platform == "win32" else "windows"
    config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker(other)])
    items[:] = [item for item in items if not item.get_closest_marker(other)]


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("WORDSPAN_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"no test may skip here: {report.longrepr}"
    return report


@pytest.fixture(params=available())
def backend(request):
    """Runs a test on each backend. Make transforms inside the test: they keep their path."""
    before = ws.backend()
    yield use_backend(request.param)
    use_backend(before)


@pytest.fixture
def here(tmp_path, monkeypatch) -> Path:
    monkeypatch.chdir(tmp_path)
    return tmp_path
