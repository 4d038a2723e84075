"""The types of rows, known without importing NumPy or pyarrow."""

from typing import NamedTuple


class Kind(NamedTuple):
    """An item type, by NumPy's name or ``"string"``, inside ``depth`` levels of lists."""

    item: str
    depth: int


# One entry per column; None where only the data can tell.
Kinds = tuple[Kind | None, ...]

TEXT = Kind("string", 0)
TOKENS = Kind("string", 1)
IDS = Kind("int32", 1)
OFFSETS = Kind("int64", 1)
