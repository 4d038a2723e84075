"""A model, compiled into the tables of a ``ws_linear``, which ``kernels/linear.h`` describes."""

from __future__ import annotations

import sys
from array import array
from functools import cache
from itertools import chain, pairwise

from wordspan.automata.classes import members
from wordspan.core.cache import Section
from wordspan.core.charsets import CODE_POINTS, two_level
from wordspan.kernels import native
from wordspan.tokenizers.segmenting import characters, guards
from wordspan.tokenizers.segmenting.characters import Alphabet
from wordspan.tokenizers.segmenting.features import SHAPES, dictionary_words, shape_name
from wordspan.tokenizers.segmenting.model import LANES, LONGEST, Weights

_UNKNOWN = 1  # the unit of a character that no feature has; 0 fills up a short key
_ZEROS = bytes(LANES)


def build_tables(weights: Weights) -> list[Section]:
    alphabet = Alphabet(weights.scripts, weights.folds)
    words = dictionary_words(weights.dictionary, alphabet)
    known = dict.fromkeys("".join(chain(weights.grams, words)))
    units = {character: unit for unit, character in enumerate(known, _UNKNOWN + 1)}

    def total(gram: str) -> array[int]:
        """An n-gram's own weights, and those that it has as a word of the dictionary."""
        own = array("b", weights.grams.get(gram, _ZEROS))
        if gram not in words:
            return array("h", own)
        shared = (array("b", weights.shared.get(name, _ZEROS)) for name in words[gram])
        return array("h", map(sum, zip(own, *shared, strict=True)))

    vectors = [array("h", [0] * LANES)] * (_UNKNOWN + 1) + [*map(total, known)]
    longer = [gram for gram in dict.fromkeys(chain(weights.grams, words)) if len(gram) > 1]
    # Most words have no weights of their own, and share a vector with the rest of their classes.
    numbers, by_source = array("I"), dict[object, int]()
    for gram in longer:
        source = gram if gram in weights.grams else words[gram]
        if source not in by_source:
            by_source[source] = len(vectors)
            vectors.append(total(gram))
        numbers.append(by_source[source])
    shapes = b"".join(weights.shared.get(shape_name(n), _ZEROS) for n in range(SHAPES))
    return [
        *_character_tables(alphabet, units),
        native.gram_table(_keys(longer, units), numbers),
        b"".join(vectors),
        array("h", array("b", shapes)).tobytes(),
    ]


def _keys(grams: list[str], units: dict[str, int]) -> memoryview:
    table = {ord(character): unit for character, unit in units.items()}
    spelt = "".join([gram.translate(table).ljust(LONGEST, "\0") for gram in grams])
    return memoryview(spelt.encode(f"utf-16-{sys.byteorder[0]}e", "surrogatepass")).cast("Q")


@cache
def _class_edges() -> frozenset[int]:
    ranges = chain.from_iterable(map(members, characters.CLASSES + guards.CLASSES))
    return frozenset(chain([0, CODE_POINTS], *ranges))


def _character_tables(alphabet: Alphabet, units: dict[str, int]) -> list[Section]:
    """The definition is asked about one character of each range that no class divides."""
    unit_of, kind_of = array("H"), array("H")
    classes: dict[guards.Traits, int] = {}
    for start, end in pairwise(sorted(_class_edges().union(alphabet.edges))):
        number = classes.setdefault(guards.traits_of(chr(start), alphabet), len(classes))
        kind_of += array("H", [number << 3 | alphabet.type_of(chr(start))]) * (end - start)
        unit = units.get(alphabet.stand_in(chr(start)) or "", _UNKNOWN)
        unit_of += array("H", [unit]) * (end - start)
    for character in chain(units, alphabet.folds):
        unit_of[ord(character)] = units.get(alphabet.fold(character), _UNKNOWN)
    return [*two_level(unit_of), *two_level(kind_of), guards.machine(list(classes)).tobytes()]
