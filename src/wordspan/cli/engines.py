"""Running a job in this process, or on Ray."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING

import click

import wordspan
from wordspan.cli.display.terminal import progress, say
from wordspan.cli.options.flags import Flags, flag_group
from wordspan.cli.options.folders import output_paths, outside
from wordspan.cli.options.inputs import open_input, paths_of
from wordspan.cli.options.outputs import output_path, write_options
from wordspan.core.errors import OptionError
from wordspan.files.storage.paths import display_name

if TYPE_CHECKING:
    from wordspan import Dataset, Transform
    from wordspan.dataset.node import Batches
    from wordspan.transforms.support.counts import Counts

Build = Callable[..., "Dataset"]  # it must pickle, for Ray

engine_flags = flag_group(
    click.option(
        "--engine",
        type=click.Choice(["builtin", "ray"]),
        default="builtin",
        help="ray shares the files out among workers. Default: builtin.",
    ),
    click.option("--address", metavar="ADDRESS", help="ray: a cluster. Default: this machine."),
)


def as_dataset(batches: "Batches") -> "Dataset":
    from wordspan.dataset.sources import Stream

    return wordspan.Dataset(Stream(batches))


@contextmanager
def transformed(flags: Flags, build: Build, format: str) -> Iterator["Batches"]:
    """The batches of ``build(rows, column=...)``, for output in this format."""
    if _is_on_ray(flags):
        from wordspan.frames.ray_files import ray_batches

        files, column, run, _ = open_input(flags, None, format)
        yield ray_batches(files, partial(build, column=column), run, flags["address"])
        return
    with progress(paths_of(flags), prints_data=not output_path(flags)) as on_bytes:
        _, column, run, batches = open_input(flags, on_bytes, format)
        yield build(as_dataset(batches), column=column)._node.batches(run)


def transform_each(flags: Flags, build: Build, folder: str, format: str, is_alone: bool) -> None:
    """Each input gives a file in the folder, written by the thread or the worker that read it.

    ``is_alone`` says that ``build`` keeps no column of the input, so only the text is read.
    """
    from wordspan.core.support.parallel import thread_count
    from wordspan.dataset.flow.copies import Copy, copy_on_threads

    is_on_ray = _is_on_ray(flags)
    inputs = outside(folder, paths_of(flags))
    outputs = output_paths(folder, inputs, format)
    wanted = [not (flags["skip_existing"] and os.path.exists(output)) for output in outputs]
    if not all(wanted):
        say(f"note: {wanted.count(False):,} of {len(wanted):,} outputs exist, and are kept.")
    if not any(wanted):
        return
    files, column, run, _ = open_input(flags, None, "text" if is_alone else format, inputs)
    # Threads that the files leave over go to the work inside each file.
    threads = 1 if is_on_ray else thread_count(flags["threads"])
    within = max(threads // sum(wanted), 1)
    on_column = partial(build, column=column, threads=within)
    options = write_options(flags) | {"format": format, "threads": within}
    copies = [
        Copy(part, on_column, os.path.abspath(output), options)
        for part, output in compress(zip(files.each(), outputs, strict=True), wanted)
    ]
    if is_on_ray:
        from wordspan.frames.ray_files import ray_copies

        return ray_copies(copies, run, flags["address"])
    with progress(list(compress(inputs, wanted)), prints_data=False) as on_bytes:
        copy_on_threads(copies, replace(run, on_bytes=on_bytes), threads)


def token_counts(flags: Flags, pipeline: "Transform") -> "Counts":
    from wordspan.transforms.counting import count_in_dataset

    if _is_on_ray(flags):
        from wordspan.frames.ray_files import ray_counts

        opened = open_input(flags, None)
        return ray_counts(opened.files, opened.column, pipeline, flags["address"])
    with progress(paths_of(flags), prints_data=False) as on_bytes:
        opened = open_input(flags, on_bytes)
        texts = as_dataset(filter(len, opened.batches)).select(opened.column)
        return count_in_dataset(texts, None, pipeline, flags["threads"])


def _is_on_ray(flags: Flags) -> bool:
    if flags["engine"] != "ray":
        if flags["address"] is not None:
            raise OptionError("--address names a Ray cluster; add --engine ray.")
        return False
    for path in paths_of(flags):
        if not os.path.isfile(path):
            raise OptionError(f"Ray's workers cannot read {display_name(path)}; save it to a file.")
    return True


def map_column(
    rows: "Dataset",
    *,
    column: str,
    pipeline: "Transform",
    names: list[str] | None,
    threads: int | None,
) -> "Dataset":
    """Without ``names``, the result takes the text's place and the other columns are left out."""
    if names is None:
        return rows.select(column).map(pipeline, threads=threads)
    return rows.map(pipeline, column, names, threads=threads)
