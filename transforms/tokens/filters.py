"""Dropping tokens."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import filterfalse
from typing import Literal

import regex

from wordspan.columns.strings import (
    Mask,
    Strings,
)
from wordspan.core.base_transform import Transform
from wordspan.core.context import with_options, with_respellings
from wordspan.core.errors import InputTypeError, OptionError, check_choice, check_count, show
from wordspan.core.forking import cached_property
from wordspan.core.imports import np
from wordspan.core.plan import ColumnPath, Plan, Request
from wordspan.core.rows import Cell, RowFunction, as_text, name_of
from wordspan.core.values import set_options
from wordspan.io.words.stop_lists import Words, read_words
from wordspan.io.words.word_files import Errors, WordReader
from wordspan.kernels import native
from wordspan.patterns.compiled import CompiledPattern, compiled_pattern
from wordspan.patterns.kernel_tables import load_kernel
from wordspan.patterns.regex_module import checked_pattern
from wordspan.transforms.sequences.plans import list_plan, on_lists

TokenClass = Literal["space", "punctuation", "symbols", "digits", "emoji"]

_CLASSES = {
    "space": r"\s\x1c-\x1f",
    "punctuation": r"\p{P}",
    "symbols": r"\p{S}",
    "digits": r"\p{Nd}",
    # Pictures, flags' letters and skin tones; then the joiner, the two variation selectors, the
    # keycap, and the tags that spell a region's flag.
    "emoji": r"\p{Extended_Pictographic}\p{Emoji_Presentation}"
    r"\u200d\ufe0e\ufe0f\u20e3\U000e0020-\U000e007f",
}
# A digit, # or * is part of an emoji only before one of these marks.
_KEYS, _KEY_MARKS = "0-9#*", regex.compile(r"[\ufe0f\u20e3]")
_PATTERN_SECONDS = 10.0


def _kept(step: Transform, drops: Callable[[str], bool], tokens: Cell) -> list[str | None]:
    """The reference of a filter, for one list. A null token stays."""
    if not isinstance(tokens, list | tuple):
        raise InputTypeError(
            f"{name_of(step)} takes a list of tokens, not {show(tokens)}. Tokenize first."
        )
    texts = (None if token is None else as_text(token, step) for token in tokens)
    return [text for text in texts if text is None or not drops(text)]


def _filter_plan(
    request: Request,
    row: RowFunction,
    drops: Callable[[str], bool],
    dropped: Callable[[Strings], Mask],
    name: str,
) -> Plan:
    kind = request.expect("string", 1)
    return list_plan(
        kind,
        kind._replace(item="string"),
        row,
        lambda items: [item for item in items if not drops(item.value)],
        lambda lists: lists.keep(~dropped(lists.items.strings)),
        name,
    )


@dataclass(frozen=True, init=False, repr=False)
class StopWords(Transform):
    """Drop these words. A ``str`` or a path is a file with a word on each line.

    Args:
        words_or_path: The words, a file of them, or a list of words and ``Path`` objects. Tokens
            must match exactly, so lower their case first if it should not count. Of a mapping or
            of (word, count) pairs, the words are taken.
        encoding: The encoding of the files. By default it is detected.
        errors: For a line with invalid bytes: ``"strict"`` raises, ``"replace"`` puts U+FFFD
            in their place, and ``"skip"`` leaves the line out.

    Returns:
        A transform of a list of tokens, or of each innermost list.

    Example:
        >>> import wordspan as ws
        >>> ws.StopWords({"the"})(["the", "tide", "The"])
        ['tide', 'The']
    """

    words_or_path: tuple[str, ...]

    def __init__(
        self,
        words_or_path: Words,
        *,
        encoding: str | None = None,
        errors: Errors = "strict",
    ) -> None:
        reader = WordReader(encoding, errors)
        set_options(self, words_or_path=read_words("the stop words", words_or_path, reader))

    def __repr__(self) -> str:
        return f"StopWords({show(self.words_or_path)})"

    def __wordspan_after__(self, earlier: Sequence[Transform]) -> StopWords:
        words = with_respellings(earlier, self.words_or_path)
        is_same = len(words) == len(self.words_or_path)
        return self if is_same else with_options(self, words_or_path=words)

    @cached_property
    def __words(self) -> frozenset[str]:
        return frozenset(self.words_or_path)

    @cached_property
    def __table(self) -> native.Words:
        return native.Words(self.words_or_path)

    def apply(self, tokens: list[str]) -> list[str]:
        kept: list[str] = on_lists(partial(_kept, self, self.__words.__contains__))(tokens)
        return kept

    def __wordspan_plan__(self, request: Request) -> Plan:
        drops = self.__words.__contains__

        def row(tokens: Cell) -> Cell:
            if type(tokens) is list and set(map(type, tokens)) == {str}:
                return list(filterfalse(drops, tokens))
            return _kept(self, drops, tokens)

        def dropped(tokens: Strings) -> Mask:
            return tokens.positions_in(self.__table) >= 0

        return _filter_plan(request, row, drops, dropped, "hash table")


@dataclass(frozen=True, init=False)
class DropTokens(Transform):
    """Drop tokens that are made wholly of these classes, are too short, or match ``pattern`` whole.

    Args:
        *names: Classes: ``"space"``, ``"punctuation"``, ``"symbols"``, ``"digits"`` or
            ``"emoji"``, which takes whole sequences and also their loose parts.
        min_length: The fewest characters that a token may have.
        pattern: A regular expression.
        classes: More classes, as a list.

    Returns:
        A transform of a list of tokens, or of each innermost list.

    Example:
        >>> import wordspan as ws
        >>> ws.DropTokens("space", "punctuation", min_length=2)(["to", ", ", "a", "b.c"])
        ['to', 'b.c']
    """

    classes: tuple[str, ...]
    min_length: int
    pattern: str | None

    def __init__(
        self,
        *names: TokenClass,
        min_length: int = 0,
        pattern: str | None = None,
        classes: Iterable[TokenClass] = (),
    ) -> None:
        wanted: list[str] = [*names, *([classes] if isinstance(classes, str) else classes)]
        for name in wanted:
            check_choice("a class of tokens", name, _CLASSES)
        set_options(
            self,
            classes=tuple(sorted(set(wanted))),
            min_length=check_count("min_length", min_length, 0),
            pattern=None if pattern is None else checked_pattern("pattern", pattern),
        )
        if not wanted and not min_length and pattern is None:
            raise OptionError("DropTokens would drop nothing; pass a class, min_length or pattern.")

    @cached_property
    def __members(self) -> str:
        """The inside of a set that holds the classes' characters."""
        return "".join(_CLASSES[name] for name in self.classes)

    @cached_property
    def __class_pattern(self) -> str | None:
        if "emoji" in self.classes:
            return f"(?:[{self.__members}]|[{_KEYS}](?={_KEY_MARKS.pattern}))++"
        return f"[{self.__members}]+" if self.classes else None

    @cached_property
    def __class_scanner(self) -> native.RunScanner:
        return _run_scanner(self.__members)

    @cached_property
    def __scanner_with_keys(self) -> native.RunScanner:
        return _run_scanner(self.__members + _KEYS)

    def __with_keycaps(self, tokens: Strings, dropped: Mask) -> Mask:
        """A keycap is no run of one class, so the few tokens that may hold one get the pattern."""
        unsure = np.flatnonzero(tokens.are_runs_of(self.__scanner_with_keys) & ~dropped)
        if len(unsure):
            matches = tokens.take(unsure).packed().scan(_whole(self.__class_pattern or ""))
            dropped[unsure] = matches.counts() > 0
        return dropped

    @cached_property
    def __drops_empty(self) -> bool:
        return bool(
            self.min_length or (self.pattern is not None and regex.fullmatch(self.pattern, ""))
        )

    def __drops(self, matches: Sequence[Callable[[str], object]], token: str) -> bool:
        if not token:
            return self.__drops_empty
        return len(token) < self.min_length or any(match(token) for match in matches)

    @cached_property
    def __drops_by_reference(self) -> Callable[[str], bool]:
        patterns = [p for p in (self.__class_pattern, self.pattern) if p is not None]
        return partial(self.__drops, [_whole(pattern).spans for pattern in patterns])

    def apply(self, tokens: list[str]) -> list[str]:
        kept: list[str] = on_lists(partial(_kept, self, self.__drops_by_reference))(tokens)
        return kept

    def __wordspan_plan__(self, request: Request) -> Plan:
        own = None if self.pattern is None else _whole(self.pattern)
        drops = partial(self.__drops, [own.tokens] if own else [])

        def row(tokens: Cell) -> Cell:
            try:
                kept = self.__class_scanner.uncovered(tokens) if self.classes else tokens
            except TypeError:  # it is not a list of plain strings
                return _kept(self, self.__drops_by_reference, tokens)
            if "emoji" in self.classes and _KEY_MARKS.search("".join(kept)):
                return _kept(self, self.__drops_by_reference, kept)
            return _kept(self, drops, kept) if own or self.min_length else kept

        def dropped(tokens: Strings) -> Mask:
            mask: Mask = (tokens.starts == tokens.ends) & self.__drops_empty
            if self.classes:
                mask |= tokens.are_runs_of(self.__class_scanner)
            if "emoji" in self.classes:
                mask = self.__with_keycaps(tokens, mask)
            if self.min_length:
                mask |= tokens.character_counts() < self.min_length
            return mask | (tokens.packed().scan(own).counts() > 0) if own else mask

        if not request.kernels:
            defined = self.__drops_by_reference
            return _filter_plan(request, partial(_kept, self, defined), defined, dropped, "scan")
        plan = _filter_plan(request, row, lambda token: not row([token]), dropped, "scan")
        assert isinstance(plan.column, ColumnPath)
        return replace(plan, column=own.column_path(plan.column.run)) if own else plan


def _run_scanner(members: str) -> native.RunScanner:
    scanner = load_kernel(f"[{members}]+", "matches").scanner
    assert isinstance(scanner, native.RunScanner)
    return scanner


def _whole(pattern: str) -> CompiledPattern:
    return compiled_pattern(pattern, "whole", _PATTERN_SECONDS)
