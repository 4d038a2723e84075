"""From tokens to ids."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from wordspan.core.errors import OptionError, check_choice, show
from wordspan.core.kinds import TEXT, Kind, Kinds
from wordspan.core.rows import as_text
from wordspan.core.tracing import Traced
from wordspan.core.transform import ColumnTransform, RowByRow
from wordspan.transforms.vocabulary import Vocab, checked_vocab

_LARGEST = {f"int{bits}": 2 ** (bits - 1) - 1 for bits in (8, 16, 32, 64)}
_LARGEST |= {f"uint{bits}": 2**bits - 1 for bits in (8, 16, 32, 64)}


@dataclass(frozen=True)
class Lookup(ColumnTransform):
    """Replace each token by its id. Without ``unknown_token``, an unknown token is an error.

    >>> Lookup(ws.Vocab.from_list(["<unk>", "tide"]), unknown_token="<unk>")(["tide", "ebb"])
    [1, 0]
    """

    vocab: Vocab
    unknown_token: str | None = None
    data_type: str = "int32"

    _tracks = True
    _kernel_name = "hash table"

    def __post_init__(self) -> None:
        vocab = checked_vocab(self.vocab)
        self._set(data_type=getattr(self.data_type, "__name__", str(self.data_type)).lower())
        check_choice("data_type", self.data_type, _LARGEST)
        if len(vocab) and (largest := vocab[vocab._tokens[-1]]) > _LARGEST[self.data_type]:
            raise OptionError(f"the id {largest} does not fit {self.data_type}; use a wider type.")
        if self.unknown_token is not None and self.unknown_token not in vocab:
            raise OptionError(
                f"unknown_token {show(self.unknown_token)} is not in the vocabulary; "
                "add it to special_tokens when you build that."
            )

    def apply(self, tokens: Any) -> Any:
        if isinstance(tokens, list | tuple):
            id_of = self.vocab._id_of
            return [id_of[t] if type(t) is str and t in id_of else self.apply(t) for t in tokens]
        if tokens is None:
            return None
        token = as_text(tokens, self)
        is_replaced = self.unknown_token is not None and token not in self.vocab
        return self.vocab[str(self.unknown_token) if is_replaced else token]

    def _trace(self, row: Traced) -> Traced:
        return Traced(self.apply(row.value), row.source)

    def _outputs(self, *inputs: Kind | None) -> Kinds:
        return (Kind(self.data_type, inputs[0].depth if inputs[0] else 1),)

    @cached_property
    def _ids(self) -> Any:
        """By position in the vocabulary; the last is for position -1, an unknown token."""
        import numpy as np

        unknown = 0 if self.unknown_token is None else self.vocab[self.unknown_token]
        return np.array([*self.vocab._id_of.values(), unknown], self.data_type)

    def _look_up(self, tokens: Any) -> Any:
        import numpy as np
        import pyarrow as pa

        from wordspan.core.columns import Slices

        if not isinstance(tokens, Slices):
            raise RowByRow
        positions = tokens.positions_in(self.vocab._table)
        if self.unknown_token is None and positions.min(initial=0) < 0:
            raise RowByRow
        # Arrow's pool keeps its pages, while NumPy's would each be faulted in anew.
        ids = np.frombuffer(pa.allocate_buffer(len(positions) * self._ids.itemsize), self.data_type)
        if self.vocab._ids is None and self.data_type == "int32":  # positions are the ids
            np.right_shift(positions, 31, out=ids)  # with no branch for the unknown
            ids &= self._ids[-1] + 1
            return np.add(ids, positions, out=ids)
        return self._ids.take(positions, mode="wrap", out=ids)

    def _column(self, piece: Any) -> Any:
        from wordspan.core import arrow
        from wordspan.core.columns import Lists, Texts, kind_of

        if kind_of(piece) == TEXT:
            texts = Texts.of(piece)
            return arrow.from_numbers(self._look_up(texts.slices()), texts.valid)
        lists = Lists.of(piece)
        return replace(lists, items=self._look_up(lists.items))
