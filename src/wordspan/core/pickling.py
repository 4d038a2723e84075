"""Transforms pickle as a format version, a name and their options.

Built-in classes go by name and not by module, so that the package's layout stays private.
They also hold the release, since Hugging Face keys its cache by a hash of the pickle.
"""

import copyreg
from typing import Any

import wordspan
from wordspan.core.errors import DataError
from wordspan.core.transform import Transform, is_built_in
from wordspan.core.values import FORMAT_VERSION


def reduce_transform(transform: Transform) -> tuple[Any, ...]:
    cls = type(transform)
    if is_built_in(cls):
        options = transform._options()
        return wordspan._restore, (FORMAT_VERSION, cls.__name__, options, wordspan.__version__)
    if "__dataclass_fields__" in vars(cls):
        return wordspan._restore, (FORMAT_VERSION, cls, transform._options(), wordspan.__version__)
    # A class with its own __init__ cannot be rebuilt from its attributes by calling it.
    return copyreg.__newobj__, (cls,), transform._attributes()  # type: ignore[attr-defined]


def restore(version: int, cls: str | type, options: dict[str, Any]) -> Any:
    if version > FORMAT_VERSION:
        raise DataError(
            f"this pickle has format version {version}, and wordspan {wordspan.__version__} "
            f"reads up to {FORMAT_VERSION}. Upgrade wordspan."
        )
    return (wordspan._stored_class(cls) if isinstance(cls, str) else cls)(**options)
