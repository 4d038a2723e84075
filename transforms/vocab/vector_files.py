"""Reading the text files of GloVe, word2vec and fastText."""

import math
import struct
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice, takewhile

from wordspan.core.errors import DataError, show
from wordspan.io.faults import SKIPPED, Faults
from wordspan.io.paths import StrPath, display_name, path_text
from wordspan.io.words.word_files import WordReader

# Lines are split as bytes, at ASCII spaces only: real tokens hold U+00A0 and U+0085.
Line = tuple[int, bytes]

_FORMAT = "Each line must be a token and its numbers, with spaces between; .bin files are not read."


def read_vectors(
    path: StrPath, limit: int | None, reader: WordReader
) -> tuple[list[str], bytes, int]:
    """The tokens, their values as little-endian float32, and the dimension."""
    faults = Faults(display_name(path_text(path)), "strict")

    def readable(texts: Iterator[str | None]) -> Iterator[Line]:
        for number, text in enumerate(texts, 1):
            if text is None:
                faults.note(SKIPPED, [number])
            elif not (line := text.encode()).isspace():
                yield number, line

    with closing(reader.stream(path)) as texts:
        lines = readable(texts)
        promised, dimension, rest = _read_head(lines, faults)
        vectors: dict[str, None] = {}
        values, count = bytearray(), 0
        for count, (number, line) in enumerate(rest, 1):  # noqa: B007 (read after the loop)
            try:
                token, vector = _parse(line, dimension)
            except ValueError as error:
                raise faults.error(number, f"{error} {_FORMAT}") from None
            if token not in vectors:
                vectors[token] = None
                values += vector
            if len(vectors) == limit:
                break
        else:
            if promised not in (None, count + faults.counts.get(SKIPPED, 0)):
                raise DataError(
                    f"{faults.name} has {count:,} vectors, but its header says {promised:,}. "
                    "Copy it again if it was cut short, or else correct its first line."
                )
    return list(vectors), bytes(values), dimension


def _read_head(lines: Iterator[Line], faults: Faults) -> tuple[int | None, int, Iterator[Line]]:
    """The count in the header if there is one, the dimension, and the lines of vectors."""
    head = list(islice(lines, 2))
    if not head:
        raise DataError(f"{faults.name} is empty. {_FORMAT}")
    number, line = head[0]
    fields = line.split()
    if len(fields) == 2 and all(field.isdigit() and len(field) < 19 for field in fields):
        count, dimension = map(int, fields)
        # "7 3" could also be the token 7 with one value; the next line tells.
        if dimension == 1 or (dimension and len(head[-1][1].split()) != 2):
            return count, dimension, chain(head[1:], lines)
        if len(head) == 1:
            raise faults.error(number, f"no vectors follow this header. {_FORMAT}")
    numbers = fields if _has_blank_token(line) else fields[1:]
    dimension = len(list(takewhile(_is_float, reversed(numbers))))
    if not dimension:
        raise faults.error(number, f"{show(line.decode().strip())} ends in no vector. {_FORMAT}")
    return None, dimension, chain(head, lines)


def _has_blank_token(line: bytes) -> bool:
    """Whether white space stands before the space that ends a token, and then only numbers."""
    return line[:2].isspace() and all(map(_is_float, line.split()))


def _parse(line: bytes, dimension: int) -> tuple[str, bytes]:
    token, *fields = line.rsplit(None, dimension)
    if len(fields) == dimension - 1 and line[:1].isspace():  # the token is itself a space
        token, fields = line[: len(line) - len(line.lstrip()) - 1], line.split()
    name = token.decode()
    words = token.split()
    # A token may hold spaces, as ". . ." does, but a number there is one value too many.
    extra = len(list(takewhile(_is_finite, reversed(words[1:]))))
    if extra or len(fields) != dimension:
        raise ValueError(
            f"{show(words[0].decode() if words else name)} has {len(fields) + extra} value(s), "
            f"but the file's vectors have {dimension}."
        )
    try:
        numbers = list(map(float, fields))
        if math.isfinite(sum(numbers)):
            return name, struct.pack(f"<{dimension}f", *numbers)
    except (ValueError, OverflowError):
        pass
    bad = next((f for f in fields if not _is_finite(f)), None)
    bad = bad or max(fields, key=lambda f: abs(float(f)))
    raise ValueError(
        f"{show(bad.decode())}, among the {dimension} values of {show(name)}, is not a finite "
        "float32 number."
    )


def _is_float(field: bytes) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _is_finite(field: bytes) -> bool:
    return _is_float(field) and math.isfinite(float(field))
