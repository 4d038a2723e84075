"""What earlier releases stored still opens. Never regenerate a sample: add a new one."""

import pickle

import pytest

import wordspan as ws
from support import ROOT

STORED = ROOT / "tests" / "stored"


def test_pickles_of_version_1():
    """The sample holds (transform, arguments, result) for every class."""
    samples = pickle.loads((STORED / "transforms-1.pickle").read_bytes())
    assert len(samples) > 8
    for transform, arguments, result in samples:
        assert transform(*arguments) == result, transform


def test_a_pickle_from_a_later_release_is_refused():
    restore, (version, *rest) = ws.SimpleSpaceSplit().__reduce_ex__(5)
    with pytest.raises(ws.DataError, match="Upgrade wordspan"):
        restore(version + 1, *rest)
