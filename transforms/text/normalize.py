"""Case, normal forms and accents."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import get_args

import regex

from wordspan.columns import edits
from wordspan.columns.alignment import COPIED, Part
from wordspan.columns.items import Item
from wordspan.columns.lists import Column
from wordspan.core.base_transform import Transform
from wordspan.core.errors import check_choice, check_flag
from wordspan.core.forking import cached_property
from wordspan.core.plan import (
    ItemFunction,
    Plan,
    Request,
    kernel,
)
from wordspan.core.rows import Cell
from wordspan.patterns.classes import runs_of
from wordspan.transforms.text.plans import (
    Edit,
    TextFunction,
    as_source,
    each_text,
    parts_by_character,
    parts_of,
    region_kernel,
    text_plan,
    traced,
)
from wordspan.transforms.text.unicode_forms import Form, casefold, normalize, strip_marks

# The classes below only find where to look, so they may be too wide. They hold the code points
# that regex takes for unassigned, in case the data that does the work is newer.
_NONSTARTER = r"\P{ccc=0}\p{Cn}"
_ATTACHING = rf"[\p{{NFC_QC=M}}{_NONSTARTER}]"

_REMEMBERED_STRETCHES, _LONG_STRETCH = 2**15, 50

_ATTACHES = regex.compile(rf"{_ATTACHING}|\p{{Mn}}|\Z")
_MARK_RUNS = regex.compile(rf"[{_NONSTARTER}]{{2,}}")
# In other scripts a mark is a vowel, a tone or a voicing, without which words would merge.
_ACCENTED = r"\p{scx=Latin}\p{scx=Greek}\p{scx=Cyrillic}\p{scx=Hebrew}\p{scx=Arabic}"
_ACCENTS = regex.compile(rf"(?<=[{_ACCENTED}])(?<=\p{{L}})[\p{{Mn}}\P{{ccc=0}}]+")
_CLUSTERS = regex.compile(rf"(?s).{_ATTACHING}+")


def _unstable_in(form: str) -> str:
    """The inside of a set: characters that ``form`` may change, move or attach to another."""
    return rf"\P{{{form}_QC=Y}}{_NONSTARTER}"


def _beyond_ascii(characters: str) -> str:
    return rf"(?:(?![\x00-\x7f])[{characters}])"


class _Regionwise:
    """A normalizer that changes only runs of unstable characters, and the base before a run.

    A column is rewritten span by span. So that a row gets the same offsets, it is traced so.
    """

    def __init__(self, text: TextFunction, unstable: str, trace: ItemFunction) -> None:
        self.text, self._unstable, self._trace = text, unstable, trace
        self._parts = lru_cache(_REMEMBERED_STRETCHES)(self._parts_of)

    @cached_property
    def _runs(self) -> regex.Pattern[str]:
        return regex.compile(self._unstable + "+")

    def _may_attach(self, run: str) -> bool:
        # Some vowel signs begin with a nonspacing mark only once they are decomposed.
        forms = self.text(run[0]), normalize("NFD", run[0])
        return any(_ATTACHES.match(form, concurrent=False) for form in forms)

    def _parts_of(self, region: str) -> list[Part]:
        new = self._trace(as_source(region))
        assert new.alignment
        return new.alignment.parts(len(new.value))

    def parts(self, region: str) -> list[Part]:
        return (self._parts if len(region) < _LONG_STRETCH else self._parts_of)(region)

    def item(self, old: Item) -> Item:
        parts: list[Part] = []
        done = 0
        for run in self._runs.finditer(old.value, concurrent=False):
            start = run.start() - (run.start() > 0 and self._may_attach(run[0]))
            parts.append((done, start, COPIED))
            own = self.parts(old.value[start : (done := run.end())])
            parts += [(start + first, start + last, size) for first, last, size in own]
        return old.edited(self.text(old.value), [*parts, (done, len(old.value), COPIED)])

    def column(self, column: Column) -> Column:
        column = edits.packed(column)
        runs = column.strings.scan(runs_of(self._unstable))
        runs = edits.with_character_before(column.strings, runs, self._may_attach)
        return edits.rewrite(column, runs, self.text, self.parts)

    def plan(self, step: Transform, request: Request) -> Plan:
        return text_plan(step, request, self.text, self.item, region_kernel(self.column))


def _narrowed(start: int, old: str, new: str) -> Edit:
    """The edit from ``old``, at ``start``, to ``new``, less what they share at either end."""
    most = min(len(old), len(new))
    head = next((n for n in range(most) if old[n] != new[n]), most)
    tail = next((n for n in range(most - head) if old[~n] != new[~n]), most - head)
    return start + head, start + len(old) - tail, new[head : len(new) - tail]


def _trace_characters(old: Item, function: TextFunction) -> Item:
    """Follow ``function`` as it runs on each character by itself."""
    results = list(map(function, old.value))
    return old.edited("".join(results), parts_by_character(results))


def _normalizing_edits(form: str, regions: regex.Pattern[str], text: str) -> Iterator[Edit]:
    for found in regions.finditer(text, concurrent=False):
        if (new := normalize(form, found[0])) != found[0]:
            yield _narrowed(found.start(), found[0], new)


def _trace_form(form: str, item: Item) -> Item:
    """Decompose, reorder and compose in turn, so that no character covers more than it must."""
    if normalize(form, item.value) == item.value:
        return item
    item = _trace_characters(item, partial(normalize, form.replace("C", "D")))
    item = traced(item, _normalizing_edits("NFD", _MARK_RUNS, item.value))
    return traced(item, _normalizing_edits("NFC", _CLUSTERS, item.value)) if "C" in form else item


def _lowered_parts(text: str) -> list[Part]:
    # Only this letter changes its length.
    return parts_of(((*found.span(), "İ".lower()) for found in re.finditer("İ", text)), len(text))


def lowered_item(item: Item) -> Item:
    return item.edited(item.value.lower(), _lowered_parts(item.value))


def lowered_column(column: Column) -> Column:
    column = edits.packed(column)
    # Whether a sigma is final can depend on characters any distance away.
    has_sigma = column.strings.scan(runs_of("Σ")).counts() > 0
    greek = edits.whole_strings(column.strings, has_sigma)
    column = edits.rewrite(column, greek, str.lower, _lowered_parts)
    capitals = column.strings.scan(runs_of(_CAPITALS))
    return edits.lower_ascii(edits.rewrite(column, capitals, str.lower, _lowered_parts))


def _without_marks(text: str) -> str:
    return strip_marks(normalize("NFD", text))


def _without_accents(text: str) -> str:
    if text.isascii():
        return text
    parts = normalize("NFD", text)
    return normalize("NFC", _ACCENTS.sub(lambda run: strip_marks(run[0]), parts, concurrent=False))


def _trace_accents(item: Item) -> Item:
    item = _trace_characters(item, partial(normalize, "NFD"))
    runs = _ACCENTS.finditer(item.value, concurrent=False)
    marks = (at for run in runs for at in range(*run.span()) if not strip_marks(item.value[at]))
    return _trace_form("NFC", traced(item, ((at, at + 1, "") for at in marks)))


_CAPITALS = _beyond_ascii(r"\p{Changes_When_Lowercased}\p{Cn}")
_FOLDED = r"\p{Changes_When_Casefolded}\p{Default_Ignorable_Code_Point}"
_FOLDING = _Regionwise(
    casefold,
    _beyond_ascii(_FOLDED + _unstable_in("NFKC")),
    lambda item: _trace_form("NFC", _trace_characters(item, casefold)),
)
_FORMS = {
    form: _Regionwise(
        partial(normalize, form), f"[{_unstable_in(form)}]", partial(_trace_form, form)
    )
    for form in get_args(Form)
}
# Hangul syllables come back as they were, so they need no visit.
_MAY_LOSE_MARKS = rf"(?:(?![가-힣])[\p{{Mn}}{_unstable_in('NFD')}{_unstable_in('NFC')}])"
_STRIPPING_ALL = _Regionwise(
    lambda text: normalize("NFC", _without_marks(text)),
    _MAY_LOSE_MARKS,
    # Marks go before any reordering, so that their neighbours do not come to cover them.
    lambda item: _trace_form("NFC", _trace_characters(item, _without_marks)),
)
_STRIPPING_ACCENTS = _Regionwise(_without_accents, _MAY_LOSE_MARKS, _trace_accents)


@dataclass(frozen=True)
class Lowercase(Transform):
    """``str.lower``.

    Returns:
        A transform of a text, or of each token in any depth of lists.

    Example:
        >>> import wordspan as ws
        >>> ws.Lowercase()(["Straße", "ΟΔΟΣ"])
        ['straße', 'οδος']
    """

    def apply(self, text: Cell) -> Cell:
        return each_text(str.lower, text, self)

    __wordspan_respell__ = apply

    def __wordspan_plan__(self, request: Request) -> Plan:
        return text_plan(self, request, str.lower, lowered_item, region_kernel(lowered_column))


@dataclass(frozen=True)
class CaseFold(Transform):
    """Unicode's NFKC_Casefold, which also folds widths and drops invisible characters.

    Returns:
        A transform of a text, or of each token in any depth of lists.

    Example:
        >>> import wordspan as ws
        >>> ws.CaseFold()("Straße ①Ａ")
        'strasse 1a'
    """

    def apply(self, text: Cell) -> Cell:
        return each_text(casefold, text, self)

    __wordspan_respell__ = apply

    def __wordspan_plan__(self, request: Request) -> Plan:
        def column(texts: Column) -> Column:
            return _FOLDING.column(edits.lower_ascii(edits.packed(texts)))

        return text_plan(self, request, casefold, _FOLDING.item, region_kernel(column))


@dataclass(frozen=True)
class NormalizeUTF8(Transform):
    """The normal form ``"NFC"``, ``"NFD"``, ``"NFKC"`` or ``"NFKD"``. ``None`` changes nothing.

    Args:
        normalize_form: The forms with C compose accents with their letters, and those with D
            take them apart. Those with K also replace ligatures, full-width letters and the like.

    Returns:
        A transform of a text, or of each token in any depth of lists.

    Example:
        >>> import wordspan as ws
        >>> ws.NormalizeUTF8()("ﬁve Ｋｇ")
        'five Kg'
    """

    normalize_form: Form | None = "NFKC"

    def __post_init__(self) -> None:
        check_choice("normalize_form", self.normalize_form, (*_FORMS, None))

    def apply(self, text: Cell) -> Cell:
        return each_text(
            _FORMS[self.normalize_form].text if self.normalize_form else str, text, self
        )

    __wordspan_respell__ = apply

    def __wordspan_plan__(self, request: Request) -> Plan:
        if self.normalize_form:
            return _FORMS[self.normalize_form].plan(self, request)
        return text_plan(
            self, request, str, lambda item: item, kernel("identity", lambda texts: texts)
        )


@dataclass(frozen=True)
class StripAccents(Transform):
    """Remove accents: ``café`` becomes ``cafe``. The result is in NFC.

    Args:
        all_scripts: Whether every nonspacing mark goes. By default only those on Latin, Greek,
            Cyrillic, Hebrew and Arabic letters do, since elsewhere they tell words apart.

    Returns:
        A transform of a text, or of each token in any depth of lists.

    Example:
        >>> import wordspan as ws
        >>> ws.StripAccents()("Crème brûlée パン")
        'Creme brulee パン'
    """

    all_scripts: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        check_flag("all_scripts", self.all_scripts)

    @property
    def __stripping(self) -> _Regionwise:
        return _STRIPPING_ALL if self.all_scripts else _STRIPPING_ACCENTS

    def apply(self, text: Cell) -> Cell:
        return each_text(self.__stripping.text, text, self)

    __wordspan_respell__ = apply

    def __wordspan_plan__(self, request: Request) -> Plan:
        return self.__stripping.plan(self, request)
