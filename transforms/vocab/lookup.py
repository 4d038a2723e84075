"""From tokens to ids."""

from __future__ import annotations

from dataclasses import dataclass

from wordspan.columns.strings import (
    Array,
    Strings,
)
from wordspan.core.base_transform import Transform
from wordspan.core.context import PAD_TOKENS
from wordspan.core.errors import OptionError, UnknownTokenError, check_choice, option, phrase, show
from wordspan.core.forking import cached_property
from wordspan.core.imports import np, pa
from wordspan.core.plan import Plan, Request, innermost, kernel
from wordspan.core.rows import Cell, as_text
from wordspan.core.values import set_options
from wordspan.transforms.sequences.numeric import IntegerType
from wordspan.transforms.vocab.vocabulary import Vocab, checked_vocab

_LARGEST = {f"int{bits}": 2 ** (bits - 1) - 1 for bits in (8, 16, 32, 64)}
_LARGEST |= {f"uint{bits}": 2**bits - 1 for bits in (8, 16, 32, 64)}


@dataclass(frozen=True)
class Lookup(Transform):
    """Replace each token by its id. Without ``unknown_token``, an unknown token is an error.

    Args:
        vocab: The tokens and their ids.
        unknown_token: A token of ``vocab``, whose id stands in for the tokens that it lacks.
        data_type: The ids' type in arrays and Arrow columns, by name or as a NumPy type.

    Returns:
        A transform of a token, or of each token in any depth of lists.

    Example:
        >>> import wordspan as ws
        >>> ws.Lookup(ws.Vocab.from_list(["<unk>", "tide"]), unknown_token="<unk>")(["tide", "ebb"])
        [1, 0]
    """

    vocab: Vocab
    unknown_token: str | None = None
    data_type: IntegerType = "int32"

    def __post_init__(self) -> None:
        vocab = checked_vocab(self.vocab)
        if isinstance(self.data_type, int | list | tuple):
            check_choice("data_type", self.data_type, _LARGEST)
        set_options(
            self, data_type=getattr(self.data_type, "__name__", str(self.data_type)).lower()
        )
        check_choice("data_type", self.data_type, _LARGEST)
        if len(vocab) and (largest := vocab[vocab._tokens[-1]]) > _LARGEST[self.data_type]:
            raise OptionError(f"the id {largest} does not fit {self.data_type}; use a wider type.")
        if self.unknown_token is not None and self.unknown_token not in vocab:
            raise OptionError(
                option("unknown_token") + f" {show(self.unknown_token)} is not in the vocabulary; "
                "add it "
                + phrase(python="to special_tokens", command_line="with --special-token")
                + " when you build that."
            )

    def __wordspan_highest_id__(self) -> int:
        return self.vocab._highest_id

    def __wordspan_pad_id__(self) -> int | None:
        return next((self.vocab[token] for token in PAD_TOKENS if token in self.vocab), None)

    def apply(self, tokens: Cell) -> Cell:
        if isinstance(tokens, list | tuple):
            id_of = self.vocab._id_of
            return [id_of[t] if type(t) is str and t in id_of else self.apply(t) for t in tokens]
        if tokens is None:
            return None
        token = as_text(tokens, self)
        is_replaced = self.unknown_token is not None and token not in self.vocab
        return self.vocab[str(self.unknown_token) if is_replaced else token]

    def __wordspan_plan__(self, request: Request) -> Plan:
        kind = request.expect("string")
        return innermost(
            kind,
            0,
            kind._replace(item=self.data_type),
            self.apply,
            lambda token: token.holding(self.apply(token.value)),
            kernel("hash table", lambda tokens: tokens.holding(self.__look_up(tokens.strings))),
        )

    @cached_property
    def __ids(self) -> Array:
        """By position in the vocabulary; the last is for position -1, an unknown token."""
        unknown = 0 if self.unknown_token is None else self.vocab[self.unknown_token]
        return np.array([*self.vocab._id_of.values(), unknown], self.data_type)

    def __look_up(self, tokens: Strings) -> Array:
        positions = tokens.positions_in(self.vocab._table)
        if self.unknown_token is None and positions.min(initial=0) < 0:
            raise UnknownTokenError("a token is not in the vocabulary")
        # Arrow's pool keeps its pages, while NumPy's would each be faulted in anew.
        ids = np.frombuffer(
            pa.allocate_buffer(len(positions) * self.__ids.itemsize), self.data_type
        )
        if self.vocab._ids is None and self.data_type == "int32":  # positions are the ids
            np.right_shift(positions, 31, out=ids)  # with no branch for the unknown
            ids &= self.__ids[-1] + 1
            ids += positions
            return ids
        return self.__ids.take(positions, mode="wrap", out=ids)
