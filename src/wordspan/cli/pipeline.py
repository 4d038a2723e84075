"""The flags that say how to tokenize."""

from typing import TYPE_CHECKING

import click

from wordspan.cli.flags import Flags, flag_group
from wordspan.tokenizers.names import TOKENIZERS, get_tokenizer

if TYPE_CHECKING:
    from wordspan.core.transform import Transform

pipeline_flags = flag_group(
    click.option(
        "-t", "--tokenizer", metavar="NAME", help=f"{', '.join(TOKENIZERS)}. Default: space."
    ),
)


def build_pipeline(flags: Flags) -> "Transform":
    return get_tokenizer(flags["tokenizer"])
