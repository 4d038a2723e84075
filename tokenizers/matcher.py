"""``Matcher``: labelled matches of patterns and word lists, and their replacement."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import regex

from wordspan.columns import edits
from wordspan.columns.items import Item
from wordspan.columns.kinds import TOKENS
from wordspan.columns.lists import Column
from wordspan.columns.strings import Coded, RowScan, Span, Texts
from wordspan.core.base_transform import Transform
from wordspan.core.context import with_options, with_respellings
from wordspan.core.errors import InputTypeError, OptionError, check_choice, check_flag, option, show
from wordspan.core.forking import cached_property
from wordspan.core.imports import np
from wordspan.core.limits import MAX_WORD_CHARACTERS
from wordspan.core.plan import ColumnFunction, ColumnPath, Cut, Plan, Request, on_one
from wordspan.core.rows import Cell, as_text
from wordspan.core.tokenizer import Tokenizer, cut_column, cutting_plan, sliced
from wordspan.core.type_hints import SeveralOutputs
from wordspan.core.values import set_options
from wordspan.io.words.stop_lists import read_words
from wordspan.io.words.word_files import WordReader
from wordspan.patterns.labelled_rules import LabelledRules, Rule
from wordspan.patterns.regex_module import checked_pattern
from wordspan.transforms.text.plans import Edit, each_text, edited, text_plan, traced


@dataclass(frozen=True, repr=False)
class Matcher(Tokenizer):
    """Find patterns and listed words in a text, each under a label.

    The tokens are the leftmost matches. At one place the first rule wins, and in a list the longest
    word.

    Args:
        rules: For each label, a pattern as a ``str``, a list of words, or the ``Path`` of a file
            with a word on each line. ``PATTERNS`` has common patterns.
        ignore_case: Whether words and patterns match in any case.
        whole_words: Whether a listed word is kept from matching inside a longer word. That does not
            hold for scripts without spaces, such as Chinese.

    Returns:
        A tokenizer, from a text to its matches. ``with_tags()`` gives their labels too.

    Example:
        >>> import wordspan as ws
        >>> places = ws.Matcher({"city": ["York", "New York"], "email": ws.PATTERNS["email"]})
        >>> places.with_tags()("New Yorkers: write to ada@example.org in New York")
        (['ada@example.org', 'New York'], ['email', 'city'])
    """

    rules: Mapping[str, Any] | tuple[tuple[str, Rule], ...]
    _: KW_ONLY
    ignore_case: bool = False
    whole_words: bool = True

    def __post_init__(self) -> None:
        check_flag("ignore_case", self.ignore_case)
        check_flag("whole_words", self.whole_words)
        rules = _by_label("rules", self.rules, "{'city': ['Paris'], 'year': '[0-9]{4}'}")
        set_options(
            self, rules=tuple((label, _checked(label, rule)) for label, rule in rules.items())
        )

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels, in the order of the rules."""
        return tuple(dict(self.rules))

    @cached_property
    def __wordspan_rules__(self) -> LabelledRules:
        return LabelledRules(list(dict(self.rules).values()), self.ignore_case, self.whole_words)

    def spans(self, text: str) -> list[Span]:
        return list(zip(*self.__wordspan_rules__.reference(text)[:2], strict=True))

    def with_tags(self) -> MatchesWithLabels:
        """A transform that gives ``(tokens, tags)``, where a tag is the label of the rule.

        Returns:
            A transform with two outputs. In a ``Compose``, built-in steps after it keep each tag
            with its token.

        Example:
            >>> import wordspan as ws
            >>> ws.Matcher({"n": "[0-9]+"}).with_tags()("7 tides")
            (['7'], ['n'])
        """
        return MatchesWithLabels(self)

    def replacing(self, replacements: Mapping[str, str]) -> ReplaceMatches:
        """A transform that replaces matches, as for redaction.

        Args:
            replacements: For a label, the text that takes the place of its matches. The matches of
                other labels stay.

        Returns:
            A transform from a text to a text. Offsets after it index the original.

        Example:
            >>> import wordspan as ws
            >>> redact = ws.Matcher(ws.PATTERNS).replacing({"email": "[EMAIL]"})
            >>> redact("Ask ada@example.org at 7:45")
            'Ask [EMAIL] at 7:45'
        """
        return ReplaceMatches(self, replacements)

    def __wordspan_after__(self, earlier: Sequence[Transform]) -> Matcher:
        rules = tuple(
            (label, rule if isinstance(rule, str) else with_respellings(earlier, rule))
            for label, rule in dict(self.rules).items()
        )
        return self if rules == self.rules else with_options(self, rules=rules)

    def __wordspan_plan__(self, request: Request) -> Plan:
        return _plan(self, self, request, gives_tags=False)

    def __repr__(self) -> str:
        rules = (
            f"{show(label, 20)}: "
            + (show(rule, 30) if isinstance(rule, str) else f"<{len(rule):,} words>")
            for label, rule in list(dict(self.rules).items())[:10]
        )
        more = ", …" if len(self.rules) > 10 else ""
        flags = ("ignore_case", "whole_words")
        options = ", ".join(f"{name}={getattr(self, name)}" for name in flags)
        return f"Matcher({{{', '.join(rules)}{more}}}, {options})"


