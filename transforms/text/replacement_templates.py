"""Replacement templates: what they hold, and the edits that they make of a match."""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from itertools import chain, repeat

import regex

from wordspan.columns import edits
from wordspan.columns.alignment import COPIED
from wordspan.columns.lists import Column
from wordspan.columns.strings import Found, Ints, Strings, Texts, offsets_from
from wordspan.core.errors import InputTypeError, OptionError, show
from wordspan.core.imports import np
from wordspan.transforms.text.plans import Edit

# Literal characters, and the numbers of groups to copy.
Template = tuple[str | int, ...]


def parse_template(template: object, pattern: regex.Pattern[str]) -> Template:
    """``regex`` expands the template for two stand-in matches. Where they differ is a group."""
    if not isinstance(template, str):
        raise InputTypeError(f"replace is {show(template)}; pass the replacement as a str.")
    names = {number: f"?P<{name}>" for name, number in pattern.groupindex.items()}
    groups = "".join(f"({names.get(n, '')}.)" for n in range(1, pattern.groups + 1))
    stand_in = regex.compile(f"(?s).(?={groups})")
    numbers = "".join(map(chr, range(pattern.groups + 2)))
    matches = filter(None, (stand_in.match(numbers, start) for start in (0, 1)))
    try:
        first, second = (match.expand(template) for match in matches)
    except (regex.error, IndexError, ValueError, OverflowError) as error:
        raise OptionError(
            f"replace {show(template, 200)} is not a valid template: {error}. The pattern has "
            rf"{pattern.groups} group(s); write \g<1> for the first, and \\ for a backslash."
        ) from None
    parts: list[str | int] = []
    for one, other in zip(first, second, strict=True):
        if one == other and parts and isinstance(parts[-1], str):
            parts[-1] += one
        else:
            parts.append(one if one == other else ord(one))
    return tuple(parts)


def edits_of(template: Template, spans: tuple[tuple[int, int], ...], text: str) -> list[Edit]:
    """The edits for a match whose groups lie at ``spans``, the whole match first.

    Groups that are copied in their order stay in place, and literals replace what lies between.
    """
    edits: list[Edit] = []
    (done, last), literal = spans[0], ""
    for part in template:
        if isinstance(part, str):
            literal += part
            continue
        start, end = spans[part]
        if start == end:
            continue
        if start < done or end > last:
            whole = (p if isinstance(p, str) else text[slice(*spans[p])] for p in template)
            return [(*spans[0], "".join(whole))]
        edits.append((done, start, literal))
        done, literal = end, ""
    return [*edits, (done, last, literal)]


def filled(template: Template, width: int, text: str, starts: list[int], ends: list[int]) -> str:
    """The text with its matches replaced. Each match has ``width`` spans, its own first."""

    def cut(firsts: Iterable[int], lasts: Iterable[int]) -> list[str]:
        return [text[first:last] for first, last in zip(firsts, lasts, strict=False)]

    parts = [
        repeat(part) if isinstance(part, str) else cut(starts[part::width], ends[part::width])
        for part in template
    ]
    kept = cut([0, *ends[::width]], starts[::width])
    return "".join(chain.from_iterable(zip(kept, *parts, strict=False))) + text[ends[-width] :]


def fill_column(template: Template, column: Column, rows: Ints, starts: Ints, ends: Ints) -> Column:
    """As ``filled``. ``starts`` and ``ends`` have a line for each match."""
    found = Found(rows, starts[:, 0].copy(), ends[:, 0].copy(), rows[:0])
    literals = [part for part in template if isinstance(part, str)]
    if len(literals) == len(template) or not len(starts):
        return edits.overwrite(column, found, "".join(literals))
    source = Strings(column.strings.data, rows[:0], rows[:0]).followed_by(literals)
    # Each line has the text that is kept before a match, and then the template's parts.
    width, size = 1 + len(template), len(column.strings.data)
    firsts, lasts = np.zeros((2, len(starts) + 1, width), np.int32)
    firsts[1:, 0], lasts[:-1, 0], lasts[-1, 0] = found.ends, found.starts, size
    for at, part in enumerate(template, 1):
        if isinstance(part, str):
            number = literals.index(part)
            firsts[:-1, at], lasts[:-1, at] = source.starts[number], source.ends[number]
        else:
            firsts[:-1, at], lasts[:-1, at] = starts[:, part], ends[:, part]
    joined = Strings(source.data, firsts.ravel(), lasts.ravel()).packed()
    if column.alignment is None:
        growth = joined.offsets[rows * width] - firsts[rows, 0]
        return column.holding(Texts(joined.data, column.strings.packed().offsets + growth))
    new = Strings(joined.data, joined.starts[1::width][:-1], joined.starts[width::width])
    parts = partial(_parts, template, found, new, firsts[:-1, 1:], lasts[:-1, 1:])
    return edits.splice(column, found, new, parts)


def _parts(
    template: Template, found: Found, new: Strings, firsts: Ints, lasts: Ints
) -> tuple[Ints, Ints, Ints, Ints]:
    """What ``edits_of`` says of each match, in the form that ``splice`` takes."""
    done, waiting = found.starts, np.zeros(len(new), np.int32)  # the literals' bytes since `done`
    is_in_order = np.ones(len(new), np.bool_)
    parts = []  # a start, an end and a size; those of size 0 are dropped
    for part, start, end in zip(template, firsts.T, lasts.T, strict=True):
        if isinstance(part, str):
            waiting = waiting + (end - start)
            continue
        is_used = start < end
        is_in_order &= ~is_used | ((start >= done) & (end <= found.ends))
        parts += [(done, start, waiting * is_used), (start, end, COPIED * is_used)]
        done, waiting = np.where(is_used, end, done), waiting * ~is_used
    table = np.array([*parts, (done, found.ends, waiting)], np.int32)
    table[:, 2, ~is_in_order] = 0
    table[0][:, ~is_in_order] = np.array([found.starts, found.ends, new.ends - new.starts])[
        :, ~is_in_order
    ]
    starts, ends, sizes = table.transpose(1, 2, 0)
    kept = sizes != 0
    return offsets_from(kept.sum(axis=1)), starts[kept], ends[kept], sizes[kept]
