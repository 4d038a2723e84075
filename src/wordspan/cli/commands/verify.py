"""``wordspan verify``."""

import dataclasses
import sys
import time
from collections.abc import Callable, Iterator
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import click

from wordspan.cli.display.failures import BAD_DATA
from wordspan.cli.display.terminal import progress
from wordspan.cli.display.terminal_tables import table
from wordspan.cli.engines import open_texts
from wordspan.cli.options.inputs import input_flags, paths_of
from wordspan.cli.options.outputs import write_lines
from wordspan.cli.options.tokenizer_flags import chosen_tokenizer, one_tokenizer_flags
from wordspan.core.display import printable
from wordspan.core.errors import DataError, show

if TYPE_CHECKING:
    from wordspan import Transform

_TOKENS_SHOWN = 6


@click.command()
@input_flags
@one_tokenizer_flags
@click.option(
    "--show",
    type=click.IntRange(min=0),
    default=10,
    metavar="N",
    help="Print at most N rows that differ. Default: 10.",
)
def verify(**flags: Any) -> None:
    """Check a tokenizer against the library that it follows.

    It runs both on your text, and prints the rows that differ and both speeds. The status is 1 if
    a row differs. A tokenizer that follows no library is checked against its plain-Python
    reference. Both use one thread, unless --threads gives wordspan more.

    \b
    Examples:
      wordspan verify reviews.csv -t jieba
      wordspan verify corpus.jsonl --model openai-community/gpt2
    """
    tokenizer = chosen_tokenizer(flags)
    if hasattr(tokenizer, "out_type"):
        tokenizer = dataclasses.replace(tokenizer, out_type="int")  # type: ignore[type-var]
    name, theirs = _other_side(tokenizer)
    for tokenize in (theirs, lambda text: tokenizer.batch([text] * 2000)):
        tokenize("Tables are built on first use, 用的时候.")
    rows, size, differing, seconds = 0, 0, 0, [1e-9, 1e-9]
    with progress(paths_of(flags), prints_data=True) as on_bytes:
        for batch in open_texts(flags, on_bytes)[0]._batches():
            texts, start = batch.column(0).to_pylist(), time.perf_counter()
            found = tokenizer.batch(batch.column(0), threads=flags["threads"] or 1)
            middle = time.perf_counter()
            wanted = [None if text is None else theirs(text) for text in texts]
            seconds = [seconds[0] + middle - start, seconds[1] + time.perf_counter() - middle]
            for text, ours, other in zip(texts, found.to_pylist(), wanted, strict=True):
                rows, size = rows + 1, size + len((text or "").encode())
                if ours != other and (differing := differing + 1) <= flags["show"]:
                    write_lines(None, _difference(rows, text, {"wordspan": ours, name: other}))
    if not rows:
        raise DataError("the input has no rows, so nothing was compared. Pass a file with text.")
    sides = zip(("wordspan", name), seconds, strict=True)
    speeds = table([[side, f"{size / s / 1e6:,.2f} MB/s"] for side, s in sides], right=[1])
    write_lines(None, [f"{differing:,} of {rows:,} rows differ from {name}.", *speeds])
    if differing:
        sys.stdout.flush()
        sys.exit(BAD_DATA)


def _other_side(tokenizer: "Transform") -> tuple[str, Callable[[str], Any]]:
    if library := getattr(tokenizer, "__wordspan_library__", None):
        name, tokenize = library()
        return name, tokenize
    return "the reference", tokenizer.reference


def _difference(row: int, text: str, sides: dict[str, Any]) -> Iterator[str]:
    pairs = enumerate(zip_longest(*sides.values()))
    first = next(place for place, (ours, other) in pairs if ours != other)
    yield printable(f"row {row:,}, from token {first + 1:,} on: {show(text)}")
    for name, tokens in sides.items():
        yield printable(f"  {name}: {tokens[first : first + _TOKENS_SHOWN]}")
