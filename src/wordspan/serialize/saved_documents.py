"""Reading the JSON files of vocabularies and pipelines: a format, a version and a checksum."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from wordspan import __version__
from wordspan.core.errors import DataError, WordspanError, show
from wordspan.core.support.saving import VERSIONS, checksum


def names_a_format(text: str) -> bool:
    return bool(re.match(r"\s*\{", text) and re.search(r'"format"\s*:\s*"wordspan-', text))


def parse_json(text: str, name: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise DataError(f"{name} is damaged, or is not JSON ({error}). Save it again.") from None


def parse_document(text: str, name: str, format: str) -> tuple[int, dict[str, Any]]:
    """The format's version, and the content without the header."""
    content = parse_json(text, name)
    found = content.pop("format", None) if isinstance(content, dict) else None
    if found != format:
        raise DataError(f"{name} is not a {format} file; its format is {show(found)}.")
    version, stated = content.pop("version", None), content.pop("sha256", None)
    if type(version) is not int or version < 1:
        raise DataError(f"{name} is damaged: its version is {show(version)}. Save it again.")
    if version > VERSIONS[format]:
        raise DataError(
            f"{name} has the newer format version {version}, and wordspan {__version__} reads up "
            f"to {VERSIONS[format]}. Upgrade wordspan."
        )
    if stated not in (None, checksum(content)):
        raise DataError(
            f"{name} is damaged: it does not match its checksum. Save it again or, if you edited "
            'it on purpose, remove its "sha256" entry.'
        )
    return version, dict(content)


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Blame the file for whatever its content makes a constructor raise."""
    try:
        yield
    except (TypeError, ValueError, LookupError, AttributeError, RecursionError, OSError) as error:
        if isinstance(error, WordspanError) and str(error).startswith(name):
            raise
        raise DataError(f"{name} is damaged: {error}") from error
