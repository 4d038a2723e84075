"""``wordspan vocab``."""

from typing import Any

import click

from wordspan.cli.commands.count import min_freq_flag
from wordspan.cli.display.terminal import say
from wordspan.cli.engines import engine_flags, token_counts
from wordspan.cli.options.inputs import input_flags
from wordspan.cli.options.outputs import output_path, write_lines
from wordspan.cli.options.step_flags import (
    build_token_pipeline,
    explain_if_asked,
    pipeline_flags,
    save_if_asked,
)
from wordspan.core.errors import DataError, show
from wordspan.io.options import format_of


@click.command()
@input_flags
@pipeline_flags
@min_freq_flag
@click.option(
    "--top-k", type=click.IntRange(min=1), metavar="N", help="At most N besides special tokens."
)
@click.option(
    "--special-token", multiple=True, metavar="TOKEN", help="Gets the next id from 0. Repeatable."
)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    help="JSON; but .txt, like the default, standard output, gets a token per line.",
)
@engine_flags
def vocab(**flags: Any) -> None:
    """Build a vocabulary, for tokenize --vocab.

    Special tokens get the first ids, and the others follow by falling count.

    \b
    Examples:
      wordspan vocab reviews.csv -t jieba --min-freq 2 --special-token '<unk>' -o vocab.json
      wordspan vocab articles/ -t word --lower --top-k 30000 -o vocab.txt
    """
    from wordspan.transforms.vocab.vocabulary import _Choice

    choice = _Choice(flags["min_freq"], None, flags["top_k"], flags["special_token"], True)
    pipeline = build_token_pipeline(flags)
    save_if_asked(flags, pipeline)
    explain_if_asked(flags, pipeline)
    vocabulary = choice.vocab(token_counts(flags, pipeline))
    path = output_path(flags)
    if path is None or format_of(path) == "text":
        write_lines(path, map(_as_line, vocabulary))
    else:
        vocabulary.save(path)
    if path is not None:
        say(f"saved {len(vocabulary):,} tokens to {path}.")


def _as_line(token: str) -> str:
    if "\n" in token or "\r" in token:
        raise DataError(f"the token {show(token)} does not fit on a line; pass -o vocab.json.")
    return token
