"""The four normal forms, on Hugging Face's older Unicode data and with its alignment."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import groupby

import regex
import unicodedata2

from wordspan.columns import edits
from wordspan.columns.alignment import COPIED, Part
from wordspan.columns.items import Item
from wordspan.columns.lists import Column
from wordspan.patterns.classes import runs_of
from wordspan.tokenizers.subword.normalizers.alignment import Change, parts_from, shifted
from wordspan.tokenizers.subword.normalizers.character_sets import (
    as_wide_set,
    hub_pattern,
    hub_ranges,
)
from wordspan.tokenizers.subword.normalizers.prefilter import remembering, verdicts
from wordspan.transforms.text.unicode_forms import normalize

# The characters that Hugging Face's data lacks. It never changes, moves or composes them.
_NEWER = "newer_than_forms"
_COMPOSING = regex.compile(r"\p{NFC_QC=M}")
_ATTACHING = regex.compile(r"[\p{NFC_QC=M}\P{ccc=0}]")


class NormalForm:
    """Only runs of unstable characters change, and the character before a run that attaches."""

    fallback_for = ""

    def __init__(self, form: str) -> None:
        self._form, self._decomposing = form, form.replace("C", "D")
        self._unstable = rf"[\P{{{form}_QC=Y}}\P{{ccc=0}}]"
        self._runs = regex.compile(self._unstable + "+")
        self._rewritten, self._parts = remembering(self.text), remembering(self._parts_of)
        self._may_change = remembering(self._is_unsettled)
        self._differs = remembering(lambda region: self.text(region) != region)

    def text(self, text: str) -> str:
        if text.isascii():
            return text
        if not _maybe_newer().search(text):
            return normalize(self._form, text)
        regions = _around_newer().split(text)
        regions[::2] = [normalize(self._form, known) for known in regions[::2]]
        return "".join(regions)

    def _is_unsettled(self, run: str) -> bool:
        may_compose = "C" in self._form and _COMPOSING.search(run, concurrent=False)
        return bool(may_compose) or self._differs(run)

    def _attaches(self, run: str) -> bool:
        return bool(_ATTACHING.match(normalize(self._decomposing, run[0]), concurrent=False))

    def _parts_of(self, region: str) -> list[Part]:
        changes = _in_order(self._decomposed(region))
        return parts_from(_composed(changes) if "C" in self._form else changes)

    def _decomposed(self, text: str) -> Iterator[Change]:
        for old in text:
            new = old if _is_newer(old) else normalize(self._decomposing, old)
            yield from ((character, int(n == 0)) for n, character in enumerate(new))

    def item(self, text: Item) -> Item:
        old: str = text.value
        if (new := self.text(old)) == old:
            return text
        parts: list[Part] = []
        done = 0
        for run in self._runs.finditer(old, concurrent=False):
            start = max(run.start() - 1, 0)
            parts += (done, start, COPIED), *shifted(self._parts(old[start : run.end()]), start)
            done = run.end()
        return text.edited(new, [*parts, (done, len(old), COPIED)])

    def column(self, texts: Column) -> Column:
        texts = edits.packed(texts)
        strings = texts.strings
        runs = strings.scan(runs_of(self._unstable))
        runs = runs.keep(verdicts(strings, runs, self._may_change) > 0)
        if "C" in self._form:
            runs = edits.with_character_before(strings, runs, self._attaches)
            runs = runs.keep(verdicts(strings, runs, self._differs) > 0)
        return edits.rewrite(texts, runs, self._rewritten, self._parts)


@cache
def _maybe_newer() -> re.Pattern[str]:
    return re.compile(as_wide_set(hub_ranges(_NEWER)))


@cache
def _around_newer() -> re.Pattern[str]:
    return re.compile(f"({hub_pattern(_NEWER).pattern})")


def _is_newer(character: str) -> bool:
    return hub_pattern(_NEWER).match(character) is not None


def _combining_class(change: Change) -> int:
    number: int = unicodedata2.combining(change[0])
    return 0 if number and _is_newer(change[0]) else number


def _in_order(changes: Iterable[Change]) -> Iterator[Change]:
    for _, run in groupby(changes, lambda change: _combining_class(change) > 0):
        yield from sorted(run, key=_combining_class)


def _composed(changes: Iterable[Change]) -> list[Change]:
    """Canonical composition. A composed character uses up all that its two halves did."""
    result: list[Change] = []
    starter, last_class = None, -1  # the class of the last mark that stayed after the starter
    for change in changes:
        number = _combining_class(change)
        if starter is not None and last_class < number:
            base, used = result[starter]
            if len(both := normalize("NFC", base + change[0])) == 1 and not _is_newer(both):
                result[starter] = both, used + change[1]
                continue
        starter, last_class = (starter, number) if number else (len(result), -1)
        result.append(change)
    return result
