"""With a folder as ``-o``: which file each input gives."""

import os

from wordspan.cli.options.flags import Flags
from wordspan.core.errors import OptionError
from wordspan.core.support.windows import with_slashes
from wordspan.io.manifest import in_folder
from wordspan.io.options import WRITE_FORMATS, compression_of, format_of, suffix_for
from wordspan.io.paths import FoundPath, place_of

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


def common_format(paths: list[FoundPath]) -> str:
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


def output_names(folder: str, paths: list[FoundPath], format: str) -> list[str]:
    """Each input's output: its name under the folder that it was found in, with a new suffix."""
    if any(path.is_pipe() for path in paths):
        raise OptionError("a pipe has no name to give its output in a folder; pass -o FILE.")
    outputs = []
    owners = {place_of(path): f"the input {path}" for path in paths}
    for path in paths:
        name = _stem(with_slashes(path.relative)) + suffix_for(format)
        outputs.append(name)
        output = in_folder(folder, name)
        if owner := owners.get(place_of(output)):
            raise OptionError(
                f"{path} would be written to {output}, over {owner}. Choose another folder for -o, "
                "pass the inputs' common folder, whose subfolders are kept, or rename a file."
            )
        owners[place_of(output)] = f"the output of {path}"
    return outputs
