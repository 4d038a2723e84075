"""With a folder as ``-o``: which file each input gives."""

import os

from wordspan.cli.options.flags import Flags
from wordspan.core.errors import OptionError
from wordspan.files.options import WRITE_FORMATS, compression_of, format_of
from wordspan.files.storage.paths import STANDARD_STREAM, FoundPath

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


def _place(path: str) -> str:
    """The same for all names of one file. On Windows, they may differ in case."""
    return os.path.normcase(os.path.realpath(path))


def outside(folder: str, paths: list[str]) -> list[str]:
    """The inputs, less what an earlier run wrote into an output folder that lies among them."""
    if STANDARD_STREAM in paths or not all(map(os.path.isfile, paths)):
        raise OptionError("a pipe has no name to give its output in a folder; pass -o FILE.")
    inside = os.path.join(_place(folder), "")

    def is_output(path: str) -> bool:
        real = _place(path)
        given = real.removesuffix(os.path.normcase(FoundPath.of(path).relative))
        return real.startswith(inside) and not given.startswith(inside)

    return [path for path in paths if not is_output(path)] or paths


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


def output_paths(folder: str, paths: list[str], format: str) -> list[str]:
    """Each input's output: its name under the folder that it was found in, with a new suffix."""
    outputs = []
    owners = {_place(path): f"the input {path}" for path in paths}
    for path in paths:
        name = _stem(FoundPath.of(path).relative) + _SUFFIXES.get(format, f".{format}")
        outputs.append(output := os.path.join(folder, name))
        if owner := owners.get(_place(output)):
            raise OptionError(
                f"{path} would be written to {output}, over {owner}. Choose another folder for -o, "
                "pass the inputs' common folder, whose subfolders are kept, or rename a file."
            )
        owners[_place(output)] = f"the output of {path}"
    return outputs
