"""Making the name ``jieba`` and the names of its modules stand for the drop-in."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from wordspan.compat.jieba._changes import PACKAGE
from wordspan.core.errors import OptionError, warn
from wordspan.tokenizers.lexicon.installed_jieba import import_quietly

_OURS = {
    "jieba.analyse": "analyse",
    "jieba.analyse.analyzer": "_analyzer",
    "jieba.finalseg": "finalseg",
    "jieba.posseg": "posseg",
}


class AliasImporter(Loader):
    """Answers ``import jieba.posseg`` and the like while ``jieba`` is the drop-in.

    Without it Python would run the drop-in's files a second time, with a state of their own.
    """

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        is_known = name in _OURS or name == "jieba._compat"
        is_aliased = is_known and sys.modules.get("jieba") is sys.modules.get(PACKAGE)
        return ModuleSpec(name, self) if is_aliased else None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        found = import_module(f"{PACKAGE}.{_OURS[name]}") if name in _OURS else import_quietly(name)
        sys.modules[name] = found
        if name == "jieba.analyse":  # Importing these later would hide the functions so named.
            sys.modules[f"{name}.tfidf"] = sys.modules[f"{name}.textrank"] = found


_TOTAL_FREQUENCY = 60_101_967  # of jieba 0.42.1's own dictionary


def _is_jiebas(name: object) -> bool:
    return isinstance(name, str) and name.partition(".")[0] == "jieba"


def _comes_from_jieba(value: object) -> bool:
    # Only types are asked, since any other object might run code when an attribute is read.
    kind = type(value)
    if kind is ModuleType:
        return _is_jiebas(vars(value).get("__name__"))
    if kind is type or kind.__name__ in ("function", "method"):
        return _is_jiebas(getattr(value, "__module__", None))
    return _is_jiebas(getattr(kind, "__module__", None))


def _has_own_words(jieba: Any) -> bool:
    words = jieba.dt
    if words.dictionary != jieba.DEFAULT_DICT or jieba.finalseg.Force_Split_Words:
        return True
    return bool(words.initialized) and words.total != _TOTAL_FREQUENCY


def install() -> None:
    """Make ``import jieba`` give the drop-in from now on, also inside other libraries.

    Call it before importing them. Modules that already hold the real jieba keep it, and a warning
    names them. Calling it again does nothing.

    Raises:
        OptionError: The real jieba has been given words or a dictionary, which would be lost.

    Example:
        >>> install()  # doctest: +SKIP
        >>> import jieba.posseg  # doctest: +SKIP
    """
    real = {
        name: module
        for name, module in list(sys.modules.items())
        if _is_jiebas(name) and _comes_from_jieba(module)
    }
    if "jieba" in real and _has_own_words(real["jieba"]):
        raise OptionError(
            "jieba was given words or a dictionary before install(), and the drop-in would not "
            "know them. Call install() before anything imports jieba."
        )
    for name in real:
        del sys.modules[name]
    sys.modules["jieba"] = sys.modules[PACKAGE]
    if not real:
        return
    holders = sorted(
        name
        for name, module in list(sys.modules.items())
        if issubclass(type(module), ModuleType)
        and any(map(_comes_from_jieba, list(object.__getattribute__(module, "__dict__").values())))
    )
    if holders:
        warn(
            f"jieba was imported before install(), so these modules keep it, and its speed: "
            f"{', '.join(holders)}. Call install() before anything imports jieba."
        )
