"""Running a job in this process, or on Ray."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import click

import wordspan
from wordspan.cli.display.terminal import progress
from wordspan.cli.options.flags import Flags, flag_group
from wordspan.cli.options.inputs import open_input, paths_of
from wordspan.cli.options.outputs import output_path, write_output
from wordspan.core.errors import OptionError
from wordspan.io.paths import display_name

if TYPE_CHECKING:
    from wordspan import Dataset, Transform
    from wordspan.cli.packing import AnyPacking
    from wordspan.transforms.vocab.counts import Counts

Build = Callable[..., "Dataset"]  # it must pickle, for Ray

engine_flags = flag_group(
    click.option(
        "--engine",
        type=click.Choice(["builtin", "ray"]),
        default="builtin",
        help="ray shares the work out among workers. Default: builtin.",
    ),
    click.option("--address", metavar="ADDRESS", help="ray: a cluster. Default: this machine."),
)


def transform(
    flags: Flags,
    build: Build,
    folder: str | None,
    format: str,
    is_alone: bool,
    packing: "AnyPacking | None" = None,
) -> None:
    """Write ``build(rows, column=...)``. If it ``is_alone``, it keeps no column of the input."""
    from wordspan.io.tasks import Tasks

    is_on_ray = runs_on_ray(flags)
    if folder:
        from wordspan.cli.output_folders import transform_each
        from wordspan.cli.packing import pack_file

        build = partial(pack_file, build=build, packing=packing) if packing else build
        return transform_each(flags, build, folder, format, is_alone, is_on_ray)
    paths = paths_of(flags, may_replace=not is_alone)
    with progress(paths, prints_data=is_on_ray or not output_path(flags)) as on_bytes:
        files, column, run, texts = open_input(
            flags, on_bytes, "text" if is_alone else format, paths
        )
        if is_on_ray:
            from wordspan.integrations.ray import ray_batches

            rows = Tasks.of(
                ray_batches(files, partial(build, column=column), run, flags["address"])
            )
        else:
            rows = build(texts, column=column)._node.pipeline(run)
        # Packing comes after the engine, so that a row can go on from one file into the next.
        write_output(flags, Tasks.of(packing.rows(iter(rows)), rows.threads) if packing else rows)


def token_counts(flags: Flags, pipeline: "Transform") -> "Counts":
    from wordspan.transforms.vocab.counting import count_in_dataset

    if runs_on_ray(flags):
        from wordspan.integrations.ray import ray_counts

        opened = open_input(flags, None)
        return ray_counts(opened.files, opened.column, pipeline, flags["address"])
    with progress(paths_of(flags), prints_data=False) as on_bytes:
        return count_in_dataset(open_texts(flags, on_bytes)[0], None, pipeline, flags["threads"])


def counts_by_label(flags: Flags, pipeline: "Transform") -> "dict[Any, Counts]":
    from wordspan.dataset.filter import with_values
    from wordspan.dataset.node import Stream
    from wordspan.transforms.vocab.counting_by_label import count_by_label, labelled_rows

    if runs_on_ray(flags):
        raise OptionError("--by runs on the built-in engine; leave out --engine ray.")
    if flags["column"] == flags["by"]:
        raise OptionError("--by names the column of the text; pass another, or leave it out.")
    with progress(paths_of(flags), prints_data=False) as on_bytes:
        _, column, run, rows = open_input(flags, on_bytes)
        batches = filter(len, rows.select(column, flags["by"])._node.batches(run))
        values = (with_values(batch, batch.schema.names) for batch in batches)
        parts = labelled_rows(wordspan.Dataset(Stream(values)), flags["by"])
        return count_by_label(parts, pipeline, flags["threads"])


def open_texts(flags: Flags, on_bytes: Callable[[int], object] | None) -> tuple["Dataset", str]:
    """The text column alone, for one pass, and its name."""
    from wordspan.dataset.filter import with_values
    from wordspan.dataset.node import Stream

    _, column, run, rows = open_input(flags, on_bytes)
    batches = filter(len, rows.select(column)._node.batches(run))
    values = (with_values(batch, None) if run.keeps_json else batch for batch in batches)
    return wordspan.Dataset(Stream(values)), column


def runs_on_ray(flags: Flags) -> bool:
    if flags["engine"] != "ray":
        if flags["address"] is not None:
            raise OptionError("--address names a Ray cluster; add --engine ray.")
        return False
    for path in paths_of(flags, may_replace=True):
        if path.is_pipe():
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
