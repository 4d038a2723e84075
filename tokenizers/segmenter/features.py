"""The features whose weights are shared: shapes of three characters, and classes of words."""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from functools import cache

from wordspan.tokenizers.lexicon.installed_jieba import read_file
from wordspan.tokenizers.segmenter.character_types import CharacterTable
from wordspan.tokenizers.segmenter.model import JIEBA, LANES, LONGEST, Weights

SHAPES = 4 * 8**3  # as in kernels/segmenter/linear.h
ZEROS = bytes(LANES)
Classes = tuple[str, str]


def shape_name(number: int) -> str:
    return f"3 shape {number}"


def shape_of(three: str, alphabet: CharacterTable) -> int:
    """Their types, and whether the last repeats either of the others."""
    first, second, third = map(alphabet.type_of, three)
    return (
        first << 8 | second << 5 | third << 2 | (three[2] == three[1]) << 1 | (three[2] == three[0])
    )


def weights_of(gram: str, classes: Iterable[str], weights: Weights) -> bytes:
    """An n-gram's own weights plus those that it has as a word of the dictionary, within int8."""
    own = weights.grams.get(gram, ZEROS)
    if not (shared := [array("b", weights.shared.get(name, ZEROS)) for name in classes]):
        return own
    sums = list(map(sum, zip(array("b", own), *shared, strict=True)))
    return array("b", [-128 if n < -128 else 127 if n > 127 else n for n in sums]).tobytes()


@cache
def _classes(length: int, magnitude: int, tag: str) -> Classes:
    band = (magnitude > 3) + (magnitude > 8)
    return f"{length} frequency {min(magnitude, 16)}", f"{length} tag {tag} {band}"


def dictionary_words(dictionary: str, alphabet: CharacterTable) -> dict[str, Classes]:
    """The folded words that are short enough to count, the commonest first, with their classes."""
    fields = (read_file("dict.txt").decode() if dictionary == JIEBA else dictionary).split()
    spelt = " ".join(fields[::3])
    folds = {ord(character): alphabet.fold(character) for character in set(spelt)}
    words, counts, tags = spelt.translate(folds).split(" "), [*map(int, fields[1::3])], fields[2::3]
    found: dict[str, Classes] = {}
    for n in sorted(range(len(counts)), key=counts.__getitem__, reverse=True):
        if len(word := words[n]) <= LONGEST and word not in found:
            found[word] = _classes(len(word), counts[n].bit_length(), tags[n])
    return found
