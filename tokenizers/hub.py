"""Finding a Hugging Face ``tokenizer.json``, on disk or on the hub."""

import json
import os
import re
from typing import Any

from wordspan.core.errors import (
    DataError,
    FileError,
    InputTypeError,
    MissingFileError,
    option,
    show,
)
from wordspan.core.support.extras import import_extra as import_extra
from wordspan.files.storage.paths import StrPath
from wordspan.files.words.word_files import WordReader
from wordspan.tokenizers.bert import vocab_folder

_FILE_NAME = "tokenizer.json"
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)


def read_tokenizer_json(name_or_path: StrPath) -> str:
    """The text of a ``tokenizer.json``, given the file, its folder or a model's hub name."""
    if not isinstance(name_or_path, str | os.PathLike):
        raise InputTypeError(
            option("name_or_path")
            + f" is {show(name_or_path)}; pass a hub name, a folder or a {_FILE_NAME}."
        )
    if vocab_folder.is_vocab_folder(path := _find(name_or_path)):
        return vocab_folder.as_tokenizer_json(path)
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
    """The file, or a folder whose ``vocab.txt`` stands in for it."""
    name = os.fspath(name_or_path)
    if vocab_folder.is_vocab_folder(path := os.path.expanduser(name)):
        return path
    if os.path.isdir(path):
        if not os.path.exists(inside := os.path.join(path, _FILE_NAME)):
            raise MissingFileError(
                f"the folder {name} has no {_FILE_NAME}, nor a vocab.txt with a "
                "tokenizer_config.json or a config.json. Save a fast tokenizer there with "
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
    if path := _fetch(hub, name, _FILE_NAME):
        return path
    if path := _fetch(hub, name, "vocab.txt"):
        for file in vocab_folder.SETTINGS_FILES:
            _fetch(hub, name, file)
        # The hub's client puts the files of one revision side by side.
        if vocab_folder.is_vocab_folder(folder := os.path.dirname(path)):
            return folder
    raise MissingFileError(
        f"{name!r} is no file or folder here, and the Hugging Face hub has no {_FILE_NAME} for it, "
        "nor a vocab.txt with its configuration. Check the name and your access to the model."
    )


def _fetch(hub: Any, name: str, file: str) -> str | None:
    """None only if the file surely does not exist: a setting that is missed changes the tokens."""
    try:
        return str(hub.hf_hub_download(name, file))
    except Exception as error:  # the classes vary with the release and its HTTP library
        status = _status_of(error) or _status_of(error.__cause__)  # a mirror's comes wrapped
        if status == 404 or (status is None and _was_absent(hub, name, file)):
            return None
        reason = f"HTTP {status}" if status else type(error).__name__
        raise (MissingFileError if status == 401 else FileError)(
            f"{name!r} is no file or folder here, and the Hugging Face hub gave no {file} "
            f"for it ({reason}). Check the name, the connection and your access to the model."
        ) from error


def _status_of(error: BaseException | None) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def _was_absent(hub: Any, name: str, file: str) -> bool:
    """The client's cache notes the files that a repository lacks, which serves when offline."""
    try:
        return not isinstance(hub.try_to_load_from_cache(name, file), str | None)
    except ValueError:  # a name that the hub does not allow
        return False
