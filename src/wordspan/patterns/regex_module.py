"""Users' patterns on the ``regex`` module itself: checking them, and running them in time."""

import re
import time
from collections.abc import Callable
from typing import Any, TypeVar

import regex

from wordspan.core.errors import (
    InputTypeError,
    MatchTimeoutError,
    Mention,
    Message,
    OptionError,
    keyword,
    option,
    show,
)
from wordspan.core.limits import MAX_PATTERN_SIZE
from wordspan.patterns.parser import SET

Result = TypeVar("Result")

_EXPLAIN = Message(Mention("explain()", "explain"))  # a method in Python, and a flag too
_PART = re.compile(
    rf"\\.|{SET.pattern}|\(\?#[^)]*\)|\{{\s*([0-9]+)\s*(,?)[\s0-9]{{0,30}}\}}|.", re.DOTALL
)
_VERBOSE_COMMENT = re.compile(rf"(\\.|{SET.pattern})|#[^\n]*|\s+", re.DOTALL)
_NAMED_LIST = re.compile(rf"\\L<(\w+)>|\\.|{SET.pattern}", re.DOTALL)
_FLAG_LETTERS = {
    "a": "ASCII",
    "i": "IGNORECASE",
    "m": "MULTILINE",
    "s": "DOTALL",
    "x": "VERBOSE",
    "b": "BESTMATCH",
    "e": "ENHANCEMATCH",
    "L": "LOCALE",
    "f": "FULLCASE",
    "p": "POSIX",
    "r": "REVERSE",
    "w": "WORD",
    "V1": "V1",
}


def checked_pattern(name: str, pattern: Any) -> str:
    """The text of a valid pattern. A compiled one gives its text, with its flags written in."""
    if isinstance(pattern, re.Pattern) and isinstance(pattern.pattern, str):
        from wordspan.patterns.from_re import in_regex_syntax

        pattern = in_regex_syntax(pattern)
    elif isinstance(pattern, regex.Pattern) and isinstance(pattern.pattern, str):
        pattern = _text_of(pattern)
    if not isinstance(pattern, str):
        raise InputTypeError(
            option(name) + f" is {show(pattern)}; pass a regular expression as a str."
        )
    if _written_out(pattern) > MAX_PATTERN_SIZE or (
        "x" in pattern and _written_out(_VERBOSE_COMMENT.sub(r"\1", pattern)) > MAX_PATTERN_SIZE
    ):
        raise OptionError(
            option(name)
            + f" {show(pattern)} has more than {MAX_PATTERN_SIZE:,} parts with its repeats "
            "written out. Lower the counts; for long lists of words use Matcher."
        )
    try:
        compiled = regex.compile(pattern)
    except RecursionError:
        raise OptionError(
            option(name) + f" {show(pattern)} is nested too deeply; flatten it."
        ) from None
    except (regex.error, ValueError, KeyError, OverflowError) as error:
        raise OptionError(
            option(name) + f" {show(pattern, 200)} is not a valid pattern: {error}. "
            "Put a backslash before a character that is meant literally."
        ) from None
    if compiled.flags & regex.REVERSE:
        raise OptionError(option(name) + f" {show(pattern)} searches backwards; remove the flag r.")
    return pattern


def _text_of(compiled: "regex.Pattern[str]") -> str:
    def spelt_out(part: re.Match[str]) -> str:
        if not part[1]:
            return part[0]
        words = sorted(sorted(compiled.named_lists[part[1]]), key=len, reverse=True)
        return f"(?:{'|'.join(map(regex.escape, words)) if words else '(?!)'})"

    flags = "".join(c for c, name in _FLAG_LETTERS.items() if compiled.flags & getattr(regex, name))
    text = (
        _NAMED_LIST.sub(spelt_out, compiled.pattern) if compiled.named_lists else compiled.pattern
    )
    return f"(?{flags}){text}" if flags else text


def _written_out(pattern: str) -> int:
    """Roughly the pattern's size, with each part counted as often as it must repeat."""
    sizes, last = [0], 0  # of each open group, and of the part before
    for part in _PART.finditer(pattern[: 2 * MAX_PATTERN_SIZE]):
        if part[0] == "(":
            sizes.append(0)
        elif part[1]:
            sizes[-1] += last * max(int(part[1][:12]) - 1 + len(part[2]), 0)
        elif part[0] == "+":  # regex writes out one round, and a loop for the others
            sizes[-1] += last
            last = 0
        elif not part[0].startswith("(?#"):
            last = max(sizes.pop(), 1) if part[0] == ")" and len(sizes) > 1 else 1
            sizes[-1] += last
        if sizes[-1] > MAX_PATTERN_SIZE:
            break
    return max(sum(sizes), len(pattern))


def checked_timeout(timeout: Any) -> float | None:
    if timeout is None:
        return None
    if isinstance(timeout, bool) or not isinstance(timeout, int | float) or not 0 < timeout < 1e9:
        raise OptionError(
            option("timeout") + f" is {show(timeout)}; pass seconds above 0, or None."
        )
    return float(timeout)


def within(timeout: float | None, pattern: str, run: Callable[[float | None], Result]) -> Result:
    """Give ``run`` a time limit for ``regex``, and explain it if that passes."""
    allowed = timeout
    while True:
        started = time.thread_time()
        try:
            return run(allowed)
        except TimeoutError:
            assert timeout is not None
            assert allowed is not None
            # regex counts the time of all threads, so others may have used this row's share.
            if time.thread_time() - started < timeout / 2:
                allowed *= 4
                continue
        raise MatchTimeoutError(
            f"the pattern {show(pattern, 200)} took more than {timeout:g} s on this row. Raise "
            + keyword("timeout")
            + ", or see "
            + _EXPLAIN
            + " for what keeps the pattern off the linear-time kernel."
        )
