"""SentencePiece's map of characters, applied as Hugging Face does it.

A grapheme of under six bytes that begins with a key is replaced whole, even if the key is only a
part of it. In any other grapheme, each character is looked up by itself.
"""

from __future__ import annotations

import re
import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache

from wordspan.columns import edits
from wordspan.columns.alignment import Part
from wordspan.columns.code_points import Ranges, merged, ranges_of
from wordspan.columns.items import Item
from wordspan.columns.lists import Column
from wordspan.columns.strings import having
from wordspan.core.forking import cached_property
from wordspan.core.imports import np
from wordspan.tokenizers.subword.normalizers.alignment import Change, parts_from
from wordspan.tokenizers.subword.normalizers.character_sets import (
    HANGUL,
    as_set,
    as_wide_set,
    graphemes,
    hub_pattern,
    hub_ranges,
    run_scanner,
)
from wordspan.tokenizers.subword.normalizers.prefilter import remembering, verdicts

# What a run of characters may do: nothing, change, begin with a deletion, or reach far around it.
_STAYS, _CHANGES, _DELETES, _REACHES = range(4)


class Precompiled:
    fallback_for = (
        "that begins with a character that is dropped, or holds one of a few rare graphemes"
    )

    def __init__(self, replacements: Mapping[str, str]) -> None:
        self._replacements = replacements
        self._singles = {ord(old): new for old, new in replacements.items() if len(old) == 1}
        self._longer = [old for old in replacements if len(old) > 1]
        self._deleting = {old[0] for old, new in replacements.items() if not new}
        self._rewritten, self._parts = remembering(self.text), remembering(self._region_parts)
        self._verdict, self._edits_in = remembering(self._judge), remembering(self._grapheme_edits)

    def _grapheme_edits(self, grapheme: str) -> list[tuple[int, str]]:
        """How many characters give way to which text, from the first to the last."""
        if len(grapheme.encode(errors="surrogatepass")) <= LONGEST_KEY:
            for size in range(1, len(grapheme) + 1):
                if (new := self._replacements.get(grapheme[:size])) is not None:
                    return [(len(grapheme), new)]
        return [(1, self._replacements.get(old, old)) for old in grapheme]

    def _edits(self, text: str) -> Iterator[tuple[int, str]]:
        for grapheme in graphemes().findall(text):
            yield from self._edits_in(grapheme)

    def item(self, text: Item) -> Item:
        if not self._changing.search(text.value):
            return text
        # Hugging Face forgets what it drops at the start, so all that follows is aligned too early.
        changes, _ = _changes(self._edits(text.value))
        return text.edited("".join(new for new, _ in changes), parts_from(changes))

    def _region_parts(self, region: str) -> list[Part]:
        return parts_from(*_changes(self._edits(region)))

    @cached_property
    def _last_characters(self) -> Ranges:
        """A text that has none of these holds no key."""
        return ranges_of({old[-1] for old in self._replacements})

    @cached_property
    def _changing(self) -> re.Pattern[str]:
        return re.compile(as_wide_set(self._last_characters))

    @cached_property
    def _joined(self) -> re.Pattern[str]:
        """Matches at each changing character that may be in a short grapheme with others."""
        ends = {old[-1] for old in self._longer} | {"\r", *_characters(hub_ranges("prepended"))}
        return re.compile(f"{as_set(ranges_of(ends))}|.{as_wide_set(hub_ranges('joining'))}", re.S)

    def text(self, text: str) -> str:
        is_joined = False

        def replace_one(found: re.Match[str]) -> str:
            nonlocal is_joined
            is_joined = is_joined or bool(self._joined.match(text, found.start()))
            return self._singles.get(ord(found[0]), found[0])

        new = self._changing.sub(replace_one, text)
        return "".join(new for _, new in self._edits(text)) if is_joined else new

    @cached_property
    def _run_members(self) -> Ranges:
        """A run of these, with the character before it if that is joined, can be mapped alone.

        The first character of a longer key is left out, since it is mostly a common letter. It
        is needed only where its fate or its alignment may depend on what comes before it.
        """
        joinable = re.compile(
            as_set(merged([*HANGUL, *hub_ranges("pictographs"), *hub_ranges("consonants")]))
        )
        firsts = {*filter(joinable.match, {old[0] for old in self._longer}), *self._deleting}
        if any(old[0] == "\r" for old in self._replacements):
            firsts |= {"\r", "\n"}
        own = ranges_of([*firsts, *map(chr, self._singles)])
        return merged([*own, *hub_ranges("joining"), *hub_ranges("prepended")])

    def _judge(self, run: str) -> int:
        if _reaching().search(run):
            return _REACHES
        if not self._changing.search(run):
            return _STAYS
        return _DELETES if run[0] in self._deleting else _CHANGES

    def column(self, texts: Column) -> Column:
        texts = edits.packed(texts)
        strings = texts.strings
        runs = strings.scan(run_scanner(self._run_members))
        kinds = verdicts(strings, runs, self._verdict)
        is_hard = kinds == _REACHES
        if texts.alignment and (deletes := kinds == _DELETES).any():
            is_hard |= deletes & (runs.starts == np.repeat(strings.starts, runs.counts()))
        if is_hard.any():
            fallback = having(runs.rows, is_hard)
            texts = replace(
                texts, fallback=fallback if texts.fallback is None else fallback | texts.fallback
            )
        runs = edits.with_character_before(strings, runs.keep(kinds != _STAYS), _may_attach)
        return edits.rewrite(texts, runs, self._rewritten, self._parts)


