"""Loading a saved transform. The file names built-in classes and holds their options."""

import base64
from typing import Any

import wordspan
from wordspan.core.errors import show
from wordspan.core.support.saving import PIPELINE
from wordspan.core.transform import Function, Transform
from wordspan.core.values import Value
from wordspan.io.decoding import read_text
from wordspan.io.paths import StrPath, path_text
from wordspan.serialize import saved_documents


def load(path: StrPath) -> Transform:
    """Read what ``transform.save`` wrote. No code from the file is run.

    Args:
        path: The JSON file, of this release or an earlier one.

    Returns:
        A transform that is equal to the one that was saved.

    Example:
        >>> ws.Lowercase().save("lower.json")
        >>> load("lower.json")("Tide")
        'tide'
    """
    name = path_text(path)
    version, content = saved_documents.parse_document(read_text(path), name, PIPELINE)
    with saved_documents.reading(name):
        transform = _from_json(content["pipeline"], version)
        if not isinstance(transform, Transform):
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
    if not isinstance(cls, type) or not issubclass(cls, Transform | Value) or cls is Function:
        raise ValueError(f"wordspan {wordspan.__version__} has no step {show(name)}.")
    return cls
