"""Work on threads keeps its order, in results and in errors."""

import threading

import pytest

from wordspan.core.executor import ordered_map


@pytest.mark.parametrize("threads", [1, 2, 8])
@pytest.mark.parametrize("count", [0, 1, 3, 100])
def test_results_are_in_order(count, threads):
    assert list(ordered_map(str, range(count), threads)) == list(map(str, range(count)))


def test_the_first_item_at_fault_raises_though_a_later_one_failed_sooner():
    later_failed, begun = threading.Event(), []

    def fail(number):
        begun.append(number)
        if number == 1:
            assert later_failed.wait(60)
        if number:
            later_failed.set()
            raise IndexError(number)

    with pytest.raises(IndexError, match="1"):
        list(ordered_map(fail, range(50), 2))
    assert len(begun) <= 6
