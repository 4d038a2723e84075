"""The options of a job that writes shards, checked and put as its manifest holds them."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np

from wordspan.core.context import id_source
from wordspan.core.errors import OptionError, check_choice, check_count, option, show
from wordspan.core.rows import to_plain
from wordspan.dataset.checkpoint import describe, digest
from wordspan.dataset.lineage import steps_before
from wordspan.dataset.node import Node
from wordspan.dataset.shards.manifest import Manifest
from wordspan.dataset.shards.splits import MEGATRON_TYPES
from wordspan.dataset.write import input_versions, inputs_of

Layout = Literal["bin", "megatron"]


@dataclass(frozen=True)
class ShardOptions:
    column: str | None
    separator: int | None
    layout: str
    tokens_per_shard: int
    dtype: Any
    validation: float
    min_tokens: int = 0
    unique: bool = False

    def settings(self, node: Node) -> Manifest:
        """All that decides the bytes of the shards."""
        check_choice("layout", self.layout, get_args(Layout))
        share = to_plain(self.validation)
        if isinstance(share, bool) or not isinstance(share, int | float) or not 0 <= share < 1:
            raise OptionError(
                option("validation") + f" is {show(share)}; pass a share below 1, such as 0.001."
            )
        end = None if self.separator is None else check_count("separator", self.separator, 0)
        steps = steps_before(node, self.column)
        return {
            "tokenizer": digest(describe(steps)) if steps else None,
            "inputs": input_versions(inputs_of(node)),
            "layout": self.layout,
            "dtype": self._type(id_source(steps), end or 0),
            "separator": end,
            "tokens_per_shard": check_count("tokens_per_shard", self.tokens_per_shard, 1, 2**62),
            "validation": float(share),
            "min_tokens": self.min_tokens,
            "unique": self.unique,
            "steps": digest([node.describe(), self.column]),
        }

    def _type(self, tokenizer: Any, separator: int) -> str:
        highest = max(tokenizer.__wordspan_highest_id__(), separator) if tokenizer else 2**16
        chosen = "uint16" if highest < 2**16 else "int32"
        if self.dtype is not None:
            chosen = ""
            with suppress(TypeError, ValueError):
                chosen = np.dtype(self.dtype).name
        if "int" not in chosen or (self.layout == "megatron" and chosen not in MEGATRON_TYPES):
            raise OptionError(
                option("dtype") + f" is {show(self.dtype)}, which the {self.layout} layout cannot "
                "hold; pass a type such as 'uint16' or 'int32'."
            )
        if separator > np.iinfo(chosen).max:
            raise OptionError(
                f"the separator {separator} does not fit {chosen}; pass a wider "
                + option("dtype")
                + "."
            )
        return chosen
