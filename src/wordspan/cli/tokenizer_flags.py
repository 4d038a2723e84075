"""The flags that set a tokenizer's options."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import wordspan
from wordspan.cli.flags import Flags, flag_group, given
from wordspan.core.errors import OptionError, check_choice
from wordspan.tokenizers.names import TOKENIZERS, get_tokenizer, options_of

if TYPE_CHECKING:
    from wordspan import Transform

# Each flag sets the tokenizer's option of that name.
_TOKENIZER_FLAGS: dict[str, tuple[str, dict[str, Any]]] = {
    "pattern": ("--pattern", {"metavar": "REGEX", "help": "regex: what a token is."}),
    "delim_pattern": ("--delim-pattern", {"metavar": "REGEX", "help": "regex: what lies between."}),
    "keep_delim_pattern": (
        "--keep-delim-pattern",
        {"metavar": "REGEX", "help": "regex: the delimiters to keep."},
    ),
    "timeout": ("--timeout", {"type": float, "help": "regex: seconds per row, off the kernel."}),
    "keep_whitespace": ("--keep-whitespace", {"flag_value": True, "help": "script, word."}),
    "join_marks": ("--join-marks", {"flag_value": True, "help": "script: keep marks in words."}),
    "mode": ("--mode", {"metavar": "NAME", "help": "jieba: precise, full or search."}),
    "hmm": ("--no-hmm", {"flag_value": False, "help": "jieba: use the dictionary alone."}),
    "dictionary": ("--dictionary", {"metavar": "FILE", "help": "jieba: another main dictionary."}),
    "user_dict": (
        "--user-dict",
        {"type": Path, "multiple": True, "metavar": "FILE", "help": "jieba: more words."},
    ),
    "keep_words": (
        "--keep-word",
        {"multiple": True, "metavar": "WORD", "help": "jieba: a word that always stays whole."},
    ),
    "keep_patterns": (
        "--keep-pattern",
        {"multiple": True, "metavar": "REGEX", "help": "jieba: or url, email, date, number."},
    ),
    "keep_runs": ("--keep-runs", {"flag_value": True, "help": "jieba: keep other scripts whole."}),
    "model": (
        "--model",
        {
            "metavar": "NAME_OR_PATH",
            "help": "bert, huggingface, sentencepiece: the model. bert, wordpiece: a vocab.txt.",
        },
    ),
}

_MODELS = {
    "bert": "a hub name, a tokenizer.json, its folder, or a vocab.txt",
    "huggingface": "a hub name, a tokenizer.json or its folder",
    "sentencepiece": "a .model file",
    "wordpiece": "a vocabulary file",
}

tokenizer_option_flags = flag_group(
    *(
        click.option(flag, option, default=None, **settings)
        for option, (flag, settings) in _TOKENIZER_FLAGS.items()
    )
)


def given_tokenizer_flags(flags: Flags) -> list[str]:
    return [_TOKENIZER_FLAGS[option][0] for option in given(flags, *_TOKENIZER_FLAGS)]


def build_tokenizers(names: Sequence[str], flags: Flags) -> list["Transform"]:
    """Each gets the options that it takes. An option that none takes is an error."""
    for name in names:
        check_choice("the tokenizer", name, TOKENIZERS)
    options = given(flags, *_TOKENIZER_FLAGS)
    for option in options:
        if not any(_takes(name, option) for name in names):
            takers = " or ".join(f"-t {other}" for other in TOKENIZERS if _takes(other, option))
            flag, chosen = _TOKENIZER_FLAGS[option][0], " or ".join(f"-t {n}" for n in names)
            raise OptionError(f"{flag} is for {takers}, not for {chosen}.")
    return [_build(name, {o: v for o, v in options.items() if _takes(name, o)}) for name in names]


def _takes(name: str, option: str) -> bool:
    return name in _MODELS if option == "model" else option in options_of(name)


def _build(name: str, options: dict[str, Any]) -> "Transform":
    if name not in _MODELS:
        return get_tokenizer(name, **options)
    model = options.pop("model", None)
    if model is None:
        raise OptionError(f"-t {name} needs --model: {_MODELS[name]}.")
    if name == "sentencepiece":
        return get_tokenizer(name, model=model)
    if name == "wordpiece":  # it cuts words, not lines
        pieces = get_tokenizer(name, vocab=wordspan.Vocab.from_file(model))
        return wordspan.Compose([wordspan.WhitespaceTokenizer(), pieces])
    if name == "bert" and _is_vocabulary(model):
        return get_tokenizer(name, vocab=wordspan.Vocab.from_file(model), **options)
    if options:
        raise OptionError(f"--keep-whitespace is for a vocab.txt; {model!r} has its own rules.")
    return get_tokenizer(name, name_or_path=model)


def _is_vocabulary(model: str) -> bool:
    if not os.path.isfile(path := os.path.expanduser(model)):
        return model.endswith(".txt")
    with open(path, "rb") as file:
        head = file.read(200)
    return not model.endswith(".json") or b'"wordspan-vocab"' in head
