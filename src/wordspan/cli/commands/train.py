"""``wordspan train``."""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import click

import wordspan
from wordspan.cli.commands.score import counted, percent, sentences_in
from wordspan.cli.display.terminal import say
from wordspan.cli.options.word_files import encoding_flags, word_file
from wordspan.core.errors import OptionError
from wordspan.core.windows import shell_quote
from wordspan.io.atomic import atomic_write


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("-o", "--output", required=True, metavar="FILE", help="The model, as JSON.")
@click.option(
    "--dictionary",
    metavar="jieba|FILE",
    callback=word_file,
    help="Words that help it: jieba's, or those of a file.",
)
@click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=0,
    metavar="N",
    help="The same seed gives the same model. Default: 0.",
)
@click.option(
    "--test",
    multiple=True,
    metavar="FILE",
    help="Sentences to score the model on. Repeatable. Default: some of the training sentences.",
)
@encoding_flags
def train(files: tuple[str, ...], **flags: Any) -> None:
    """Train a word segmenter on sentences that are cut into words.

    A file has a sentence on each line with spaces between its words, or is CoNLL-U. Any script
    will do.

    \b
    Examples:
      wordspan train khmer.txt -o khmer.json
      wordspan train train.conllu --test dev.conllu --dictionary jieba -o model.json
    """
    from wordspan.tokenizers.segmenter.training import train as training
    from wordspan.tokenizers.segmenter.training.scoring import score_sentences

    output = flags["output"]
    _check_output(output, [*files, *flags["test"], *filter(None, [flags["dictionary"]])])
    sentences = sentences_in(files, flags["encoding"])
    held_out = sentences_in(flags["test"], flags["encoding"]) if flags["test"] else None
    with training.work_progress("training") as advance:
        trained = training.train(
            sentences,
            dictionary=flags["dictionary"],
            seed=flags["seed"],
            advance=advance,
        )
    (segmenter := wordspan.WordSegmenter(trained.model)).save(output)
    if held_out is not None:
        trained = trained._replace(
            score=score_sentences(segmenter, held_out), held_out=len(held_out)
        )
    if (result := trained.score) is None:
        say("there are too few sentences to hold any out; for a score, pass others with --test.")
    else:
        say(
            f"F1 {percent(result.f1)} on {counted(trained.held_out, 'held-out sentence')} "
            f"(precision {percent(result.precision)}, recall {percent(result.recall)})."
        )
    say(
        f"saved the model to {output}. "
        f"Use it with: wordspan tokenize FILE -t segment --model {shell_quote(output)}"
    )


class _Rehearsal(Exception):
    """Leaves ``atomic_write`` before it replaces anything."""


def _check_output(output: str, inputs: Iterable[str]) -> None:
    """Fail now, and not once the training is done."""
    if output == "-":
        raise OptionError("a model is saved to a file; pass one such as -o model.json.")
    path = os.path.expanduser(output)
    for source in map(os.path.expanduser, inputs):
        if os.path.isfile(path) and os.path.isfile(source) and os.path.samefile(path, source):
            raise OptionError(f"-o would replace the input {source!r}; name another file.")
    # Opening a pipe and closing it again would end its reader.
    if not os.path.exists(path) or os.path.isfile(path) or os.path.isdir(path):
        with suppress(_Rehearsal), atomic_write(output):
            raise _Rehearsal
