r"""Rewrites a pattern that ``re`` compiled, so that ``regex`` finds the same matches.

The two modules differ on ``\w``, ``\s``, ``\d`` and ``\b``, on case, and on what brackets and
braces may mean. So ``re`` parses the pattern and is asked for the members of each class, and the
result spells them out.
"""

import re
import warnings
from functools import cache
from importlib import import_module
from typing import Any

from wordspan.columns.code_points import Ranges, complement, merged, ranges_of
from wordspan.core.errors import OptionError, show
from wordspan.patterns.classes import cased_characters, every_character, has_case, members

_parser = import_module("re._parser")

_CATEGORIES = "L Lu Ll Lt Lm Lo M Mn Mc Me N Nd Nl No P Pc Pd Ps Pe Pi Pf Po S Z C"
_FEW_RANGES = 12
# What the two read alike needs no rewriting, and stays readable.
_MAY_DIFFER = re.compile(r"\\[wWsSdDbB]|\[:|\{(?![0-9,]+\})|\(\?[a-zA-Z-]")
_LONG_SET = re.compile(r"\[[^][]{200}")  # regex is very slow on one that lists each character
_ESCAPES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}
_REPEATS = {"MAX_REPEAT": "", "MIN_REPEAT": "?", "POSSESSIVE_REPEAT": "+"}


def in_regex_syntax(compiled: re.Pattern[str]) -> str:
    is_plain = compiled.flags == re.UNICODE and not _MAY_DIFFER.search(compiled.pattern)
    if is_plain and not _LONG_SET.search(compiled.pattern):
        return compiled.pattern
    names = {number: name for name, number in compiled.groupindex.items()}
    with warnings.catch_warnings(action="ignore"):  # it has given them when it compiled this
        parts = _parser.parse(compiled.pattern, compiled.flags)
    return _written(parts, compiled.flags, names)


def _written(parts: Any, flags: int, names: dict[int, str]) -> str:
    return "".join(_part(str(kind), value, flags, names) for kind, value in parts)


def _part(kind: str, value: Any, flags: int, names: dict[int, str]) -> str:
    def inner(parts: Any) -> str:
        return _written(parts, flags, names)

    match kind, value:
        case "LITERAL", point if not (flags & re.IGNORECASE and has_case(chr(point))):
            return _escaped(point)
        case "LITERAL", point:
            letters = re.findall(re.escape(chr(point)), cased_characters(), flags & ~re.VERBOSE)
            return as_class(ranges_of(letters))
        case "NOT_LITERAL", point:
            return _class_of(f"[^{_escaped(point)}]", flags)
        case "IN", items:
            return _class_of(f"[{''.join(_in_set(str(k), item) for k, item in items)}]", flags)
        case "ANY", _:
            return "(?s:.)" if flags & re.DOTALL else "."
        case "AT", place:
            return _anchor(str(place), flags)
        case "BRANCH", (_, options):
            return f"(?:{'|'.join(map(inner, options))})"
        case "SUBPATTERN", (number, added, removed, body):
            own = flags & ~(re.ASCII | re.UNICODE) if added & (re.ASCII | re.UNICODE) else flags
            opening = "?:" if number is None else f"?P<{names[number]}>" if number in names else ""
            return f"({opening}{_written(body, (own | added) & ~removed, names)})"
        case _, (least, most, body) if kind in _REPEATS:
            bound = "" if most == _parser.MAXREPEAT else most
            return f"(?:{inner(body)}){{{least},{bound}}}{_REPEATS[kind]}"
        case "ATOMIC_GROUP", body:
            return f"(?>{inner(body)})"
        case "ASSERT" | "ASSERT_NOT", (direction, body):
            return f"(?{'<' * (direction < 0)}{'=' if kind == 'ASSERT' else '!'}{inner(body)})"
        case "GROUPREF", number:
            return rf"(?i:\g<{number}>)" if flags & re.IGNORECASE else rf"\g<{number}>"
        case "GROUPREF_EXISTS", (number, yes, no):
            return f"(?({number}){inner(yes)}|{inner(no or ())})"
        case "FAILURE", _:
            return "(?!)"
    raise OptionError(f"the pattern has re's part {show(kind)}; compile it with regex instead.")


def _anchor(place: str, flags: int) -> str:
    if place in ("AT_BOUNDARY", "AT_NON_BOUNDARY"):
        word = _class_of(r"\w", flags)
        if place == "AT_BOUNDARY":
            return f"(?:(?<={word})(?!{word})|(?<!{word})(?={word}))"
        unless_empty = "" if re.search(r"\B", "") else r"(?!\A\Z)"  # before Python 3.14
        return f"(?:(?<={word})(?={word})|(?<!{word})(?!{word}){unless_empty})"
    anchor = {"AT_BEGINNING": "^", "AT_END": "$", "AT_BEGINNING_STRING": r"\A"}.get(place, r"\Z")
    return f"(?m:{anchor})" if flags & re.MULTILINE else anchor


def _in_set(kind: str, item: Any) -> str:
    if kind == "CATEGORY":
        escape = _ESCAPES[str(item).rpartition("_")[2]]
        return escape.upper() if "_NOT_" in str(item) else escape
    if kind == "RANGE":
        return "-".join(map(_escaped, item))
    return "^" if kind == "NEGATE" else _escaped(item)


@cache
def _class_of(source: str, flags: int) -> str:
    runs = re.finditer(source + "+", every_character(), flags & (re.ASCII | re.IGNORECASE))
    return as_class(tuple(run.span() for run in runs))


def as_class(ranges: Ranges) -> str:
    """A short class with just these members. ``regex`` tries a long one range by range."""
    others = complement(ranges)
    if not ranges or not others:
        return "(?s:.)" if ranges else r"[^\x00-\U0010ffff]"
    forms = [("", ranges), ("^", others)]
    few = [f"[{sign}{_listed(own)}]" for sign, own in forms if len(own) <= _FEW_RANGES]
    return min(few or (f"[{sign}{_by_categories(own)}]" for sign, own in forms), key=len)


def _by_categories(ranges: Ranges) -> str:
    names, outside = "", complement(ranges)
    for name in _CATEGORIES.split():
        category = members(rf"\p{{{name}}}")
        if merged([*ranges, *category]) == ranges and merged([*outside, *category]) != outside:
            names, outside = names + rf"\p{{{name}}}", merged([*outside, *category])
    return names + _listed(complement(outside))


def _listed(ranges: Ranges) -> str:
    return "".join(_escaped(a) + (f"-{_escaped(b - 1)}" if b - a > 1 else "") for a, b in ranges)


def _escaped(point: int) -> str:
    if chr(point).isascii() and chr(point).isalnum():
        return chr(point)
    return (
        rf"\x{point:02x}"
        if point < 256
        else rf"\u{point:04x}"
        if point < 2**16
        else rf"\U{point:08x}"
    )
