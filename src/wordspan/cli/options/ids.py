"""The flags that turn tokens into ids: a vocabulary file's, or the model's own."""

import dataclasses
from typing import TYPE_CHECKING

import click

import wordspan
from wordspan.cli.options.flags import Flags, flag_group
from wordspan.cli.options.word_files import word_file
from wordspan.columns.kinds import TEXT
from wordspan.core.base_transform import outputs_of
from wordspan.core.compose import steps_of
from wordspan.core.errors import OptionError

if TYPE_CHECKING:
    from wordspan import Lookup, Transform, Vocab

_USUAL_UNKNOWN_TOKENS = ("<unk>", "[UNK]")
# By name, since importing each of these classes would slow every command down.
_HAVE_OUT_TYPE = ("HuggingFaceTokenizer", "TiktokenTokenizer", "SentencePieceTokenizer")

id_flags = flag_group(
    click.option("--ids", is_flag=True, help="Give the model's own ids, not tokens."),
    click.option(
        "--vocab",
        metavar="FILE",
        callback=word_file,
        help="Give ids from this vocabulary, not tokens.",
    ),
    click.option(
        "--unknown-token",
        metavar="TOKEN",
        help="Stands in for tokens that --vocab lacks. Default: <unk> or [UNK], if it has one.",
    ),
)


def gives_ids(pipeline: "Transform") -> bool:
    kinds = outputs_of(pipeline, TEXT)
    return kinds is not None and "int" in (kinds[0].item or "")


def with_ids(pipeline: "Transform", flags: Flags) -> "Transform":
    unknown = flags["unknown_token"]
    if flags["vocab"] is None:
        if unknown is not None:
            raise OptionError("--unknown-token names a token of a vocabulary; add --vocab.")
        return _with_own_ids(pipeline) if flags["ids"] and not gives_ids(pipeline) else pipeline
    if flags["ids"]:
        raise OptionError("--ids gives a model's ids and --vocab a file's; pass one or the other.")
    if gives_ids(pipeline):
        raise OptionError(f"the pipeline {flags['pipeline']!r} gives ids; leave out --vocab.")
    vocab = wordspan.Vocab.from_file(flags["vocab"])
    if unknown is None:
        unknown = next((token for token in _USUAL_UNKNOWN_TOKENS if token in vocab), None)
    return wordspan.Compose([pipeline, wordspan.Lookup(vocab, unknown_token=unknown)])


def vocab_of(pipeline: "Transform") -> "Vocab | None":
    """The vocabulary that the pipeline's ids are from."""
    lookups = map(_lookup_of, reversed(steps_of(pipeline)))
    return next((lookup.vocab for lookup in lookups if lookup is not None), None)


def _with_own_ids(pipeline: "Transform") -> "Transform":
    *before, last = steps = steps_of(pipeline)
    if type(last).__name__ in _HAVE_OUT_TYPE:
        last = dataclasses.replace(last, out_type="int")  # type: ignore[type-var]
        return wordspan.Compose([*before, last]) if before else last
    lookup = next(filter(None, map(_lookup_of, reversed(steps))), None)
    if lookup is None:
        raise OptionError(
            "--ids is for a model's tokenizer: -t huggingface, tiktoken, bert, wordpiece or "
            "sentencepiece. For any other, pass --vocab with a file that wordspan vocab wrote."
        )
    if any(isinstance(step, wordspan.Ngram) for step in steps):
        raise OptionError("a model has no ids for n-grams; pass --vocab in place of --ids.")
    return wordspan.Compose([pipeline, lookup])


def _lookup_of(step: "Transform") -> "Lookup | None":
    """From the step's tokens to its ids, if it has any."""
    if isinstance(step, wordspan.SentencePieceTokenizer):
        from wordspan.tokenizers.subword.decoding.decode import processor_of

        processor = processor_of(step)
        pieces = processor.id_to_piece(list(range(processor.get_piece_size())))
        # It gives what it does not know as it stands in the text.
        return wordspan.Lookup(wordspan.Vocab(pieces), pieces[processor.unk_id()])
    vocab = getattr(step, "vocab", None)
    return wordspan.Lookup(vocab) if isinstance(vocab, wordspan.Vocab) else None
