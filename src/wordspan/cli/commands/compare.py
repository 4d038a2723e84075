"""``wordspan compare``."""

from collections import Counter
from typing import TYPE_CHECKING, Any

import click

from wordspan.cli.display.terminal_tables import table
from wordspan.cli.options.outputs import write_lines
from wordspan.cli.options.tokenizer_flags import (
    SideBySide,
    labelled_tokenizers,
    several_tokenizers_flags,
)
from wordspan.core.display import visible
from wordspan.core.errors import OptionError

if TYPE_CHECKING:
    from wordspan import Transform

_DEFAULTS = ("space", "wordpunct", "word", "script", "jieba")

Place = tuple[int, int]  # where a token starts, and how many before it start there too


@click.command(cls=SideBySide)
@click.argument("text")
@several_tokenizers_flags(_DEFAULTS)
def compare(text: str, **flags: Any) -> None:
    """Show how several tokenizers cut one text.

    Each has a column, and tokens that start at the same place share a line. An option goes to
    the tokenizers that take it or, if it or its tokenizer is given twice, to the -t before it.

    \b
    Examples:
      wordspan compare "Don't pay 3.50 for 北京烤鸭!"
      wordspan compare "研究生命起源" -t jieba -t char --user-dict words.txt
    """
    names, tokenizers = zip(*labelled_tokenizers(_DEFAULTS, flags), strict=True)
    columns = _placed_tokens(list(tokenizers), text)
    places = sorted({place for column in columns for place in column})
    rows = [[visible(c[place]) if place in c else "" for c in columns] for place in places]
    totals = [f"{len(column)} token{'' if len(column) == 1 else 's'}" for column in columns]
    write_lines(None, table([names, None, *rows, None, totals]))


def _placed_tokens(tokenizers: list["Transform"], text: str) -> list[dict[Place, str]]:
    try:
        located = [tokenizer.with_offsets() for tokenizer in tokenizers]
    except OptionError:  # one cannot track offsets, so all go by position
        return [{(n, 0): token for n, token in enumerate(cut(text))} for cut in tokenizers]
    return [_by_start(*locate(text)[:2]) for locate in located]


def _by_start(tokens: list[str], starts: list[int]) -> dict[Place, str]:
    placed: dict[Place, str] = {}
    seen: Counter[int] = Counter()
    latest = 0
    for token, start in zip(tokens, starts, strict=True):
        latest = max(latest, start)  # overlapping tokens keep their order
        placed[latest, seen[latest]] = token
        seen[latest] += 1
    return placed
