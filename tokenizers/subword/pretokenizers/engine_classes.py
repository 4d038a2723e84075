"""Other engines' character classes as sets of code points, and any set as a class for ``regex``."""

import json
from functools import cache, lru_cache
from itertools import accumulate
from pathlib import Path
from typing import Literal

import regex

from wordspan.columns.code_points import Ranges, complement, merged
from wordspan.core.table_cache import cached
from wordspan.patterns.classes import every_character

# "rust" is what Hugging Face's own steps use where they need no pattern from the file.
Engine = Literal["oniguruma", "tiktoken", "rust"]

# The largest come first, since ``regex`` tries the members of a class in order.
_CATEGORIES = (
    "Cn Co Cs Lo Ll Lu Lt Lm So Sm Sc Sk Mn Mc Me Nd Nl No Po Pc Pd Ps Pe Pi Pf Zs Zl Zp Cc Cf"
)
_FEW_RANGES = 12


@cache
def _table() -> dict[str, list[int]]:
    """Made by tools/probe_engine_classes.py."""
    table: dict[str, list[int]] = json.loads(Path(__file__).with_suffix(".json").read_bytes())
    return table


@cache
def engine_class(engine: Engine, name: str) -> Ranges:
    """The members of a category, a script or an escape. Raises KeyError if it was not probed."""
    if name == "Cs":
        return ((0xD800, 0xE000),)
    if name == "Cn":
        assigned = (engine_class(engine, other) for other in _CATEGORIES.split() if other != name)
        return complement(union(*assigned))
    if parts := [part for part in _CATEGORIES.split() if part[0] == name]:
        return union(*(engine_class(engine, part) for part in parts))
    edges = list(accumulate(_table().get(f"{engine} {name}") or _table()[name]))
    return tuple(zip(edges[::2], edges[1::2], strict=True))


def union(*sets: Ranges) -> Ranges:
    return merged(pair for ranges in sets for pair in ranges)


def without(ranges: Ranges, *others: Ranges) -> Ranges:
    return complement(union(complement(ranges), *others))


@cache
def _own_categories() -> dict[str, Ranges]:
    """The general categories as the installed ``regex`` knows them."""
    names = _CATEGORIES.split()
    pattern = "|".join(rf"(\p{{{name}}}++)" for name in names)
    found: dict[str, list[tuple[int, int]]] = {name: [] for name in names}
    for run in regex.finditer(pattern, every_character(), concurrent=False):
        found[names[(run.lastindex or 0) - 1]].append(run.span())
    return {name: tuple(ranges) for name, ranges in found.items()}


def escaped(point: int) -> str:
    if point < 0x80 and chr(point).isalnum():
        return chr(point)
    return f"\\x{point:02x}" if point < 0x100 else f"\\U{point:08x}"


def _listed(ranges: Ranges) -> str:
    return "".join(escaped(a) + f"-{escaped(b - 1)}" * (b - a > 1) for a, b in ranges)


def _by_category(ranges: Ranges) -> str:
    own, outside = _own_categories(), complement(ranges)
    names = [name for name in own if without(outside, own[name]) == outside]
    rest = without(ranges, *(own[name] for name in names))
    return "".join(rf"\p{{{name}}}" for name in names) + _listed(rest)


@lru_cache(maxsize=256)
def written(ranges: Ranges) -> str:
    """A pattern for one character of the set.

    ``regex`` tries the ranges of a class one by one, so hundreds would be slow. The class names
    the categories that lie wholly inside the set, or wholly outside it, and lists only the rest.
    """
    outside = complement(ranges)
    if not ranges or not outside:
        return r"[\x00-\U0010ffff]" if ranges else r"[^\x00-\U0010ffff]"
    if len(ranges) == 1 and ranges[0][1] - ranges[0][0] == 1:
        return _listed(ranges)
    if len(ranges) <= _FEW_RANGES:
        return f"[{_listed(ranges)}]"

    def shortest() -> str:
        return min(f"[{_by_category(ranges)}]", f"[^{_by_category(outside)}]", key=len)

    sources = [str(ranges).encode(), regex.__version__.encode()]
    return bytes(cached("class", sources, lambda: [shortest().encode()])[0]).decode()
