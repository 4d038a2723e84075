"""Other engines' patterns, rewritten so that ``regex`` finds the same matches.

Every class is spelled out as the other engine knows it, and no flag is left. Only syntax whose
meaning is certain is accepted.
"""

import re
from functools import lru_cache
from typing import NamedTuple

import regex

from wordspan.columns.code_points import Ranges, complement, ranges_of
from wordspan.core.limits import MAX_PATTERN_NESTING
from wordspan.patterns.classes import has_case
from wordspan.tokenizers.subword.pretokenizers.engine_classes import (
    Engine,
    engine_class,
    union,
    without,
    written,
)
from wordspan.tokenizers.subword.steps import Uncovered

_CONTRACTION = "(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"

# In tiktoken's dialect.
NAMED_PATTERNS = {
    "gpt2": r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s",
    "cl100k": (
        r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+"
        r"| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
    ),
    "o200k": (
        rf"[^\r\n\p{{L}}\p{{N}}]?{_UPPER}*{_LOWER}+{_CONTRACTION}"
        rf"|[^\r\n\p{{L}}\p{{N}}]?{_UPPER}+{_LOWER}*{_CONTRACTION}"
        r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
    ),
}

_OPENING = re.compile(r"\((?:\?(?:-?i:|[:>=!]|<[=!])|(?![?*]))")
_REPEAT = re.compile(r"(?:[*+?]|\{([0-9]{1,3})(,[0-9]{0,3})?\})([?+]?)")
_PROPERTY = re.compile(r"\\([pP])(?:\{([A-Za-z]+)\}|([CLMNPSZ]))")
_SHORTHAND = re.compile(r"\\([sdwSDW])")
# From 80 on, \xHH is a byte to Oniguruma.
_NUMBERED = re.compile(r"\\x([0-7][0-9a-fA-F])|\\x\{([0-9a-fA-F]{1,6})\}|\\u([0-9a-fA-F]{4})")
_ANCHOR = re.compile(r"[$^]|\\[AzZbB]")
_CONTROLS = dict(zip("afnrtv", "\a\f\n\r\t\v", strict=True))
_ANCHORS = {
    "oniguruma": {
        "^": r"(?:\A|(?<=\n)(?!\Z))",
        "$": r"(?=\n|\Z)",
        r"\A": r"\A",
        r"\z": r"\Z",
        r"\Z": "$",
    },
    "tiktoken": {"^": r"\A", "$": r"\Z", r"\A": r"\A", r"\z": r"\Z"},
}
# Ignoring case, Oniguruma finds these in one character, such as ß or ﬁ, but not everywhere.
_LIGATURES = ("ss", "st", "ff", "fi", "fl")


def from_oniguruma(pattern: str) -> str:
    """A pattern of a ``tokenizer.json``. One that can match an empty string is ``Uncovered``."""
    return translated(pattern, "oniguruma")


def from_tiktoken(pattern: str) -> str:
    """A pattern for tiktoken. One that can match an empty string is ``Uncovered``."""
    return translated(pattern, "tiktoken")


def word_class() -> str:
    """One character that keeps a ``single_word`` added token from matching beside it."""
    return written(engine_class("rust", r"\w"))


def space_class() -> str:
    """One character that an added token with ``lstrip`` or ``rstrip`` takes along."""
    return written(engine_class("rust", r"\s"))


@lru_cache(maxsize=64)
def translated(pattern: str, engine: Engine) -> str:
    reader = _Reader(pattern, engine)
    whole = reader.choice(ignores_case=reader.take_text("(?i)"), depth=0)
    if reader.at < len(pattern):
        raise reader.unsure()
    if whole.may_be_empty:  # each engine goes on from an empty match in a way of its own
        raise Uncovered(f"its pattern {pattern!r}, which can match an empty string")
    try:
        regex.compile(whole.text)
    except regex.error:
        raise Uncovered(f"its pattern {pattern!r}") from None
    return whole.text


class _Part(NamedTuple):
    text: str
    may_be_empty: bool


