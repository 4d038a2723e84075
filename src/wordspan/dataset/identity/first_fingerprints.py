"""How release 0.1.0 told code and files apart. Its states hold the result, so this is frozen."""

import functools
import hashlib
import inspect
import os
from types import CellType, CodeType
from typing import Any

from wordspan.core.transform import Function, Transform
from wordspan.core.values import Value, changed_options, is_built_in, options_of

_BLOCK = 2**20
_BLOCKS_READ = 1024  # a file with more is sampled
_DEPTH = 8


def describe_code(value: Any, depth: int = _DEPTH) -> Any:
    """A transform by its options, and a function by its code and the constants that it holds."""
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, bytes):
        return hashlib.sha256(value).hexdigest()
    inner = functools.partial(describe_code, depth=depth - 1)
    if isinstance(value, Function):
        return describe_code(value.function, depth)
    if isinstance(value, Transform | Value) and is_built_in(type(value)):
        options = changed_options(type(value), options_of(value))
        return [type(value).__name__, [[k, describe_code(v, depth)] for k, v in options]]
    if isinstance(value, tuple):
        return [describe_code(item, depth) for item in value]
    if isinstance(value, frozenset):
        return sorted(map(repr, value))
    if depth and isinstance(value, Transform):
        return [type(value).__qualname__, inner(tuple(sorted(options_of(value).items())))]
    if depth and isinstance(value, functools.partial):
        return inner((value.func, value.args, tuple(sorted(value.keywords.items()))))
    if isinstance(value, CodeType):
        return describe_code((value.co_code, value.co_consts, value.co_names), depth)
    if depth and inspect.isfunction(value):
        # Lists and dicts that a function holds may change as it runs, so only their type counts.
        cells = tuple(cell.cell_contents for cell in value.__closure__ or () if cell != CellType())
        return inner((value.__code__, value.__defaults__, cells))
    return getattr(value, "__qualname__", type(value).__qualname__)


def digest_file(path: str) -> str:
    size = os.path.getsize(path)
    blocks, hashed = -(-size // _BLOCK), hashlib.sha256(b"%d" % size)
    with open(path, "rb") as file:
        for block in [*range(0, blocks - 1, -(-blocks // _BLOCKS_READ) or 1), max(blocks - 1, 0)]:
            file.seek(block * _BLOCK)
            hashed.update(file.read(_BLOCK))
    return hashed.hexdigest()
