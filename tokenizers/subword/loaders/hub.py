"""Finding a Hugging Face ``tokenizer.json`` and its settings, on disk or on the hub."""

import json
import os
import re
from typing import Any, NamedTuple

from wordspan.core.errors import (
    DataError,
    FileError,
    InputTypeError,
    MissingFileError,
    OptionError,
    keyword,
    option,
    show,
)
from wordspan.core.imports import import_extra
from wordspan.io.paths import StrPath
from wordspan.io.words.word_files import WordReader
from wordspan.tokenizers.subword.loaders import vocab_folder
from wordspan.tokenizers.subword.loaders.model_settings import (
    SETTINGS_FILES,
    TEMPLATE_FILE,
    read_settings,
)

_FILE_NAME, _VOCAB_NAME = "tokenizer.json", "vocab.txt"
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*(?<!\.json)(?<!\.txt)(?<!\.model)", re.ASCII)


class ModelFiles(NamedTuple):
    text: str  # of the tokenizer.json
    settings: str  # as ``read_settings`` gives them
    path: str = ""

    def check(self) -> None:
        """Say why the text is no tokenizer. Parsing is slow, so this waits for a fault."""
        fix = f"Pass the model's {_FILE_NAME}."
        try:
            content = json.loads(self.text)
        except json.JSONDecodeError as error:
            raise DataError(
                f"{self.path}, line {error.lineno}: not JSON ({error.msg}). {fix}"
            ) from None
        if not isinstance(content, dict) or not isinstance(content.get("model"), dict):
            raise DataError(f'{self.path} has no "model" section, so it is not a tokenizer. {fix}')


def read_model(
    name_or_path: StrPath, revision: str | None = None, subfolder: str | None = None
) -> ModelFiles:
    """Given a ``tokenizer.json``, its folder or a model's hub name."""
    if not isinstance(name_or_path, str | os.PathLike):
        raise InputTypeError(
            option("name_or_path")
            + f" is {show(name_or_path)}; pass a hub name, a folder or a {_FILE_NAME}."
        )
    for name, value in (("revision", revision), ("subfolder", subfolder)):
        if not isinstance(value, str | None):
            raise InputTypeError(option(name) + f" is {show(value)}; pass its name as a str.")
    if vocab_folder.is_vocab_folder(path := _find(name_or_path, revision, subfolder)):
        return ModelFiles(*vocab_folder.as_model_files(path))
    text = WordReader("utf-8", has_options=False).text(path)
    # Beside a file of another name, the settings may be those of another tokenizer.
    folder, name = os.path.split(path)
    return ModelFiles(text, read_settings(folder) if name == _FILE_NAME else "", path)


def _find(name_or_path: StrPath, revision: str | None, subfolder: str | None) -> str:
    """The file, or a folder whose ``vocab.txt`` stands in for it."""
    name = os.fspath(name_or_path)
    may_be_on_hub = isinstance(name_or_path, str) and bool(_HUB_NAME.fullmatch(name))
    path = os.path.expanduser(name)
    if revision is not None and not may_be_on_hub:
        raise OptionError(option("revision") + f" is for a hub name, and {name!r} is a path.")
    # A mistyped path may be a private name, which must not be sent to the hub.
    is_local = os.path.exists(path) or os.path.isdir(os.path.dirname(path))
    if may_be_on_hub and (revision is not None or not is_local):
        path = _download(_Repository(name, revision, subfolder))
    elif subfolder:
        path = os.path.join(path, subfolder)
    if vocab_folder.is_vocab_folder(path):
        return path
    if os.path.isdir(path):
        if not os.path.exists(inside := os.path.join(path, _FILE_NAME)):
            raise MissingFileError(
                f"the folder {path} has no {_FILE_NAME}, nor a vocab.txt with a "
                "tokenizer_config.json or a config.json. Save a fast tokenizer there with "
                "save_pretrained, or pass the file itself."
            )
        return inside
    if os.path.exists(path):
        return path
    fix: str = f"Pass a {_FILE_NAME}, its folder, or a hub name such as 'openai-community/gpt2'."
    if may_be_on_hub:
        fix = "If it is a model on the hub, add " + keyword("revision", "main") + "."
    raise MissingFileError(f"there is no file or folder {path!r}. " + fix)


class _Repository:
    def __init__(self, name: str, revision: str | None, subfolder: str | None) -> None:
        purpose = f"Downloading {name!r}, not found here,"
        self._hub: Any = import_extra("huggingface_hub", "huggingface", purpose)
        self.name, self._prefix = name, f"{subfolder.strip('/')}/" if subfolder else ""
        self._revision = {} if revision is None else {"revision": revision}

    def cached(self, file: str) -> object:
        """The path; ``None`` if the cache knows nothing; another object if the file is absent."""
        try:
            return self._hub.try_to_load_from_cache(
                self.name, self._prefix + file, **self._revision
            )
        except ValueError:  # a name that the hub does not allow
            return None

    def fetch(self, file: str) -> str | None:
        """None only if the file surely does not exist: a missed setting changes the tokens."""
        try:
            return str(self._hub.hf_hub_download(self.name, self._prefix + file, **self._revision))
        except Exception as error:  # the classes vary with the release and its HTTP library
            status = _status_of(error) or _status_of(error.__cause__)  # a mirror's comes wrapped
            if status == 404 or (status is None and not isinstance(self.cached(file), str | None)):
                return None
            reason = f"HTTP {status}" if status else type(error).__name__
            raise (MissingFileError if status == 401 else FileError)(
                f"{self.name!r} is no file or folder here, and the Hugging Face hub gave no {file} "
                f"for it ({reason}). Check the name, the connection and your access to the model."
            ) from error


def _download(repository: _Repository) -> str:
    """The folder in which the hub's client puts the files of one revision side by side."""
    main_files = (_FILE_NAME, _VOCAB_NAME)
    cached = next((p for p in map(repository.cached, main_files) if isinstance(p, str)), None)
    try:
        # The settings come first, so a model whose main file is in the cache has them there too.
        for file in (*SETTINGS_FILES, TEMPLATE_FILE):
            repository.fetch(file)
        path = next(filter(None, map(repository.fetch, main_files)), None)
    except FileError:
        if (path := cached) is None:
            raise
    if path and (path.endswith(_FILE_NAME) or vocab_folder.is_vocab_folder(os.path.dirname(path))):
        return os.path.dirname(path)
    raise MissingFileError(
        f"{repository.name!r} is no file or folder here, and the Hugging Face hub has no "
        f"{_FILE_NAME} for it, nor a vocab.txt with its configuration. Check the name, the "
        "revision, the subfolder and your access to the model."
    )


def _status_of(error: BaseException | None) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)
