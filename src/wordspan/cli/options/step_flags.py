"""The flags that say what happens to a text: its tokenizer, and the steps around that."""

import dataclasses
import re
from typing import TYPE_CHECKING, cast

import click

import wordspan
from wordspan.cli.display.terminal import say
from wordspan.cli.options.flags import Flags, OptionFlag, flag_group, given, split_commas
from wordspan.cli.options.inputs import has_input
from wordspan.cli.options.outputs import write_lines
from wordspan.cli.options.tokenizer_flags import (
    chosen_tokenizer,
    given_tokenizer_flags,
    one_tokenizer_flags,
)
from wordspan.cli.options.word_files import word_file
from wordspan.columns.kinds import TEXT, TOKENS
from wordspan.core.base_transform import outputs_of
from wordspan.core.errors import OptionError, check_choice, show

if TYPE_CHECKING:
    from wordspan import Transform
    from wordspan.transforms.tokens.filters import TokenClass

_STEP_FLAGS = (
    *("tokenizer", "normalize", "convert", "lower", "lower_tokens", "stop_words", "drop"),
    *("min_length", "stem", "ngrams", "ngram_separator"),
)
_SIZES = re.compile(r"([1-9]\d{0,2})(?:-([1-9]\d{0,2}))?")

pipeline_flags = flag_group(
    one_tokenizer_flags,
    click.option("--normalize", metavar="FORM", help="First apply NFC, NFD, NFKC or NFKD."),
    click.option(
        "--convert",
        cls=OptionFlag,
        sets=["config"],
        metavar="CONFIG",
        help="Convert Chinese with OpenCC, such as t2s: traditional to simplified.",
    ),
    click.option("--lower", flag_value=True, default=None, help="Lower-case before tokenizing."),
    click.option(
        "--lower-tokens",
        flag_value=True,
        default=None,
        help="Lower-case after tokenizing.",
    ),
    click.option(
        "--stop-words",
        multiple=True,
        metavar="FILE",
        callback=word_file,
        help="Drop these words, one per line.",
    ),
    click.option(
        "--drop",
        multiple=True,
        metavar="CLASS",
        help="Drop tokens of space, punctuation, symbols, digits or emoji; join several by commas.",
    ),
    click.option(
        "--min-length", type=click.IntRange(min=1), metavar="N", help="Drop shorter tokens."
    ),
    click.option(
        "--stem",
        cls=OptionFlag,
        sets=["language"],
        metavar="LANGUAGE",
        help="Reduce tokens to their Snowball stems, such as english.",
    ),
    click.option(
        "--ngrams",
        multiple=True,
        metavar="N",
        help="Runs of N tokens. 2 gives pairs alone; 1,2 or 1-2 gives single tokens too.",
    ),
    click.option("--ngram-separator", metavar="TEXT", help="Within an n-gram. Default: a space."),
    click.option("--pipeline", metavar="FILE", help="Run saved steps in place of those flags."),
    click.option("--save-pipeline", metavar="FILE", help="Save the steps, with their words."),
    click.option("--explain", is_flag=True, help="Say how each step would run, and read no input."),
)


def build_pipeline(flags: Flags) -> "Transform":
    if flags["pipeline"] is not None:
        return _load(flags)
    tokenizer = chosen_tokenizer(flags)
    steps: list[Transform] = []
    if flags["normalize"] is not None:
        form = flags["normalize"].upper()
        check_choice("--normalize", form, ("NFC", "NFD", "NFKC", "NFKD"))
        steps.append(wordspan.NormalizeUTF8(form))
    if flags["convert"] is not None:
        steps.append(wordspan.ConvertChinese(flags["convert"]))
    if flags["lower"]:
        if isinstance(tokenizer, wordspan.BertTokenizer | wordspan.BasicTokenizer):
            # Uncased vocabularies expect BERT's own way, which strips accents and spares [CLS].
            tokenizer = dataclasses.replace(tokenizer, lower_case=True)
        else:
            steps.append(wordspan.Lowercase())
    steps += [tokenizer, wordspan.Lowercase()] if flags["lower_tokens"] else [tokenizer]
    steps += [wordspan.StopWords(path) for path in flags["stop_words"]]
    if flags["drop"] or flags["min_length"]:
        classes = cast("list[TokenClass]", split_commas(flags["drop"]))  # DropTokens checks them
        shortest = {"min_length": flags["min_length"]} if flags["min_length"] else {}
        steps.append(wordspan.DropTokens(*classes, **shortest))
    if flags["stem"] is not None:
        steps.append(wordspan.Stem(flags["stem"]))
    if flags["ngrams"]:
        separator = " " if flags["ngram_separator"] is None else flags["ngram_separator"]
        steps.append(wordspan.Ngram(_sizes(flags["ngrams"]), separator=separator))
    elif flags["ngram_separator"] is not None:
        raise OptionError("--ngram-separator joins the tokens of an n-gram; add --ngrams.")
    return wordspan.Compose(steps) if steps[1:] else tokenizer


def build_token_pipeline(flags: Flags) -> "Transform":
    """As ``build_pipeline``, for commands that count what it gives."""
    pipeline = build_pipeline(flags)
    if flags["pipeline"] is not None and outputs_of(pipeline, TEXT) not in (None, (TOKENS,)):
        raise OptionError(
            f"the pipeline {flags['pipeline']!r} gives something other than tokens, such as ids; "
            "save one without --vocab or --ids."
        )
    return pipeline


def save_if_asked(flags: Flags, pipeline: "Transform") -> None:
    """Ends the command if there is nothing else to do."""
    if flags["save_pipeline"] is not None:
        pipeline.save(flags["save_pipeline"])
        if flags["explain"] or not has_input(flags):
            say(f"saved the pipeline to {flags['save_pipeline']}.")
            if not flags["explain"]:
                raise click.exceptions.Exit


def explain_if_asked(flags: Flags, pipeline: "Transform") -> None:
    """Ends the command, before any input is opened."""
    if flags["explain"]:
        write_lines(None, [pipeline.explain()])
        raise click.exceptions.Exit


def _load(flags: Flags) -> "Transform":
    overridden = [f"--{name.replace('_', '-')}" for name in given(flags, *_STEP_FLAGS)]
    if overridden := overridden + given_tokenizer_flags(flags):
        raise OptionError(
            f"--pipeline fixes the steps, so {', '.join(overridden)} would have no effect; "
            "pass one or the other."
        )
    return wordspan.load(flags["pipeline"])


def _sizes(values: tuple[str, ...]) -> list[int]:
    sizes: set[int] = set()
    for item in split_commas(values):
        match = _SIZES.fullmatch(item)
        span = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
        if not span:
            raise OptionError(f"--ngrams has {show(item)}; pass sizes such as 2, 1,2 or 1-3.")
        sizes.update(span)
    return sorted(sizes)
