"""``wordspan tokenize``."""

from functools import partial
from typing import TYPE_CHECKING, Any

import click

import wordspan
from wordspan.cli.engines import engine_flags, map_column, transform
from wordspan.cli.options.chat_flags import CHAT_COLUMNS, chat_flags, with_chat
from wordspan.cli.options.flags import Flags, given
from wordspan.cli.options.ids import gives_ids, id_flags, with_ids
from wordspan.cli.options.inputs import input_flags
from wordspan.cli.options.row_outputs import (
    attach,
    delimiter_for,
    folder_and_format,
    row_output_flags,
)
from wordspan.cli.options.separators import separator_flags, separator_of
from wordspan.cli.options.step_flags import (
    build_pipeline,
    explain_if_asked,
    pipeline_flags,
    save_if_asked,
)
from wordspan.columns.kinds import TEXT
from wordspan.core.base_transform import outputs_of
from wordspan.core.compose import steps_of
from wordspan.core.errors import OptionError
from wordspan.core.limits import MAX_ROW_ITEMS
from wordspan.io.options import NUMBER_FORMATS

if TYPE_CHECKING:
    from wordspan import Transform

# By the number of outputs.
_ADDED_COLUMNS = {2: ["tags"], 3: ["starts", "ends"], 4: ["tags", "starts", "ends"]}


@click.command()
@input_flags
@pipeline_flags
@id_flags
@click.option("--length", is_flag=True, help="Give each row's number of tokens.")
@click.option(
    "--pack",
    type=click.IntRange(1, MAX_ROW_ITEMS),
    metavar="N",
    help="Join all ids, and cut them into rows of N. The last may be shorter, but not in npy.",
)
@separator_flags
@chat_flags
@click.option("--offsets", is_flag=True, help="Add starts and ends; as text, token/start/end.")
@click.option("--offset-unit", type=click.Choice(["char", "byte"]), help="Default: char.")
@click.option("--tags", is_flag=True, help="jieba, matcher: add tags or labels; as text, word/tag.")
@click.option(
    "--replace",
    multiple=True,
    metavar="LABEL=TEXT",
    help="matcher: give the text, with this label's matches replaced.",
)
@click.option("--dtype", metavar="TYPE", help="npy, bin: a number type, such as uint16.")
@row_output_flags("tokens, ids or length")
@engine_flags
def tokenize(**flags: Any) -> None:
    """Tokenize lines of text, or a column of a table.

    Text output has one line per row. npy and bin hold only the ids. The other formats keep the
    input's columns and add the tokens. Without a FILE, standard input is read. With a folder as
    -o, each input gives a file.

    \b
    Examples:
      echo "to be or not" | wordspan tokenize -d '|'
      wordspan tokenize reviews.csv -c review -t jieba -o tokens.parquet
      wordspan tokenize book.txt -t word --lower --drop punctuation --offsets -f jsonl
      wordspan tokenize reviews.csv -t jieba --vocab vocab.json -o ids.parquet
      wordspan tokenize corpus/ -c text -f parquet -o tokens/ --skip-existing
      wordspan tokenize corpus/ -t huggingface --model gpt2/ --ids --pack 1024 -o train.npy
      wordspan tokenize chats.jsonl --model SmolLM2/ --chat --pack 2048 -o train.parquet
    """
    folder, format = folder_and_format(flags)
    is_text = format == "text"
    steps = build_pipeline(flags)
    flags["chat"] |= type(steps).__name__ == "ChatInputs"  # by name, to spare its import
    steps = with_chat(steps, flags, format)
    if flags["chat"]:
        return _tokenize_chats(steps, flags, folder, format)
    steps = with_ids(_with_replacing(steps, flags), flags)
    _check_length_and_pack(steps, flags, format)
    pipeline = _with_annotations(steps, flags)
    names = _output_names(pipeline, flags)
    if format in NUMBER_FORMATS:
        _check_gives_numbers(pipeline, format)
    packing = None
    if flags["pack"]:
        from wordspan.cli.packing import Packing  # it needs pyarrow

        packing = Packing(names[0], flags["pack"], separator_of(flags, steps), format == "npy")
    save_if_asked(flags, steps)
    flags["delimiter"] = delimiter_for(steps, flags)
    if is_text and len(names) > 1:
        pipeline = wordspan.Compose([pipeline, attach])
    explain_if_asked(flags, pipeline)
    is_alone = is_text or format in NUMBER_FORMATS or packing is not None
    build = partial(
        map_column, pipeline=pipeline, names=None if is_alone else names, threads=flags["threads"]
    )
    transform(flags, build, folder, format, is_alone, packing)


