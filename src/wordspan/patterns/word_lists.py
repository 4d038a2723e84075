"""Finds the words of several lists in a text, by a trie.

At each place the first list with a word there wins, and in it the longest word. The reference is an
alternation for ``regex``, which takes long to compile, and so is made only when it is asked for.
"""

from array import array
from collections.abc import Sequence
from functools import cache

import regex

from wordspan.columns.code_points import CODE_POINTS, bitmap, two_level
from wordspan.core.table_cache import Section, cached
from wordspan.kernels import native
from wordspan.patterns.classes import cased_characters, members
from wordspan.patterns.presets import SPACED_LETTER

_UNFOLDED = "iI\u0130\u0131"  # kernels/chinese/finder.c says why


def as_pattern(words: Sequence[str], ignore_case: bool, whole_words: bool) -> str:
    edge = f"(?!(?<={SPACED_LETTER}){SPACED_LETTER})" if whole_words else ""
    options = "|".join(map(regex.escape, sorted(words, key=len, reverse=True))) or "(?!)"
    return f"{edge}(?{'i' * ignore_case}:{options}){edge}"


def word_finder(
    lists: Sequence[Sequence[str]], ignore_case: bool, whole_words: bool
) -> "native.WordFinder":
    """Its labels are the numbers of the lists."""
    folding: list[memoryview] = []
    if ignore_case:
        pairs, *folding = cached("case", [regex.__version__.encode()], _folding_tables)
        forms = bytes(pairs).decode()
        table = str.maketrans(forms[::2], forms[1::2])
        lists = [[word.translate(table) for word in words] for words in lists]
    return native.WordFinder(lists, _joining() if whole_words else None, folding)


@cache
def _joining() -> bytes:
    sources = [regex.__version__.encode(), SPACED_LETTER.encode()]
    return bytes(cached("letters", sources, lambda: [bitmap(members(SPACED_LETTER))])[0])


def _folding_tables() -> list[Section]:
    """Each letter beside its folded form, and the same as the kernel's table."""
    letters = cased_characters()
    # Simple case folding sorts all other letters into classes, and ``regex`` is asked for them.
    forms: dict[str, str] = {}
    for letter in letters:
        if letter not in forms and letter not in _UNFOLDED:
            alike = regex.findall("(?i)" + regex.escape(letter), letters)
            forms |= dict.fromkeys(alike, letter)
    places = array("H", bytes(2 * CODE_POINTS))
    for place, letter in enumerate(forms, 1):
        places[ord(letter)] = place
    pairs = "".join(map("".join, forms.items())).encode()
    return [pairs, *two_level(places), array("I", [0, *map(ord, forms.values())]).tobytes()]
