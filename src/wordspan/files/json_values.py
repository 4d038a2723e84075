"""Splits JSON Lines and JSON into one Python value per row."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from wordspan.core.errors import keyword, show, warn
from wordspan.files.decoding import SURROGATE, Decoder, count_line_ends
from wordspan.files.notices import Faults

# The line at which a row starts, its value, and its size in characters.
Item = tuple[int, Any, int]

_SPACE = re.compile(r"[ \t\r\n]*")
_MAYBE_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]|[\ud800-\udfff]")
_LONGEST_LITERAL = 16  # a token that a block's end cuts fails at most this far before that end


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"the key {show(key)} appears twice in one object")
    return members


_PARSER = json.JSONDecoder(object_pairs_hook=_unique_keys)


def line_items(decoder: Decoder, skip: int) -> Iterator[Item]:
    faults = decoder.faults
    for line, text in islice(enumerate(decoder.lines(), 1), skip, None):
        text = text.removeprefix("\ufeff")  # files joined with cat keep their marks
        if not text.strip():
            continue
        try:
            value = _PARSER.decode(text)
        except (ValueError, RecursionError) as error:
            faults.reject(
                line,
                f"{show(text.strip())} is not valid JSON: {_reason(error)}. "
                "If values span several lines, pass " + keyword("format", "json") + ".",
            )
        else:
            yield from _checked(line, value, text, faults)


def document_items(decoder: Decoder) -> Iterator[Item]:
    """The elements of an array, a table in one object, or values one after another."""
    scanner = _Scanner(decoder)
    if scanner.peek() == "[":
        yield from scanner.elements()
        if scanner.peek():
            raise scanner.error(
                "more follows the array; for a value per line pass " + keyword("format", "jsonl")
            )
        return
    values = scanner.values()
    first = list(islice(values, 2))
    if len(first) == 1 and isinstance(first[0][1], dict):
        line, members, size = first[0]
        rows = _unwrap(members, decoder.faults.name)
        yield from ((line, row, size // len(rows)) for row in rows)
    else:
        yield from chain(first, values)


def _unwrap(members: dict[str, Any], name: str) -> list[Any]:
    """The rows of a document that is one object."""
    values = list(members.values())
    tables = [
        key
        for key, value in members.items()
        if isinstance(value, list) and value and all(isinstance(row, dict) for row in value)
    ]
    advice = "Pass " + keyword("format", "jsonl") + " to read a one-line object as one row."
    if len(tables) == 1:
        warn(f"{name}: read the rows under {tables[0]!r}, and no other key. " + advice)
        return list(members[tables[0]])
    if values and all(isinstance(value, dict) for value in values):
        index = list(values[0])  # pandas writes {column: {row number: cell}}
        if all(map(str.isdigit, index)) and all(list(value) == index for value in values):
            values = [list(value.values()) for value in values]
    are_columns = values and all(isinstance(value, list) for value in values)
    if are_columns and not tables and len(set(map(len, values))) == 1:
        warn(f"{name}: read each key of the object as a column. " + advice)
        return [dict(zip(members, cells, strict=True)) for cells in zip(*values, strict=True)]
    return [members]


def _reason(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    return error.msg.removesuffix(" at") if isinstance(error, json.JSONDecodeError) else str(error)


def _checked(line: int, value: Any, source: str, faults: Faults) -> Iterator[Item]:
    if _MAYBE_SURROGATE.search(source):
        plain = json.dumps(value, ensure_ascii=False)
        if lone := SURROGATE.search(plain):
            if faults.errors != "replace":
                faults.reject(
                    line,
                    f"{lone[0]!a} is half of a surrogate pair, not a character. "
                    + keyword("errors", "replace")
                    + " puts U+FFFD in its place;",
                )
                return
            faults.replaced.add(line)
            value = json.loads(SURROGATE.sub("\ufffd", plain))
    yield line, value, len(source)


class _Scanner:
    """Parses one value at a time, so that a large array never sits in memory."""

    def __init__(self, decoder: Decoder) -> None:
        self._blocks = decoder.texts(whole_lines=False)
        self._faults = decoder.faults
        self._text = ""
        self._position = 0
        self._line = 1

    def peek(self) -> str:
        """The next character that is not a space; empty at the end."""
        while True:
            spaces = _SPACE.match(self._text, self._position)
            assert spaces is not None
            self._line += count_line_ends(spaces[0])
            self._position = spaces.end()
            if self._position < len(self._text) or not self._extend():
                return self._text[self._position : self._position + 1]

    def error(self, problem: str) -> Exception:
        rest = self._text[self._position : self._position + 30]
        where = show(rest) if rest else "the end of the file"
        return self._faults.error(self._line, f"not valid JSON at {where}: " + problem + ".")

    def values(self) -> Iterator[Item]:
        while self.peek():
            yield from self._value()

    def elements(self) -> Iterator[Item]:
        self._position += 1
        while self.peek() != "]":
            yield from self._value()
            if self.peek() == ",":
                self._position += 1
            elif self.peek() != "]":
                raise self.error("expected ',' or ']'")
        self._position += 1

    def _value(self) -> Iterator[Item]:
        while True:
            try:
                value, end = _PARSER.raw_decode(self._text, self._position)
            except json.JSONDecodeError as error:
                near_end = error.pos >= len(self._text) - _LONGEST_LITERAL
                if (near_end or error.msg.startswith("Unterminated")) and self._extend():
                    continue
                self._line += count_line_ends(self._text[self._position : error.pos])
                self._position = error.pos
                raise self.error(_reason(error)) from None
            except (ValueError, RecursionError) as error:
                raise self.error(_reason(error)) from None
            # A number may go on in the next block.
            if end < len(self._text) - _LONGEST_LITERAL or not self._extend():
                break
        line, source = self._line, self._text[self._position : end]
        self._line += count_line_ends(source)
        self._position = end
        return _checked(line, value, source, self._faults)

    def _extend(self) -> bool:
        """At least double the unread text, which keeps the retries on a long value linear."""
        unread = self._text[self._position :]
        more: list[str] = []
        size = 0
        for block in self._blocks:
            more.append(block)
            size += len(block)
            if size > len(unread):
                break
        if size:
            self._text, self._position = "".join([unread, *more]), 0
        return size > 0
