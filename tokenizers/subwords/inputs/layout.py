"""All that decides a row's outputs, for a given number of texts."""

from __future__ import annotations

from typing import NamedTuple

from wordspan.core.annotating import Unit
from wordspan.tokenizers.subwords.encoders import Encoder
from wordspan.tokenizers.subwords.inputs.templates import Padding, Template
from wordspan.tokenizers.subwords.inputs.windows import Windowing
from wordspan.tokenizers.subwords.trimming import Trimmer


class Layout(NamedTuple):
    encoder: Encoder
    trimmers: list[Trimmer]
    template: Template
    windowing: Windowing
    padding: Padding | None
    words: bool
    unit: Unit | None  # None without offsets


def output_names(words: bool, unit: Unit | None) -> list[str]:
    names = ["input_ids", "token_type_ids", "attention_mask"]
    return names + ["word_ids"] * words + ["starts", "ends", "sequence_ids"] * (unit is not None)
