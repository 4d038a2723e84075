"""Parses a pattern into a syntax tree, by recursive descent.

``regex`` has accepted the pattern already, so this finds its structure and never an error. It takes
only the syntax that the expressions below list, and leaves a pattern with any other to ``regex``,
which reads malformed escapes and counts as plain text. What a class means is left to ``regex`` too.
"""

import re
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import regex

from wordspan.core.limits import MAX_PATTERN_NESTING
from wordspan.patterns import syntax
from wordspan.patterns.classes import has_case
from wordspan.patterns.syntax import (
    AnyOf,
    Atomic,
    Chain,
    Chars,
    Choice,
    Condition,
    Group,
    Look,
    Neighbour,
    Node,
    Not,
    Opaque,
    Repetition,
    Unsupported,
)

_GLOBAL_FLAGS = re.compile(r"\(\?((?:[aimsux]|V0)+)\)")
_CAPTURE = re.compile(r"\((?![?*])|\(\?P?<(\w+)>")
_GROUP = re.compile(r"\(\?(?P<on>[aimsux]*)(?:-(?P<off>[imsx]+))?:")
_REFERENCE = re.compile(r"\\[1-9](?![0-9\s#])|\\g<\w+>|\(\?P=\w+\)")
_CALL = re.compile(r"\(\?(?:R|[0-9]+|&\w+|P>\w+)\)")
_LOOKAROUND = re.compile(r"\(\?(<?)([=!])")
_COMMENT = re.compile(r"\(\?#[^)\\]*\)")
_VERBOSE_GAP = re.compile(r"(?:[ \t-\r]+|#[^\n]*)*")
_REPEAT = re.compile(r"[*+?]|\{([0-9]+)\}|\{([0-9]*),([0-9]*)\}")
_MAY_BE_FUZZY = re.compile(r"\{[\s#,0-9deis]")
_CLASS_ESCAPE = re.compile(
    r"\\(?:[dDwWsSh]|[pP]\{\^?[A-Za-z_][\w ]*(?:[=:][\w ]+)?\}|[pP][CLMNPSZ]|N\{[A-Z][A-Z0-9 -]*\}"
    r"|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|0[0-7]{2}|0[0-7]?(?![\s#0-7]))",
    re.ASCII,
)
SET = re.compile(r"\[\^?+\]?+(?:[^\]\[\\]|\\.|(?<!-)\[:\^?[a-z]+:\]|\[(?!:))*+\]", re.DOTALL)
# In verbose mode, regex also skips spaces and comments after a group's bracket.
_LOOSE_GROUP = re.compile(r"\((?:\s|#[^\n]*)++[?*]")
_CONTROLS = dict(zip("afnrtv", "\a\f\n\r\t\v", strict=True))
_BOUNDS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
_GROUP_NAMES = {
    "(?(": "a conditional",
    "(?P=": "a back-reference",
    "(?|": "a branch reset",
    "(*": "a backtracking verb",
}


class Parsed(NamedTuple):
    tree: Node
    refusal: str | None  # what keeps the pattern on regex; the tree then has an Opaque part


def parse(pattern: str) -> Parsed:
    if regex.DEFAULT_VERSION != regex.V0:
        return Parsed(Opaque(), "regex.DEFAULT_VERSION, which is not V0")
    return _parse(pattern)


@lru_cache(maxsize=8)
def _parse(pattern: str) -> Parsed:
    try:
        parser = _Parser(pattern)
        return Parsed(parser.choice(), parser.refusal)
    except Unsupported as reason:
        return Parsed(Opaque(), str(reason))


