"""``wordspan keywords``."""

import dataclasses
from functools import partial
from typing import TYPE_CHECKING, Any

import click

import wordspan
from wordspan.cli.engines import engine_flags, map_column, token_counts, transform
from wordspan.cli.options.flags import Flags, OptionFlag, given, split_commas
from wordspan.cli.options.inputs import input_flags, paths_of
from wordspan.cli.options.row_outputs import attach, folder_and_format, row_output_flags
from wordspan.cli.options.step_flags import (
    build_pipeline,
    explain_if_asked,
    pipeline_flags,
    save_if_asked,
)
from wordspan.cli.options.word_files import word_file
from wordspan.core.errors import OptionError
from wordspan.io.options import NUMBER_FORMATS
from wordspan.io.paths import display_name
from wordspan.io.words.word_files import as_path

if TYPE_CHECKING:
    from wordspan import TextRankKeywords, TfidfKeywords, Transform


@click.command()
@input_flags
@pipeline_flags
@click.option(
    "--top",
    cls=OptionFlag,
    sets=["top_k"],
    type=click.IntRange(min=1),
    metavar="N",
    help="The most keywords for a row. Default: 20.",
)
@click.option("--method", type=click.Choice(["tfidf", "textrank"]), help="Default: tfidf.")
@click.option("--fit", is_flag=True, help="tfidf: first count the IDF in the input itself.")
@click.option(
    "--idf", metavar="FILE", callback=word_file, help="tfidf: a word and its IDF on each line."
)
@click.option("--weights", is_flag=True, help="Add the weights; as text, word/weight.")
@row_output_flags("keywords")
@engine_flags
def keywords(**flags: Any) -> None:
    """Find the keywords of each line of text, or of each row of a table.

    The best come first. Inputs and outputs are those of tokenize, but the default tokenizer is
    jieba. Without --fit or --idf, TF-IDF uses jieba's table, which is for Chinese.

    \b
    Examples:
      wordspan keywords news.txt --top 5 --weights
      wordspan keywords reviews.csv -c review --fit --allow-pos 'n*,vn' -o keywords.csv
      wordspan keywords book.txt -t word --lower --fit --save-pipeline keywords.json
    """
    folder, format = folder_and_format(flags)
    if format in NUMBER_FORMATS:
        raise OptionError(f"{format} holds ids, not keywords; write text or a table.")
    ranker = _ranker(flags)
    if flags["fit"] or flags["idf"] is not None:
        ranker = _with_idf(ranker, flags)
    save_if_asked(flags, ranker)
    explain_if_asked(flags, ranker)
    names = [flags["output_column"] or "keywords", *["weights"] * ranker.with_weights]
    pipeline: Transform = ranker
    is_text = format == "text"
    if is_text and ranker.with_weights:
        pipeline = wordspan.Compose([ranker, attach])
    build = partial(
        map_column, pipeline=pipeline, names=None if is_text else names, threads=flags["threads"]
    )
    transform(flags, build, folder, format, is_text)


for _flag in keywords.params:
    if isinstance(_flag, click.Option) and _flag.name == "tokenizer" and _flag.help:
        _flag.help = _flag.help.replace("Default: space", "Default: jieba")


def _ranker(flags: Flags) -> "TfidfKeywords | TextRankKeywords":
    from wordspan.tokenizers.keywords.candidates import gives_tags, unknown_tags_of

    options: dict[str, Any] = {"top_k": flags["top"]} if flags["top"] else {}
    options |= {"with_weights": True} if flags["weights"] else {}
    # Words that the ranking leaves out keep their places in TextRank's window, as in jieba.
    # N-grams are made of what is left, so for them the words must go earlier.
    tags: tuple[str, ...] = ()
    steps = dict(flags)
    if not flags["ngrams"]:
        steps |= {"allow_pos": (), "stop_words": ()}
        if tags := tuple(split_commas(flags["allow_pos"] or ())):
            options["allow_pos"] = tags
        if flags["stop_words"]:
            options["stop_words"] = list(map(as_path, flags["stop_words"]))
    if flags["pipeline"] is None:
        steps["tokenizer"] = flags["tokenizer"] or "jieba"
    tokenizer = build_pipeline(steps)
    if isinstance(tokenizer, wordspan.TfidfKeywords | wordspan.TextRankKeywords):
        if fixed := given(flags, "method", "allow_pos", "stop_words"):
            raise OptionError(
                f"the pipeline {flags['pipeline']!r} ranks keywords already, which fixes "
                f"--{next(iter(fixed)).replace('_', '-')}; pass one or the other."
            )
        return dataclasses.replace(tokenizer, **options)
    if message := unknown_tags_of(tokenizer, tags):
        raise OptionError(message)
    if flags["method"] != "textrank":
        return wordspan.TfidfKeywords(tokenizer=tokenizer, **options)
    if flags["ngrams"] or not gives_tags(tokenizer):
        options.setdefault("allow_pos", ())
    return wordspan.TextRankKeywords(tokenizer=tokenizer, **options)


def _with_idf(ranker: "Transform", flags: Flags) -> "TfidfKeywords":
    from wordspan.tokenizers.keywords.idf import DistinctWords, idf_from_counts

    if not isinstance(ranker, wordspan.TfidfKeywords):
        raise OptionError("TextRank uses no IDF; --fit and --idf are for --method tfidf.")
    if flags["idf"] is not None:
        if flags["fit"]:
            raise OptionError("--fit and --idf both give the IDF; pass one of them.")
        return dataclasses.replace(ranker, idf=flags["idf"])
    if flags["explain"] and flags["save_pipeline"] is None:
        return ranker
    for path in paths_of(flags):
        if path.is_pipe():
            raise OptionError(
                f"--fit reads the input twice, which {display_name(path)} does not allow; save it "
                "to a file."
            )
    counts = token_counts(flags, DistinctWords(ranker.tokenizer, bool(ranker.allow_pos)))
    return dataclasses.replace(ranker, idf=idf_from_counts(counts.as_dict()))
