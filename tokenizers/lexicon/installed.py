"""Reading the installed jieba's files. Importing jieba is slow and noisy, so that is rare."""

import importlib.util
import os
import threading
import warnings
from functools import cache
from types import ModuleType
from typing import Any

from wordspan.core.errors import MissingFileError

JIEBA_RELEASE = "0.42.1"  # the only one that pyproject.toml allows

_import_lock = threading.Lock()


def path_of(name: str) -> str:
    spec = importlib.util.find_spec("jieba")
    path = os.path.join(os.path.dirname(spec.origin), name) if spec and spec.origin else name
    if not spec or not os.path.isfile(path):
        raise MissingFileError(
            f"jieba's {path} was not found. Run 'pip install jieba=={JIEBA_RELEASE}', and check "
            "that no file of your own is named jieba.py."
        )
    return path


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


@cache
def import_quietly(name: str) -> ModuleType:
    with _import_lock, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return importlib.import_module(name)
