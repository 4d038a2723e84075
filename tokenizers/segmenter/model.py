"""A segmenter's model, and its file, which holds only text and numbers.

The file is ``MAGIC``, the format's version and a CRC-32 of the rest, as little-endian uint32, and
then one zlib stream: a line of JSON, and ``LANES`` int8 weights for each feature that it names.
"""

from __future__ import annotations

import json
import os
import struct
import zlib
from functools import cache
from typing import NamedTuple

import wordspan
from wordspan.columns.code_points import CODE_POINTS, Ranges, merged
from wordspan.core.errors import DataError, InputTypeError, show
from wordspan.core.forking import cached_property
from wordspan.core.values import Value

MAGIC, VERSION = b"wordspan-segmenter\n", 1
PACKAGED = ("zh", "ja", "th")
JIEBA = "jieba"

# A feature that starts at character p has a pair of weights for each character from p - REACH to
# p + REACH + 1: one for a cut before that character, and one for its being a word alone.
REACH, LANES, LONGEST = 3, 16, 4
MAX_CHARACTERS = 60_000  # distinct ones; the kernel numbers them in 16 bits

_HEADER = struct.Struct("<II")
_MAX_BYTES = 2**30


class Weights(NamedTuple):
    scripts: Ranges  # as in ``Alphabet``
    folds: dict[str, str]
    dictionary: str  # JIEBA, or lines of a word, its frequency and its tag, or nothing
    grams: dict[str, bytes]  # of folded characters, the commonest first
    shared: dict[str, bytes]  # of shapes and of classes of words; a name begins with the length


def first_lane(length: int) -> int:
    """A feature speaks only of characters that are within ``REACH`` of all of its own."""
    return 2 * (length - 1)


def encode(weights: Weights) -> bytes:
    facts = weights._asdict() | {"grams": list(weights.grams), "shared": list(weights.shared)}
    line = json.dumps(facts, ensure_ascii=False, separators=(",", ":")).encode()
    body = zlib.compress(b"".join([line, b"\n", *weights.grams.values(), *weights.shared.values()]))
    return MAGIC + _HEADER.pack(VERSION, zlib.crc32(body)) + body


def _decode(content: bytes) -> Weights:
    if not content.startswith(MAGIC):
        raise ValueError("it does not begin as one")
    version, checksum = _HEADER.unpack_from(content, len(MAGIC))
    if version > VERSION:
        raise DataError(
            f"the segmenter's model has format version {version}, and wordspan "
            f"{wordspan.__version__} reads up to {VERSION}. Upgrade wordspan."
        )
    body, stream = content[len(MAGIC) + _HEADER.size :], zlib.decompressobj()
    if not version or zlib.crc32(body) != checksum:
        raise ValueError("its checksum is wrong")
    line, _, numbers = stream.decompress(body, _MAX_BYTES).partition(b"\n")
    match json.loads(line):
        case {
            "scripts": list(scripts),
            "folds": dict(folds),
            "dictionary": str(dictionary),
            "grams": list(grams),
            "shared": list(shared),
        } if stream.eof and len(numbers) == LANES * (len(grams) + len(shared)):
            rows = [numbers[at : at + LANES] for at in range(0, len(numbers), LANES)]
            named = dict(zip(grams, rows, strict=False))
            classes = dict(zip(shared, rows[len(grams) :], strict=True))
            return _checked(Weights(merged(map(tuple, scripts)), folds, dictionary, named, classes))
    raise ValueError("its parts do not fit together")


def _checked(weights: Weights) -> Weights:
    """The kernel equals the reference only for such weights."""
    lengths = [*map(len, weights.grams), *(int(name[0]) for name in weights.shared)]
    rows = [*weights.grams.values(), *weights.shared.values()]
    if not all(
        1 <= length <= LONGEST and not row[-1] and not any(row[: first_lane(length)])
        for length, row in zip(lengths, rows, strict=True)
    ):
        raise ValueError("a feature reaches too far")
    if not all(type(a) is type(b) is int and 0 <= a < b <= CODE_POINTS for a, b in weights.scripts):
        raise ValueError("its scripts are not ranges of characters")
    if not all(type(b) is str and len(a) == len(b) == 1 for a, b in weights.folds.items()):
        raise ValueError("a fold is not from one character to another")
    fields = weights.dictionary.split()
    if weights.dictionary != JIEBA and (
        len(fields) % 3 or min(map(int, fields[1::3]), default=1) < 1
    ):
        raise ValueError("its dictionary is not words with frequencies and tags")
    if len({*"".join(weights.grams), *"".join(fields[::3])}) > MAX_CHARACTERS:
        raise ValueError(f"it has more than {MAX_CHARACTERS:,} distinct characters")
    return weights


class SegmenterModel(Value):
    """The content of a model's file. It is checked at once, unless we made it ourselves."""

    def __init__(self, content: bytes, name: str = "the model", is_trusted: bool = False) -> None:
        if not isinstance(content, bytes):
            raise InputTypeError(f"a model's content is {show(content)}; pass its file's bytes.")
        self.content, self._name = content, name
        if not is_trusted:
            self.weights  # noqa: B018 (a bad model fails here, not on the first row)

    @cached_property
    def weights(self) -> Weights:
        try:
            return _decode(self.content)
        except DataError:
            raise
        except (ValueError, TypeError, LookupError, RecursionError, struct.error, zlib.error) as e:
            raise DataError(
                f"{self._name} is not a whole segmenter's model ({e}). Copy the file again, or "
                "make it again with WordSegmenter.train."
            ) from None

    def _options(self) -> dict[str, object]:
        return {"content": self.content}

    def __repr__(self) -> str:
        return f"<trained model of {len(self.content):,} bytes>"


def packaged_path(name: str) -> str:
    return os.path.join(os.path.dirname(__file__), "models", f"{name}.model")


@cache
def packaged(name: str) -> SegmenterModel:
    with open(packaged_path(name), "rb") as file:
        return SegmenterModel(file.read(), packaged_path(name), is_trusted=True)