def _characters(ranges: Ranges) -> Iterator[str]:
    return (chr(point) for pair in ranges for point in range(*pair))


@cache
def _reaching() -> re.Pattern[str]:
    """What may join the character after a run to a grapheme that is still short."""
    return re.compile(f"{hub_pattern('prepended').pattern}|[©®]\u200d")


@cache
def _attaching() -> re.Pattern[str]:
    return re.compile(as_set(merged([*hub_ranges("joining"), *HANGUL])))


def _may_attach(run: str) -> bool:
    return _attaching().match(run) is not None


def _changes(edits: Iterable[tuple[int, str]]) -> tuple[list[Change], int]:
    """The changes, and how many characters are dropped before the first."""
    changes: list[Change] = []
    skipped = 0
    for size, new in edits:
        changes += ((character, int(n < size)) for n, character in enumerate(new))
        if (unused := size - len(new)) > 0 and changes:
            changes[-1] = changes[-1][0], changes[-1][1] + unused
        elif unused > 0:
            skipped += unused
    return changes, skipped


LONGEST_KEY = 5  # in bytes; Hugging Face looks up no longer grapheme
_MOST_NODES = 2**19  # real maps have some thousands within reach, but a damaged one may loop
_HAS_VALUE, _IS_VALUE = 1 << 8, 1 << 31


def replacements_in(charsmap: bytes) -> dict[str, str]:
    """The entries that Hugging Face can reach. Raises ValueError if the map is damaged.

    It takes the shortest key that fits, so a key that begins with another is left out.
    """
    try:
        count = struct.unpack_from("<I", charsmap)[0] // 4
        return _walk(struct.unpack_from(f"<{count}I", charsmap, 4), charsmap[4 + 4 * count :])
    except (struct.error, IndexError) as error:
        raise ValueError("the map is cut short") from error


def _walk(units: tuple[int, ...], values: bytes) -> dict[str, str]:
    def base_of(place: int) -> int:
        unit = units[place]
        return place ^ (unit >> 10 << ((unit & 1 << 9) >> 6))

    # A child lies at its parent's base, exclusive-or its own byte.
    children = defaultdict(list)
    for place, unit in enumerate(units):
        if unit < _IS_VALUE and (byte := unit & 0xFF):
            children[place ^ byte].append(place)
    found: dict[str, str] = {}
    waiting, seen = [(base_of(0), b"")], 0
    while waiting:
        base, prefix = waiting.pop()
        if (seen := seen + len(children[base])) > _MOST_NODES:
            raise ValueError("the map has too many keys")
        for place in children[base]:
            key = prefix + bytes([place ^ base])
            if units[place] & _HAS_VALUE:
                start = units[base_of(place)] & ~_IS_VALUE
                found[key.decode()] = values[start : values.index(0, start)].decode()
            elif len(key) < LONGEST_KEY:
                waiting.append((base_of(place), key))
    return found
