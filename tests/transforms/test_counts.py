"""The order of counted tokens, and their table."""

from collections import Counter

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wordspan as ws
from wordspan.transforms.vocab.counts import Counts

STEMS = st.sampled_from(["", "abcdef", "abcdefg", "好" * 5, "\0" * 7, "x" * 21])
TOKENS = st.builds(str.__add__, STEMS, st.text("\0ab\x7f好😀", max_size=4))


def by_definition(counts):
    return sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))


@given(st.dictionaries(TOKENS, st.sampled_from([1, 1, 1, 2, 255, 256, 2**40]), max_size=99))
def test_the_kernel_ranks_as_python_sorts(counts):
    assert list(Counts.of_mapping(counts).as_dict().items()) == by_definition(counts)


def test_many_tokens_with_long_common_beginnings():
    counts = {"a" * (n % 500) + str(n * 7919 % 10007): 1 + n % 3 for n in range(10_000)}
    assert list(Counts.of_mapping(counts).as_dict().items()) == by_definition(counts)


@pytest.mark.parametrize("container", [list, pa.array, pd.Series])
def test_the_table_has_the_dicts_order(container):
    texts = ["b a b é", None, "c b a"] * 100
    table = ws.count_tokens(container(texts), ws.simple_space_split, as_table=True)
    assert table.schema == pa.schema({"token": pa.string(), "count": pa.int64()})
    expected = by_definition(Counter(" ".join(filter(None, texts)).split()))
    assert list(zip(*table.to_pydict().values(), strict=True)) == expected


def test_nothing_to_count_is_an_empty_table():
    assert ws.count_tokens([], as_table=True).to_pydict() == {"token": [], "count": []}


def test_a_lone_surrogate_fits_a_dict_but_no_table():
    assert list(ws.count_tokens([["\ud800", "b", "a", "b"]])) == ["b", "a", "\ud800"]
    with pytest.raises(ws.DataError, match=r"ud800.*as_table=False"):
        ws.count_tokens([["\ud800"]], as_table=True)


def test_a_frequent_special_token_takes_no_place_of_the_top():
    vocab = ws.Vocab.from_column(
        [["?", "?", "?", "b", "b", "a", "c"]], top_k=2, special_tokens=["?"]
    )
    assert vocab.tokens == ["?", "b", "a"]
