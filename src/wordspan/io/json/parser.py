"""The careful reader: splits JSON Lines and JSON into Python values, and names bad lines."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from wordspan.core.errors import keyword, show
from wordspan.core.limits import MAX_LINE_BYTES
from wordspan.io.decoding import SURROGATE, TextFile
from wordspan.io.faults import REPLACED, Faults
from wordspan.io.options import ReadOptions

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


class Literal(float):
    """A number that remembers how the file spelled it: ``1.10`` may be a version."""

    __slots__ = ("text",)

    def __init__(self, text: str) -> None:
        self.text = text


def parser_for(options: ReadOptions) -> json.JSONDecoder:
    parse_float = Literal if options.keeps_json or options.types else float
    return json.JSONDecoder(object_pairs_hook=_unique_keys, parse_float=parse_float)


def line_items(
    lines: Iterable[tuple[int, str]], options: ReadOptions, faults: Faults
) -> Iterator[Item]:
    parser = parser_for(options)
    # Which rows "skip" leaves out must not depend on the columns that are read.
    columns = options.columns if options.errors != "skip" else None
    wanted = [name.strip().casefold() for name in columns or ()]
    if wanted:
        parser = json.JSONDecoder(object_pairs_hook=tuple, parse_float=parser.parse_float)
    for line, text in lines:
        text = text.removeprefix("\ufeff")  # files joined with cat keep their marks
        if not text.strip():
            continue
        try:
            value = parser.decode(text)
            if wanted:
                value = _pruned(value, wanted if isinstance(value, tuple) else None)
        except (ValueError, RecursionError) as error:
            faults.reject(
                line,
                f"{show(text.strip())} is not valid JSON: {_reason(error)}. "
                "If values span several lines, pass " + keyword("format", "json") + ".",
            )
        else:
            yield from _checked(line, value, text, faults)


def _pruned(value: Any, wanted: Sequence[str] | None) -> Any:
    """Dicts for tuples of pairs, with null under keys that are not wanted, so these cannot fail."""
    if isinstance(value, list):
        return [_pruned(item, wanted) for item in value]
    if not isinstance(value, tuple):
        return value
    if wanted is None:
        return _unique_keys([(key, _pruned(item, None)) for key, item in value])
    pairs = []
    for key, item in value:
        folded = key.strip().casefold()
        if folded in wanted:
            pairs.append((key, _pruned(item, None)))
        elif inner := [name[len(folded) + 1 :] for name in wanted if name.startswith(folded + ".")]:
            pairs.append((key, _pruned(item, inner) if isinstance(item, tuple | list) else None))
    return dict.fromkeys(SURROGATE.sub("\ufffd", key) for key, _ in value) | _unique_keys(pairs)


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
            faults.note(REPLACED, [line])
            value = _mended(value)
    yield line, value, len(source)


def _mended(value: Any) -> Any:
    if isinstance(value, dict):
        return {_mended(key): _mended(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_mended, value))
    return SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value


class ValueScanner:
    """Parses one value at a time, so that a large array never sits in memory."""

    def __init__(self, file: TextFile, parser: json.JSONDecoder) -> None:
        self._parser = parser
        self._blocks = file.texts()
        self._faults = file.faults
        self._text = ""
        self._position = 0
        self._line = 1

    def peek(self) -> str:
        """The next character that is not a space; empty at the end."""
        while True:
            spaces = _SPACE.match(self._text, self._position)
            assert spaces is not None
            self._line += spaces[0].count("\n")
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
                value, end = self._parser.raw_decode(self._text, self._position)
            except json.JSONDecodeError as error:
                near_end = error.pos >= len(self._text) - _LONGEST_LITERAL
                if (near_end or error.msg.startswith("Unterminated")) and self._extend():
                    continue
                self._line += self._text.count("\n", self._position, error.pos)
                self._position = error.pos
                raise self.error(_reason(error)) from None
            except (ValueError, RecursionError) as error:
                raise self.error(_reason(error)) from None
            # A number may go on in the next block.
            if end < len(self._text) - _LONGEST_LITERAL or not self._extend():
                break
        line, source = self._line, self._text[self._position : end]
        self._line += source.count("\n")
        self._position = end
        return _checked(line, value, source, self._faults)

    def _extend(self) -> bool:
        """At least double the unread text, which keeps the retries on a long value linear."""
        if len(self._text) - self._position > MAX_LINE_BYTES:
            raise self._faults.error(
                self._line, "a value is longer than 1 GiB, which is the limit."
            )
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
