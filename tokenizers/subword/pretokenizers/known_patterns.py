"""The patterns of most language models, whose words a kernel finds from bit masks.

A pattern is recognized by its translation, in which every class is a set of code points. So it may
be spelt in other ways, and a class that an engine reads differently is not mistaken for it.
"""

import json
from array import array
from functools import lru_cache
from typing import NamedTuple

from wordspan.columns.code_points import CODE_POINTS, two_level
from wordspan.core.table_cache import cached
from wordspan.kernels import native
from wordspan.tokenizers.subword.pretokenizers.engine_classes import Engine, engine_class
from wordspan.tokenizers.subword.pretokenizers.pattern_dialects import NAMED_PATTERNS, translated


class _Rules(NamedTuple):
    """As ``ws_word_rules`` in kernels/words/word_starts.h."""

    family: int
    most_digits: int = 3
    keeps_last_run: bool = False


_GPT2, _CL100K, _O200K = range(3)
_LETTER, _NUMBER, _SPACE, _UPPER, _LOWER = 1, 2, 4, 8, 16
_TRAITS = {
    "Lu": _LETTER | _UPPER,
    "Lt": _LETTER | _UPPER,
    "Ll": _LETTER | _LOWER,
    "Lm": _LETTER | _UPPER | _LOWER,
    "Lo": _LETTER | _UPPER | _LOWER,
    "M": _UPPER | _LOWER,
    "N": _NUMBER,
    r"\s": _SPACE,
}

GPT2_PATTERN = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
_LLAMA3_PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
_IN_BOTH_ENGINES = {
    GPT2_PATTERN: _Rules(_GPT2),
    _LLAMA3_PATTERN: _Rules(_CL100K),
    _LLAMA3_PATTERN.replace("{1,3}", ""): _Rules(_CL100K, most_digits=1),  # Qwen's
    NAMED_PATTERNS["o200k"]: _Rules(_O200K),
}
KNOWN_PATTERNS: dict[Engine, dict[str, _Rules]] = {
    "oniguruma": _IN_BOTH_ENGINES,
    "tiktoken": {
        **_IN_BOTH_ENGINES,
        NAMED_PATTERNS["gpt2"]: _Rules(_GPT2),
        NAMED_PATTERNS["cl100k"]: _Rules(_CL100K, keeps_last_run=True),
    },
}


@lru_cache(maxsize=64)
def splitter_for(pattern: str) -> "native.WordSplitter | None":
    """The kernel for a translated pattern, if it is a known one. Its matches leave no gaps."""
    if r"|\x20?" not in pattern:  # they all have this, and most others need not be compared
        return None
    if not (tables := cached("words", [pattern.encode()], lambda: _tables(pattern))):
        return None
    return native.WordSplitter(tables[0], tables[1], *json.loads(bytes(tables[2])))


def _tables(pattern: str) -> list[bytes]:
    for engine, known in KNOWN_PATTERNS.items():
        for source, rules in known.items():
            if translated(source, engine) == pattern:
                traits = array("H", bytes(2 * CODE_POINTS))
                for name, bits in _TRAITS.items():
                    for start, end in engine_class(engine, name):
                        traits[start:end] = array("H", [bits]) * (end - start)
                return [*two_level(traits), json.dumps(rules).encode()]
    return []
