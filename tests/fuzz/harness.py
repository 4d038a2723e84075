"""What the fuzz targets share: their register, the layout of an input, and the common oracles.

A target is a function of bytes that raises when it has found a fault. Targets use the public
interface alone; the few private switches that they need are all in this file.
"""

import json
import warnings
from collections.abc import Callable
from contextlib import contextmanager, suppress
from importlib import import_module
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
import pyarrow as pa

import wordspan as ws
from wordspan.core import engine, limits
from wordspan.core.backend import use_backend
from wordspan.kernels import available
from wordspan.patterns import program

# No UTF-8 text holds this byte, so it can stand between the texts of one input.
SEPARATOR = b"\xff"


class Target(NamedTuple):
    function: Callable[[bytes], None]
    seeds: list[bytes]

    def run(self, data):
        """The input's length picks the set of kernels, so a replay takes the same one."""
        backends = [name for name in available() if name != "python"] or ["python"]
        before = ws.backend()
        use_backend(backends[len(data) % len(backends)])
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                self.function(data)
        finally:
            use_backend(before)


_TARGETS = {}


def target(*seeds):
    """Register a function. A seed lists its picks as numbers, and then its texts or bytes."""

    def register(function):
        _TARGETS[function.__name__] = Target(function, list(map(_input_of, seeds)))
        return function

    return register


def _input_of(seed):
    picks = bytes(part for part in seed if isinstance(part, int))
    fields = [part for part in seed if not isinstance(part, int)]
    return picks + SEPARATOR.join(f.encode() if isinstance(f, str) else f for f in fields)


def all_targets():
    for path in sorted(Path(__file__).parent.glob("*_targets.py")):
        import_module(f"fuzz.{path.stem}")
    return _TARGETS


def insist_on_kernels():
    """As in conftest.py: short texts reach the kernels, and a fall back to rows is a fault."""
    limits.CHARACTERS_BEFORE_TABLES = 0
    engine.STRICT = True


def small_tables(pattern):
    """Large tables take minutes under the fuzzer. A third of the patterns get none at all, and so
    reach the search kernel. The pattern itself decides, since its outcome is cached.
    """
    return mock.patch.object(program, "MAX_BUILD_STEPS", 30_000 if len(pattern) % 3 else 0)


class Input:
    """An input, read from the front: a byte for each pick, and then fields."""

    def __init__(self, data):
        self.rest = data

    def pick(self, choices):
        head, self.rest = self.rest[:1], self.rest[1:]
        return choices[sum(head) % len(choices)]

    def flag(self):
        return self.pick([False, True])

    def field(self):
        head, _, self.rest = self.rest.partition(SEPARATOR)
        return head

    def text(self):
        return self.field().decode(errors="ignore")

    def texts(self):
        return [field.decode(errors="ignore") for field in self.rest.split(SEPARATOR)]

    def edited(self, document):
        """A copy of a JSON document with one value replaced, or removed if the field is empty.

        Nearly every change to the bytes of a JSON file is a syntax error, and gets no further.
        """
        copy = json.loads(json.dumps(document))
        node, key = self.pick(list(_places(copy)))
        if not (text := self.text()):
            del node[key]
            return copy
        try:
            node[key] = json.loads(text)
        except (ValueError, RecursionError):
            node[key] = text
        return copy


def _places(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, dict | list):
            yield from _places(child)


def attempt(function, *arguments, **options):
    """The result, or None for a refusal. Any other exception is a finding."""
    with suppress(ws.WordspanError):
        return function(*arguments, **options)
    return None


@contextmanager
def notices():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ws.WordspanWarning)
        yield caught


def file_with(content, name):
    """Targets run in a scratch folder."""
    Path(name).write_bytes(content)
    return Path(name)


def tight_column(rows, type_=None):
    """Arrow pads the buffers that it makes, which would hide a short overrun from the sanitizer."""
    encoded = [row.encode() if isinstance(row, str) else row for row in rows]
    offsets = np.array([0, *accumulate(map(len, encoded))], np.int32)
    text = np.frombuffer(b"".join(encoded), np.uint8).copy()
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(text)]
    return pa.Array.from_buffers(type_ or pa.string(), len(rows), buffers)


def rows_of(result):
    if isinstance(result, tuple):
        return list(zip(*map(rows_of, result), strict=True))
    if isinstance(result, list):
        return result
    result.validate(full=True)
    return result.to_pylist()


def same(found, expected):
    assert found == expected, f"\n   found {found!r:.1500}\nexpected {expected!r:.1500}"


def check_paths(transform, rows):
    """Calls and columns give what the reference gives, or refuse as it does."""
    expected = attempt(lambda: list(map(transform.reference, rows)))
    same(attempt(lambda: list(map(transform, rows))), expected)
    same(attempt(lambda: rows_of(transform.batch(tight_column(rows), threads=1))), expected)
    return expected


def check_tokenizer(tokenizer, rows, unit):
    """With no unit there are no offsets, and the kernels then copy tokens as they scan."""
    return check_paths(tokenizer.with_offsets(unit) if unit else tokenizer, rows)


UNITS = [None, "char", "byte"]
