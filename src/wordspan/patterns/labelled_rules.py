"""Finds the leftmost matches of several rules, each a pattern or a list of words.

The result is that of an alternation of the rules. All lists share one trie, and each pattern runs
alone, so it keeps its own flags, groups and prefilter. Their matches are then merged. That is right
unless a losing match reaches past the end of the winner: its rule must then search again from
there.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from heapq import heapify, heappop, heapreplace

import regex

from wordspan.columns.strings import Found, Mask, RowScan, Strings, having
from wordspan.core.backend import backend
from wordspan.core.forking import cached_property
from wordspan.core.imports import np
from wordspan.kernels import native
from wordspan.patterns import word_lists
from wordspan.patterns.compiled import compiled_pattern
from wordspan.patterns.regex_module import within

Rule = str | tuple[str, ...]
Match = tuple[int, int, int]  # its start, its rule and its end, so that the winner sorts first

_SECONDS = 10.0


class LabelledRules:
    def __init__(self, rules: Sequence[Rule], ignore_case: bool, whole_words: bool) -> None:
        self._options = ignore_case, whole_words
        self._lists = {n: rule for n, rule in enumerate(rules) if not isinstance(rule, str)}
        self._sources = {
            n: "(?i)" * ignore_case + rule for n, rule in enumerate(rules) if isinstance(rule, str)
        }
        self._patterns = {
            n: compiled_pattern(p, timeout=_SECONDS) for n, p in self._sources.items()
        }

    @cached_property
    def _finder(self) -> native.WordFinder:
        return word_lists.word_finder(list(self._lists.values()), *self._options)

    @cached_property
    def _references(self) -> dict[int, regex.Pattern[str]]:
        lists = {
            n: word_lists.as_pattern(words, *self._options) for n, words in self._lists.items()
        }
        return {n: regex.compile(source) for n, source in (self._sources | lists).items()}

    def is_compiled(self) -> bool:
        return all(pattern.may_compile() for pattern in self._patterns.values())

    def describe(self) -> str:
        paths = [f"trie kernel ({backend()})"] * bool(self._lists)
        return "; ".join(dict.fromkeys(paths + [p.path() for p in self._patterns.values()]))

    def reference(self, text: str) -> RowScan:
        searches = [_search(pattern, n, text, 0) for n, pattern in self._references.items()]
        return _merged(text, searches, self._references)

    def row(self, text: str) -> RowScan:
        searches: list[Iterator[Match]] = []
        if self._lists:
            finder = self._finder.overlapping() if self._patterns else self._finder
            starts, ends, labels = finder.row(text)
            rules = map(list(self._lists).__getitem__, labels)
            if not self._patterns:
                return starts, ends, list(rules)
            searches.append(zip(starts, rules, ends, strict=True))
        for number, pattern in self._patterns.items():
            starts, ends, _ = pattern.row(text)
            searches.append(zip(starts, [number] * len(starts), ends, strict=True))
        return _merged(text, searches, self._compiled)

    @cached_property
    def _compiled(self) -> dict[int, regex.Pattern[str]]:
        return {n: regex.compile(source) for n, source in self._sources.items()}

    def column(self, texts: Strings) -> tuple[Found, Mask | None]:
        """The matches, and the rows that are left to ``row``."""
        each = [
            found._replace(labels=np.full(len(found.starts), number, np.int32))
            for number, found in ((n, texts.scan(p)) for n, p in self._patterns.items())
        ]
        if self._lists:
            words = texts.scan(self._finder)
            each.append(words._replace(labels=np.array(list(self._lists), np.int32)[words.labels]))
        if len(each) == 1:
            return each[0], None
        assert texts.packed() is texts  # so the order of the spans is that of the rows
        starts, ends, labels = (np.concatenate([found[n] for found in each]) for n in (1, 2, 3))
        order = np.argsort(starts.astype(np.int64) << 32 | labels, kind="stable")
        rows = sum((found.rows for found in each[1:]), each[0].rows)
        found = Found(rows, starts[order], ends[order], labels[order])
        covered = np.maximum.accumulate(np.insert(found.ends, 0, 0))[:-1]
        wins = found.starts >= covered
        reaches_past = ~wins & (found.ends > covered)
        return found.keep(wins), having(rows, reaches_past) if reaches_past.any() else None


def _search(pattern: regex.Pattern[str], rule: int, text: str, start: int) -> Iterator[Match]:
    """Its matches that are not empty. Each is searched for when it is needed."""

    def next_span(seconds: float | None) -> tuple[int, int] | None:
        matches = pattern.finditer(text, start, concurrent=False, timeout=seconds)
        return next((match.span() for match in matches if match[0]), None)

    while span := within(_SECONDS, pattern.pattern, next_span):
        yield span[0], rule, (start := span[1])


def _merged(
    text: str, searches: list[Iterator[Match]], patterns: dict[int, regex.Pattern[str]]
) -> RowScan:
    """A rule that is not among ``patterns`` must give its match at every place."""
    waiting = [(match, search) for search in searches if (match := next(search, None))]
    heapify(waiting)
    starts: list[int] = []
    ends: list[int] = []
    rules: list[int] = []
    done = 0
    while waiting:
        (start, rule, end), search = waiting[0]
        if start >= done:
            starts.append(start)
            ends.append(done := end)
            rules.append(rule)
        elif end > done and rule in patterns:
            search = _search(patterns[rule], rule, text, done)
        if match := next(search, None):
            heapreplace(waiting, (match, search))
        else:
            heappop(waiting)
    return starts, ends, rules
