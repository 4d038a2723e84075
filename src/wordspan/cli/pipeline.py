"""The flags that say how to tokenize."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wordspan.cli.flags import Flags, flag_group, given
from wordspan.core.errors import OptionError, check_choice
from wordspan.tokenizers.names import TOKENIZERS, get_tokenizer, options_of

if TYPE_CHECKING:
    from wordspan.core.transform import Transform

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
}

pipeline_flags = flag_group(
    click.option(
        "-t", "--tokenizer", metavar="NAME", help=f"{', '.join(TOKENIZERS)}. Default: space."
    ),
    *(
        click.option(flag, option, default=None, **settings)
        for option, (flag, settings) in _TOKENIZER_FLAGS.items()
    ),
)


def build_pipeline(flags: Flags) -> "Transform":
    name = flags["tokenizer"] or "space"
    check_choice("the tokenizer", name, TOKENIZERS)
    options = given(flags, *_TOKENIZER_FLAGS)
    for option in options.keys() - options_of(name):
        takers = " or ".join(f"-t {other}" for other in TOKENIZERS if option in options_of(other))
        raise OptionError(f"{_TOKENIZER_FLAGS[option][0]} is for {takers}, not for -t {name}.")
    return get_tokenizer(name, **options)
