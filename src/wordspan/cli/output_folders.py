"""With a folder as ``-o``: each input gives a file of its own, and a manifest lists those done."""

import os
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from wordspan.cli.display.terminal import progress, say
from wordspan.cli.options.flags import Flags
from wordspan.cli.options.inputs import open_input, paths_of
from wordspan.cli.options.outputs import output_names, write_options
from wordspan.core.errors import OptionError, WordspanError, message_of
from wordspan.core.executor import ordered_map, thread_count
from wordspan.dataset.dataset import Dataset
from wordspan.dataset.from_files import Files
from wordspan.dataset.node import Run
from wordspan.dataset.write import manifest_of
from wordspan.io.atomic import file_system, is_url, on_store
from wordspan.io.manifest import Manifest, in_folder, read_manifest, without_secrets
from wordspan.io.options import WriteOptions
from wordspan.io.side_files import MANIFEST
from wordspan.io.writing import write_rows

_SECONDS_BETWEEN_SAVES = 1.0


@dataclass(frozen=True)
class _Copy:
    source: Files
    build: Callable[..., Dataset]
    output: str
    options: WriteOptions

    def make(self, run: Run) -> int:
        if not is_url(self.output):
            with on_store(f"make the folder for {self.output}"):
                os.makedirs(os.path.dirname(self.output), exist_ok=True)
        try:
            rows = self.build(Dataset(self.source), threads=run.threads)._node.pipeline(run)
            return write_rows(rows, self.output, self.options)
        except WordspanError as error:
            # A row's number says little without its file, where each file counts its own.
            if self.source.name in str(error):
                raise
            raise type(error)(f"{self.source.name}: " + message_of(error)) from error.__cause__


def transform_each(
    flags: Flags,
    build: Callable[..., Dataset],
    folder: str,
    format: str,
    is_alone: bool,
    is_on_ray: bool,
) -> None:
    """``is_alone`` says that ``build`` keeps no column of the input, so only the text is read."""
    inputs, options = paths_of(flags), write_options(flags, format)
    names = output_names(folder, inputs, format)
    files, column, run, _ = open_input(flags, None, "text" if is_alone else format, inputs)
    build, parts = partial(build, column=column), files.each()
    manifest = manifest_of(inputs, build(Dataset(parts[0]))._node, options)
    kept = _take_over(manifest, folder, names, flags)
    if kept:
        say(f"note: {len(kept):,} of {len(names):,} outputs exist, and are kept.")
    root = folder if is_url(folder) else os.path.abspath(folder)
    copies = {
        name: _Copy(part, build, in_folder(root, name), options)
        for name, part in zip(names, parts, strict=True)
        if name not in kept
    }
    if not is_url(folder):
        with on_store(f"make the folder {folder}"):
            os.makedirs(folder, exist_ok=True)
    manifest.save(folder, options.storage_options)
    saved = time.monotonic()
    try:
        made = _make_all(list(copies.values()), run, flags, is_on_ray)
        for rows, (name, copy) in zip(made, copies.items(), strict=True):
            manifest.parts[name] = {"rows": rows, "input": without_secrets(copy.source.name)}
            # A long manifest is saved less often, so that saving takes a small share of the time.
            if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES * (1 + len(names) // 5000):
                manifest.save(folder, options.storage_options)
                saved = time.monotonic()
        manifest.complete = True
    finally:
        manifest.save(folder, options.storage_options)


def _take_over(manifest: Manifest, folder: str, names: list[str], flags: Flags) -> set[str]:
    """Add what an earlier run of these steps has made. Gives the outputs to keep."""
    options = flags["storage_options"]
    if (old := read_manifest(in_folder(folder, MANIFEST), options)) is None:
        return set()
    if old.steps != manifest.steps:
        if flags["skip_existing"] and old.parts:
            raise OptionError(
                f"the outputs in {folder} were made by other steps or options, which "
                f"{MANIFEST} lists. Pass the same flags, or leave out --skip-existing."
            )
        return set()
    system, root = file_system(folder, options)
    with on_store(f"list {folder}"):
        present = {path[len(root.rstrip("/")) + 1 :] for path in system.find(root)}
    kept = set()
    for name, (path, digest) in zip(names, manifest.inputs.items(), strict=True):
        was = old.inputs.get(old.parts.get(name, {}).get("input", ""))
        if flags["skip_existing"] and name in present and was and was == digest:
            manifest.parts[name] = old.parts[name] | {"input": path}
            kept.add(name)
    for name in old.parts.keys() & present - set(names):  # from inputs that this run lacks
        manifest.parts[name] = old.parts[name]
    manifest.inputs = old.inputs | manifest.inputs
    return kept


def _make_all(copies: list[_Copy], run: Run, flags: Flags, is_on_ray: bool) -> Iterator[int]:
    """After a failure or an interrupt, the finished outputs stay and no part of another does."""
    if is_on_ray and copies:
        from wordspan.integrations.ray import ray_flat_map

        def make(copy: _Copy) -> Iterator[int]:
            yield copy.make(replace(run, threads=1))

        yield from ray_flat_map(make, copies, flags["address"])
        return
    threads, paths = thread_count(flags["threads"]), [copy.source.paths[0] for copy in copies]
    total = sum(path.size() or 0 for path in paths) or 1
    with progress(paths, prints_data=False) as on_bytes:

        def make_here(copy: _Copy) -> int:
            # A file gets its share of the threads, so that one large file does not hold up the end.
            share = -(-threads * (copy.source.paths[0].size() or 1) // total)
            return copy.make(replace(run, on_bytes=on_bytes, threads=share))

        yield from ordered_map(make_here, copies, min(threads, len(copies) or 1), len(copies))
