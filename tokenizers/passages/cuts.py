"""Where one text is cut into passages. This loop is ``Chunker``'s reference.

The loop takes a few steps for each passage. Paragraphs and sentences are found beforehand, and
weaker boundaries only where a passage needs one.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from wordspan.columns.strings import Span
from wordspan.core.errors import DataError, option, show

# Boundaries, from the strongest. A line end inside a sentence still beats a space.
PARAGRAPH, SENTENCE, LINE, SPACE, COMMA, WORD, GRAPHEME, CODE_POINT = range(8)

# For re, unlike regex, \s is exactly what str.strip() removes.
_skip_space = re.compile(r"\s*").match
_first_space = re.compile(r"\s").search
_last_space = re.compile(r".*\s", re.DOTALL).match
_CONTEXT = 32  # characters past a limit, which tell whether a word or a grapheme goes on there
_STEPS_BACK = 3  # boundaries to try before searching for how much fits

Places = Sequence[int]  # in characters, in rising order


class TokenPlaces(NamedTuple):
    """Where the whole text's tokens lie. They are an estimate, since tokens change at a cut."""

    starts: Places
    ends: Places
    added: int  # how many tokens even an empty text gets


@dataclass(slots=True)
class PassageCutter:
    text: str
    size: int
    overlap: int
    strong: Sequence[Places]  # where paragraphs end, and sentences
    weak: Sequence[Callable[[str], Places]]  # these find where clauses, words and graphemes begin
    count: Callable[[int, int], int] | None = None  # a slice's tokens; None to count characters
    tokens: TokenPlaces | None = None

    def passages(self) -> list[Span]:
        found: list[Span] = []
        start = fresh = self._after_space(0)  # no passage holds the text from ``fresh`` on
        level = PARAGRAPH
        while fresh < len(self.text):
            tolerated = max(level, SPACE)
            end, level = self._end(start, fresh)
            if start < fresh and (end <= fresh or level > tolerated):
                # The overlap gives way if it leaves no room, or alone forces a cut with no space.
                other_end, other_level = self._end(fresh, fresh)
                if end <= fresh or other_level < level:
                    start, end, level = fresh, other_end, other_level
            if end <= fresh:
                raise self._too_small(fresh)
            found.append((start, end))
            fresh = self._after_space(end)
            shares = self.overlap and fresh < len(self.text)
            start = self._after_space(self._shared_from(start, end, level)) if shares else fresh
        return found

    def _too_small(self, at: int) -> DataError:
        assert self.count
        needed = self.count(at, at + 1)
        return DataError(
            f"the character {show(self.text[at])} at position {at} is {needed} tokens on its own, "
            "and " + option("size") + f" is {self.size}. Raise it to at least {needed}."
        )

    def _after_space(self, at: int) -> int:
        return _skip_space(self.text, at).end()  # type: ignore[union-attr]

    def _end(self, start: int, fresh: int) -> tuple[int, int]:
        """A passage's end and its boundary's level. It is ``fresh`` if nothing new fits."""
        limit, tries = self._limit(start), 0
        while limit > fresh:
            cut, level = self._last_boundary(start, fresh, self._after_space(limit))
            end = fresh + len(self.text[fresh:cut].rstrip())
            if self.count is None or self.count(start, end) <= self.size:
                return end, level
            limit, tries = end - 1, tries + 1
            if tries >= _STEPS_BACK:
                limit = self._searched_limit(start, limit)
                if end - start > 4 * (limit - start):
                    self.tokens = None  # far off, as after Truncate, and costly to check
        return fresh, CODE_POINT

    def _limit(self, start: int) -> int:
        """How far a passage may reach."""
        if self.count is None:
            return min(start + self.size, len(self.text))
        if self.tokens:
            starts, ends, added = self.tokens
            first_over = bisect_right(ends, start) + max(self.size - added, 0)
            if first_over >= len(starts):
                return len(self.text)
            if starts[first_over] > start:
                return starts[first_over]
        return self._searched_limit(start, len(self.text))

    def _searched_limit(self, start: int, most: int) -> int:
        count = self.count
        assert count
        return start + _longest(lambda n: count(start, start + n), self.size, most - start)

    def _last_boundary(self, start: int, fresh: int, reach: int) -> tuple[int, int]:
        """The last of the strongest boundaries after ``fresh`` and up to ``reach``."""
        text = self.text
        if reach == len(text):
            return reach, PARAGRAPH
        for level, places in enumerate(self.strong):
            if (after := bisect_right(places, reach)) and places[after - 1] > fresh:
                return places[after - 1], level
        if (line_end := text.rfind("\n", fresh, reach)) >= 0:
            return line_end, LINE
        if space := _last_space(text, fresh, reach):
            return space.end(), SPACE
        for level, find in enumerate(self.weak, COMMA):
            places = find(text[start : reach + _CONTEXT])
            if (cut := start + places[bisect_right(places, reach - start) - 1]) > fresh:
                return cut, level
        return reach, CODE_POINT

    def _shared_from(self, start: int, end: int, cut_level: int) -> int:
        """The first of the strongest boundaries in a passage's overlap; ``end`` if it has none."""
        text, first = self.text, max(self._overlap_limit(start, end), start + 1)
        for places in self.strong:
            if (at := bisect_left(places, first)) < len(places) and places[at] < end:
                return places[at]
        if space := _first_space(text, first - 1, end):
            return space.end()
        for level, find in enumerate(self.weak[: 2 + (cut_level > WORD)], COMMA):
            places = find(text[start:end])
            for place in places[bisect_left(places, first - start) :]:
                if start + place < end and (
                    level != WORD or cut_level >= COMMA or text[start + place].isalnum()
                ):
                    return start + place
        return end

    def _overlap_limit(self, start: int, end: int) -> int:
        if (count := self.count) is None:
            return end - self.overlap
        if not self.tokens:
            return end - _longest(lambda n: count(end - n, end), self.overlap, end - start)
        last_before = bisect_left(self.tokens.starts, end) - self.overlap - 1
        return min(self.tokens.ends[last_before], end) if last_before >= 0 else start


def _longest(count: Callable[[int], int], allowed: int, most: int) -> int:
    """A length that fits while the next does not. Doubling keeps the work near that length."""
    fits, tried = 0, min(allowed, most)
    while fits < most and count(tried) <= allowed:
        fits, tried = tried, min(2 * tried, most)
    return fits + bisect_right(range(fits + 1, tried), allowed, key=count)
