"""Writes a folder of part files, each on the worker that made its rows, and their manifest.

The parts wait in a hidden folder until all are whole and have one schema. So a failure leaves what
was there before, and the folder may be the input too.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial, reduce
from itertools import chain

import pyarrow as pa

from wordspan.core.errors import DataError, FileError, OptionError, option
from wordspan.core.executor import ordered_map
from wordspan.io import streams
from wordspan.io.atomic import file_system, is_url, on_store
from wordspan.io.manifest import Manifest, in_folder, read_manifest
from wordspan.io.options import NUMBER_FORMATS, ReadOptions, WriteOptions, suffix_for
from wordspan.io.paths import FoundPath
from wordspan.io.reading import read_batches
from wordspan.io.schema.schemas import align, empty_batch, merge_schemas
from wordspan.io.side_files import MANIFEST
from wordspan.io.tasks import Batches, PartitionSize, Tasks
from wordspan.io.writing import Written, write_file

# A part holds this share of the input, so that many cores have work, within these many batches.
_PARTS, _LEAST_BATCHES, _MOST_BATCHES = 64, 4, 256
_STAGE = ".unfinished"
_PART = re.compile(r"part-\d+\.")


def is_folder(path: str) -> bool:
    """A name that ends in a slash is a folder, even before it exists."""
    return path.endswith(("/", os.sep)) or os.path.isdir(os.path.expanduser(path))


def write_folder(rows: Tasks, folder: str, options: WriteOptions, manifest: Manifest) -> int:
    """``manifest`` has the inputs and the steps. Returns the number of rows."""
    folder, stores = (
        folder if is_url(folder) else os.path.expanduser(folder),
        options.storage_options,
    )
    system, root = file_system(folder, stores)
    old = read_manifest(in_folder(folder, MANIFEST), stores) or Manifest({}, None)
    stage = in_folder(root, _STAGE)
    with on_store(f"write {folder}"):
        present = (
            {os.path.basename(p) for p in system.ls(root, False)} if system.isdir(root) else set()
        )
        if others := sorted(set(filter(_PART.match, present)) - old.parts.keys()):
            raise FileError(
                f"{folder} holds {others[0]}, which no manifest lists, and its rows would mix with "
                "the new ones. Remove it, or choose another folder."
            )
        if _STAGE in present:  # a killed run left it
            system.rm(stage, recursive=True)
        if not is_url(folder) or "file" in system.protocol:
            system.makedirs(stage)
    try:
        parts = _write_parts(rows, in_folder(folder, _STAGE), options)
        names = [_name(number, options) for number in range(len(parts))]
        stale = [name for name in old.parts if name in present and _PART.match(name)]
        # Until the end this lists the old parts too, so that a later run may remove either.
        replace(manifest, parts=old.parts | {name: {} for name in names}).save(folder, stores)
        with on_store(f"write {folder}"):
            for name in stale:
                system.rm_file(in_folder(root, name))
            moves = ((in_folder(stage, name), in_folder(root, name)) for name in names)
            list(ordered_map(lambda move: system.mv(*move), moves, rows.threads))
        finished = {name: {"rows": part.rows} for name, part in zip(names, parts, strict=True)}
        replace(manifest, parts=finished, complete=True).save(folder, stores)
    finally:
        with suppress(Exception):
            system.rm(stage, recursive=True)
    total = Written()
    for part in parts:
        total.add(part)
    total.report(folder)
    return total.rows


def _name(number: int, options: WriteOptions) -> str:
    return f"part-{number:05}{suffix_for(options.format)}"


def _write_parts(rows: Tasks, stage: str, options: WriteOptions) -> list[Written]:
    def write(number: int, batches: Batches) -> Iterator[Written]:
        yield write_file(Tasks.of(batches), in_folder(stage, _name(number, options)), options)

    batch = streams.BATCH_BYTES
    size = min(max(rows.size // _PARTS, _LEAST_BATCHES * batch), _MOST_BATCHES * batch)
    # A file that cannot be cut goes to one task, unless the other cores would then wait for it.
    parts: list[Written] = list(
        rows.results(PartitionSize(size, max(4 * size, rows.size // 4)), write)
    )
    if len(parts) > 10**5:
        raise OptionError("the output needs more than 100,000 parts; write it in several folders.")
    if options.format in NUMBER_FORMATS:
        types = {str(part.schema.types[0]).replace("large_", "") for part in parts if part.rows}
        if len(types) > 1 and options.dtype is None:
            raise DataError(
                f"The parts hold {' and '.join(sorted(types))}; choose one " + option("dtype") + "."
            )
        return parts
    # Other programs read a folder by the schema of its first part.
    schema = reduce(merge_schemas, (part.schema for part in parts))
    odd = [number for number, part in enumerate(parts) if not part.schema.equals(schema)]
    list(ordered_map(partial(_widen, stage, schema, options), odd, rows.threads))
    return parts


def _widen(stage: str, schema: pa.Schema, options: WriteOptions, number: int) -> None:
    path = FoundPath.of(in_folder(stage, _name(number, options)))
    path.is_ours, path.storage_options = True, options.storage_options
    delimiter = {"csv": ",", "tsv": "\t"}.get(options.format)
    batches = read_batches(
        path, ReadOptions(encoding="utf-8", delimiter=delimiter, partitions=False)
    )
    aligned = chain(
        [empty_batch(schema)], (align(batch, schema) for batch in batches if len(batch))
    )
    write_file(Tasks.of(aligned), path, replace(options, escape_formulas=False))
