"""How Hugging Face aligns a new text to the old: each new character to a single old one.

A normalizer gives each new character with a count of the old ones that it uses up. The character
is aligned to the first of those, or to the last one used before it if it uses none. So a composed
letter does not cover its marks, and characters that are reordered leave their places behind.
"""

from collections.abc import Iterable

from wordspan.columns.alignment import COPIED, Part

Change = tuple[str, int]  # a new character, and how many old ones it uses up


def parts_from(changes: Iterable[Change], skipped: int = 0) -> list[Part]:
    """``skipped`` old characters come before the first that is used."""
    parts: list[Part] = []
    start = end = at = skipped  # the old characters from start to end are copied
    for _, used in changes:
        source = at if used else at - 1
        if source != end:
            parts.append((start, end, COPIED))
            start = source
        end, at = source + 1, at + used
    return [*parts, (start, end, COPIED)]


def shifted(parts: Iterable[Part], distance: int) -> list[Part]:
    return [(start + distance, end + distance, size) for start, end, size in parts]
