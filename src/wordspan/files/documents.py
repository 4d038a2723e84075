"""The JSON files that hold vocabularies and pipelines: a format, a version and a checksum."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from wordspan import __version__
from wordspan.core.errors import DataError, WordspanError, show
from wordspan.files.atomic import atomic_write
from wordspan.files.paths import StrPath, path_text

VERSIONS = {"wordspan-vocab": 1, "wordspan-pipeline": 1}


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def write_document(path: StrPath, format: str, content: dict[str, Any]) -> None:
    header = {"format": format, "version": VERSIONS[format], "sha256": _checksum(content)}
    text = json.dumps(header | content, ensure_ascii=False, indent=1, allow_nan=False)
    with atomic_write(path_text(path)) as file:
        file.write(
            text.encode(errors="backslashreplace") + b"\n"
        )  # lone surrogates, as JSON has them


def names_a_format(text: str) -> bool:
    return bool(re.match(r"\s*\{", text) and re.search(r'"format"\s*:\s*"wordspan-', text))


def parse_json(text: str, name: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise DataError(f"{name} is damaged, or is not JSON ({error}). Save it again.") from None


def parse_document(text: str, name: str, format: str) -> dict[str, Any]:
    """The content, without the header."""
    content = parse_json(text, name)
    found = content.pop("format", None) if isinstance(content, dict) else None
    if found != format:
        raise DataError(f"{name} is not a {format} file; its format is {show(found)}.")
    version, checksum = content.pop("version", None), content.pop("sha256", None)
    if type(version) is not int or version < 1:
        raise DataError(f"{name} is damaged: its version is {show(version)}. Save it again.")
    if version > VERSIONS[format]:
        raise DataError(
            f"{name} has the newer format version {version}, and wordspan {__version__} reads up "
            f"to {VERSIONS[format]}. Upgrade wordspan."
        )
    if checksum not in (None, _checksum(content)):
        raise DataError(
            f"{name} is damaged: it does not match its checksum. Save it again or, if you edited "
            'it on purpose, remove its "sha256" entry.'
        )
    return dict(content)


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Blame the file for whatever its content makes a constructor raise."""
    try:
        yield
    except (TypeError, ValueError, LookupError, AttributeError, RecursionError, OSError) as error:
        if isinstance(error, WordspanError) and str(error).startswith(name):
            raise
        raise DataError(f"{name} is damaged: {error}") from error
