"""The flags that say what separates rows whose ids are joined."""

from typing import TYPE_CHECKING

import click

from wordspan.cli.options.flags import Flags, flag_group
from wordspan.cli.options.ids import vocab_of
from wordspan.core.context import unwrapped
from wordspan.core.errors import OptionError, did_you_mean, show

if TYPE_CHECKING:
    from wordspan import Transform


separator_flags = flag_group(
    click.option(
        "--separator",
        metavar="TOKEN",
        help="Follows each row where ids are joined. Default: the end of text; '' for none.",
    ),
    click.option(
        "--separator-id",
        type=click.IntRange(0, 2**31 - 1),
        metavar="ID",
        help="The same, by its id.",
    ),
)


def separator_of(flags: Flags, pipeline: "Transform") -> int | None:
    token, number = flags["separator"], flags["separator_id"]
    if token is not None and number is not None:
        raise OptionError("--separator and --separator-id say the same; pass one or the other.")
    if token == "" or number is not None:
        return None if number is None else int(number)
    if token is None:
        return _end_of_text(pipeline)
    if (vocab := vocab_of(pipeline)) is None or token not in vocab:
        is_number = token.isdecimal()
        raise OptionError(
            f"--separator is {show(token)}, which is not in the vocabulary. Pass one of its "
            f"tokens, or --separator-id {token if is_number else 'ID'}."
            + ("" if is_number else did_you_mean(token, vocab or ()))
        )
    return vocab[token]


def _end_of_text(pipeline: "Transform") -> int:
    """The model's own, if the ids are the model's."""
    vocab = vocab_of(pipeline)
    for step in unwrapped([pipeline]):
        number: int | None = getattr(step, "eos_id", None)
        if number is not None and vocab_of(step) == vocab:
            return number
    raise OptionError(
        "the rows would run together, since these ids have no end-of-text token. Name one "
        "with --separator TOKEN or --separator-id ID, or pass --separator '' for none."
    )
