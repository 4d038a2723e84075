"""What people type for a flag that they know from another program."""

import click

_GUESSES = {
    "--column": "text-column text-field text-key text-col col field key json-keys input-column",
    "--output": "out output-dir output-file output-path output-prefix out-dir outfile dest",
    "--format": "output-format to",
    "--threads": "j jobs n-jobs workers num-workers num-proc processes cores parallel",
    "--tokenizer": "method mode-name tokenizer-type segmenter",
    "--model": "m model-name model-name-or-path tokenizer-name tokenizer-path tokenizer-model hf",
    "--lower": "lowercase lower-case do-lower-case case-fold",
    "--stop-words": "stopwords remove-stopwords stoplist",
    "--drop": "no-punct remove-punct remove-punctuation strip-punctuation",
    "--offsets": "with-offsets return-offsets spans positions",
    "--tags": "pos pos-tags with-tags",
    "--ids": "encode input-ids token-ids",
    "--pack": "seq-len seq-length block-size context-length max-length",
    "--top": "n k limit head top-k top-n most-common",
    "--by": "group-by groupby label label-column",
    "--min-freq": "min-count min-frequency",
    "--unique": "dedup dedupe deduplicate",
    "--tokens-per-shard": "shard-size",
    "--validation": "val val-size val-ratio val-split validation-split test-size holdout",
    "--separator": "eos eot append-eod",
    "--chat": "messages apply-chat-template",
    "--language": "lang",
}
_ARGUMENTS = "i in input input-file input-dir file"


def advice_for(typed: str, command: click.Command) -> str | None:
    word = typed.lstrip("-").replace("_", "-")
    flags = {spelling for parameter in command.params for spelling in parameter.opts}
    meant = [f"--{word}", *(flag for flag, words in _GUESSES.items() if word in words.split())]
    if flag := next((flag for flag in meant if flag in flags), None):
        return f"there is no flag {typed}. Did you mean {flag}?"
    if word in _ARGUMENTS.split() and "files" in flags:
        return f"there is no flag {typed}. Name the inputs with no flag before them."
    return None
