"""``wordspan shard``."""

from functools import partial
from typing import Any

import click

from wordspan.cli.display.terminal import progress
from wordspan.cli.display.terminal_tables import table
from wordspan.cli.engines import engine_flags, map_column, runs_on_ray
from wordspan.cli.options.ids import id_flags, with_ids
from wordspan.cli.options.inputs import input_flags, open_input, paths_of
from wordspan.cli.options.outputs import write_lines
from wordspan.cli.options.separators import separator_flags, separator_of
from wordspan.cli.options.step_flags import (
    build_pipeline,
    explain_if_asked,
    pipeline_flags,
    save_if_asked,
)
from wordspan.core.display import printable
from wordspan.core.errors import OptionError

_REASONS = {"null": "null", "short": "too short", "duplicate": "duplicates"}


@click.command()
@input_flags
@pipeline_flags
@id_flags
@click.option("-o", "--output", metavar="FOLDER", required=True, help="A folder, or a URL.")
@click.option(
    "--layout",
    type=click.Choice(["bin", "megatron"]),
    default="bin",
    help="megatron ends shards between documents, and adds .idx files. Default: bin.",
)
@click.option(
    "--tokens-per-shard", type=int, default=100_000_000, metavar="N", help="Default: 100000000."
)
@click.option("--dtype", metavar="TYPE", help="Default: uint16 if all ids fit, else int32.")
@click.option(
    "--validation",
    type=float,
    default=0.0,
    metavar="SHARE",
    help="The share of documents to hold out, such as 0.001. Default: none.",
)
@click.option(
    "--min-tokens",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="Leave out documents with fewer tokens.",
)
@click.option("--unique", is_flag=True, help="Leave out documents whose ids came before.")
@separator_flags
@engine_flags
def shard(**flags: Any) -> None:
    """Turn documents into shards of ids, for training a language model.

    The model's end of text follows each document. After a kill, the same command finishes the job.

    \b
    Examples:
      wordspan shard corpus/ --model openai-community/gpt2 -o shards
      wordspan shard corpus/ --model gpt2/ -o shards --validation 0.001 --unique --layout megatron
    """
    from wordspan.dataset.node import Stream
    from wordspan.dataset.shards.options import ShardOptions
    from wordspan.dataset.shards.writer import ShardWriter

    if not any(flags[name] for name in ("model", "vocab", "pipeline")):
        raise OptionError("shards hold ids; pass --model, such as --model openai-community/gpt2.")
    pipeline = with_ids(build_pipeline(flags), flags | {"ids": flags["ids"] or not flags["vocab"]})
    names = ("layout", "tokens_per_shard", "dtype", "validation", "min_tokens", "unique")
    options = ShardOptions(None, separator_of(flags, pipeline), *(flags[name] for name in names))
    save_if_asked(flags, pipeline)
    explain_if_asked(flags, pipeline)
    is_on_ray, paths = runs_on_ray(flags), paths_of(flags)
    with progress(paths, prints_data=is_on_ray) as on_bytes:
        files, column, run, texts = open_input(flags, on_bytes, paths=paths)
        build = partial(
            map_column, column=column, pipeline=pipeline, names=None, threads=flags["threads"]
        )
        node = build(texts)._node
        writer = ShardWriter(flags["output"], options.settings(node), flags["storage_options"])
        if is_on_ray:
            from wordspan.integrations.ray import ray_batches

            node = Stream(ray_batches(files, build, run, flags["address"]))
        manifest = writer.write(node, run, None, is_described=not files.streams)
    write_lines(None, _summary(manifest, flags["output"]))


def _summary(manifest: dict[str, Any], folder: str) -> list[str]:
    from wordspan.io.manifest import without_secrets

    rows = [
        [split, *(f"{n:,}" for n in (documents, manifest["tokens"][split], len(shards)))]
        for split, shards in manifest["shards"].items()
        if (documents := manifest["documents"][split]) or split == "train" or manifest["validation"]
    ]
    left_out = [f"{n:,} {_REASONS[reason]}" for reason, n in manifest["left_out"].items() if n]
    return [
        *table([["split", "documents", "tokens", "shards"], *rows], right=[1, 2, 3]),
        *([f"Left out: {', '.join(left_out)}."] if left_out else []),
        printable(f"The ids are {manifest['dtype']}, in {without_secrets(folder)}"),
    ]
