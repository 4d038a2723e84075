"""The word starts from bit masks, against the automaton of the same pattern."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import texts
from wordspan.columns.strings import Texts
from wordspan.kernels import native
from wordspan.patterns.compiled import compiled_pattern
from wordspan.tokenizers.subword.pretokenizers.known_patterns import (
    GPT2_PATTERN,
    KNOWN_PATTERNS,
    splitter_for,
)
from wordspan.tokenizers.subword.pretokenizers.pattern_dialects import translated

KNOWN = [(source, engine) for engine, sources in KNOWN_PATTERNS.items() for source in sources]
PARTS = [
    *"aAsStl1'/.\n\r\t  \x0b\x1c\x00",
    *("'s", "'LL", "'ve", "'ſ", "word", " Word", "CAPS", "12345", "    ", "\r\n", " \n ", "!\n/"),
]
WIDE_PARTS = [*"é我ǅʰ\u0301\u00a0\u0085\u3000²٣😀"]
rows = st.one_of(
    st.lists(st.sampled_from(PARTS), max_size=120).map("".join),
    st.lists(st.sampled_from(PARTS + WIDE_PARTS), max_size=60).map("".join),
    texts(),
)


@pytest.mark.parametrize("backend", native.available(), indirect=True)
@given(st.lists(rows, max_size=4))
def test_masks_give_the_automatons_words(backend, rows):
    column = Texts.pack(rows)
    for known in KNOWN:
        pattern = translated(*known)
        found, wanted = (
            column.scan(splitter_for(pattern)),
            column.scan(compiled_pattern(pattern).kernel()),
        )
        assert [part.tolist() for part in found[:3]] == [part.tolist() for part in wanted[:3]]


def test_a_pattern_is_known_by_its_meaning():
    respelt = GPT2_PATTERN.replace(r"[^\s\p{L}\p{N}]", r"[^\p{N}\p{L}\s]").replace("'", r"\x27")
    assert splitter_for(translated(respelt, "oniguruma"))
    assert not splitter_for(translated(GPT2_PATTERN.replace("'d", "'x"), "oniguruma"))
    assert not splitter_for(translated(GPT2_PATTERN.replace(r"\p{N}+", r"\p{Nd}+"), "tiktoken"))
