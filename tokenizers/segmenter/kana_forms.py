"""Half-width and decomposed kana, in the form in which a model has learnt them."""

from __future__ import annotations

import re
from unicodedata import normalize

# Half-width katakana and punctuation, and the combining voicing marks.
OTHER_FORMS = "[\uff61-\uff9f\u3099\u309a]+"

_UNIT = re.compile("[\u3041-\u30ff\uff66-\uff9d][\uff9e\uff9f\u3099\u309a]|[\uff61-\uff9d]")


def usual_form(text: str) -> tuple[str, list[int]]:
    """The text with its kana full-width and composed, and where each character began in it.

    The list has one more entry, for the text's end.
    """
    parts: list[str] = []
    origins: list[int] = []
    done = 0
    for unit in _UNIT.finditer(text):
        new = normalize("NFKC", unit[0])
        if len(new) > len(unit[0]):
            continue
        parts += text[done : unit.start()], new
        origins += range(done, unit.start() + len(new))
        done = unit.end()
    return "".join([*parts, text[done:]]), [*origins, *range(done, len(text) + 1)]