class _Parser:
    def __init__(self, pattern: str) -> None:
        self.pattern, self.at, self.depth = pattern, 0, 0
        self.refusal: str | None = None
        self.groups: dict[str | int, int] = {}  # the number of each name, and of each plain group
        self.classes: dict[tuple[str, str], Chars] = {}  # a word list repeats a few, very often
        self.flags: set[str] = set()
        # Text that puts a class under the same flags as it has at this place in the pattern.
        self.opening = self.closing = ""
        while found := self.take(_GLOBAL_FLAGS):
            self.flags |= set(found[1]) - set("V0")
            self.opening = f"(?{''.join(sorted(self.flags))})" if self.flags else ""
            self.skip_gaps()

    def take(self, token: re.Pattern[str]) -> re.Match[str] | None:
        found = token.match(self.pattern, self.at)
        if found:
            self.at = found.end()
        return found

    def take_text(self, text: str) -> bool:
        found = self.pattern.startswith(text, self.at)
        self.at += len(text) * found
        return found

    def skip_gaps(self) -> None:
        while "x" in self.flags:
            self.take(_VERBOSE_GAP)
            # Versions of regex differ on spaces beyond ASCII, so the installed one is asked.
            space = self.pattern[self.at : self.at + 1]
            if not (space.isspace() and regex.fullmatch(self.opening + space + self.closing, "")):
                return
            self.at += 1

    def opaque(self, what: str, start: int) -> Opaque:
        self.refusal = self.refusal or str(self.unsupported(what, start))
        return Opaque()

    def unsupported(self, what: str, start: int, length: int = 0) -> Unsupported:
        quoted = self.pattern[start : start + length if length else self.at]
        return Unsupported(f"{what}, {quoted} at position {start}")

    def choice(self) -> Node:
        options = [self.chain()]
        while self.take_text("|"):
            options.append(self.chain())
        return options[0] if len(options) == 1 else Choice(tuple(options))

    def chain(self) -> Node:
        parts: list[Node] = []
        while True:
            self.skip_gaps()
            if self.pattern[self.at : self.at + 1] in ("", "|", ")"):
                return parts[0] if len(parts) == 1 else Chain(tuple(parts))
            if not self.take(_COMMENT):
                parts.append(self.repeated(self.atom()))

    def repeated(self, body: Node) -> Node:
        self.skip_gaps()
        if not (found := self.take(_REPEAT)):
            return body
        if found[0] in _BOUNDS:
            repeat = Repetition(body, *_BOUNDS[found[0]])
        elif found[1]:
            repeat = Repetition(body, int(found[1]), int(found[1]))
        else:
            repeat = Repetition(body, int(found[2] or 0), int(found[3]) if found[3] else None)
        self.skip_gaps()
        if self.take_text("+"):
            if (repeat.least, repeat.most) == (1, 1):
                return body  # regex drops such a count, and the plus with it
            return replace(repeat, possessive=True) if isinstance(body, Chars) else Atomic(repeat)
        return replace(repeat, lazy=self.take_text("?"))

    def atom(self) -> Node:
        start, first = self.at, self.pattern[self.at]
        if first in "(\\" and self.take(_REFERENCE):
            return self.opaque("a back-reference", start)
        if first == "(":
            return self.opaque("recursion", start) if self.take(_CALL) else self.group()
        if first == "\\":
            return self.escape()
        if first == "[":
            return self.bracketed()
        if _REPEAT.match(self.pattern, start) or _MAY_BE_FUZZY.match(self.pattern, start):
            raise self.unsupported("fuzzy matching or an unusual repeat", start, 4)
        self.at += 1
        if first in "^$":
            return self.line_edge(ahead=first == "$")
        return self.chars(".") if first == "." else self.literal(first)

    def chars(self, body: str, literal: str | None = None) -> Chars:
        key = body, self.opening
        if key not in self.classes:
            source = body if literal else self.opening + body + self.closing
            flags = "".join(sorted(self.flags - {"x"}))
            self.classes[key] = Chars(body, source, flags, literal)
        return self.classes[key]

    def literal(self, character: str) -> Chars:
        is_exact = "i" not in self.flags or not has_case(character)
        return self.chars(f"\\U{ord(character):08x}", character if is_exact else None)

    def line_edge(self, ahead: bool) -> Condition:
        edge = syntax.TEXT_END if ahead else syntax.TEXT_START
        if "m" in self.flags:
            return AnyOf((edge, Neighbour(syntax.NEWLINE, ahead)))
        return AnyOf((edge, syntax.FinalNewline())) if ahead else edge

    def bracketed(self) -> Chars:
        if not (found := self.take(SET)):
            raise self.unsupported("an unusual set", self.at, 4)
        return self.chars(found[0])

    def escape(self) -> Node:
        start = self.at
        if found := self.take(_CLASS_ESCAPE):
            is_code = found[0][1] in "xuU"
            return self.literal(chr(int(found[0][2:], 16))) if is_code else self.chars(found[0])
        letter = self.pattern[start + 1]
        self.at += 2
        if letter in _CONTROLS or not letter.isalnum():
            return self.literal(_CONTROLS.get(letter, letter))
        if letter in "AZz":
            return syntax.TEXT_START if letter == "A" else syntax.TEXT_END
        # Inside a group with flags, regex does not apply a to \m and \M.
        if letter in "bB" or (letter in "mM" and not (self.closing and "a" in self.flags)):
            edge, begins, ends = syntax.word_edges(self.chars(r"\w"))
            return (edge, Not(edge), begins, ends)["bBmM".index(letter)]
        if letter == "X":
            return self.opaque("an escape", start)
        is_reference = letter.isdigit() or letter == "g"
        raise self.unsupported("a back-reference" if is_reference else "an escape", start)

    def group(self) -> Node:
        start = self.at
        if "x" in self.flags and _LOOSE_GROUP.match(self.pattern, start):
            raise self.unsupported("an unusual group", start, 4)
        if found := self.take(_LOOKAROUND):
            look = Look(self.inside(), ahead=not found[1], wanted=found[2] == "=")
            if (condition := _as_condition(look.body, look.ahead)) is None:
                return look
            return condition if look.wanted else Not(condition)
        if self.take_text("(?>"):
            return Atomic(self.inside())
        if found := self.take(_CAPTURE):
            number = self.groups.setdefault(found[1] or start, len(self.groups) + 1)
            return Group(number, self.inside())
        if not (found := self.take(_GROUP)):
            names = (n for text, n in _GROUP_NAMES.items() if self.pattern.startswith(text, start))
            raise self.unsupported(next(names, "a special group or a flag"), start, 4)
        outer = self.flags, self.opening, self.closing
        # Inside (?a:…), a plain (?:…) brings Unicode classes back, so it counts too.
        if found["on"] or found["off"] or self.closing:
            self.flags = (self.flags | set(found["on"])) - set(found["off"] or "")
            self.opening, self.closing = self.opening + found[0], self.closing + ")"
        body = self.inside()
        self.flags, self.opening, self.closing = outer
        return body

    def inside(self) -> Node:
        self.depth += 1
        if self.depth > MAX_PATTERN_NESTING:
            raise Unsupported(f"groups nested more than {MAX_PATTERN_NESTING} deep")
        body = self.choice()
        self.take_text(")")
        self.depth -= 1
        return body


def _as_condition(body: Node, ahead: bool) -> Condition | None:
    if isinstance(body, Chars):
        return Neighbour(body, ahead)
    if isinstance(body, Choice):
        conditions = tuple(filter(None, (_as_condition(option, ahead) for option in body.options)))
        return AnyOf(conditions) if len(conditions) == len(body.options) else None
    return body if isinstance(body, Condition) else None
