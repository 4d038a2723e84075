"""Finding a Hugging Face ``tokenizer.json``, on disk or on the hub."""

import json
import os
import re
from importlib import import_module
from typing import Any

from wordspan.core.errors import (
    DataError,
    FileError,
    InputTypeError,
    MissingExtraError,
    MissingFileError,
    option,
    show,
)
from wordspan.files.paths import StrPath
from wordspan.files.word_files import WordReader

_FILE_NAME = "tokenizer.json"
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)


def import_extra(module: str, extra: str, purpose: str) -> Any:
    try:
        library = import_module(module)
        # Any folder of that name on the path imports, as an empty namespace package.
        if getattr(library, "__file__", None) is None:
            raise ModuleNotFoundError(f"No module named {module!r}")
    except ImportError as error:
        raise MissingExtraError(
            f'{purpose} needs the {module} package; run pip install "wordspan[{extra}]".'
        ) from error
    return library


def read_tokenizer_json(name_or_path: StrPath) -> str:
    """The text of a ``tokenizer.json``, given the file, its folder or a model's hub name."""
    if not isinstance(name_or_path, str | os.PathLike):
        raise InputTypeError(
            option("name_or_path")
            + f" is {show(name_or_path)}; pass a hub name, a folder or a {_FILE_NAME}."
        )
    from wordspan.tokenizers.bert import vocab_folder

    if vocab_folder.is_vocab_folder(folder := os.path.expanduser(name_or_path)):
        return vocab_folder.as_tokenizer_json(folder)
    path = _find(name_or_path)
    text = WordReader("utf-8", has_options=False).text(path)
    fix = f"Pass the model's {_FILE_NAME}."
    try:
        content = json.loads(text)
    except json.JSONDecodeError as error:
        raise DataError(f"{path}, line {error.lineno}: not JSON ({error.msg}). {fix}") from None
    if not isinstance(content, dict) or not isinstance(content.get("model"), dict):
        raise DataError(f'{path} has no "model" section, so it is not a tokenizer. {fix}')
    return text


def _find(name_or_path: StrPath) -> str:
    name = os.fspath(name_or_path)
    path = os.path.expanduser(name)
    if os.path.isdir(path):
        if not os.path.exists(inside := os.path.join(path, _FILE_NAME)):
            raise MissingFileError(
                f"the folder {name} has no {_FILE_NAME}, nor a vocab.txt with a "
                "tokenizer_config.json. Save a fast tokenizer there with "
                "save_pretrained, or pass the file itself."
            )
        return inside
    if os.path.exists(path):
        return path
    # A mistyped path must not be sent to the hub.
    if isinstance(name_or_path, str) and _HUB_NAME.fullmatch(name) and not name.endswith(".json"):
        return _download(name)
    raise MissingFileError(
        f"there is no file or folder {name!r}. Pass a {_FILE_NAME}, its folder, or a hub name "
        "such as 'google-bert/bert-base-uncased'."
    )


def _download(name: str) -> str:
    hub = import_extra("huggingface_hub", "huggingface", f"Downloading {name!r}, not found here,")
    try:
        return str(hub.hf_hub_download(name, _FILE_NAME))
    except Exception as error:  # the classes vary with the release and its HTTP library
        status = getattr(getattr(error, "response", None), "status_code", None)
        reason = f"HTTP {status}" if status else type(error).__name__
        raise (MissingFileError if status in (401, 404) else FileError)(
            f"{name!r} is no file or folder here, and the Hugging Face hub gave no {_FILE_NAME} "
            f"for it ({reason}). Check the name, the connection and your access to the model."
        ) from error
