"""Turns paths, URLs, globs and folders into a list of files."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from wordspan.core.errors import MissingFileError
from wordspan.core.windows import with_slashes
from wordspan.io.atomic import (
    StorageOptions,
    StrPath,
    file_system,
    is_url,
    on_store,
    path_text,
)
from wordspan.io.manifest import parts_listed
from wordspan.io.paths import (
    STANDARD_STREAM,
    FoundPath,
    missing_file,
    place_of,
    share_partition_keys,
)
from wordspan.io.side_files import MANIFEST, is_marker, set_aside

_WILDCARD = re.compile(r"[*?[]")
# In zip://*.txt::s3://bucket/a.zip, the path is in the first link of the chain.
_LATER_LINKS = re.compile(r"(.*?://.*?)(::.*)")


def expand_paths(
    sources: StrPath | Iterable[StrPath], storage_options: StorageOptions = None, output: str = ""
) -> list[FoundPath]:
    """The files that ``sources`` name, in the order given; globs and folders are sorted.

    An archive is one entry, and is opened when it is read. Folders and globs leave out the file or
    the folder ``output``, which an earlier run may have written among the inputs.
    """
    if isinstance(sources, str | bytes | os.PathLike) or not isinstance(sources, Iterable):
        sources = [sources]
    paths = [
        path for source in sources for path in _expand(path_text(source), storage_options, output)
    ]
    if not paths:
        raise MissingFileError("No files were given; pass a path, a glob or a folder.")
    share_partition_keys(paths)
    return paths


def side_files_of(paths: Sequence[FoundPath]) -> list[str]:
    """What was left out of the folders and the globs, and was not named outright as well."""
    # All files of one folder share one tuple, which must not be gone through for each.
    groups = {id(path.side_files): path.side_files for path in paths}
    left_out = dict.fromkeys(name for group in groups.values() for name in group)
    read = {os.path.normpath(str(path)) for path in paths} if left_out else set()
    return [name for name in left_out if os.path.normpath(name) not in read]


def _expand(source: str, options: StorageOptions, output: str) -> list[FoundPath]:
    source = source.removeprefix("file://")
    if not is_url(source) and not os.path.exists(source):
        source = os.path.expanduser(source)
    if source == STANDARD_STREAM or (os.path.exists(source) and not os.path.isdir(source)):
        return [FoundPath.of(source)]
    system, inner = file_system(source, options)
    with on_store(f"list {source}"):
        system.invalidate_cache()
        if system.isfile(inner):
            found = FoundPath.of(source, os.path.basename(inner.partition("?")[0]))
            found.storage_options, found.listed_size = options, system.size(inner)
            return [found]
        is_folder = system.isdir(inner)
        given, links = chain.groups() if (chain := _LATER_LINKS.fullmatch(source)) else (source, "")
        given = with_slashes(given).removesuffix("/") + "/"
        start = len(given) if is_folder else given.rfind("/", 0, len(_WILDCARD.split(given)[0])) + 1
        folder, pattern = given[:start], given[start:-1]
        sizes = _sizes_under(system, file_system(folder + links or ".", options)[1], pattern)
    sizes = _without(output, folder, sizes) if output else sizes
    if not (paths := _found(folder, links, sizes, options)):
        empty = MissingFileError(f"The folder {source!r} holds no data files.")
        raise empty if is_folder else missing_file(source)
    return paths


def _without(output: str, folder: str, sizes: dict[str, int]) -> dict[str, int]:
    """All of them, if the output is all that there is."""
    root, target = (
        with_slashes(place_of(path)).rstrip("/") + "/" for path in (folder or ".", output)
    )
    others = {name: size for name, size in sizes.items() if not f"{root}{name}/".startswith(target)}
    return others or sizes


def _found(
    folder: str, links: str, sizes: dict[str, int], options: StorageOptions
) -> list[FoundPath]:
    manifests = {name for name in sizes if name.rpartition("/")[2] == MANIFEST}
    ours = parts_listed((folder + name + links for name in sorted(manifests)), options)
    paths = []
    for name in sorted(sizes.keys() - manifests):
        paths.append(path := FoundPath.of(_native(folder + name) + links, _native(name)))
        path.storage_options, path.listed_size = options, sizes[name]
        path.is_ours = folder + name in ours
    side_files = tuple(set_aside(paths))
    for path in paths:
        path.side_files = side_files
    left_out = set(side_files)
    return [path for path in paths if path not in left_out]


def _native(path: str) -> str:
    return path if is_url(path) else path.replace("/", os.sep)


def _sizes_under(system: Any, root: str, pattern: str) -> dict[str, int]:
    """The files that match, or lie in a folder that does, by their paths under ``root``."""
    from fsspec.utils import glob_translate

    matches = re.compile(glob_translate(pattern or "*")).match
    depth = pattern.count("/") + 1 if pattern and "**" not in pattern else None
    named = [part for part in pattern.split("/") if part.startswith(("_", ".", "~"))]

    def is_shown(part: str) -> bool:
        return not is_marker(part) or part == MANIFEST or any(fnmatch(part, n) for n in named)

    sizes = {}
    for name, info in _entries(system, root, depth) if system.isdir(root) else ():
        parts = name.split("/")
        leading = ("/".join(parts[:count]) for count in range(len(parts), 0, -1))
        if not all(map(is_shown, parts)) or not any(map(matches, leading)):
            continue
        if info["type"] != "directory":
            sizes[name] = info["size"]
        elif len(parts) == depth:
            inside = _sizes_under(system, info["name"], "")
            sizes |= {f"{name}/{below}": size for below, size in inside.items()}
    return sizes


def _entries(
    system: Any, root: str, depth: int | None, ancestors: tuple[str, ...] = ()
) -> Iterator[tuple[str, dict[str, Any]]]:
    """fsspec does not look into a link to a folder, which would lose the files in it."""
    strict = {"on_error": "raise"} if "file" in system.protocol else {}
    for path, info in system.find(root, depth, True, detail=True, **strict).items():
        if not (name := path.removeprefix(root.rstrip("/")).strip("/")):
            continue
        if not (strict and info["islink"] and os.path.isdir(path)):
            yield name, info
            continue
        above = (*ancestors, os.path.realpath(os.path.dirname(path)))
        if not any(Path(folder).is_relative_to(os.path.realpath(path)) for folder in above):
            yield name, info | {"type": "directory"}
            if (left := depth and depth - name.count("/") - 1) != 0:
                yield from ((f"{name}/{n}", i) for n, i in _entries(system, path, left, above))