def _tokenize_chats(chat: "Transform", flags: Flags, folder: str | None, format: str) -> None:
    from wordspan.cli.packing import ChatPacking

    save_if_asked(flags, chat)
    explain_if_asked(flags, chat)
    build = partial(map_column, pipeline=chat, names=CHAT_COLUMNS, threads=flags["threads"])
    packing = ChatPacking(flags["pack"], flags["too_long"] or "error") if flags["pack"] else None
    transform(flags, build, folder, format, packing is not None, packing)


def _check_length_and_pack(steps: "Transform", flags: Flags, format: str) -> None:
    if not flags["pack"] and given(flags, "separator", "separator_id"):
        raise OptionError("a separator stands between the rows that are packed; add --pack N.")
    chosen = [f"--{name}" for name in ("length", "pack", "offsets", "tags") if flags[name]]
    if not flags["length"] and not flags["pack"]:
        return
    if len(chosen) > 1:
        raise OptionError(f"{' and '.join(chosen)} ask for different outputs; pass one of them.")
    if [kind.depth for kind in outputs_of(steps, TEXT) or ()] not in ([], [1]):
        raise OptionError(
            f"{chosen[0]} needs one flat list for each row, which the pipeline "
            f"{flags['pipeline']!r} does not give. Save one that ends with tokens or ids."
        )
    if flags["pack"] and not gives_ids(steps):
        raise OptionError("--pack joins ids, not tokens; add --vocab, or --ids for a model's own.")
    if flags["length"] and format in NUMBER_FORMATS:
        raise OptionError(f"{format} holds lists of ids; for --length, write text or a table.")


def _with_annotations(pipeline: "Transform", flags: Flags) -> "Transform":
    if flags["offset_unit"] and not flags["offsets"]:
        raise OptionError("--offset-unit says how offsets count; add --offsets.")
    if flags["length"]:
        return wordspan.Compose([pipeline, wordspan.Length()])
    pipeline = _with_tags(pipeline) if flags["tags"] else pipeline
    return pipeline.with_offsets(flags["offset_unit"] or "char") if flags["offsets"] else pipeline


def _with_replacing(pipeline: "Transform", flags: Flags) -> "Transform":
    if not flags["replace"]:
        return pipeline
    *before, last = steps_of(pipeline)
    if others := [n for n in ("tags", "offsets", "vocab", "ids", "length", "pack") if flags[n]]:
        raise OptionError(f"--replace gives a text, and --{others[0]} is for tokens; pass one.")
    if not isinstance(last, wordspan.Matcher):
        raise OptionError("--replace needs -t matcher, with no step for tokens after it.")
    if bare := [typed for typed in flags["replace"] if "=" not in typed]:
        raise OptionError(f"--replace is {bare[0]!r}; pass LABEL=TEXT, such as 'email=[EMAIL]'.")
    step = last.replacing(dict(typed.split("=", 1) for typed in flags["replace"]))
    return wordspan.Compose([*before, step]) if before else step


def _with_tags(pipeline: "Transform") -> "Transform":
    """The steps after the tagger keep each tag with its token."""
    old = steps_of(pipeline)
    new = [step.with_tags() if hasattr(step, "with_tags") else step for step in old]
    if new == list(old) and len(outputs_of(pipeline, TEXT) or ()) != 2:
        raise OptionError("--tags gives parts of speech or labels; add -t jieba or -t matcher.")
    return wordspan.Compose(new) if new[1:] else new[0]


def _check_gives_numbers(pipeline: "Transform", format: str) -> None:
    kinds = outputs_of(pipeline, TEXT) or ()
    if len(kinds) > 1:
        raise OptionError(f"{format} holds only ids; for offsets or tags, write parquet or jsonl.")
    if kinds and kinds[0].item == "string":
        raise OptionError(f"{format} holds ids, not tokens; add --vocab, or --ids for a model's.")


def _output_names(pipeline: "Transform", flags: Flags) -> list[str]:
    usual = "length" if flags["length"] else "ids" if gives_ids(pipeline) else "tokens"
    first = flags["output_column"] or usual
    return [first, *_ADDED_COLUMNS.get(len(outputs_of(pipeline, TEXT) or ()), [])]
