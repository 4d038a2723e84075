"""Snowball's stemmers, through PyStemmer."""

from __future__ import annotations

import threading
from dataclasses import dataclass

from wordspan.columns.lists import Column
from wordspan.columns.strings import Coded, SeenTokens, Strings, Texts
from wordspan.core.base_transform import Transform
from wordspan.core.errors import MissingExtraError, check_choice
from wordspan.core.forking import cached_property
from wordspan.core.imports import import_extra
from wordspan.core.plan import Plan, Request, innermost, kernel
from wordspan.core.rows import Cell
from wordspan.transforms.text.plans import each_text

# Past either limit the stems are forgotten, so that endless text cannot fill the memory.
_REMEMBERED_STEMS, _REMEMBERED_BYTES = 2**18, 2**22


# Snowball changes its algorithms between major versions, and a stored pipeline must keep its stems.
_MAJOR_VERSION = "3"
# Snowball knows only the straight apostrophe.
_APOSTROPHES = str.maketrans(dict.fromkeys("’‘‛ʼ＇", "'"))


class _Stemmer:
    def __init__(self, language: str) -> None:
        library = import_extra("Stemmer", "stem", "Stem")
        if (version := library.version()).partition(".")[0] != _MAJOR_VERSION:
            raise MissingExtraError(
                f"Stem needs PyStemmer {_MAJOR_VERSION}, and {version} is installed, which gives "
                f'other stems. Run pip install "PyStemmer=={_MAJOR_VERSION}.*".'
            )
        self._stem_words = library.Stemmer(language, 0).stemWords  # its cache only slows it

    def stems(self, words: list[str]) -> list[str]:
        straight = [word if word.isascii() else word.translate(_APOSTROPHES) for word in words]
        stems: list[str] = self._stem_words(straight)
        return stems


class _OwnStemmers(threading.local):
    """A stemmer keeps its word inside itself, so threads may not share one."""

    def __init__(self) -> None:
        self._made: dict[str, _Stemmer] = {}

    def of(self, language: str) -> _Stemmer:
        if language not in self._made:
            self._made[language] = _Stemmer(language)
        return self._made[language]


_STEMMERS = _OwnStemmers()


class _Memory:
    """The stems of earlier chunks, which hold most of the next chunk's words."""

    def __init__(self) -> None:
        self._seen = SeenTokens()
        self._stems: Strings = Texts.pack([])

    def stems_of(self, tokens: Strings, stemmer: _Stemmer) -> Coded:
        numbers, new = self._seen.add(tokens)
        if new:
            self._stems = self._stems.followed_by(stemmer.stems(new))
        return Coded(self._stems, numbers)

    def is_full(self) -> bool:
        return len(self._stems) > _REMEMBERED_STEMS or len(self._stems.data) > _REMEMBERED_BYTES


@dataclass(frozen=True)
class Stem(Transform):
    """Replace each token by its Snowball stem. It needs ``pip install ".[stem]"``.

    The stemmers expect single words in lower case. A token keeps its span and its tag.

    Args:
        language: A name from ``Stemmer.algorithms()``, such as ``"english"``, or its ISO code.

    Returns:
        A transform of a token, or of each token in any depth of lists.

    Example:
        >>> import wordspan as ws
        >>> ws.Compose([ws.SimpleSpaceSplit(), ws.Stem("english")]).with_offsets()("rising tides")
        (['rise', 'tide'], [0, 7], [6, 12])
    """

    language: str

    def __post_init__(self) -> None:
        try:
            _STEMMERS.of(self.language)
        except (KeyError, TypeError, ValueError, AttributeError):
            check_choice(
                "language", self.language, import_extra("Stemmer", "stem", "Stem").algorithms()
            )
            raise

    def apply(self, tokens: Cell) -> Cell:
        return each_text(self.__stem, tokens, self)

    __wordspan_respell__ = apply

    def __stem(self, token: str) -> str:
        try:
            return _STEMMERS.of(self.language).stems([token])[0]
        except UnicodeEncodeError:  # with a lone surrogate it is no word of any language
            return token

    @cached_property
    def __idle_memories(self) -> list[_Memory]:
        return []

    def __column(self, tokens: Column) -> Column:
        # A memory is taken out while it is in use, so that no other thread has it, and so that
        # one which an error left half updated is never used again.
        try:
            memory = self.__idle_memories.pop()
        except IndexError:
            memory = _Memory()
        stems = memory.stems_of(tokens.strings, _STEMMERS.of(self.language))
        if not memory.is_full():
            self.__idle_memories.append(memory)
        return tokens.holding(stems)

    def __wordspan_plan__(self, request: Request) -> Plan:
        def row(tokens: Cell) -> Cell:
            if type(tokens) is list and set(map(type, tokens)) == {str}:
                try:
                    return _STEMMERS.of(self.language).stems(tokens)
                except UnicodeEncodeError:
                    pass
            return self.apply(tokens)

        kind = request.expect("string")
        return innermost(
            kind,
            0,
            kind._replace(item="string"),
            row if request.kernels else self.apply,
            lambda token: token.holding(self.__stem(token.value)),
            kernel("hash table", self.__column, ", and Snowball on each distinct token"),
        )
