"""Reducing the lines of a Wikipedia XML dump to plain words."""

import re
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from wordspan.core.tracing import Traced
from wordspan.transforms.edits import traced
from wordspan.transforms.normalize import Lowercase
from wordspan.transforms.replace import RegexReplace
from wordspan.transforms.text import TextTransform

if TYPE_CHECKING:
    from wordspan.core.columns import Texts

_DIGIT_NAMES = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_SPELLED = {ord(str(digit)): f" {name} " for digit, name in enumerate(_DIGIT_NAMES)}

# No search runs past the next opening of its own kind, so even backtracking takes linear time.
_MARKUP = (
    (r"(?s)\A.*#(?:redirect|Redirect|REDIRECT).*", ""),
    (r"<[^<>\n]*>(?:[^\n]*>)?", ""),  # the dump's own elements, with what they hold on that line
    (r"&(?:amp;)?lt;", "<"),  # the article's tags are escaped within the dump
    (r"&(?:amp;)?gt;", ">"),
    (r"&amp;", "&"),
    (r"<ref[^<]*</ref>|<[^<>]*>", ""),
    (r"\[https?:[^\] ]*", "["),  # an outside link keeps its label
    (r"\|(?:thumb|left|right|[0-9]+px)(?![A-Za-z])", ""),
    (r"\[\[(?:[Ii]mage|[Ff]ile):[^\[\]]*\|", ""),  # a picture keeps its caption
    (r"\[\[[Cc]ategory:([^\[\]|]*)(?:\|[^\[\]]*)?\]\]", r"\g<1>"),
    (r"\[\[[a-z-]*:[^\[\]]*\]\]|\[\[[^\[\]|]*\|", ""),  # other languages; a link's hidden target
    (r"\{\{[^{}]*\}\}", ""),
    (r"\{[^{}]*\}|[\[\]]", ""),  # tables, and templates that held another
    (r"&#?[0-9A-Za-z]+;", " "),
)


class _SpellDigits(TextTransform):
    def _text(self, text: str) -> str:
        return text.translate(_SPELLED)

    def _texts(self, texts: "Texts") -> "Texts":
        from wordspan.transforms.splicing import rewrite, runs_of

        return rewrite(texts, texts.scan(runs_of("[0-9]")), self._text)

    def _trace_text(self, row: Traced) -> Traced:
        digits = re.finditer("[0-9]", row.value)
        return traced(row, ((*digit.span(), self._text(digit[0])) for digit in digits))


@cache
def _stages() -> tuple[TextTransform, ...]:
    return (
        *(RegexReplace(pattern, new, timeout=None) for pattern, new in _MARKUP),
        _SpellDigits(),
        RegexReplace(r"[^A-Za-z]+", " ", timeout=None),
        RegexReplace(r"\A | \Z", "", timeout=None),
        Lowercase(),
    )


@dataclass(frozen=True)
class FilterWikipediaXML(TextTransform):
    """Remove wiki markup, spell out digits, and leave only ``a`` to ``z`` and single spaces.

    >>> FilterWikipediaXML()("The [[Moon|moon]] of 42{{citation needed}}!")
    'the moon of four two'
    """

    def _text(self, text: str) -> str:
        for stage in _stages():
            text = stage._text(text)
        return text

    def _texts(self, texts: "Texts") -> "Texts":
        for stage in _stages():
            texts = stage._texts(texts)
        return texts

    def _trace_text(self, row: Traced) -> Traced:
        for stage in _stages():
            row = stage._trace_text(row)
        return row

    def _path(self) -> str:
        return _stages()[0]._path()
