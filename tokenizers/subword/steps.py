"""What the steps of a ``tokenizer.json`` offer.

Each step has three forms that agree: on plain strings, on items that keep Hugging Face's offsets,
and on a column. None of them ever gets an empty string, and only the last imports NumPy.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Protocol, TypeAlias

from wordspan.columns.items import Item
from wordspan.columns.lists import Column
from wordspan.columns.strings import Mask
from wordspan.core.errors import OptionError

Settings: TypeAlias = Mapping[str, Any]  # a section of the file, as JSON gave it


class Uncovered(OptionError):
    """We have no step for a part of the file. The message names it: "its normalizer Nmt"."""


class Normalizer(Protocol):
    fallback_for: (
        str  # which rows ``column`` may mark in ``Column.fallback``, as "that ...", or nothing
    )

    def text(self, text: str) -> str: ...

    def item(self, text: Item) -> Item:
        """The reference. ``text`` has an alignment."""

    def column(self, texts: Column) -> Column:
        """One string for each. It has spans and an alignment if ``texts`` has them."""


class PreTokenizer(Protocol):
    """Cuts a text into words, and may edit them. No word is empty.

    ``is_first`` says whether a text begins where its row does.
    """

    is_byte_level: bool  # whether the model gets each word's bytes; the words here stay text

    def words(self, text: str, is_first: bool) -> list[str]: ...

    def items(self, text: Item, is_first: bool) -> list[Item]:
        """The reference, which runs no kernel. ``text`` has an alignment, and so has each word."""

    def column(self, texts: Column, is_first: Mask) -> Column:
        """A list of words for each text. They have an alignment if ``texts`` has one."""

    def slow_path(self) -> str:
        """What ``explain()`` should say if a pattern has no kernel, or else nothing."""
