"""The compiled loops, and the choice between their versions. Private: use ``wordspan``."""

import os
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES
from typing import TYPE_CHECKING

__all__ = ["available", "load_failure", "native"]

_MODULE = f"{__name__}._native"


def _why_not_loaded(error: Exception) -> str | None:
    if not (isinstance(error, ModuleNotFoundError) and error.name == _MODULE):
        return f"{type(error).__name__}: {error}".rstrip(". \r\n")
    # Python does not see a module that is named for another version or system.
    ours = ["_native" + suffix for suffix in EXTENSION_SUFFIXES]
    for folder in filter(os.path.isdir, __path__):
        for name in sorted(os.listdir(folder)):
            if name.startswith("_native.") and name.endswith((".so", ".pyd")) and name not in ours:
                return f"{os.path.join(folder, name)} was built for another Python or system"
    return None


# Why kernels that were built cannot be used. None if they can, or if none were built.
load_failure: str | None = None

if TYPE_CHECKING:
    from wordspan.kernels import _native as native
else:
    try:
        native = import_module(_MODULE)
    except Exception as error:  # starting a module can raise more than ImportError
        native, load_failure = None, _why_not_loaded(error)


def available() -> list[str]:
    """The backends that can run here, best first."""
    return [*(native.available() if native else []), "python"]
