"""What a saved iterator state knows its pipeline by: a digest that is the same in every process.

A step counts by its options, a function by its qualified name, and a file by its size and a few
blocks of its content. So the digest is cheap, and survives a new Python or a copy of the files.
"""

import functools
import hashlib
import json
from collections.abc import Mapping

from wordspan.core.base_transform import Transform
from wordspan.core.values import Value, changed_options, options_of
from wordspan.io.paths import FoundPath
from wordspan.io.streams import open_file

_BLOCKS, _BLOCK_BYTES = 16, 2**14
SAMPLED_BYTES = _BLOCKS * _BLOCK_BYTES
_MAX_DEPTH = 250  # of options within options; a user's transform may hold itself


def digest(description: object) -> str:
    """``description`` is what ``Node.describe`` gives."""
    return hashlib.sha256(json.dumps(description, default=repr).encode()).hexdigest()[:32]


def describe(value: object, enclosing: tuple[int, ...] = ()) -> object:
    """An option as JSON can hold it. Code, and objects that we do not know, go by name."""
    if isinstance(value, str | float | None):
        return value
    if isinstance(value, int):
        return hex(value)  # Python writes no decimal number of more than 4,300 digits
    if isinstance(value, bytes):
        return hashlib.sha256(value).hexdigest()
    name = getattr(value, "__qualname__", type(value).__qualname__)
    if id(value) in enclosing or len(enclosing) > _MAX_DEPTH:
        return name
    inner = functools.partial(describe, enclosing=(*enclosing, id(value)))
    if isinstance(value, Transform | Value):
        return [name, inner(changed_options(type(value), options_of(value)))]
    if isinstance(value, functools.partial):
        return inner((value.func, value.args, value.keywords))
    if isinstance(value, list | tuple):
        return list(map(inner, value))
    if isinstance(value, set | frozenset | Mapping):
        members = value.items() if isinstance(value, Mapping) else value
        return sorted(map(inner, members), key=repr)
    return name


def file_digest(path: FoundPath) -> str | None:
    """A small file is read whole. A pipe, or a file that cannot be read, has no digest."""
    if (size := path.size()) is None:
        return None
    hashed, last = hashlib.sha256(b"%d" % size), max(size - _BLOCK_BYTES, 0)
    try:
        with open_file(path, _BLOCK_BYTES) as file:
            for start in sorted({last * n // (_BLOCKS - 1) for n in range(_BLOCKS)}):
                file.seek(start)
                hashed.update(file.read(_BLOCK_BYTES))
    except (OSError, ValueError):
        return None  # the reader says what is wrong
    return hashed.hexdigest()
