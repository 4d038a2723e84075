"""The installed jieba's files and code. Importing jieba is slow, so that is rare.

The name ``jieba`` may stand for the drop-in, or for a jieba that the program has changed. So files
are found without ``sys.modules``, and code is imported as a private copy under another name.
"""

import builtins
import importlib.util
import os
import sys
import warnings
from collections.abc import Sequence
from functools import cache
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType
from typing import Any

from wordspan.core.errors import MissingFileError
from wordspan.core.forking import ForkSafeLock

JIEBA_RELEASE = "0.42.1"  # the only one that pyproject.toml allows
_PRIVATE_NAME = "_wordspan_jieba"

_import_lock = ForkSafeLock()


def path_of(name: str) -> str:
    spec = next(filter(None, (finder.find_spec("jieba", None) for finder in _finders())), None)
    path = os.path.join(os.path.dirname(spec.origin), name) if spec and spec.origin else name
    if not spec or not os.path.isfile(path):
        raise MissingFileError(
            f"jieba's {path} was not found. Run 'pip install jieba=={JIEBA_RELEASE}', and check "
            "that no file of your own is named jieba.py."
        )
    return path


def _finders() -> list[Any]:
    return [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]


def read_file(name: str) -> bytes:
    with open(path_of(name), "rb") as file:
        return file.read()


def read_model(name: str) -> Any:
    """The table ``P`` in one of jieba's model modules."""
    spec = importlib.util.spec_from_file_location("jieba_model", path_of(name))
    assert spec is not None
    assert spec.loader is not None
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module.P


def _import_in_copy(
    name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
) -> ModuleType:
    """What ``import`` does inside the private copy, whose modules import ``jieba`` by name."""
    if name == "pkg_resources":  # It is slow and deprecated, and jieba can do without it.
        raise ImportError(name)
    if level == 0 and name.partition(".")[0] == "jieba":
        name = name.replace("jieba", _PRIVATE_NAME, 1)
    return builtins.__import__(name, globals, locals, fromlist, level)


class _CopyImporter(SourceFileLoader):
    @classmethod
    def find_spec(
        cls, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package, *parts = name.split(".")
        if package != _PRIVATE_NAME:
            return None
        stem = os.path.join(os.path.dirname(path_of("finalseg/__init__.py")), os.pardir, *parts)
        for file in map(os.path.normpath, (os.path.join(stem, "__init__.py"), stem + ".py")):
            if os.path.isfile(file):
                return importlib.util.spec_from_file_location(name, file, loader=cls(name, file))
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = {**vars(builtins), "__import__": _import_in_copy}
        super().exec_module(module)


def _allow_importing_the_copy() -> None:
    if _CopyImporter not in _finders():
        sys.meta_path.insert(0, _CopyImporter)


@cache
def import_quietly(name: str) -> ModuleType:
    """The private copy of ``jieba`` or of one of its modules, such as ``jieba.posseg``."""
    with _import_lock, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        _allow_importing_the_copy()
        return importlib.import_module(name.replace("jieba", _PRIVATE_NAME, 1))


def run_source(name: str, module: ModuleType) -> None:
    """Run one of jieba's files as the body of ``module``."""
    with _import_lock, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        _allow_importing_the_copy()
        _CopyImporter(module.__name__, path_of(name)).exec_module(module)
