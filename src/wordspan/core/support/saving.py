"""Writing vocabularies and pipelines: JSON with a format, a version and a checksum.

``serialize/saved_documents.py`` and ``serialize/pipelines.py`` read them.
"""

import base64
import hashlib
import json
import math
from collections.abc import Mapping

from wordspan.core.errors import InputTypeError
from wordspan.core.rows import name_of
from wordspan.core.support.atomic import StrPath, atomic_write
from wordspan.core.values import FORMAT_VERSION, Stored, Value, is_built_in, options_of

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
