"""Values that JSON allows and a ``tokenizer.json`` does not, which would fail only on some row."""

from __future__ import annotations

import json
import re

from wordspan.core.errors import show
from wordspan.tokenizers.subwords.steps import Settings

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")


def check_file(text: str, content: Settings) -> None:
    """``content`` is the parsed ``text``. Raises ValueError."""
    try:
        # Two escapes in a row may be one sound character, which only the parsed text shows.
        (
            json.dumps(content, ensure_ascii=False) if _SURROGATE_ESCAPE.search(text) else text
        ).encode()
    except UnicodeEncodeError as error:
        raise ValueError(f"it holds the lone surrogate {error.object[error.start]!r}") from None
    for name in ("unk_id", "max_input_chars_per_word"):
        value = content["model"].get(name)
        if value is not None and (type(value) is not int or value < 0):
            raise ValueError(f"its {name} is {show(value)}, not a whole number from 0")
    _check_post_processor(content.get("post_processor") or {})


def _check_post_processor(step: object) -> None:
    """Only its outline, which offsets need. ``ModelInputs`` reads the rest, and checks that."""
    match step:
        case {"type": "Sequence", "processors": list(steps)}:
            for inner in steps:
                _check_post_processor(inner)
        case _ if not isinstance(step, dict) or step.get("type") == "Sequence":
            raise ValueError(
                f"its post_processor {show(step)} is not a step or a sequence of steps"
            )
