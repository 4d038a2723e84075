"""The files of pipelines and vocabularies: JSON with a format, a version and a checksum.

A pipeline's file names built-in classes and holds their options, so loading it runs no code.
"""

import base64
import hashlib
import json
import math
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import wordspan
from wordspan import __version__
from wordspan.core.errors import DataError, InputTypeError, WordspanError, show
from wordspan.core.rows import name_of
from wordspan.core.values import FORMAT_VERSION, Stored, Value, is_built_in, options_of
from wordspan.io.atomic import StrPath, atomic_write
from wordspan.io.decoding import read_text
from wordspan.io.paths import path_text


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


PIPELINE, VOCABULARY = "wordspan-pipeline", "wordspan-vocab"
VERSIONS = {VOCABULARY: 1, PIPELINE: FORMAT_VERSION}


def checksum(content: Mapping[str, object]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def write_document(path: StrPath, format: str, content: Mapping[str, object]) -> None:
    header = {"format": format, "version": VERSIONS[format], "sha256": checksum(content)}
    text = json.dumps({**header, **content}, ensure_ascii=False, indent=1, allow_nan=False)
    with atomic_write(path) as file:
        # This writes a lone surrogate as JSON has it.
        file.write(text.encode(errors="backslashreplace") + b"\n")


def save_pipeline(transform: Stored, path: StrPath) -> None:
    write_document(path, PIPELINE, {"pipeline": _to_json(transform)})


def _to_json(value: object) -> object:
    if isinstance(value, float):
        return value if math.isfinite(value) else {"float": str(value)}
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, tuple | list):
        return [_to_json(item) for item in value]
    if isinstance(value, bytes):
        return {"base64": base64.b64encode(value).decode()}
    if isinstance(value, Stored | Value) and is_built_in(type(value)):
        options = {name: _to_json(option) for name, option in options_of(value).items()}
        return {"type": type(value).__name__, "options": options}
    raise InputTypeError(
        f"{getattr(value, '__qualname__', name_of(value))} is Python code, which a pipeline file "
        "cannot hold. Use a built-in transform in its place, or pickle the pipeline."
    )


def load(path: StrPath) -> "wordspan.Transform":
    """Read what ``transform.save`` wrote. No code from the file is run.

    Args:
        path: The JSON file, of this release or an earlier one.

    Returns:
        A transform that is equal to the one that was saved.

    Example:
        >>> import wordspan as ws
        >>> ws.Lowercase().save("lower.json")
        >>> ws.load("lower.json")("Tide")
        'tide'
    """
    name = path_text(path)
    version, content = parse_document(read_text(path), name, PIPELINE)
    with reading(name):
        transform = _from_json(content["pipeline"], version)
        if not isinstance(transform, wordspan.Transform):
            raise ValueError(f"it holds {show(transform)}, which is not a transform.")
    return transform


def _from_json(node: Any, version: int) -> Any:
    match node:
        case list():
            return tuple(_from_json(item, version) for item in node)
        case {"float": str(text)}:
            return float(text)
        case {"base64": str(text)}:
            return base64.b64decode(text, validate=True)
        case {"type": str(name), "options": dict(options)}:
            restored = {key: _from_json(item, version) for key, item in options.items()}
            return wordspan._restore(version, _class_named(name), restored)
        case dict():
            raise ValueError(f"{show(node)} is not a step with a type and options.")
    return node


def _class_named(name: str) -> type:
    try:
        cls = wordspan._stored_class(name)
    except AttributeError:
        cls = None
    if not isinstance(cls, type) or not issubclass(cls, Stored | Value) or name == "Function":
        raise ValueError(f"wordspan {wordspan.__version__} has no step {show(name)}.")
    return cls
