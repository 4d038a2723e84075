"""Added tokens, which are taken out of a text before a model sees it. BERT's are the same."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import regex

from wordspan.columns.code_points import bitmap
from wordspan.columns.strings import Found, Strings, offsets_from
from wordspan.core.forking import cached_property
from wordspan.core.imports import np
from wordspan.core.limits import MAX_WORD_CHARACTERS
from wordspan.kernels import native
from wordspan.tokenizers.subword.steps import Settings, Uncovered

_LONG = 64  # characters
TEXT = -1  # in the place of an id, for a span between added tokens


class AddedToken(NamedTuple):
    content: str
    special: bool = False
    normalized: bool = False  # whether it is looked for in the normalized text
    single_word: bool = False  # whether it does not count beside a letter or a digit
    lstrip: bool = False  # whether it takes the spaces before it along
    rstrip: bool = False

    @staticmethod
    def from_json(entry: Settings) -> AddedToken:
        return AddedToken(entry["content"], *(bool(entry.get(t)) for t in AddedToken._fields[1:]))


class AddedTokens:
    """Finds tokens by their texts: the leftmost first, and there the longest.

    With ``skips_special``, a special token's text still hides what it overlaps, but stays text.
    """

    def __init__(self, tokens: Mapping[str, tuple[int, AddedToken]], skips_special: bool) -> None:
        if max(map(len, tokens), default=0) > MAX_WORD_CHARACTERS:
            raise Uncovered(f"an added token of more than {MAX_WORD_CHARACTERS:,} characters")
        self._skips = skips_special
        is_idle = all(token.special and skips_special for _, token in tokens.values())
        self._tokens = {} if is_idle else tokens

    def __bool__(self) -> bool:
        return bool(self._tokens)

    @cached_property
    def _classes(self) -> tuple[str, str]:
        from wordspan.tokenizers.subword.pretokenizers.pattern_dialects import (
            space_class,
            word_class,
        )

        return word_class(), space_class()

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        return regex.compile("|".join(map(regex.escape, sorted(self._tokens, key=len)[::-1])))

    def _is_in(self, which: int, character: str) -> bool:
        return regex.match(self._classes[which], character) is not None

    def _reference(self, text: str) -> Iterator[tuple[int, int, int]]:
        done = 0
        for match in self._pattern.finditer(text):
            (number, token), (start, end) = self._tokens[match[0]], match.span()
            neighbours = text[max(start - 1, 0) : start] + text[end : end + 1]
            if (token.special and self._skips) or (
                token.single_word and any(self._is_in(0, character) for character in neighbours)
            ):
                continue
            while token.lstrip and start > done and self._is_in(1, text[start - 1]):
                start -= 1
            start = max(start, done) if token.lstrip else start
            while token.rstrip and self._is_in(1, text[end : end + 1]):
                end += 1
            if start < end:
                yield start, end, number
            done = end

    @cached_property
    def _kernel(self) -> native.AddedScanner:
        return self._scanner(self._tokens)

    @cached_property
    def _long_tokens(self) -> list[str]:
        return [text for text in self._tokens if len(text) > _LONG]

    @cached_property
    def _short_kernel(self) -> native.AddedScanner:
        return self._scanner({text: t for text, t in self._tokens.items() if len(text) <= _LONG})

    def _kernel_for(self, text: str | Strings) -> native.AddedScanner:
        """The kernel follows a token from each place anew, so ``in`` looks for long ones first."""
        if not self._long_tokens:
            return self._kernel
        whole = text if isinstance(text, str) else text.data.tobytes().decode(errors="replace")
        return self._kernel if any(t in whole for t in self._long_tokens) else self._short_kernel

    def _scanner(self, tokens: Mapping[str, tuple[int, AddedToken]]) -> native.AddedScanner:
        rules = [
            (TEXT if t.special and self._skips else number, t.single_word, t.lstrip, t.rstrip)
            for number, t in tokens.values()
        ]
        classes = [bitmap(())] * 2
        if any(any(rule[1:]) for rule in rules):
            from wordspan.patterns.classes import members

            classes = [bitmap(members(source)) for source in self._classes]
        return native.AddedScanner(list(tokens), rules, *classes)

    @staticmethod
    def detector(texts: Iterable[str]) -> native.AddedScanner | None:
        """A kernel that finds something at least in each text that holds one of these."""
        starts = {text[:_LONG]: (0, AddedToken(text)) for text in texts}
        return AddedTokens(starts, skips_special=False)._kernel if starts else None

    def split(self, text: str, kernels: bool) -> list[tuple[int, int, int]]:
        """The start, the end and the id of each token, and of each span between them."""
        parts, done = [], 0
        if self._tokens:
            found = (
                zip(*self._kernel_for(text).row(text), strict=True)
                if kernels
                else self._reference(text)
            )
            for start, end, number in found:
                parts += [(done, start, TEXT)] * (done < start) + [(start, end, number)]
                done = end
        return [*parts, (done, len(text), TEXT)] if done < len(text) else parts

    def split_column(self, texts: Strings) -> Found | None:
        """As ``split``, or None if no text has a token."""
        if not self._tokens or not len((tokens := texts.scan(self._kernel_for(texts))).starts):
            return None
        # In each text, spans and tokens take turns. The empty spans are then left out.
        rows = offsets_from(2 * tokens.counts() + 1)
        places = 2 * np.arange(len(tokens.starts)) + 1
        places += np.repeat(np.arange(len(texts)), tokens.counts())
        starts, ends, labels = np.full((3, rows[-1]), TEXT, np.int32)
        starts[rows[:-1]], starts[places], starts[places + 1] = texts.starts, *tokens[1:3]
        ends[places - 1], ends[places], ends[rows[1:] - 1] = *tokens[1:3], texts.ends
        labels[places] = tokens.labels
        return Found(rows, starts, ends, labels).keep(starts < ends)
