"""Where the flag ``i`` makes ``regex`` read a class by its place in the pattern.

No table can follow that from the class alone, so such patterns are left to ``regex``.
"""

import re
from collections.abc import Collection

from wordspan.automata.classes import members, members_of
from wordspan.automata.syntax import Chars, Unsupported
from wordspan.core.charsets import CODE_POINTS, Ranges, merged

_PROPERTY = re.compile(r"\\[pP]|\[:")
_LAST = (CODE_POINTS - 1, CODE_POINTS)


def _as_part_of_a_set(body: str, flags: str) -> Ranges:
    """Ignoring case, ``\\p{Lu}`` alone is any cased letter, but in a set one with an upper case."""
    if _PROPERTY.search(body) and not body.endswith("-]"):
        body = (body[:-1] if body.startswith("[") else "[" + body) + r"\U0010ffff]"
    return merged([*members(f"(?{flags}){body}"), _LAST])


def check_class(chars: Chars) -> None:
    """``regex`` merges neighbouring classes into sets, or not, as it sees fit."""
    if "i" not in chars.flags or not _PROPERTY.search(chars.body):
        return
    if merged([*members_of(chars), _LAST]) != _as_part_of_a_set(chars.body, chars.flags):
        raise Unsupported(f"the flag i on {chars.body}, which regex reads in two ways")


def check_first_classes(firsts: Collection[Chars]) -> None:
    """If one way to begin ignores case, ``regex`` may skip to a start ignoring it for all."""
    if len({"i" in chars.flags for chars in firsts}) < 2:
        return
    found = merged(r for chars in firsts for r in _as_part_of_a_set(chars.body, chars.flags + "i"))
    for chars in firsts:
        if merged([*found, *members_of(chars)]) != found:
            raise Unsupported(f"the flag i beside {chars.body}, which regex then reads in two ways")
