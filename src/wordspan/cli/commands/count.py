"""``wordspan count``."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from wordspan.cli.engines import counts_by_label, engine_flags, token_counts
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
@click.option("--by", metavar="COLUMN", help="Count apart for each value of this column.")
@min_freq_flag
@output_flags
@engine_flags
def count(**flags: Any) -> None:
    """Count how often each token occurs.

    The most frequent come first. Text output has a token, a tab and a count on each line. The
    other formats have the columns token and count. With --by, a label comes before those, and
    --top and --min-freq apply to each label.

    \b
    Examples:
      wordspan count book.txt -t word --lower --drop punctuation --top 20
      wordspan count reviews.csv -t jieba --ngrams 2 --min-freq 5 -o pairs.csv
    """
    is_text = output_format(flags) == "text"
    pipeline = build_token_pipeline(flags)
    save_if_asked(flags, pipeline)
    explain_if_asked(flags, pipeline)
    by = flags["by"] is not None
    each = counts_by_label(flags, pipeline) if by else {None: token_counts(flags, pipeline)}
    if not given(flags, "tokenizer", "model", "pipeline", "ngrams"):
        for counts in each.values():
            _refuse_uncut_chinese(counts)
    kept = {label: c.within(flags["min_freq"])[: flags["top"]] for label, c in each.items()}
    if is_text:
        write_lines(output_path(flags), _lines(kept, by), flags["bom"])
        return
    from wordspan.io.tasks import Tasks
    from wordspan.transforms.vocab.counting_by_label import table_of

    write_output(flags, Tasks.of(table_of(kept).to_batches() if by else [kept[None].as_batch()]))


def _lines(each: dict[Any, "Counts"], has_labels: bool) -> Iterator[str]:
    for label, counts in each.items():
        start = ("" if label is None else str(label).translate(_ESCAPES)) + "\t" * has_labels
        for token, number in zip(counts.token_list(), counts.counts.tolist(), strict=True):
            yield f"{start}{token.translate(_ESCAPES)}\t{number}"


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
