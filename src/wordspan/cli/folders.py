"""With a folder as ``-o``: which file each input gives."""

import os
from collections.abc import Mapping

from wordspan.cli.flags import Flags
from wordspan.core.errors import FileError, OptionError
from wordspan.files.options import WRITE_FORMATS, compression_of, format_of
from wordspan.files.paths import STANDARD_STREAM

_SUFFIXES = {"text": ".txt"}
_ARCHIVE_SUFFIXES = (".tar", ".tgz", ".zip")


def output_folder(flags: Flags) -> str | None:
    """A name that ends in a slash is a folder, even before it exists."""
    path = flags["output"] or ""
    is_folder = path.endswith(("/", os.sep)) or os.path.isdir(os.path.expanduser(path))
    if flags["skip_existing"] and not is_folder:
        raise OptionError(
            "--skip-existing leaves out inputs that have their output; pass -o FOLDER/."
        )
    return os.path.expanduser(path) if is_folder else None


def outside(folder: str, names: Mapping[str, str]) -> dict[str, str]:
    """The inputs, less what an earlier run wrote into an output folder that lies among them."""
    inside = os.path.join(os.path.realpath(folder), "")
    kept = {
        path: name for path, name in names.items() if not os.path.realpath(path).startswith(inside)
    }
    if STANDARD_STREAM in names or not all(map(os.path.isfile, names)):
        raise OptionError("a pipe has no name to give its output in a folder; pass -o FILE.")
    has_own_folder = all(os.path.dirname(name) for path, name in names.items() if path not in kept)
    return kept if kept and has_own_folder else dict(names)


def common_format(paths: list[str]) -> str:
    """The inputs' own, so that a table keeps its columns."""
    formats = {format_of(path) or "text" for path in paths}
    has_archive = any(_stem(path) != _stem(path, archives=False) for path in paths)
    if has_archive or len(formats) != 1 or not formats <= set(WRITE_FORMATS):
        raise OptionError(f"pass -f with the outputs' format: one of {', '.join(WRITE_FORMATS)}.")
    return formats.pop()


def _stem(name: str, *, archives: bool = True) -> str:
    name = os.path.splitext(name)[0] if compression_of(name) else name
    is_known = format_of(name) or (archives and name.lower().endswith(_ARCHIVE_SUFFIXES))
    return os.path.splitext(name)[0] if is_known else name


def output_paths(folder: str, names: Mapping[str, str], format: str) -> dict[str, str]:
    """Each input's output: its name under the folder that it was found in, with a new suffix."""
    outputs: dict[str, str] = {}
    owners = {os.path.realpath(path): f"the input {path}" for path in names}
    for path, name in names.items():
        output = outputs[path] = os.path.join(
            folder, _stem(name) + _SUFFIXES.get(format, f".{format}")
        )
        if owner := owners.get(os.path.realpath(output)):
            raise OptionError(
                f"{path} would be written to {output}, over {owner}. Choose another folder for -o, "
                "or pass the inputs' common folder, whose subfolders are kept."
            )
        owners[os.path.realpath(output)] = f"the output of {path}"
    return outputs


def make_folder_for(path: str) -> None:
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
    except OSError as error:
        raise FileError(f"Cannot make the folder for {path}: {error.strerror}.") from error
