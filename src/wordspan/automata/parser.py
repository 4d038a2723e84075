"""Pattern text to a syntax tree.

``regex`` has accepted the pattern already, so this finds its structure and never an error.
What a class means is left to ``regex``, and whatever is in doubt is ``Unsupported``.
"""

import re
from dataclasses import replace

import regex

from wordspan.automata import syntax
from wordspan.automata.quirks import check_class
from wordspan.automata.syntax import (
    AnyOf,
    Chain,
    Chars,
    Choice,
    Condition,
    Neighbour,
    Node,
    Not,
    Repeat,
    Unsupported,
    both,
)
from wordspan.core.limits import MAX_PATTERN_NESTING

_GLOBAL_FLAGS = re.compile(r"\(\?((?:[aimsux]|V0)+)\)")
_GROUP = re.compile(r"\((?![?*])|\(\?P?<\w+>|\(\?(?P<on>[aimsux]*)(?:-(?P<off>[imsx]+))?:")
_LOOKAROUND = re.compile(r"\(\?(<?)([=!])")
_COMMENT = re.compile(r"\(\?#[^)\\]*\)")
_VERBOSE_GAP = re.compile(r"(?:\s+|#[^\n]*)*")
_REPEAT = re.compile(r"[*+?]|\{([0-9]+)\}|\{([0-9]*),([0-9]*)\}")
_MAY_BE_FUZZY = re.compile(r"\{[\s#,0-9deis]")
_CLASS_ESCAPE = re.compile(
    r"\\(?:[dDwWsSh]|[pPN]\{[^}#]+\}|[pP][CLMNPSZ]"
    r"|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|0[0-7]{0,2})"
)
_CONTROLS = dict(zip("afnrtv", "\a\f\n\r\t\v", strict=True))
_BOUNDS = {"*": (0, None), "+": (1, None), "?": (0, 1)}
_GROUP_NAMES = {
    "(?>": "an atomic group",
    "(?(": "a conditional",
    "(?P=": "a back-reference",
    "(?|": "a branch reset",
    "(*": "a backtracking verb",
}


def parse(pattern: str) -> Node:
    if regex.DEFAULT_VERSION != regex.V0:
        raise Unsupported("regex.DEFAULT_VERSION is not V0")
    return _Parser(pattern).choice()


class _Parser:
    def __init__(self, pattern: str) -> None:
        self.pattern, self.at, self.depth = pattern, 0, 0
        self.flags: set[str] = set()
        while found := self.take(_GLOBAL_FLAGS):
            self.flags |= set(found[1]) - set("V0")
            self.skip_gaps()
        # Text that puts a class under the same flags as it has at this place in the pattern.
        self.opening = f"(?{''.join(sorted(self.flags))})" if self.flags else ""
        self.closing = ""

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
        if "x" in self.flags:
            self.take(_VERBOSE_GAP)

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
                start = self.at
                parts.append(self.repeated(self.atom(), start))

    def repeated(self, body: Node, start: int) -> Node:
        self.skip_gaps()
        if not (found := self.take(_REPEAT)):
            return body
        if found[0] in _BOUNDS:
            repeat = Repeat(body, *_BOUNDS[found[0]])
        elif found[1]:
            repeat = Repeat(body, int(found[1]), int(found[1]))
        else:
            repeat = Repeat(body, int(found[2] or 0), int(found[3]) if found[3] else None)
        self.skip_gaps()
        if self.take_text("+"):
            if not isinstance(body, Chars):
                raise self.unsupported("a possessive repeat of more than one class", start)
            return replace(repeat, possessive=True)
        return replace(repeat, lazy=self.take_text("?"))

    def atom(self) -> Node:
        start, first = self.at, self.pattern[self.at]
        if first == "(":
            return self.group()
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
        source = body if literal else self.opening + body + self.closing
        chars = Chars(body, source, "".join(sorted(self.flags - {"x"})), literal)
        check_class(chars)
        return chars

    def literal(self, character: str) -> Chars:
        is_exact = "i" not in self.flags or (character.isascii() and not character.isalpha())
        return self.chars(f"\\U{ord(character):08x}", character if is_exact else None)

    def line_edge(self, ahead: bool) -> Condition:
        edge = syntax.TEXT_END if ahead else syntax.TEXT_START
        if "m" in self.flags:
            return AnyOf((edge, Neighbour(syntax.NEWLINE, ahead)))
        return AnyOf((edge, syntax.FinalNewline())) if ahead else edge

    def bracketed(self) -> Chars:
        """A set ends at the first bracket where ``regex`` takes it for complete."""
        start = self.at
        while end := self.pattern.find("]", self.at) + 1:
            self.at = end
            try:
                regex.compile(self.pattern[start:end])
            except regex.error:
                continue
            return self.chars(self.pattern[start:end])
        raise self.unsupported("an unusual set", start)

    def escape(self) -> Node:
        start = self.at
        if found := self.take(_CLASS_ESCAPE):
            return self.chars(found[0])
        letter = self.pattern[start + 1]
        self.at += 2
        if letter in _CONTROLS or not letter.isalnum():
            return self.literal(_CONTROLS.get(letter, letter))
        if letter in "AZz":
            return syntax.TEXT_START if letter == "A" else syntax.TEXT_END
        # Inside a group with flags, regex does not apply a to \m and \M.
        if letter in "bB" or (letter in "mM" and not (self.closing and "a" in self.flags)):
            behind, ahead = (Neighbour(self.chars(r"\w"), side) for side in (False, True))
            begins, ends = both(Not(behind), ahead), both(behind, Not(ahead))
            edge = AnyOf((begins, ends))
            return (edge, Not(edge), begins, ends)["bBmM".index(letter)]
        is_reference = letter.isdigit() or letter == "g"
        raise self.unsupported("a back-reference" if is_reference else "an escape", start)

    def group(self) -> Node:
        start = self.at
        if found := self.take(_LOOKAROUND):
            condition = _as_condition(self.inside(), ahead=not found[1])
            if condition is None:
                side = "lookbehind" if found[1] else "lookahead"
                raise self.unsupported(f"a {side} of more than one character", start)
            return condition if found[2] == "=" else Not(condition)
        if not (found := self.take(_GROUP)):
            names = (n for text, n in _GROUP_NAMES.items() if self.pattern.startswith(text, start))
            raise self.unsupported(next(names, "a special group or a flag"), start, 4)
        outer = self.flags, self.opening, self.closing
        # Inside (?a:…), a plain (?:…) brings Unicode classes back, so it counts too.
        if found["on"] or found["off"] or (self.closing and found["on"] is not None):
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
