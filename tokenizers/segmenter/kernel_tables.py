"""A model, compiled into the tables of a ``ws_linear``, which ``linear.h`` describes."""

from __future__ import annotations

import sys
from array import array
from functools import cache
from itertools import chain, pairwise

from wordspan.columns.code_points import CODE_POINTS, two_level
from wordspan.core.table_cache import Section
from wordspan.kernels import native
from wordspan.patterns.classes import members
from wordspan.tokenizers.segmenter import character_types, guards
from wordspan.tokenizers.segmenter.character_types import CharacterTable
from wordspan.tokenizers.segmenter.features import (
    SHAPES,
    ZEROS,
    dictionary_words,
    shape_name,
    weights_of,
)
from wordspan.tokenizers.segmenter.model import LONGEST, Weights

_UNKNOWN = 1  # the unit of a character that no feature has; 0 fills up a short key


def build_tables(weights: Weights) -> list[Section]:
    alphabet = CharacterTable(weights.scripts, weights.folds)
    words = dictionary_words(weights.dictionary, alphabet)
    known = dict.fromkeys("".join(chain(weights.grams, words)))
    units = {character: unit for unit, character in enumerate(known, _UNKNOWN + 1)}

    # Most words have no weights of their own, and so the same as the rest of their classes.
    of_classes = cache(lambda classes: weights_of("", classes, weights))

    def total(gram: str) -> bytes:
        classes = words.get(gram, ())
        return weights_of(gram, classes, weights) if gram in weights.grams else of_classes(classes)

    longer = [gram for gram in chain(weights.grams, words) if len(gram) > 1]
    # The kernel looks for a longer n-gram only where its first bigram says that it may follow.
    longer = list(dict.fromkeys(chain(longer, [gram[:2] for gram in longer])))
    return [
        *_character_tables(alphabet, units),
        ZEROS * (_UNKNOWN + 1) + b"".join(map(total, known)),
        b"".join(weights.shared.get(shape_name(number), ZEROS) for number in range(SHAPES)),
        *native.gram_table(_keys(longer, units), b"".join(map(total, longer))),
    ]


def _keys(grams: list[str], units: dict[str, int]) -> memoryview:
    table = {ord(character): unit for character, unit in units.items()}
    spelt = "".join([gram.translate(table).ljust(LONGEST, "\0") for gram in grams])
    return memoryview(spelt.encode(f"utf-16-{sys.byteorder[0]}e", "surrogatepass")).cast("Q")


@cache
def _class_edges() -> frozenset[int]:
    ranges = chain.from_iterable(map(members, character_types.CLASSES + guards.CLASSES))
    return frozenset(chain([0, CODE_POINTS], *ranges))


def _character_tables(alphabet: CharacterTable, units: dict[str, int]) -> list[Section]:
    """The reference is asked about one character of each range that no class divides."""
    table, classes = array("I"), dict[guards.Traits, int]()
    for start, end in pairwise(sorted(_class_edges().union(alphabet.edges))):
        number = classes.setdefault(guards.traits_of(chr(start), alphabet), len(classes))
        unit = units.get(alphabet.stand_in(chr(start)) or "", _UNKNOWN)
        table += array("I", [number << 19 | alphabet.type_of(chr(start)) << 16 | unit]) * (
            end - start
        )
    for character in chain(units, alphabet.folds):
        unit = units.get(alphabet.fold(character), _UNKNOWN)
        table[ord(character)] = table[ord(character)] >> 16 << 16 | unit
    return [*two_level(table), guards.machine(list(classes)).tobytes()]
