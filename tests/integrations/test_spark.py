"""Spark, for real. The checks are in ``on_spark.py``, and share one session."""

import runpy
from pathlib import Path

import pytest

run_isolated = runpy.run_path(Path(__file__).with_name("isolation.py"))["run_isolated"]


@pytest.mark.heavy
def test_map_columns_and_the_page(tmp_path):
    run_isolated("on_spark.py", folder=tmp_path, seconds=400)
