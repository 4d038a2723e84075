"""Replacing parts of one text, while each character remembers where it came from."""

from collections.abc import Iterable

from wordspan.core.tracing import Source, Traced

# The characters from a start to an end, and what takes their place.
Edit = tuple[int, int, str]


def edited(text: str, edits: Iterable[Edit]) -> str:
    """``edits`` are in order, and do not overlap."""
    pieces: list[str] = []
    done = 0
    for start, end, new in edits:
        pieces += text[done:start], new
        done = end
    return "".join([*pieces, text[done:]])


def traced(row: Traced, edits: Iterable[Edit]) -> Traced:
    """As ``edited``. Each new character comes from all the characters that its edit replaces."""
    edits, source = list(edits), row.source
    if not edits or not source.starts:
        return Traced(edited(row.value, edits), source)
    starts: list[int] = []
    ends: list[int] = []
    done = 0
    for start, end, new in edits:
        first, last = _place(source, start, end)
        starts += [*source.starts[done:start], *[first] * len(new)]
        ends += [*source.ends[done:start], *[last] * len(new)]
        done = end
    starts += source.starts[done:]
    ends += source.ends[done:]
    return Traced(edited(row.value, edits), Source(source.start, source.end, starts, ends))


def _place(source: Source, start: int, end: int) -> tuple[int, int]:
    if start < end:
        return source.starts[start], source.ends[end - 1]
    before = source.ends[start - 1] if start else source.starts[0]
    # An insertion has no width, unless it parts two characters that share a source.
    return min([before, *source.starts[start : start + 1]]), before


def narrowed(start: int, old: str, new: str) -> Edit:
    """The edit from ``old``, at ``start``, to ``new``, less what they share at either end."""
    most = min(len(old), len(new))
    head = next((n for n in range(most) if old[n] != new[n]), most)
    tail = next((n for n in range(most - head) if old[~n] != new[~n]), most - head)
    return start + head, start + len(old) - tail, new[head : len(new) - tail]
