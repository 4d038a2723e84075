"""Noticing what a program changes in the drop-in, and running jieba's own code to honour it."""

import sys
from collections.abc import Callable, Collection
from copy import deepcopy
from operator import attrgetter
from types import FunctionType, ModuleType
from typing import Any, ClassVar

from wordspan.core.errors import warn
from wordspan.tokenizers.lexicon.installed_jieba import import_quietly

PACKAGE = "wordspan.compat.jieba"

# For each of jieba's modules, the values that its code must see in place of its own.
replaced: dict[str, dict[str, Any]] = {
    name: {} for name in ("jieba", "jieba.finalseg", "jieba.posseg", "jieba.analyse.textrank")
}
_has_warned = False


def warn_of_changes(changes: Collection[str]) -> None:
    global _has_warned
    if not _has_warned:
        _has_warned = True
        warn(
            f"wordspan's kernels cannot follow this program's own {', '.join(sorted(changes))}, so "
            "jieba's code does that work, with jieba's results and at jieba's speed. add_word, "
            "del_word and wordspan.JiebaTokenizer(user_dict=...) keep the kernels' speed."
        )


def replaced_in(*modules: str) -> set[str]:
    return {f"{module}.{name}" for module in modules for name in replaced[module]}


def jiebas(module: str, path: str, **names: Any) -> Callable[..., Any]:
    """One of jieba's functions, which sees the program's replacements and ``names`` as globals."""
    source = import_quietly(module)
    function = attrgetter(path)(source)
    seen = {**vars(source), **names, **replaced[module]}
    return FunctionType(function.__code__, seen, None, function.__defaults__)


def watch_module(
    name: str, source: str, *, values: Collection[str] = (), tables: Collection[str] = ()
) -> None:
    """Give the module ``name`` these globals of jieba's ``source``, and note their replacement.

    They are fetched when they are asked for, which keeps importing quick. ``tables`` can be changed
    in place without anyone seeing it, so they count as replaced once the program has had them.
    """
    module, changes = sys.modules[name], replaced[source]
    own = dict(vars(module))

    def original(key: str) -> Any:
        return own[key] if key in own else getattr(import_quietly(source), key)

    class Watched(ModuleType):
        def __getattr__(self, key: str) -> Any:
            if key in tables:
                setattr(self, key, deepcopy(original(key)))
                return changes[key]
            if key in values:
                return original(key)
            if "__getattr__" in own:
                return own["__getattr__"](key)
            raise AttributeError(f"module {name!r} has no attribute {key!r}")

        def __setattr__(self, key: str, value: Any) -> None:
            super().__setattr__(key, value)
            if key in values and value == original(key):
                changes.pop(key, None)
            elif key in values or key in tables:
                changes[key] = value

        def __delattr__(self, key: str) -> None:
            super().__delattr__(key)
            changes.pop(key, None)

    module.__class__ = Watched


def _editing(method: Callable[..., Any]) -> Any:
    def edit(table: "Table", *arguments: Any, **keywords: Any) -> Any:
        table.on_edit()
        return method(table, *arguments, **keywords)

    return edit


class Table(dict[str, Any]):
    """A dict that reports edits. The drop-in's own go through ``dict``'s methods, unreported."""

    def __init__(self, on_edit: Callable[[], None]) -> None:
        self.on_edit = on_edit

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    __setitem__, __delitem__ = _editing(dict.__setitem__), _editing(dict.__delitem__)
    pop, popitem, clear = _editing(dict.pop), _editing(dict.popitem), _editing(dict.clear)
    update, setdefault = _editing(dict.update), _editing(dict.setdefault)
    __ior__ = _editing(dict.__ior__)


class Methods:
    """Some methods of a class as they were written, to tell when one has been overridden."""

    def __init__(self, owner: type, *names: str) -> None:
        self.names, self.of = names, attrgetter(*names)
        self.originals = self.of(owner)

    def overridden(self, instance: object) -> set[str]:
        now = [getattr(instance, name) for name in self.names]
        return {
            name
            for name, method, original in zip(self.names, now, self.originals, strict=True)
            if getattr(method, "__func__", method) is not original
            or getattr(method, "__self__", instance) is not instance
        }


class Watchful:
    """An object that knows which of its methods and tables the program has changed."""

    _methods: ClassVar[Methods]
    _edited: frozenset[str] = frozenset()
    _is_touched = False  # If not, only the class can have changed, which is quick to check.

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name in self._methods.names:
            self._is_touched = True

    def _note_edit(self, name: str) -> None:
        if name not in self._edited:
            self._edited, self._is_touched = self._edited | {name}, True

    def _own_changes(self) -> set[str]:
        methods = self._methods
        if not self._is_touched and methods.of(type(self)) == methods.originals:
            return set()
        return methods.overridden(self) | self._edited