class _Reader:
    def __init__(self, pattern: str, engine: Engine) -> None:
        self.pattern, self.engine, self.at = pattern, engine, 0
        self.letter_before = ""

    def unsure(self) -> Uncovered:
        return Uncovered(f"the syntax near position {self.at} of its pattern {self.pattern!r}")

    def take(self, token: re.Pattern[str]) -> re.Match[str] | None:
        if found := token.match(self.pattern, self.at):
            self.at = found.end()
        return found

    def sees(self, *texts: str) -> bool:
        return self.pattern.startswith(texts, self.at)

    def take_text(self, text: str) -> bool:
        found = self.sees(text)
        self.at += len(text) * found
        return found

    def choice(self, ignores_case: bool, depth: int) -> _Part:
        options = [self.chain(ignores_case, depth)]
        while self.take_text("|"):
            self.letter_before = ""
            options.append(self.chain(ignores_case, depth))
        return _Part("|".join(o.text for o in options), any(o.may_be_empty for o in options))

    def chain(self, ignores_case: bool, depth: int) -> _Part:
        parts = []
        while self.at < len(self.pattern) and not self.sees("|", ")"):
            parts.append(self.repeated(self.atom(ignores_case, depth)))
        return _Part("".join(p.text for p in parts), all(p.may_be_empty for p in parts))

    def repeated(self, body: _Part) -> _Part:
        if not (found := self.take(_REPEAT)):
            return body
        least, rest, suffix = found.groups()
        is_reversed = rest not in (None, ",") and int(rest[1:]) < int(least)
        if body.may_be_empty or is_reversed:
            raise self.unsure()
        count = found[0].removesuffix(suffix)
        may_be_empty = int(least) == 0 if least else count != "+"
        # After a count, Oniguruma reads + as one more repeat, and so ? after an exact count.
        if self.engine == "oniguruma" and least and (suffix == "+" or (suffix and not rest)):
            if may_be_empty:
                raise self.unsure()
            return _Part(f"(?:{body.text}{count}){suffix}", suffix == "?")
        if suffix == "+" and count in ("{1}", "{1,1}"):  # regex would drop the plus
            return _Part(f"(?>{body.text})", False)
        return _Part(body.text + found[0], may_be_empty)

    def atom(self, ignores_case: bool, depth: int) -> _Part:
        if found := self.take(_OPENING):
            return self.group(found[0], ignores_case, depth + 1)
        if found := self.take(_ANCHOR):
            return _Part(self.anchor(found[0]), True)
        if self.take_text("."):
            return _Part(".", False)
        if self.sees(*"(*+?{"):
            raise self.unsure()
        start = self.at
        members = self.bracketed(depth) if self.sees("[") else self.named(in_brackets=False)
        # The engines differ on whether case is ignored before or after a set operation.
        if ignores_case and re.search(r"\[\^|&&|\\[PSDW]", self.pattern[start : self.at]):
            raise self.unsure()
        if members is None:
            letter = self.character()
            pair = (self.letter_before + letter).lower()
            if ignores_case and self.engine == "oniguruma" and pair in _LIGATURES:
                raise self.unsure()
            members, self.letter_before = ranges_of(letter), letter
        return _Part(written(self.in_any_case(members) if ignores_case else members), False)

    def group(self, opening: str, ignores_case: bool, depth: int) -> _Part:
        if depth > MAX_PATTERN_NESTING:
            raise self.unsure()
        if opening in ("(", "(?i:", "(?-i:"):
            ignores_case, opening = ignores_case if opening == "(" else opening == "(?i:", "(?:"
        body = self.choice(ignores_case, depth)
        if not self.take_text(")"):
            raise self.unsure()
        return _Part(f"{opening}{body.text})", body.may_be_empty or opening[-1] in "=!")

    def anchor(self, source: str) -> str:
        if source in (r"\b", r"\B"):
            word = written(engine_class(self.engine, r"\w"))
            after_word, after_other = "!=" if source == r"\b" else "=!"
            return f"(?:(?<={word})(?{after_word}{word})|(?<!{word})(?{after_other}{word}))"
        if source not in _ANCHORS[self.engine]:
            raise self.unsure()
        return _ANCHORS[self.engine][source]

    def in_any_case(self, members: Ranges) -> Ranges:
        """Only ASCII letters are known in their other cases, among which are ſ and Kelvin's K."""
        if sum(end - start for start, end in members) > 256:
            raise self.unsure()
        characters = [chr(point) for pair in members for point in range(*pair)]
        # A mark or a modifier letter may be part of what a single letter folds to, as in ǰ.
        if any(not c.isascii() and (has_case(c) or regex.match(r"\w", c)) for c in characters):
            raise self.unsure()
        letters = {c.lower() for c in characters if c.isalpha()}
        return union(members, *(engine_class(self.engine, f"(?i:{c})") for c in letters))

    def named(self, in_brackets: bool) -> Ranges | None:
        """The class of an escape, if one comes next."""
        if found := self.take(_SHORTHAND):
            name = found[0].lower()
            # To Oniguruma, ² is a word's character, but not in brackets.
            name = r"[\w]" if name == r"\w" and in_brackets else name
        elif found := self.take(_PROPERTY):
            name = found[2] or found[3]
            if found[3] and self.engine == "oniguruma":
                raise self.unsure()
        else:
            return None
        try:
            members = engine_class(self.engine, name)
        except KeyError:
            raise Uncovered(f"the class {found[0]} in its pattern") from None
        return complement(members) if found[1].isupper() else members

    def character(self) -> str:
        if found := self.take(_NUMBERED):
            point = int(found[found.lastindex or 0], 16)
            if point > 0x10FFFF or 0xD800 <= point < 0xE000:
                raise self.unsure()
            return chr(point)
        is_escaped = self.take_text("\\")
        character = self.pattern[self.at : self.at + 1]
        if is_escaped and character in _CONTROLS:
            character = _CONTROLS[character]
        elif not character or (is_escaped and self.is_special(character)):
            raise self.unsure()
        self.at += 1
        return character

    def is_special(self, escaped: str) -> bool:
        return escaped.isalnum() or (self.engine == "tiktoken" and escaped in "<>")

    def bracketed(self, depth: int) -> Ranges:
        if depth > MAX_PATTERN_NESTING or self.sees("[:"):
            raise self.unsure()
        self.at += 1
        is_negated = self.take_text("^")
        members = self.listed(depth)
        while self.take_text("&&"):
            members = without(members, complement(self.listed(depth)))
        self.at += 1
        return complement(members) if is_negated else members

    def listed(self, depth: int) -> Ranges:
        """The members in brackets, up to the closing one or an intersection."""
        sets: list[Ranges] = []
        while not self.sees("]", "&&"):
            # Rust has operators that are plain characters to Oniguruma.
            if self.sees("--", "~~") or (sets and self.sees("-") and not self.sees("-]")):
                raise self.unsure()
            members = self.bracketed(depth + 1) if self.sees("[") else self.named(in_brackets=True)
            sets.append(self.range() if members is None else members)
        if not sets:
            raise self.unsure()
        return union(*sets)

    def range(self) -> Ranges:
        first = last = self.character()
        has_end = not self.sees("-]") and self.take_text("-")
        if has_end and (self.sees("[", "-", "&&") or (last := self.character()) < first):
            raise self.unsure()
        return ((ord(first), ord(last) + 1),)
