"""``wordspan tokenize``."""

from functools import partial
from typing import TYPE_CHECKING, Any

import click

import wordspan
from wordspan.cli.engines import engine_flags, transform_each, transformed
from wordspan.cli.flags import Flags, OptionFlag
from wordspan.cli.folders import common_format, output_folder, outside
from wordspan.cli.inputs import input_flags, paths_of
from wordspan.cli.outputs import output_flags, output_format, write_rows
from wordspan.cli.pipeline import build_pipeline, explain_if_asked, pipeline_flags, save_if_asked
from wordspan.core.errors import OptionError
from wordspan.core.kinds import TEXT
from wordspan.core.transform import outputs_of
from wordspan.files.options import NUMBER_FORMATS

if TYPE_CHECKING:
    from wordspan import Dataset, Transform

_USUAL_UNKNOWN_TOKENS = ("<unk>", "[UNK]")
# By the number of outputs.
_ADDED_COLUMNS = {2: ["tags"], 3: ["starts", "ends"], 4: ["tags", "starts", "ends"]}


@click.command()
@input_flags
@pipeline_flags
@click.option("--vocab", metavar="FILE", help="Give ids from this vocabulary, not tokens.")
@click.option(
    "--unknown-token",
    metavar="TOKEN",
    help="Stands in for tokens that --vocab lacks. Default: <unk> or [UNK], if it has one.",
)
@click.option("--offsets", is_flag=True, help="Add starts and ends; as text, token/start/end.")
@click.option("--offset-unit", type=click.Choice(["char", "byte"]), help="Default: char.")
@click.option("--tags", is_flag=True, help="jieba: add parts of speech; as text, word/tag.")
@output_flags
@click.option("--skip-existing", is_flag=True, help="With -o FOLDER/, keep finished outputs.")
@click.option("-d", "--delimiter", default=" ", metavar="TEXT", help="Joins tokens in text output.")
@click.option(
    "--output-column",
    cls=OptionFlag,
    sets=["output_columns"],
    metavar="NAME",
    help="Default: tokens, or ids with --vocab.",
)
@engine_flags
def tokenize(**flags: Any) -> None:
    """Tokenize lines of text, or a column of a table.

    Text output has one line per row. npy and bin hold only the ids. The other formats keep the
    input's columns and add the tokens. Without a FILE, standard input is read. With a folder as
    -o, each input gives a file.

    \b
    Examples:
      echo "to be or not" | wordspan tokenize -d '|'
      wordspan tokenize reviews.csv -c review -t jieba -o tokens.parquet
      wordspan tokenize book.txt -t word --lower --drop punctuation --offsets -f jsonl
      wordspan tokenize reviews.csv -t jieba --vocab vocab.json -o ids.parquet
      wordspan tokenize corpus/ -c text -f parquet -o tokens/ --skip-existing
    """
    if folder := output_folder(flags):
        format = flags["format"] or common_format(outside(folder, paths_of(flags)))
    else:
        format = output_format(flags)
    is_text = format == "text"
    steps = _with_lookup(build_pipeline(flags), flags)
    pipeline = _with_annotations(steps, flags)
    names = _output_names(pipeline, flags)
    if format in NUMBER_FORMATS:
        _check_gives_numbers(pipeline, format)
    save_if_asked(flags, steps)
    if is_text and len(names) > 1:
        pipeline = wordspan.Compose([pipeline, _attach])
    explain_if_asked(flags, pipeline)
    is_alone = is_text or format in NUMBER_FORMATS
    build = partial(
        _map_column, pipeline=pipeline, names=None if is_alone else names, threads=flags["threads"]
    )
    if folder:
        return transform_each(flags, build, folder, format)
    with transformed(flags, build, format) as batches:
        write_rows(flags, batches)


def _with_lookup(pipeline: "Transform", flags: Flags) -> "Transform":
    unknown = flags["unknown_token"]
    if flags["vocab"] is None:
        if unknown is not None:
            raise OptionError("--unknown-token names a token of a vocabulary; add --vocab.")
        return pipeline
    if _gives_ids(pipeline):
        raise OptionError(f"the pipeline {flags['pipeline']!r} gives ids; leave out --vocab.")
    vocab = wordspan.Vocab.from_file(flags["vocab"])
    if unknown is None:
        unknown = next((token for token in _USUAL_UNKNOWN_TOKENS if token in vocab), None)
    return wordspan.Compose([pipeline, wordspan.Lookup(vocab, unknown_token=unknown)])


def _with_annotations(pipeline: "Transform", flags: Flags) -> "Transform":
    if flags["offset_unit"] and not flags["offsets"]:
        raise OptionError("--offset-unit says how offsets count; add --offsets.")
    if flags["tags"]:
        if flags["offsets"] or not isinstance(pipeline, wordspan.JiebaTokenizer):
            raise OptionError("--tags is for -t jieba, with no further steps and no --offsets.")
        return pipeline.with_tags()
    return pipeline.with_offsets(flags["offset_unit"] or "char") if flags["offsets"] else pipeline


def _gives_ids(pipeline: "Transform") -> bool:
    kinds = outputs_of(pipeline, TEXT)
    return kinds is not None and "int" in (kinds[0].item or "")


def _check_gives_numbers(pipeline: "Transform", format: str) -> None:
    kinds = outputs_of(pipeline, TEXT) or ()
    if len(kinds) > 1:
        raise OptionError(f"{format} holds only ids; for offsets or tags, write parquet or jsonl.")
    if kinds and kinds[0].item == "string":
        raise OptionError(f"{format} holds ids, not tokens; add --vocab.")


def _output_names(pipeline: "Transform", flags: Flags) -> list[str]:
    first = flags["output_column"] or ("ids" if _gives_ids(pipeline) else "tokens")
    return [first, *_ADDED_COLUMNS.get(len(outputs_of(pipeline, TEXT) or ()), [])]


def _map_column(
    rows: "Dataset",
    *,
    column: str,
    pipeline: "Transform",
    names: list[str] | None,
    threads: int | None,
) -> "Dataset":
    if names is None:
        return rows.select(column).map(pipeline, threads=threads)
    return rows.map(pipeline, column, names, threads=threads)


def _attach(*columns: list[Any]) -> list[str]:
    """In text, what goes with a token follows it after a slash."""
    return ["/".join(map(str, parts)) for parts in zip(*columns, strict=True)]
