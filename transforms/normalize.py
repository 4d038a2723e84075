"""Case, normal forms and accents."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import regex

from wordspan.core.errors import check_choice
from wordspan.core.tracing import Traced
from wordspan.transforms.edits import Edit, narrowed, traced
from wordspan.transforms.text import TextTransform
from wordspan.transforms.unicode_forms import casefold, normalize, strip_marks

if TYPE_CHECKING:
    from wordspan.core.columns import Texts

# The classes below only find where to look, so they may be too wide. They hold the code points
# that regex takes for unassigned, in case the data that does the work is newer.
_NONSTARTER = r"\P{ccc=0}\p{Cn}"
_ATTACHING = rf"[\p{{NFC_QC=M}}{_NONSTARTER}]"

_ATTACHES = regex.compile(rf"{_ATTACHING}|\Z")
_MARK_RUNS = regex.compile(rf"[{_NONSTARTER}]{{2,}}")
_CLUSTERS = regex.compile(rf"(?s).{_ATTACHING}+")


def _unstable_in(form: str) -> str:
    """The inside of a set: characters that ``form`` may change, move or attach to another."""
    return rf"\P{{{form}_QC=Y}}{_NONSTARTER}"


def _beyond_ascii(characters: str) -> str:
    return rf"(?:(?![\x00-\x7f])[{characters}])"


def _rewrite_runs(texts: "Texts", unstable: str, function: Callable[[str], str]) -> "Texts":
    """Run ``function`` on runs of unstable characters, with the base that they may attach to."""
    from wordspan.transforms.splicing import rewrite, runs_of, with_character_before

    def may_attach(run: str) -> bool:
        return bool(_ATTACHES.match(function(run[0]), concurrent=False))

    runs = texts.scan(runs_of(unstable))
    return rewrite(texts, with_character_before(texts, runs, may_attach), function)


def _trace_characters(row: Traced, function: Callable[[str], str]) -> Traced:
    """Follow ``function`` as it runs on each character by itself."""
    changes = {old: new for old in set(row.value) if (new := function(old)) != old}
    if not changes:
        return row
    return traced(row, ((n, n + 1, changes[c]) for n, c in enumerate(row.value) if c in changes))


def _normalizing_edits(form: str, stretches: regex.Pattern[str], text: str) -> Iterator[Edit]:
    for found in stretches.finditer(text, concurrent=False):
        if (new := normalize(form, found[0])) != found[0]:
            yield narrowed(found.start(), found[0], new)


def _trace_form(form: str, row: Traced) -> Traced:
    """Decompose, reorder and compose in turn, so that no character covers more than it must."""
    if normalize(form, row.value) == row.value:
        return row
    row = _trace_characters(row, partial(normalize, form.replace("C", "D")))
    row = traced(row, _normalizing_edits("NFD", _MARK_RUNS, row.value))
    return traced(row, _normalizing_edits("NFC", _CLUSTERS, row.value)) if "C" in form else row


@dataclass(frozen=True)
class Lowercase(TextTransform):
    """``str.lower``.

    >>> Lowercase()(["Straße", "ΟΔΟΣ"])
    ['straße', 'οδος']
    """

    def _text(self, text: str) -> str:
        return text.lower()

    def _texts(self, texts: "Texts") -> "Texts":
        from wordspan.transforms.splicing import lower_ascii, rewrite, runs_of, whole_rows

        # Whether a sigma is final can depend on characters any distance away.
        texts = rewrite(texts, whole_rows(texts, texts.scan(runs_of("Σ"))), str.lower)
        capitals = runs_of(_beyond_ascii(r"\p{Changes_When_Lowercased}\p{Cn}"))
        return lower_ascii(rewrite(texts, texts.scan(capitals), str.lower))

    def _trace_text(self, row: Traced) -> Traced:
        # Only this letter changes its length.
        edits = ((*found.span(), "İ".lower()) for found in re.finditer("İ", row.value))
        return Traced(row.value.lower(), traced(row, edits).source)


@dataclass(frozen=True)
class CaseFold(TextTransform):
    """Unicode's NFKC_Casefold, which also folds widths and drops invisible characters.

    >>> CaseFold()("Straße ①Ａ")
    'strasse 1a'
    """

    def _text(self, text: str) -> str:
        return casefold(text)

    def _texts(self, texts: "Texts") -> "Texts":
        from wordspan.transforms.splicing import lower_ascii

        folded = r"\p{Changes_When_Casefolded}\p{Default_Ignorable_Code_Point}"
        unstable = _beyond_ascii(folded + _unstable_in("NFKC"))
        return _rewrite_runs(lower_ascii(texts), unstable, casefold)

    def _trace_text(self, row: Traced) -> Traced:
        return _trace_form("NFC", _trace_characters(row, casefold))


@dataclass(frozen=True)
class NormalizeUTF8(TextTransform):
    """The normal form ``"NFC"``, ``"NFD"``, ``"NFKC"`` or ``"NFKD"``. ``None`` changes nothing.

    >>> NormalizeUTF8()("ﬁve Ｋｇ")
    'five Kg'
    """

    normalize_form: str | None = "NFKC"

    def __post_init__(self) -> None:
        check_choice("normalize_form", self.normalize_form, ("NFC", "NFD", "NFKC", "NFKD", None))

    def _text(self, text: str) -> str:
        return normalize(self.normalize_form, text) if self.normalize_form else text

    def _texts(self, texts: "Texts") -> "Texts":
        if self.normalize_form is None:
            return texts
        return _rewrite_runs(texts, f"[{_unstable_in(self.normalize_form)}]", self._text)

    def _trace_text(self, row: Traced) -> Traced:
        return _trace_form(self.normalize_form, row) if self.normalize_form else row


@dataclass(frozen=True)
class StripAccents(TextTransform):
    """Decompose, drop the nonspacing marks, and compose what is left.

    >>> StripAccents()("Crème brûlée 한글")
    'Creme brulee 한글'
    """

    def _text(self, text: str) -> str:
        return normalize("NFC", strip_marks(normalize("NFD", text)))

    def _texts(self, texts: "Texts") -> "Texts":
        # Hangul syllables come back as they were, so they need no visit.
        unstable = rf"(?:(?![가-힣])[\p{{Mn}}{_unstable_in('NFD')}{_unstable_in('NFC')}])"
        return _rewrite_runs(texts, unstable, self._text)

    def _trace_text(self, row: Traced) -> Traced:
        # Marks go before any reordering, so that their neighbours do not come to cover them.
        bare = _trace_characters(row, lambda character: strip_marks(normalize("NFD", character)))
        return _trace_form("NFC", bare)
