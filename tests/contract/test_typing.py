"""What a user's type checker sees."""

import re

import pytest

from support import ROOT, python

PROGRAM = """
import numpy as np
import polars as pl
import wordspan as ws

reveal_type(ws.JiebaTokenizer()("a"))
reveal_type(ws.simple_space_split("a"))
reveal_type(ws.BasicTokenizer().batch(["a"]))
reveal_type(ws.JiebaTokenizer().batch(["a", None]))
reveal_type(ws.JiebaTokenizer().batch(pl.Series(["a"])))
reveal_type(ws.Lowercase().batch(np.empty(1, np.str_)))
reveal_type(ws.Compose([len]).batch(["a"]))
reveal_type(ws.JiebaTokenizer().with_offsets()("a"))
ws.JiebaTokenizer(mode="fast")
"""


@pytest.mark.heavy
def test_results_and_choices_are_typed(here):
    (here / "program.py").write_text(PROGRAM)
    options = ["--follow-imports=silent", "--ignore-missing-imports"]
    report = python(
        "-m", "mypy", *options, "program.py", env={"MYPYPATH": str(ROOT / "src")}
    ).stdout
    revealed = re.findall(r'Revealed type is "(.*)"', report.replace("builtins.", ""))
    assert [re.sub(r"(ndarray).*", r"\1", name) for name in revealed] == [
        "list[str]",
        "list[str]",
        "list[list[str]]",
        "list[list[str] | None]",
        "polars.series.series.Series",
        "numpy.ndarray",
        "list[Any]",
        "tuple[Any, ...]",
    ]
    assert re.findall(r'error: Argument "(\w+)"', report) == ["mode"]
