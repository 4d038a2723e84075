"""Dropping tokens."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from wordspan.automata.matcher import Matcher, matcher_for
from wordspan.automata.patterns import checked_pattern
from wordspan.core.errors import InputTypeError, OptionError, check_choice, check_count, show
from wordspan.core.kinds import TOKENS, Kind, Kinds
from wordspan.core.rows import as_text, name_of
from wordspan.core.tracing import Traced
from wordspan.core.transform import ColumnTransform, RowByRow
from wordspan.files.wordlists import read_words
from wordspan.kernels import native

_CLASSES = {
    "space": r"\s\x1c-\x1f",
    "punctuation": r"\p{P}",
    "symbols": r"\p{S}",
    "digits": r"\p{Nd}",
}
_PATTERN_SECONDS = 10.0


class _Filter(ColumnTransform):
    _tracks = True

    def _drops(self, token: str, by_definition: bool) -> bool:
        raise NotImplementedError

    def _dropped(self, tokens: Any) -> Any:
        """A mask over ``Slices``."""
        raise NotImplementedError

    def _kept(self, tokens: Any, by_definition: bool) -> list[tuple[int, Any]]:
        if not isinstance(tokens, list | tuple):
            raise InputTypeError(
                f"{name_of(self)} takes a list of tokens, not {show(tokens)}. Tokenize first."
            )
        texts = (None if token is None else as_text(token, self) for token in tokens)
        return [
            (n, t) for n, t in enumerate(texts) if t is None or not self._drops(t, by_definition)
        ]

    def apply(self, tokens: list[str]) -> list[str]:
        return [token for _, token in self._kept(tokens, by_definition=True)]

    def _row(self, tokens: Any) -> list[str]:
        return [token for _, token in self._kept(tokens, by_definition=False)]

    def _trace(self, row: Traced) -> Traced:
        kept = self._kept(row.value, by_definition=False)
        return Traced([token for _, token in kept], [row.source[n] for n, _ in kept])

    def _outputs(self, *inputs: Kind | None) -> Kinds:
        return (TOKENS,)

    def _column(self, piece: Any) -> Any:
        from wordspan.core.columns import Lists, Slices

        lists = Lists.of(piece)
        if not isinstance(lists.items, Slices):
            raise RowByRow
        return lists.keep(~self._dropped(lists.items))


@dataclass(frozen=True, init=False, repr=False)
class StopWords(_Filter):
    """Drop these words. A ``str`` or a path is a file with a word on each line.

    >>> StopWords({"the"})(["the", "tide", "The"])
    ['tide', 'The']
    """

    words_or_path: tuple[str, ...]

    _kernel_name = "hash table"

    def __init__(self, words_or_path: str | os.PathLike[str] | Iterable[str | os.PathLike[str]]):
        self._set(words_or_path=read_words("the stop words", words_or_path))

    def __repr__(self) -> str:
        return f"StopWords({show(self.words_or_path)})"

    @cached_property
    def _words(self) -> frozenset[str]:
        return frozenset(self.words_or_path)

    @cached_property
    def _table(self) -> "native.Words":
        return native.Words(self.words_or_path)

    def _drops(self, token: str, by_definition: bool) -> bool:
        return token in self._words

    def _dropped(self, tokens: Any) -> Any:
        return tokens.positions_in(self._table) >= 0


@dataclass(frozen=True, init=False)
class DropTokens(_Filter):
    """Drop tokens that are made wholly of these classes, are too short, or match ``pattern`` whole.

    The classes are ``"space"``, ``"punctuation"``, ``"symbols"`` and ``"digits"``.

    >>> DropTokens("space", "punctuation", min_length=2)(["to", ", ", "a", "b.c"])
    ['to', 'b.c']
    """

    classes: tuple[str, ...]
    min_length: int
    pattern: str | None

    _kernel_name = "scan"

    def __init__(
        self,
        *names: str,
        min_length: int = 0,
        pattern: str | None = None,
        classes: Iterable[str] = (),
    ) -> None:
        names = (*names, *([classes] if isinstance(classes, str) else classes))
        for name in names:
            check_choice("a class of tokens", name, _CLASSES)
        self._set(
            classes=tuple(sorted(set(names))),
            min_length=check_count("min_length", min_length, 0),
            pattern=None if pattern is None else checked_pattern("pattern", pattern),
        )
        if not names and not min_length and pattern is None:
            raise OptionError("DropTokens would drop nothing; pass a class, min_length or pattern.")

    @cached_property
    def _matchers(self) -> list[Matcher]:
        members = "".join(_CLASSES[name] for name in self.classes)
        patterns = [f"[{members}]+" if members else None, self.pattern]
        return [matcher_for(p, "whole", _PATTERN_SECONDS) for p in patterns if p is not None]

    @cached_property
    def _drops_empty(self) -> bool:
        import regex

        return self.pattern is not None and bool(regex.fullmatch(self.pattern, ""))

    def _drops(self, token: str, by_definition: bool) -> bool:
        if len(token) < self.min_length or not token:
            return len(token) < self.min_length or self._drops_empty
        return any((m.spans if by_definition else m.tokens)(token) for m in self._matchers)

    def _dropped(self, tokens: Any) -> Any:
        import numpy as np

        texts = tokens.gather()
        dropped = (np.diff(texts.offsets) == 0) & self._drops_empty
        if self.min_length:
            dropped |= texts.scan(native.CharacterScanner()).lengths() < self.min_length
        for matcher in self._matchers:
            dropped |= texts.scan(matcher).lengths() > 0
        return dropped

    def _path(self) -> str:
        return self._matchers[-1].path() if self._matchers else super()._path()
