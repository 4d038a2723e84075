"""The ``_manifest.json`` of a folder of shards. ``docs/files.md`` describes its keys."""

import json
from typing import Any

import numpy as np

from wordspan.core.errors import DataError
from wordspan.io.atomic import StorageOptions, atomic_write, file_system, on_store
from wordspan.io.manifest import SHARDS_FORMAT, in_folder
from wordspan.io.side_files import MANIFEST

VERSION = 1
SPLITS = ("train", "validation")

Manifest = dict[str, Any]


def shard_name(split: str, number: int, suffix: str = ".bin") -> str:
    return f"{split}-{number:05}{suffix}"


def stored_type(manifest: Manifest) -> np.dtype[Any]:
    return np.dtype(manifest["dtype"]).newbyteorder("<")


def save(manifest: Manifest, folder: str, options: StorageOptions) -> None:
    with atomic_write(in_folder(folder, MANIFEST), options) as file:
        file.write(json.dumps(manifest, indent=1).encode() + b"\n")


def sizes_in(folder: str, options: StorageOptions) -> dict[str, int]:
    """The size of each file, by its name."""
    system, root = file_system(folder, options)
    with on_store(f"list {folder}"):
        system.invalidate_cache()
        entries = system.ls(root, detail=True) if system.isdir(root) else []
        return {
            entry["name"].rpartition("/")[2]: entry["size"]
            if entry["type"] == "file"
            else system.size(entry["name"])  # of what a link points to
            for entry in entries
        }


def load(folder: str, options: StorageOptions) -> Manifest:
    system, inner = file_system(path := in_folder(folder, MANIFEST), options)
    with on_store(f"read {path}"):
        text = system.cat_file(inner)
    try:
        manifest: Manifest = json.loads(text)
        if manifest["format"] != SHARDS_FORMAT:
            raise DataError(f"{folder} holds other output than shards. Choose another folder.")
        if (version := manifest["version"]) > VERSION:
            raise DataError(f"{path} has the newer format version {version}. Upgrade wordspan.")
        counts = [shard["tokens"] for split in SPLITS for shard in manifest["shards"][split]]
        if stored_type(manifest).kind in "iu" and all(type(n) is int and n > 0 for n in counts):
            return manifest
    except DataError:
        raise
    except (ValueError, LookupError, TypeError, RecursionError):
        pass
    raise DataError(f"{path} is damaged. Remove the folder, and write the shards again.")
