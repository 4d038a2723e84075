"""A digest of a user's code and of the values that it works with.

It must differ when the rows may, and yet be the same in a new run of the same program. So it covers
what the code reads, and leaves out what the code itself changes, such as a counter or a cache, and
attributes that it never reads, such as ``args.resume``.
"""

import datetime
import decimal
import enum
import fractions
import functools
import hashlib
import inspect
import operator
import pathlib
import sys
import sysconfig
import types
import uuid
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, KeysView, Mapping, ValuesView
from typing import Any

import numpy as np
import pyarrow as pa

from wordspan.core.containers import is_instance
from wordspan.core.transform import Transform
from wordspan.core.values import Value, changed_options, is_built_in, options_of
from wordspan.dataset.identity.bytecode import uses_of

_SCALARS = frozenset({str, bytes, int, float, complex, bool, type(None)})
_SHOWN_WHOLE = (
    *(datetime.date, datetime.time, datetime.timedelta, decimal.Decimal, fractions.Fraction),
    *(enum.Enum, pathlib.PurePath, uuid.UUID, range, slice, bytearray, np.dtype, pa.DataType),
)
_OPERATORS = (operator.attrgetter, operator.itemgetter, operator.methodcaller)
_SEQUENCE_ITERATORS: tuple[type, ...] = (type(iter([])), type(iter(())), type(iter(range(0))))
# Python and wordspan call these, so no code of the user's names them.
_IMPLICIT = frozenset(
    {"__call__", "__contains__", "__getattr__", "__getitem__", "__iter__", "__len__", "__next__"}
)
_MOST_NESTED_SETS = 2
_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))

Parts = tuple[str, Iterable[object]]  # a label, and the values under it


def digest_of(value: object) -> str:
    """Code that is found late may read more of an object found early, so the walk is repeated."""
    walk = _Walk()
    while True:
        known = len(walk.read), len(walk.changed)
        result = walk.digest(value)
        if known == (len(walk.read), len(walk.changed)):
            return result


def origin_of(source: object) -> object:
    """What an iterator was made from. Ask before it runs."""
    if isinstance(source, types.GeneratorType) and source.gi_frame:
        frame = source.gi_frame
        uses = uses_of(frame.f_code)
        held = {name: frame.f_globals.get(name) for name in uses.globals} | dict(frame.f_locals)
        names = sorted(held.keys() - uses.changed_variables)
        return frame.f_code, [(name, origin_of(held[name]) or held[name]) for name in names]
    return source.__reduce__()[1:] if isinstance(source, _SEQUENCE_ITERATORS) else None


def _is_library(module: str | None) -> bool:
    path = getattr(sys.modules.get(module or ""), "__file__", None) or ""
    package = (module or "").partition(".")[0]
    is_known = package == "wordspan" or package in sys.builtin_module_names
    return package != "__main__" and (is_known or path.startswith(_LIBRARIES))


def _shown(scalars: object) -> str:
    try:
        return ascii(scalars)
    except ValueError:  # Python writes no decimal number of more than 4,300 digits
        items = scalars if isinstance(scalars, list) else [scalars]
        return ascii([hex(item) if type(item) is int else item for item in items])


def _attributes(value: object) -> dict[str, object]:
    """What it stores, found without running any property."""
    found = dict(getattr(value, "__dict__", {}))
    for cls in type(value).__mro__:
        for name, slot in vars(cls).items() if "__slots__" in vars(cls) else ():
            if isinstance(slot, types.MemberDescriptorType) and hasattr(value, name):
                found[name] = getattr(value, name)
    return found


