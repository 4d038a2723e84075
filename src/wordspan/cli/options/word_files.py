"""The encoding of the dictionaries, stop lists and vocabularies that flags name."""

import codecs
import os
from typing import Any

import click

from wordspan.cli.options.flags import flag_group
from wordspan.io.options import check_encoding
from wordspan.io.streams import read_bytes
from wordspan.io.words.word_files import WordFile

# They are eager so that word_file finds their values, wherever they stand on the line.
encoding_flags = flag_group(
    click.option(
        "--encoding",
        metavar="NAME",
        is_eager=True,
        help="Of the input, and of word files that are not UTF-8. Default: detected.",
    ),
    click.option("--word-encoding", metavar="NAME", is_eager=True, help="Of word files alone."),
)


def word_file(context: click.Context, parameter: click.Parameter, value: Any) -> Any:
    """The callback of a flag whose values are word files."""
    if isinstance(value, tuple):
        return tuple(word_file(context, parameter, path) for path in value)
    own, general = context.params.get("word_encoding"), context.params.get("encoding")
    if not (own or general) or value is None or not os.path.isfile(value):
        return value
    check_encoding(own or general)
    if not own and (
        codecs.lookup(str(general)).name.startswith("utf-8") or _is_utf8(os.fspath(value))
    ):
        return value
    return WordFile(os.fspath(value), own or general)


def _is_utf8(path: str) -> bool:
    try:
        return "\0" not in read_bytes(path).decode()  # UTF-16 may pass for it, but for its zeros
    except UnicodeDecodeError:
        return False
