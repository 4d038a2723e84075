"""Importing a library that need not be installed."""

from importlib import import_module
from typing import Any

from wordspan.core.errors import MissingExtraError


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