class _Walk:
    def __init__(self) -> None:
        self.read: set[str] = set(_IMPLICIT)  # names of attributes
        self.changed: set[str] = set()
        self._open_sets = 0

    def digest(self, root: object) -> str:
        """Without recursion, since values may be nested deeply or hold themselves."""
        done: dict[int, tuple[object, bytes]] = {}  # each value is kept, so that its id stays its
        stack = [(root, hashlib.sha256(), iter([root]))]
        while True:
            owner, hashed, rest = stack[-1]
            for value in rest:
                if type(value) in _SCALARS:
                    hashed.update(_shown(value).encode() + b",")
                elif id(value) in done:
                    hashed.update(done[id(value)][1])
                else:
                    done[id(value)] = value, b"an enclosing value"
                    label, parts = self._parts(value)
                    stack.append((value, hashlib.sha256(ascii(label).encode()), iter(parts)))
                    break
            else:
                stack.pop()
                if not stack:
                    return hashed.hexdigest()
                done[id(owner)] = owner, hashed.digest()
                stack[-1][1].update(hashed.digest())

    def _parts(self, value: object) -> Parts:
        name = type(value).__qualname__
        if isinstance(value, Transform | Value) and is_built_in(type(value)):
            return name, changed_options(type(value), options_of(value))
        parts = self._data(value)
        if parts is None:
            return self._code(value) or (name, self._members(value))
        if _is_library(type(value).__module__):
            return name, parts
        return name, [*parts, *self._members(value)]

    def _data(self, value: Any) -> Iterable[object] | None:
        if isinstance(value, _SHOWN_WHOLE):
            return [str(value)]
        if isinstance(value, str | bytes | int | float):
            return [
                next(t.__repr__(value) for t in (str, bytes, int, float) if isinstance(value, t))
            ]
        if isinstance(value, list | tuple | deque | KeysView | ValuesView):
            items = list(value)
            return [_shown(items)] if _SCALARS.issuperset(map(type, items)) else items
        if isinstance(value, set | frozenset):
            return self._in_order(value)
        if isinstance(value, dict | types.MappingProxyType):
            return self._entries(value)
        if isinstance(value, np.ndarray | np.generic):
            is_flat = value.dtype.kind not in "OT"
            content = hashlib.sha256(value.tobytes()).digest() if is_flat else value.tolist()
            return [str(value.dtype), value.shape, content]
        if isinstance(value, pa.Array | pa.ChunkedArray | pa.Table | pa.RecordBatch):
            return [value.to_pylist()]
        if is_instance(value, "pandas", "DataFrame") or is_instance(value, "pandas", "Series"):
            return [list(value.keys()), value.index.to_numpy(), value.to_numpy()]
        if is_instance(value, "polars", "DataFrame") or is_instance(value, "polars", "Series"):
            return [value.to_arrow()]
        if is_instance(value, "datasets", "Dataset"):
            return [value._fingerprint]
        if is_instance(value, "re", "Pattern") or is_instance(value, "regex", "Pattern"):
            return [value.pattern, value.flags]
        return None

    def _in_order(self, members: Iterable[object]) -> list[str]:
        """A set's own order differs between processes."""
        if self._open_sets == _MOST_NESTED_SETS:  # a member may lead back to its set
            return sorted(_shown(v) for v in members if type(v) in _SCALARS)
        self._open_sets += 1
        found = sorted(_shown(v) if type(v) in _SCALARS else self.digest(v) for v in members)
        self._open_sets -= 1
        return found

    def _entries(self, table: Mapping[object, object]) -> list[object]:
        entries = list(table.items())
        if isinstance(table, defaultdict):  # looking a key up adds an empty entry
            entries = [(k, v) for k, v in entries if not isinstance(v, int | float | str) or v]
        if all(type(key) is str for key, _ in entries):
            entries.sort(key=operator.itemgetter(0))  # it may have been filled from a set
        return [[key for key, _ in entries], [value for _, value in entries]]

    def _code(self, value: object) -> Parts | None:
        if isinstance(value, types.CodeType):
            self.read |= uses_of(value).attributes
            self.changed |= uses_of(value).changed_attributes
            return "code", [value.co_code, value.co_consts, value.co_names]
        if isinstance(value, types.FunctionType):
            return "function", self._function(value)
        if isinstance(value, types.MethodType):
            return "method", [value.__func__, value.__self__]
        if isinstance(value, types.BuiltinMethodType | types.MethodWrapperType):
            is_changed = value.__name__ in ("append", "add", "extend", "update", "setdefault")
            return value.__qualname__, [None if is_changed else value.__self__]
        if isinstance(value, functools.partial | functools.partialmethod):
            return "partial", self._partial(value.func, value.args, value.keywords)
        if isinstance(value, _OPERATORS):
            return type(value).__name__, value.__reduce__()
        if isinstance(value, property):
            return "property", [value.fget]
        if isinstance(value, functools.cached_property):
            self.changed.add(value.attrname or "")
            return "property", [value.func]
        if isinstance(value, staticmethod | classmethod | functools._lru_cache_wrapper):
            return "wrapper", [value.__wrapped__]
        if isinstance(value, types.ModuleType):
            return value.__name__, [] if _is_library(value.__name__) else self._named(vars(value))
        if isinstance(value, type):
            return value.__qualname__, self._class_members(value)
        if isinstance(value, np.ufunc | types.MethodDescriptorType | types.WrapperDescriptorType):
            return getattr(value, "__qualname__", value.__name__), []
        return None

    def _partial(
        self, function: object, args: tuple[object, ...], keywords: dict[str, object]
    ) -> list[object]:
        if isinstance(function, types.FunctionType):
            names, changed = (
                function.__code__.co_varnames,
                uses_of(function.__code__).changed_variables,
            )
            args = tuple(a for n, a in enumerate(args) if changed.isdisjoint(names[n : n + 1]))
            keywords = {name: value for name, value in keywords.items() if name not in changed}
        return [function, args, keywords]

    def _function(self, function: types.FunctionType) -> Iterator[object]:
        code, uses = function.__code__, uses_of(function.__code__)
        yield code
        held: dict[str, object] = {}
        if not _is_library(function.__module__):
            names = uses.globals & function.__globals__.keys()
            held = {name: function.__globals__[name] for name in names}
        parameters = reversed(code.co_varnames[: code.co_argcount])
        held.update(zip(parameters, reversed(function.__defaults__ or ()), strict=False))
        held.update(function.__kwdefaults__ or {})
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            try:
                held[name] = cell.cell_contents
            except ValueError:  # the variable has no value yet
                continue
        for name in sorted(held.keys() - uses.changed_variables):
            yield from (name, held[name])

    def _named(self, members: Mapping[str, object]) -> Iterator[object]:
        for name in sorted(members.keys() & self.read):
            if name not in self.changed:
                yield from (name, members[name])

    def _class_members(self, cls: type) -> Iterator[object]:
        own = [base for base in cls.__mro__ if not _is_library(base.__module__)]
        if issubclass(cls, Transform):
            self.read |= {"apply", "spans"}
        # Methods name other methods. All must be known before any attribute is, since they say
        # which attributes change.
        known = None
        while known != len(self.read):
            known = len(self.read)
            for base in own:
                for name in vars(base).keys() & self.read - {"__init__"}:
                    self._note(vars(base)[name])
        for base in own:
            yield from self._named({k: v for k, v in vars(base).items() if k != "__init__"})

    def _note(self, method: object) -> None:
        if isinstance(method, property | functools.cached_property):
            _, (method,) = self._code(method) or ("", [None])
        if inspect.isfunction(method):
            self._code(inspect.unwrap(method).__code__)

    def _members(self, value: object) -> Iterator[object]:
        cls, stored = type(value), _attributes(value)
        yield cls
        if isinstance(value, Transform):  # a built-in base class may read any of its options
            self.read.update(
                field.name for field in getattr(cls, "__dataclass_fields__", {}).values()
            )
        if _is_library(cls.__module__):
            # Its methods are not followed, so whatever any of them changes is left out.
            for name, method in (item for base in cls.__mro__ for item in vars(base).items()):
                if inspect.isfunction(method) and name not in ("__init__", "__post_init__"):
                    uses = uses_of(method.__code__)
                    stored = {k: v for k, v in stored.items() if k not in uses.changed_attributes}
                    if name in _IMPLICIT:
                        self.read |= uses.attributes
        yield from self._named(stored)
