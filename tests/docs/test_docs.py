"""Every example in the manual and in the docstrings runs, and gives what it shows."""

import doctest
import importlib
import re

import pytest

import wordspan as ws
from pages import FLAGS, check_page
from support import ROOT, python

CLUSTER_PAGES = ("ray.md", "spark.md")  # the tests of those engines run them
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
HEAVY_IMPORT = r"^>>> (import|from) (bm25s|datasets|transformers|mindspore|sklearn|torch)\b"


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


@pytest.mark.parametrize("name", [*ws._PUBLIC, "tokenizers.named_rules", "testing"])
def test_docstrings(name, here):
    module = importlib.import_module(f"wordspan.{name}")
    assert doctest.testmod(module, extraglobs={"ws": ws}, optionflags=FLAGS).failed == 0


def test_the_demo():
    assert "['面条', '很', '好吃'" in python(ROOT / "docs" / "demo.py").stdout


def test_the_reference_is_current():
    made = python(ROOT / "tools" / "reference.py").stdout
    assert made == (ROOT / "docs" / "reference.md").read_text()
