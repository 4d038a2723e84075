"""What the transforms from a text to a text share. They also take each token of any list."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from wordspan.columns.alignment import COPIED, UNCHANGED, Part
from wordspan.columns.items import Item
from wordspan.core.errors import InputTypeError, show
from wordspan.core.plan import (
    ColumnFunction,
    ColumnPath,
    ItemFunction,
    Plan,
    Request,
    innermost,
    kernel,
)
from wordspan.core.rows import Cell, as_text, is_null, name_of, to_plain

TextFunction = Callable[[str], str]

# The characters from a start to an end, and what takes their place.
Edit = tuple[int, int, str]


def each_text(function: TextFunction, value: Cell, step: object) -> Cell:
    """``function`` on a text, or on each text inside lists. A null stays null."""
    if type(value) is str:
        return function(value)
    value = to_plain(value)
    if isinstance(value, list | tuple):
        return [each_text(function, item, step) for item in value]
    if is_null(value):
        return None
    if not isinstance(value, str | bytes | bytearray):
        raise InputTypeError(
            f"{name_of(step)} takes a text or a list of tokens, not the "
            f"{type(value).__name__} {show(value)}. Convert it to text first."
        )
    return function(as_text(value, step))


def text_plan(
    step: object, request: Request, text: TextFunction, trace: ItemFunction, path: ColumnPath
) -> Plan:
    """``trace`` is ``text`` on an ``Item``, and keeps its alignment."""
    kind = request.expect("string")

    def row(value: Cell) -> Cell:
        return text(value) if type(value) is str else each_text(text, value, step)

    def item(old: Item) -> Item:
        return trace(old) if old.alignment else old.holding(text(old.value))

    return replace(innermost(kind, 0, kind._replace(item="string"), row, item, path), aligns=True)


def region_kernel(function: ColumnFunction) -> ColumnPath:
    return kernel("vector", function, ", and Python on each distinct region that changes")


def edited(text: str, edits: Iterable[Edit]) -> str:
    """``edits`` are in order, and do not overlap."""
    regions: list[str] = []
    done = 0
    for start, end, new in edits:
        regions += text[done:start], new
        done = end
    return "".join([*regions, text[done:]])


def parts_of(edits: Iterable[Edit], size: int) -> list[Part]:
    """Each new character comes from all the characters that its edit replaces."""
    parts: list[Part] = []
    done = 0
    for start, end, new in edits:
        parts += (done, start, COPIED), (start, end, len(new))
        done = end
    return [*parts, (done, size, COPIED)]


def traced(item: Item, edits: Iterable[Edit]) -> Item:
    """As ``edited``, keeping the alignment."""
    if not (edits := list(edits)):
        return item
    return item.edited(edited(item.value, edits), parts_of(edits, len(item.value)))


def parts_by_character(results: Iterable[str], start: int = 0) -> Iterator[Part]:
    """The parts of a text whose characters, from ``start`` on, each become one of ``results``."""
    for size, run in groupby(map(len, results)):
        end = start + len(list(run))
        if size == 1:
            yield start, end, COPIED
        else:
            yield from ((at, at + 1, size) for at in range(start, end))
        start = end


def as_source(text: str) -> Item:
    """A text as the start of its own alignment."""
    return Item(text, (0, len(text)), "", UNCHANGED)
