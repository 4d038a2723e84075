"""Each fuzz target on its seeds, with no fuzzer, so that the targets keep up with the package."""

import pytest

from fuzz.harness import all_targets


@pytest.mark.heavy
@pytest.mark.parametrize("name", all_targets())
def test_a_target_passes_on_its_seeds(here, name):
    target = all_targets()[name]
    for seed in target.seeds:
        target.run(seed)
