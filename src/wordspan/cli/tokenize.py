"""``wordspan tokenize``."""

import sys
from typing import Any

import click

import wordspan
from wordspan.cli.inputs import input_flags, open_input, paths_of
from wordspan.cli.pipeline import build_pipeline, pipeline_flags
from wordspan.cli.terminal import progress, standard_output
from wordspan.core.errors import OptionError
from wordspan.files.options import WRITE_FORMATS, format_of


@click.command()
@input_flags
@pipeline_flags
@click.option("--tags", is_flag=True, help="jieba: add parts of speech; as text, word/tag.")
@click.option("-o", "--output", metavar="FILE", help="Default: standard output.")
@click.option("-f", "--format", type=click.Choice(WRITE_FORMATS), help="Default: by -o, else text.")
@click.option("-d", "--delimiter", default=" ", metavar="TEXT", help="Joins tokens in text output.")
@click.option("--output-column", default="tokens", metavar="NAME", help="Default: tokens.")
@click.option("--escape-formulas", is_flag=True, help="Keep spreadsheets from running CSV cells.")
def tokenize(**flags: Any) -> None:
    """Tokenize lines of text, or a column of a table.

    Text output has one line per row. The other formats keep the input's columns and add the
    tokens. Without a FILE, standard input is read.

    \b
    Examples:
      echo "to be or not" | wordspan tokenize -d '|'
      wordspan tokenize reviews.csv -c review -t jieba -o tokens.parquet
    """
    output = None if flags["output"] == "-" else flags["output"]
    format = flags["format"] or (format_of(output) if output else "text")
    if not output and format in ("parquet", "arrow") and sys.stdout.isatty():
        raise OptionError(f"{format} is binary; write it to a file with -o.")
    pipeline, names = build_pipeline(flags), [flags["output_column"]]
    if flags["tags"]:
        if not isinstance(pipeline, wordspan.JiebaTokenizer):
            raise OptionError("--tags is for -t jieba, with no further steps.")
        pipeline, names = pipeline.with_tags(), [*names, "tags"]
    if format == "text" and len(names) > 1:
        pipeline = wordspan.Compose([pipeline, _attach])
    with progress(paths_of(flags), prints_data=not output) as on_bytes:
        source, column = open_input(flags, on_bytes)
        rows = wordspan.Dataset(source)
        if format == "text":
            rows = rows.select(column).map(pipeline, threads=flags["threads"])
        else:
            rows = rows.map(pipeline, column, names, threads=flags["threads"])
        rows.write(
            output or standard_output(),
            format,
            delimiter=flags["delimiter"],
            escape_formulas=flags["escape_formulas"],
        )


def _attach(*columns: list[Any]) -> list[str]:
    """In text, what goes with a token follows it after a slash."""
    return ["/".join(map(str, parts)) for parts in zip(*columns, strict=True)]
