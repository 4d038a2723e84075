"""``wordspan stats``."""

import os
import shutil
from collections.abc import Iterator
from itertools import islice
from typing import Any

import click

from wordspan.cli.display.summary import Summary, summarize
from wordspan.cli.display.terminal import progress, say
from wordspan.cli.display.terminal_tables import bar, cells_in, table
from wordspan.cli.engines import open_texts
from wordspan.cli.options.inputs import input_flags, paths_of
from wordspan.cli.options.outputs import with_storage, write_lines
from wordspan.cli.options.step_flags import (
    build_token_pipeline,
    explain_if_asked,
    pipeline_flags,
    save_if_asked,
)
from wordspan.core.compose import steps_of
from wordspan.core.display import visible
from wordspan.io.paths import display_name

_BINS, _TOP_TOKENS, _TOKEN_LENGTH, _LONGEST_BAR = 12, 10, 20, 40


@click.command()
@input_flags
@pipeline_flags
@click.option("--report", metavar="FILE.html", help="Also write one page with charts.")
def stats(**flags: Any) -> None:
    """Show row lengths and vocabulary coverage.

    Types are distinct tokens. Coverage is the share of all tokens that a vocabulary of the most
    frequent types holds. Tokens per byte of UTF-8 compares tokenizers: fewer make a text shorter.

    \b
    Examples:
      wordspan stats book.txt -t word --lower
      wordspan stats reviews.csv -t jieba --report report.html
    """
    pipeline = build_token_pipeline(flags)
    save_if_asked(flags, pipeline)
    explain_if_asked(flags, pipeline)
    paths = paths_of(flags)
    with progress(paths, prints_data=False) as on_bytes:
        texts, column = open_texts(flags, on_bytes)
        both = texts.map(pipeline, None, f"tokens of {column}", threads=flags["threads"])
        summary = summarize(both._batches())
    if flags["report"] is not None:  # first, since the reader of the rest may stop early
        from wordspan.cli.display.report import report_page

        more = f" and {len(paths) - 1:,} more" if paths[1:] else ""
        title = os.path.basename(display_name(paths[0])) + more
        steps = " → ".join(type(step).__name__ for step in steps_of(pipeline))
        write_lines(
            with_storage(flags["report"], flags),
            [report_page(summary, title, f"Column “{column}” · {steps}")],
        )
        say(f"saved the report to {flags['report']}.")
    write_lines(None, _lines(summary))


def _lines(summary: Summary) -> Iterator[str]:
    yield from table(list(summary.totals().items()), right=[1])
    if not summary.counts:
        return
    figures = summary.length_figures()
    yield from ("", "Tokens per row")
    yield from table([list(figures), list(figures.values())], right=range(len(figures)))

    bins, rest = summary.histogram(_BINS)
    lengths = [(b.label, f"{b.rows:,}", b.rows) for b in (*bins, rest) if b]
    yield from _chart("length", "rows", lengths)

    shares = {size: summary.coverage(size) for size in summary.vocabulary_sizes()}
    coverage = [(f"{size:,}", f"{share:.1%}", share) for size, share in shares.items()]
    yield from _chart("vocabulary", "covers", coverage)

    top = islice(summary.counts.items(), _TOP_TOKENS)
    yield from _chart("token", "count", [(visible(t, _TOKEN_LENGTH), f"{n:,}", n) for t, n in top])


def _chart(label: str, figure: str, rows: list[Any]) -> Iterator[str]:
    """Each row has a label, a figure as text, and the value of its bar."""
    header, *lines = table([[label, figure], *(row[:2] for row in rows)], right=[1])
    room = shutil.get_terminal_size().columns - cells_in(header) - 3
    width, largest = max(min(room, _LONGEST_BAR), 1), max(row[2] for row in rows)
    yield from ("", header)
    for line, row in zip(lines, rows, strict=True):
        yield f"{line}  {bar(row[2] / largest, width)}".rstrip(" ")
