"""Normal forms and case folding, on Unicode data that does not come from the interpreter."""

from importlib import import_module
from itertools import groupby
from typing import Literal

import regex
import unicodedata2

Form = Literal["NFC", "NFD", "NFKC", "NFKD"]

_MARKS = regex.compile(r"\p{Mn}+")
_LONG = 2000
_LONG_RUN = regex.compile(r"[\p{M}\uff9e\uff9f]{100,}")
_IGNORABLE = regex.compile(r"\p{Default_Ignorable_Code_Point}")
_FULL_FOLDING = regex.IGNORECASE | regex.FULLCASE | regex.UNICODE
_fold_case = import_module("regex._regex").fold_case

# regex leaves these two alone, so that a pattern can match them the Turkic way as well.
_CAPITAL_IS = str.maketrans({"I": "i", "İ": "i\u0307"})


def normalize(form: str, text: str) -> str:
    """``text`` in the form ``"NFC"``, ``"NFD"``, ``"NFKC"`` or ``"NFKD"``."""
    if text.isascii():
        return text
    if len(text) > _LONG:
        text = _LONG_RUN.sub(lambda run: _in_order("NFKD" if "K" in form else "NFD", run[0]), text)
    return str(unicodedata2.normalize(form, text))


def _in_order(form: str, marks: str) -> str:
    """``unicodedata2`` sorts marks by insertion, which is quadratic on a long run."""
    parts = "".join(unicodedata2.normalize(form, mark) for mark in marks)
    runs = groupby(parts, lambda part: unicodedata2.combining(part) > 0)
    return "".join("".join(sorted(run, key=unicodedata2.combining)) for _, run in runs)


def casefold(text: str) -> str:
    """NFKC_Casefold: fold each character by itself, then compose."""
    return normalize("NFC", text.translate(_FOLDED))


def strip_marks(text: str) -> str:
    """``text`` without nonspacing marks. It is not decomposed first."""
    return text if text.isascii() else _MARKS.sub("", text, concurrent=False)


class _Folded(dict[int, str]):
    """The NFKC_Casefold of each code point, worked out when it is first met."""

    def __missing__(self, point: int) -> str:
        before, text = None, chr(point)
        while text != before:
            folded = _fold_case(_FULL_FOLDING, normalize("NFKC", text)).translate(_CAPITAL_IS)
            before, text = text, normalize("NFKC", _IGNORABLE.sub("", folded))
        self[point] = text
        return text


_FOLDED = _Folded()
