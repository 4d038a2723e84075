"""Running a job in this process, or on Ray."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

import click

import wordspan
from wordspan.cli.flags import Flags, flag_group
from wordspan.cli.inputs import open_input, paths_of, read_options
from wordspan.cli.terminal import progress
from wordspan.core.errors import OptionError
from wordspan.files.paths import display_name

if TYPE_CHECKING:
    from wordspan import Dataset, Transform
    from wordspan.dataset.node import Batches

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
def transformed(
    flags: Flags, build: Callable[..., "Dataset"], *, prints_data: bool
) -> Iterator["Batches"]:
    """The batches of ``build(rows, column=...)``, which must pickle."""
    if _is_on_ray(flags):
        from wordspan.frames.ray_files import ray_batches

        on_column = partial(build, column=open_input(flags, None)[1])
        yield ray_batches(paths_of(flags), read_options(flags), on_column, flags["address"])
        return
    with progress(paths_of(flags), prints_data=prints_data) as on_bytes:
        batches, column = open_input(flags, on_bytes)
        yield build(as_dataset(batches), column=column)._batches()


def token_counts(flags: Flags, pipeline: "Transform") -> dict[str, int]:
    """By falling count, ties in code point order."""
    if _is_on_ray(flags):
        from wordspan.frames.ray_files import ray_counts

        column = open_input(flags, None)[1]
        return ray_counts(paths_of(flags), read_options(flags), column, pipeline, flags["address"])
    with progress(paths_of(flags), prints_data=False) as on_bytes:
        batches, column = open_input(flags, on_bytes)
        texts = as_dataset(filter(len, batches)).select(column)
        return wordspan.count_tokens(texts, pipeline, threads=flags["threads"])


def _is_on_ray(flags: Flags) -> bool:
    if flags["engine"] != "ray":
        if flags["address"] is not None:
            raise OptionError("--address names a Ray cluster; add --engine ray.")
        return False
    for path in paths_of(flags):
        if not os.path.isfile(path):
            raise OptionError(f"Ray's workers cannot read {display_name(path)}; save it to a file.")
    return True