def _by_label(name: str, given: object, example: str) -> dict[str, Any]:
    """A mapping, or the pairs as which it is stored."""
    if isinstance(given, tuple) and all(isinstance(p, tuple) and len(p) == 2 for p in given):
        given = dict(given)
    found = dict(given) if isinstance(given, Mapping) else {}
    if not found or not all(isinstance(label, str) and label for label in found):
        raise InputTypeError(option(name) + f" is {show(given)}; pass a dict such as {example}.")
    return found


def _checked(label: str, rule: object) -> Rule:
    name = f"the rule {show(label)}"
    if isinstance(rule, str) and os.path.splitext(rule)[1] and os.path.isfile(rule):
        raise OptionError(
            f"{name} is {show(rule)}, which may be a pattern or the file of that name. For the "
            f"file, pass Path({rule!r}); for the pattern, put it in (?:…)."
        )
    if isinstance(rule, str | re.Pattern | regex.Pattern):
        return checked_pattern(name, rule)
    words = tuple(filter(None, read_words(name, rule, WordReader(has_options=False))))
    if len(longest := max(words, key=len, default="")) > MAX_WORD_CHARACTERS:
        raise OptionError(
            f"{name} has {show(longest)}, which is longer than {MAX_WORD_CHARACTERS:,} characters. "
            "Leave it out, or make it a pattern with regex.escape."
        )
    return words


def _path(matcher: Matcher, run: ColumnFunction) -> ColumnPath:
    rules = matcher.__wordspan_rules__
    overlap = "in which two rules' matches overlap in part" if len(matcher.rules) > 1 else ""
    return ColumnPath(on_one(run), rules.describe, overlap, rules.is_compiled())


def _plan(step: Transform, matcher: Matcher, request: Request, gives_tags: bool) -> Plan:
    rules, labels = matcher.__wordspan_rules__, matcher.labels

    def cut(text: str) -> Cut:
        starts, ends, numbers = (rules.row if request.kernels else rules.reference)(text)
        tags = [labels[number] for number in numbers] if gives_tags else None
        return sliced(text, starts, ends)._replace(tags=tags)

    def run(column: Column) -> Column:
        column = edits.packed(column)
        found, fallback = rules.column(column.strings)
        tags = Coded(Texts.pack(labels), found.labels) if gives_tags else None
        return cut_column(column, found, tags=tags, fallback=fallback)

    output, path = TOKENS._replace(tagged=gives_tags), _path(matcher, run)
    return cutting_plan(step, request, lambda text: cut(text).tokens, cut, path, output=output)


@dataclass(frozen=True)
class MatchesWithLabels(SeveralOutputs, Transform):
    """What ``matcher.with_tags()`` gives."""

    matcher: Matcher

    __wordspan_name__ = "Matcher"
    __wordspan_wraps__ = "matcher"

    def apply(self, text: str) -> tuple[list[str], list[str]]:
        starts, ends, numbers = self.matcher.__wordspan_rules__.reference(
            text := as_text(text, self)
        )
        return sliced(text, starts, ends).tokens, [self.matcher.labels[n] for n in numbers]

    def __wordspan_plan__(self, request: Request) -> Plan:
        return _plan(self, self.matcher, request, gives_tags=True)


@dataclass(frozen=True)
class ReplaceMatches(Transform):
    """What ``matcher.replacing(replacements)`` gives."""

    matcher: Matcher
    replacements: Mapping[str, str] | tuple[tuple[str, str], ...]

    __wordspan_name__ = "Matcher.replacing"
    __wordspan_wraps__ = "matcher"

    def __post_init__(self) -> None:
        replacements = _by_label("replacements", self.replacements, "{'email': '[EMAIL]'}")
        for label, text in replacements.items():
            check_choice("a label to replace", label, self.matcher.labels)
            if not isinstance(text, str):
                raise InputTypeError(
                    f"the replacement of {show(label)} is {show(text)}; pass a str."
                )
        set_options(self, replacements=tuple(sorted(replacements.items())))

    @cached_property
    def __by_rule(self) -> list[str | None]:
        return list(map(dict(self.replacements).get, self.matcher.labels))

    def __edits(self, found: RowScan) -> Iterable[Edit]:
        replacements = (
            (start, end, self.__by_rule[n]) for start, end, n in zip(*found, strict=True)
        )
        return [(start, end, new) for start, end, new in replacements if new is not None]

    def apply(self, text: Cell) -> Cell:
        find = self.matcher.__wordspan_rules__.reference
        return each_text(lambda one: edited(one, self.__edits(find(one))), text, self)

    def __wordspan_plan__(self, request: Request) -> Plan:
        rules = self.matcher.__wordspan_rules__
        find = rules.row if request.kernels else rules.reference

        def item(text: Item) -> Item:
            return traced(text, self.__edits(find(text.value)))

        def run(column: Column) -> Column:
            column = edits.packed(column)
            found, fallback = rules.column(column.strings)
            found = found.keep(np.array([new is not None for new in self.__by_rule])[found.labels])
            new = Texts.pack([new or "" for new in self.__by_rule]).take(found.labels)
            return replace(edits.overwrite(column, found, new), fallback=fallback)

        path = _path(self.matcher, run)
        return text_plan(
            self, request, lambda text: edited(text, self.__edits(find(text))), item, path
        )
