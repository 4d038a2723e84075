"""``tokenize --chat``: a column of chats, to ids and labels."""

from typing import TYPE_CHECKING

import click

import wordspan
from wordspan.cli.options.flags import Flags, OptionFlag, flag_group, given
from wordspan.core.errors import OptionError
from wordspan.io.words.word_files import WordReader

if TYPE_CHECKING:
    from wordspan import Transform

CHAT_COLUMNS = ["input_ids", "labels"]
_FOR_TEXTS = ("vocab", "length", "offsets", "tags", "replace", "output_column")

chat_flags = flag_group(
    click.option("--chat", is_flag=True, help="Give input_ids and labels for lists of messages."),
    click.option(
        "--chat-template",
        cls=OptionFlag,
        sets=["template"],
        metavar="FILE",
        help="Default: the model's own.",
    ),
    click.option(
        "--too-long",
        type=click.Choice(["error", "truncate", "drop"]),
        help="With --chat and --pack, for a chat that fits no row. Default: error.",
    ),
)


def with_chat(pipeline: "Transform", flags: Flags, format: str) -> "Transform":
    if flags["too_long"] and not (flags["chat"] and flags["pack"]):
        raise OptionError("--too-long is for chats that are packed; add --chat and --pack N.")
    if not flags["chat"]:
        if flags["chat_template"]:
            raise OptionError("--chat-template lays out chats; add --chat.")
        return pipeline
    others = [name for name in _FOR_TEXTS if flags[name]]
    if others := others + list(given(flags, "separator", "separator_id")):
        raise OptionError(f"--{others[0].replace('_', '-')} is not for chats; leave it out.")
    if format in ("text", "npy", "bin"):
        raise OptionError(f"--chat gives two columns, and {format} holds one; pass -f jsonl.")
    if isinstance(pipeline, wordspan.ChatInputs):
        return pipeline
    if not isinstance(pipeline, wordspan.HuggingFaceTokenizer | wordspan.TiktokenTokenizer):
        raise OptionError("--chat needs --model, with no other step around that tokenizer.")
    path = flags["chat_template"]
    template = path and WordReader("utf-8", has_options=False).text(path).replace("\r\n", "\n")
    return wordspan.ChatInputs(pipeline, template=template)
