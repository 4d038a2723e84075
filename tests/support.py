"""Paths and helpers that several test files use."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "corpora"


def shared(name):
    """The path of a file in the shared material beside the checkout; skips if it is absent."""
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"../shared/{name} is not present")
    return path
