"""``_manifest.json``: what a folder of outputs was made from, and which of them are finished."""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any

from wordspan.core.errors import DataError
from wordspan.io.atomic import StorageOptions, atomic_write, file_system, on_store
from wordspan.io.side_files import MANIFEST

FORMAT, VERSION = "wordspan-manifest", 1
SHARDS_FORMAT = "wordspan-shards"


@dataclass
class Manifest:
    """
    Attributes:
        inputs: Each input's path, and a digest of its content.
        steps: The steps and the output's options, or for long ones their names and a digest.
        parts: For each finished file, by its path in the folder: its ``rows`` and, if it was made
            from one file, that ``input``.
        complete: Whether the run that wrote it came to its end.
    """

    inputs: dict[str, str | None]
    steps: Any
    parts: dict[str, dict[str, Any]] = field(default_factory=dict)
    complete: bool = False

    def save(self, folder: str, options: StorageOptions) -> None:
        content = {"format": FORMAT, "version": VERSION, **asdict(self)}
        content["parts"] = dict(sorted(self.parts.items()))
        with atomic_write(in_folder(folder, MANIFEST), options) as file:
            file.write(json.dumps(content, indent=1).encode() + b"\n")


def in_folder(folder: str, name: str) -> str:
    return f"{folder.removesuffix('/')}/{name}"


def without_secrets(path: str) -> str:
    """A URL may hold a password or a signature, which no file of ours should pass on."""
    return re.sub(r"(?<=://)[^/@]*@|\?.*", "", path) if "://" in path else path


def read_manifest(path: str, options: StorageOptions) -> Manifest | None:
    """``None`` if there is no such file, or another program wrote it."""
    system, inner = file_system(path, options)
    with on_store(f"read {path}"):
        system.invalidate_cache()
        text = system.cat_file(inner) if system.isfile(inner) else b""
    if f'"format": "{SHARDS_FORMAT}"'.encode() in text[:100]:
        raise DataError(
            f"{path.removesuffix(MANIFEST) or './'} holds shards of ids, which only "
            "Dataset.from_shards reads. For other files, choose another folder."
        )
    if FORMAT.encode() not in text:
        return None
    try:
        content = json.loads(text)
        if (version := content["version"]) <= VERSION:
            parts = {name: dict(part) for name, part in content["parts"].items()}
            return Manifest(dict(content["inputs"]), content["steps"], parts, content["complete"])
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise DataError(f"{path} is damaged ({error!r}). Remove it.") from None
    raise DataError(f"{path} has the newer format version {version}. Upgrade wordspan.")


def parts_listed(manifests: Iterable[str], options: StorageOptions) -> set[str]:
    """The paths of the files that these manifests list. All must be finished, and be there."""
    parts = set()
    for path in manifests:
        if (manifest := read_manifest(path, options)) is None:
            continue
        folder = path.rpartition(MANIFEST)[0]
        system, inner = file_system(path, options)
        with on_store(f"list {folder}"):
            found = system.find(inner := inner.rpartition("/")[0])
        missing = manifest.parts.keys() - {name[len(inner) + 1 :] for name in found}
        if missing or not manifest.complete:
            fault = f"lacks {min(missing)}" if missing else "is the output of an unfinished run"
            raise DataError(
                f"{folder or './'} {fault}. Write it again, or remove {path} to read the rest."
            )
        parts |= {folder + name for name in manifest.parts}
    return parts
