"""Saving and loading a transform. The file names built-in classes and holds their options."""

import base64
import math
from typing import Any

import wordspan
from wordspan.core.errors import InputTypeError, show
from wordspan.core.rows import name_of
from wordspan.core.transform import Function, Transform, is_built_in
from wordspan.core.values import Value
from wordspan.files import documents
from wordspan.files.decoding import read_text
from wordspan.files.paths import StrPath, path_text

_FORMAT = "wordspan-pipeline"
_PLAIN = (str, int, type(None))


def save(transform: Transform, path: StrPath) -> None:
    documents.write_document(path, _FORMAT, {"pipeline": to_json(transform)})


def load(path: StrPath) -> Transform:
    """Read what ``transform.save`` wrote. No code from the file is run."""
    name = path_text(path)
    content = documents.parse_document(read_text(path), name, _FORMAT)
    with documents.reading(name):
        transform = _from_json(content["pipeline"])
        if not isinstance(transform, Transform):
            raise ValueError(f"it holds {show(transform)}, which is not a transform.")
    return transform


def to_json(value: Any) -> Any:
    if isinstance(value, float):
        return value if math.isfinite(value) else {"float": str(value)}
    if isinstance(value, _PLAIN):
        return value
    if isinstance(value, tuple | list):
        return [to_json(item) for item in value]
    if isinstance(value, bytes):
        return {"base64": base64.b64encode(value).decode()}
    if isinstance(value, Transform | Value) and is_built_in(type(value)):
        options = {name: to_json(option) for name, option in value._options().items()}
        return {"type": type(value).__name__, "options": options}
    name = name_of(value if isinstance(value, Transform) else Function(value))
    raise InputTypeError(
        f"{name} is Python code, which a pipeline file cannot hold. Use a built-in transform in "
        "its place, or pickle the pipeline."
    )


def _from_json(node: Any) -> Any:
    match node:
        case list():
            return tuple(map(_from_json, node))
        case {"float": str(text)}:
            return float(text)
        case {"base64": str(text)}:
            return base64.b64decode(text, validate=True)
        case {"type": str(name), "options": dict(options)}:
            return _class_named(name)(**{key: _from_json(item) for key, item in options.items()})
        case dict():
            raise ValueError(f"{show(node)} is not a step with a type and options.")
    return node


def _class_named(name: str) -> type:
    try:
        cls = wordspan._stored_class(name)
    except AttributeError:
        cls = None
    if not isinstance(cls, type) or not issubclass(cls, Transform | Value) or cls is Function:
        raise ValueError(f"wordspan {wordspan.__version__} has no step {show(name)}.")
    return cls
