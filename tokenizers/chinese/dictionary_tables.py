"""Dictionaries and jieba's hidden Markov models, compiled into the kernels' tables."""

import math
from array import array
from collections.abc import Iterable
from functools import cache, lru_cache
from operator import itemgetter
from typing import NamedTuple

from wordspan.core.errors import OptionError
from wordspan.core.table_cache import Section, cached
from wordspan.kernels import native
from wordspan.tokenizers.lexicon.entries import MainDictionary
from wordspan.tokenizers.lexicon.installed_jieba import read_file, read_model
from wordspan.tokenizers.lexicon.tagset import TAGS

_HAN = range(0x4E00, 0x9FD6)
_NEVER = -3.14e100  # jieba's log probability for what its model has not seen
_PLACES = "BEMS"
# Tag 0 means "none", which reads as "x". A word that is given "x" gets a number of its own.
FIRST_TAGS = [*TAGS, "x"]


class Compiled(NamedTuple):
    buffer: memoryview
    total: int
    tags: list[str]
    warning: str


def lexicon_full() -> OptionError:
    return OptionError("the dictionary has too many words; keep it under about 3 million.")


@lru_cache(maxsize=8)
def compiled_dictionary(dictionary: MainDictionary | None) -> Compiled:
    text = dictionary.text.encode(errors="surrogatepass") if dictionary else read_file("dict.txt")
    buffer, facts = cached(
        "dictionary", [text], lambda: _build_lexicon(dictionary or MainDictionary(text.decode()))
    )
    total, tags, warning = bytes(facts).decode().split("\n", 2)
    return Compiled(buffer, int(total), tags.split(), warning)


def _build_lexicon(dictionary: MainDictionary) -> list[Section]:
    entries, warning = dictionary.parse()
    words = {entry[0]: entry for entry in entries}
    tags = FIRST_TAGS + sorted({tag for _, _, tag in entries if tag}.difference(TAGS))
    numbers = {tag: number for number, tag in enumerate(tags)}
    lexicon = native.Lexicon()
    try:
        lexicon.reserve(len(words), min(sum(map(len, words)) // 2, 2**22))
        # Frequent words go first: they get the slots that are probed first, and share cache lines.
        for word, frequency, tag in sorted(words.values(), key=itemgetter(1), reverse=True):
            lexicon.add(word, frequency, numbers[tag] if tag else 0)
    except OverflowError:
        raise lexicon_full() from None
    total = sum(frequency for _, frequency, _ in entries)  # jieba counts a repeated word twice
    return [lexicon.buffer, f"{total}\n{' '.join(tags)}\n{warning}".encode(errors="replace")]


@cache
def hmm_table() -> memoryview:
    """A ``ws_hmm``, as ``chinese.h`` describes it."""
    names = [f"finalseg/prob_{part}.py" for part in ("start", "trans", "emit")]

    def build() -> list[Section]:
        start, transition, emission = map(read_model, names)
        table = array("d", (start[place] for place in _PLACES))
        table.extend(transition[a].get(b, _NEVER) for a in _PLACES for b in _PLACES)
        table.extend(emission[place].get(chr(han), _NEVER) for han in _HAN for place in _PLACES)
        return [table.tobytes()]

    return cached("hmm", map(read_file, names), build)[0]


@cache
def tagger_table() -> memoryview:
    """A ``ws_tagger``, as ``chinese.h`` describes it."""
    parts = ("prob_start", "prob_trans", "prob_emit", "char_state_tab")
    names = [f"posseg/{part}.py" for part in parts]
    return cached("tagger", map(read_file, names), lambda: [_build_tagger(names)])[0]


def _build_tagger(names: list[str]) -> bytes:
    start, transition, emission, allowed = map(read_model, names)
    states = sorted(transition)
    bits = {state: 1 << number for number, state in enumerate(states)}

    def as_set(some: Iterable[tuple[str, str]]) -> "array[int]":
        mask = sum(bits[state] for state in set(some))
        return array("Q", (mask >> shift & 2**64 - 1 for shift in range(0, 256, 64)))

    emitting: dict[str, list[tuple[str, str]]] = {}
    for state in states:
        for character in emission[state]:
            emitting.setdefault(character, []).append(state)
    characters, emissions, every_state = array("Q"), array("d"), as_set(states)
    for han in map(chr, _HAN):
        characters += as_set(allowed[han]) if han in allowed else every_state
        characters += as_set(emitting.get(han, ())) + array("Q", [len(emissions)])
        emissions.extend(emission[state][han] for state in emitting.get(han, ()))
    return b"".join(
        [
            array("d", (start[state] for state in states)),
            array("d", (transition[a].get(b, -math.inf) for a in states for b in states)),
            *(as_set(transition[state]) for state in states),
            bytes(_PLACES.index(place) for place, _ in states),
            bytes(TAGS.index(tag) for _, tag in states),
            characters,
            emissions,
        ]
    )
