"""Replacement templates: what they hold, and the edits that they make of a match."""

import regex

from wordspan.core.errors import InputTypeError, OptionError, show
from wordspan.transforms.text import Edit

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
