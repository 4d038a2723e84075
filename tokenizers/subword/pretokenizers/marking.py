"""The pre-tokenizers that put a mark, such as a space or ▁, in front of words."""

from __future__ import annotations

from functools import cache

from wordspan.columns.alignment import COPIED, ColumnAlignment, Part
from wordspan.columns.code_points import Ranges, complement, ranges_of
from wordspan.columns.items import Item
from wordspan.columns.lists import Column, Lists
from wordspan.columns.strings import Ints, Mask, Strings, Texts, offsets_from
from wordspan.core.imports import np
from wordspan.patterns.compiled import compiled_pattern
from wordspan.tokenizers.subword.pretokenizers.engine_classes import union, written
from wordspan.tokenizers.subword.pretokenizers.splitting import slow_path_of


def _regions(marks: str, dropped: Ranges = ()) -> str:
    """A pattern that cuts before each of these marks."""
    other = written(complement(union(ranges_of(marks), dropped)))
    return f"{written(ranges_of(marks))}{other}*|{other}+"


def _prefixed(text: Item, mark: str) -> Item:
    """An added mark comes from the same place as the first character."""
    if text.value[0] == mark:
        return text
    return text.edited(mark + text.value, [(0, 1, 1), (0, len(text.value), COPIED)])


class PrefixSpace:
    """A text that does not begin with a space gets one."""

    is_byte_level = False

    def words(self, text: str, is_first: bool) -> list[str]:
        return [text if text[0] == " " else " " + text]

    def items(self, text: Item, is_first: bool) -> list[Item]:
        return [_prefixed(text, " ")]

    def column(self, texts: Column, is_first: Mask) -> Column:
        rows = np.arange(len(texts) + 1, dtype=np.int32)
        return Column(Lists(rows, _marked(texts, texts.strings, " ")))

    def slow_path(self) -> str:
        return ""


class Metaspace:
    """Spaces become marks, a text may get one in front, and each mark may begin a word."""

    is_byte_level = False

    def __init__(self, mark: str, scheme: str, splits: bool) -> None:
        self.mark, self.scheme, self.splits = mark, scheme, splits
        self._matcher = compiled_pattern(_regions(" " + mark))

    def _prepends(self, is_first: bool) -> bool:
        return self.scheme == "always" or (self.scheme == "first" and is_first)

    def words(self, text: str, is_first: bool) -> list[str]:
        text = text.replace(" ", self.mark)
        if text[0] != self.mark and self._prepends(is_first):
            text = self.mark + text
        return self._matcher.tokens(text) if self.splits else [text]

    def items(self, text: Item, is_first: bool) -> list[Item]:
        whole: Part = (0, len(text.value), COPIED)
        text = text.edited(text.value.replace(" ", self.mark), [whole])
        if self._prepends(is_first):
            text = _prefixed(text, self.mark)
        if not self.splits:
            return [text]
        return [text.slice(start, end) for start, end in self._matcher.spans(text.value)]

    def column(self, texts: Column, is_first: Mask) -> Column:
        old = texts.strings
        found = old.scan(self._matcher)
        marked = _marked(texts, old.at(found), self.mark)
        rows, new, firsts = found.rows, marked.strings, found.rows[:-1]
        if self.scheme != "always":  # every word has a mark by now, so some must begin after it
            is_bare = _mark_sizes(old, self.mark) == 0
            if self.scheme == "first":
                is_bare &= ~is_first
            new = Strings(new.data, new.starts.copy(), new.ends)
            new.starts[firsts[is_bare]] += len(self.mark.encode())
        if not self.splits:
            new = Strings(new.data, new.starts.take(firsts), new.ends.take(rows[1:] - 1))
            rows = np.arange(len(rows), dtype=np.int32)
        return Column(Lists(rows, Column(new, alignment=marked.alignment)))

    def slow_path(self) -> str:
        return slow_path_of(self._matcher)


class MarkedWords:
    """WhitespaceSplit and then a Metaspace that always prepends and splits, in one scan."""

    is_byte_level = False

    def __init__(self, mark: str, whitespace: Ranges) -> None:
        self._mark, self._matcher = mark, compiled_pattern(_regions(mark, whitespace))

    def words(self, text: str, is_first: bool) -> list[str]:
        mark, words = self._mark, self._matcher.tokens(text)
        if mark in text or not words:
            return [word if word[0] == mark else mark + word for word in words]
        return (mark + f" {mark}".join(words)).split(" ")

    def items(self, text: Item, is_first: bool) -> list[Item]:
        spans = self._matcher.spans(text.value)
        return [_prefixed(text.slice(start, end), self._mark) for start, end in spans]

    def column(self, texts: Column, is_first: Mask) -> Column:
        found = texts.strings.scan(self._matcher)
        return Column(Lists(found.rows, _marked(texts, texts.strings.at(found), self._mark)))

    def slow_path(self) -> str:
        return slow_path_of(self._matcher)


def _mark_sizes(words: Strings, mark: str) -> Ints:
    """The bytes of the space or the mark that each word begins with, or 0."""
    leads, encoded = words.data.take(words.starts), mark.encode()
    sizes: Ints = (leads == ord(" ")).astype(np.int32)
    chosen = np.flatnonzero(leads == encoded[0])
    for n in range(1, len(encoded)):
        chosen = chosen[words.data.take(words.starts.take(chosen) + n) == encoded[n]]
    sizes[chosen] = len(encoded)
    return sizes


def _marked(texts: Column, words: Strings, mark: str) -> Column:
    """These spans of the texts, each with the mark in front or in the place of a first space."""
    count, width = len(words), len(mark.encode())
    # The marks are the separators of a join, which begins with an empty string.
    starts, ends = np.zeros((2, count + 1), np.int32)
    starts[1:], ends[1:] = words.starts + _mark_sizes(words, mark), words.ends
    offsets = offsets_from(ends[1:] - starts[1:] + width)
    joined = Strings(words.data, starts, ends).join(np.array([0, count + 1], np.int32), mark)
    earlier = texts.alignment

    def alignment() -> ColumnAlignment:
        assert earlier
        if not count:
            return earlier()
        leads = words.data.take(words.starts)
        first_ends = words.starts + 1 + (leads >= 0xC0) + (leads >= 0xE0) + (leads >= 0xF0)
        # Each word has two parts: the mark, which comes from its first character, and the rest.
        parts = np.zeros((5, 2 * count), np.int32)
        marks, rests = parts[:, ::2], parts[:, 1::2]
        marks[0], marks[1], marks[2] = words.starts, first_ends, width
        marks[3], marks[4] = earlier().locate(words.starts, first_ends)
        rests[0], rests[1], rests[2] = starts[1:], ends[1:], COPIED
        return earlier().edited(parts[0], parts[1], parts[2], (parts[3], parts[4]))

    return Column(Texts(joined.data, offsets), alignment=earlier and cache(alignment))
