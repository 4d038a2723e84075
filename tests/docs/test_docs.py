"""Every example in the manual runs, and gives what it shows."""

import re

import pytest

from pages import check_example, examples
from support import ROOT, python

CLUSTER_PAGES = ("ray.md", "spark.md")  # the tests of those engines run them
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
# Large libraries, and models on the hub.
HEAVY = re.compile(
    r"^(import|from) (bm25s|datasets|mindspore|sklearn|torch|transformers)\b"
    r"|(openai-community|google-bert|HuggingFaceTB)/",
    re.M,
)


def cases():
    for page in (page for page in PAGES if page.name not in CLUSTER_PAGES):
        for number, (language, text) in enumerate(examples(page), 1):
            marks = [pytest.mark.heavy, pytest.mark.filterwarnings("ignore")]
            marks *= bool(HEAVY.search(text))
            yield pytest.param(language, text, id=f"{page.name}-{number}", marks=marks)


@pytest.mark.parametrize(("language", "text"), list(cases()))
def test_examples(language, text):
    check_example(language, text)


def test_links():
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page, target)


def test_the_demo():
    assert "['面条', '很', '好吃'" in python(ROOT / "docs" / "demo.py").stdout


def test_the_reference_is_current():
    made = python(ROOT / "tools" / "reference.py").stdout
    assert made == (ROOT / "docs" / "reference.md").read_text()
