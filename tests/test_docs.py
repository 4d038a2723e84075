"""Every example in the manual and in the docstrings runs, and gives what it shows."""

import doctest
import importlib
import os
import re
import shutil
import subprocess
import sys

import pytest

import wordspan as ws
from support import ROOT, SAMPLES, python

CLUSTER_PAGES = ("ray.md", "spark.md")  # the tests of those engines run them
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
HEAVY_IMPORT = r"^>>> (import|from) (bm25s|datasets|duckdb|mindspore|sklearn|torch)\b"
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def check_page(page, folder):
    """Runs in ``folder``, which must be the current one."""
    shutil.copytree(SAMPLES, folder / "corpora")
    assert all(block.startswith(">>>") for block in blocks(page, "python"))
    source = "\n".join(blocks(page, "python"))
    test = doctest.DocTestParser().get_doctest(source, {"ws": ws}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=FLAGS).run(test).failed == 0

    path = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]
    sessions = "".join(blocks(page, "console"))
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", sessions, re.M):
        done = subprocess.run(
            ["bash", "-c", f"{{ {command}; }} 2>&1"],
            env={**os.environ, "PATH": path, "COLUMNS": "80"},
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        assert doctest.OutputChecker().check_output(shown, done.stdout, FLAGS), done.stdout


def as_case(page):
    marks = []
    if re.search(HEAVY_IMPORT, page.read_text(), re.M):
        theirs = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::UserWarning")
        marks = [pytest.mark.heavy, theirs]
    return pytest.param(page, id=page.name, marks=marks)


@pytest.mark.parametrize("page", [as_case(p) for p in PAGES if p.name not in CLUSTER_PAGES])
def test_pages(page, here):
    check_page(page, here)
    for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("name", [*ws._PUBLIC, "tokenizers.presets"])
def test_docstrings(name, here):
    module = importlib.import_module(f"wordspan.{name}")
    assert doctest.testmod(module, extraglobs={"ws": ws}, optionflags=FLAGS).failed == 0


def test_the_demo():
    assert "['面条', '很', '好吃'" in python(ROOT / "docs" / "demo.py").stdout


def test_the_reference_is_current():
    made = python(ROOT / "tools" / "reference.py").stdout
    assert made == (ROOT / "docs" / "reference.md").read_text()
