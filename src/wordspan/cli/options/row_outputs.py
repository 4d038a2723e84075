"""What the commands that give a result for each row share: tokenize and keywords."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

import wordspan
from wordspan.cli.options.flags import Command, Flags, OptionFlag, flag_group
from wordspan.cli.options.inputs import paths_of
from wordspan.cli.options.outputs import common_format, output_flags, output_folder, output_format
from wordspan.core.context import unwrapped
from wordspan.core.rows import name_of

if TYPE_CHECKING:
    from wordspan import Transform

_SAMPLE = "New York, in 1 or 2 days; so to say. 北京 大学"


def row_output_flags(default_column: str) -> Callable[[Command], Command]:
    return flag_group(
        output_flags,
        click.option(
            "--skip-existing",
            is_flag=True,
            help="With -o FOLDER/, keep the outputs of unchanged inputs.",
        ),
        click.option(
            "-d",
            "--delimiter",
            metavar="TEXT",
            help="Joins tokens in text output. Default: a space, or a tab if tokens hold spaces.",
        ),
        click.option(
            "--output-column",
            cls=OptionFlag,
            sets=["output_columns"],
            metavar="NAME",
            help=f"Default: {default_column}.",
        ),
    )


def folder_and_format(flags: Flags) -> tuple[str | None, str]:
    """The folder that gets a file for each input, if any, and the format of the output."""
    if folder := output_folder(flags):
        return folder, flags["format"] or common_format(paths_of(flags))
    return None, output_format(flags)


def delimiter_for(pipeline: "Transform", flags: Flags) -> str:
    """A space cannot show where sentences, passages or n-grams end."""
    if flags["delimiter"] is not None:
        return str(flags["delimiter"])
    is_spaced = False
    for step in unwrapped([pipeline]):
        if name_of(step) in ("SentenceTokenizer", "Chunker"):
            is_spaced = True
        elif name_of(step) == "Ngram":
            is_spaced |= " " in vars(step)["separator"]
        elif name_of(step) == "RegexTokenizer":
            is_spaced = any(" " in token.strip() for token in step(_SAMPLE))
        elif isinstance(step, wordspan.Tokenizer):
            is_spaced = False
    return "\t" if is_spaced else " "


def attach(*columns: list[object]) -> list[str]:
    """In text, what goes with a token follows it after a slash."""
    return ["/".join(map(str, parts)) for parts in zip(*columns, strict=True)]
