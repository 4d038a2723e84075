"""Reducing the lines of a Wikipedia XML dump to plain words."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import TypeVar

from wordspan.columns import edits
from wordspan.columns.alignment import Part
from wordspan.columns.items import Item
from wordspan.columns.lists import Column
from wordspan.core.base_transform import Transform
from wordspan.core.plan import Plan, Request, kernel
from wordspan.core.rows import Cell
from wordspan.patterns.classes import runs_of
from wordspan.transforms.text.normalize import lowered_column, lowered_item
from wordspan.transforms.text.plans import each_text, parts_by_character, text_plan
from wordspan.transforms.text.replace import Replacer

Form = TypeVar("Form", str, Item, Column)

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


_SPACING = ((r"[^A-Za-z]+", " "), (r"\A | \Z", ""))


@cache
def _replacers(rules: tuple[tuple[str, str], ...]) -> list[Replacer]:
    return [Replacer(pattern, new, True, None) for pattern, new in rules]


def _spelled(text: str) -> str:
    return text.translate(_SPELLED)


def _spelled_parts(text: str) -> list[Part]:
    return list(parts_by_character(map(_spelled, text)))


def _filtered(
    value: Form,
    substitute: Callable[[Replacer, Form], Form],
    spell: Callable[[Form], Form],
    lower: Callable[[Form], Form],
) -> Form:
    """The steps in their order, for a text in any of its forms."""
    for replacer in _replacers(_MARKUP):
        value = substitute(replacer, value)
    value = spell(value)
    for replacer in _replacers(_SPACING):
        value = substitute(replacer, value)
    return lower(value)


def _of_text(text: str) -> str:
    return _filtered(text, Replacer.reference, _spelled, str.lower)


def _of_item(kernels: bool, item: Item) -> Item:
    return _filtered(
        item,
        lambda replacer, item: replacer.item(kernels, item),
        lambda item: item.edited(_spelled(item.value), _spelled_parts(item.value)),
        lowered_item,
    )


def _of_column(column: Column) -> Column:
    def spell(texts: Column) -> Column:
        digits = texts.strings.scan(runs_of("[0-9]"))
        return edits.rewrite(texts, digits, _spelled, _spelled_parts)

    return _filtered(column, Replacer.column, spell, lowered_column)


@dataclass(frozen=True)
class FilterWikipediaXML(Transform):
    """Remove wiki markup, spell out digits, and leave only ``a`` to ``z`` and single spaces.

    Returns:
        A transform of a text, or of each token in any depth of lists.

    Example:
        >>> import wordspan as ws
        >>> ws.FilterWikipediaXML()("The [[Moon|moon]] of 42{{citation needed}}!")
        'the moon of four two'
    """

    def apply(self, text: Cell) -> Cell:
        return each_text(_of_text, text, self)

    def __wordspan_plan__(self, request: Request) -> Plan:
        trace = partial(_of_item, request.kernels)
        return text_plan(self, request, _of_text, trace, kernel("scan", _of_column))
