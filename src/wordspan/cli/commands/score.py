"""``wordspan score``."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import wordspan
from wordspan.cli.display.terminal_tables import table
from wordspan.cli.options.flags import Flags
from wordspan.cli.options.outputs import write_lines
from wordspan.cli.options.tokenizer_flags import (
    SideBySide,
    given_tokenizer_flags,
    labelled_tokenizers,
    several_tokenizers_flags,
)
from wordspan.cli.options.word_files import encoding_flags, word_file
from wordspan.core.display import printable, visible
from wordspan.core.errors import OptionError

if TYPE_CHECKING:
    from wordspan import Transform
    from wordspan.tokenizers.segmenter.training.scoring import Score

_DEFAULTS = ("segment", "jieba")
_MISTAKE_LENGTH = 30


def sentences_in(files: Sequence[str], encoding: str | None) -> list[list[str]]:
    """Without files, those on standard input."""
    from wordspan.tokenizers.segmenter.training.gold_sentences import read_sentences

    if not files and sys.stdin.isatty():
        raise OptionError("there are no sentences; name a file of them, or pipe them in.")
    paths = [Path(file) for file in files or ["-"]]
    return read_sentences(paths, encoding=encoding, offers_encoding=True)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


@click.command(cls=SideBySide)
@click.argument("files", nargs=-1, metavar="[FILE]...")
@several_tokenizers_flags(_DEFAULTS)
@click.option(
    "--pipeline", multiple=True, metavar="FILE", help="Saved steps or a trained model. Repeatable."
)
@click.option(
    "--known-words",
    callback=word_file,
    metavar="FILE",
    help="A word list or the training sentences. Adds the recall of all other words.",
)
@click.option(
    "--mistakes",
    type=click.IntRange(min=0),
    default=10,
    metavar="N",
    help="How many of each tokenizer's commonest to show. Default: 10.",
)
@encoding_flags
def score(files: tuple[str, ...], **flags: Any) -> None:
    """Measure tokenizers against sentences that are cut into words.

    A file has a sentence on each line with spaces or | between its words, or is CoNLL-U. A token
    is right if it starts and ends where a word does. Options go to the tokenizers as in compare.

    \b
    Examples:
      wordspan score test.conllu -t segment -t jieba -t word
      wordspan score test.txt -t jieba --pipeline model.json --known-words train.txt
    """
    from wordspan.tokenizers.segmenter.training.scoring import read_known_words, score_sentences

    tokenizers = _named_tokenizers(flags)
    known = None if flags["known_words"] is None else read_known_words(flags["known_words"])
    sentences = sentences_in(files, flags["encoding"])
    scores = [(name, score_sentences(step, sentences, known)) for name, step in tokenizers]
    lines = [
        f"{counted(len(sentences), 'sentence')}, {counted(sum(map(len, sentences)), 'word')}",
        "",
        *_score_table(scores, has_known_words=known is not None),
    ]
    for name, result in scores:
        lines += _mistake_table(name, result, flags["mistakes"])
    write_lines(None, lines)


def _named_tokenizers(flags: Flags) -> list[tuple[str, "Transform"]]:
    if flags["pipeline"] and not flags["tokenizer"] and (unused := given_tokenizer_flags(flags)):
        raise OptionError(
            f"--pipeline fixes the steps, so {', '.join(unused)} would have no effect; "
            "add -t with a tokenizer that takes it."
        )
    named = labelled_tokenizers(() if flags["pipeline"] else _DEFAULTS, flags)
    return named + [(visible(path), wordspan.load(path)) for path in flags["pipeline"]]


def _score_table(scores: list[tuple[str, "Score"]], has_known_words: bool) -> list[str]:
    header = ["tokenizer", "precision", "recall", "F1", *["unknown recall"] * has_known_words]
    rows = [
        [name, *map(percent, (s.precision, s.recall, s.f1, s.unknown_recall))][: len(header)]
        for name, s in scores
    ]
    return table([header, None, *rows], right=range(1, len(header)))


def _mistake_table(name: str, result: "Score", most: int) -> Iterator[str]:
    if rows := [
        [f"{count:,}", _spaced(gold), _spaced(found)]
        for gold, found, count in result.mistakes[:most]
    ]:
        yield from ["", f"Commonest mistakes of {name}"]
        yield from table([["count", "gold", "found"], None, *rows], right=[0])


def _spaced(words: list[str]) -> str:
    text = " ".join(words) or "(nothing)"
    return printable(text if len(text) <= _MISTAKE_LENGTH else text[: _MISTAKE_LENGTH - 1] + "…")
