"""``wordspan count``."""

from typing import TYPE_CHECKING, Any

import click

from wordspan.cli.engines import engine_flags, token_counts
from wordspan.cli.options.flags import given
from wordspan.cli.options.inputs import input_flags
from wordspan.cli.options.outputs import (
    output_flags,
    output_format,
    output_path,
    write_lines,
    write_output,
)
from wordspan.cli.options.step_flags import (
    build_token_pipeline,
    explain_if_asked,
    pipeline_flags,
    save_if_asked,
)
from wordspan.core.errors import OptionError

if TYPE_CHECKING:
    from wordspan.transforms.vocab.counts import Counts

_TOKENS_JUDGED = 2000
_ESCAPES = str.maketrans({"\t": r"\t", "\n": r"\n", "\r": r"\r"})

min_freq_flag = click.option(
    "--min-freq",
    type=click.IntRange(min=1),
    default=1,
    metavar="N",
    help="Only tokens that occur N times or more.",
)


@click.command()
@input_flags
@pipeline_flags
@click.option("--top", type=click.IntRange(min=1), metavar="N", help="Only the N most frequent.")
@min_freq_flag
@output_flags
@engine_flags
def count(**flags: Any) -> None:
    """Count how often each token occurs.

    The most frequent come first. Text output has a token, a tab and a count on each line. The
    other formats have the columns token and count.

    \b
    Examples:
      wordspan count book.txt -t word --lower --drop punctuation --top 20
      wordspan count reviews.csv -t jieba --ngrams 2 --min-freq 5 -o pairs.csv
    """
    is_text = output_format(flags) == "text"
    pipeline = build_token_pipeline(flags)
    save_if_asked(flags, pipeline)
    explain_if_asked(flags, pipeline)
    counts = token_counts(flags, pipeline)
    if not given(flags, "tokenizer", "pipeline", "ngrams"):
        _refuse_uncut_chinese(counts)
    kept = counts.within(flags["min_freq"])[: flags["top"]]
    if is_text:
        pairs = zip(kept.token_list(), kept.counts.tolist(), strict=True)
        lines = (f"{token.translate(_ESCAPES)}\t{number}" for token, number in pairs)
        write_lines(output_path(flags), lines, flags["bom"])
    else:
        from wordspan.io.tasks import Tasks

        write_output(flags, Tasks.of([kept.as_batch()]))


def _refuse_uncut_chinese(counts: "Counts") -> None:
    """Text that is already cut into words passes, since its tokens are short."""
    sample = counts[:: len(counts) // _TOKENS_JUDGED + 1].as_dict().items()
    sizes = [(len(token) * count, _is_a_clause(token)) for token, count in sample]
    if sum(size for size, is_clause in sizes if is_clause) > sum(size for size, _ in sizes) / 2:
        raise OptionError(
            "this looks like Chinese, which has no spaces to split at. For words, add -t jieba; "
            "to count whole clauses, add -t space."
        )


def _is_a_clause(token: str) -> bool:
    han = sum("\u4e00" <= character <= "\u9fff" for character in token[:50])
    has_kana = any("\u3041" <= character <= "\u30ff" for character in token[:50])
    return han >= 5 and not has_kana
