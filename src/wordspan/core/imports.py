"""Imports that wait for their first use: NumPy, pyarrow, and libraries that need not be installed.

A call on one text needs neither NumPy nor pyarrow, and importing them takes longer than starting
Python. A module that such a call loads takes ``np`` and ``pa`` from here, and uses them only inside
functions.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wordspan.core.errors import MissingExtraError


class LazyModule:
    def __init__(self, name: str) -> None:
        self.__name__ = name

    def __getattr__(self, attribute: str) -> object:
        if attribute.startswith("__"):  # doctest and inspect probe every global for such names
            raise AttributeError(attribute)
        found = vars(self)[attribute] = getattr(import_module(self.__name__), attribute)
        return found


if TYPE_CHECKING:
    import numpy as np
    import pyarrow as pa
else:
    np, pa = LazyModule("numpy"), LazyModule("pyarrow")

__all__ = ["LazyModule", "np", "pa"]


def import_extra(module: str, extra: str, purpose: str) -> Any:
    try:
        library = import_module(module)
        # Any folder of that name on the path imports, as an empty namespace package.
        if getattr(library, "__file__", None) is None:
            raise ModuleNotFoundError(f"No module named {module!r}")
    except ImportError as error:
        raise MissingExtraError(
            f'{purpose} needs the {module} package; run pip install "wordspan[{extra}]".'
        ) from error
    return library
