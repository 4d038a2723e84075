"""Between traditional and simplified Chinese, through OpenCC."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from wordspan.columns import edits
from wordspan.columns.alignment import COPIED, Part
from wordspan.columns.items import Item
from wordspan.columns.lists import Column
from wordspan.core.base_transform import Transform
from wordspan.core.errors import check_choice
from wordspan.core.imports import import_extra
from wordspan.core.plan import Plan, Request, kernel
from wordspan.core.rows import Cell
from wordspan.core.values import set_options
from wordspan.patterns.classes import runs_of
from wordspan.transforms.text.plans import TextFunction, each_text, text_plan

# OpenCC refuses a lone surrogate, and with some configs drops all that follows a NUL. So it gets
# the text between them.
_CONVERTIBLE = re.compile(r"[^\x00\ud800-\udfff]+")
# No phrase of OpenCC's holds one of these, so the spans between them convert on their own.
_BREAKS = r"\x00-\x20。！？"
_STRETCHES = re.compile(rf"[^{_BREAKS}\ud800-\udfff]+")
# The exception is a description of a character, such as ⿰马马. OpenCC leaves its parts as they
# are, and takes any character for a part, even a space.
_DESCRIBING = "[\u2ff0-\u2fff\u31ef]"
_DESCRIBES = re.compile(_DESCRIBING)

# To test a cut, this many characters after it are converted. Only the first of the result count,
# since the window may end inside a phrase. Both are well above the longest phrase, which has 15.
_WINDOW, _TRUSTED = 64, 24


@cache
def _configs() -> list[str]:
    library = import_extra("opencc", "opencc", "ConvertChinese")
    return sorted(name.removesuffix(".json") for name in library.CONFIGS)


@cache
def _opencc(config: str) -> TextFunction:
    library = import_extra("opencc", "opencc", "ConvertChinese")
    # Given a bare name, OpenCC would prefer a file of that name in the current folder.
    shipped = Path(library.__file__).parent / "clib" / "share" / "opencc" / f"{config}.json"
    convert: TextFunction = library.OpenCC(str(shipped) if shipped.exists() else config).convert
    return convert


def _parts(config: str, old: str) -> list[Part]:
    """How the conversion of a span is made of it."""
    new = _opencc(config)(old)
    # Equal lengths alone prove nothing, since one phrase may grow as much as another shrinks.
    # But only regional phrases do either: "s2twp" has them, and "s2tw" is the same without them.
    plain = config.removesuffix("p")
    has_phrases = plain != config and plain in _configs() and _opencc(plain)(old) != new
    if len(new) == len(old) and not has_phrases:
        return [(0, len(old), COPIED)]
    return list(_phrases(_opencc(config), old, new))


def _phrases(convert: TextFunction, old: str, new: str) -> Iterator[Part]:
    """OpenCC does not say what it matched, so cut wherever the two sides convert as they did."""
    start = done = 0
    while start < len(old):
        for end in range(start + 1, min(start + _WINDOW, len(old))):
            if new.startswith(phrase := convert(old[start:end]), done):
                following = convert(old[end : end + _WINDOW])[:_TRUSTED]
                if new.startswith(following, done + len(phrase)):
                    size = len(phrase)
                    break
        else:
            end, size = len(old), len(new) - done
        yield start, end, COPIED if size == end - start else size
        start, done = end, done + size


@dataclass(frozen=True)
class ConvertChinese(Transform):
    """Convert Chinese as OpenCC does. It needs ``pip install ".[opencc]"``.

    Put it before the tokenizer, since a character's form can depend on the phrase around it.

    Args:
        config: One of OpenCC's. ``"t2s"`` goes from traditional to simplified and ``"s2t"``
            back. ``"tw2s"`` and ``"hk2s"`` know the forms of Taiwan and Hong Kong, and
            ``"tw2sp"`` and ``"s2twp"`` also exchange regional words.

    Returns:
        A transform of a text, or of each token in any depth of lists.

    Example:
        >>> import wordspan as ws
        >>> ws.ConvertChinese()("頭髮很乾淨")
        '头发很干净'
    """

    config: str = "t2s"

    def __post_init__(self) -> None:
        if isinstance(self.config, str):
            set_options(self, config=self.config.removesuffix(".json"))
        check_choice("config", self.config, _configs())

    def apply(self, text: Cell) -> Cell:
        return each_text(self.__converted, text, self)

    __wordspan_respell__ = apply

    def __converted(self, text: str) -> str:
        convert = _opencc(self.config)
        return _CONVERTIBLE.sub(lambda found: convert(found[0]), text)

    def __item(self, old: Item) -> Item:
        parts: list[Part] = []
        done = 0
        regions = _CONVERTIBLE if _DESCRIBES.search(old.value) else _STRETCHES
        for found in regions.finditer(old.value):
            at, own = found.start(), _parts(self.config, found[0])
            parts.append((done, at, COPIED))
            parts += [(at + start, at + end, size) for start, end, size in own]
            done = found.end()
        return old.edited(self.__converted(old.value), [*parts, (done, len(old.value), COPIED)])

    def __column(self, column: Column) -> Column:
        column = edits.packed(column)
        describes = column.strings.scan(runs_of(_DESCRIBING)).counts() > 0
        regions = column.strings.scan(runs_of(f"[^{_BREAKS}]"))
        column = edits.rewrite(
            column, regions, _opencc(self.config), lambda old: _parts(self.config, old)
        )
        return replace(column, fallback=describes) if describes.any() else column

    def __wordspan_plan__(self, request: Request) -> Plan:
        path = kernel("vector", self.__column, ", and OpenCC on each distinct region")
        path = replace(path, fallback_for="with an ideographic description character")
        return text_plan(self, request, self.__converted, self.__item, path)
