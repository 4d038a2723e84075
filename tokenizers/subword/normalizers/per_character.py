"""Normalizers that change each character by itself: case, marks, and BERT's cleaning."""

import re
from dataclasses import replace
from functools import partial

from wordspan.columns import edits
from wordspan.columns.alignment import Part
from wordspan.columns.code_points import Ranges, complement, merged
from wordspan.columns.items import Item
from wordspan.columns.lists import Column
from wordspan.core.forking import cached_property
from wordspan.tokenizers.subword.bert.cleaning import HubCleaning
from wordspan.tokenizers.subword.normalizers.character_sets import (
    as_wide_set,
    hub_pattern,
    hub_ranges,
    run_scanner,
)
from wordspan.tokenizers.subword.normalizers.prefilter import each_character, remembering
from wordspan.transforms.text.plans import TextFunction, parts_by_character, traced

_NO_CLEANING = HubCleaning(False, False, False, False)


class Characterwise:
    """``change`` takes any text, and leaves alone all but the characters in ``changing``."""

    fallback_for = ""

    def __init__(self, changing: Ranges, change: TextFunction) -> None:
        self._changing, self._change = changing, remembering(change)

    @cached_property
    def _runs(self) -> re.Pattern[str]:
        one = as_wide_set(self._changing)
        return re.compile(f"{one}{one}*")  # re skips ahead to a set, but not to a repeat

    def text(self, text: str) -> str:
        return self._runs.sub(lambda run: self._change(run[0]), text)

    def item(self, text: Item) -> Item:
        runs = self._runs.finditer(text.value)
        places = (at for run in runs for at in range(*run.span()))
        return traced(text, ((at, at + 1, self._change(text.value[at])) for at in places))

    def _parts(self, region: str) -> list[Part]:
        return list(parts_by_character(map(self._change, region)))

    def column(self, texts: Column) -> Column:
        texts = edits.packed(texts)
        runs = texts.strings.scan(run_scanner(self._changing))
        # There are far fewer distinct characters than distinct runs.
        found = each_character(texts.strings.data, runs)
        return edits.rewrite(texts, found, self._change, self._parts)


class HubLowercase(Characterwise):
    """Unlike ``str.lower``, it knows no final sigma."""

    def __init__(self) -> None:
        capitals = merged([*hub_ranges("upper"), *hub_ranges("longer")])
        beyond_ascii = _without(capitals, (0, 0x80))
        super().__init__(beyond_ascii, replace(_NO_CLEANING, lowercase=True).normalize)

    def text(self, text: str) -> str:
        return text.lower() if text.isascii() else self._change(text)

    def item(self, text: Item) -> Item:
        return super().item(text)._replace(value=self.text(text.value))

    def column(self, texts: Column) -> Column:
        return edits.lower_ascii(super().column(texts))


def dropping(class_name: str) -> Characterwise:
    return Characterwise(hub_ranges(class_name), partial(hub_pattern(class_name).sub, ""))


def bert_cleaning() -> Characterwise:
    """Drops control characters, and makes every space a plain one."""
    changing = _without(merged([*hub_ranges("dropped"), *hub_ranges("spaces")]), (0x20, 0x21))
    return Characterwise(changing, replace(_NO_CLEANING, clean_text=True).normalize)


def chinese_spacing() -> Characterwise:
    spread = replace(_NO_CLEANING, handle_chinese_chars=True).normalize
    return Characterwise(hub_ranges("chinese"), spread)


def _without(ranges: Ranges, left_out: tuple[int, int]) -> Ranges:
    return complement(merged([*complement(ranges), left_out]))
