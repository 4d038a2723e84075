"""NumPy and pyarrow, imported at their first use.

A call on one text needs neither, and importing them takes longer than starting Python. A module
that such a call loads takes ``np`` and ``pa`` from here, and uses them only inside functions.
"""

from importlib import import_module
from typing import TYPE_CHECKING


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
